package libhdf5

// #include "shim.h"
import "C"

import (
	"encoding/binary"
	"fmt"
	"slices"
	"unsafe"
)

// Dimension scales are how netCDF and xarray learn the names of dimensions.
// They are written here to spare a dependency on the high-level library.
const (
	// AttrScales, on a dataset, lists its scales.
	AttrScales = "DIMENSION_LIST"
	attrUsers  = "REFERENCE_LIST"
)

// ScaleAttrs are the attributes that make a dataset a scale.
var ScaleAttrs = []string{"CLASS", "NAME", attrUsers}

// MakeScale makes a dataset a dimension without values of its own.
func (o Object) MakeScale(length int) error {
	return o.file.do("name a dimension", func() {
		o.fixedString("CLASS", "DIMENSION_SCALE")
		// netCDF looks for these very words.
		o.fixedString("NAME", fmt.Sprintf("This is a netCDF dimension but not a netCDF variable.%10d", length))
	})
}

// Attach gives the dataset called name, which has no scales, one for each of its dimensions.
func (o Object) Attach(name string, scales ...string) error {
	return o.file.do("name a dimension", func() {
		lists := make([]C.hvl_t, len(scales))
		for i, scale := range scales {
			lists[i] = C.hvl_t{len: 1, p: C.malloc(8)}
			defer C.free(lists[i].p)
			binary.NativeEndian.PutUint64(unsafe.Slice((*byte)(lists[i].p), 8), o.reference(scale))
			o.editUsers(scale, func(users []user) []user { return append(users, user{o.reference(name), int64(i)}) })
		}
		typ := must(C.H5Tvlen_create(C.H5T_STD_REF_OBJ_g))
		defer closing(typ)
		o.with(name, func(d Object) { d.writeAttr(AttrScales, typ, []int{len(lists)}, pointer(lists)) })
	})
}

// Detach makes a scale forget a dataset that is about to be deleted.
func (o Object) Detach(name, scale string) error {
	return o.file.do("name a dimension", func() {
		gone := o.reference(name)
		o.editUsers(scale, func(users []user) []user {
			return slices.DeleteFunc(users, func(u user) bool { return u.dataset == gone })
		})
	})
}

// user is a dimension that a scale serves.
type user struct {
	dataset   uint64
	dimension int64 // stored in its low four bytes
}

func (o Object) editUsers(scale string, edit func([]user) []user) {
	typ := must(C.H5Tcreate(C.H5T_COMPOUND, C.size_t(unsafe.Sizeof(user{}))))
	defer closing(typ)
	must(C.H5Tinsert(typ, cString("dataset"), 0, C.H5T_STD_REF_OBJ_g))
	must(C.H5Tinsert(typ, cString("dimension"), 8, C.H5T_STD_I32LE_g))
	o.with(scale, func(d Object) {
		users := edit(d.users(typ))
		d.deleteAttr(attrUsers)
		if len(users) > 0 {
			d.writeAttr(attrUsers, typ, []int{len(users)}, pointer(users))
		}
	})
}

func (o Object) users(typ C.hid_t) []user {
	if must(C.H5Aexists(o.id, cString(attrUsers))) == 0 {
		return nil
	}
	id := must(C.H5Aopen(o.id, cString(attrUsers), C.H5P_DEFAULT))
	defer closing(id)
	space := must(C.H5Aget_space(id))
	defer closing(space)
	n := must(C.H5Sget_simple_extent_npoints(space))
	users := make([]user, n, n+1)
	must(C.H5Aread(id, typ, pointer(users)))
	return users
}

func (o Object) with(name string, use func(Object)) {
	child := Object{o.file, must(C.H5Oopen(o.id, cString(name), C.H5P_DEFAULT))}
	defer closing(child.id)
	use(child)
}

func (o Object) reference(name string) uint64 {
	var ref C.hobj_ref_t
	must(C.H5Rcreate(unsafe.Pointer(&ref), o.id, cString(name), C.H5R_OBJECT, -1))
	return uint64(ref)
}

func (o Object) fixedString(name, value string) {
	typ := must(C.H5Tcopy(C.H5T_C_S1_g))
	defer closing(typ)
	must(C.H5Tset_size(typ, C.size_t(len(value)+1)))
	o.writeAttr(name, typ, nil, unsafe.Pointer(cString(value)))
}
