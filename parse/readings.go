package parse

import (
	"bytes"
	"errors"
	"io"

	"github.com/collecth5/collect-h5/parse/internal/message"
	"github.com/collecth5/collect-h5/parse/internal/outline"
)

// A source is a text that can be read several times: in memory, or else through open.
type source struct {
	text []byte
	open func() (io.Reader, error)
}

func (s source) inMemory() bool { return s.open == nil }

// begin starts the pass on the first line of from.
func (p *Parser) begin(from source) error {
	in := input{text: from.text}
	if !from.inMemory() {
		r, err := from.open()
		if err != nil {
			return err
		}
		in.reader = r
	}
	return p.pass.open(&p.Options, in)
}

// findBlocks reads a text, and makes sure that a refusal names only a remedy that works.
func (p *Parser) findBlocks(from source) ([]Block, error) {
	defer p.pass.close()
	blocks, err := p.read(from)
	if err != nil {
		return nil, p.withWorkingRemedies(err, from)
	}
	return blocks, nil
}

// read finds the tables of a text, and reads them.
func (p *Parser) read(from source) ([]Block, error) {
	blocks, err := p.tryReadings(from)
	if err != nil {
		return nil, err
	}
	return blocks, p.refuseBlankFields(from, blocks)
}

// tryReadings reads a text as one plain table. Only if that fails, or the table
// has count lines in it or rows around it, does it look for wrapped rows and for blocks.
func (p *Parser) tryReadings(from source) ([]Block, error) {
	blocks, err := p.readWhole(from, wrapping{lines: p.Wrap})
	plain, refused := err.(*message.Refusal)
	switch {
	case p.Wrap > 1:
		return blocks, err
	case err == nil && p.hint.Found:
		return p.tryCountLines(from, p.hint)
	case err == nil && p.mayBeLog:
		return p.tryLog(from, blocks[0].Kind == Records)
	case err == nil && p.possibleLabel.Line > 0:
		if blocks, found, err := p.tryLabels(from, p.possibleLabel); found && err == nil {
			return blocks, nil
		}
		return p.readWhole(from, wrapping{})
	case !refused || plain.Line == 0 || plain.IsFinal:
		return blocks, err
	}

	reason := error(plain)
	if !p.pass.outliner.SawNoRows() {
		if blocks, reason = p.tryStructures(from, plain); !isRefusal(reason) {
			return blocks, reason
		}
	}
	if blocks, found, err := p.tryLabels(from, plain.Misfit); found || err != nil {
		return blocks, err
	}
	return nil, reason
}

// tryStructures reads a text as wrapped rows, or else as blocks. plain is why it is no plain table.
func (p *Parser) tryStructures(from source, plain *message.Refusal) ([]Block, error) {
	blocks, wrapErr := p.tryWrapped(from)
	if !isRefusal(wrapErr) {
		return blocks, wrapErr
	}
	places, err := p.outline(from, outline.CountHint{})
	if err != nil && (wrapErr == errNoCycle || !isRefusal(err)) {
		return nil, err
	}
	if len(places) > 0 {
		if blocks, err = p.readBlocks(from, places); !isRefusal(err) {
			return blocks, err
		}
	}

	// The best reason is that of the reading that makes sense of most of the text.
	switch {
	case len(places) > 1:
		return nil, err
	case wrapErr != errNoCycle:
		return nil, wrapErr
	case len(places) == 1 && plain.Line <= places[0].FirstRow.Line+1:
		return nil, err
	}
	return nil, plain
}

func isRefusal(err error) bool {
	_, refused := errors.AsType[*message.Refusal](err)
	return refused
}

// tryCountLines reads a text as blocks whose count lines are as wide as their
// rows, or else again as one table.
func (p *Parser) tryCountLines(from source, hint outline.CountHint) ([]Block, error) {
	places, err := p.outline(from, hint)
	switch {
	case err != nil:
		return nil, err
	case len(places) > 0:
		return p.readBlocks(from, places)
	}
	return p.readWhole(from, wrapping{})
}

