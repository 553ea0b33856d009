package libhdf5

// #include <stddef.h>
// #include <stdint.h>
import "C"

import (
	"errors"
	"io"
	"unsafe"
)

// files holds the open files by handle. Only the goroutine whose turn it is touches it.
var files = map[C.uintptr_t]*File{}

//export goStorageSize
func goStorageSize(handle C.uintptr_t) C.int64_t {
	if f := files[handle]; f != nil {
		return C.int64_t(f.size)
	}
	return -1
}

//export goStorageRead
func goStorageRead(handle C.uintptr_t, off C.int64_t, data unsafe.Pointer, size C.size_t) C.int {
	f := files[handle]
	if f == nil {
		return -1
	}
	p := unsafe.Slice((*byte)(data), size)
	markIdle()
	defer markBusy()
	n, err := f.reader.ReadAt(p, int64(off))
	if err != nil && !errors.Is(err, io.EOF) {
		f.readErr = err
		return -1
	}
	clear(p[n:])
	return 0
}

// A failed write is kept from libhdf5, which cannot close a file after one.
// Every later call on the file returns the error instead.
//
//export goStorageWrite
func goStorageWrite(handle C.uintptr_t, off C.int64_t, data unsafe.Pointer, size C.size_t) {
	markIdle()
	defer markBusy()
	if f := files[handle]; f != nil && f.writeErr == nil {
		_, f.writeErr = f.storage.WriteAt(unsafe.Slice((*byte)(data), size), int64(off))
	}
}

//export goStorageTruncate
func goStorageTruncate(handle C.uintptr_t, size C.int64_t) {
	markIdle()
	defer markBusy()
	if f := files[handle]; f != nil && f.writeErr == nil {
		f.writeErr = f.storage.Truncate(int64(size))
	}
}
