// Package parse turns a text table, as programs and people write them, into
// typed values.
//
// It detects the separator, the decimal mark, the encoding, and what is header,
// table and footer. Floats are correctly rounded, integers are exact, and every
// line outside the table is kept. What cannot be read with confidence is refused
// with an [*Error]. docs/input.md has the rules.
package parse

import (
	"fmt"
	"io"
	"slices"

	"github.com/collecth5/collect-h5/internal/text/textformat"
)

// The limits.
const (
	maxLine    = 16 << 20 // bytes
	maxColumns = 1 << 20
	maxKept    = 16 << 20 // bytes outside the table
	noteCost   = 16       // what each line inside or below the table adds to them
	maxText    = 64 << 10 // bytes of a text field
	maxGrowth  = 32       // records against their text
)

// A Parser reads tables, one at a time. The zero value is ready for use. It
// reuses its buffers, so that a file like the last one costs no allocation.
// Its Options may be changed between calls.
type Parser struct {
	Options
	reading

	in     lines
	split  splitter
	out    sink
	layout layout
	blocks blockReader
	table  Table

	plainOnly bool // for comparing the vector path with the plain one

	// Buffers.
	texts   interner
	runs    [2]run
	roles   []role
	names   []string
	pieces  [][]byte
	fields  []Field
	taken   map[string]bool
	format  textformat.Format
	scratch []byte
}

// reading is the state of one pass over a text.
type reading struct {
	dialect    dialect
	openEnd    bool // rows end with a separator
	firstLine  int
	laterTable int // if rows were found above the likeliest table, the count of lines before that

	columns   []column
	rows      int
	marks     traits // the decimal marks seen
	sureComma bool   // a comma was seen that cannot mark thousands
	lineEnd   string // of the first row
	rowEnd    string // of the latest row
	words     []string

	header        []byte
	headerLines   int
	notes         []Note // and then the lines of the footer
	kept          int    // bytes of header and notes
	prose         int    // the first line below a row that is neither a row nor a comment
	proseText     string
	numericFooter int // lines after it that are mostly numbers

	warnings []Warning
	warned   uint32
}

// Parse reads a whole text, which it does not change. The table is valid until
// the next call on p, but its strings stay valid.
func (p *Parser) Parse(text []byte) (*Table, error) {
	t := &p.table
	if err := p.survey(t, text, nil); err != nil {
		return nil, err
	}
	all, _ := p.allTraits()
	_, digits := all.digits()
	switch {
	case t.Kind == Float64:
	case t.Kind == Int64 && digits <= 15:
		p.toInt64(p.out.data)
	default:
		if err := p.pass(text, nil, sink{keep: true, want: t}); err != nil {
			return nil, err
		}
	}
	t.Data = p.out.data
	return t, nil
}

// Scan is the first of two passes over a text that is too large to hold. It
// returns what Parse would, but for Data. The table is the caller's to keep.
// An error of r is returned as it is.
func (p *Parser) Scan(r io.Reader) (*Table, error) {
	t := new(Table)
	if err := p.survey(t, nil, r); err != nil {
		return nil, err
	}
	t.Fields, t.Columns = slices.Clone(t.Fields), slices.Clone(t.Columns)
	t.Notes, t.Warnings = slices.Clone(t.Notes), slices.Clone(t.Warnings)
	return t, nil
}

// Rows is the second pass. It reads the text for which Scan returned t, with
// the same Options, and hands its values to emit: whole rows, as in Table.Data,
// valid during that call. It fails if the text does not fit t any more.
// An error of r or emit is returned as it is.
func (p *Parser) Rows(r io.Reader, t *Table, emit func(rows []byte) error) error {
	if t.Kind == Records && len(t.Fields) != t.Cols {
		return fmt.Errorf("parse: a table of records has %d fields for %d columns", len(t.Fields), t.Cols)
	}
	if err := p.pass(nil, r, sink{want: t, emit: emit}); err != nil {
		return err
	}
	if p.rows != t.Rows {
		return changed(0)
	}
	return p.out.flush()
}

// survey is a first pass. It keeps the values, as floats, if the text is in memory.
func (p *Parser) survey(t *Table, text []byte, r io.Reader) error {
	if err := p.pass(text, r, sink{keep: r == nil}); err != nil {
		return err
	}
	return p.describe(t)
}

// pass reads text, or r if that is not nil, into out.
func (p *Parser) pass(text []byte, r io.Reader, out sink) error {
	if err := p.Validate(); err != nil {
		return err
	}
	p.start(text, r, out)
	defer p.in.close()
	if err := p.readHeader(); err != nil {
		return err
	}
	return p.readRows()
}

func (p *Parser) start(text []byte, r io.Reader, out sink) {
	p.reading = reading{columns: p.columns[:0], words: p.words[:0], header: p.header[:0], notes: p.notes[:0], warnings: p.warnings[:0]}
	out.data = p.out.data[:0]
	p.out = out
	p.split.configure(&p.Options)
	p.blocks.reset()
	p.in.open(text, r)
}
