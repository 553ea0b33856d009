package format

import "github.com/collecth5/collect-h5/internal/h5"

// Layout is the data layout message, in version 3. It says where the values of a dataset are.
type Layout struct {
	// Address is that of the values, or of the root of their [ChunkNode] tree.
	// It is Undefined until something is written.
	Address uint64

	// Size is that of the values, if they are contiguous.
	Size uint64

	// Chunk is the shape of a chunk, or empty if the values are contiguous.
	Chunk       []int
	ElementSize int
}

const (
	layoutVersion    = 3
	contiguousLayout = 1
	chunkedLayout    = 2

	// MaxChunkSize is the most bytes that a chunk can have, before its filters or after.
	MaxChunkSize = 1<<32 - 1
)

// Append appends the encoding of l.
func (l *Layout) Append(b []byte) []byte {
	if len(l.Chunk) == 0 {
		b = append(b, layoutVersion, contiguousLayout)
		b = append64(b, l.Address)
		return append64(b, l.Size)
	}
	// The bytes of an element count as one more dimension.
	b = append(b, layoutVersion, chunkedLayout, uint8(len(l.Chunk)+1))
	b = append64(b, l.Address)
	for _, side := range l.Chunk {
		b = append32(b, uint32(side))
	}
	return append32(b, uint32(l.ElementSize))
}

// DecodeLayout reads the body of a message. The shape of a chunk goes into the memory of chunk.
func DecodeLayout(chunk []int, b []byte) (l Layout, err error) {
	const what = "a data layout"
	c := cursor{rest: b}
	version := c.uint8()
	class := c.uint8()
	switch {
	case c.overrun:
	case version == layoutVersion && class == contiguousLayout:
		l.Address = c.uint64()
		l.Size = c.uint64()
	case version == layoutVersion && class == chunkedLayout:
		rank := int(c.uint8()) - 1
		l.Address = c.uint64()
		l.Chunk = chunk[:0]
		for range min(rank, MaxRank) {
			l.Chunk = append(l.Chunk, int(c.uint32()))
		}
		l.ElementSize = int(c.uint32())
		size, ok := Dataspace(l.Chunk).Bytes(l.ElementSize)
		if rank < 1 || rank > MaxRank || !ok || size == 0 || size > MaxChunkSize {
			return l, h5.Damagef("%s has chunks of an impossible shape", what)
		}
	default:
		return l, Unknown("a layout that is compact, virtual or later than the 1.8 format")
	}
	return l, c.done(what)
}
