// Package parse turns a text table, as programs and people write them, into
// typed values.
//
// It detects the separator, the decimal mark, the encoding, and what is header,
// table and footer, also where a text holds several tables or is a log. Floats are correctly rounded, integers are exact, and every
// line outside the table is kept. What cannot be read with confidence is refused
// with an [*Error]. docs/input.md has the rules.
package parse

import (
	"fmt"
	"io"

	"github.com/collecth5/collect-h5/parse/internal/outline"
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
	whole     [1]Block // holds table

	// These say whether that table may be several after all.
	hint     outline.CountHint
	mayBeLog bool
}

// Parse reads a whole text, which it does not change. The table is valid until
// the next call on p, but its strings stay valid. A text that holds several
// tables is refused; [Parser.ParseAll] reads it.
func (p *Parser) Parse(text []byte) (*Table, error) {
	blocks, err := p.ParseAll(text)
	if err != nil {
		return nil, err
	}
	if len(blocks) > 1 {
		return nil, &Error{blocks[1].Line(0), fmt.Sprintf("a second table starts here, of %d in all", len(blocks))}
	}
	return blocks[0].Table, nil
}

// Scan is the first of two passes over a text that is too large to hold. It
// returns what Parse would, but for Data. The table is the caller's to keep.
// An error of r is returned as it is.
//
// Since it can read the text only once, it takes only a plain table, or rows
// that wrap as Options.Wrap says. [Parser.ScanAll] takes all that Parse does.
func (p *Parser) Scan(r io.Reader) (*Table, error) {
	if err := p.pass.open(&p.Options, input{reader: r}); err != nil {
		return nil, err
	}
	defer p.pass.close()
	if err := p.survey(&p.table, nil, wrapping{lines: p.Wrap}, false); err != nil {
		return nil, publicError(err)
	}
	return p.table.clone(), nil
}

// Rows is the second pass. It reads the text for which Scan returned t, with
// the same Options, and hands its values to emit: whole rows, as in Table.Data,
// valid during that call. It fails if the text does not fit t any more.
// An error of r or emit is returned as it is.
func (p *Parser) Rows(r io.Reader, t *Table, emit func(rows []byte) error) error {
	whole := []Block{{Table: t, wrap: wrapping{lines: p.Wrap}}}
	return p.RowsAll(r, whole, func(_ int, rows []byte) error { return emit(rows) })
}

// survey is a first pass over the next table, which fills in t but for Data.
// With keep, the values stay in the sink, as floats.
func (p *Parser) survey(t *Table, place *outline.Block, wrap wrapping, keep bool) error {
	if err := p.pass.read(place, wrap, destination{keep: keep}); err != nil {
		return err
	}
	return p.describer.describe(t, &p.pass, &p.Options)
}

// convert turns the floats that survey kept into the type of t. It reports
// false where they cannot tell the values, so that the text must be read again.
func (p *Parser) convert(t *Table) bool {
	all, _ := p.pass.profile.AllTraits()
	if _, digits := all.Digits(); t.Kind == Int64 && digits <= 15 {
		vector.ToIntegers(view[float64](p.pass.out.data))
		return true
	}
	return t.Kind == Float64
}
