package intake

import (
	"bytes"
	"io"
	"slices"
	"strings"

	"github.com/collecth5/collect-h5/internal/compression"
	"github.com/collecth5/collect-h5/internal/flagname"
	"github.com/collecth5/collect-h5/internal/job/census"
	"github.com/collecth5/collect-h5/internal/params"
	"github.com/collecth5/collect-h5/internal/store/schema"
	"github.com/collecth5/collect-h5/parse"
)

// rowSource passes all rows of a table to emit, which may change them.
type rowSource func(emit func(rows []byte) error) error

// cutter cuts the rows of one text into tables of equal height: one, unless --split-rows says otherwise.
type cutter struct {
	*reader
	text   *text
	table  parse.Block
	place  *blockPlace // nil unless the text has several blocks
	height int
	proof  proof

	done    int // rows
	notes   int // that earlier pieces took
	current *Item
}

// cutTables adds an item for each table of a parsed text to the lane.
func (r *reader) cutTables(t *text, table parse.Block, rows rowSource) error {
	c := cutter{reader: r, text: t, table: table, height: table.Rows}
	if r.SplitRows > 0 {
		c.height = r.SplitRows
		if rest := table.Rows % c.height; rest != 0 {
			return refusal("its %d rows are no multiple of %v %d: %d are left over", table.Rows, flagname.SplitRows, c.height, rest)
		}
	}
	if err := r.admit(schema.Shape{Rows: c.height, Cols: table.Cols}); err != nil {
		return err
	}
	defer c.dropCurrent()
	if r.surveying {
		return c.survey()
	}
	if err := r.worker.converter.StartBlock(&r.Target, table); err != nil {
		return err
	}
	switch {
	case !c.needsProof():
		return c.pack(rows)
	case t.isWhole:
		c.beginProof(bytes.NewReader(t.whole))
		return c.pack(rows)
	}
	// The text is compared with the rows while both stream by, so it is open twice.
	return r.passAgain(t, new(compression.Reader), func(original io.Reader) error {
		c.beginProof(original)
		return c.pack(rows)
	})
}

// admit refuses a shape that the user or the cube does not allow.
func (c *Config) admit(s schema.Shape) error {
	switch {
	case !fits(s, c.ExpectShape):
		return refusal("its shape is %v, which %v does not allow", s, flagname.ExpectShape)
	case fits(s, c.Layer):
		return nil
	case s.Cols == c.Layer.Cols && s.Rows < c.Layer.Rows:
		return refusal("it has %d rows and the cube has %d: its run may be unfinished; only a new output with %v tree holds other shapes",
			s.Rows, c.Layer.Rows, flagname.Layout)
	}
	return refusal("its shape is %v and the cube's is %v; %v chooses that of a new cube, and a new output with %v tree holds any",
		s, c.Layer, flagname.ExpectShape, flagname.Layout)
}

func fits(s, want schema.Shape) bool {
	return (want.Rows == 0 || s.Rows == want.Rows) && (want.Cols == 0 || s.Cols == want.Cols)
}

func (c *cutter) dropCurrent() {
	if c.current != nil {
		c.current.free()
		c.current = nil
	}
}

// survey adds the tables without their values.
func (c *cutter) survey() error {
	for c.done < c.table.Rows {
		if err := c.describe(); err != nil {
			return err
		}
		c.done += c.height
		if err := c.handOver(); err != nil {
			return err
		}
	}
	return nil
}

func (c *cutter) pack(rows rowSource) error {
	err := rows(c.write)
	if err == nil && c.done != c.table.Rows {
		return errGrowing
	}
	return err
}

// write takes the next rows, which may belong to several tables.
func (c *cutter) write(rows []byte) error {
	rowSize := c.table.RowSize()
	for len(rows) > 0 {
		if c.current == nil {
			if err := c.start(); err != nil {
				return err
			}
		}
		n := min(len(rows)/rowSize, c.height-c.done%c.height)
		if err := c.writeToCurrent(rows[:n*rowSize]); err != nil {
			return err
		}
		rows = rows[n*rowSize:]
		c.done += n
		if c.done%c.height == 0 {
			if err := c.finish(); err != nil {
				return err
			}
		}
	}
	return nil
}

