package table

import (
	"bytes"
	"context"
	"encoding/binary"
	"errors"
	"fmt"
	"math"
	"path"
	"slices"
	"strconv"
	"strings"
	"sync"

	"github.com/collecth5/collect-h5/internal/compression"
	"github.com/collecth5/collect-h5/internal/params"
	"github.com/collecth5/collect-h5/internal/params/document"
	"github.com/collecth5/collect-h5/internal/sys/parallel"
	"github.com/collecth5/collect-h5/internal/text/named"
	"github.com/collecth5/collect-h5/internal/value/attr"
	"github.com/collecth5/collect-h5/internal/view"
	"github.com/collecth5/collect-h5/parse"
)

// namedNumbers are the results in a text such as result.json, as a table.
type namedNumbers struct {
	names []string
	cells []view.Cell // row by row
}

// readNamedNumbers gives columns to the sources whose text is named numbers. Files that are
// kept as bytes are tried only if no table is selected, or if tables of their kind are.
func (s *selection) readNamedNumbers(ctx context.Context) error {
	tableKinds := kindsOf(s.sources, (*source).isTable)
	var tried []*source
	for _, src := range s.sources {
		isResult := len(tableKinds) == 0 && (src.asked || !params.IsConfig(src.name))
		if src.isTable() && mayBeNamed(src) || !src.isTable() && (tableKinds[src.kind] || isResult) {
			tried = append(tried, src)
		}
	}
	var mu sync.Mutex
	isUnclear := make([]bool, len(tried))
	err := parallel.Each(len(tried), s.query.Jobs, func(i int) error {
		src := tried[i]
		text, err := shortText(ctx, src)
		if err != nil {
			return err
		}
		numbers := namedIn(src.name, text)
		mu.Lock()
		defer mu.Unlock()
		switch {
		case len(numbers.cells) > 0:
			s.fill(src.inputs[0], numbers)
		case s.query.Averages() && src.isTable() && named.AssignsSeveral(text):
			src.inputs[0].layout = nil // A mean of its rows would mix different quantities.
			isUnclear[i] = true
		}
		return nil
	})
	if texts, _ := s.needs(); err == nil && len(texts) == 0 && slices.Contains(isUnclear, true) {
		return fmt.Errorf(`%s gives values to several names, but these are not all plain numbers that come in one order, so it has no mean; `+
			`an expression such as x=after("NAME") takes one of them`, tried[slices.Index(isUnclear, true)].name)
	}
	return err
}

// FurtherColumns returns the end of a message about a name that the table lacks, if another file of its runs may have it.
func (t *Table) FurtherColumns() string {
	for _, src := range t.sources {
		if !src.isTable() && document.HasFormat(src.name) && !params.IsConfig(src.name) {
			return fmt.Sprintf("; for the numbers in %s instead, name it after the collection", path.Base(src.name))
		}
	}
	return ""
}

// mayBeNamed finds what earlier releases made of such lines: records with a word first, and no names.
func mayBeNamed(src *source) bool {
	l := src.inputs[0].layout
	return src.name == src.file && src.inputs[0].block == noBlock && l.fields[0].Kind == parse.Text && !l.byName
}

var errTooLong = errors.New("the text is too long to be named numbers")

// shortText returns that of a source, or nothing if it is too long to be named numbers.
func shortText(ctx context.Context, src *source) ([]byte, error) {
	var text []byte
	err := writeText(ctx, src.inputs, writerFunc(func(piece []byte) error {
		if len(text)+len(piece) > named.MaxSize {
			return errTooLong
		}
		text = append(text, piece...)
		return nil
	}))
	if errors.Is(err, errTooLong) {
		return nil, nil
	}
	return text, err
}

// namedIn returns no numbers for any other text.
func namedIn(name string, text []byte) namedNumbers {
	if name, _ := compression.CutExt(name); document.HasFormat(name) {
		return fromDocument(name, text)
	}
	lines, _ := named.Parse(text)
	numbers := namedNumbers{names: lines.Names}
	for _, value := range lines.Values {
		numbers.cells = append(numbers.cells, numberCell(value))
	}
	return numbers
}

// fromDocument takes the numbers of a document, and no texts. One that is JSON in each
// of its lines, as training logs are, gives a row for each.
func fromDocument(name string, text []byte) (numbers namedNumbers) {
	var rows [][]attr.Attr
	if values, err := params.Flatten(name, text); err == nil {
		rows = append(rows, values)
	} else if strings.HasSuffix(name, ".json") {
		for line := range bytes.Lines(bytes.TrimSpace(text)) {
			if values, err = params.Flatten(name, line); err != nil {
				return namedNumbers{}
			}
			rows = append(rows, values)
		}
	}

	placeOf := map[string]int{}
	for _, row := range rows {
		for _, a := range row {
			if _, known := placeOf[a.Name]; !known && documentCell(a.Value).Present {
				placeOf[a.Name] = len(numbers.names)
				numbers.names = append(numbers.names, a.Name)
			}
		}
	}
	if len(rows)*len(numbers.names) > len(text) { // The lines have too little in common to be rows.
		return namedNumbers{}
	}
	for _, row := range rows {
		cells := slices.Repeat([]view.Cell{view.FloatCell(math.NaN())}, len(numbers.names))
		for _, a := range row {
			if cell := documentCell(a.Value); cell.Present {
				cells[placeOf[a.Name]] = cell
			}
		}
		numbers.cells = append(numbers.cells, cells...)
	}
	return numbers
}

// documentCell returns a number, or nothing. NaN, infinities and numbers of many digits come as texts.
func documentCell(value any) view.Cell {
	if text, isText := value.(string); isText {
		if word := strings.Replace(strings.ToLower(text), ".", "", 1); word == "nan" || strings.HasSuffix(word, "inf") {
			text = word // YAML spells these with a point.
		}
		return numberCell(text)
	}
	return view.ParamCell(value)
}

// numberCell returns the number that text spells, or nothing.
func numberCell(text string) view.Cell {
	if n, err := strconv.ParseInt(text, 10, 64); err == nil {
		return view.IntCell(n)
	}
	if strings.EqualFold(strings.TrimLeft(text, "+-"), "nan") {
		return view.FloatCell(math.NaN())
	}
	x, err := strconv.ParseFloat(fortranExponent.Replace(text), 64)
	if err != nil && !errors.Is(err, strconv.ErrRange) {
		return view.Cell{}
	}
	return view.FloatCell(x)
}

var fortranExponent = strings.NewReplacer("d", "e", "D", "e")

// fill makes the numbers the rows of in.
func (s *selection) fill(in *input, numbers namedNumbers) {
	const size = 8
	fields := make([]view.Field, len(numbers.names))
	for i, name := range numbers.names {
		fields[i] = view.Field{Name: name, Kind: parse.Int64, Offset: i * size, Size: size}
	}
	for i, cell := range numbers.cells {
		f := &fields[i%len(fields)]
		f.Kind = widest(f.Kind, cell.Kind)
	}
	in.data = nil
	for i, cell := range numbers.cells {
		if fields[i%len(fields)].Kind == parse.Float64 {
			cell = view.FloatCell(cell.Float())
		}
		in.data = binary.LittleEndian.AppendUint64(in.data, cell.Bits)
	}
	in.rows = len(numbers.cells) / len(fields)
	in.layout = s.layouts.with(fields, len(fields)*size, isStoredAsBytes(in.Name) && document.HasFormat(in.Name))
}
