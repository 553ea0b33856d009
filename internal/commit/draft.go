package commit

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"slices"
	"syscall"

	"github.com/dustin/go-humanize"

	"github.com/collecth5/collect-h5/internal/sys/fsys"
)

// Draft is the next version of a locked file, under a temporary name. Fill it,
// call Seal, check what Seal returns, call Publish, and in any case Close.
type Draft struct {
	lock    *Lock
	path    string // "" once there is nothing to remove
	old     *Published
	out     *tailWriter // nil once sealed
	sealed  fsys.File
	info    fsys.Info // when sealed
	touched []span    // of the old version
}

type span struct{ start, end int64 }

// NewDraft starts the next version of the locked file: a copy of old, or an
// empty file if old is nil, which can then be published only if none exists.
func (l *Lock) NewDraft(old *Published) (*Draft, error) {
	perm := fs.FileMode(0o666)
	if old != nil {
		perm = 0o600 // until it has the old group
	}
	f, path, err := createTemp(l.fs, l.target, perm)
	if err != nil {
		return nil, writeError(l.target, err)
	}
	d := &Draft{lock: l, path: path, old: old, out: &tailWriter{file: f}}
	if err = l.Check(); err == nil && old != nil {
		d.out.base = old.Info.Size
		err = d.fail(copyOld(f, old))
	}
	if err != nil {
		d.Close()
		return nil, err
	}
	return d, nil
}

func copyOld(f fsys.File, old *Published) error {
	if !fsys.Clone(f, old) {
		if free, known := fsys.Free(f); known && free < old.Info.Size {
			return fmt.Errorf("adding to it takes a copy of %s, and only %s are free: %w",
				humanize.Bytes(uint64(old.Info.Size)), humanize.Bytes(uint64(free)), syscall.ENOSPC)
		}
		if err := fsys.Copy(f, old, old.Info.Size); err != nil {
			return err
		}
	}
	return fsys.CopyAccess(f, old, old.Info)
}

// fail blames a lost lock, if that is why the draft went missing.
func (d *Draft) fail(err error) error {
	if errors.Is(err, fs.ErrNotExist) || errors.Is(err, syscall.ESTALE) {
		if lost := d.lock.Check(); lost != nil {
			return lost
		}
	}
	return writeError(d.lock.target, err)
}

// Size returns the bytes written so far, with those of the old version.
func (d *Draft) Size() int64 { return d.out.size() }

// Write appends to the draft.
func (d *Draft) Write(p []byte) (int, error) { return d.WriteAt(p, d.Size()) }

// WriteAt implements [io.WriterAt].
func (d *Draft) WriteAt(p []byte, off int64) (int, error) {
	d.touch(off, off+int64(len(p)))
	if err := d.out.writeAt(p, off); err != nil {
		return 0, d.fail(err)
	}
	return len(p), nil
}

// ReadAt implements [io.ReaderAt], for use before Seal.
func (d *Draft) ReadAt(p []byte, off int64) (int, error) {
	n, err := d.out.readAt(p, off)
	if errors.Is(err, io.EOF) {
		return n, io.EOF
	}
	return n, d.fail(err)
}

// Truncate sets the size of the draft.
func (d *Draft) Truncate(size int64) error {
	d.touch(size, d.Size())
	return d.fail(d.out.truncate(size))
}

func (d *Draft) touch(start, end int64) {
	if d.old != nil && start < min(end, d.old.Info.Size) {
		d.touched = append(d.touched, span{start, min(end, d.old.Info.Size)})
	}
}

// Seal syncs and closes the draft, drops it from the page cache and opens it
// again, so that the caller checks what storage really holds. It has itself
// compared the parts of the old version that were not written over.
func (d *Draft) Seal() (r fsys.File, size int64, err error) {
	out := d.out
	d.out = nil
	if err = out.finish(); err != nil {
		return nil, 0, d.fail(err)
	}
	if d.sealed, d.info, err = fsys.OpenRead(d.lock.fs, d.path, 0); err != nil {
		return nil, 0, d.fail(err)
	}
	fsys.DropCache(d.sealed)
	fsys.ReadAhead(d.sealed)
	if d.info.Size != out.size() {
		return nil, 0, d.fail(fmt.Errorf("%d bytes were written, but %d arrived", out.size(), d.info.Size))
	}
	if d.old == nil {
		d.sealed = reread(d.lock.fs, d.path, d.sealed, d.info)
	} else if err := d.compareUntouched(); err != nil {
		return nil, 0, cmp.Or(d.old.Check(), d.fail(err))
	}
	return d.sealed, d.info.Size, nil
}

// compareUntouched vouches for whatever the old version holds, even what no
// reader of ours understands.
func (d *Draft) compareUntouched() error {
	const step = 1 << 20
	slices.SortFunc(d.touched, func(a, b span) int { return cmp.Compare(a.start, b.start) })
	was, is := make([]byte, step), make([]byte, step)
	var at int64
	for _, skip := range append(d.touched, span{d.old.Info.Size, d.old.Info.Size}) {
		for ; at < skip.start; at += min(step, skip.start-at) {
			n := min(step, skip.start-at)
			if _, err := d.old.ReadAt(was[:n], at); err != nil {
				return err
			}
			if _, err := d.sealed.ReadAt(is[:n], at); err != nil {
				return err
			}
			if !bytes.Equal(was[:n], is[:n]) {
				return fmt.Errorf("verification failed: its copy differs near byte %d", at)
			}
		}
		at = max(at, skip.end)
	}
	return nil
}

// Publish gives the sealed draft the target's name, durably.
func (d *Draft) Publish() error {
	files, target := d.lock.fs, d.lock.target
	if err := d.lock.Check(); err != nil {
		return err
	}
	var err error
	if d.old == nil {
		err = d.claimName()
	} else if err = d.old.Check(); err != nil {
		return err
	} else {
		err = files.Rename(d.path, target)
	}
	// Ask the file system what happened: on NFS a call that reports failure may have worked.
	if now, statErr := fsys.Fresh(files, target); statErr != nil || !now.Same(d.info) {
		if errors.Is(err, fs.ErrExist) {
			err = errors.New("another program created it during this run; run again")
		}
		return d.fail(cmp.Or(err, statErr, errors.New("another program replaced it during this run; run again")))
	}
	if d.old != nil {
		d.path = ""
	}
	return d.fail(fsys.SyncDir(files, fsys.Dir(target)))
}

// claimName publishes without overwriting. Network file systems have no rename
// that promises that, but a link does.
func (d *Draft) claimName() error {
	files, target := d.lock.fs, d.lock.target
	err := files.Link(d.path, target)
	if !errors.Is(err, syscall.EPERM) && !errors.Is(err, errors.ErrUnsupported) && !errors.Is(err, syscall.EXDEV) {
		return err
	}
	// There are no hard links here, so the lock must do.
	if _, err := fsys.Fresh(files, target); !errors.Is(err, fs.ErrNotExist) {
		return cmp.Or(err, fs.ErrExist)
	}
	return files.Rename(d.path, target)
}

// Close removes the temporary name. If that fails, the next run does it.
func (d *Draft) Close() {
	if d.out != nil {
		_, _ = d.out.wait(), d.out.file.Close()
	}
	if d.sealed != nil {
		_ = d.sealed.Close()
	}
	if d.path != "" {
		_ = d.lock.fs.Remove(d.path)
	}
	d.out, d.sealed, d.path = nil, nil, ""
}