func (c *cutter) start() error {
	if err := c.describe(); err != nil {
		return err
	}
	c.current.Table.Type = c.worker.converter.To
	c.worker.packer.Start(&c.current.Table)
	return nil
}

// describe makes the item for the next table.
func (c *cutter) describe() error {
	text, table := c.text, c.table
	it := newItem(text.origin)
	c.current = it
	it.Integral = table.Integral
	it.Census = c.census()
	if c.surveying && c.place == nil {
		it.labels = table.LabelColumns()
	}
	t := &it.Table
	t.Entry = schema.Entry{Rows: c.height, Cols: table.Cols, Filename: text.filename, Bundle: text.bundle, Columns: slices.Clone(table.Columns)}
	t.SetSource(text.source())
	t.CompressedSum = text.content.sum
	t.Source.Format = table.Format
	t.Source.Piece = c.SplitRows > 0 || c.place != nil
	t.Source.Rounded = c.Target.LosesDigits
	if c.done == 0 {
		t.Header = table.Header
		c.takeWarnings(it)
	}
	if c.pieceNumber() == 0 {
		it.Progress = text.content.size
	}
	if c.isLastPiece() {
		t.Footer = table.Footer
	}
	t.Notes = c.takeNotes()
	return c.name(it)
}

// census returns what the census is to know of the next table.
func (c *cutter) census() census.Table {
	t := census.Table{
		Kind:   params.Kind(c.text.path),
		Shape:  schema.Shape{Rows: c.height, Cols: c.table.Cols},
		Marked: c.Finished != "" && strings.Contains(c.table.Footer, c.Finished),
		Inner:  c.place != nil && !c.place.isLast,
	}
	if c.isLastPiece() {
		t.Footer = census.FooterOf(c.table.Footer)
		t.Crashed = slices.ContainsFunc(c.table.Warnings, c.table.IsAboutCrash)
	}
	if c.place != nil && c.place.isLast {
		t.FileRows = c.place.fileRows
	}
	return t
}

func (c *cutter) takeWarnings(it *Item) {
	for _, w := range c.table.Warnings {
		if c.table.IsAboutFooter(w) && c.isLastPiece() {
			it.FooterWarning = w
		} else {
			it.Warnings = append(it.Warnings, w)
		}
	}
}

// pieceNumber returns the place of the next table among those of the text.
func (c *cutter) pieceNumber() int {
	if c.place != nil {
		return c.place.number
	}
	return c.done / c.height
}

func (c *cutter) isLastPiece() bool { return c.done+c.height == c.table.Rows }

// takeNotes returns the notes of the next table.
func (c *cutter) takeNotes() (notes []parse.Note) {
	for _, note := range c.table.Notes[c.notes:] {
		note.Row -= c.done
		if note.Row >= c.height && !c.isLastPiece() {
			break
		}
		notes = append(notes, note)
	}
	c.notes += len(notes)
	return notes
}

func (c *cutter) writeToCurrent(rows []byte) error {
	if c.done == 0 && c.wantsTrial() {
		c.tryTextPrecision(rows)
	}
	values, err := c.worker.converter.Rows(rows)
	if err != nil {
		return err
	}
	c.prove(values)
	_, err = c.worker.packer.Write(values)
	return asFatal(err)
}

// finish completes the current table, whose last row has been written.
func (c *cutter) finish() error {
	it := c.current
	if c.done == c.table.Rows {
		warnings, err := c.worker.converter.Finish()
		if err != nil {
			return err
		}
		it.Warnings = append(it.Warnings, warnings...)
		c.finishProof(it)
	}
	if c.place != nil {
		if err := c.place.finishBlock(it); err != nil {
			return err
		}
	}
	if err := c.worker.packer.Finish(); err != nil {
		return asFatal(err)
	}
	return c.handOver()
}

func (c *cutter) handOver() error {
	c.current.HasTable = true
	c.lane.add(c.current)
	c.current = nil
	return c.ctx.Err()
}
