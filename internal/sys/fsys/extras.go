package fsys

import (
	"errors"
	"io"
	"os"

	"golang.org/x/sys/unix"
)

// Copy fills the empty file dst with the size bytes of src: inside the kernel
// or on the server where the file system can, and otherwise by hand.
func Copy(dst, src File, size int64) error {
	done := fastCopy(dst.Fd(), src.Fd(), size)
	if done == size {
		return nil
	}
	// Whatever stopped the fast way shows again here, if it is real.
	rest := io.NewSectionReader(src, done, size-done)
	_, err := io.CopyBuffer(io.NewOffsetWriter(dst, done), rest, make([]byte, 1<<20))
	return err
}

// OpenDirect opens the file that like describes for reads that pass the page
// cache by. Each must be of whole pages, into a [DirectBuffer]. It returns nil
// if the file system cannot do that, or path now leads to something else.
func OpenDirect(fsys FS, path string, like Info) File {
	if directFlag == 0 {
		return nil
	}
	f, info, err := OpenRead(fsys, path, directFlag)
	if err == nil && !info.Same(like) {
		_ = f.Close()
		return nil
	}
	return f
}

// OpenDirectWriter opens f, which is at path, once more for writes that pass the
// page cache by. Each must be of whole pages, from a [DirectBuffer]. It returns
// nil unless that is known to pay on this file system.
func OpenDirectWriter(fsys FS, path string, f File) File {
	if !IsOnLocalDisk(f) {
		return nil
	}
	direct, err := fsys.Open(path, os.O_WRONLY|unix.O_NONBLOCK|directFlag, 0)
	if err != nil {
		return nil
	}
	want, wantErr := f.Stat()
	got, gotErr := direct.Stat()
	if wantErr != nil || gotErr != nil || got.ID != want.ID {
		_ = direct.Close() // Nothing was written.
		return nil
	}
	return direct
}

// Free returns the bytes that f's file system has left for this user, if it
// says. Quotas are not counted.
func Free(f File) (int64, bool) {
	var st unix.Statfs_t
	if unix.Fstatfs(f.Fd(), &st) != nil || st.Blocks == 0 {
		return 0, false
	}
	return int64(st.Bavail) * int64(st.Bsize), true //nolint:unconvert // the field types differ between systems
}

// KeepWritersOut takes the shared lock that libhdf5 respects, until f is
// closed. It reports false if another program is known to have the file open
// for writing. Where the system cannot tell, it reports true.
func KeepWritersOut(f File) bool {
	err := unix.Flock(f.Fd(), unix.LOCK_SH|unix.LOCK_NB)
	if errors.Is(err, unix.EWOULDBLOCK) {
		return false
	}
	var st unix.Stat_t
	return unix.Fstat(f.Fd(), &st) != nil || WritersOf(f, infoOf(&st)) != SomeWriter
}
