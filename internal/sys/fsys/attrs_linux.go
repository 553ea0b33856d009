package fsys

import (
	"bytes"
	"strings"

	"golang.org/x/sys/unix"
)

// largestAttr is the limit on the value of an extended attribute, and on a file's list of their names.
const largestAttr = 64 << 10

// extendedAttrs returns those that it can read of the attributes whose names start with prefix.
func extendedAttrs(fd int, prefix string) map[string][]byte {
	buf := make([]byte, largestAttr)
	size, err := unix.Flistxattr(fd, buf)
	if err != nil {
		return nil
	}
	attrs := map[string][]byte{}
	for name := range strings.SplitSeq(string(buf[:size]), "\x00") {
		if !strings.HasPrefix(name, prefix) {
			continue
		}
		if size, err := unix.Fgetxattr(fd, name, buf); err == nil {
			attrs[name] = bytes.Clone(buf[:size])
		}
	}
	return attrs
}

// accessListAt returns the POSIX access list of a file, or nil if it has none.
func accessListAt(path string) []byte {
	size, err := unix.Getxattr(path, accessListAttr, nil)
	if err != nil {
		return nil
	}
	list := make([]byte, size)
	_, _ = unix.Getxattr(path, accessListAttr, list) // A list of zeros names nobody.
	return list
}

// dropAccessList removes a file's POSIX access list, if it has one.
func dropAccessList(fd int) error {
	if _, absent := unix.Fgetxattr(fd, accessListAttr, nil); absent != nil {
		return nil //nolint:nilerr // file systems have many errors for having none
	}
	return unix.Fremovexattr(fd, accessListAttr)
}

// CreateStriped creates an empty file that only its owner may open, with the
// Lustre layout of like. It reports false, and creates nothing, if like has none.
func CreateStriped(path string, like File) bool {
	const layoutAttr = "lustre.lov"
	layout := make([]byte, largestAttr)
	size, err := unix.Fgetxattr(like.Fd(), layoutAttr, layout)
	// A file gets its layout for good when it is first opened, so it is made without opening it.
	if err != nil || unix.Mknod(path, unix.S_IFREG|0o600, 0) != nil {
		return false
	}
	_ = unix.Setxattr(path, layoutAttr, layout[:size], 0) // Failing that, it gets its folder's.
	return true
}
