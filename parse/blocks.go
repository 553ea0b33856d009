package parse

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"slices"

	"github.com/collecth5/collect-h5/parse/internal/message"
	"github.com/collecth5/collect-h5/parse/internal/outline"
)

// A Block is one table of a text, with the lines around it that belong to it.
// The blocks of a text follow each other without a gap, and a plain table is
// a single block. The lines of warnings count from the start of the whole text.
type Block struct {
	*Table

	// Offset is where the block starts in the text, in bytes. It ends where the
	// next one starts.
	Offset int64

	firstLine     int // of its first row
	footerWarning Warning
	place         *outline.Block // nil if it is all of the text
	wrap          wrapping
}

// Line returns the number of the line of the text in which a row starts.
// Rows count from 0, and lines from 1.
func (b Block) Line(row int) int {
	line := b.firstLine + row*max(b.wrap.lines, 1)
	for _, note := range b.Notes {
		if note.Row <= row && !note.Trailing {
			line++
		}
	}
	return line
}

// IsAboutFooter reports whether w, one of b's warnings, says no more than that
// text follows the table. A caller who knows that text to be usual may drop it.
func (b Block) IsAboutFooter(w Warning) bool { return w == b.footerWarning }

// ParseAll reads all tables of a text, which it does not change. The blocks are
// valid until the next call on p, but their strings stay valid.
func (p *Parser) ParseAll(text []byte) ([]Block, error) {
	return p.findBlocks(source{text: text})
}

// ScanAll is the first step in reading a text that is too large to hold. It
// returns what ParseAll would, but for Data. The blocks are the caller's to keep.
//
// Each call of open returns a reader of the whole text, and ends the use of the
// one before. A plain table takes one call. An error of open or of a reader is
// returned as it is.
func (p *Parser) ScanAll(open func() (io.Reader, error)) ([]Block, error) {
	blocks, err := p.findBlocks(source{open: open})
	if err == nil && blocks[0].Table == &p.table {
		blocks = []Block{blocks[0]}
		blocks[0].Table = p.table.clone()
	}
	return blocks, err
}

// RowsAll is the second step. It reads the text for which ScanAll returned
// blocks, with the same Options, and hands emit the values of each block in
// turn, as [Parser.Rows] does.
func (p *Parser) RowsAll(r io.Reader, blocks []Block, emit func(block int, rows []byte) error) error {
	if err := p.pass.open(&p.Options, input{reader: r}); err != nil {
		return err
	}
	defer p.pass.close()
	for i, b := range blocks {
		if b.Kind == Records && len(b.Fields) != b.Cols {
			return fmt.Errorf("parse: a table of records has %d fields for %d columns", len(b.Fields), b.Cols)
		}
		to := destination{want: b.Table, emit: func(rows []byte) error { return emit(i, rows) }}
		if err := p.pass.read(b.place, b.wrap, to); err != nil {
			return publicError(err)
		}
		if p.pass.profile.Rows != b.Rows {
			return publicError(changed(0))
		}
		if err := p.pass.out.flush(); err != nil {
			return err
		}
	}
	return nil
}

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
	blocks, err := p.tryReadings(from)
	if err != nil {
		return nil, p.withWorkingRemedies(err, from)
	}
	return blocks, nil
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
	case !refused || plain.Line == 0:
		return blocks, err
	}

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
	return p.readWhole(from, wrapping{detect: true})
}

func (p *Parser) outline(from source, hint outline.CountHint) ([]outline.Block, error) {
	if err := p.begin(from); err != nil {
		return nil, err
	}
	return p.pass.outliner.Find(p.SkipRows, hint)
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
	p.whole[0] = Block{Table: t, firstLine: p.pass.firstLine, footerWarning: p.describer.footerWarning, wrap: p.pass.wrap}
	if !from.inMemory() {
		return p.whole[:], nil
	}
	if !p.convert(t) {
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
	for i := range places {
		t, place := &p.table, &places[i]
		if err := p.survey(t, place, wrapping{}, from.inMemory()); err != nil {
			return nil, err
		}
		hasAllValues = hasAllValues && from.inMemory() && p.convert(t)
		if hasAllValues {
			t.Data = p.pass.out.data
		}
		blocks[i] = Block{Table: t.clone(), Offset: place.Top.Stored, firstLine: p.pass.firstLine, footerWarning: p.describer.footerWarning, place: place}
	}
	if hasAllValues || !from.inMemory() {
		return blocks, nil
	}
	for _, b := range blocks {
		b.Data = alignedRoom(b.Rows * b.RowSize())
	}
	return blocks, p.RowsAll(bytes.NewReader(from.text), blocks, func(i int, rows []byte) error {
		blocks[i].Data = append(blocks[i].Data, rows...)
		return nil
	})
}

// clone returns a copy of t that shares none of the parser's buffers.
func (t *Table) clone() *Table {
	c := *t
	c.Fields = slices.Clone(t.Fields)
	c.Columns = slices.Clone(t.Columns)
	c.Notes = slices.Clone(t.Notes)
	c.Warnings = slices.Clone(t.Warnings)
	if t.Data != nil {
		c.Data = append(alignedRoom(len(t.Data)), t.Data...)
	}
	return &c
}

// alignedRoom returns room for size bytes that starts at a multiple of 8, as
// every allocation of 16 bytes or more does.
func alignedRoom(size int) []byte { return make([]byte, 0, max(size, 16)) }
