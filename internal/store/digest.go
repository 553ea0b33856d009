package store

import (
	"encoding/binary"
	"math"
	"strings"

	"github.com/zeebo/xxh3"

	"github.com/collecth5/collect-h5/internal/h5"
	"github.com/collecth5/collect-h5/internal/store/cube"
	"github.com/collecth5/collect-h5/internal/value/attr"
	"github.com/collecth5/collect-h5/internal/value/element"
)

// A digest stands for a type, a shape and attributes in any order, so that a
// million entries can be compared with what is read back without being kept.
// It is never stored.
type digest uint64

// digestOf returns the digest of a dataset as a reader shows it.
func digestOf(d *h5.Dataset) digest {
	return shapeDigest(d.Type, d.Shape...) + attrsDigest(d.Attrs, d.Layer > 0)
}

func shapeDigest(t element.Type, shape ...int) digest {
	sum := typeSum(t, 0)
	for _, n := range shape {
		sum = mix(sum, uint64(n))
	}
	return digest(sum)
}

func typeSum(t element.Type, seed uint64) uint64 {
	seed = mix(seed, uint64(t.Class)+uint64(t.Size)<<8)
	for _, f := range t.Fields {
		seed = typeSum(f.Type, xxh3.HashStringSeed(f.Name, seed))
	}
	return seed
}

// attrsDigest adds up, so order does not matter. In a cube a parameter may widen, so there it counts as text.
func attrsDigest(attrs []attr.Attr, inCube bool) (sum digest) {
	for _, a := range attrs {
		name := xxh3.HashString(a.Name)
		if inCube {
			sum += digest(xxh3.HashStringSeed(cube.Text(a.Value), name))
		} else {
			sum += digest(valueSum(a.Value, name))
		}
	}
	return sum
}

// valueSum gives each type a seed of its own, so that 1, 1.0 and "1" differ.
func valueSum(v any, seed uint64) uint64 {
	switch v := v.(type) {
	case string:
		return xxh3.HashStringSeed(v, seed)
	case int64:
		return mix(seed+1, uint64(v))
	case float64:
		return mix(seed+2, math.Float64bits(v))
	case []string:
		return xxh3.HashStringSeed(strings.Join(v, "\x00"), seed+3)
	case attr.Opaque:
		return xxh3.HashStringSeed(v.Shape+v.Data, seed+4)
	}
	return seed
}

func mix(seed, n uint64) uint64 {
	var word [8]byte
	binary.LittleEndian.PutUint64(word[:], n)
	return xxh3.HashSeed(word[:], seed)
}
