package store

import (
	"cmp"
	"context"
	"errors"
	"syscall"

	"github.com/collecth5/collect-h5/internal/h5"
	"github.com/collecth5/collect-h5/internal/h5/libhdf5"
	"github.com/collecth5/collect-h5/internal/store/read"
	"github.com/collecth5/collect-h5/internal/value/attr"
)

// Each job that adds to a cube writes its variables and its history anew, and
// HDF5 does not use the space of the old ones again. So a cube is rebuilt when
// more than a third of its file is dead.

// compact rebuilds the cube that has just been published as f, if that pays,
// and returns its size then. The job can do without, so only a failure of the
// storage is an error.
func (c *Collection) compact(ctx context.Context, f *file, size int64) (int64, error) {
	defer func(was file) {
		f.closeOld()
		*f = was
	}(*f)
	r, err := c.shelf.reader(f)
	if r == nil {
		return size, err
	}
	written, err := c.rebuildIfWasteful(ctx, f, r)
	_, cannotKeep := errors.AsType[*CannotKeepError](err)
	isFull := errors.Is(err, syscall.ENOSPC) || errors.Is(err, syscall.EDQUOT)
	if cannotKeep || isFull || h5.IsDamage(err) || ctx.Err() != nil {
		return size, nil
	}
	return cmp.Or(written.Size, size), err
}

func (c *Collection) rebuildIfWasteful(ctx context.Context, f *file, r *read.Reader) (Written, error) {
	live, err := liveSize(r)
	if err != nil || r.Size <= live+live/2 {
		return Written{}, err
	}
	// A file that cannot be rebuilt should not be copied in vain by every job.
	if _, err := c.rebuild(ctx, f, Revision{}, true); err != nil {
		return Written{}, err
	}
	return c.rebuild(ctx, f, Revision{}, false)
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
