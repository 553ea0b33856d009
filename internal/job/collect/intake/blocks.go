package intake

import (
	"bytes"
	"cmp"
	"io"

	"github.com/collecth5/collect-h5/internal/compression"
	"github.com/collecth5/collect-h5/internal/flagname"
	"github.com/collecth5/collect-h5/internal/store/schema"
	"github.com/collecth5/collect-h5/parse"
)

// blockRows passes all rows of each block in turn to emit, which may change them.
type blockRows func(emit func(block int, rows []byte) error) error

// A blockPlace is where a table stands among the several of one text.
type blockPlace struct {
	number   int
	isLast   bool
	fileRows int      // of all the tables
	inexact  *error   // why some table so far does not give its text back
	own      *tallier // reads the table's own part of the text
}

// cutBlocks adds the tables of a parsed text to the lane.
func (r *reader) cutBlocks(t *text, blocks []parse.Block, rows blockRows) error {
	r.hasParsed = true
	if len(blocks) == 1 {
		return r.cutTables(t, blocks[0], func(emit func([]byte) error) error {
			return rows(func(_ int, rows []byte) error { return emit(rows) })
		})
	}
	c := blockCutter{cutter: cutter{reader: r, text: t}, blocks: blocks}
	for i, b := range blocks {
		c.fileRows += b.Rows
		if err := r.admitBlock(b, i, len(blocks)); err != nil {
			return err
		}
	}
	defer c.dropCurrent()
	switch {
	case r.surveying:
		return c.surveyAll()
	case t.isWhole:
		return c.packAll(bytes.NewReader(t.whole), rows)
	}
	return r.passAgain(t, new(compression.Reader), func(original io.Reader) error { return c.packAll(original, rows) })
}

// admitBlock refuses a text for one of its several tables.
func (c *Config) admitBlock(b parse.Block, number, count int) error {
	err := c.admit(schema.Shape{Rows: b.Rows, Cols: b.Cols})
	if c.SplitRows > 0 && b.Rows != c.SplitRows {
		err = refusal("it has %d rows; leave out %v %d, since the file shows where its tables start",
			b.Rows, flagname.SplitRows, c.SplitRows)
	}
	if err == nil {
		return nil
	}
	refused := refusal("table %d of its %d: %v", number+1, count, err)
	refused.Line = b.Line(0)
	return refused
}

// A blockCutter is a cutter that goes from one block of a text to the next.
type blockCutter struct {
	cutter
	blocks   []parse.Block
	fileRows int
	inexact  error
	own      tallier
}

// turnTo starts on block i.
func (c *blockCutter) turnTo(i int) {
	b := c.blocks[i]
	c.cutter = cutter{reader: c.reader, text: c.text, table: b, height: b.Rows}
	c.place = &blockPlace{number: i, isLast: i == len(c.blocks)-1, fileRows: c.fileRows, inexact: &c.inexact}
}

func (c *blockCutter) surveyAll() error {
	for i := range c.blocks {
		c.turnTo(i)
		if err := c.survey(); err != nil {
			return err
		}
	}
	return nil
}

// packAll packs each block, and compares it with its own part of the original.
func (c *blockCutter) packAll(original io.Reader, rows blockRows) error {
	err := rows(func(i int, rows []byte) error {
		if c.place == nil || c.place.number != i {
			if err := c.startBlock(i, original); err != nil {
				return err
			}
		}
		return c.write(rows)
	})
	if err == nil && (c.place == nil || !c.place.isLast || c.done != c.table.Rows) {
		return errGrowing
	}
	return err
}

func (c *blockCutter) startBlock(i int, original io.Reader) error {
	if c.current != nil {
		return errGrowing
	}
	c.turnTo(i)
	if !c.place.isLast {
		original = io.LimitReader(original, c.blocks[i+1].Offset-c.blocks[i].Offset)
	}
	c.own = tallier{ctx: c.ctx, from: original}
	c.place.own = &c.own
	if err := c.worker.converter.StartBlock(&c.Target, c.table); err != nil {
		return err
	}
	if c.needsProof() {
		c.beginProof(c.place.own)
	}
	return nil
}

// finishBlock notes the size and the checksum of the text that the table of it stands for.
func (p *blockPlace) finishBlock(it *Item) error {
	own, err := p.own.drain()
	it.Table.Source.Block = schema.Block{Size: own.size, Sum: own.sum}
	// What is true of the file is said once, with its last table.
	*p.inexact = cmp.Or(*p.inexact, it.Inexact)
	it.Inexact = nil
	if p.isLast {
		it.Inexact = *p.inexact
		it.Table.Source.Block.FileRows = p.fileRows
	}
	return err
}
