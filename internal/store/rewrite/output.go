package rewrite

import (
	"cmp"
	"errors"
	"slices"

	"github.com/zeebo/xxh3"

	"github.com/collecth5/collect-h5/internal/h5"
	"github.com/collecth5/collect-h5/internal/h5/libhdf5"
	"github.com/collecth5/collect-h5/internal/store/read"
	"github.com/collecth5/collect-h5/internal/store/schema"
)

// Storage holds a finished file.
type Storage interface {
	h5.Storage
	Size() int64
}

// Output is a file into which [Copied.CopyRest] copies, and what it must hold afterwards.
type Output struct {
	storage   Storage
	digests   map[string]schema.Digest
	links     map[string]libhdf5.Link
	hardLinks map[string]string
}

// NewOutput returns an Output that has been given nothing yet.
func NewOutput(s Storage) *Output {
	return &Output{storage: s, digests: map[string]schema.Digest{}, links: map[string]libhdf5.Link{}, hardLinks: map[string]string{}}
}

// Has reports whether Check is about the object called name. o may be nil.
func (o *Output) Has(name string) bool {
	if o == nil {
		return false
	}
	_, has := o.digests[name]
	return has || o.hardLinks[name] != ""
}

var errNotAsCopied = h5.Damagef("it is not what was copied")

// Check compares what was copied with the file as r reads it back. o may be nil.
func (o *Output) Check(r *read.Reader) error {
	if o == nil {
		return nil
	}
	file, err := libhdf5.Open(r.File, r.Size)
	if err != nil {
		return r.Fail("", err)
	}
	defer file.Close() //nolint:errcheck // It is only read.
	root := file.Root()
	for name, want := range o.digests {
		isPartOfCube := r.Layers != nil && r.Layers.Owns(name)
		if got, err := digestAt(root, name, !isPartOfCube); err != nil || got != want {
			return r.Fail(name, cmp.Or(err, errNotAsCopied))
		}
	}
	for name, want := range o.links {
		if got, _, err := root.ReadLink(name); err != nil || got != want {
			return r.Fail(name, cmp.Or(err, errNotAsCopied))
		}
	}
	for name, target := range o.hardLinks {
		got, err := root.LinkAddress(name)
		want, targetErr := root.LinkAddress(target)
		if err != nil || targetErr != nil || got != want {
			return r.Fail(name, cmp.Or(err, targetErr, errNotAsCopied))
		}
	}
	return nil
}

// valuesSum returns a checksum of the values of a dataset of any type. It reports false if those would mean nothing in another file.
func valuesSum(o libhdf5.Object) (sum uint64, ok bool, err error) {
	var hash xxh3.Hasher
	ok, err = o.Dump(func(data []byte) {
		_, _ = hash.Write(data) // A hash cannot fail.
	})
	return hash.Sum64(), ok && err == nil, err
}

func haveSameValues(a, b libhdf5.Object) (bool, error) {
	if !a.IsDataset() {
		return false, nil
	}
	sumA, okA, errA := valuesSum(a)
	sumB, okB, errB := valuesSum(b)
	return okA && okB && sumA == sumB, errors.Join(errA, errB)
}

// datasetDigest stands for all of a dataset of any type, with its values. It
// reports false if those would mean nothing in another file.
func datasetDigest(o libhdf5.Object, d *h5.Dataset) (sum schema.Digest, copyable bool, err error) {
	if !d.Readable || slices.ContainsFunc(d.Attrs, IsUncopyable) {
		return 0, false, nil
	}
	values, ok, err := valuesSum(o)
	return schema.DigestOf(d) + schema.Digest(values), ok, err
}

// digestAt stands for the attributes of the object called name, and withValues for all of a dataset.
func digestAt(root libhdf5.Object, name string, withValues bool) (schema.Digest, error) {
	o, err := root.Open(name)
	if err != nil {
		return 0, err
	}
	defer o.Close() //nolint:errcheck // It is only read.
	if !withValues || !o.IsDataset() {
		attrs, err := o.Attrs()
		return schema.AttrsDigest(attrs, false), err
	}
	d, err := o.Describe()
	if err != nil {
		return 0, err
	}
	sum, _, err := datasetDigest(o, d)
	return sum, err
}
