package store

import (
	"cmp"
	"context"
	"errors"
	"slices"
	"sync"

	"github.com/collecth5/collect-h5/internal/h5/libhdf5"
	"github.com/collecth5/collect-h5/internal/sys/parallel"
)

var (
	errValues = &damage{errors.New("its values do not match their checksum")}
	errText   = &damage{errors.New("its filename, header, footer, comments or column names do not match their checksum")}
)

// Verdict is the outcome of checking one entry.
type Verdict struct {
	*Entry
	// Err says what is wrong, without naming the file or the entry.
	Err error
	// Skipped means that the values could not be read here, which is no damage:
	// they are in another file, need a plug-in, or have an exotic type.
	Skipped bool
}

// Verify decompresses every entry, on up to jobs CPUs, and compares it with its
// checksums; one whose Source is nil has none. It calls report for each, one
// call at a time, in no fixed order. It fails only if ctx ends.
func (r *Reader) Verify(ctx context.Context, jobs int, report func(Verdict)) error {
	return r.readBack(ctx, jobs, nil, func(b *readBack) error {
		report(Verdict{Entry: b.Entry, Err: cmp.Or(b.err, b.mismatch()), Skipped: b.skipped})
		return nil
	})
}

// CheckText fails if the text around the values of e is not what was stored.
func (r *Reader) CheckText(e *Entry) error {
	if e.Source != nil && e.textSum() != e.Source.Text {
		return r.fail(e.Name, errText)
	}
	return nil
}

// readBack is an entry that has been read to its last value.
type readBack struct {
	*cell
	values  uint64 // their checksum
	err     error
	skipped bool

	packed []byte // its only chunk, fetched ahead
	plain  bool   // libhdf5 is to decode it too
}

// mismatch compares the entry with its own checksums.
func (b *readBack) mismatch() error {
	switch s := b.Source; {
	case s == nil || b.skipped:
	case b.values != s.Values:
		return errValues
	case b.textSum() != s.Text:
		return errText
	}
	return nil
}

func (b *readBack) chunk([]byte, int) ([]byte, error) { return b.packed, nil }

// A batch is large enough to make the trip to the library's thread cheap, and
// small enough to stay in the processor's cache.
const (
	batchEntries = 256
	batchBytes   = 1 << 20
)

// reading is the state that the workers of readBack share, on the library's thread.
type reading struct {
	next    cursor
	fresh   func(*cell) bool
	sampled map[uint64]bool
}

// readBack reads every entry and passes it to judge, one at a time. fresh, if
// set, tells entries that this process has just written.
func (r *Reader) readBack(ctx context.Context, jobs int, fresh func(*cell) bool, judge func(*readBack) error) error {
	shared := &reading{next: r.cursor(Filter{}), fresh: fresh, sampled: map[uint64]bool{}}
	ctx, cancel := context.WithCancelCause(ctx)
	defer cancel(nil)
	var judging sync.Mutex
	// One worker more than CPUs, since one is always waiting for the library or the disk.
	_ = parallel.Each(jobs+1, jobs+1, func(int) error {
		u := r.unpackers.Get()
		defer r.unpackers.Put(u)
		var batch []readBack
		var chunks []byte
		for ctx.Err() == nil {
			if batch, chunks = shared.fetch(batch[:0], chunks[:0]); len(batch) == 0 {
				break
			}
			for i := range batch {
				batch[i].finish(ctx, u)
			}
			judging.Lock()
			for i := 0; i < len(batch) && ctx.Err() == nil; i++ {
				if err := judge(&batch[i]); err != nil {
					cancel(err)
				}
			}
			judging.Unlock()
		}
		return nil
	})
	return context.Cause(ctx)
}

// fetch does the library's share for a batch. An entry that needs the library
// again stays open, and ends the batch if it is large.
func (s *reading) fetch(batch []readBack, chunks []byte) ([]readBack, []byte) {
	_ = libhdf5.Do(func() error {
		for size := 0; len(batch) < batchEntries && size < batchBytes; {
			c, err := s.next()
			if c == nil {
				break
			}
			b := readBack{cell: c, err: err}
			// In a draft, what somebody added has been compared byte for byte.
			if b.skipped = s.fresh != nil && c.Filename == "" && c.Source == nil; err == nil && c.Kind != Other && !b.skipped {
				chunks, b.err = s.prefetch(&b, chunks)
			}
			batch, size = append(batch, b), size+c.textSize()+c.Rows*c.RowSize()
		}
		return nil
	})
	return batch, chunks
}

func (s *reading) prefetch(b *readBack, chunks []byte) ([]byte, error) {
	// Our codec must not be its own judge, so libhdf5 decodes one of each sort too.
	shape := b.chunkShape()
	sort := digest(b.Type, shape, nil, false)
	b.plain = !s.sampled[sort]
	if b.layout == nil && !b.plain && s.fresh != nil && s.fresh(b.cell) {
		// Asking costs as much as reading the chunk, and the header has its own checksum.
		b.layout = &libhdf5.Layout{Chunk: shape, Standard: shape != nil, Readable: true}
	}
	if err := b.loadLayout(); err != nil || !b.direct() {
		b.plain = true
		return chunks, err
	}
	s.sampled[sort] = true
	if b.plain || b.chunks() > 1 {
		return chunks, nil
	}
	start := len(chunks)
	chunks, err := b.cell.chunk(slices.Grow(chunks, max(0, batchBytes+batchBytes/8-start)), 0)
	b.packed = chunks[start:]
	b.close()
	return chunks, err
}

func (b *readBack) finish(ctx context.Context, u *unpacker) {
	defer b.close()
	add := func(rows []byte) error {
		_, _ = u.hash.Write(rows)
		return ctx.Err()
	}
	sum := func(err error) uint64 {
		b.err = errors.Join(b.err, err)
		defer u.hash.Reset()
		return u.hash.Sum64()
	}
	u.hash.Reset()
	switch {
	case b.err != nil || b.skipped:
	case b.packed != nil:
		b.values = sum(u.readChunks(b.Entry, b, add))
	case b.Kind == Other:
		b.values = sum(b.dump(func(data []byte) { _ = add(data) }))
	case !b.layout.Readable:
		b.skipped = true
	case !b.direct():
		b.values = sum(u.readPlain(b.cell, add))
	default:
		b.values = sum(u.readChunks(b.Entry, b.cell, add))
		if b.plain && b.err == nil && sum(u.readPlain(b.cell, add)) != b.values && b.err == nil {
			b.err = &damage{errors.New("libhdf5 decodes it differently")}
		}
	}
}

// dump reads a dataset that is no table.
func (b *readBack) dump(emit func([]byte)) error {
	if err := b.loadLayout(); err != nil || !b.layout.Readable {
		b.skipped = err == nil
		return err
	}
	ok, err := b.dataset.Dump(emit)
	b.skipped = !ok && err == nil
	return err
}
