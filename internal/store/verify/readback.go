package verify

import (
	"context"

	"golang.org/x/sync/errgroup"

	"github.com/collecth5/collect-h5/internal/h5"
	"github.com/collecth5/collect-h5/internal/store/read"
	"github.com/collecth5/collect-h5/internal/store/schema"
	"github.com/collecth5/collect-h5/internal/sys/parallel"
)

// Reading is an entry that has been read to its last value.
type Reading struct {
	*schema.Entry
	Digest schema.Digest
	Values uint64 // their checksum
	// Err means that it could not be read, and Mismatch that it differs from its own checksums.
	Err, Mismatch error
	// Skipped means that its values were not read, which is no fault.
	Skipped bool

	found *h5.Dataset // from which fill makes the Entry
}

// A batch is large enough to make handing it on cheap, and small enough to
// keep the workers close together in the file.
const (
	batchEntries = 256
	batchBytes   = 1 << 20
)

// readAll reads every entry, on many CPUs, and shows each to visit, on the
// caller's goroutine and in no fixed order.
func readAll(ctx context.Context, r *read.Reader, p Pass, visit func(*Reading) error) error {
	ctx, cancel := context.WithCancelCause(ctx)
	defer cancel(nil)
	found, done := make(chan []Reading), make(chan []Reading)

	var readers errgroup.Group
	readers.Go(func() error {
		defer close(found)
		return findBatches(ctx, r, found)
	})
	for range p.Jobs + 1 { // One is usually waiting for the disk.
		readers.Go(func() error {
			parallel.OneOfMany()
			for batch := range found {
				for i := range batch {
					batch[i].fill(ctx, p)
				}
				done <- batch
			}
			return nil
		})
	}
	go func() {
		if err := readers.Wait(); err != nil {
			cancel(err)
		}
		close(done)
	}()

	for batch := range done {
		for i := 0; i < len(batch) && ctx.Err() == nil; i++ {
			if err := visit(&batch[i]); err != nil {
				cancel(err)
			}
		}
	}
	return context.Cause(ctx)
}

// findBatches walks the file. All that it leaves to the workers can be done for many entries at once.
func findBatches(ctx context.Context, r *read.Reader, found chan<- []Reading) error {
	var batch []Reading
	size := 0
	err := r.Datasets.Walk("", read.Filter{}, func(d *h5.Dataset, err error) error {
		batch = append(batch, Reading{found: d, Err: err})
		size += roughSize(d)
		if len(batch) == batchEntries || size >= batchBytes {
			found <- batch
			batch = make([]Reading, 0, len(batch))
			size = 0
		}
		return context.Cause(ctx)
	})
	found <- batch
	return err
}

// roughSize is the bytes of a dataset's values and strings, up to those of a batch.
func roughSize(d *h5.Dataset) int {
	size := d.Type.Size
	for _, side := range d.Shape {
		size = min(size*min(side, batchBytes), batchBytes)
	}
	for _, a := range d.Attrs {
		text, _ := a.Value.(string)
		size += len(text)
	}
	return size
}

func (b *Reading) fill(ctx context.Context, p Pass) {
	if b.Err != nil {
		b.Entry = &schema.Entry{Name: b.found.Name, Dataset: b.found}
		return
	}
	b.Entry, b.Err = schema.NewEntry(b.found)
	if b.Err != nil {
		return
	}
	b.Digest = schema.DigestOf(b.Dataset)
	switch {
	case p.Skip(b.Entry) || !b.Dataset.Readable:
		b.Skipped = true
	case b.Kind == schema.Other:
		b.Skipped, b.Err = dump(b.Dataset)
	default:
		b.Values, b.Err = read.Values(b.Entry, func([]byte) error { return ctx.Err() })
	}
	switch {
	case b.Source == nil || b.Skipped || b.Err != nil:
	case b.Values != b.Source.Values:
		b.Mismatch = schema.ErrValues
	default:
		b.Mismatch = b.CheckText()
	}
	if p.Check != nil && !b.Skipped && b.Err == nil {
		b.Err = p.Check(b.Entry)
	}
}

// dump reads a dataset that is no table, only to see whether that works.
func dump(d *h5.Dataset) (skipped bool, err error) {
	ok, err := d.Values.Dump(func([]byte) {})
	return !ok && err == nil, err
}
