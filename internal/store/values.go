package store

import (
	"errors"
	"slices"

	"github.com/zeebo/xxh3"

	"github.com/collecth5/collect-h5/internal/h5"
	"github.com/collecth5/collect-h5/internal/h5/codec"
	"github.com/collecth5/collect-h5/internal/sys/parallel"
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

// read passes the rows of a stored entry to emit, by the fastest way that suits
// it, and returns their checksum.
func (u *unpacker) read(e *Entry, emit func(rows []byte) error) (sum uint64, err error) {
	if !e.hasOurChunks() {
		return u.readPlain(e, emit)
	}
	u.hash.Reset()
	step := e.chunkRows()
	for k := range e.dataset.ChunkCount() {
		u.packed = slices.Grow(u.packed[:0], step*e.RowSize()+1<<12)
		chunk, err := e.dataset.Values.Chunk(u.packed, k)
		if err != nil {
			return 0, err
		}
		u.rows = resized(u.rows, step*e.RowSize())
		if err := u.decoder.Decode(u.rows, chunk, shuffleSize(e.Type, e.dataset.Unshuffled)); err != nil {
			return 0, h5.Damagef("chunk %d does not decompress: %w", k, err)
		}
		rows := u.rows[:min(step, e.Rows-k*step)*e.RowSize()]
		if err := u.pass(rows, emit); err != nil {
			return 0, err
		}
	}
	return u.hash.Sum64(), nil
}

// readPlain is read without our codec, and so its plain twin.
func (u *unpacker) readPlain(e *Entry, emit func(rows []byte) error) (sum uint64, err error) {
	u.hash.Reset()
	size := e.RowSize()
	switch {
	case !e.dataset.Readable:
		return 0, errUnreadable
	case e.Kind == Other:
		return 0, errors.New("it is not a table")
	case size == 0:
		return u.hash.Sum64(), nil
	case size < 0 || size > 32*maxBlock:
		return 0, errors.New("its rows are too long to read")
	}
	step := max(1, chunkBytes/size)
	if chunk := e.dataset.Chunk; len(chunk) > 0 { // Whole chunks are read, or each would be inflated many times.
		height := max(1, chunk[0])
		step = min(max(height, step-step%height), max(1, maxBlock/size))
	}
	for row := 0; row < e.Rows; row += step {
		n := min(step, e.Rows-row)
		start, count := e.block(row, n)
		u.rows = resized(u.rows, n*size)
		if err := e.dataset.Values.Read(start, count, u.rows); err != nil {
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
