package store

import (
	"slices"

	"github.com/collecth5/collect-h5/internal/h5"
	"github.com/collecth5/collect-h5/internal/h5/codec"
	"github.com/collecth5/collect-h5/internal/store/cube"
	"github.com/collecth5/collect-h5/internal/store/schema"
	"github.com/collecth5/collect-h5/internal/sys/fsys"
	"github.com/collecth5/collect-h5/internal/value/attr"
	"github.com/collecth5/collect-h5/internal/value/element"
)

// Table is an entry with its values compressed, ready for [Writer.Add]. The
// caller describes it, all but Shape and the checksums of Source, and a
// [Packer] fills it.
type Table struct {
	schema.Entry
	// Guesses are stored like Params, but are too uncertain to tell two tables apart.
	Guesses []attr.Attr

	source schema.Source
	own    ownChunks

	// These are worked out by [Table.complete], on the packer's goroutine, so that the one writer need not.
	contents h5.Contents
	inCube   bool
	digest   schema.Digest // with which it must be read back
	identity schema.Digest // of all that its source held
	refusal  error
}

// Reset empties the table, and keeps its memory for the next.
func (t *Table) Reset() {
	t.own.reset()
	clear(t.contents.Attrs)
	*t = Table{own: t.own, contents: h5.Contents{Attrs: t.contents.Attrs[:0]}}
}

// SetSource sets the table's bookkeeping.
func (t *Table) SetSource(s schema.Source) {
	t.source = s
	t.Source = &t.source
}

// Size returns about how many bytes the table will take in a collection.
func (t *Table) Size() int64 {
	const overhead = 800
	return overhead + int64(t.TextSize()) + t.own.size()
}

// Weight returns about how many bytes the table takes up while it waits, in memory and in its scratch file.
func (t *Table) Weight() int64 { return max(t.Size(), int64(cap(t.own.data)+t.TextSize())) }

// complete fits a table that has all its chunks to the layout, and derives what the writer needs.
func (t *Table) complete(o schema.Options) {
	t.inCube = o.Layout == schema.Stack && t.Kind == schema.Numbers
	if t.inCube {
		t.Shape = []int{t.Rows, t.Cols}
		t.refusal = t.fitToCube()
	} else if t.Shape == nil {
		t.Shape = t.LoadtxtShape(o.Ndmin)
	}
	if recordTypeSize(t.Type) > 60_000 {
		t.refusal = h5.Refusef("its %d columns are too many for a table of records", t.Cols)
	}
	t.Source.Text = t.TextSum()
	if t.Source.ParamSums == nil {
		t.Source.ParamSums = schema.AppendParamSums(schema.AppendParamSums(nil, t.Params), t.Guesses)
	}
	t.contents.Type = t.Type
	t.contents.Shape = t.Shape
	t.contents.Chunk = t.ChunkShape()
	t.listAttrs()
}

// listAttrs gathers all attributes of the table, and takes its digests.
func (t *Table) listAttrs() {
	attrs := schema.AppendText(t.contents.Attrs[:0], schema.AttrFilename, t.Filename)
	first := len(attrs)
	attrs = t.AppendContent(attrs)
	t.identity = schema.ShapeDigest(t.Type, t.Rows, t.Cols, int(t.Source.Values)) + schema.AttrsDigest(attrs[first:], false)
	if !t.Source.Rounded {
		t.identity += schema.Digest(schema.Mix(t.Source.Sum, uint64(t.Source.Size)))
	}
	attrs = append(attrs, t.Guesses...)
	attrs = schema.AppendText(attrs, schema.AttrBundle, t.Bundle)
	attrs = schema.AppendText(attrs, schema.AttrDifference, t.Difference)
	t.contents.Attrs = schema.AppendText(attrs, schema.AttrInfo, t.FormatInfo())
	t.digest = schema.ShapeDigest(t.Type, t.Shape...) + schema.AttrsDigest(t.contents.Attrs, t.inCube)
}

// fitToCube drops what a cube would take for absent, and refuses what it has no place for.
func (t *Table) fitToCube() error {
	if t.Type.IsComplex() {
		return withRemedy(UseTree, h5.Refusef("a cube cannot hold complex numbers"))
	}
	if !t.Type.IsNumber() {
		return withRemedy(UseTree, h5.Refusef("a cube cannot hold records (a text column, complex numbers beside real ones, or large integers beside fractions)"))
	}
	fitting := make([]attr.Attr, 0, len(t.Params))
	for _, a := range t.Params {
		if cube.IsBlank(a.Value) {
			continue
		}
		if !fitsCube(a, fitting) {
			return withRemedy(UseTree, h5.Refusef("a cube has no place for its attribute %q", a.Name))
		}
		fitting = append(fitting, a)
	}
	t.Params = fitting
	t.Guesses = slices.DeleteFunc(t.Guesses, func(a attr.Attr) bool { return cube.IsBlank(a.Value) || !fitsCube(a, fitting) })
	if cube.IsBlank(t.Columns) {
		t.Columns = nil
	}
	return nil
}

func fitsCube(a attr.Attr, others []attr.Attr) bool {
	return cube.CanHold(a) && !schema.IsOwnText(a.Name) && attr.Get(others, a.Name) == nil
}

// recordTypeSize bounds the description of a record type, for which HDF5 has 64 kB.
func recordTypeSize(t element.Type) (size int) {
	for _, f := range t.Fields {
		size += len(f.Name) + 1 + 4 + 20 + recordTypeSize(f.Type)
	}
	return size
}

// forBuilder returns the table as a dataset.
func (t *Table) forBuilder() (*h5.Contents, error) {
	if len(t.Shape) > 0 {
		return &t.contents, nil
	}
	// A scalar cannot have chunks.
	chunk, err := t.contents.Chunks.Chunk(nil, 0)
	if err != nil {
		return nil, err
	}
	scalar := h5.Contents{Spec: h5.Spec{Type: t.Type}, Attrs: t.contents.Attrs, Scalar: make([]byte, t.Type.Size)}
	return &scalar, new(codec.Decoder).Decode(scalar.Scalar, chunk, 1)
}

// ownChunks holds the chunks that a [Packer] made for one table.
type ownChunks struct {
	ends    []int64 // of each chunk
	data    []byte  // the chunks, or those not yet in scratch
	scratch fsys.File
}

func (c *ownChunks) size() int64 {
	if len(c.ends) == 0 {
		return 0
	}
	return c.ends[len(c.ends)-1]
}

// Chunk implements [h5.Chunks].
func (c *ownChunks) Chunk(buf []byte, k int) ([]byte, error) {
	var start int64
	if k > 0 {
		start = c.ends[k-1]
	}
	if c.scratch == nil {
		return c.data[start:c.ends[k]], nil
	}
	size := int(c.ends[k] - start)
	buf = slices.Grow(buf[:0], size)[:size]
	_, err := c.scratch.ReadAt(buf, start)
	return buf, err
}

func (c *ownChunks) reset() {
	if c.scratch != nil {
		_ = c.scratch.Close() // It has no name, so this is its end.
	}
	if cap(c.data) > 256<<10 {
		c.data = nil
	}
	*c = ownChunks{ends: c.ends[:0], data: c.data[:0]}
}
