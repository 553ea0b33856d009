package store

import (
	"context"

	"github.com/collecth5/collect-h5/internal/h5"
	"github.com/collecth5/collect-h5/internal/h5/libhdf5"
	"github.com/collecth5/collect-h5/internal/store/cube"
)

// sampleEvery says of how many entries the judge reads one in full.
const sampleEvery = 64

// A judge has libhdf5 confirm what our own reader and codec found in a file, so
// that our code is never its only judge. libhdf5 must find every dataset by its
// name, at the address where we found it. It reads in full the first dataset of
// each form and a sample of the rest, attributes and values, through its own filters.
type judge struct {
	library  *libhdf5.Reader
	datasets h5.Reader // library, in the file's layout
	thorough bool      // all are read in full

	forms    map[form]bool
	count    int
	unpacker unpacker
}

// form tells datasets that are stored in the same way. Its first field may be all that a reader can tell.
type form struct {
	header     uint64
	values     digest // of the type and the rank
	chunked    bool
	manyChunks bool
	unshuffled bool
}

func formOf(d *h5.Dataset) form {
	return form{d.Form, shapeDigest(d.Type, len(d.Shape)), d.Chunk != nil, d.ChunkCount() > 1, d.Unshuffled}
}

// newJudge opens the file of r once more, and has libhdf5 read its root group.
func newJudge(r *Reader, thorough bool) (*judge, error) {
	library, err := libhdf5.NewReader(r.bytes, r.Size)
	if err != nil {
		return nil, err
	}
	j := &judge{library: library, datasets: library, thorough: thorough, forms: map[form]bool{}}
	root, err := library.Root()
	if err == nil && attrsDigest(root, false) != attrsDigest(r.stored, false) {
		err = h5.Damagef("libhdf5 reads other attributes of the root group")
	}
	if err == nil && r.cube != nil {
		j.datasets, err = cube.NewPlainReader(library)
	}
	if err != nil {
		j.close()
		return nil, err
	}
	return j, nil
}

func (j *judge) close() {
	_ = j.library.Close() // It was only read.
}

// confirm fails unless libhdf5 agrees with b, which was read without an error.
func (j *judge) confirm(ctx context.Context, b *readBack) error {
	if !b.InCube() {
		if err := j.library.Find(b.Name, b.dataset.Address); err != nil {
			return err
		}
	}
	return j.sample(ctx, b)
}

// A hearing is a reading of a whole file before a judge.
type hearing struct {
	jobs     int
	thorough bool
	// skip tells the entries whose values are not read.
	skip func(*Entry) bool
	// visit gets each entry, in no fixed order, with what libhdf5 objects to its
	// contents. libhdf5 is asked only about those that were read without an error.
	visit func(b *readBack, objection error) error
	// missed gets the names that libhdf5 does not find, some time after their visit.
	missed func(name string, err error) error
}

// hear reads every entry and has libhdf5 confirm it. The functions of h are
// called on the caller's goroutine, and their first error ends the hearing.
func (r *Reader) hear(ctx context.Context, h hearing) error {
	j, err := newJudge(r, h.thorough)
	if err != nil {
		return r.fail("", err)
	}
	defer j.close()
	finder := j.library.NewFinder(h.missed)
	err = r.readAll(ctx, h.jobs, h.skip, func(b *readBack) error {
		if b.err != nil {
			return h.visit(b, nil)
		}
		if err := h.visit(b, j.sample(ctx, b)); err != nil || b.InCube() {
			return err
		}
		return finder.Expect(b.Name, b.dataset.Address)
	})
	if err != nil {
		return err
	}
	return finder.Flush()
}

// sample has libhdf5 read b in full, if it is the turn of b.
func (j *judge) sample(ctx context.Context, b *readBack) error {
	if !j.samples(b.dataset) {
		return nil
	}
	theirs, err := lookup(j.datasets, b.Name, b.dataset.Layer)
	if err != nil {
		return err
	}
	if digestOf(theirs.dataset) != b.digest {
		return h5.Damagef("libhdf5 reads another type, shape or attribute")
	}
	if b.skipped || b.Kind == Other {
		return nil
	}
	values, err := j.unpacker.readPlain(theirs, func([]byte) error { return ctx.Err() })
	if err == nil && values != b.values {
		return h5.Damagef("libhdf5 decodes it differently")
	}
	return err
}

// samples reports whether d is one of those that are read in full.
func (j *judge) samples(d *h5.Dataset) bool {
	f := formOf(d)
	if !j.forms[f] {
		j.forms[f] = true
		return true
	}
	j.count++
	return j.thorough || j.count%sampleEvery == 0
}
