package parse

import (
	"fmt"
	"io"
	"slices"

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
	crashWarning  Warning
	place         *outline.Block // nil if it is all of the text
	wrap          wrapping
	textColumns   []int
	labels        labelSigns

	mayHaveBlankFields bool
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

// IsAboutCrash reports whether w, one of b's warnings, says that the text ends
// with a crash message, so that its program has not finished.
func (b Block) IsAboutCrash(w Warning) bool { return w == b.crashWarning }

// ParseAll reads all tables of a text, which it does not change. The blocks are
// valid until the next call on p, but their strings stay valid.
func (p *Parser) ParseAll(text []byte) ([]Block, error) {
	if blocks := p.readNamed(text); blocks != nil {
		return blocks, nil
	}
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
// turn: whole rows, as in Table.Data, valid during that call. It fails if the text
// does not fit the blocks any more. An error of r or emit is returned as it is.
func (p *Parser) RowsAll(r io.Reader, blocks []Block, emit func(block int, rows []byte) error) error {
	if err := p.pass.open(&p.Options, input{reader: r}); err != nil {
		return err
	}
	defer p.pass.close()
	for i, b := range blocks {
		if b.Kind == Records && len(b.Fields) != b.Cols {
			return fmt.Errorf("parse: a table of records has %d fields for %d columns", len(b.Fields), b.Cols)
		}
		p.pass.split.Options.TextColumns = b.textColumns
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

// clone returns a copy of t that shares none of the parser's buffers but Data.
func (t *Table) clone() *Table {
	c := *t
	c.Fields = slices.Clone(t.Fields)
	c.Columns = slices.Clone(t.Columns)
	c.Notes = slices.Clone(t.Notes)
	c.Warnings = slices.Clone(t.Warnings)
	return &c
}
