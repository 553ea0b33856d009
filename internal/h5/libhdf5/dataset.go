package libhdf5

// #include "shim.h"
import "C"

import (
	"slices"

	"github.com/collecth5/collect-h5/internal/value/element"
)

// Spec describes a dataset to create.
type Spec struct {
	Type  element.Type
	Shape []int // empty for a scalar
	Chunk []int // if set, the dataset is chunked, with the shuffle and deflate filters
	Level int   // the deflate level that is recorded
	Grows bool  // the first dimension is unlimited
}

// template holds the identifiers that the last dataset was made with, since
// the next nearly always has the same Spec.
type template struct {
	spec             Spec
	typ, space, dcpl C.hid_t
}

func (t *template) close() {
	for _, id := range []C.hid_t{t.typ, t.space, t.dcpl} {
		if id > 0 {
			closing(id)
		}
	}
	*t = template{}
}

func (t *template) use(s Spec) {
	if old := t.spec; old.Type.Equal(s.Type) && slices.Equal(old.Shape, s.Shape) && slices.Equal(old.Chunk, s.Chunk) &&
		old.Level == s.Level && old.Grows == s.Grows {
		return
	}
	t.close()
	t.typ = createType(s.Type)
	limit := sizes(s.Shape)
	if s.Grows {
		limit[0] = C.H5S_UNLIMITED
	}
	t.space = createSpace(sizes(s.Shape), limit)
	t.dcpl = must(C.H5Pcreate(C.H5P_CLS_DATASET_CREATE_ID_g))
	leanHeader(t.dcpl)
	if s.Chunk != nil {
		must(C.H5Pset_chunk(t.dcpl, C.int(len(s.Chunk)), &sizes(s.Chunk)[0]))
		must(C.H5Pset_shuffle(t.dcpl))
		must(C.H5Pset_deflate(t.dcpl, C.uint(s.Level)))
	}
	s.Shape, s.Chunk = slices.Clone(s.Shape), slices.Clone(s.Chunk)
	t.spec = s
}

// CreateDataset adds a dataset and returns it open.
func (o Object) CreateDataset(name string, s Spec) (Object, error) {
	d := Object{file: o.file}
	err := o.file.do("create a dataset", func() {
		t := &o.file.template
		t.use(s)
		o.file.countName()
		d.id = must(C.H5Dcreate2(o.id, cString(name), t.typ, t.space, encoding(name, shared.utf8Link), t.dcpl, C.H5P_DEFAULT))
	})
	return d, err
}

// Resize changes the shape of a dataset that grows.
func (o Object) Resize(shape []int) error {
	return o.file.do("resize a dataset", func() { must(C.H5Dset_extent(o.id, &sizes(shape)[0])) })
}

// Contents is what a dataset holds.
type Contents struct {
	Type  element.Type
	Exact bool  // the stored bytes are those of element.Type, without conversion
	Shape []int // empty for a scalar
}

// Contents describes the elements of a dataset.
func (o Object) Contents() (c Contents, err error) {
	err = o.file.do("read its type and shape", func() {
		typ := must(C.H5Dget_type(o.id))
		defer closing(typ)
		space := must(C.H5Dget_space(o.id))
		defer closing(space)
		c.Type, c.Exact = typeOf(typ)
		c.Shape = extent(space)
	})
	return c, err
}

// Layout is how a dataset is stored.
type Layout struct {
	Chunk []int // nil unless chunked
	// Standard means that the filters are shuffle and then deflate.
	Standard bool
	// Readable means that the values are in this file and need no plug-in.
	Readable bool
}

// Layout describes the storage of a dataset.
func (o Object) Layout() (l Layout, err error) {
	err = o.file.do("read its layout", func() {
		dcpl := must(C.H5Dget_create_plist(o.id))
		defer closing(dcpl)
		kind := must(C.H5Pget_layout(dcpl))
		l.Readable = kind != C.H5D_VIRTUAL && must(C.H5Pget_external_count(dcpl)) == 0
		if kind != C.H5D_CHUNKED {
			return
		}
		chunk := make([]C.hsize_t, C.H5S_MAX_RANK)
		l.Chunk = ints(chunk[:must(C.H5Pget_chunk(dcpl, C.H5S_MAX_RANK, &chunk[0]))])
		var filters []C.H5Z_filter_t
		for i := range C.uint(must(C.H5Pget_nfilters(dcpl))) {
			filter := must(C.H5Pget_filter2(dcpl, i, nil, nil, nil, 0, nil, nil))
			l.Readable = l.Readable && C.H5Zfilter_avail(filter) > 0
			filters = append(filters, filter)
		}
		l.Standard = slices.Equal(filters, []C.H5Z_filter_t{C.H5Z_FILTER_SHUFFLE, C.H5Z_FILTER_DEFLATE})
	})
	return l, err
}

