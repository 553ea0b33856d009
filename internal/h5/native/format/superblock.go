package format

import "github.com/collecth5/collect-h5/internal/h5"

// SuperblockSize is the size of an encoded [Superblock].
const SuperblockSize = 48

const (
	fileSignature     = "\x89HDF\r\n\x1a\n"
	superblockVersion = 2
	addressSize       = 8
	lengthSize        = 8
)

// Superblock is the start of a file, in version 2.
type Superblock struct {
	Extension uint64 // the object header that holds the file's settings, or Undefined
	EndOfFile uint64
	Root      uint64 // the object header of the root group
}

// Append appends the encoding of s.
func (s Superblock) Append(b []byte) []byte {
	const statusFlags, baseAddress = 0, 0
	start := len(b)
	b = append(b, fileSignature...)
	b = append(b, superblockVersion, addressSize, lengthSize, statusFlags)
	b = append64(b, baseAddress)
	b = append64(b, s.Extension)
	b = append64(b, s.EndOfFile)
	b = append64(b, s.Root)
	return appendChecksum(b, start)
}

// DecodeSuperblock reads the first [SuperblockSize] bytes of a file.
func DecodeSuperblock(b []byte) (s Superblock, err error) {
	const what = "the superblock"
	const expected = fileSignature + string(rune(superblockVersion)) + string(rune(addressSize)) + string(rune(lengthSize))
	if len(b) < SuperblockSize || string(b[:len(expected)]) != expected {
		return s, Unknown("a file that does not start with a superblock of version 2")
	}
	c, err := openBlock(b[:SuperblockSize], expected, what)
	if err != nil {
		return s, err
	}
	const validStatusFlags = 0b111
	if c.uint8()&^validStatusFlags != 0 {
		return s, h5.Damagef("%s has invalid flags", what)
	}
	if baseAddress := c.uint64(); baseAddress != 0 {
		return s, Unknown("a file with a base address")
	}
	s.Extension = c.uint64()
	s.EndOfFile = c.uint64()
	s.Root = c.uint64()
	return s, nil
}

// TreeK is the message "B-tree 'K' Values", in the superblock's extension. A
// node of a version 1 B-tree has room for 2×K children.
type TreeK struct {
	Chunks        uint16
	GroupInternal uint16
	GroupLeaf     uint16
}

// DefaultTreeK holds for a file without the message.
var DefaultTreeK = TreeK{Chunks: 32, GroupInternal: 16, GroupLeaf: 4}

// Append appends the encoding of k.
func (k TreeK) Append(b []byte) []byte {
	const version = 0
	b = append(b, version)
	b = append16(b, k.Chunks)
	b = append16(b, k.GroupInternal)
	return append16(b, k.GroupLeaf)
}

// DecodeTreeK reads the body of a message.
func DecodeTreeK(b []byte) (k TreeK, err error) {
	c := cursor{rest: b}
	version := c.uint8()
	k.Chunks = c.uint16()
	k.GroupInternal = c.uint16()
	k.GroupLeaf = c.uint16()
	if version != 0 || k.Chunks == 0 || k.GroupInternal == 0 || k.GroupLeaf == 0 {
		return k, h5.Damagef("the superblock's extension has invalid sizes for B-trees")
	}
	return k, nil
}
