// Package tarball reads and writes bundles. It reads tar archives, plain or
// compressed with gzip, bzip2, xz or zstd, and zip archives. It writes tar
// archives, plain or compressed with gzip or zstd.
//
// It is meant for programs that delete a bundle once they have read it, so it
// differs from archive/tar in what it calls the end. [Reader.Next] returns
// [io.EOF] only when the archive's end marker was seen, any archives and
// compressed streams that follow were read too, and every checksum held. Until
// then no checksum covers the members that were returned.
package tarball

import (
	"errors"
	"io/fs"
	"time"
)

var (
	// ErrTruncated reports a bundle that ends too early. All that could be
	// decoded was delivered first, but no checksum covers it.
	ErrTruncated = errors.New("the bundle is cut short")

	// ErrCorrupt reports a bundle that is damaged, or is no bundle at all.
	// Members that were delivered earlier may be wrong. If the bundle only needs
	// what cannot be read here, the error also matches [errors.ErrUnsupported].
	ErrCorrupt = errors.New("the bundle is damaged")
)

// Kind tells what sort of thing a member is.
type Kind int

// The kinds of members.
const (
	File     Kind = iota // a regular file, sparse or not
	Dir                  // a folder
	HardLink             // another name for the earlier member named by Link
	Symlink              // a symbolic link to Link
	Other                // a device, a named pipe, or a kind that tar programs do not agree on
)

// String returns the kind in a user's words, such as "hard link".
func (k Kind) String() string {
	switch k {
	case File:
		return "file"
	case Dir:
		return "folder"
	case HardLink:
		return "hard link"
	case Symlink:
		return "symbolic link"
	default:
		return "special file"
	}
}

// A Member describes one entry of a bundle.
type Member struct {
	// Name is what the bundle says. It may be absolute or hold "..",
	// so it must not be used as a path without care. Only in a zip archive
	// from Windows does / take the place of \.
	Name     string
	Kind     Kind
	Link     string // the target of a HardLink or Symlink
	Size     int64  // bytes of content, with the holes of a sparse file
	ModTime  time.Time
	Mode     fs.FileMode // the permission bits
	UID, GID int
}
