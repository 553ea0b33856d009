package libhdf5

// #include "shim.h"
import "C"
import (
	"slices"

	"github.com/collecth5/collect-h5/internal/value/element"
)

// position returns where a chunk's first element lies, in up to three dimensions.
func position(offset []int) (at C.shim_dims) {
	if len(offset) > len(at.n) {
		panic(failure{"it has too many dimensions"})
	}
	for i, n := range offset {
		at.n[i] = C.hsize_t(n)
	}
	return at
}

// WriteChunk stores a chunk that has been through the dataset's filters.
func (o Object) WriteChunk(offset []int, chunk []byte) error {
	return o.file.do("write a chunk", func() {
		must(C.shim_write_chunk(o.id, position(offset), pointer(chunk), C.size_t(len(chunk))))
	})
}

// ReadChunk appends a chunk to dst as it is stored. It fails for a chunk of
// more than limit bytes, and for one that has not been through every filter.
func (o Object) ReadChunk(dst []byte, offset []int, limit int) ([]byte, error) {
	err := o.file.do("read a chunk", func() {
		size := int(must(C.shim_chunk_size(o.id, position(offset))))
		if size == 0 || size > limit {
			panic(failure{"it is missing or has an impossible size"})
		}
		grown := slices.Grow(dst, size)[:len(dst)+size]
		if must(C.shim_read_chunk(o.id, position(offset), pointer(grown[len(dst):]), C.size_t(size))) != 0 {
			panic(failure{"it is marked as not compressed"})
		}
		dst = grown
	})
	return dst, err
}

// Read fills dst with a block of the dataset, as elements of type t, through
// the library's own filters. For a scalar, start and count are empty.
func (o Object) Read(t element.Type, start, count []int, dst []byte) error {
	return o.transfer("read its values", t, start, count, dst, func(typ, memory, file C.hid_t) C.herr_t {
		return C.H5Dread(o.id, typ, memory, file, C.H5P_DEFAULT, pointer(dst))
	})
}

// Write is the opposite of Read.
func (o Object) Write(t element.Type, start, count []int, src []byte) error {
	return o.transfer("write values", t, start, count, src, func(typ, memory, file C.hid_t) C.herr_t {
		return C.H5Dwrite(o.id, typ, memory, file, C.H5P_DEFAULT, pointer(src))
	})
}

func (o Object) transfer(op string, t element.Type, start, count []int, data []byte, move func(typ, memory, file C.hid_t) C.herr_t) error {
	return o.file.do(op, func() {
		typ := createType(t)
		defer closing(typ)
		o.selecting(start, count, func(memory, file C.hid_t) {
			if int(C.H5Sget_simple_extent_npoints(memory))*t.Size != len(data) {
				panic(failure{"the buffer does not fit the block"})
			}
			must(move(typ, memory, file))
		})
	})
}

// selecting calls use with the dataspaces for moving one block.
func (o Object) selecting(start, count []int, use func(memory, file C.hid_t)) {
	file := must(C.H5Dget_space(o.id))
	defer closing(file)
	if rank := int(must(C.H5Sget_simple_extent_ndims(file))); rank != len(start) || rank != len(count) {
		panic(failure{"it has an unexpected number of dimensions"})
	}
	if len(count) > 0 {
		must(C.H5Sselect_hyperslab(file, C.H5S_SELECT_SET, &sizes(start)[0], nil, &sizes(count)[0], nil))
	}
	memory := createSpace(sizes(count), sizes(count))
	defer closing(memory)
	use(memory, file)
}

// Dump passes the values of a dataset of any type and shape to emit, in pieces
// and in a form that is the same in every file. It reports false for values
// that have no such form.
func (o Object) Dump(emit func([]byte)) (ok bool, err error) {
	err = o.file.do("read its values", func() {
		typ := must(C.H5Dget_type(o.id))
		defer closing(typ)
		space := must(C.H5Dget_space(o.id))
		defer closing(space)
		text := C.H5Tis_variable_str(typ) > 0
		ok = text || selfContained(typ)
		if !ok || C.H5Dget_storage_size(o.id) == 0 {
			return
		}
		size := int(C.H5Tget_size(typ))
		eachBlock(extent(space), max(1, 1<<20/size), func(start, count []int, n int) {
			o.selecting(start, count, func(memory, file C.hid_t) {
				if !text {
					data := make([]byte, n*size)
					must(C.H5Dread(o.id, typ, memory, file, C.H5P_DEFAULT, pointer(data)))
					emit(data)
					return
				}
				list := make([]*C.char, n)
				must(C.H5Dread(o.id, typ, memory, file, C.H5P_DEFAULT, pointer(list)))
				for _, s := range takeStrings(list) {
					emit(append([]byte(s), 0))
				}
			})
		})
	})
	return ok, err
}

// eachBlock cuts shape into blocks of n elements, at most limit, in row order.
func eachBlock(shape []int, limit int, visit func(start, count []int, n int)) {
	if slices.Contains(shape, 0) {
		return
	}
	// The last dimensions go whole, the one before them in steps, and the rest one by one.
	steps := make([]int, len(shape))
	for i, side := range slices.Backward(shape) {
		steps[i] = max(1, min(side, limit))
		limit /= side
	}
	start := make([]int, len(shape))
	for {
		count := make([]int, len(shape))
		n := 1
		for i := range shape {
			count[i] = min(steps[i], shape[i]-start[i])
			n *= count[i]
		}
		visit(start, count, n)
		if !advance(start, steps, shape) {
			return
		}
	}
}

// advance moves start to the next block, as an odometer does, and reports whether there is one.
func advance(start, steps, shape []int) bool {
	for i := range slices.Backward(shape) {
		start[i] += steps[i]
		if start[i] < shape[i] {
			return true
		}
		start[i] = 0
	}
	return false
}
