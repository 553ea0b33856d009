package listing

import (
	"bufio"
	"bytes"
	"cmp"
	"io"
	"math"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/collecth5/collect-h5/internal/params"
	"github.com/collecth5/collect-h5/internal/text/safetext"
	"github.com/collecth5/collect-h5/internal/view"
	"github.com/collecth5/collect-h5/internal/view/list"
	"github.com/collecth5/collect-h5/parse"
)

// maxPadding keeps one long value from widening every line.
const maxPadding = 60

// fixedColumns come before those of the parameters. The first may be left out.
var fixedColumns = []string{"file", "name", "shape", "type"}

// A table has a column for each parameter that any run has, so it can print only
// when it has seen them all. For people, those that never vary stand once, below it.
type table struct {
	out        io.Writer
	asCSV      bool
	withFile   bool
	askedAbout []string

	columns     []column
	paramColumn map[string]int
	lines       spool // printed cells, which hold no control character, between tabs
	lineCount   int64
	tableCount  int64 // the lines that are no files kept as bytes

	cells []view.Cell // of the line at hand
	line  []byte
}

type column struct {
	name    []byte // as it is printed
	width   int
	hasText bool // some value is not a number

	values     params.Summary // of a parameter
	inTables   int64          // how many of those are of tables
	isConstant bool
}

// NewTable returns a printer of aligned columns. withFile adds one for the collection.
// The parameters that the user has asked about keep theirs even if they are constant.
func NewTable(out io.Writer, withFile bool, askedAbout ...string) Printer {
	t := newTable(out, withFile, false)
	t.askedAbout = askedAbout
	return t
}

// NewCSV is like NewTable, for comma-separated values.
func NewCSV(out io.Writer, withFile bool) Printer { return newTable(out, withFile, true) }

func newTable(out io.Writer, withFile, asCSV bool) *table {
	t := &table{out: out, asCSV: asCSV, withFile: withFile, paramColumn: map[string]int{}, lines: spool{limit: 16 << 20}}
	for _, name := range fixedColumns {
		if name != "file" || withFile {
			t.addColumn(name)
		}
	}
	return t
}

func (t *table) addColumn(name string) {
	printed := t.appendCell(nil, view.TextCell(name))
	t.columns = append(t.columns, column{name: printed, width: utf8.RuneCount(printed)})
}

// columnOf returns the place of a parameter's column, which it adds if need be.
func (t *table) columnOf(param string) int {
	if i, known := t.paramColumn[param]; known {
		return i
	}
	t.paramColumn[param] = len(t.columns)
	if slices.Contains(fixedColumns, param) {
		t.addColumn("param_" + param)
	} else {
		t.addColumn(param)
	}
	return len(t.columns) - 1
}

func (t *table) appendCell(b []byte, cell view.Cell) []byte {
	switch {
	case t.asCSV || !cell.Present:
		return cell.AppendCSV(b, ',')
	case cell.Kind == parse.Text:
		return append(b, safetext.Line(cell.Text)...)
	}
	return cell.AppendNumber(b)
}

func (t *table) Add(line list.Line) error {
	t.setCells(line)
	t.line = t.line[:0]
	for i, cell := range t.cells {
		start := len(t.line)
		t.line = t.appendCell(t.line, cell)
		c := &t.columns[i]
		c.width = max(c.width, min(utf8.RuneCount(t.line[start:]), maxPadding))
		if cell.Kind == parse.Text {
			c.hasText = true
		}
		t.line = append(t.line, '\t')
	}
	t.line[len(t.line)-1] = '\n'
	t.lineCount++
	if line.Type != list.Bytes {
		t.tableCount++
	}
	return t.lines.add(t.line)
}

