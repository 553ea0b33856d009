package commit

import (
	"errors"
	"fmt"
	"io/fs"
	"strings"

	"github.com/collecth5/collect-h5/internal/sys/fsys"
)

// A rename over a file is not always atomic on NFS. While any process on this
// host has that file open, the client makes two calls: it moves the file aside,
// to a name such as .nfs0123, and then renames the other. At the last close it
// deletes what it moved. If the second call fails, or a kill comes between the
// two, the file would be lost.
//
// So we close the old version first. For the case that another program is reading
// it, it also gets a spare name for the time of the rename, from which this job or
// the next can put it back.

// replaceOld gives the sealed draft the name of the old version.
func (d *Draft) replaceOld() error {
	l := d.lock
	if err := d.old.Check(); err != nil {
		return err
	}
	_ = d.old.Close() // It was only read.
	// File systems without hard links do not move files aside either.
	_ = l.fs.Link(l.target, l.sparePath())

	// What fails in the tidying below is left to the next job.
	if err := d.confirm(l.fs.Rename(d.path, l.target)); err != nil {
		l.rescue(d.old.Info)
		_ = l.clearSpare()
		return err
	}
	_ = removeOwn(l.fs, l.target, l.sparePath())
	return nil
}

func (l *Lock) sparePath() string { return fsys.Beside(l.target, prefix(l.target)+spareSuffix) }

// clearSpare removes the spare name, after putting its file back if the target is gone.
func (l *Lock) clearSpare() error {
	// A file system that makes symbolic links in place of hard ones has kept nothing under the spare name.
	if _, err := l.fs.Readlink(l.sparePath()); err == nil {
		return removeOwn(l.fs, l.target, l.sparePath())
	}
	// A link never overwrites, so it does nothing where the target exists.
	err := l.fs.Link(l.sparePath(), l.target)
	switch {
	case err == nil:
		err = fsys.SyncDir(l.fs, fsys.Dir(l.target))
	case errors.Is(err, fs.ErrExist):
		err = nil
	}
	if err != nil {
		return err
	}
	return removeOwn(l.fs, l.target, l.sparePath())
}

// rescue puts back what the NFS client has moved aside in place of old. It is for
// a job that was stalled just before its rename: a successor has cleared its
// spare name, and what was moved is the successor's version.
func (l *Lock) rescue(old fsys.Info) {
	movedAside := fmt.Sprintf(".nfs%016x", old.Ino) // and then a counter
	_ = l.fs.List(fsys.Dir(l.target), func(name string, _ fs.FileMode) {
		if strings.HasPrefix(name, movedAside) {
			_ = l.fs.Link(fsys.Beside(l.target, name), l.target)
		}
	})
}
