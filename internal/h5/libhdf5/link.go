package libhdf5

// #include "shim.h"
import "C"

// A Link leads to an object by its name, in this file or in another.
type Link struct {
	kind   C.H5L_type_t
	target string // as the library encodes it
}

// ReadLink returns the soft or external link called name. It reports false for a link of any other kind.
func (o Object) ReadLink(name string) (link Link, ok bool, err error) {
	err = o.file.do("read a link", func() {
		var size C.size_t
		link.kind = C.H5L_type_t(must(C.shim_link_kind(o.id, cString(name), &size)))
		ok = link.kind == C.H5L_TYPE_SOFT || link.kind == C.H5L_TYPE_EXTERNAL
		if ok {
			target := make([]byte, size)
			must(C.H5Lget_val(o.id, cString(name), pointer(target), size, C.H5P_DEFAULT))
			link.target = string(target)
		}
	})
	return link, ok && err == nil, err
}

// CreateLink adds a link that ReadLink has returned.
func (o Object) CreateLink(name string, link Link) error {
	return o.file.do("create a link", func() {
		properties := encoding(name, shared.utf8Link)
		target := pointer([]byte(link.target))
		if link.kind == C.H5L_TYPE_SOFT {
			must(C.H5Lcreate_soft((*C.char)(target), o.id, cString(name), properties, C.H5P_DEFAULT))
		} else {
			must(C.H5Lcreate_ud(o.id, cString(name), link.kind, target, C.size_t(len(link.target)), properties, C.H5P_DEFAULT))
		}
	})
}

// CreateHardLink gives the object called target a further name.
func (o Object) CreateHardLink(name, target string) error {
	return o.file.do("create a link", func() {
		must(C.H5Lcreate_hard(o.id, cString(target), o.id, cString(name), encoding(name, shared.utf8Link), C.H5P_DEFAULT))
	})
}
