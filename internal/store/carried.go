package store

import (
	"cmp"
	"slices"

	"github.com/zeebo/xxh3"

	"github.com/collecth5/collect-h5/internal/h5"
	"github.com/collecth5/collect-h5/internal/h5/libhdf5"
	"github.com/collecth5/collect-h5/internal/store/schema"
)

// datasetDigest stands for all of a dataset of any type, with its values. It
// reports false if those would mean nothing in another file.
func datasetDigest(o libhdf5.Object, d *h5.Dataset) (sum schema.Digest, copyable bool, err error) {
	if !d.Readable || slices.ContainsFunc(d.Attrs, isUncopyable) {
		return 0, false, nil
	}
	var hash xxh3.Hasher
	ok, err := o.Dump(func(data []byte) {
		_, _ = hash.Write(data) // A hash cannot fail.
	})
	return schema.DigestOf(d) + schema.Digest(hash.Sum64()), ok && err == nil, err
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

var errNotAsCopied = h5.Damagef("it is not what was copied")

// carried checks what [Drafts.Carry] has copied into the draft.
func (c *draftCheck) carried() error {
	if len(c.file.draft.carried)+len(c.file.draft.links) == 0 {
		return nil
	}
	file, err := libhdf5.Open(c.reader.File, c.reader.Size)
	if err != nil {
		return c.fail("", err)
	}
	defer file.Close() //nolint:errcheck // It is only read.
	for name, want := range c.file.draft.carried {
		isPartOfCube := c.reader.Layers != nil && c.reader.Layers.Owns(name)
		got, err := digestAt(file.Root(), name, !isPartOfCube)
		if err == nil && got != want {
			err = errNotAsCopied
		}
		if err != nil {
			return c.fail(name, err)
		}
	}
	for name, want := range c.file.draft.links {
		if got, _, err := file.Root().ReadLink(name); err != nil || got != want {
			return c.fail(name, cmp.Or(err, errNotAsCopied))
		}
	}
	return nil
}
