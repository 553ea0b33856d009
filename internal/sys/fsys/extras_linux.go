package fsys

import (
	"unsafe"

	"golang.org/x/sys/unix"
)

// DropCache asks that the next reads of a synced file come from storage.
func DropCache(f File) { _ = unix.Fadvise(f.Fd(), 0, 0, unix.FADV_DONTNEED) }

// ReadAhead says that a file will be read from start to end.
func ReadAhead(f File) { _ = unix.Fadvise(f.Fd(), 0, 0, unix.FADV_SEQUENTIAL) }

// Clone makes the empty file dst share the blocks of src, if the file system can.
func Clone(dst, src File) bool { return unix.IoctlFileClone(dst.Fd(), src.Fd()) == nil }

const (
	directFlag = unix.O_DIRECT
	hugePage   = 2 << 20
)

// IsOnLocalDisk reports whether f is on ext4 or XFS. On a network file system,
// each direct write would wait for the server.
func IsOnLocalDisk(f File) bool {
	var st unix.Statfs_t
	if unix.Fstatfs(f.Fd(), &st) != nil {
		return false
	}
	return st.Type == unix.EXT4_SUPER_MAGIC || st.Type == unix.XFS_SUPER_MAGIC
}

// DirectBuffer returns memory for direct reads and writes. It is in
// huge pages where the system has them: a request that is scattered over small
// ones can take five times as long.
func DirectBuffer(size int) []byte {
	room := make([]byte, size+hugePage)
	toBoundary := -uintptr(unsafe.Pointer(&room[0])) % hugePage
	buf := room[toBoundary:][:size:size]
	_ = unix.Madvise(buf, unix.MADV_HUGEPAGE)
	return buf
}

func fullSync(fd int) error { return sysSync(fd) }

// fastCopy returns how many bytes the kernel or the server has copied.
func fastCopy(dst, src int, size int64) int64 {
	var from, to int64 // the kernel advances both
	for to < size {
		n, err := unix.CopyFileRange(src, &from, dst, &to, int(min(size-to, 1<<30)), 0)
		if n <= 0 || err != nil {
			break
		}
	}
	return to
}
