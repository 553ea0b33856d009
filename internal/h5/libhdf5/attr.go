package libhdf5

// #include "shim.h"
import "C"

import (
	"bytes"
	"encoding/binary"
	"fmt"
	"slices"
	"unsafe"

	"github.com/collecth5/collect-h5/internal/value/attr"
)

// AddAttrs adds attributes that the object does not have yet. Strings become
// variable-length UTF-8.
func (o Object) AddAttrs(attrs []attr.Attr) error {
	return o.file.do("write an attribute", func() {
		for _, a := range attrs {
			o.addAttr(a.Name, a.Value)
		}
	})
}

// SetAttrs is AddAttrs for attributes that may exist. A nil value removes one.
func (o Object) SetAttrs(attrs ...attr.Attr) error {
	return o.file.do("write an attribute", func() {
		for _, a := range attrs {
			o.deleteAttr(a.Name)
			if a.Value != nil {
				o.addAttr(a.Name, a.Value)
			}
		}
	})
}

func (o Object) deleteAttr(name string) {
	if must(C.H5Aexists(o.id, cString(name))) > 0 {
		must(C.H5Adelete(o.id, cString(name)))
	}
}

func (o Object) addAttr(name string, value any) {
	switch v := value.(type) {
	case int64:
		o.writeAttr(name, C.H5T_STD_I64LE_g, nil, unsafe.Pointer(&v))
	case float64:
		o.writeAttr(name, C.H5T_IEEE_F64LE_g, nil, unsafe.Pointer(&v))
	case string:
		id := o.createAttr(name, shared.text, nil)
		defer closing(id)
		must(C.shim_write_string(id, shared.text, cString(v)))
	case []string:
		list := make([]*C.char, len(v))
		for i, s := range v {
			list[i] = C.CString(s)
			defer C.free(unsafe.Pointer(list[i]))
		}
		o.writeAttr(name, shared.text, []int{len(v)}, pointer(list))
	case attr.Opaque:
		if v.Type == "" {
			panic(failure{fmt.Sprintf("%q has a type that cannot be copied", name)})
		}
		typ := must(C.shim_decode_type(pointer([]byte(v.Type)), C.size_t(len(v.Type))))
		defer closing(typ)
		var shape []int
		for b := []byte(v.Shape); len(b) > 0; b = b[8:] {
			shape = append(shape, int(binary.LittleEndian.Uint64(b)))
		}
		o.writeAttr(name, typ, shape, pointer([]byte(v.Data+"\x00")))
	default:
		panic(failure{fmt.Sprintf("%q has the type %T", name, value)})
	}
}

func (o Object) createAttr(name string, typ C.hid_t, shape []int) C.hid_t {
	space := shared.scalar
	if len(shape) > 0 {
		space = createSpace(sizes(shape), sizes(shape))
		defer closing(space)
	}
	return must(C.H5Acreate2(o.id, cString(name), typ, space, encoding(name, shared.utf8Attr), C.H5P_DEFAULT))
}

func (o Object) writeAttr(name string, typ C.hid_t, shape []int, data unsafe.Pointer) {
	id := o.createAttr(name, typ, shape)
	defer closing(id)
	if data != nil {
		must(C.H5Awrite(id, typ, data))
	}
}

// Attrs returns all attributes of the object.
func (o Object) Attrs() (attrs []attr.Attr, err error) {
	err = o.file.do("read its attributes", func() {
		attrs = make([]attr.Attr, 0, 6)
		eachName(func(buf *C.shim_buffer) C.herr_t { return C.shim_attr_names(o.id, buf) },
			func(_ byte, name string) {
				id := must(C.H5Aopen(o.id, cString(name), C.H5P_DEFAULT))
				attrs = append(attrs, attr.Attr{Name: name, Value: readAttr(id)})
			})
	})
	return attrs, err
}

// ExactAttrs returns attributes that Attrs has read, in a form that is written
// with the very type that they have, and not with one of int64, float64 and string.
func (o Object) ExactAttrs(attrs []attr.Attr) ([]attr.Attr, error) {
	exact := slices.Clone(attrs)
	return exact, o.file.do("read its attributes", func() {
		for i, a := range exact {
			if must(C.H5Aexists(o.id, cString(a.Name))) == 0 {
				continue
			}
			if value, isOdd := readOdd(must(C.H5Aopen(o.id, cString(a.Name), C.H5P_DEFAULT))); isOdd {
				exact[i].Value = value
			}
		}
	})
}

