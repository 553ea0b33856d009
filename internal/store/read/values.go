package read

import (
	"errors"
	"slices"

	"github.com/zeebo/xxh3"

	"github.com/collecth5/collect-h5/internal/h5"
	"github.com/collecth5/collect-h5/internal/h5/codec"
	"github.com/collecth5/collect-h5/internal/store/schema"
	"github.com/collecth5/collect-h5/internal/sys/parallel"
	"github.com/collecth5/collect-h5/internal/value/cast"
	"github.com/collecth5/collect-h5/internal/value/element"
)

// maxBlock bounds the memory for reading a dataset that another program chunked.
const maxBlock = 32 << 20

var errUnreadable = errors.New("its values are in another file, or need a filter plug-in")

// unpacker holds the buffers for reading values.
type unpacker struct {
	decoder      codec.Decoder
	hash         xxh3.Hasher
	packed, rows []byte
}

var unpackers parallel.Pool[unpacker]

// Values passes the rows of a stored entry to emit, by the fastest way that suits
// it, and returns their checksum. Unlike [Reader.Read], it compares that with nothing.
func Values(e *schema.Entry, emit func(rows []byte) error) (sum uint64, err error) {
	u := unpackers.Get()
	defer unpackers.Put(u)
	return u.read(e, emit)
}

// PlainValues is Values without our codec, and so its plain twin.
func PlainValues(e *schema.Entry, emit func(rows []byte) error) (sum uint64, err error) {
	u := unpackers.Get()
	defer unpackers.Put(u)
	return u.readPlain(e, emit)
}

func (u *unpacker) read(e *schema.Entry, emit func(rows []byte) error) (sum uint64, err error) {
	if !e.HasOurChunks() {
		return u.readPlain(e, emit)
	}
	u.hash.Reset()
	step := e.ChunkRows()
	for k := range e.Dataset.ChunkCount() {
		u.packed = slices.Grow(u.packed[:0], step*e.RowSize()+1<<12)
		chunk, err := e.Dataset.Values.Chunk(u.packed, k)
		if err != nil {
			return 0, err
		}
		u.rows = resized(u.rows, step*e.RowSize())
		if err := u.decoder.Decode(u.rows, chunk, schema.ShuffleSize(e.Type, e.Dataset.Unshuffled)); err != nil {
			return 0, h5.Damagef("chunk %d does not decompress: %w", k, err)
		}
		rows := u.rows[:min(step, e.Rows-k*step)*e.RowSize()]
		if err := u.pass(rows, emit); err != nil {
			return 0, err
		}
	}
	return u.hash.Sum64(), nil
}

func (u *unpacker) readPlain(e *schema.Entry, emit func(rows []byte) error) (sum uint64, err error) {
	u.hash.Reset()
	size := e.RowSize()
	switch {
	case !e.Dataset.Readable:
		return 0, errUnreadable
	case e.Kind == schema.Other:
		return 0, errors.New("it is not a table")
	case size == 0:
		return u.hash.Sum64(), nil
	case size < 0 || size > 32*maxBlock:
		return 0, errors.New("its rows are too long to read")
	}
	step := max(1, schema.ChunkBytes/size)
	if chunk := e.Dataset.Chunk; len(chunk) > 0 { // Whole chunks are read, or each would be inflated many times.
		height := max(1, chunk[0])
		step = min(max(height, step-step%height), max(1, maxBlock/size))
	}
	for row := 0; row < e.Rows; row += step {
		n := min(step, e.Rows-row)
		start, count := e.Slab(row, n)
		u.rows = resized(u.rows, n*size)
		if err := e.Dataset.Values.Read(start, count, u.rows); err != nil {
			return 0, err
		}
		if err := u.pass(u.rows, emit); err != nil {
			return 0, err
		}
	}
	return u.hash.Sum64(), nil
}

func (u *unpacker) pass(rows []byte, emit func(rows []byte) error) error {
	_, _ = u.hash.Write(rows) // A hash cannot fail.
	return emit(rows)
}

func resized(b []byte, n int) []byte { return slices.Grow(b[:0], n)[:n] }

// ReadTable is [Reader.Read] with every number widened to eight bytes, so that
// the rows are those of [Entry.Table].
func (r *Reader) ReadTable(e *schema.Entry, emit func(rows []byte) error) error {
	return r.Read(e, widening(e, emit))
}

// widening returns a function that takes the stored rows of e, and gives emit those of [schema.Entry.Table].
func widening(e *schema.Entry, emit func(rows []byte) error) func(rows []byte) error {
	wide := schema.TypeOf(e.Table())
	if wide.Equal(e.Type) {
		return emit
	}
	var buf []byte
	return func(rows []byte) error {
		buf = widen(buf[:0], wide, e.Type, rows)
		return emit(buf)
	}
}

func widen(dst []byte, to, from element.Type, src []byte) []byte {
	switch {
	case to.Equal(from):
		return append(dst, src...)
	case from.Class != element.Record:
		dst, _ = cast.Exact(dst, to, from, src)
		return dst
	}
	for len(src) > 0 {
		for i, f := range from.Fields {
			dst = widen(dst, to.Fields[i].Type, f.Type, src[:f.Type.Size])
			src = src[f.Type.Size:]
		}
	}
	return dst
}
