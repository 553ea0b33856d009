package store

import (
	"context"
	"fmt"

	"github.com/collecth5/collect-h5/internal/commit"
	"github.com/collecth5/collect-h5/internal/h5"
	"github.com/collecth5/collect-h5/internal/h5/libhdf5"
	"github.com/collecth5/collect-h5/internal/store/read"
	"github.com/collecth5/collect-h5/internal/store/schema"
	"github.com/collecth5/collect-h5/internal/value/attr"
)

// draft is the next version of a file.
type draft struct {
	ownLock *commit.Lock  // a part's; nil for the main file
	storage *commit.Draft // nil in a dry run
	builder h5.Builder

	tables     int                    // that it adds or replaces
	amendments map[string][]attr.Attr // to its old tables
	estimate   int64                  // of the bytes that it adds

	root    schema.Digest            // with which the root group must be found, once finished
	carried map[string]schema.Digest // the same for the users' objects from other collections
	links   map[string]libhdf5.Link  // and their links
	size    int64                    // when it was verified
}

// isChanged reports whether the draft differs from the old version in its tables.
func (d *draft) isChanged() bool { return d != nil && (d.tables > 0 || len(d.amendments) > 0) }

// draftSize returns the size of the next version of f, or an estimate.
func (f *file) draftSize() int64 {
	switch {
	case f.draft.size > 0:
		return f.draft.size
	case f.exists():
		return f.old.Info.Size + f.draft.estimate
	}
	return f.draft.estimate
}

// edit gives f a draft, if it has none. An old file is copied only now.
func (w *Writer) edit(ctx context.Context, f *file) (*draft, error) {
	if f.draft != nil {
		return f.draft, nil
	}
	f.draft = &draft{builder: h5.Null{}, amendments: map[string][]attr.Attr{}}
	w.edited = append(w.edited, f)
	if w.cfg.DryRun {
		return f.draft, nil
	}
	lock, err := w.lockFor(ctx, f)
	if err != nil {
		return nil, err
	}
	var old *read.Reader
	if f.exists() {
		if old, err = w.shelf.reader(f); err != nil {
			return nil, err
		}
	}
	if f.supplants != nil {
		f.draft.storage, err = lock.NewEmptyDraft(f.supplants)
	} else {
		f.draft.storage, err = lock.NewDraft(f.old)
	}
	if err != nil {
		return nil, err
	}
	builder, err := newBuilder(f.draft.storage, old, w.plan.Options.Layout, w.cfg.Level)
	if err != nil {
		return nil, f.writeError(err)
	}
	f.draft.builder = builder
	return f.draft, nil
}

// lockFor returns the lock of f. A part has its own, since it can be written or merged under its own name too.
func (w *Writer) lockFor(ctx context.Context, f *file) (lock *commit.Lock, err error) {
	if f == w.files[0] {
		return w.lock, nil
	}
	acquire := commit.AcquireNew
	if f.exists() {
		acquire = commit.Acquire
	}
	f.draft.ownLock, err = acquire(ctx, w.cfg.FS, f.path, w.waitingFor(f.path))
	return f.draft.ownLock, err
}

// writeError names the file in an error of a builder. The errors of its storage name it already.
func (f *file) writeError(err error) error {
	if h5.IsDamage(err) {
		return fmt.Errorf("cannot write %s: %w", f.path, err)
	}
	return err
}

// dropDraft closes the draft, published or not, and gives up a part's lock.
func (f *file) dropDraft() {
	d := f.draft
	if d == nil {
		return
	}
	f.draft = nil
	d.builder.Close()
	if d.storage != nil {
		d.storage.Close()
	}
	if d.ownLock != nil {
		d.ownLock.Release()
	}
}
