// Package encode turns entries into datasets: it fits them to the layout, spells
// their attributes and compresses their values, on any number of goroutines.
package encode

import (
	"github.com/collecth5/collect-h5/internal/h5"
	"github.com/collecth5/collect-h5/internal/h5/codec"
	"github.com/collecth5/collect-h5/internal/params"
	"github.com/collecth5/collect-h5/internal/store/cube"
	"github.com/collecth5/collect-h5/internal/store/schema"
	"github.com/collecth5/collect-h5/internal/value/attr"
	"github.com/collecth5/collect-h5/internal/value/element"
)

// Table is an entry with its values compressed, ready to be added. The
// caller describes it, all but Shape and the checksums of Source, and a
// [Packer] fills it.
type Table struct {
	schema.Entry

	// CompressedSum is the checksum of the source as it is, if that is Gunzipped and the checksum is known.
	CompressedSum uint64
	// More means that further tables of the same source follow.
	More bool

	source schema.Source
	own    ownChunks

	// These are worked out by [Table.Complete], on the packer's goroutine, so that the one writer need not.
	contents h5.Contents
	isLayer  bool
	digest   schema.Digest
	reading  schema.Digest
	refusal  error
}

// A CubeRefusal is an [h5.Refusal] of a table that a tree would take.
type CubeRefusal struct{ error }

func (r CubeRefusal) Unwrap() error { return r.error }

// RefuseForCube returns a [CubeRefusal].
func RefuseForCube(format string, args ...any) error { return CubeRefusal{h5.Refusef(format, args...)} }

// Refusal says why a complete table has no place in its collection, or returns nil.
func (t *Table) Refusal() error { return t.refusal }

// IsLayer reports whether a complete table belongs in a cube.
func (t *Table) IsLayer() bool { return t.isLayer }

// Digest is the one with which a complete table must be read back.
func (t *Table) Digest() schema.Digest { return t.digest }

// Reading stands for all that was read from the source: values, parameters and the text around them.
func (t *Table) Reading() schema.Digest { return t.reading }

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

// Complete fits a table that has all its chunks to the layout, and derives what
// the writer needs. It must be called again after any change to the entry.
func (t *Table) Complete(o schema.Options) {
	t.isLayer = o.IsCube() && t.Kind == schema.Numbers
	if t.isLayer {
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
		t.Source.ParamSums = schema.AppendParamSums(nil, t.Params)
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
	t.reading = schema.ShapeDigest(t.Type, t.Rows, t.Cols, int(t.Source.Values)) + schema.AttrsDigest(attrs[first:], false)
	attrs = schema.AppendText(attrs, schema.AttrBundle, t.Bundle)
	attrs = schema.AppendText(attrs, schema.AttrDifference, t.Difference)
	t.contents.Attrs = schema.AppendText(attrs, schema.AttrInfo, t.FormatInfo())
	t.digest = schema.ShapeDigest(t.Type, t.Shape...) + schema.AttrsDigest(t.contents.Attrs, t.isLayer)
}

// fitToCube renames the parameters whose names a cube needs for itself, drops what a cube would take
// for absent, and refuses what it has no place for.
func (t *Table) fitToCube() error {
	if t.Type.IsComplex() {
		return RefuseForCube("a cube cannot hold complex numbers")
	}
	if !t.Type.IsNumber() {
		return RefuseForCube("a cube cannot hold records (a text column, complex numbers beside real ones, or large integers beside fractions)")
	}
	fitting := make([]attr.Attr, 0, len(t.Params))
	for _, a := range t.Params {
		a.Name = params.CubeName(a.Name)
		if cube.IsBlank(a.Value) {
			continue
		}
		if !fitsCube(a, fitting) {
			return RefuseForCube("a cube has no place for its attribute %q", a.Name)
		}
		fitting = append(fitting, a)
	}
	t.Params = fitting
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

// Contents returns the table as a dataset.
func (t *Table) Contents() (*h5.Contents, error) {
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

// TakeChunks completes the table with the chunks of a stored dataset, in place of a [Packer].
func (t *Table) TakeChunks(d *h5.Dataset, o schema.Options) {
	t.contents.Chunks = d.Values
	t.contents.Unshuffled = d.Unshuffled
	t.Complete(o)
}

// KeepTextSum gives a complete table another checksum of its texts, so that a change to them stays noticeable in a copy.
func (t *Table) KeepTextSum(sum uint64) {
	t.Source.Text = sum
	t.listAttrs()
}

// KeepAttrs gives a complete table just these attributes.
func (t *Table) KeepAttrs(attrs []attr.Attr) {
	t.contents.Attrs = append(t.contents.Attrs[:0], attrs...)
	t.digest = schema.ShapeDigest(t.Type, t.Shape...) + schema.AttrsDigest(attrs, t.isLayer)
}

// WriteAs has the attribute that is now shown be written as exact, which reads back as the same value.
func (t *Table) WriteAs(shown, exact attr.Attr) {
	for i, a := range t.contents.Attrs {
		if a.Name == shown.Name && schema.ValueSum(a.Value, 0) == schema.ValueSum(shown.Value, 0) {
			t.contents.Attrs[i] = exact
		}
	}
}