func (t *table) setCells(line list.Line) {
	t.cells = t.cells[:0]
	if t.withFile {
		t.cells = append(t.cells, view.TextCell(line.File))
	}
	t.cells = append(t.cells, view.TextCell(line.Name), view.TextCell(shapeText(line.Shape)), view.TextCell(line.Type))
	for _, p := range line.Params {
		i := t.columnOf(p.Name)
		for len(t.cells) <= i {
			t.cells = append(t.cells, view.Cell{})
		}
		t.cells[i] = view.ParamCell(p.Value)
		t.columns[i].values.Add(p.Value)
		if line.Type != list.Bytes {
			t.columns[i].inTables++
		}
	}
}

func (t *table) Close([]params.Row) error {
	if t.lineCount == 0 && !t.asCSV {
		return nil
	}
	var names [][]byte
	for _, c := range t.columns {
		names = append(names, c.name)
	}
	heading := append(bytes.Join(names, tab), '\n')

	constants := t.takeConstants()

	out := bufio.NewWriterSize(t.out, bufferSize)
	return t.lines.drain(func(spooled io.Reader) error {
		lines := bufio.NewScanner(io.MultiReader(bytes.NewReader(heading), spooled))
		lines.Buffer(make([]byte, bufferSize), math.MaxInt)
		for lines.Scan() {
			if _, err := out.Write(t.appendLine(out.AvailableBuffer(), lines.Bytes())); err != nil {
				return err
			}
		}
		_, err := out.Write(constants)
		return cmp.Or(lines.Err(), err, out.Flush())
	})
}

// maxConstantsWidth is where a line of constant parameters is broken.
const maxConstantsWidth = 100

// takeConstants marks the columns in which all tables have one value, and returns
// the lines that show those. The files beside the runs need not have them.
func (t *table) takeConstants() (lines []byte) {
	if t.asCSV || t.lineCount < 2 {
		return nil
	}
	var pairs [][]byte
	for i := range t.columns {
		c := &t.columns[i]
		isEverywhere := c.values.Count == t.lineCount || t.tableCount > 0 && c.inTables == t.tableCount
		c.isConstant = isEverywhere && c.values.IsConstant() && !slices.Contains(t.askedAbout, string(c.name))
		if c.isConstant {
			pairs = append(pairs, t.appendCell(append(slices.Clip(c.name), '='), view.ParamCell(c.values.Min)))
		}
	}
	if pairs == nil {
		return nil
	}
	slices.SortFunc(pairs, bytes.Compare)

	const label = "same in all:"
	lines = []byte(label)
	lineStart := 0
	for i, pair := range pairs {
		if i > 0 && len(lines)-lineStart+len(pair) >= maxConstantsWidth {
			lineStart = len(lines) + 1
			lines = append(lines, "\n"+strings.Repeat(" ", len(label))...)
		}
		lines = append(lines, ' ')
		lines = append(lines, pair...)
	}
	return append(lines, '\n')
}

var tab = []byte{'\t'}

// appendLine lays out a spooled line, which lacks the columns that came after it.
func (t *table) appendLine(b, line []byte) []byte {
	if t.asCSV {
		b = t.appendCommas(b, line)
	} else {
		b = t.appendAligned(b, line)
	}
	return append(b, '\n')
}

func (t *table) appendCommas(b, line []byte) []byte {
	for range t.columns {
		var cell []byte
		cell, line, _ = bytes.Cut(line, tab)
		b = append(b, cell...)
		b = append(b, ',')
	}
	return b[:len(b)-1]
}

// appendAligned puts numbers to the right, and a dash where a run lacks a parameter.
func (t *table) appendAligned(b, line []byte) []byte {
	const gap = 2
	blanks := 0 // They wait for the next cell, so that no line ends in blanks.
	for _, c := range t.columns {
		var cell []byte
		cell, line, _ = bytes.Cut(line, tab)
		if c.isConstant {
			continue
		}
		if len(cell) == 0 {
			cell = []byte("-")
		}
		padding := max(0, c.width-utf8.RuneCount(cell))
		before, after := padding, 0
		if c.hasText {
			before, after = 0, padding
		}
		for range blanks + before {
			b = append(b, ' ')
		}
		b = append(b, cell...)
		blanks = after + gap
	}
	return b
}
