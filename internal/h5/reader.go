package h5

import "github.com/collecth5/collect-h5/internal/value/attr"

// A Reader reads one file. It and its datasets are safe for concurrent use
// until Close. Names are paths without a leading slash.
type Reader interface {
	// Root returns the attributes of the root group.
	Root() ([]attr.Attr, error)

	// Walk calls visit for the datasets that pass f, at or below top, which is
	// "" for all and need not exist. It goes depth first, in creation order
	// where a group tracks that and otherwise by name. It follows only hard
	// links, and enters no group twice. For an object that cannot be read,
	// visit gets an error and a Dataset with only a name. The walk goes on
	// until visit returns an error, and visit may keep the Dataset.
	Walk(top string, f Filter, visit func(*Dataset, error) error) error

	// Lookup returns the dataset called name. If there is no object of that
	// name, the error matches [io/fs.ErrNotExist].
	Lookup(name string) (*Dataset, error)

	// Close leaves the storage open.
	Close() error
}

// Filter lets a walk pass over datasets before it has read much of them. Its
// functions must not use the reader, or wait for other goroutines.
type Filter struct {
	// Name, if set, must accept the dataset's name.
	Name func(name string) bool
	// Attrs, if set, must accept the dataset. It may ask for any attribute by
	// name, and gets nil for one that is absent.
	Attrs func(name string, get func(attr string) any) bool
}

// TakesName reports whether the filter's Name accepts name.
func (f Filter) TakesName(name string) bool { return f.Name == nil || f.Name(name) }

// Dataset is what a file says about one dataset.
type Dataset struct {
	Name string
	Spec
	Attrs  []attr.Attr
	Values Values

	// Standard means that each chunk is the little-endian bytes of Type, put
	// through shuffle, unless it is Unshuffled, and then deflate, so that
	// package codec can decode it.
	Standard bool
	// Readable means that the values are in this file and need no plug-in.
	Readable bool

	// Address is that of the object header. It tells the dataset from the
	// others in its file, whatever their names.
	Address uint64
	// Names is the number of hard links to the dataset.
	Names int
	// Form is equal for datasets whose headers have the same structure: the
	// same messages, element type, rank, attribute types and depth of the chunk
	// index. It is 0 if the reader cannot tell.
	Form uint64
	// Layer is the dataset's place in a cube, from 1, or 0 for a real dataset.
	Layer int

	// Lost names the attributes that are missing from Attrs because of damage.
	// Only a layer of a cube, or what a search has found, can have any.
	Lost []string

	// Scales has the addresses of the dimension scales of each dimension, and
	// Serves those of the datasets for which this one is a scale. Both are nil
	// if the reader cannot tell.
	Scales [][]uint64
	Serves []uint64
}

// OtherAttrs stands in [Dataset.Lost] for attributes whose names are lost with them.
const OtherAttrs = "other attributes"

// Values gives the values of a dataset.
type Values interface {
	// Chunks is for a Standard dataset. It fails with a [Damage] for a chunk
	// that is missing, impossibly large, or has not been through its filters.
	Chunks

	// Read fills dst with a block of the dataset, as elements of its Type,
	// without help from package codec. For a scalar, start and count are empty.
	Read(start, count []int, dst []byte) error

	// Dump passes the values of a dataset of any type and shape to emit, in
	// pieces and in a form that is the same in every file. It reports false for
	// values that have no such form.
	Dump(emit func([]byte)) (ok bool, err error)
}
