package fsys

import (
	"errors"
	"io"
	"io/fs"
	"math"
	"os"
	"slices"
	"syscall"

	"golang.org/x/sys/unix"
)

// OpenRead opens a file for reading and describes it. It does not wait for the
// other end of a named pipe. It and its reads do wait for a regular file: for one
// that the site has moved to tape, and for the holder of a lease, such as a Samba
// or NFS server, to write back what its client has cached.
func OpenRead(fsys FS, path string, flag int) (File, Info, error) {
	f, err := fsys.Open(path, os.O_RDONLY|syscall.O_NONBLOCK|flag, 0)
	if errors.Is(err, syscall.EAGAIN) { // No pipe gives this answer.
		f, err = fsys.Open(path, os.O_RDONLY|flag, 0)
	}
	if err != nil {
		return nil, Info{}, err
	}
	info, err := f.Stat()
	if err != nil {
		_ = f.Close()
		return nil, Info{}, err
	}
	if info.IsRegular() {
		_, _ = unix.FcntlInt(uintptr(f.Fd()), unix.F_SETFL, flag) // If O_NONBLOCK stays, a read that it spoils says so.
	}
	return f, info, nil
}

// RefreshNames makes an NFS client ask the server whether the folder of path has
// changed. Until then it believes for up to a minute that a name still leads to
// the same file, even though it asks about that file at each open.
func RefreshNames(fsys FS, path string) error {
	dir, err := fsys.Open(Dir(path), os.O_RDONLY|syscall.O_DIRECTORY, 0)
	if errors.Is(err, fs.ErrPermission) {
		return nil // a folder may be usable and not readable
	}
	if err != nil {
		return err
	}
	return dir.Close()
}

// Fresh describes the file that path leads to now, past the caches of an NFS client.
func Fresh(fsys FS, path string) (Info, error) {
	if err := RefreshNames(fsys, path); err != nil {
		return Info{}, err
	}
	f, info, err := OpenRead(fsys, path, 0)
	if err != nil {
		return Info{}, err
	}
	return info, f.Close()
}

// Reader reads f from its start to its end.
func Reader(f io.ReaderAt) io.Reader { return io.NewSectionReader(f, 0, math.MaxInt64) }

// ErrLonger means that a file holds more bytes than its [Info] says.
var ErrLonger = errors.New("it grew while it was read")

// ReadWhole returns the content of f, which info describes, in buf if that has
// room for one byte more. It normally takes one system call. The content is
// shorter than info says if the file has shrunk. If it has grown, the error is
// [ErrLonger].
func ReadWhole(f File, info Info, buf []byte) ([]byte, error) {
	size := int(info.Size)
	buf = slices.Grow(buf[:0], size+1)[:size+1]

	// A read that asks for one byte more, and stops at the known size, has met the end.
	var n int
	var err error
	if plain, ok := f.(*osFile); ok {
		n, err = plain.readAtLeast(buf, 0, max(size, 1))
	} else {
		n, err = f.ReadAt(buf, 0)
	}
	switch {
	case err != nil && !errors.Is(err, io.EOF):
		return nil, err
	case n > size:
		return nil, ErrLonger
	}
	return buf[:n], nil
}
