package native

import (
	"bytes"
	"encoding/binary"
	"fmt"
	"math"
	"slices"
	"strings"

	"github.com/collecth5/collect-h5/internal/h5"
	"github.com/collecth5/collect-h5/internal/h5/native/format"
	"github.com/collecth5/collect-h5/internal/value/attr"
	"github.com/collecth5/collect-h5/internal/value/element"
)

// This file finds what cannot be written, before anything is.

func hasNUL(s string) bool { return strings.IndexByte(s, 0) >= 0 }

// typeChecker checks element types. It remembers the last good one, since the
// next is nearly always the same.
type typeChecker struct{ good, next []byte }

func (c *typeChecker) check(t element.Type) error {
	if !format.CanEncode(t) {
		return h5.Refusef("its elements have a type that cannot be stored")
	}
	c.next = format.AppendElementType(c.next[:0], t)
	if bytes.Equal(c.next, c.good) {
		return nil
	}
	if len(c.next) > format.MaxMessageSize {
		return h5.Refusef("its %d columns are too many for a table of records", len(t.Fields))
	}
	if err := checkFieldNames(t.Fields); err != nil {
		return err
	}
	c.good = append(c.good[:0], c.next...)
	return nil
}

func checkFieldNames(fields []element.Field) error {
	seen := make(map[string]bool, len(fields))
	for _, f := range fields {
		if f.Name == "" || hasNUL(f.Name) || seen[f.Name] {
			return h5.Refusef("the name %q of one of its columns is empty, repeated or holds a NUL byte", f.Name)
		}
		seen[f.Name] = true
		if err := checkFieldNames(f.Type.Fields); err != nil {
			return err
		}
	}
	return nil
}

// checkGeometry checks that the shape, the chunks and the scalar agree.
func checkGeometry(c *h5.Contents) error {
	if _, ok := format.Dataspace(c.Shape).Bytes(c.Type.Size); !ok || len(c.Shape) > format.MaxRank {
		return h5.Refusef("HDF5 cannot store its shape, %v", c.Shape)
	}
	if c.Scalar != nil && (len(c.Shape) > 0 || len(c.Scalar) != c.Type.Size) {
		return fmt.Errorf("a scalar of %d bytes does not fit the type %v and the shape %v", len(c.Scalar), c.Type, c.Shape)
	}
	if c.Chunk == nil {
		return nil
	}
	size, ok := format.Dataspace(c.Chunk).Bytes(c.Type.Size)
	if !ok || size > format.MaxChunkSize {
		return h5.Refusef("its chunks of shape %v are larger than 4 GB, which HDF5 cannot store", c.Chunk)
	}
	if size == 0 || len(c.Chunk) == 0 || len(c.Chunk) != len(c.Shape) || !chunkFits(c.Spec) {
		return fmt.Errorf("chunks of shape %v do not fit the shape %v", c.Chunk, c.Shape)
	}
	if c.Chunks == nil && c.ChunkCount() > 0 {
		return fmt.Errorf("the chunks of shape %v are missing", c.Chunk)
	}
	return nil
}

// chunkFits reports whether no side of a chunk is longer than the dataset's, as libhdf5 demands.
func chunkFits(s h5.Spec) bool {
	for i, side := range s.Shape {
		if side > 0 && s.Chunk[i] > side {
			return false
		}
	}
	return true
}

func checkAttrs(attrs []attr.Attr) error {
	for _, a := range attrs {
		// The size of a name, with the NUL that ends it, has two bytes.
		if a.Name == "" || hasNUL(a.Name) || len(a.Name) >= math.MaxUint16 {
			return h5.Refusef("the name %.80q of one of its attributes is empty, too long or holds a NUL byte", a.Name)
		}
		if fault := faultOf(a.Value); fault != "" {
			return h5.Refusef("its attribute %q %s", a.Name, fault)
		}
	}
	if name, found := repeatedName(attrs); found {
		return h5.Refusef("it has two attributes named %q", name)
	}
	return nil
}

// faultOf says why a value cannot be that of an attribute, or returns "".
func faultOf(value any) string {
	const badText = "holds a NUL byte, or is longer than 2 GB"
	switch v := value.(type) {
	case int64, float64:
	case string:
		if isBadText(v) {
			return badText
		}
	case []string:
		if slices.ContainsFunc(v, isBadText) {
			return badText
		}
	case attr.Opaque:
		if !isSound(v) {
			return "has a type that cannot be copied into a file of the 1.8 format"
		}
	default:
		return fmt.Sprintf("has the type %T", value)
	}
	return ""
}

func isBadText(s string) bool { return hasNUL(s) || len(s) > math.MaxInt32 }

// isSound reports whether the type, shape and data of a value agree, and mean the same in any file.
func isSound(v attr.Opaque) bool {
	encoded, hasPrefix := strings.CutPrefix(v.Type, opaquePrefix)
	t, err := format.DecodeDatatype([]byte(encoded))
	if !hasPrefix || err != nil || t.Refers || len(encoded) > format.MaxMessageSize {
		return false
	}
	shape := opaqueShape(nil, v)
	size, ok := shape.Bytes(t.Size)
	return ok && size == len(v.Data) && len(v.Shape) == 8*len(shape) && len(shape) <= format.MaxRank
}

// opaqueShape appends the shape of v to dst.
func opaqueShape(dst format.Dataspace, v attr.Opaque) format.Dataspace {
	for sides := []byte(v.Shape); len(sides) >= 8; sides = sides[8:] {
		dst = append(dst, int(binary.LittleEndian.Uint64(sides)))
	}
	return dst
}
