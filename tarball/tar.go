package tarball

import (
	"archive/tar"
	"bufio"
	"bytes"
	"errors"
	"io"
	"io/fs"

	"github.com/collecth5/collect-h5/internal/compression"
)

// bufferSize is how much of a plain archive is read or written at a time.
const bufferSize = 256 << 10

// Member types of GNU tar that archive/tar has no names for.
const (
	typeDumpDir = 'D' // a folder in an incremental archive
	typeLabel   = 'V'
)

// tarArchive reads one tar archive, or several that were joined.
type tarArchive struct {
	decompressor compression.Reader // unused for a plain archive
	stream       *bufio.Reader      // the bytes of the archives
	current      *tar.Reader
}

func openTar(r io.Reader) (*tarArchive, error) {
	file := bufio.NewReader(&input{r: r})
	head, err := file.Peek(blockSize)
	if err != nil && err != io.EOF {
		return nil, err
	}

	t := &tarArchive{}
	switch format := compressionOf(head); {
	case format != compression.None:
		t.decompressor.Reset(file, format)
		t.stream = bufio.NewReader(&t.decompressor)
		head, _ = t.stream.Peek(blockSize) // an error comes again in its turn
	case IsZip(head):
		return nil, notBundle("it was made with zip, which can be read only from a file")
	case bytes.HasPrefix(head, []byte(lz4Magic)) && !isHeader(head):
		return nil, unsupported("it was made with lz4, and only gzip, bzip2, xz, zstd and zip can be read")
	default:
		t.stream = bufio.NewReaderSize(file, bufferSize)
	}

	if len(head) == blockSize && !isHeader(head) && !allZeros(head) {
		t.close()
		return nil, notBundle("it does not start with a tar header")
	}
	t.current = tar.NewReader(endless{t.stream})
	return t, nil
}

func (t *tarArchive) next() (*Member, error) {
	for {
		header, err := t.current.Next()
		if err == io.EOF {
			if err := t.nextArchive(); err != nil {
				return nil, err
			}
			continue
		}
		if err != nil && !errors.Is(err, tar.ErrInsecurePath) {
			return nil, err
		}
		if header.Typeflag != tar.TypeXGlobalHeader && header.Typeflag != typeLabel {
			return memberOf(header), nil
		}
	}
}

// nextArchive skips the zeros after an end marker, and returns [io.EOF] if that
// was all. Anything that follows them has to be another archive.
func (t *tarArchive) nextArchive() error {
	for {
		block, err := t.stream.Peek(blockSize)
		if !allZeros(block) {
			t.current = tar.NewReader(endless{t.stream})
			return nil
		}
		if err != nil {
			return err
		}
		_, _ = t.stream.Discard(blockSize) // it is buffered
	}
}

func (t *tarArchive) Read(p []byte) (int, error) { return t.current.Read(p) }

func (t *tarArchive) close() { t.decompressor.Close() }

func memberOf(h *tar.Header) *Member {
	m := &Member{Name: h.Name, ModTime: h.ModTime, Mode: fs.FileMode(h.Mode).Perm(), UID: h.Uid, GID: h.Gid}
	switch h.Typeflag {
	case tar.TypeReg, tar.TypeCont, tar.TypeGNUSparse:
		m.Kind = File
		m.Size = h.Size
	case tar.TypeDir:
		m.Kind = Dir
	case typeDumpDir:
		m.Kind = Dir
		m.Size = h.Size
	case tar.TypeLink:
		m.Kind = HardLink
		m.Link = h.Linkname
	case tar.TypeSymlink:
		m.Kind = Symlink
		m.Link = h.Linkname
	case tar.TypeChar, tar.TypeBlock, tar.TypeFifo:
		m.Kind = Other
	default:
		m.Kind = Other
		m.Size = h.Size
	}
	return m
}

// endless hides the end of r from archive/tar, which would take a cut between
// two members for the end marker.
type endless struct{ r io.Reader }

func (e endless) Read(p []byte) (int, error) {
	n, err := e.r.Read(p)
	switch {
	case n > 0:
		return n, nil // a member that is complete must not fail; the error will come again
	case err == io.EOF:
		return 0, compression.ErrCut
	}
	return 0, err
}
