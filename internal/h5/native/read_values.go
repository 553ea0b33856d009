package native

import (
	"cmp"
	"slices"
	"sync"

	"github.com/collecth5/collect-h5/internal/h5"
	"github.com/collecth5/collect-h5/internal/h5/native/format"
)

// values implements [h5.Values]. It has its own name and spec, since callers
// may replace those of the dataset.
type values struct {
	reader  *reader
	file    *file
	name    string
	spec    h5.Spec
	address uint64 // as in [format.Layout]

	indexLock sync.Mutex
	chunks    []chunk // nil until the index is read
	onlyChunk [1]chunk
}

// indexDepth returns the number of levels in the index of the chunks.
func (v *values) indexDepth(s *scanner) (int, error) {
	if v.spec.Chunk == nil || v.address == format.Undefined {
		return 0, nil
	}
	root, err := s.readChunkNode(s.chunkTree(&v.spec), v.address)
	return root.Level + 1, err
}

// readIndex reads and checks the whole index of the chunks, if there is one.
func (v *values) readIndex(s *scanner) (err error) {
	if v.spec.Chunk == nil || v.address == format.Undefined {
		v.chunks = v.onlyChunk[:0]
		return nil
	}
	v.chunks, err = s.readChunkIndex(v.onlyChunk[:0], v.address, &v.spec)
	return err
}

// pieces returns where the chunks or the contiguous values lie.
func (v *values) pieces(s *scanner) ([]extent, error) {
	if v.spec.Chunk == nil && v.address != format.Undefined {
		size, _ := format.Dataspace(v.spec.Shape).Bytes(v.spec.Type.Size) // decodeStorage has seen that it fits.
		return []extent{{v.address, uint32(size)}}, nil
	}
	err := v.readIndex(s)
	pieces := make([]extent, len(v.chunks))
	for i, c := range v.chunks {
		pieces[i] = c.extent
	}
	return pieces, err
}

// index returns the chunks. A walk has read them already, and a lookup has not.
func (v *values) index() ([]chunk, error) {
	v.indexLock.Lock()
	defer v.indexLock.Unlock()
	if v.chunks != nil {
		return v.chunks, nil
	}
	s := v.reader.borrow()
	defer v.reader.giveBack(s)
	err := v.readIndex(s)
	return v.chunks, err
}

// Chunk implements [h5.Chunks].
func (v *values) Chunk(buf []byte, k int) ([]byte, error) {
	chunks, err := v.index()
	if err != nil {
		return nil, err
	}
	i, found := slices.BinarySearchFunc(chunks, k, func(c chunk, k int) int { return cmp.Compare(c.number, k) })
	rawSize, _ := format.Dataspace(v.spec.Chunk).Bytes(v.spec.Type.Size) // DecodeLayout has seen that it fits.
	const slack = 1 << 16
	if !found || chunks[i].size == 0 || int(chunks[i].size) > 2*rawSize+slack {
		return nil, h5.Damagef("cannot read a chunk: it is missing or has an impossible size")
	}
	c := chunks[i]
	if c.skippedFilters != 0 {
		return nil, h5.Damagef("cannot read a chunk: it is marked as not compressed")
	}
	if err := v.file.checkBounds(c.address, uint64(c.size)); err != nil {
		return nil, err
	}
	buf = slices.Grow(buf[:0], int(c.size))[:c.size]
	if err := v.file.readAt(buf, c.address); err != nil {
		return nil, err
	}
	if missing := v.file.cutFromChecksum(c.address, uint64(c.size)); missing > 0 {
		completeAdler(buf, missing, rawSize)
	}
	return buf, nil
}

// Read implements [h5.Values]. It reads only the whole of a contiguous dataset,
// such as a scalar. Chunks are to go through filters other than our own.
func (v *values) Read(start, count []int, dst []byte) error {
	size, _ := format.Dataspace(v.spec.Shape).Bytes(v.spec.Type.Size) // decodeStorage has seen that it fits.
	isWhole := len(dst) == size && len(start) == len(count) && slices.Equal(count, v.spec.Shape) &&
		!slices.ContainsFunc(start, func(offset int) bool { return offset != 0 })
	switch {
	case isWhole && size == 0:
		return nil
	case isWhole && v.spec.Chunk == nil && v.address != format.Undefined:
		return v.file.readAt(dst, v.address)
	}
	other, err := v.reader.lookupElsewhere(v.name, format.Unknown("a block of values"))
	if err != nil {
		return err
	}
	return other.Values.Read(start, count, dst)
}

// Dump implements [h5.Values].
func (v *values) Dump(emit func([]byte)) (ok bool, err error) {
	other, err := v.reader.lookupElsewhere(v.name, format.Unknown("values in their portable form"))
	if err != nil {
		return false, err
	}
	return other.Values.Dump(emit)
}
