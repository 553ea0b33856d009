// Package fsys is the one way to the file system for everything that reads a
// source, writes an output or deletes, so that tests can fail or slow any call.
package fsys

import (
	"errors"
	"io"
	"io/fs"
	"os"
	"syscall"
)

// FS is a file system. Its errors are *fs.PathError or *os.LinkError.
type FS interface {
	Open(path string, flag int, perm fs.FileMode) (File, error)
	// Stat follows symbolic links. On NFS its answer may be a minute old; see [Fresh].
	Stat(path string) (Info, error)
	// Lstat describes a symbolic link itself.
	Lstat(path string) (Info, error)
	Readlink(path string) (string, error)
	// List calls visit for each entry of a folder, in no particular order.
	List(dir string, visit func(name string, kind fs.FileMode)) error
	Link(from, to string) error
	Rename(from, to string) error
	Remove(path string) error
	// RemoveFolder removes a folder only if it is empty.
	RemoveFolder(path string) error
}

// File is an open file or folder.
type File interface {
	io.ReaderAt
	io.WriterAt
	io.Closer
	Stat() (Info, error)
	Truncate(size int64) error
	Sync() error
	// Fd serves the calls that are only hints or that have a plain fallback.
	Fd() int
}

// ID tells one file from all others that exist at the same time.
type ID struct{ Dev, Ino uint64 }

// Info describes a file. Times are in nanoseconds since 1970.
type Info struct {
	ID
	Size              int64
	Modified, Changed int64
	Mode              uint32 // as in stat(2)
	UID, GID          uint32
	Links             uint32 // how many names it has
}

// IsDir reports whether the file is a folder.
func (i Info) IsDir() bool { return i.Mode&syscall.S_IFMT == syscall.S_IFDIR }

// IsRegular reports whether the file is an ordinary one.
func (i Info) IsRegular() bool { return i.Mode&syscall.S_IFMT == syscall.S_IFREG }

// IsLink reports whether the file is a symbolic link.
func (i Info) IsLink() bool { return i.Mode&syscall.S_IFMT == syscall.S_IFLNK }

// Same reports whether both describe one file, with no sign of a write between them.
func (i Info) Same(j Info) bool { return i.ID == j.ID && i.Size == j.Size && i.Modified == j.Modified }

// SyncDir makes the entries of a folder durable.
func SyncDir(fsys FS, dir string) error {
	f, err := fsys.Open(dir, os.O_RDONLY, 0)
	if err != nil {
		return err
	}
	err = f.Sync()
	if errors.Is(err, syscall.EINVAL) || errors.Is(err, errors.ErrUnsupported) {
		err = nil // some network file systems have nothing to sync for a folder
	}
	return errors.Join(err, f.Close())
}

// Cause strips the operation and path from an error, for messages that name the file themselves.
func Cause(err error) error {
	if e, ok := errors.AsType[*fs.PathError](err); ok {
		return e.Err
	}
	return err
}
