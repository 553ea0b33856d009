package store

import (
	"context"

	"github.com/collecth5/collect-h5/internal/h5"
	"github.com/collecth5/collect-h5/internal/h5/libhdf5"
	"github.com/collecth5/collect-h5/internal/store/read"
	"github.com/collecth5/collect-h5/internal/store/rewrite"
	"github.com/collecth5/collect-h5/internal/store/schema"
	"github.com/collecth5/collect-h5/internal/value/attr"
)

// HDF5 does not use the space again that a table had which was taken back or
// replaced, nor that of a cube's variables, which each job writes anew. A finished
// draft with too much of that is copied into a second one, which takes its place.

// isWasteful reports whether a second copy of the finished draft is worth its time.
func (d *draft) isWasteful(finished *read.Reader) (bool, error) {
	size := d.storage.Size()
	switch {
	case d.isFresh:
		return d.dead > size/3, nil
	case d.layers == nil: // What a tree has lost in earlier jobs is unknown, and a cut bundle would add to it at every try.
		return d.dead > size/20, nil
	}
	live, err := liveSize(finished)
	return size-live > size/3, err
}

// removeDeadSpace replaces the finished draft of f if that pays and is possible.
func (w *Writer) removeDeadSpace(ctx context.Context, f *file) error {
	first := f.draft
	isOldCube := first.layers != nil && !first.isFresh
	if first.storage == nil || first.dead == 0 && !isOldCube || !f.isAllOurs() {
		return nil
	}
	finished, err := read.NewReader(first.storage, first.storage.Size(), "the new "+f.path)
	if err != nil {
		return err
	}
	defer finished.Close() //nolint:errcheck // It is only read.
	isWasteful, err := first.isWasteful(finished)
	if err == nil && isWasteful {
		err = w.copyDraft(ctx, f, finished)
	}
	if isObstacle(err) {
		return nil
	}
	return err
}

func (w *Writer) copyDraft(ctx context.Context, f *file, finished *read.Reader) error {
	first, second := f.draft, newDraft()
	// A file that cannot be written anew should not be copied in vain by every job.
	rehearsal := *w
	rehearsal.cfg.DryRun = true
	err := rehearsal.copyWhole(ctx, f, second, finished, rewrite.Revision{}, finished.Stored, w.expectUnchanged(f))
	if err != nil {
		return err
	}
	second.lock = first.lock
	if err = w.startFresh(f, second); err == nil {
		err = w.copyWhole(ctx, f, second, finished, rewrite.Revision{}, finished.Stored, w.expectUnchanged(f))
	}
	if err != nil {
		second.discard()
		return err
	}
	first.discard()
	first.storage = second.storage
	first.rest = second.rest
	return nil
}

// storedSize returns about the bytes that an entry takes in its file, if its values do not compress.
func storedSize(e *schema.Entry) int64 {
	return int64(e.Rows*e.RowSize()+e.TextSize()) + 2*headerOverhead
}

// About what HDF5 needs besides values and attributes, in a file with a cube.
const (
	fileOverhead   = 16 << 10
	headerOverhead = 300
	indexOverhead  = 2100 // the first node of a chunk index
	chunkOverhead  = 48
)

// liveSize estimates the size that a file would have if it were written anew.
func liveSize(r *read.Reader) (int64, error) {
	file, err := libhdf5.Open(r.File, r.Size)
	if err != nil {
		return 0, err
	}
	defer file.Close() //nolint:errcheck // It is only read.
	size := fileOverhead + attrsSize(r.Stored)
	err = libhdf5.ReaderOf(file).Walk("", read.Filter{}, func(d *h5.Dataset, err error) error {
		if err != nil {
			return err
		}
		dataset, err := file.Root().Open(d.Name)
		if err != nil {
			return err
		}
		size += dataset.StoredSize() + headerOverhead + attrsSize(d.Attrs)
		if d.Chunk != nil {
			size += indexOverhead + chunkOverhead*int64(d.ChunkCount())
		}
		return dataset.Close()
	})
	return size, err
}

func attrsSize(attrs []attr.Attr) (size int64) {
	for _, a := range attrs {
		opaque, _ := a.Value.(attr.Opaque)
		size += int64(len(opaque.Data) + len(attr.Format(a.Value)))
	}
	return size
}
