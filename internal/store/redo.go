package store

import (
	"cmp"
	"context"
	"errors"
	"syscall"

	"github.com/collecth5/collect-h5/internal/commit"
	"github.com/collecth5/collect-h5/internal/h5"
	"github.com/collecth5/collect-h5/internal/h5/libhdf5"
	"github.com/collecth5/collect-h5/internal/store/read"
	"github.com/collecth5/collect-h5/internal/store/schema"
	"github.com/collecth5/collect-h5/internal/value/attr"
)

// When a table that libhdf5 has added to a tree is taken back, its space stays in
// the file. A cut bundle would leave its whole size there, at every try. So such
// a draft is made once more from the old version, with only the changes that stand.

// tolerableWaste is the part of a draft that is not worth a second copy of the file.
const tolerableWaste = 0.01

func (d *draft) isWasteful() bool {
	builder, isLibrarys := d.builder.(*libhdf5.Builder)
	return isLibrarys && float64(builder.Wasted()) > tolerableWaste*float64(d.storage.Size())
}

// redo replaces the finished draft of f, whose root group was given these
// attributes. Without room for a second draft, the first has to do.
func (w *Writer) redo(ctx context.Context, f *file, root []attr.Attr) error {
	second, err := cmp.Or(f.draft.ownLock, w.lock).NewDraft(f.old)
	if err == nil {
		err = w.replay(ctx, f, second, root)
		unwanted := second
		if err == nil {
			unwanted = f.draft.storage
			f.draft.storage = second
		}
		unwanted.Close()
	}
	if errors.Is(err, syscall.ENOSPC) || errors.Is(err, syscall.EDQUOT) {
		return nil
	}
	return f.writeError(err)
}

// replay makes the pending changes to f in a fresh copy of its old version, and takes their tables from its draft.
func (w *Writer) replay(ctx context.Context, f *file, fresh *commit.Draft, root []attr.Attr) error {
	first, err := read.OpenFormat(f.draft.storage, f.draft.storage.Size())
	if err != nil {
		return err
	}
	defer first.Close() //nolint:errcheck // It is only read.
	builder, err := newBuilder(fresh, f.reader, schema.Tree, w.cfg.Level)
	if err != nil {
		return err
	}
	defer builder.Close()

	for _, s := range w.index.slots[w.firstPending:] {
		switch {
		case s.file != f.id:
		case s.fate == adding:
			err = copyDataset(first, s.name, builder.Put)
		case s.fate == replacing:
			err = copyDataset(first, s.name, builder.Replace)
		case s.fate == amending:
			err = builder.Amend(s.name, f.draft.amendments[s.name])
		}
		if err := cmp.Or(err, context.Cause(ctx)); err != nil {
			return err
		}
	}
	return builder.Finish(root)
}

// copyDataset hands put a dataset that a builder has written to from.
func copyDataset(from h5.Reader, name string, put func(string, *h5.Contents) error) error {
	d, err := from.Lookup(name)
	if err != nil {
		return err
	}
	contents := &h5.Contents{Spec: d.Spec, Attrs: d.Attrs, Chunks: d.Values}
	if len(d.Shape) == 0 {
		contents.Scalar = make([]byte, d.Type.Size)
		if err := d.Values.Read(nil, nil, contents.Scalar); err != nil {
			return err
		}
	}
	return put(name, contents)
}
