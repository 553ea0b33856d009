package fsys

import (
	"errors"
	"io"
	"io/fs"
	"os"

	"golang.org/x/sys/unix"
)

// OS is the real file system. Its files are bare descriptors: an os.File costs
// several more system calls to open, which shows with small inputs.
type OS struct{}

// Open implements [FS].
func (OS) Open(path string, flag int, perm fs.FileMode) (File, error) {
	f := &osFile{path: path, direct: flag&directFlag != 0}
	err := call("open", path, func() (err error) {
		f.fd, err = sysOpen(path, flag|unix.O_CLOEXEC, uint32(perm))
		return err
	})
	if err != nil {
		return nil, err
	}
	return f, nil
}

// Stat implements [FS].
func (OS) Stat(path string) (Info, error) {
	var st unix.Stat_t
	err := call("stat", path, func() error { return unix.Stat(path, &st) })
	return infoOf(&st), err
}

// Lstat implements [FS].
func (OS) Lstat(path string) (Info, error) {
	var st unix.Stat_t
	err := call("stat", path, func() error { return unix.Lstat(path, &st) })
	return infoOf(&st), err
}

// Readlink implements [FS].
func (OS) Readlink(path string) (string, error) { return os.Readlink(path) }

// List implements [FS].
func (OS) List(dir string, visit func(name string, kind fs.FileMode)) error {
	f, err := os.OpenFile(dir, os.O_RDONLY|unix.O_DIRECTORY, 0)
	if err != nil {
		return err
	}
	defer f.Close() //nolint:errcheck // only read
	for {
		entries, err := f.ReadDir(1024)
		for _, e := range entries {
			visit(e.Name(), e.Type())
		}
		if errors.Is(err, io.EOF) {
			return nil
		}
		if err != nil {
			return err
		}
	}
}

// Link implements [FS].
func (OS) Link(from, to string) error { return os.Link(from, to) }

// Rename implements [FS].
func (OS) Rename(from, to string) error { return os.Rename(from, to) }

// Remove implements [FS]. It never removes a folder.
func (OS) Remove(path string) error {
	return call("delete", path, func() error { return sysUnlink(path) })
}

// RemoveFolder implements [FS].
func (OS) RemoveFolder(path string) error {
	return call("delete", path, func() error { return unix.Rmdir(path) })
}

// WriteAside writes a file that can be made again, such as a list or a figure,
// and may be a pipe. Opening /dev/stdout anew would empty the job's log.
func WriteAside(path string, content []byte) error {
	if stream := standardStream(path); stream != nil {
		_, err := stream.Write(content)
		return err
	}
	return os.WriteFile(path, content, 0o666)
}

// StandardStreams returns the files that standard output and standard error lead to.
func StandardStreams() (ids []ID) {
	for _, fd := range []int{unix.Stdout, unix.Stderr} {
		var st unix.Stat_t
		if unix.Fstat(fd, &st) == nil {
			ids = append(ids, infoOf(&st).ID)
		}
	}
	return ids
}

// standardStream returns standard output or standard error if path leads to it, or else nil.
func standardStream(path string) *os.File {
	info, err := os.Stat(path)
	if err != nil {
		return nil
	}
	for _, stream := range []*os.File{os.Stdout, os.Stderr} {
		if open, err := stream.Stat(); err == nil && os.SameFile(info, open) {
			return stream
		}
	}
	return nil
}

type osFile struct {
	fd     int
	path   string
	direct bool // it reads and writes past the page cache
}

func (f *osFile) Fd() int { return f.fd }

func (f *osFile) ReadAt(p []byte, off int64) (int, error) { return f.readAtLeast(p, off, len(p)) }

// readAtLeast reads into p until it has the least number of bytes, or the file ends.
func (f *osFile) readAtLeast(p []byte, off int64, least int) (int, error) {
	read := sysRead
	if f.direct {
		read = sysDirectRead
	}
	done := 0
	for done < least {
		n, err := read(f.fd, p[done:], off+int64(done))
		switch {
		case errors.Is(err, unix.EINTR):
			continue
		case err != nil:
			return done, &fs.PathError{Op: "read", Path: f.path, Err: err}
		case n == 0:
			return done, io.EOF
		}
		done += n
	}
	return done, nil
}

func (f *osFile) WriteAt(p []byte, off int64) (int, error) {
	write := unix.Pwrite
	if f.direct {
		write = sysDirectWrite
	}
	done := 0
	for done < len(p) {
		n, err := write(f.fd, p[done:], off+int64(done))
		switch {
		case errors.Is(err, unix.EINTR):
			continue
		case err != nil:
			return done, &fs.PathError{Op: "write", Path: f.path, Err: err}
		case n == 0:
			return done, io.ErrShortWrite
		}
		done += n
	}
	return done, nil
}

func (f *osFile) Stat() (Info, error) {
	var st unix.Stat_t
	err := call("stat", f.path, func() error { return sysStat(f.fd, &st) })
	return infoOf(&st), err
}

func (f *osFile) Truncate(size int64) error {
	return call("write", f.path, func() error { return unix.Ftruncate(f.fd, size) })
}

func (f *osFile) Sync() error {
	return call("sync", f.path, func() error { return fullSync(f.fd) })
}

// Close is never retried: the descriptor is gone even after an error.
func (f *osFile) Close() error {
	err := sysClose(f.fd)
	f.fd = -1
	if err != nil {
		return &fs.PathError{Op: "close", Path: f.path, Err: err}
	}
	return nil
}

// call repeats a system call that a signal interrupted, and says in an error what it was for.
func call(op, path string, syscall func() error) error {
	for {
		err := syscall()
		if err == nil {
			return nil
		}
		if !errors.Is(err, unix.EINTR) {
			return &fs.PathError{Op: op, Path: path, Err: err}
		}
	}
}

//nolint:unconvert // the field types differ between systems
func infoOf(st *unix.Stat_t) Info {
	return Info{
		ID:   ID{Dev: uint64(st.Dev), Ino: st.Ino},
		Size: st.Size, Modified: st.Mtim.Nano(), Changed: st.Ctim.Nano(),
		Mode: uint32(st.Mode), UID: st.Uid, GID: st.Gid, Links: uint32(st.Nlink),
	}
}
