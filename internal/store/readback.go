package store

import (
	"context"

	"golang.org/x/sync/errgroup"

	"github.com/collecth5/collect-h5/internal/h5"
	"github.com/collecth5/collect-h5/internal/sys/parallel"
)

var (
	errValues = h5.Damagef("its values do not match their checksum")
	errText   = h5.Damagef("its filename, header, footer, comments or column names do not match their checksum")
	errInfo   = h5.Damagef("its %s or %s does not match its checksum", attrInfo, attrDifference)
)

// readBack is an entry that has been read to its last value.
type readBack struct {
	*Entry
	digest digest
	values uint64 // their checksum
	// err means that it could not be read, and mismatch that it differs from its own checksums.
	err, mismatch error
	// skipped means that its values were not read, which is no fault.
	skipped bool
}

func (e *Entry) checkText() error {
	switch {
	case e.Source == nil:
		return nil
	case e.textSum() != e.Source.Text:
		return errText
	case e.Source.garbled:
		return errInfo
	}
	return nil
}

// A batch is large enough to make handing it on cheap, and small enough to
// keep the workers close together in the file.
const (
	batchEntries = 256
	batchBytes   = 1 << 20
)

// readAll reads every entry, on up to jobs CPUs, and shows each to visit, on the
// caller's goroutine and in no fixed order. Of those for which skip is true it
// reads no values.
func (r *Reader) readAll(ctx context.Context, jobs int, skip func(*Entry) bool, visit func(*readBack) error) error {
	ctx, cancel := context.WithCancelCause(ctx)
	defer cancel(nil)
	found, done := make(chan []readBack), make(chan []readBack)

	var readers errgroup.Group
	readers.Go(func() error {
		defer close(found)
		return r.findBatches(ctx, found)
	})
	for range jobs + 1 { // One is usually waiting for the disk.
		readers.Go(func() error {
			parallel.OneOfMany()
			u := unpackers.Get()
			defer unpackers.Put(u)
			for batch := range found {
				for i := range batch {
					batch[i].read(ctx, u, skip)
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
func (r *Reader) findBatches(ctx context.Context, found chan<- []readBack) error {
	var batch []readBack
	size := 0
	err := r.datasets.Walk("", Filter{}, func(d *h5.Dataset, err error) error {
		batch = append(batch, readBack{Entry: &Entry{Name: d.Name, dataset: d}, err: err})
		size += roughSize(d)
		if len(batch) == batchEntries || size >= batchBytes {
			found <- batch
			batch = make([]readBack, 0, len(batch))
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

func (b *readBack) read(ctx context.Context, u *unpacker, skip func(*Entry) bool) {
	if b.err != nil {
		return
	}
	b.err = b.interpret()
	if b.err != nil {
		return
	}
	b.digest = digestOf(b.dataset)
	switch {
	case skip(b.Entry) || !b.dataset.Readable:
		b.skipped = true
	case b.Kind == Other:
		b.skipped, b.err = dump(b.dataset)
	default:
		b.values, b.err = u.read(b.Entry, func([]byte) error { return ctx.Err() })
	}
	switch {
	case b.Source == nil || b.skipped || b.err != nil:
	case b.values != b.Source.Values:
		b.mismatch = errValues
	default:
		b.mismatch = b.checkText()
	}
}

// dump reads a dataset that is no table, only to see whether that works.
func dump(d *h5.Dataset) (skipped bool, err error) {
	ok, err := d.Values.Dump(func([]byte) {})
	return !ok && err == nil, err
}
