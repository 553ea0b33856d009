package encode

import (
	"errors"
	"slices"

	"github.com/collecth5/collect-h5/internal/h5"
	"github.com/collecth5/collect-h5/internal/store/schema"
	"github.com/collecth5/collect-h5/internal/sys/fsys"
)

// ownChunks holds the chunks that a [Packer] made for one table.
type ownChunks struct {
	ends    []int64 // of each chunk
	data    []byte  // the chunks, or those not yet in scratch
	scratch fsys.File
	// discarded means that a dry run has only measured them.
	discarded bool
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

// Unpacked returns an entry whose values can be read from the table's chunks, or nil if a dry run has not kept those.
func (t *Table) Unpacked() *schema.Entry {
	if t.own.discarded {
		return nil
	}
	e := t.Entry
	e.Shape = e.LoadtxtShape(2) // A scalar would have no chunk.
	spec := h5.Spec{Type: e.Type, Shape: e.Shape, Chunk: e.ChunkShape(), Unshuffled: t.contents.Unshuffled}
	e.Dataset = &h5.Dataset{Spec: spec, Values: onlyChunks{t.contents.Chunks}, Standard: true, Readable: true}
	return &e
}

// onlyChunks is the [h5.Values] of a table that is in no file yet.
type onlyChunks struct{ h5.Chunks }

func (onlyChunks) Read(_, _ []int, _ []byte) error { return errors.ErrUnsupported }
func (onlyChunks) Dump(func([]byte)) (bool, error) { return false, nil }
