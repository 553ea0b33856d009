package commit

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"io"
	"slices"
	"sync"
	"syscall"

	"github.com/dustin/go-humanize"

	"github.com/collecth5/collect-h5/internal/sys/fsys"
)

// This file is for drafts that begin as a copy of the old version.

// copyStep is small enough for the processor's cache.
const copyStep = 128 << 10

// copyOld fills f, the empty file at path, with the old version.
func copyOld(files fsys.FS, path string, f fsys.File, old *Published) error {
	size := old.Info.Size
	if fsys.Clone(f, old) {
		return nil
	}
	if free, known := fsys.Free(f); known && free < size {
		return fmt.Errorf("adding to it takes a copy of %s, and only %s are free: %w",
			humanize.Bytes(uint64(size)), humanize.Bytes(uint64(free)), syscall.ENOSPC)
	}
	if !fsys.IsOnLocalDisk(f) { // A server may be able to copy by itself.
		return fsys.Copy(f, old, size)
	}
	to := newTailWriter(files, path, f)
	err := copyByHand(to, old, size)
	return cmp.Or(err, to.drain())
}

func copyByHand(to *tailWriter, old io.ReaderAt, size int64) error {
	buf := make([]byte, copyStep)
	for to.size() < size {
		piece := buf[:min(copyStep, size-to.size())]
		_, err := old.ReadAt(piece, to.size())
		if errors.Is(err, io.EOF) {
			return errors.New("another program shortened it during this job; run again")
		}
		if err != nil {
			return err
		}
		if err := to.writeAt(piece, to.size()); err != nil {
			return err
		}
	}
	return nil
}

type span struct{ start, end int64 }

// untouched returns what is left of the first size bytes without the touched ones, in order.
func untouched(size int64, touched []span) (left []span) {
	slices.SortFunc(touched, func(a, b span) int { return cmp.Compare(a.start, b.start) })
	var at int64
	for _, t := range append(touched, span{size, size}) {
		if at < t.start {
			left = append(left, span{at, t.start})
		}
		at = max(at, t.end)
	}
	return left
}

// A copyCheck is a sealed draft that compares itself with the old version, wherever
// that was not written over. That covers whatever it holds, even what no reader of
// ours understands. It keeps step with those who read it, so that storage is read once for both.
type copyCheck struct {
	fsys.File
	old io.ReaderAt

	mu      sync.Mutex
	left    []span // to compare, in order
	reached int64  // all before it has been compared
	was, is [copyStep]byte
	err     error // the first
}

// ReadAt does not fail for a difference, which only finish reports.
func (c *copyCheck) ReadAt(p []byte, off int64) (int, error) {
	n, err := c.File.ReadAt(p, off)
	if len(p) <= smallRead {
		return n, err
	}
	c.mu.Lock()
	defer c.mu.Unlock()
	isLeap := off > c.reached+blocksAhead*blockSize
	if !isLeap {
		c.compareUpTo(off + int64(n))
	}
	return n, err
}

// finish compares what no reader has passed, and reports the first difference of all.
func (c *copyCheck) finish() error {
	c.mu.Lock()
	defer c.mu.Unlock()
	if len(c.left) > 0 {
		c.compareUpTo(c.left[len(c.left)-1].end)
	}
	return c.err
}

// compareUpTo may go a little beyond end.
func (c *copyCheck) compareUpTo(end int64) {
	for c.err == nil && len(c.left) > 0 && c.left[0].start < end {
		next := &c.left[0]
		size := min(copyStep, next.end-next.start)
		c.err = c.compare(next.start, size)
		next.start += size
		if next.start == next.end {
			c.left = c.left[1:]
		}
	}
	c.reached = max(c.reached, end)
}

func (c *copyCheck) compare(off, size int64) error {
	was, is := c.was[:size], c.is[:size]
	if _, err := c.old.ReadAt(was, off); err != nil {
		return err
	}
	if _, err := c.File.ReadAt(is, off); err != nil {
		return err
	}
	if !bytes.Equal(was, is) {
		return fmt.Errorf("verification failed: its copy differs near byte %d", off)
	}
	return nil
}
