package libhdf5

// #include "shim.h"
import "C"

import (
	"slices"

	"github.com/collecth5/collect-h5/internal/h5"
)

// Spec describes a dataset to create.
type Spec struct {
	h5.Spec
	Level int  // the deflate level that is recorded
	Grows bool // the first dimension is unlimited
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
	old := t.spec
	if old.Type.Equal(s.Type) && slices.Equal(old.Shape, s.Shape) && slices.Equal(old.Chunk, s.Chunk) &&
		old.Unshuffled == s.Unshuffled && old.Level == s.Level && old.Grows == s.Grows {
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
		if !s.Unshuffled {
			must(C.H5Pset_shuffle(t.dcpl))
		}
		must(C.H5Pset_deflate(t.dcpl, C.uint(s.Level)))
	}
	s.Shape = slices.Clone(s.Shape)
	s.Chunk = slices.Clone(s.Chunk)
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

// Describe returns all that [h5.Dataset] says about the dataset, but its Name and Values.
func (o Object) Describe() (*h5.Dataset, error) {
	d := &h5.Dataset{}
	err := o.file.do("read its type and shape", func() {
		typ := must(C.H5Dget_type(o.id))
		defer closing(typ)
		space := must(C.H5Dget_space(o.id))
		defer closing(space)
		var exact bool
		d.Type, exact = typeOf(typ)
		d.Shape = extent(space)
		o.describeStorage(d)
		d.Standard = d.Standard && exact
	})
	if err != nil {
		return nil, err
	}
	id, err := o.Identify(".")
	if err != nil {
		return nil, err
	}
	d.Address = id.Address
	d.Names = id.Names
	d.Attrs, err = o.Attrs()
	return d, err
}

func (o Object) describeStorage(d *h5.Dataset) {
	dcpl := must(C.H5Dget_create_plist(o.id))
	defer closing(dcpl)
	layout := must(C.H5Pget_layout(dcpl))
	d.Readable = layout != C.H5D_VIRTUAL && must(C.H5Pget_external_count(dcpl)) == 0
	if layout != C.H5D_CHUNKED {
		return
	}
	chunk := make([]C.hsize_t, C.H5S_MAX_RANK)
	rank := must(C.H5Pget_chunk(dcpl, C.H5S_MAX_RANK, &chunk[0]))
	d.Chunk = ints(chunk[:rank])
	var filters []C.H5Z_filter_t
	for i := range C.uint(must(C.H5Pget_nfilters(dcpl))) {
		filter := must(C.H5Pget_filter2(dcpl, i, nil, nil, nil, 0, nil, nil))
		d.Readable = d.Readable && C.H5Zfilter_avail(filter) > 0
		filters = append(filters, filter)
	}
	d.Unshuffled = slices.Equal(filters, []C.H5Z_filter_t{C.H5Z_FILTER_DEFLATE})
	d.Standard = d.Unshuffled || slices.Equal(filters, []C.H5Z_filter_t{C.H5Z_FILTER_SHUFFLE, C.H5Z_FILTER_DEFLATE})
}

// StoredSize returns the bytes that the values of a dataset take in the file.
func (o Object) StoredSize() (size int64) {
	_ = o.file.do("", func() { size = int64(C.H5Dget_storage_size(o.id)) })
	return size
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
	rank := must(d.rank)
	switch {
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
