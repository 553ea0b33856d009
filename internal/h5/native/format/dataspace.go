package format

import (
	"math"
	"math/bits"

	"github.com/collecth5/collect-h5/internal/h5"
)

// MaxRank is the most dimensions that a dataspace can have.
const MaxRank = 32

const (
	dataspaceVersion   = 2
	dataspaceHasLimits = 1 << 0

	scalarSpace = 0
	simpleSpace = 1
)

// Dataspace is the shape of a dataset or an attribute. It is empty for a scalar.
type Dataspace []int

// Append appends the encoding of s, as a shape that cannot grow.
func (s Dataspace) Append(b []byte) []byte {
	if len(s) == 0 {
		return append(b, dataspaceVersion, 0, 0, scalarSpace)
	}
	b = append(b, dataspaceVersion, uint8(len(s)), dataspaceHasLimits, simpleSpace)
	for range 2 { // the sides, then their limits
		for _, side := range s {
			b = append64(b, uint64(side))
		}
	}
	return b
}

// Bytes returns the size of all elements, and whether an int can hold that.
func (s Dataspace) Bytes(elementSize int) (size int, ok bool) {
	product := uint64(elementSize)
	for _, side := range s {
		overflow, low := bits.Mul64(product, uint64(side))
		if side < 0 || overflow != 0 || low > math.MaxInt {
			return 0, false
		}
		product = low
	}
	return int(product), true
}

// DecodeDataspace reads the body of a message into the memory of dst.
func DecodeDataspace(dst Dataspace, b []byte) (Dataspace, error) {
	const what = "a dataspace"
	c := cursor{rest: b}
	version := c.uint8()
	rank := int(c.uint8())
	flags := c.uint8()
	class := c.uint8()
	switch {
	case c.overrun:
		return nil, c.done(what)
	case version != dataspaceVersion || class > simpleSpace || flags&^dataspaceHasLimits != 0:
		return nil, Unknown("a null dataspace, or one of another version")
	case rank > MaxRank || (rank == 0) != (class == scalarSpace):
		return nil, h5.Damagef("%s has an invalid rank", what)
	}
	dst = dst[:0]
	for range rank {
		side := c.uint64()
		if side > math.MaxInt/2 {
			return nil, Unknown("a dataspace of this size")
		}
		dst = append(dst, int(side))
	}
	if flags&dataspaceHasLimits != 0 {
		for _, side := range dst {
			if limit := c.uint64(); uint64(side) > limit {
				return nil, h5.Damagef("%s is larger than its limit", what)
			}
		}
	}
	return dst, c.done(what)
}
