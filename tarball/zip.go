package tarball

import (
	"errors"
	"fmt"
	"io"
	"io/fs"
	"strings"

	"github.com/klauspost/compress/zip"

	"github.com/collecth5/collect-h5/internal/compression"
)

// zipArchive reads the members of a zip archive, each to its checksum.
type zipArchive struct {
	left    []*zip.File
	current *zip.File     // or nil
	content io.ReadCloser // of the current member
}

// openZip takes a file whose first header is at start.
func openZip(r io.ReaderAt, start, size int64) (*zipArchive, error) {
	file := io.NewSectionReader(inputAt{r}, 0, size) // a damaged offset must not reach r
	dataEnd, err := sizeWithoutZeros(file, size)
	if err != nil {
		return nil, err
	}
	directory, err := zip.NewReader(file, min(size, dataEnd+zipEndSize))
	if isInputError(err) {
		return nil, err
	}
	if err != nil && !errors.Is(err, zip.ErrInsecurePath) {
		return nil, fmt.Errorf("%w, or the list of members at its end is damaged", ErrTruncated)
	}
	if err := checkZipLayout(file, start, dataEnd, directory); err != nil {
		return nil, err
	}
	return &zipArchive{left: directory.File}, nil
}

func (z *zipArchive) next() (*Member, error) {
	// Even a member that nobody wants must match its checksum.
	if _, err := io.Copy(io.Discard, z); err != nil {
		return nil, err
	}
	z.close()
	if len(z.left) == 0 {
		return nil, io.EOF
	}
	f := z.left[0]
	z.left = z.left[1:]
	f.Name = zipName(f)
	if err := z.open(f); err != nil {
		return nil, err
	}

	m := &Member{Name: f.Name, ModTime: f.Modified, Mode: f.Mode().Perm()}
	switch f.Mode().Type() {
	case 0:
		m.Kind = File
		m.Size = int64(f.UncompressedSize64)
	case fs.ModeDir:
		m.Kind = Dir
	case fs.ModeSymlink:
		const longestTarget = 4096
		target, err := io.ReadAll(io.LimitReader(z, longestTarget))
		if err != nil {
			return nil, err
		}
		m.Kind = Symlink
		m.Link = string(target)
	default:
		m.Kind = Other
	}
	// A folder or a link with more content than that would lose it.
	hidesContent := m.Kind != File && f.UncompressedSize64 != uint64(len(m.Link))
	if hidesContent || m.Size < 0 {
		return nil, memberDamage(f, zip.ErrFormat)
	}
	return m, nil
}

// zipName returns a member's name with / between its folders. Programs on Windows
// write \ for that, and only on Unix and macOS can it be part of a name.
func zipName(f *zip.File) string {
	const unix, macOS = 3, 19
	if system := f.CreatorVersion >> 8; system == unix || system == macOS {
		return f.Name
	}
	return withSlashes(f.Name)
}

func withSlashes(name string) string { return strings.ReplaceAll(name, `\`, "/") }

func (z *zipArchive) open(f *zip.File) error {
	const encrypted = 1 // a bit of the flags
	if f.Flags&encrypted != 0 {
		return unsupported(fmt.Sprintf("its member %q is encrypted", f.Name))
	}
	content, err := f.Open()
	if errors.Is(err, zip.ErrAlgorithm) {
		return unsupported(fmt.Sprintf("its member %q is compressed by another method than zip's usual deflate", f.Name))
	}
	if err != nil {
		return memberDamage(f, err)
	}
	z.current = f
	z.content = content
	return nil
}

func (z *zipArchive) Read(p []byte) (int, error) {
	if z.current == nil {
		return 0, io.EOF
	}
	n, err := z.content.Read(p)
	if err != nil && err != io.EOF {
		err = memberDamage(z.current, err)
	}
	return n, err
}

func (z *zipArchive) close() {
	if z.current != nil {
		_ = z.content.Close() // it only repeats an error of Read
		z.current = nil
	}
}

func memberDamage(f *zip.File, err error) error {
	if isInputError(err) {
		return err
	}
	return compression.Damage(fmt.Sprintf("its member %q is invalid, or does not match its checksum", f.Name))
}

func isInputError(err error) bool {
	_, is := errors.AsType[inputError](err)
	return is
}
