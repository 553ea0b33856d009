package commit

import (
	"errors"
	"fmt"
	"io/fs"

	"github.com/collecth5/collect-h5/internal/sys/fsys"
)

// Published is an open version of a file. While it is open, libhdf5 in other
// programs cannot open the file for writing, where flock works.
type Published struct {
	fsys.File
	Info   fsys.Info
	Path   string
	fs     fsys.FS
	closed bool
}

// Open opens the file at path, or returns nil if there is none.
func Open(files fsys.FS, path string) (*Published, error) {
	f, info, err := fsys.OpenRead(files, path, 0)
	if errors.Is(err, fs.ErrNotExist) {
		return nil, nil
	}
	if err != nil {
		return nil, fmt.Errorf("cannot read %s: %w", path, fsys.Cause(err))
	}
	switch {
	case !info.IsRegular():
		err = fmt.Errorf("%s is not a regular file", path)
	case !fsys.KeepWritersOut(f):
		err = fmt.Errorf("%s is open for writing in another program; close it there and run again", path)
	default:
		return &Published{File: f, Info: info, Path: path, fs: files}, nil
	}
	return nil, errors.Join(err, f.Close())
}

// OpenOutput is [Open] for a file that a job is to write, where an empty one counts
// as none. Such a file only reserves the name, with a mode or a Lustre layout.
func OpenOutput(files fsys.FS, path string) (*Published, error) {
	p, err := Open(files, path)
	if p != nil && p.Info.Size == 0 {
		return nil, p.Close()
	}
	return p, err
}

// CheckWritable fails if the file is write-protected, and so must be neither replaced nor deleted.
func (p *Published) CheckWritable() error {
	if p.Info.IsWriteProtected() {
		return fmt.Errorf("%s is write-protected; chmod u+w allows changing it", p.Path)
	}
	return nil
}

// Close may be called again. Publishing the next version calls it too.
func (p *Published) Close() error {
	if p.closed {
		return nil
	}
	p.closed = true
	return p.File.Close()
}

// MakeDurable syncs the file and drops it from the page cache, so that what
// is read from it next may justify a deletion. Whoever wrote it may have been
// killed before syncing, or never syncs.
func (p *Published) MakeDurable() error {
	err := p.Sync()
	if err == nil {
		fsys.DropCache(p)
		err = fsys.SyncDir(p.fs, fsys.Dir(p.Path))
	}
	return writeError(p.Path, err)
}

// Check confirms that the path still leads to this version, unchanged.
func (p *Published) Check() error {
	now, err := fsys.Fresh(p.fs, p.Path)
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return fmt.Errorf("cannot read %s: %w", p.Path, fsys.Cause(err))
	}
	if !now.Same(p.Info) {
		return fmt.Errorf("%s was changed by another program during this job; run again", p.Path)
	}
	return nil
}
