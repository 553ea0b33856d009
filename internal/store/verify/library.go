package verify

import (
	"context"

	"github.com/collecth5/collect-h5/internal/h5"
	"github.com/collecth5/collect-h5/internal/h5/libhdf5"
	"github.com/collecth5/collect-h5/internal/store/cube"
	"github.com/collecth5/collect-h5/internal/store/read"
	"github.com/collecth5/collect-h5/internal/store/schema"
)

// SampleEvery says of how many entries libhdf5 reads one in full.
const SampleEvery = 64

// A Library has libhdf5 confirm what our own reader and codec found in a file, so
// that our code is never its only judge. libhdf5 must find every dataset by its
// name, at the address where we found it. It reads in full the first dataset of
// each form and a sample of the rest, attributes and values, through its own filters.
type Library struct {
	library  *libhdf5.Reader
	datasets h5.Reader // library, in the file's layout
	thorough bool      // all are read in full

	forms map[form]bool
	count int
}

// form tells datasets that are stored in the same way. Its first field may be all that a reader can tell.
type form struct {
	header     uint64
	values     schema.Digest // of the type and the rank
	chunked    bool
	manyChunks bool
	unshuffled bool
}

func formOf(d *h5.Dataset) form {
	return form{d.Form, schema.ShapeDigest(d.Type, len(d.Shape)), d.Chunk != nil, d.ChunkCount() > 1, d.Unshuffled}
}

// OpenLibrary opens the file of r once more, and has libhdf5 read its root group.
func OpenLibrary(r *read.Reader, thorough bool) (*Library, error) {
	library, err := libhdf5.NewReader(r.File, r.Size)
	if err != nil {
		return nil, err
	}
	l := &Library{library: library, datasets: library, thorough: thorough, forms: map[form]bool{}}
	root, err := library.Root()
	if err == nil && schema.AttrsDigest(root, false) != schema.AttrsDigest(r.Stored, false) {
		err = h5.Damagef("libhdf5 reads other attributes of the root group")
	}
	if err == nil && r.Layers != nil {
		l.datasets, err = cube.NewPlainReader(library)
	}
	if err != nil {
		l.Close()
		return nil, err
	}
	return l, nil
}

// Close closes libhdf5's view of the file.
func (l *Library) Close() {
	_ = l.library.Close() // It was only read.
}

// Confirm fails unless libhdf5 agrees with b, which was read without an error.
func (l *Library) Confirm(ctx context.Context, b *Reading) error {
	if !b.InCube() {
		if err := l.library.Find(b.Name, b.Dataset.Address); err != nil {
			return err
		}
	}
	return l.sample(ctx, b)
}

// A Pass is a reading of a whole file, which libhdf5 confirms.
type Pass struct {
	Jobs     int
	Thorough bool
	// Skip tells the entries whose values are not read.
	Skip func(*schema.Entry) bool
	// Check, if set, may find fault with an entry whose values were read without an
	// error. It is called on many goroutines, and its error becomes that of the reading.
	Check func(*schema.Entry) error
	// Visit gets each entry, in no fixed order, with what libhdf5 objects to its
	// contents. libhdf5 is asked only about those that were read without an error.
	Visit func(b *Reading, objection error) error
	// Missed gets the names that libhdf5 does not find, some time after their visit.
	Missed func(name string, err error) error
}

// ReadBack reads every entry and has libhdf5 confirm it. Visit and Missed are
// called on the caller's goroutine, and their first error ends the pass.
func ReadBack(ctx context.Context, r *read.Reader, p Pass) error {
	l, err := OpenLibrary(r, p.Thorough)
	if err != nil {
		return r.Fail("", err)
	}
	defer l.Close()
	finder := l.library.NewFinder(p.Missed)
	err = readAll(ctx, r, p, func(b *Reading) error {
		if b.Err != nil {
			return p.Visit(b, nil)
		}
		if err := p.Visit(b, l.sample(ctx, b)); err != nil || b.InCube() {
			return err
		}
		return finder.Expect(b.Name, b.Dataset.Address)
	})
	if err != nil {
		return err
	}
	return finder.Flush()
}

// sample has libhdf5 read b in full, if it is the turn of b.
func (l *Library) sample(ctx context.Context, b *Reading) error {
	if !l.samples(b.Dataset) {
		return nil
	}
	theirs, err := read.Lookup(l.datasets, b.Name, b.Dataset.Layer)
	if err != nil {
		return err
	}
	if schema.DigestOf(theirs.Dataset) != b.Digest {
		return h5.Damagef("libhdf5 reads another type, shape or attribute")
	}
	if b.Skipped || b.Kind == schema.Other {
		return nil
	}
	values, err := read.PlainValues(theirs, func([]byte) error { return ctx.Err() })
	if err == nil && values != b.Values {
		return h5.Damagef("libhdf5 decodes it differently")
	}
	return err
}

// samples reports whether d is one of those that are read in full.
func (l *Library) samples(d *h5.Dataset) bool {
	f := formOf(d)
	if !l.forms[f] {
		l.forms[f] = true
		return true
	}
	l.count++
	return l.thorough || l.count%SampleEvery == 0
}
