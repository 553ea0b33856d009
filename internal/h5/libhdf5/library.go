// Package libhdf5 is a thin binding of libhdf5, and the only package that calls it.
//
// Not every build of the library is thread-safe, and its error stacks belong to
// a thread, so callers take turns, and each stays on its thread for its turn.
// The library never prints, and never opens a file itself: its I/O goes through
// an [h5.Storage].
//
// [Builder] and [Reader] implement the interfaces of package h5. [File] and
// [Object] are the general binding under them, for cubes and users' own objects.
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

	"github.com/collecth5/collect-h5/internal/h5"
)

// turn is held while a goroutine uses the library.
var turn sync.Mutex

// exclusively runs calls while no other goroutine can use the library. It may
// be nested. calls must not wait for another goroutine that uses this package.
func exclusively(calls func() error) error {
	if C.shim_has_turn() != 0 {
		return calls()
	}
	turn.Lock()
	defer turn.Unlock()
	runtime.LockOSThread()
	defer runtime.UnlockOSThread()
	C.shim_set_turn(1)
	defer C.shim_set_turn(0)
	if err := start(); err != nil {
		return err
	}
	C.shim_silence_thread()
	return calls()
}

// start prepares the library, the first time that it is called.
var start = sync.OnceValue(func() error {
	err := catch("start", func() {
		must(C.shim_start())
		shared.create()
	})
	if err != nil {
		// This is no h5.Damage: no file is to blame.
		return fmt.Errorf("libhdf5 %s; check the HDF5_* variables of the environment", err.Error())
	}
	return nil
})

// Version returns the version of the library in use.
func Version() string {
	var major, minor, release C.uint = C.H5_VERS_MAJOR, C.H5_VERS_MINOR, C.H5_VERS_RELEASE
	// If the library does not start, the version that it was built with has to do.
	_ = exclusively(func() error {
		C.H5get_libversion(&major, &minor, &release)
		return nil
	})
	return fmt.Sprintf("%d.%d.%d", major, minor, release)
}

// catch runs calls, and turns a [failure] among them into an [h5.Damage].
func catch(op string, calls func()) (err error) {
	defer func() {
		switch r := recover().(type) {
		case nil:
		case failure:
			err = h5.Damagef("cannot %s: %s", op, r.cause)
		default:
			panic(r)
		}
	}()
	calls()
	return nil
}

// failure carries an error from a failed call up to [catch], which spares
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
