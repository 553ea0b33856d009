package libhdf5

// #include "shim.h"
import "C"

import (
	"cmp"
	"strings"
	"unicode/utf8"

	"github.com/collecth5/collect-h5/internal/h5"
)

// Object is an open group, dataset or named type. Names given to its methods
// are paths from it.
type Object struct {
	file *File
	id   C.hid_t
}

// Close closes the object.
func (o Object) Close() error {
	return o.file.do("close an object", func() { must(C.H5Oclose(o.id)) })
}

// IsGroup reports whether the object is a group.
func (o Object) IsGroup() bool { return o.is(C.H5I_GROUP) }

// IsDataset reports whether the object is a dataset.
func (o Object) IsDataset() bool { return o.is(C.H5I_DATASET) }

func (o Object) is(kind C.H5I_type_t) (is bool) {
	_ = o.file.do("", func() { is = C.H5Iget_type(o.id) == kind })
	return is
}

// Identity is what can be learnt of an object without opening it.
type Identity struct {
	IsDataset bool
	Names     int    // how many hard links it has
	Address   uint64 // tells it from the others in its file, whatever their names
}

// Identify describes the object called name, which may be ".".
func (o Object) Identify(name string) (id Identity, err error) {
	err = o.file.do("open it", func() {
		found := C.shim_identify(o.id, cString(name))
		id = Identity{must(found.kind) == C.H5O_TYPE_DATASET, int(found.names), uint64(found.address)}
	})
	return id, err
}

// Open opens the object called name.
func (o Object) Open(name string) (Object, error) {
	child := Object{file: o.file}
	err := o.file.do("open it", func() { child.id = must(C.H5Oopen(o.id, cString(name), C.H5P_DEFAULT)) })
	return child, err
}

// Has reports whether there is a link called name. Its group must exist.
func (o Object) Has(name string) (has bool, err error) {
	err = o.file.do("look up a name", func() { has = must(C.H5Lexists(o.id, cString(name), C.H5P_DEFAULT)) > 0 })
	return has, err
}

// LinkAddress returns the address that the link called name leads to, or 0
// unless that is a hard link. It is ten times as fast as opening the object.
func (o Object) LinkAddress(name string) (address uint64, err error) {
	err = o.file.do("look up a name", func() { address = uint64(must(C.shim_link_address(o.id, cString(name)))) })
	return address, err
}

// Exists is Has for a path whose groups need not exist.
func (o Object) Exists(name string) (bool, error) {
	if name == "" {
		return false, nil
	}
	first, rest, isNested := strings.Cut(name, "/")
	if !isNested {
		return o.Has(name)
	}
	if first == "" {
		return o.Exists(rest)
	}
	exists := false
	err := o.withGroup(first, func(group Object) (err error) {
		exists, err = group.Exists(rest)
		return err
	})
	return exists, err
}

// hasGroup reports whether name leads to a group. The groups above it must exist.
func (o Object) hasGroup(name string) (isGroup bool, err error) {
	err = o.withGroup(name, func(Object) error {
		isGroup = true
		return nil
	})
	return isGroup, err
}

// withGroup calls use only if name leads to a group. The groups above it must exist.
func (o Object) withGroup(name string, use func(Object) error) error {
	if has, err := o.Has(name); !has {
		return err
	}
	child, err := o.Open(name)
	if h5.IsDamage(err) { // A link may lead nowhere.
		return nil
	}
	if err != nil {
		return err
	}
	if child.IsGroup() {
		err = use(child)
	}
	return cmp.Or(err, child.Close())
}

// CreateGroup adds a group that tracks the order of its members.
func (o Object) CreateGroup(name string) error {
	return o.file.do("create a group", func() {
		closing(must(C.H5Gcreate2(o.id, cString(name), encoding(name, shared.utf8Link), shared.group, C.H5P_DEFAULT)))
	})
}

// Links calls visit for each member of a group, in creation order if that is
// tracked and otherwise by name. Soft and external links are not hard. visit
// must not wait for other goroutines.
func (o Object) Links(visit func(name string, hard bool)) error {
	return o.file.do("list a group", func() {
		eachName(func(buf *C.shim_buffer) C.herr_t { return C.shim_links(o.id, buf) },
			func(tag byte, name string) {
				o.file.countName()
				visit(name, tag == 'h')
			})
	})
}

// Move renames a link.
func (o Object) Move(from, to string) error {
	return o.file.do("rename an object", func() {
		must(C.H5Lmove(o.id, cString(from), o.id, cString(to), encoding(to, shared.utf8Link), C.H5P_DEFAULT))
	})
}

// CopyFrom copies the object called name, as it is stored, from a group of another file.
func (o Object) CopyFrom(src Object, name string) error {
	return o.file.do("copy an object", func() {
		must(C.H5Ocopy(src.id, cString(name), o.id, cString(name), C.H5P_DEFAULT, encoding(name, shared.utf8Link)))
	})
}

// encoding returns the property list that marks a name as UTF-8 if it needs
// the mark, which makes libhdf5 convert a group of the oldest format.
func encoding(name string, utf8List C.hid_t) C.hid_t {
	if strings.ContainsFunc(name, func(r rune) bool { return r >= utf8.RuneSelf }) && utf8.ValidString(name) {
		return utf8List
	}
	return C.H5P_DEFAULT
}
