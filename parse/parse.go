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

	"github.com/collecth5/collect-h5/parse/internal/message"
	"github.com/collecth5/collect-h5/parse/internal/outline"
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
	values    []byte   // of several blocks

	// These say whether that table may be several after all, or longer.
	hint          outline.CountHint
	mayBeLog      bool
	possibleLabel message.Misfit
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
		return nil, &Error{Line: blocks[1].Line(0), Reason: fmt.Sprintf("a second table starts here, of %d in all", len(blocks))}
	}
	return blocks[0].Table, nil
}

// survey is a first pass over the next table, which fills in t but for Data.
// With keep, the values stay in the sink, as floats.
func (p *Parser) survey(t *Table, place *outline.Block, wrap wrapping, keep bool) error {
	if err := p.pass.read(place, wrap, destination{keep: keep}); err != nil {
		return err
	}
	return p.describer.describe(t, &p.pass, &p.Options)
}
