// Package libhdf5 is a thin binding of libhdf5, and the only package that calls it.
//
// Not every build of the library is thread-safe, and its error stacks belong to
// a thread, so every call runs on one OS thread; see [Do]. The library never
// prints, and never opens a file itself: its I/O goes through a [Storage].
package libhdf5

// #cgo pkg-config: hdf5
// #include "shim.h"
import "C"

import (
	"bytes"
	"fmt"
	"runtime"
	"strings"
	"sync"
	"unsafe"
)

// Do runs fn on the library's thread. Every function here does so by itself;
// wrapping a batch of calls in Do saves a thread switch for each. fn must not
// wait for another goroutine that uses this package.
func Do(fn func() error) error {
	if C.shim_on_thread() != 0 {
		return fn()
	}
	done := make(chan error, 1)
	thread() <- func() { done <- fn() }
	return <-done
}

var thread = sync.OnceValue(func() chan<- func() {
	calls := make(chan func())
	go func() {
		runtime.LockOSThread()
		if C.shim_start() < 0 {
			panic("libhdf5 cannot start")
		}
		shared.create()
		for call := range calls {
			call()
		}
	}()
	return calls
})

// Version returns the version of the library in use.
func Version() string {
	var major, minor, release C.uint
	_ = Do(func() error {
		C.H5get_libversion(&major, &minor, &release)
		return nil
	})
	return fmt.Sprintf("%d.%d.%d", major, minor, release)
}

// Error is a failure that libhdf5 reports, as opposed to one of the Storage.
type Error struct{ Op, Cause string }

func (e *Error) Error() string { return fmt.Sprintf("cannot %s: %s", e.Op, e.Cause) }

// failure carries an error from a failed call up to [File.do], which spares
// each of the many calls here its own three lines. It never leaves the package.
type failure struct{ cause string }

// must passes on the result of a library call, unless it signals an error.
func must[T ~int32 | ~int64](result T) T {
	if result < 0 {
		var text [256]C.char
		C.shim_last_error(&text[0], C.size_t(len(text)))
		panic(failure{C.GoString(&text[0])})
	}
	return result
}

// closing is for `defer closing(id)`, with any kind of identifier.
func closing(id C.hid_t) { C.H5Idec_ref(id) }

// cString returns s with a NUL, in Go's memory.
func cString(s string) *C.char {
	if strings.IndexByte(s, 0) >= 0 {
		panic(failure{"the text holds a NUL byte"})
	}
	b := make([]byte, len(s)+1)
	copy(b, s)
	return (*C.char)(unsafe.Pointer(&b[0]))
}

func pointer[T any](s []T) unsafe.Pointer { return unsafe.Pointer(unsafe.SliceData(s)) }

// eachName calls visit for the tagged names that list puts in a buffer.
func eachName(list func(*C.shim_buffer) C.herr_t, visit func(tag byte, name string)) {
	var buf C.shim_buffer
	defer func() { C.free(unsafe.Pointer(buf.data)) }()
	must(list(&buf))
	for rest := unsafe.Slice((*byte)(unsafe.Pointer(buf.data)), buf.len); len(rest) > 0; {
		end := bytes.IndexByte(rest, 0)
		visit(rest[0], string(rest[1:end]))
		rest = rest[end+1:]
	}
}

// shared holds the identifiers that are made once and never closed.
var shared library

type library struct {
	driver, scalar, text      C.hid_t
	group, utf8Link, utf8Attr C.hid_t
}

func (l *library) create() {
	l.driver = must(C.shim_driver())
	l.scalar = must(C.H5Screate(C.H5S_SCALAR))
	l.text = stringType(C.H5T_VARIABLE)
	l.group = must(C.H5Pcreate(C.H5P_CLS_GROUP_CREATE_ID_g))
	trackOrder(l.group)
	l.utf8Link = must(C.H5Pcreate(C.H5P_CLS_LINK_CREATE_ID_g))
	must(C.H5Pset_char_encoding(l.utf8Link, C.H5T_CSET_UTF8))
	l.utf8Attr = must(C.H5Pcreate(C.H5P_CLS_ATTRIBUTE_CREATE_ID_g))
	must(C.H5Pset_char_encoding(l.utf8Attr, C.H5T_CSET_UTF8))
}

func trackOrder(gcpl C.hid_t) {
	must(C.H5Pset_link_creation_order(gcpl, C.H5P_CRT_ORDER_TRACKED|C.H5P_CRT_ORDER_INDEXED))
	leanHeader(gcpl)
}

// leanHeader leaves out times, so that equal input gives equal objects, and
// keeps attributes in the header: the alternative costs 2 kB an object.
func leanHeader(ocpl C.hid_t) {
	must(C.H5Pset_obj_track_times(ocpl, false))
	must(C.H5Pset_attr_phase_change(ocpl, 100, 90))
}