// tryLog reads a text as blocks, although it passes for one table. If that has
// text in it, it may be no more than a summary at the end of a damaged log.
func (p *Parser) tryLog(from source, hasText bool) ([]Block, error) {
	places, err := p.outline(from, outline.CountHint{})
	if err != nil && !isRefusal(err) {
		return nil, err
	}
	if len(places) > 0 {
		if blocks, err := p.readBlocks(from, places); !isRefusal(err) || hasText {
			return blocks, err
		}
	}
	return p.readWhole(from, wrapping{})
}

// tryWrapped reads a text as rows whose lines go through a cycle of widths.
func (p *Parser) tryWrapped(from source) ([]Block, error) {
	if p.Wrap == 1 {
		return nil, errNoCycle
	}
	blocks, err := p.readWhole(from, wrapping{detect: true, isGuess: true})
	if isRefusal(err) && p.pass.wrap.isGuess {
		return p.readWhole(from, wrapping{detect: true})
	}
	return blocks, err
}

func (p *Parser) outline(from source, hint outline.CountHint) ([]outline.Block, error) {
	if err := p.begin(from); err != nil {
		return nil, err
	}
	return p.pass.outliner.FindBlocks(p.SkipRows, hint)
}

// readWhole reads a text as one table, into the parser's own buffers.
func (p *Parser) readWhole(from source, wrap wrapping) ([]Block, error) {
	t := &p.table
	if err := p.begin(from); err != nil {
		return nil, err
	}
	if err := p.survey(t, nil, wrap, from.inMemory()); err != nil {
		return nil, err
	}
	p.hint = p.pass.hint
	p.mayBeLog = p.pass.mayBeLog()
	p.possibleLabel = p.pass.possibleLabel(t)
	p.whole[0] = p.blockOf(t, nil)
	if !from.inMemory() {
		return p.whole[:], nil
	}
	if !p.pass.out.convert(t) {
		if err := p.begin(from); err != nil {
			return nil, err
		}
		if err := p.pass.read(nil, p.whole[0].wrap, destination{keep: true, want: t}); err != nil {
			return nil, err
		}
	}
	t.Data = p.pass.out.data
	return p.whole[:], nil
}

// readBlocks reads the tables that an outline has found.
func (p *Parser) readBlocks(from source, places []outline.Block) ([]Block, error) {
	if err := p.begin(from); err != nil {
		return nil, err
	}
	blocks := make([]Block, len(places))
	hasAllValues := true
	p.values = p.values[:0]
	for i := range places {
		t, place := &p.table, &places[i]
		if err := p.survey(t, place, wrapping{}, from.inMemory()); err != nil {
			return nil, err
		}
		hasAllValues = hasAllValues && from.inMemory() && p.pass.out.convert(t)
		t.Data = nil
		blocks[i] = p.blockOf(t.clone(), place)
		if hasAllValues {
			blocks[i].Data = append(p.roomFor(len(p.pass.out.data)), p.pass.out.data...)
		}
	}
	if hasAllValues || !from.inMemory() {
		return blocks, nil
	}
	for _, b := range blocks {
		b.Data = p.roomFor(b.Rows * b.RowSize())
	}
	return blocks, p.RowsAll(bytes.NewReader(from.text), blocks, func(i int, rows []byte) error {
		blocks[i].Data = append(blocks[i].Data, rows...)
		return nil
	})
}

// roomFor returns room for the values of one more block. It starts at a multiple
// of 8 bytes, as every allocation of 16 bytes or more does.
func (p *Parser) roomFor(size int) []byte {
	start := (len(p.values) + 7) &^ 7
	if start+size > cap(p.values) {
		p.values = make([]byte, 0, max(2*cap(p.values), size, 16))
		start = 0
	}
	p.values = p.values[:start+size]
	return p.values[start : start : start+size]
}

// blockOf returns the block for t, which was just read at place, or as all of the text.
func (p *Parser) blockOf(t *Table, place *outline.Block) Block {
	b := Block{
		Table:              t,
		firstLine:          p.pass.firstLine,
		footerWarning:      p.describer.footerWarning,
		crashWarning:       p.describer.crashWarning,
		place:              place,
		wrap:               p.pass.wrap,
		textColumns:        p.TextColumns,
		labels:             p.pass.labelSigns(t),
		mayHaveBlankFields: p.pass.mayHaveBlankFields(t),
	}
	if place != nil {
		b.Offset = place.Top.Stored
	}
	return b
}
