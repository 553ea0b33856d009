package store

import (
	"errors"
	"fmt"
	"slices"

	"github.com/zeebo/xxh3"

	"github.com/collecth5/collect-h5/internal/h5/codec"
	"github.com/collecth5/collect-h5/internal/h5/libhdf5"
	"github.com/collecth5/collect-h5/internal/value/attr"
)

const (
	chunkBytes = 1 << 20
	// maxBlock bounds the memory for reading a dataset that another program chunked.
	maxBlock = 32 << 20
)

// chunkRows cuts a table into equal chunks of whole rows. It is the same in
// both layouts, so that merge can copy chunks between them.
func (e *Entry) chunkRows() int {
	return ceilDiv(e.Rows, max(1, ceilDiv(e.Rows, max(1, chunkBytes/max(1, e.RowSize())))))
}

func (e *Entry) chunks() int { return ceilDiv(e.Rows, max(1, e.chunkRows())) }

func ceilDiv(a, b int) int { return (a + b - 1) / b }

// block returns where n rows of an entry lie in its dataset.
func (e *Entry) block(row, n int) (start, count []int) {
	switch {
	case e.run > 0:
		return []int{e.run - 1, row, 0}, []int{1, n, e.Cols}
	case len(e.Shape) == 2:
		return []int{row, 0}, []int{n, e.Cols}
	case e.isRow():
		return []int{0}, []int{e.Cols}
	case len(e.Shape) == 1:
		return []int{row}, []int{n}
	}
	return nil, nil
}

// chunkShape is nil for the datasets that cannot have chunks: scalars and empty ones.
func (e *Entry) chunkShape() []int {
	if e.Rows == 0 {
		return nil
	}
	_, count := e.block(0, e.chunkRows())
	return count
}

func (e *Entry) chunkOffset(k int) libhdf5.Offset {
	if e.run > 0 {
		return libhdf5.Offset{e.run - 1, k * e.chunkRows()}
	}
	return libhdf5.Offset{k * e.chunkRows()}
}

// cell is an entry with its open dataset.
type cell struct {
	*Entry
	dataset libhdf5.Object
	exact   bool            // see libhdf5.Contents
	layout  *libhdf5.Layout // nil until needed
	stored  []attr.Attr     // its attributes, as they are
}

func (c *cell) digest() uint64 { return digest(c.Type, c.Shape, c.stored, c.run > 0) }

func (c *cell) close() {
	if c.run == 0 && c.dataset != (libhdf5.Object{}) {
		_ = c.dataset.Close() // only read
		c.dataset = libhdf5.Object{}
	}
}

func (c *cell) loadLayout() error {
	if c.layout != nil {
		return nil
	}
	l, err := c.dataset.Layout()
	if err == nil {
		c.layout = &l
	}
	return err
}

// direct reports whether the chunks are as we write them. Somebody may have
// run h5repack. It needs the layout.
func (c *cell) direct() bool {
	return c.Source != nil && c.exact && c.layout.Standard && slices.Equal(c.layout.Chunk, c.chunkShape())
}

// chunk appends the kth chunk, as it is stored, to buf.
func (c *cell) chunk(buf []byte, k int) ([]byte, error) {
	return c.dataset.ReadChunk(buf, c.chunkOffset(k), 2*c.chunkRows()*c.RowSize()+1<<16)
}

// chunkSource gives the chunks of a table.
type chunkSource interface {
	// chunk returns the kth chunk, which it may append to the empty buf.
	chunk(buf []byte, k int) ([]byte, error)
}

// unpacker holds the buffers for reading values.
type unpacker struct {
	codec.Decoder
	hash         xxh3.Hasher
	packed, rows []byte
}

// read passes on the rows of c, by the fastest way that suits it.
func (u *unpacker) read(c *cell, emit func(rows []byte) error) error {
	if err := c.loadLayout(); err != nil {
		return err
	}
	if c.direct() {
		return u.readChunks(c.Entry, c, emit)
	}
	return u.readPlain(c, emit)
}

// readChunks decodes with our own codec, off the library's thread.
func (u *unpacker) readChunks(e *Entry, from chunkSource, emit func(rows []byte) error) error {
	step := e.chunkRows()
	for k := range e.chunks() {
		chunk, err := from.chunk(u.buffer(), k)
		if err != nil {
			return err
		}
		u.rows = resized(u.rows, step*e.RowSize())
		if err := u.Decode(u.rows, chunk, e.Type.Size); err != nil {
			return &damage{fmt.Errorf("chunk %d does not decompress: %w", k, err)}
		}
		if err := emit(u.rows[:min(step, e.Rows-k*step)*e.RowSize()]); err != nil {
			return err
		}
	}
	return nil
}

func (u *unpacker) buffer() []byte {
	u.packed = slices.Grow(u.packed[:0], chunkBytes+1<<12)
	return u.packed
}

var errUnreadable = errors.New("its values are in another file, or need a filter plug-in")

// readPlain leaves the decoding to libhdf5.
func (u *unpacker) readPlain(c *cell, emit func(rows []byte) error) error {
	if err := c.loadLayout(); err != nil {
		return err
	}
	size := c.RowSize()
	switch {
	case !c.layout.Readable:
		return errUnreadable
	case c.Kind == Other:
		return errors.New("it is not a table")
	case size == 0:
		return nil
	case size < 0 || size > 32*maxBlock:
		return errors.New("its rows are too long to read")
	}
	step := max(1, chunkBytes/size)
	if chunk := c.layout.Chunk; len(chunk) > 0 { // whole chunks, or each is inflated many times
		height := max(1, chunk[len(chunk)/3])
		step = min(max(height, step-step%height), max(1, maxBlock/size))
	}
	for row := 0; row < c.Rows; row += step {
		n := min(step, c.Rows-row)
		start, count := c.block(row, n)
		u.rows = resized(u.rows, n*size)
		if err := c.dataset.Read(c.Type, start, count, u.rows); err != nil {
			return err
		}
		if err := emit(u.rows); err != nil {
			return err
		}
	}
	return nil
}

func resized(b []byte, n int) []byte { return slices.Grow(b[:0], n)[:n] }

// damage is a fault in a file's contents, as opposed to a failure to read them.
type damage struct{ error }

func isDamage(err error) bool {
	_, ours := errors.AsType[*damage](err)
	_, library := errors.AsType[*libhdf5.Error](err)
	return ours || library
}