// readOdd reads an open attribute if it is a scalar whose type readAttr would change, and closes it.
func readOdd(id C.hid_t) (value attr.Opaque, isOdd bool) {
	defer closing(id)
	typ := must(C.H5Aget_type(id))
	defer closing(typ)
	space := must(C.H5Aget_space(id))
	defer closing(space)
	isPlain := C.H5Tequal(typ, C.H5T_STD_I64LE_g) > 0 || C.H5Tequal(typ, C.H5T_IEEE_F64LE_g) > 0
	if isPlain || len(extent(space)) > 0 || !selfContained(typ) {
		return value, false
	}
	data := make([]byte, C.H5Tget_size(typ))
	must(C.H5Aread(id, typ, pointer(data)))
	return opaque(typ, nil, data), true
}

// AttrOf returns the value of one attribute of another object, or nil if there
// is none. It is several times faster than opening a dataset.
func (o Object) AttrOf(object, name string) (value any, err error) {
	err = o.file.do("read an attribute", func() {
		object, name := cString(object), cString(name)
		id := C.H5Aopen_by_name(o.id, object, name, C.H5P_DEFAULT, C.H5P_DEFAULT)
		if id < 0 && must(C.H5Aexists_by_name(o.id, object, name, C.H5P_DEFAULT)) > 0 {
			panic(failure{"it does not open"})
		}
		if id >= 0 {
			value = readAttr(id)
		}
	})
	return value, err
}

// readAttr reads an open attribute, and closes it.
func readAttr(id C.hid_t) any {
	defer closing(id)
	typ := must(C.H5Aget_type(id))
	defer closing(typ)
	space := must(C.H5Aget_space(id))
	defer closing(space)
	shape := extent(space)
	n := 1
	for _, side := range shape {
		n *= side
	}
	class := C.H5Tget_class(typ)
	size := int(C.H5Tget_size(typ))
	scalar := len(shape) == 0

	switch {
	case class == C.H5T_STRING && len(shape) <= 1 && C.H5Tis_variable_str(typ) > 0:
		list := make([]*C.char, n+1)
		must(C.H5Aread(id, typ, pointer(list)))
		if scalar {
			return takeStrings(list[:1])[0]
		}
		return takeStrings(list[:n])
	case scalar && class == C.H5T_INTEGER && (size < 8 || size == 8 && C.H5Tget_sign(typ) != C.H5T_SGN_NONE):
		var v int64
		must(C.H5Aread(id, C.H5T_STD_I64LE_g, unsafe.Pointer(&v)))
		return v
	case scalar && class == C.H5T_FLOAT && size <= 8:
		var v float64
		must(C.H5Aread(id, C.H5T_IEEE_F64LE_g, unsafe.Pointer(&v)))
		return v
	case !selfContained(typ):
		return attr.Opaque{}
	}

	data := make([]byte, n*size+1)
	must(C.H5Aread(id, typ, pointer(data)))
	text := bytes.TrimRight(data, "\x00")
	if scalar && class == C.H5T_STRING && bytes.IndexByte(text, 0) < 0 {
		return string(text)
	}
	return opaque(typ, shape, data[:n*size])
}

func opaque(typ C.hid_t, shape []int, data []byte) attr.Opaque {
	var size C.size_t
	must(C.H5Tencode(typ, nil, &size))
	encoded := make([]byte, size)
	must(C.H5Tencode(typ, pointer(encoded), &size))
	var extents []byte
	for _, n := range shape {
		extents = binary.LittleEndian.AppendUint64(extents, uint64(n))
	}
	return attr.Opaque{Type: string(encoded), Shape: string(extents), Data: string(data)}
}

// takeStrings copies and frees strings that the library allocated.
func takeStrings(list []*C.char) []string {
	out := make([]string, len(list))
	for i, s := range list {
		out[i] = C.GoString(s)
		C.H5free_memory(unsafe.Pointer(s))
	}
	return out
}
