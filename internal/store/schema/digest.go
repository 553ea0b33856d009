package schema

import (
	"encoding/binary"
	"math"
	"strings"

	"github.com/zeebo/xxh3"

	"github.com/collecth5/collect-h5/internal/h5"
	"github.com/collecth5/collect-h5/internal/value/attr"
	"github.com/collecth5/collect-h5/internal/value/element"
)

// A Digest stands for a type, a shape and attributes in any order, so that a
// million entries can be compared with what is read back without being kept.
// It is never stored.
type Digest uint64

// DigestOf returns the digest of a dataset as a reader shows it.
func DigestOf(d *h5.Dataset) Digest {
	return ShapeDigest(d.Type, d.Shape...) + AttrsDigest(d.Attrs, d.Layer > 0)
}

func ShapeDigest(t element.Type, shape ...int) Digest {
	sum := typeSum(t, 0)
	for _, n := range shape {
		sum = Mix(sum, uint64(n))
	}
	return Digest(sum)
}

func typeSum(t element.Type, seed uint64) uint64 {
	seed = Mix(seed, uint64(t.Class)+uint64(t.Size)<<8)
	for _, f := range t.Fields {
		seed = typeSum(f.Type, xxh3.HashStringSeed(f.Name, seed))
	}
	return seed
}

// AttrsDigest adds up, so order does not matter. In a cube a parameter may widen, so there it counts as text.
func AttrsDigest(attrs []attr.Attr, inCube bool) (sum Digest) {
	for _, a := range attrs {
		name := xxh3.HashString(a.Name)
		if inCube {
			sum += Digest(xxh3.HashStringSeed(CubeText(a.Value), name))
		} else {
			sum += Digest(ValueSum(a.Value, name))
		}
	}
	return sum
}

// ValueSum gives each type a seed of its own, so that 1, 1.0 and "1" differ.
func ValueSum(v any, seed uint64) uint64 {
	switch v := v.(type) {
	case string:
		return xxh3.HashStringSeed(v, seed)
	case int64:
		return Mix(seed+1, uint64(v))
	case float64:
		return Mix(seed+2, math.Float64bits(v))
	case []string:
		return xxh3.HashStringSeed(strings.Join(v, "\x00"), seed+3)
	case attr.Opaque:
		return xxh3.HashStringSeed(v.Shape+v.Data, seed+4)
	}
	return seed
}

func Mix(seed, n uint64) uint64 {
	var word [8]byte
	binary.LittleEndian.PutUint64(word[:], n)
	return xxh3.HashSeed(word[:], seed)
}
