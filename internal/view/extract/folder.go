package extract

import (
	"crypto/rand"
	"errors"
	"io/fs"
	"os"
	"time"

	"golang.org/x/sys/unix"
)

// A folder is an open directory below the root. A small file costs little more than
// its system calls, so these go straight to the descriptor: six for each file,
// however deep it lies. They take plain names and follow no link, so they stay in it.
type folder struct {
	path string // from the root
	dir  *os.File
	fd   int
}

// enter makes f the folder at path, which it creates if need be.
func (f *folder) enter(root *os.Root, made *madeFolders, path string) error {
	if f.dir != nil && f.path == path {
		return nil
	}
	f.close()
	const flags = os.O_RDONLY | unix.O_DIRECTORY
	dir, err := root.OpenFile(path, flags, 0)
	if errors.Is(err, fs.ErrNotExist) {
		if err := made.make(root, path); err != nil {
			return err
		}
		dir, err = root.OpenFile(path, flags, 0)
	}
	if err != nil {
		return err
	}
	*f = folder{path: path, dir: dir, fd: int(dir.Fd())}
	return nil
}

func (f *folder) close() {
	if f.dir != nil {
		_ = f.dir.Close() // It was only read.
		f.dir = nil
	}
}

// lookUp returns nil if anything has that name.
func (f *folder) lookUp(name string) error {
	var stat unix.Stat_t
	return retry(func() error { return unix.Fstatat(f.fd, name, &stat, unix.AT_SYMLINK_NOFOLLOW) })
}

// A tempFile is a file that has no proper name yet.
type tempFile struct {
	folder *folder
	name   string // "" once it is gone
	fd     int
}

func (f *folder) createTemp(permissions uint32) (*tempFile, error) {
	t := &tempFile{folder: f, name: ".collect-h5-" + rand.Text()[:12] + ".tmp"}
	err := retry(func() (err error) {
		t.fd, err = unix.Openat(f.fd, t.name, unix.O_WRONLY|unix.O_CREAT|unix.O_EXCL|unix.O_CLOEXEC, permissions)
		return err
	})
	return t, err
}

func (t *tempFile) Write(p []byte) (written int, err error) {
	for written < len(p) {
		n, err := unix.Write(t.fd, p[written:])
		if errors.Is(err, unix.EINTR) {
			continue
		}
		if err != nil {
			return written, err
		}
		written += n
	}
	return written, nil
}

func (t *tempFile) setPermissions(permissions uint32) error {
	return retry(func() error { return unix.Fchmod(t.fd, permissions) })
}

func (t *tempFile) close() error { return unix.Close(t.fd) }

// setModified takes nanoseconds since 1970.
func (f *folder) setModified(name string, nanoseconds int64) error {
	times := []unix.Timespec{unix.NsecToTimespec(time.Now().UnixNano()), unix.NsecToTimespec(nanoseconds)}
	return retry(func() error { return unix.UtimesNanoAt(f.fd, name, times, unix.AT_SYMLINK_NOFOLLOW) })
}

// publish gives the file its name, unless something else has that. Not every file
// system can rename without replacing, and not every one has hard links.
func (t *tempFile) publish(name string) error {
	dir := t.folder.fd
	if renameUnlessTaken(dir, t.name, name) == nil {
		t.name = ""
		return nil
	}
	if unix.Linkat(dir, t.name, dir, name, 0) == nil {
		return nil
	}
	err := t.folder.lookUp(name)
	if err == nil {
		return ErrInTheWay
	}
	if !errors.Is(err, fs.ErrNotExist) {
		return err
	}
	return retry(func() error { return unix.Renameat(dir, t.name, dir, name) })
}

// discard removes the temporary name, if it is still there.
func (t *tempFile) discard() {
	if t.name != "" {
		_ = retry(func() error { return unix.Unlinkat(t.folder.fd, t.name, 0) })
	}
}

// retry repeats a system call that a signal has interrupted.
func retry(call func() error) error {
	for {
		if err := call(); !errors.Is(err, unix.EINTR) {
			return err
		}
	}
}
