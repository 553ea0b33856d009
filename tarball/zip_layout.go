package tarball

import (
	"bytes"
	"cmp"
	"encoding/binary"
	"io"
	"slices"

	"github.com/klauspost/compress/zip"

	"github.com/collecth5/collect-h5/internal/compression"
)

// A zip archive is each member's header, content and optional descriptor, then
// a directory of the members, and then an end record.
const (
	zipHeaderMagic    = "PK\x03\x04"
	zipDirectoryMagic = "PK\x01\x02"
	zipEndMagic       = "PK\x05\x06"

	zipHeaderSize = 30 // before the name
	zipEndSize    = 22 // before the comment
)

// zipDescriptorSizes are those that writers use, from none to the 64-bit form with a magic.
var zipDescriptorSizes = []int{0, 12, 16, 20, 24}

const errZipLayout = compression.Damage("it holds other data than its list of members says, as when zip files were joined")

// checkZipLayout makes sure that the directory accounts for the whole file. The
// library reads only what the last directory lists, and the file may be deleted
// afterwards. No checksum covers a name, so the two copies of each must agree.
func checkZipLayout(file io.ReaderAt, start, dataEnd int64, directory *zip.Reader) error {
	members, err := zipExtents(directory)
	if err != nil {
		return err
	}
	if len(members) == 0 {
		return errZipLayout
	}
	pos := start
	for i, m := range members {
		if err := checkZipHeader(file, pos, m); err != nil {
			return err
		}
		following := zipHeaderMagic
		if i == len(members)-1 {
			following = zipDirectoryMagic
		}
		pos, err = skipZipDescriptor(file, m.end, following)
		if err != nil {
			return err
		}
	}
	return checkZipEnd(file, dataEnd, directory.Comment)
}

// A zipExtent is where a member's compressed content lies.
type zipExtent struct {
	name       string
	start, end int64
}

// zipExtents returns the members in the order of the file.
func zipExtents(directory *zip.Reader) ([]zipExtent, error) {
	var extents []zipExtent
	for _, f := range directory.File {
		start, err := f.DataOffset()
		if err != nil {
			return nil, memberDamage(f, err)
		}
		extents = append(extents, zipExtent{name: f.Name, start: start, end: start + int64(f.CompressedSize64)})
	}
	slices.SortFunc(extents, func(a, b zipExtent) int { return cmp.Compare(a.start, b.start) })
	return extents, nil
}

// checkZipHeader makes sure that the header at pos is that of m.
func checkZipHeader(file io.ReaderAt, pos int64, m zipExtent) error {
	header, err := readZipBytes(file, pos, zipHeaderSize+len(m.name))
	if err != nil {
		return err
	}
	nameSize := int64(binary.LittleEndian.Uint16(header[26:]))
	extraSize := int64(binary.LittleEndian.Uint16(header[28:]))
	hasName := nameSize == int64(len(m.name)) && withSlashes(string(header[zipHeaderSize:])) == withSlashes(m.name)
	if !hasName || pos+zipHeaderSize+nameSize+extraSize != m.start {
		return errZipLayout
	}
	return nil
}

// skipZipDescriptor returns where the given magic follows a member's content.
func skipZipDescriptor(file io.ReaderAt, pos int64, magic string) (int64, error) {
	after, err := readZipBytes(file, pos, slices.Max(zipDescriptorSizes)+len(magic))
	if err != nil {
		return 0, err
	}
	for _, size := range zipDescriptorSizes {
		if bytes.HasPrefix(after[size:], []byte(magic)) {
			return pos + int64(size), nil
		}
	}
	return 0, errZipLayout
}

func readZipBytes(file io.ReaderAt, pos int64, size int) ([]byte, error) {
	data := make([]byte, size)
	n, err := file.ReadAt(data, pos)
	switch {
	case n == size:
		return data, nil
	case isInputError(err):
		return nil, err
	}
	return nil, errZipLayout
}