// IsWritten reports whether a dataset has any values stored.
func (o Object) IsWritten() (written bool) {
	_ = o.file.do("", func() { written = C.H5Dget_storage_size(o.id) > 0 })
	return written
}

// Offset is the position of a chunk's first element, in up to three dimensions.
type Offset [3]int

func (at Offset) dims() C.shim_dims {
	return C.shim_dims{n: [3]C.hsize_t{C.hsize_t(at[0]), C.hsize_t(at[1]), C.hsize_t(at[2])}}
}

// WriteChunk stores a chunk that has been through the dataset's filters.
func (o Object) WriteChunk(at Offset, chunk []byte) error {
	return o.file.do("write a chunk", func() {
		must(C.shim_write_chunk(o.id, at.dims(), pointer(chunk), C.size_t(len(chunk))))
	})
}

// ReadChunk appends a chunk to dst as it is stored. It fails for a chunk of
// more than limit bytes, and for one that has not been through every filter.
func (o Object) ReadChunk(dst []byte, at Offset, limit int) ([]byte, error) {
	err := o.file.do("read a chunk", func() {
		size := int(must(C.shim_chunk_size(o.id, at.dims())))
		if size == 0 || size > limit {
			panic(failure{"it is missing or has an impossible size"})
		}
		grown := slices.Grow(dst, size)[:len(dst)+size]
		if must(C.shim_read_chunk(o.id, at.dims(), pointer(grown[len(dst):]), C.size_t(size))) != 0 {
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
		if ok = text || selfContained(typ); !ok || C.H5Dget_storage_size(o.id) == 0 {
			return
		}
		eachBlock(extent(space), max(1, 1<<20/int(C.H5Tget_size(typ))), func(start, count []int, n int) {
			o.selecting(start, count, func(memory, file C.hid_t) {
				if !text {
					data := make([]byte, n*int(C.H5Tget_size(typ)))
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
	start, steps := make([]int, len(shape)), make([]int, len(shape))
	for i, side := range slices.Backward(shape) {
		steps[i] = max(1, min(side, limit))
		limit /= side
	}
	for done := false; !done; {
		count, n := make([]int, len(shape)), 1
		for i := range shape {
			count[i] = min(steps[i], shape[i]-start[i])
			n *= count[i]
		}
		visit(start, count, n)
		done = true
		for i := len(shape) - 1; i >= 0 && done; i-- {
			if start[i] += steps[i]; start[i] < shape[i] {
				done = false
			} else {
				start[i] = 0
			}
		}
	}
}

func createSpace(shape, limit []C.hsize_t) C.hid_t {
	if len(shape) == 0 {
		return must(C.H5Screate(C.H5S_SCALAR))
	}
	return must(C.H5Screate_simple(C.int(len(shape)), &shape[0], &limit[0]))
}

// extent returns the shape of a dataspace; one without elements counts as an empty list.
func extent(space C.hid_t) []int {
	d := C.shim_extent(space)
	switch rank := must(d.rank); {
	case rank == C.SHIM_NULL_SPACE:
		return []int{0}
	case int(rank) <= len(d.n):
		return ints(d.n[:rank])
	default:
		shape := make([]C.hsize_t, rank)
		must(C.H5Sget_simple_extent_dims(space, &shape[0], nil))
		return ints(shape)
	}
}

func sizes(s []int) []C.hsize_t { return convert[C.hsize_t](s) }
func ints(s []C.hsize_t) []int  { return convert[int](s) }

func convert[To, From ~int | ~uint64](s []From) []To {
	out := make([]To, len(s))
	for i, n := range s {
		out[i] = To(n)
	}
	return out
}
