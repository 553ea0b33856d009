package format

import (
	"encoding/binary"

	"github.com/collecth5/collect-h5/internal/h5"
)

const (
	chunkNodeSignature = "TREE"
	chunkNodeType      = 1

	// chunkNodePrefixSize is the size of the fields before a node's first key.
	chunkNodePrefixSize = 24
)

// ChunkTree is the geometry of a version 1 B-tree that indexes chunks. Such a
// tree has no checksums.
type ChunkTree struct {
	K    int // a node has room for 2×K children
	Rank int // of the dataset
}

// keySize counts a size, a filter mask and the offsets, of which there is one
// more than the dataset has dimensions, for the bytes of an element.
func (t ChunkTree) keySize() int { return 4 + 4 + 8*(t.Rank+1) }

// NodeSize returns the size of every node, however full.
func (t ChunkTree) NodeSize() int {
	return chunkNodePrefixSize + 2*t.K*addressSize + (2*t.K+1)*t.keySize()
}

// ChunkNode is a node of a [ChunkTree]. The chunks below child i lie from key i
// up to but not including key i+1, and in a leaf key i describes chunk i.
type ChunkNode struct {
	Level       int    // 0 for a leaf
	Children    int    // how many are in use
	Left, Right uint64 // the neighbours on this level, or Undefined

	// Entries holds keys and children in turn, with a key at either end.
	Entries []byte
}

// ChunkKey is an encoded key of a [ChunkNode].
type ChunkKey []byte

// AppendChunkKey appends the key of a chunk that has been through all its
// filters. The offsets are those of its first byte, in elements and then in bytes.
func AppendChunkKey(entries []byte, storedSize uint32, offsets []uint64) []byte {
	const skippedFilters = 0
	entries = append32(entries, storedSize)
	entries = append32(entries, skippedFilters)
	for _, offset := range offsets {
		entries = append64(entries, offset)
	}
	return entries
}

// AppendChunkChild appends the address of a chunk, or of a node one level down.
func AppendChunkChild(entries []byte, address uint64) []byte { return append64(entries, address) }

// StoredSize returns the size of the chunk in the file.
func (k ChunkKey) StoredSize() uint32 { return binary.LittleEndian.Uint32(k) }

// SkippedFilters has a bit for each filter that the chunk has not been through.
func (k ChunkKey) SkippedFilters() uint32 { return binary.LittleEndian.Uint32(k[4:]) }

// Offset returns the chunk's offset in one dimension.
func (k ChunkKey) Offset(dimension int) uint64 { return binary.LittleEndian.Uint64(k[8+8*dimension:]) }

// Before reports whether k comes before other, in row-major order.
func (k ChunkKey) Before(other ChunkKey) bool {
	for dimension := range len(k)/8 - 1 {
		if a, b := k.Offset(dimension), other.Offset(dimension); a != b {
			return a < b
		}
	}
	return false
}

// Key returns key i of a node, for i up to and including n.Children.
func (t ChunkTree) Key(n *ChunkNode, i int) ChunkKey {
	return n.Entries[i*(t.keySize()+addressSize):][:t.keySize()]
}

// Child returns the address of child i of a node.
func (t ChunkTree) Child(n *ChunkNode, i int) uint64 {
	return binary.LittleEndian.Uint64(n.Entries[i*(t.keySize()+addressSize)+t.keySize():])
}

// AppendNode appends the encoding of n.
func (t ChunkTree) AppendNode(b []byte, n *ChunkNode) []byte {
	end := len(b) + t.NodeSize()
	b = append(b, chunkNodeSignature...)
	b = append(b, chunkNodeType, uint8(n.Level))
	b = append16(b, uint16(n.Children))
	b = append64(b, n.Left)
	b = append64(b, n.Right)
	b = append(b, n.Entries...)
	return padTo(b, end)
}

// DecodeNode reads a node of [ChunkTree.NodeSize] bytes.
func (t ChunkTree) DecodeNode(b []byte) (n ChunkNode, err error) {
	const what = "a node of the chunk index"
	c := cursor{rest: b}
	if string(c.bytes(signatureSize)) != chunkNodeSignature || c.uint8() != chunkNodeType {
		return n, h5.Damagef("%s has a wrong signature", what)
	}
	n.Level = int(c.uint8())
	n.Children = int(c.uint16())
	n.Left = c.uint64()
	n.Right = c.uint64()
	n.Entries = c.bytes(n.Children*(t.keySize()+addressSize) + t.keySize())
	return n, c.done(what)
}
