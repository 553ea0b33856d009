package fsys

import (
	"strings"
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

// DirectBuffer returns memory to read a file from [OpenDirect] into. It is in
// huge pages where the system has them: a request that is scattered over small
// ones can take five times as long.
func DirectBuffer(size int) []byte {
	buf := make([]byte, size+hugePage)
	buf = buf[-uintptr(unsafe.Pointer(&buf[0]))%hugePage:][:size:size]
	_ = unix.Madvise(buf, unix.MADV_HUGEPAGE)
	return buf
}

func fullSync(fd int) error { return sysSync(fd) }

func fastCopy(dst, src int, size int64) int64 {
	var from, to int64
	for to < size {
		if n, err := unix.CopyFileRange(src, &from, dst, &to, int(min(size-to, 1<<30)), 0); n <= 0 || err != nil {
			break
		}
	}
	return to
}

func copyExtendedAttrs(dst, src int) {
	buf := make([]byte, 64<<10)
	n, err := unix.Flistxattr(src, buf)
	if err != nil {
		return
	}
	for name := range strings.SplitSeq(string(buf[:n]), "\x00") {
		if strings.HasPrefix(name, "user.") || strings.HasPrefix(name, "system.") {
			if n, err := unix.Fgetxattr(src, name, buf); err == nil {
				_ = unix.Fsetxattr(dst, name, buf[:n], 0)
			}
		}
	}
}
