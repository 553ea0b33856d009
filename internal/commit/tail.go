package commit

import (
	"cmp"
	"errors"
	"io"

	"github.com/collecth5/collect-h5/internal/sys/fsys"
)

const (
	// A larger tail falls out of the processor's cache, and makes each later write into its pages dearer.
	tailSize = 128 << 10
	syncStep = 8 << 20
)

// tailWriter gathers the writes at the growing end of a file into large aligned
// ones. They go past the page cache while that pays. They are synced in
// the background, so that the last sync is short. Writes further back go straight through.
type tailWriter struct {
	file fsys.File
	base int64  // the bytes before it are in the file, or on their way through the bypass
	tail []byte // these follow; it is flushed when it ends at a multiple of its capacity

	openDirect func() fsys.File // nil once it has been tried
	bypass     *bypass          // nil while all goes through the page cache

	unsynced int64      // bytes for which no sync has been started
	syncing  chan error // the outcome of the latest sync; nil once it is known
}

// newTailWriter takes over f, the file at path.
func newTailWriter(files fsys.FS, path string, f fsys.File) *tailWriter {
	return &tailWriter{
		file:       f,
		tail:       make([]byte, 0, tailSize),
		openDirect: func() fsys.File { return fsys.OpenDirectWriter(files, path, f) },
	}
}

func (w *tailWriter) size() int64 { return w.base + int64(len(w.tail)) }

func (w *tailWriter) writeAt(p []byte, off int64) error {
	if off < w.base {
		if err := w.goBack(); err != nil {
			return err
		}
		n := min(int64(len(p)), w.base-off)
		if _, err := w.file.WriteAt(p[:n], off); err != nil {
			return err
		}
		p = p[n:]
		off += n
	}
	for len(p) > 0 {
		room := int64(cap(w.tail)) - w.base%int64(cap(w.tail))
		start := min(off-w.base, room)
		end := min(start+int64(len(p)), room)
		if had := int64(len(w.tail)); had < end {
			w.tail = w.tail[:end]
			clear(w.tail[had:max(had, start)])
		}
		n := copy(w.tail[start:end], p)
		p = p[n:]
		off += int64(n)
		if end == room {
			if err := w.flushFull(); err != nil {
				return err
			}
		}
	}
	return nil
}

// flushFull writes a tail that has no more room, and chooses the way for the next.
func (w *tailWriter) flushFull() (err error) {
	if w.bypass != nil && len(w.tail) == bypassBlock {
		w.bypass.start(w.base)
		w.base += bypassBlock
		if w.tail, err = w.bypass.emptyBlock(); err != nil {
			return err
		}
		return w.syncInTime(bypassBlock)
	}
	if err := w.flush(); err != nil {
		return err
	}
	// A small file is not worth the memory of a bypass.
	if w.openDirect == nil || w.unsynced < bypassBlock {
		return nil
	}
	w.bypass = openBypass(w.openDirect, w.file)
	w.openDirect = nil
	if w.bypass != nil {
		w.tail, err = w.bypass.emptyBlock()
	}
	return err
}

// flush writes the tail through the page cache.
func (w *tailWriter) flush() error {
	if err := w.bypass.wait(); err != nil || len(w.tail) == 0 {
		return err
	}
	if _, err := w.file.WriteAt(w.tail, w.base); err != nil {
		return err
	}
	written := int64(len(w.tail))
	w.base += written
	w.tail = w.tail[:0]
	return w.syncInTime(written)
}

// syncInTime counts bytes that were written, and starts a sync if enough wait for
// one. Direct writes need that too, since they may only reach the disk's own cache.
func (w *tailWriter) syncInTime(written int64) error {
	w.unsynced += written
	isSyncing := w.syncing != nil && len(w.syncing) == 0
	if w.unsynced < syncStep || isSyncing {
		return nil
	}
	if err := w.waitForSync(); err != nil {
		return err
	}
	done := make(chan error, 1)
	w.unsynced = 0
	w.syncing = done
	go func() { done <- w.file.Sync() }()
	return nil
}

// goBack prepares for a read or write before the tail, and may move the base.
func (w *tailWriter) goBack() error {
	if w.bypass == nil {
		return nil
	}
	if err := w.bypass.wait(); err != nil || w.bypass.paysAfterReturn() {
		return err
	}
	return cmp.Or(w.flush(), w.closeBypass())
}

// closeBypass drops the tail, which is in the memory of the bypass.
func (w *tailWriter) closeBypass() error {
	b := w.bypass
	if b == nil {
		return nil
	}
	w.bypass = nil
	w.tail = make([]byte, 0, tailSize)
	return b.close()
}

// waitForSync ends a sync that is under way. Its failure is final: the system reports one only once.
func (w *tailWriter) waitForSync() error {
	done := w.syncing
	if done == nil {
		return nil
	}
	w.syncing = nil
	return <-done
}

// drain returns once all is in the file, and nothing goes on in the background.
func (w *tailWriter) drain() error { return cmp.Or(w.flush(), w.closeBypass(), w.waitForSync()) }

// finish makes all durable, and closes the file.
func (w *tailWriter) finish() error {
	err := w.drain()
	if err == nil {
		err = w.file.Sync()
	}
	return cmp.Or(err, w.file.Close())
}

// abandon closes the file, whose contents are of no interest.
func (w *tailWriter) abandon() {
	_ = w.closeBypass()
	_ = w.waitForSync()
	_ = w.file.Close()
}

func (w *tailWriter) readAt(p []byte, off int64) (n int, err error) {
	if off < w.base {
		if err := w.goBack(); err != nil {
			return 0, err
		}
		n, err = w.file.ReadAt(p[:min(int64(len(p)), w.base-off)], off)
		if errors.Is(err, io.EOF) {
			return n, io.ErrUnexpectedEOF
		}
		if err != nil {
			return n, err
		}
	}
	if at := off + int64(n) - w.base; at >= 0 && at < int64(len(w.tail)) {
		n += copy(p[n:], w.tail[at:])
	}
	if n < len(p) {
		return n, io.EOF
	}
	return n, nil
}

func (w *tailWriter) truncate(size int64) error {
	if w.base <= size && size <= w.size() {
		w.tail = w.tail[:size-w.base]
		return nil
	}
	if err := w.flush(); err != nil {
		return err
	}
	w.base = size
	return w.file.Truncate(size)
}
