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
// ones, and syncs them in the background so that the last sync is short.
// Writes further back go straight through.
type tailWriter struct {
	file    fsys.File
	base    int64      // the bytes before it are in the file
	tail    []byte     // and these follow
	synced  int64      // a sync has been started for the bytes before it
	syncing chan error // the outcome of that sync; nil once it is known
}

func (w *tailWriter) size() int64 { return w.base + int64(len(w.tail)) }

func (w *tailWriter) writeAt(p []byte, off int64) error {
	if off < w.base {
		n := min(int64(len(p)), w.base-off)
		if _, err := w.file.WriteAt(p[:n], off); err != nil {
			return err
		}
		p, off = p[n:], off+n
	}
	for len(p) > 0 {
		if w.tail == nil {
			w.tail = make([]byte, 0, tailSize)
		}
		room := tailSize - w.base%tailSize
		start := min(off-w.base, room)
		end := min(start+int64(len(p)), room)
		if had := int64(len(w.tail)); had < end {
			w.tail = w.tail[:end]
			clear(w.tail[had:max(had, start)])
		}
		n := copy(w.tail[start:end], p)
		p, off = p[n:], off+int64(n)
		if end == room {
			if err := w.flush(); err != nil {
				return err
			}
		}
	}
	return nil
}

func (w *tailWriter) flush() error {
	if len(w.tail) == 0 {
		return nil
	}
	if _, err := w.file.WriteAt(w.tail, w.base); err != nil {
		return err
	}
	w.base, w.tail = w.size(), w.tail[:0]
	if w.base-w.synced < syncStep || w.syncing != nil && len(w.syncing) == 0 {
		return nil
	}
	if err := w.wait(); err != nil {
		return err
	}
	done := make(chan error, 1)
	w.synced, w.syncing = w.base, done
	go func() { done <- w.file.Sync() }()
	return nil
}

// wait ends a sync that is under way. Its failure is final: the system reports one only once.
func (w *tailWriter) wait() error {
	done := w.syncing
	w.syncing = nil
	if done == nil {
		return nil
	}
	return <-done
}

// finish makes all durable, and closes the file.
func (w *tailWriter) finish() error {
	err := cmp.Or(w.flush(), w.wait())
	if err == nil {
		err = w.file.Sync()
	}
	return cmp.Or(err, w.file.Close())
}

// abandon closes the file, whose contents are of no interest.
func (w *tailWriter) abandon() {
	_ = w.wait()
	_ = w.file.Close()
}

func (w *tailWriter) readAt(p []byte, off int64) (n int, err error) {
	if off < w.base {
		if n, err = w.file.ReadAt(p[:min(int64(len(p)), w.base-off)], off); errors.Is(err, io.EOF) {
			return n, io.ErrUnexpectedEOF
		} else if err != nil {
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
	if err := w.flush(); err != nil {
		return err
	}
	w.base = size
	return w.file.Truncate(size)
}
