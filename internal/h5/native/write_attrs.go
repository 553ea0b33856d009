package native

import (
	"encoding/binary"
	"math"
	"slices"
	"unicode/utf8"

	"github.com/collecth5/collect-h5/internal/h5/native/format"
	"github.com/collecth5/collect-h5/internal/value/attr"
)

// attrEncoder holds the attribute messages of one object.
type attrEncoder struct {
	messages []byte
	bounds   []int // message i lies between bounds i and i+1

	// The rest is memory that each attribute reuses.
	parts format.Attribute
	shape format.Dataspace
}

// encode encodes attributes that have passed checkAttrs, and returns the size of the largest.
func (e *attrEncoder) encode(attrs []attr.Attr, strings *stringWriter) (largest int) {
	e.messages = e.messages[:0]
	e.bounds = append(e.bounds[:0], 0)
	for _, a := range attrs {
		e.parts.Name = append(e.parts.Name[:0], a.Name...)
		e.parts.UTF8 = needsUTF8(e.parts.Name)
		e.encodeValue(a.Value, strings)
		start := len(e.messages)
		e.messages = e.parts.Append(e.messages)
		e.bounds = append(e.bounds, len(e.messages))
		largest = max(largest, len(e.messages)-start)
	}
	return largest
}

func (e *attrEncoder) encodeValue(value any, strings *stringWriter) {
	data := e.parts.Data[:0]
	e.shape = e.shape[:0]
	switch v := value.(type) {
	case int64:
		e.parts.Datatype = format.Int64Type
		data = binary.LittleEndian.AppendUint64(data, uint64(v))
	case float64:
		e.parts.Datatype = format.Float64Type
		data = binary.LittleEndian.AppendUint64(data, math.Float64bits(v))
	case string:
		e.parts.Datatype = format.TextType
		data = strings.appendNext(data)
	case []string:
		e.parts.Datatype = format.TextType
		e.shape = append(e.shape, len(v))
		for range v {
			data = strings.appendNext(data)
		}
	case attr.Opaque:
		e.parts.Datatype = []byte(v.Type[len(opaquePrefix):])
		e.shape = opaqueShape(e.shape, v)
		data = append(data, v.Data...)
	}
	e.parts.Dataspace = e.shape.Append(e.parts.Dataspace[:0])
	e.parts.Data = data
}

func (e *attrEncoder) appendMessage(b []byte, i int) []byte {
	return append(b, e.messages[e.bounds[i]:e.bounds[i+1]]...)
}

// needsUTF8 reports whether a name must be marked as UTF-8. One that is not
// valid stays unmarked, so that readers treat it as bytes.
func needsUTF8(name []byte) bool {
	return slices.ContainsFunc(name, func(b byte) bool { return b >= utf8.RuneSelf }) && utf8.Valid(name)
}
