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

	"github.com/collecth5/collect-h5/parse/internal/message"
	"github.com/collecth5/collect-h5/parse/internal/vector"
)

// A Parser reads tables, one at a time. The zero value is ready for use. It
// reuses its buffers, so that a file like the last one costs no allocation.
// Its Options may be changed between calls.
type Parser struct {
	Options

	pass      pass
	describer describer
	table     Table
}

// Parse reads a whole text, which it does not change. The table is valid until
// the next call on p, but its strings stay valid.
func (p *Parser) Parse(text []byte) (*Table, error) {
	t := &p.table
	if err := p.survey(t, input{text: text}); err != nil {
		return nil, publicError(err)
	}
	if err := p.convert(t, text); err != nil {
		return nil, publicError(err)
	}
	t.Data = p.pass.out.data
	return t, nil
}

// Scan is the first of two passes over a text that is too large to hold. It
// returns what Parse would, but for Data. The table is the caller's to keep.
// An error of r is returned as it is.
func (p *Parser) Scan(r io.Reader) (*Table, error) {
	t := new(Table)
	if err := p.survey(t, input{reader: r}); err != nil {
		return nil, publicError(err)
	}
	t.Fields = slices.Clone(t.Fields)
	t.Columns = slices.Clone(t.Columns)
	t.Notes = slices.Clone(t.Notes)
	t.Warnings = slices.Clone(t.Warnings)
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
	if err := p.pass.read(&p.Options, input{reader: r}, destination{want: t, emit: emit}); err != nil {
		return publicError(err)
	}
	if p.pass.profile.Rows != t.Rows {
		return publicError(changed(0))
	}
	return p.pass.out.flush()
}

// survey is a first pass, which fills in t but for Data. It keeps the values,
// as floats, if the text is in memory.
func (p *Parser) survey(t *Table, from input) error {
	if err := p.pass.read(&p.Options, from, destination{keep: from.reader == nil}); err != nil {
		return err
	}
	return p.describer.describe(t, &p.pass, &p.Options)
}

// convert turns the floats that survey kept into the type of t. Where they
// cannot tell the values, it reads the text again.
func (p *Parser) convert(t *Table, text []byte) error {
	if t.Kind == Float64 {
		return nil
	}
	all, _ := p.pass.profile.AllTraits()
	if _, digits := all.Digits(); t.Kind == Int64 && digits <= 15 {
		vector.ToIntegers(view[float64](p.pass.out.data))
		return nil
	}
	return p.pass.read(&p.Options, input{text: text}, destination{keep: true, want: t})
}

// publicError turns a refusal into an *Error, and returns any other error as it is.
func publicError(err error) error {
	if refusal, ok := err.(*message.Refusal); ok {
		return &Error{refusal.Line, refusal.Reason}
	}
	return err
}
