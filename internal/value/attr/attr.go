// Package attr defines the named values that describe a table: its parameters
// and the other HDF5 attributes of a collection.
package attr

import (
	"fmt"
	"math"
	"slices"
	"strconv"
)

// Attr is a named value. A parameter's Value is an int64, a float64 or a
// string. Other attributes may also hold a []string, and one that another
// program wrote may hold an [Opaque].
type Attr struct {
	Name  string
	Value any
}

// Opaque is a stored value of any other type, such as an array. It holds
// enough to write the value again, unless it is the zero Opaque: that stands
// for a value which means something only inside its own file.
type Opaque struct {
	Type  string // as libhdf5 serialises it
	Shape string // the extents, eight bytes each
	Data  string
}

// Get returns the value called name, or nil.
func Get(attrs []Attr, name string) any {
	for _, a := range attrs {
		if a.Name == name {
			return a.Value
		}
	}
	return nil
}

// Text returns the string called name, or "" if there is none.
func Text(attrs []Attr, name string) string {
	s, _ := Get(attrs, name).(string)
	return s
}

// Format writes a value for people, in the shortest form that reads back exactly.
func Format(v any) string {
	switch v := v.(type) {
	case nil:
		return ""
	case string:
		return v
	case float64:
		return strconv.FormatFloat(v, 'g', -1, 64)
	case Opaque:
		return "?"
	default:
		return fmt.Sprint(v)
	}
}

// Equal reports whether a and b are the same value. Numbers compare exactly
// across types, and NaN equals NaN.
func Equal(a, b any) bool {
	switch a := a.(type) {
	case []string:
		b, ok := b.([]string)
		return ok && slices.Equal(a, b)
	case int64:
		if f, ok := b.(float64); ok {
			// Neither conversion alone tells, since each may round.
			return f == float64(a) && f < 1<<63 && int64(f) == a
		}
	case float64:
		switch b := b.(type) {
		case int64:
			return Equal(b, a)
		case float64:
			return a == b || math.IsNaN(a) && math.IsNaN(b)
		}
	case Opaque:
		// A type's serial form depends on the format version of its file.
		b, ok := b.(Opaque)
		return ok && a.Type != "" && b.Type != "" && a.Shape == b.Shape && a.Data == b.Data
	}
	return a == b
}
