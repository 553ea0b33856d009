package libhdf5

// #include "shim.h"
import "C"

import (
	"cmp"
	"io"
	"strconv"

	"github.com/collecth5/collect-h5/internal/h5"
)

// File is an open HDF5 file.
type File struct {
	id      C.hid_t
	handle  C.uintptr_t
	root    Object
	reader  io.ReaderAt
	storage h5.Storage // nil if only read
	size    int64      // when opened

	readErr   error // of the current call
	writeErr  error // the first, for good
	template  template
	names     int      // that were listed or created
	cacheSize C.size_t // 0 until it is changed
}

// Create starts a file in the 1.8 format in empty storage. The index of each
// dataset has nodes for 2×indexK chunks: small ones save 2 kB a dataset.
func Create(s h5.Storage, indexK int) (*File, error) {
	f := &File{reader: s, storage: s}
	return f, f.start("create the file", func(name *C.char, fapl C.hid_t) C.hid_t {
		fcpl := must(C.H5Pcreate(C.H5P_CLS_FILE_CREATE_ID_g))
		defer closing(fcpl)
		trackOrder(fcpl)
		must(C.H5Pset_istore_k(fcpl, C.uint(indexK)))
		must(C.H5Pset_libver_bounds(fapl, C.H5F_LIBVER_V18, C.H5F_LIBVER_V18))
		return must(C.shim_create(name, fcpl, fapl))
	})
}

// Edit opens the file of the given size in s for writing. New objects get the
// 1.8 format, unless the file has a later one already.
func Edit(s h5.Storage, size int64) (*File, error) {
	f := &File{reader: s, storage: s, size: size}
	return f, f.start("open the file", func(name *C.char, fapl C.hid_t) C.hid_t {
		must(C.H5Pset_libver_bounds(fapl, C.H5F_LIBVER_V18, C.H5F_LIBVER_V18))
		id := C.shim_open(name, 1, fapl)
		if id >= 0 || f.readErr != nil {
			return must(id)
		}
		// A file in a later format does not open under that upper bound.
		must(C.H5Pset_libver_bounds(fapl, C.H5F_LIBVER_V18, C.H5F_LIBVER_LATEST))
		return must(C.shim_open(name, 1, fapl))
	})
}

// Open opens the file of the given size in r for reading.
func Open(r io.ReaderAt, size int64) (*File, error) {
	f := &File{reader: r, size: size}
	return f, f.start("open the file", func(name *C.char, fapl C.hid_t) C.hid_t {
		return must(C.shim_open(name, 0, fapl))
	})
}

var lastHandle C.uintptr_t

func (f *File) start(op string, open func(name *C.char, fapl C.hid_t) C.hid_t) error {
	err := f.do(op, func() {
		lastHandle++
		f.handle = lastHandle
		files[f.handle] = f
		fapl := must(C.H5Pcreate(C.H5P_CLS_FILE_ACCESS_ID_g))
		defer closing(fapl)
		tune(fapl)
		f.id = open(cString(strconv.Itoa(int(f.handle))), fapl)
		f.root = Object{f, must(C.H5Gopen2(f.id, cString("/"), C.H5P_DEFAULT))}
	})
	if err != nil {
		_ = f.Close()
	}
	return err
}

const (
	// Left to itself, the metadata cache grows to 200 MB and is no faster. A small
	// one stays in the processor's cache, but the index of many names needs more.
	smallCache, largeCache = 128 << 10, 1 << 20
	manyNames              = 4096
	// Metadata that lies together is read and written in fewer calls.
	metadataBlock = 16 << 10
)

func tune(fapl C.hid_t) {
	must(C.H5Pset_driver(fapl, shared.driver, nil))
	must(C.H5Pset_meta_block_size(fapl, metadataBlock))
	// Chunks are read once and whole, and a cache costs time for each dataset opened.
	must(C.H5Pset_cache(fapl, 0, 0, 0, 0))

	cache := C.H5AC_cache_config_t{version: C.H5AC__CURR_CACHE_CONFIG_VERSION}
	must(C.H5Pget_mdc_config(fapl, &cache))
	must(C.H5Pset_mdc_config(fapl, fixedAt(&cache, smallCache)))
}

func fixedAt(cache *C.H5AC_cache_config_t, size C.size_t) *C.H5AC_cache_config_t {
	cache.set_initial_size = true
	cache.initial_size = size
	cache.min_size = size
	cache.max_size = size
	cache.incr_mode = C.H5C_incr__off
	cache.flash_incr_mode = C.H5C_flash_incr__off
	cache.decr_mode = C.H5C_decr__off
	return cache
}

// countName notes that a name was listed or created.
func (f *File) countName() {
	f.names++
	if f.names == manyNames {
		f.setCache(largeCache)
	}
}

func (f *File) setCache(size C.size_t) {
	f.cacheSize = size
	cache := C.H5AC_cache_config_t{version: C.H5AC__CURR_CACHE_CONFIG_VERSION}
	must(C.H5Fget_mdc_config(f.id, &cache))
	must(C.H5Fset_mdc_config(f.id, fixedAt(&cache, size)))
}

// resizeCache is setCache outside a turn.
func (f *File) resizeCache(size C.size_t) error {
	return f.do("size its cache", func() {
		if size != f.cacheSize {
			f.setCache(size)
		}
	})
}

// Root returns the root group, which is closed with the file.
func (f *File) Root() Object { return f.root }

// Close writes what the library still holds, and closes the file and all its
// objects. It leaves the storage open.
func (f *File) Close() error {
	return f.do("close the file", func() {
		defer delete(files, f.handle)
		f.template.close()
		id := f.id
		f.id = 0
		if id > 0 {
			must(C.H5Fclose(id))
		}
	})
}

// do runs calls into the library, which do what op says. A failure of the
// storage outranks what the library makes of it.
func (f *File) do(op string, calls func()) error {
	return exclusively(func() error {
		f.readErr = nil
		markBusy()
		defer markIdle()
		err := catch(op, calls)
		return cmp.Or(f.writeErr, f.readErr, err)
	})
}
