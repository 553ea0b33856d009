package schema

import (
	"slices"

	"github.com/collecth5/collect-h5/internal/value/element"
)

// ChunkBytes is about the largest size of a chunk, before it is compressed.
const ChunkBytes = 1 << 20

// RowSize returns the bytes in one row.
func (e *Entry) RowSize() int {
	if e.Type.IsRow() {
		return e.Type.Size
	}
	return e.Cols * e.Type.Size
}

// isRow reports whether the one dimension of the dataset runs along a row.
func (e *Entry) isRow() bool {
	return len(e.Shape) == 1 && e.Cols > 1 && !e.Type.IsRow()
}

// LoadtxtShape returns the shape that numpy.loadtxt would give the table.
func (e *Entry) LoadtxtShape(ndmin int) []int {
	switch {
	case e.Kind == Bytes || e.Type.IsRow():
		return []int{e.Rows}
	case ndmin == 2 || e.Rows > 1 && e.Cols > 1:
		return []int{e.Rows, e.Cols}
	case ndmin == 1 || e.Rows > 1 || e.Cols > 1:
		return []int{e.Rows * e.Cols}
	}
	return []int{}
}

// ChunkRows cuts a table into equal chunks of whole rows. It is the same in
// both layouts, so that merge can copy chunks between them.
func (e *Entry) ChunkRows() int {
	mostRows := max(1, ChunkBytes/max(1, e.RowSize()))
	chunks := max(1, ceilDiv(e.Rows, mostRows))
	return ceilDiv(e.Rows, chunks)
}

func ceilDiv(a, b int) int { return (a + b - 1) / b }

// Slab returns where n rows of an entry lie in its dataset.
func (e *Entry) Slab(row, n int) (start, count []int) {
	switch {
	case len(e.Shape) == 2:
		return []int{row, 0}, []int{n, e.Cols}
	case e.isRow():
		return []int{0}, []int{e.Cols}
	case len(e.Shape) == 1:
		return []int{row}, []int{n}
	}
	return nil, nil
}

// ChunkShape is nil for the datasets that cannot have chunks: scalars and empty ones.
func (e *Entry) ChunkShape() []int {
	rows := e.ChunkRows()
	switch {
	case e.Rows == 0 || len(e.Shape) == 0:
		return nil
	case rows == e.Rows:
		return e.Shape
	}
	_, count := e.Slab(0, rows)
	return count
}

// HasOurChunks reports whether a stored entry's chunks are as we write them. Somebody may have run h5repack.
func (e *Entry) HasOurChunks() bool {
	return e.Source != nil && e.Dataset.Standard && slices.Equal(e.Dataset.Chunk, e.ChunkShape())
}

// ShuffleSize returns the element size with which the codec is to treat a chunk.
func ShuffleSize(t element.Type, unshuffled bool) int {
	if unshuffled {
		return 1
	}
	return t.Size
}
