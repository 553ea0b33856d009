package store

import (
	"math"
	"strconv"
	"strings"

	"github.com/zeebo/xxh3"

	"github.com/collecth5/collect-h5/internal/value/attr"
	"github.com/collecth5/collect-h5/internal/value/element"
)

// textSum is Source.Text. Strings lie in a part of an HDF5 file that has no checksum of its own.
func (e *Entry) textSum() uint64 {
	return xxh3.HashString(e.Filename + "\x00" + e.Header + "\x00" + e.Footer + "\x00" + formatNotes(e.Notes) + "\x00" + strings.Join(e.Columns, "\n"))
}

// digest stands for an entry's type, shape and attributes, in any order, so
// that a million can be compared with what is read back without being kept.
// It is never stored. Parameters in a cube may widen, so there they count as text.
func digest(t element.Type, shape []int, attrs []attr.Attr, cube bool) uint64 {
	sum := typeDigest(t, 0)
	for _, n := range shape {
		sum = xxh3.HashStringSeed("x", sum+uint64(n))
	}
	for _, a := range attrs {
		sum += valueDigest(a.Value, xxh3.HashString(a.Name), cube)
	}
	return sum
}

func typeDigest(t element.Type, seed uint64) uint64 {
	seed = xxh3.HashStringSeed("t", seed+uint64(t.Class)+uint64(t.Size)<<8)
	for _, f := range t.Fields {
		seed = typeDigest(f.Type, xxh3.HashStringSeed(f.Name, seed))
	}
	return seed
}

func valueDigest(v any, seed uint64, asText bool) uint64 {
	if asText {
		return xxh3.HashStringSeed(plainText(v), seed)
	}
	switch v := v.(type) {
	case int64:
		return xxh3.HashStringSeed("i", seed+1+uint64(v))
	case float64:
		return xxh3.HashStringSeed("f", seed+2+math.Float64bits(v))
	case string:
		return xxh3.HashStringSeed(v, seed)
	case []string:
		return xxh3.HashStringSeed(strings.Join(v, "\x00"), seed+3)
	case attr.Opaque:
		return xxh3.HashStringSeed(v.Shape+v.Data, seed+4)
	}
	return seed
}

// plainText is what a value becomes in a column of strings. It is the same for
// an integer whether or not that was a float in between.
func plainText(v any) string {
	switch v := v.(type) {
	case string:
		return v
	case []string:
		return strings.Join(v, "\n")
	case int64:
		return strconv.FormatInt(v, 10)
	case float64:
		if v == math.Trunc(v) && math.Abs(v) < 1<<63 {
			return strconv.FormatInt(int64(v), 10)
		}
	}
	return attr.Format(v)
}
