package listing

import (
	"bufio"
	"cmp"
	"encoding/csv"
	"io"
	"math"
	"strings"
	"unicode/utf8"

	"github.com/collecth5/collect-h5/internal/params"
	"github.com/collecth5/collect-h5/internal/text/safetext"
	"github.com/collecth5/collect-h5/internal/value/attr"
)

// maxPadding keeps one long value from widening every line.
const maxPadding = 60

// A table has a column for each parameter that any run has.
type table struct {
	out      io.Writer
	csv      bool
	withFile bool
	columns  []column
	index    map[string]int // of a parameter's column
	rows     spool          // cells, which hold no control character, between tabs
	empty    bool
}

type column struct {
	name  string
	width int
	text  bool // some value is not a number
}

// NewTable returns a printer of aligned columns. withFile adds one for the collection.
func NewTable(out io.Writer, withFile bool) Printer { return newTable(out, withFile, false) }

// NewCSV is like NewTable, for comma-separated values.
func NewCSV(out io.Writer, withFile bool) Printer { return newTable(out, withFile, true) }

func newTable(out io.Writer, withFile, csv bool) *table {
	t := &table{out: out, csv: csv, withFile: withFile, index: map[string]int{}, rows: spool{limit: 16 << 20}, empty: true}
	if withFile {
		t.addColumn("file")
	}
	t.addColumn("name")
	t.addColumn("shape")
	t.addColumn("type")
	return t
}

func (t *table) addColumn(name string) {
	name = t.cell(name)
	t.columns = append(t.columns, column{name: name, width: utf8.RuneCountInString(name)})
}

func (t *table) cell(v any) string {
	switch {
	case params.IsNumber(v):
		return attr.Format(v)
	case t.csv:
		return safetext.Cell(attr.Format(v))
	}
	return safetext.Line(attr.Format(v))
}

func (t *table) Add(r Run) error {
	values := []any{r.File, r.Name, r.shape(), r.Type}
	if !t.withFile {
		values = values[1:]
	}
	for _, p := range r.Params {
		i, ok := t.index[p.Name]
		if !ok {
			i, t.index[p.Name] = len(t.columns), len(t.columns)
			if p.Name == "name" || p.Name == "shape" || p.Name == "type" || p.Name == "file" {
				p.Name = "param_" + p.Name
			}
			t.addColumn(p.Name)
		}
		values = append(values, make([]any, max(0, i+1-len(values)))...)
		values[i] = p.Value
	}
	line := make([]byte, 0, 128)
	for i, v := range values {
		s, c := t.cell(v), &t.columns[i]
		c.width = max(c.width, min(maxPadding, utf8.RuneCountInString(s)))
		c.text = c.text || v != nil && !params.IsNumber(v)
		line = append(append(line, s...), '\t')
	}
	line[len(line)-1] = '\n'
	t.empty = false
	return t.rows.add(line)
}

func (t *table) Close([]params.Row) error {
	if t.empty && !t.csv {
		return nil
	}
	out := bufio.NewWriterSize(t.out, 64<<10)
	write := func(cells []string) error { return t.writeAligned(out, cells) }
	if t.csv {
		write = csv.NewWriter(out).Write // it takes out as its own buffer
	}
	cells := make([]string, len(t.columns))
	for i, c := range t.columns {
		cells[i] = c.name
	}
	return t.rows.drain(func(r io.Reader) error {
		lines := bufio.NewScanner(r)
		lines.Buffer(nil, math.MaxInt)
		err := write(cells)
		for err == nil && lines.Scan() {
			clear(cells)
			copy(cells, strings.Split(lines.Text(), "\t"))
			err = write(cells)
		}
		return cmp.Or(err, lines.Err(), out.Flush())
	})
}

// writeAligned puts numbers to the right, and a dash where a run lacks a parameter.
func (t *table) writeAligned(out io.Writer, cells []string) error {
	line := make([]byte, 0, 128)
	owed := 0 // blanks, which the line's end does without
	for i, c := range t.columns {
		s := cmp.Or(cells[i], "-")
		padding := max(0, c.width-utf8.RuneCountInString(s))
		if !c.text {
			owed, padding = owed+padding, 0
		}
		line = append(append(line, strings.Repeat(" ", owed)...), s...)
		owed = padding + 2
	}
	_, err := out.Write(append(line, '\n'))
	return err
}
