package commit

import (
	"errors"
	"fmt"
	"io"
	"io/fs"
	"syscall"

	"github.com/collecth5/collect-h5/internal/sys/fsys"
)

// Draft is the next version of a locked file, under a temporary name. Fill it,
// hand it to a [Publication], and in any case Close it.
type Draft struct {
	lock      *Lock
	path      string      // "" once there is nothing to remove
	old       *Published  // whose place it takes; nil if the name is free
	isNew     bool        // old is nil, or is an empty file that the draft itself has opened
	isCopy    bool        // it began as a copy of old
	rights    fsys.Rights // that it gets unless it holds something private
	narrowing *Narrowing  // nil unless it has fewer than an old version had
	out       *tailWriter // nil once sealed
	sealed    fsys.File
	info      fsys.Info // when sealed
	touched   []span    // of the old version
}

// NewDraft starts the next version of the locked file: a copy of old, or an empty
// file if old is nil, which can then be published only where [OpenOutput] finds none.
func (l *Lock) NewDraft(old *Published) (*Draft, error) { return l.newDraft(old, old != nil) }

// NewEmptyDraft starts a next version that has nothing of old but its access rights and its layout.
func (l *Lock) NewEmptyDraft(old *Published) (*Draft, error) { return l.newDraft(old, false) }

func (l *Lock) newDraft(old *Published, isCopy bool) (*Draft, error) {
	d := &Draft{lock: l, old: old, isNew: old == nil, isCopy: isCopy}
	if err := d.begin(); err != nil {
		d.Close()
		return nil, err
	}
	return d, nil
}

func (d *Draft) begin() error {
	l := d.lock
	if err := d.findOld(); err != nil {
		return err
	}
	f, path, err := createTemp(l.fs, l.target, d.old)
	if err != nil {
		return writeError(l.target, err)
	}
	d.path = path
	d.out = newTailWriter(l.fs, path, f)
	// The lock is confirmed only now that the draft exists; the package comment says why.
	if err := l.Check(); err != nil {
		return err
	}
	if d.old == nil {
		d.rights, err = fsys.UsualRights(path, f, l.usual)
	} else {
		d.rights, err = fsys.TakeAfter(f, d.old, d.old.Info)
	}
	if err == nil && d.isCopy {
		d.out.base = d.old.Info.Size
		err = copyOld(l.fs, path, f, d.old)
	}
	return d.fail(err)
}

// findOld looks for an empty file in the place of a new one, and fails if the draft may not replace what is there.
func (d *Draft) findOld() (err error) {
	if d.isNew {
		if d.old, err = Open(d.lock.fs, d.lock.target); d.old == nil {
			return err
		}
		if d.old.Info.Size > 0 {
			return d.fail(errCreated)
		}
		// The lock may be from AcquireNew, which does not allow for replacing.
		if err := d.lock.removeDrafts(""); err != nil {
			return d.fail(err)
		}
	}
	return d.old.CheckWritable()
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
func (d *Draft) Size() int64 {
	if d.out == nil { // It has been sealed.
		return d.info.Size
	}
	return d.out.size()
}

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

// ReadAt implements [io.ReaderAt], for use before publishing.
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
	if d.isCopy && start < min(end, d.old.Info.Size) {
		d.touched = append(d.touched, span{start, min(end, d.old.Info.Size)})
	}
}

// grant gives the complete draft its rights. An old version keeps its own, which
// its owner may have widened on purpose, unless what is added was made private on
// purpose too.
func (d *Draft) grant(audience fsys.Audience) error {
	rights := d.rights
	if d.isNew || audience.IsDeliberate(d.lock.usual) {
		rights = rights.Within(audience)
	}
	if !d.isNew && rights.Mode() != d.rights.Mode() {
		d.narrowing = &Narrowing{Path: d.old.Path, From: d.rights.Mode(), To: rights.Mode()}
	}
	return d.fail(rights.Grant(d.out.file))
}

// seal syncs and closes the draft, drops it from the page cache and opens it
// again, so that what is verified is what storage really holds.
func (d *Draft) seal() (err error) {
	out := d.out
	d.out = nil
	if err := out.finish(); err != nil {
		return d.fail(err)
	}
	if d.sealed, d.info, err = fsys.OpenRead(d.lock.fs, d.path, 0); err != nil {
		return d.fail(err)
	}
	fsys.DropCache(d.sealed)
	fsys.ReadAhead(d.sealed)
	if d.info.Size != out.size() {
		return d.fail(fmt.Errorf("%d bytes were written, but %d arrived", out.size(), d.info.Size))
	}
	return nil
}

// Close removes the temporary name. If that fails, the next job does it.
func (d *Draft) Close() {
	if d.out != nil {
		d.out.abandon()
		d.out = nil
	}
	if d.isNew && d.old != nil {
		_ = d.old.Close() // It was only read.
	}
	_ = d.dropName()
}

// dropName closes the sealed file first, or an NFS client would only hide it under another name.
func (d *Draft) dropName() error {
	if d.sealed != nil {
		_ = d.sealed.Close() // It was only read.
		d.sealed = nil
	}
	if d.path == "" {
		return nil
	}
	err := removeOwn(d.lock.fs, d.lock.target, d.path)
	if err == nil {
		d.path = ""
	}
	return err
}
