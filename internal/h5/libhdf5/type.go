package libhdf5

// #include "shim.h"
import "C"

import (
	"slices"
	"unsafe"

	"github.com/collecth5/collect-h5/internal/value/element"
)

// builtinType returns the library's own identifier for a number type, or 0.
func builtinType(t element.Type) C.hid_t {
	width := slices.Index([]int{1, 2, 4, 8}, t.Size)
	switch {
	case width < 0:
		return 0
	case t.Class == element.Float:
		return [...]C.hid_t{0, 0, C.H5T_IEEE_F32LE_g, C.H5T_IEEE_F64LE_g}[width]
	case t.Class == element.Int:
		return [...]C.hid_t{C.H5T_STD_I8LE_g, C.H5T_STD_I16LE_g, C.H5T_STD_I32LE_g, C.H5T_STD_I64LE_g}[width]
	case t.Class == element.Uint:
		return [...]C.hid_t{C.H5T_STD_U8LE_g, C.H5T_STD_U16LE_g, C.H5T_STD_U32LE_g, C.H5T_STD_U64LE_g}[width]
	}
	return 0
}

// createType returns an identifier for the caller to close.
func createType(t element.Type) C.hid_t {
	switch t.Class {
	case element.String:
		return stringType(C.size_t(t.Size))
	case element.Record:
		id := must(C.H5Tcreate(C.H5T_COMPOUND, C.size_t(t.Size)))
		offset := 0
		for _, f := range t.Fields {
			member := createType(f.Type)
			must(C.H5Tinsert(id, cString(f.Name), C.size_t(offset), member))
			closing(member)
			offset += f.Type.Size
		}
		return id
	default:
		return must(C.H5Tcopy(builtinType(t)))
	}
}

func stringType(size C.size_t) C.hid_t {
	id := must(C.H5Tcopy(C.H5T_C_S1_g))
	must(C.H5Tset_size(id, size))
	must(C.H5Tset_cset(id, C.H5T_CSET_UTF8))
	if size != C.H5T_VARIABLE {
		must(C.H5Tset_strpad(id, C.H5T_STR_NULLPAD))
	}
	return id
}

// typeOf returns the Type that holds the values of a stored type, and whether
// the stored bytes are that Type's without conversion.
func typeOf(id C.hid_t) (t element.Type, exact bool) {
	t.Size = int(C.H5Tget_size(id))
	switch must(C.H5Tget_class(id)) {
	case C.H5T_FLOAT:
		t.Class = element.Float
	case C.H5T_INTEGER:
		t.Class = element.Int
		if C.H5Tget_sign(id) == C.H5T_SGN_NONE {
			t.Class = element.Uint
		}
	case C.H5T_STRING:
		// The library does not convert between character sets.
		if must(C.H5Tis_variable_str(id)) > 0 || C.H5Tget_cset(id) != C.H5T_CSET_UTF8 {
			return element.Type{}, false
		}
		t.Class = element.String
		return t, true
	case C.H5T_COMPOUND:
		return recordOf(id)
	}
	if builtinType(t) == 0 {
		return element.Type{}, false
	}
	return t, must(C.H5Tequal(id, builtinType(t))) > 0
}

func recordOf(id C.hid_t) (element.Type, bool) {
	t := element.Type{Class: element.Record}
	exact := true
	for i := range C.uint(must(C.H5Tget_nmembers(id))) {
		member := must(C.H5Tget_member_type(id, i))
		field, same := typeOf(member)
		closing(member)
		if field.Class == element.Other {
			return element.Type{}, false
		}
		name := C.H5Tget_member_name(id, i)
		t.Fields = append(t.Fields, element.Field{Name: C.GoString(name), Type: field})
		C.H5free_memory(unsafe.Pointer(name))
		exact = exact && same && int(C.H5Tget_member_offset(id, i)) == t.Size
		t.Size += field.Size
	}
	return t, exact && int(C.H5Tget_size(id)) == t.Size
}

// selfContained reports whether a type's bytes mean the same in any file.
func selfContained(id C.hid_t) bool {
	switch must(C.H5Tget_class(id)) {
	case C.H5T_VLEN, C.H5T_REFERENCE:
		return false
	case C.H5T_STRING:
		return must(C.H5Tis_variable_str(id)) == 0
	case C.H5T_ARRAY:
		base := must(C.H5Tget_super(id))
		defer closing(base)
		return selfContained(base)
	case C.H5T_COMPOUND:
		for i := range C.uint(must(C.H5Tget_nmembers(id))) {
			member := must(C.H5Tget_member_type(id, i))
			ok := selfContained(member)
			closing(member)
			if !ok {
				return false
			}
		}
	}
	return true
}
