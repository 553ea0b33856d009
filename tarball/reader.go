package tarball

import (
	"errors"
	"io"
	"io/fs"
)

// A Reader reads the members of a bundle in order. It holds about a megabyte,
// whatever the size of the bundle; for xz and zstd also the window that they
// were made with, and for zip the list of members.
type Reader struct {
	archive archive
	last    string // the name of the latest member
	err     error  // what all further calls return
}

// An archive is the part of a Reader that knows tar or zip. Its errors are
// those that [explain] takes.
type archive interface {
	// next returns io.EOF only if all of the bundle was sound.
	next() (*Member, error)
	io.Reader
	close()
}

// NewReader starts reading the tar archive in r, whose compression is told by
// its content. The caller must close the Reader, and then r.
func NewReader(r io.Reader) (*Reader, error) { return newReader(openTar(r)) }

// NewReaderAt is [NewReader] for a file of the given size, and also reads zip
// archives, which cannot be read from start to end.
func NewReaderAt(r io.ReaderAt, size int64) (*Reader, error) {
	head := make([]byte, blockSize)
	n, err := r.ReadAt(head, 0)
	if err != nil && err != io.EOF {
		return nil, err
	}
	head = head[:n]
	var reader *Reader
	if IsZip(head) {
		reader, err = newReader(openZip(r, int64(zipStart(head)), size))
	} else {
		reader, err = NewReader(io.NewSectionReader(r, 0, size))
	}
	isFirstPiece := errors.Is(err, ErrTruncated) && IsZip(head) && zipStart(head) > 0
	isUnreadable := errors.Is(err, ErrTruncated) || errors.Is(err, ErrCorrupt)
	if isFirstPiece || isUnreadable && isLastZipPiece(r, size) {
		return nil, errSplitZip
	}
	return reader, err
}

func newReader(a archive, err error) (*Reader, error) {
	if err != nil {
		return nil, explain(err, "")
	}
	return &Reader{archive: a}, nil
}

// Next moves to the next member, skipping what is left of the current one.
//
// It returns [io.EOF] when the whole bundle was read and found sound. Any
// other error matches [ErrTruncated] or [ErrCorrupt], or is the error of the
// underlying reader. After an error, every call returns that error.
func (r *Reader) Next() (*Member, error) {
	if r.err != nil {
		return nil, r.err
	}
	m, err := r.archive.next()
	switch err {
	case nil:
		r.last = m.Name
	case io.EOF:
		r.err = io.EOF
	default:
		r.err = explain(err, r.last)
	}
	return m, r.err
}

// Read reads the content of the current member, and returns [io.EOF] at its
// end. Other errors are those of [Reader.Next].
func (r *Reader) Read(p []byte) (int, error) {
	if r.err != nil {
		return 0, r.err
	}
	n, err := r.archive.Read(p)
	if err != nil && err != io.EOF {
		r.err = explain(err, r.last)
		return n, r.err
	}
	return n, err
}

// Close stops reading ahead. It does not close the underlying reader, and it
// says nothing about the bundle: only [Reader.Next] does.
func (r *Reader) Close() error {
	r.archive.close()
	r.err = fs.ErrClosed
	return nil
}
