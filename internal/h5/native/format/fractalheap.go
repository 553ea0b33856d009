package format

import (
	"encoding/binary"
	"slices"

	"github.com/collecth5/collect-h5/internal/h5"
)

const (
	heapHeaderSignature    = "FRHP"
	directBlockSignature   = "FHDB"
	indirectBlockSignature = "FHIB"
	heapVersion            = 0

	// HeapHeaderSize is the size of an encoded [HeapHeader].
	HeapHeaderSize = 146

	heapChecksumsBlocks = 1 << 1
	heapStartRows       = 1
)

// HeapHeader is the header of a fractal heap without filters.
type HeapHeader struct {
	Table HeapTable

	Root     uint64 // the address of the top block, or Undefined
	RootRows int    // 0 if that is a direct block

	Objects   uint64 // how many are in direct blocks
	Span      uint64 // how many offsets the root covers
	Allocated uint64 // the size of the direct blocks that exist
	Free      uint64 // the room for objects within Span, whether its block exists or not
	NextBlock uint64 // the offset after the last direct block, or 0 if that is the root

	HugeIndex   uint64 // a version 2 B-tree of [HugeObjects], or Undefined
	HugeObjects uint64
	HugeSize    uint64
	LastHuge    uint64 // the highest number that was given to one
}

// Append appends the encoding of h, as a heap that has no manager of free
// space. libhdf5 starts one when it needs it.
func (h *HeapHeader) Append(b []byte) []byte {
	const filtersSize, freeSpaceManager, tinySize, tinyObjects = 0, Undefined, 0, 0
	start := len(b)
	b = append(b, heapHeaderSignature...)
	b = append(b, heapVersion)
	b = append16(b, uint16(h.Table.idSize()))
	b = append16(b, filtersSize)
	b = append(b, heapChecksumsBlocks)
	b = append32(b, MaxManagedSize)
	b = append64(b, h.LastHuge)
	b = append64(b, h.HugeIndex)
	b = append64(b, h.Free)
	b = append64(b, freeSpaceManager)
	b = append64(b, h.Span)
	b = append64(b, h.Allocated)
	b = append64(b, h.NextBlock)
	b = append64(b, h.Objects)
	b = append64(b, h.HugeSize)
	b = append64(b, h.HugeObjects)
	b = append64(b, tinySize)
	b = append64(b, tinyObjects)
	b = append16(b, HeapWidth)
	b = append64(b, h.Table.StartSize)
	b = append64(b, MaxDirectSize)
	b = append16(b, uint16(h.Table.OffsetBits))
	b = append16(b, heapStartRows)
	b = append64(b, h.Root)
	b = append16(b, uint16(h.RootRows))
	return appendChecksum(b, start)
}

// DecodeHeapHeader reads the [HeapHeaderSize] bytes of a heap that should have
// the table t. If the heap had filters, its group would have a pipeline message.
func DecodeHeapHeader(b []byte, t HeapTable) (h HeapHeader, err error) {
	const what = "the header of a fractal heap"
	c, err := openBlock(b, heapHeaderSignature, what)
	if err != nil {
		return h, err
	}
	version := c.uint8()
	idSize := int(c.uint16())
	filtersSize := c.uint16()
	flags := c.uint8()
	maxManagedSize := c.uint32()
	h.LastHuge = c.uint64()
	h.HugeIndex = c.uint64()
	h.Free = c.uint64()
	c.skip(addressSize) // the manager of free space
	h.Span = c.uint64()
	h.Allocated = c.uint64()
	h.NextBlock = c.uint64()
	h.Objects = c.uint64()
	h.HugeSize = c.uint64()
	h.HugeObjects = c.uint64()
	c.skip(lengthSize) // the size of the tiny objects
	tinyObjects := c.uint64()
	width := c.uint16()
	h.Table.StartSize = c.uint64()
	maxDirectSize := c.uint64()
	h.Table.OffsetBits = int(c.uint16())
	c.skip(2) // the rows that the root starts with
	h.Root = c.uint64()
	h.RootRows = int(c.uint16())

	usual := h.Table == t && idSize == t.idSize() && width == HeapWidth && maxDirectSize == MaxDirectSize &&
		maxManagedSize == MaxManagedSize && flags == heapChecksumsBlocks && tinyObjects == 0
	switch {
	case version != heapVersion || filtersSize != 0:
		return h, h5.Damagef("%s has a wrong version or size", what)
	case !usual:
		return h, Unknown("a fractal heap of unusual geometry")
	case h.RootRows > t.MaxRows():
		return h, h5.Damagef("%s has too many rows", what)
	}
	return h, c.done(what)
}

// HeapBlock is what the direct and indirect blocks of a fractal heap start with.
type HeapBlock struct {
	Table  HeapTable
	Header uint64 // the address of the heap's header
	Offset uint64 // of the block's first byte, in the heap
}

func (k HeapBlock) appendPrefix(b []byte, signature string) []byte {
	b = append(b, signature...)
	b = append(b, heapVersion)
	b = append64(b, k.Header)
	return appendUint(b, k.Offset, k.Table.offsetSize())
}

// matches takes the fields that follow the signature, and reports whether they are those of k.
func (k HeapBlock) matches(c *cursor) bool {
	version := c.uint8()
	header := c.uint64()
	offset := c.uint(k.Table.offsetSize())
	return version == heapVersion && header == k.Header && offset == k.Offset
}

func (t HeapTable) blockPrefixSize() int { return signatureSize + 1 + addressSize + t.offsetSize() }

// DirectPrefixSize returns where in a direct block the objects start.
func (t HeapTable) DirectPrefixSize() int { return t.blockPrefixSize() + checksumSize }

// AppendDirect appends a direct block of the given size, which holds the encoded objects.
func (k HeapBlock) AppendDirect(b []byte, size int, objects []byte) []byte {
	start := len(b)
	b = k.appendPrefix(b, directBlockSignature)
	// The checksum covers the whole block, with zeros in its own place.
	checksumAt := len(b)
	b = append32(b, 0)
	b = append(b, objects...)
	b = padTo(b, start+size)
	binary.LittleEndian.PutUint32(b[checksumAt:], Checksum(b[start:]))
	return b
}

// DecodeDirect checks that b is the direct block k. It returns a copy, in which
// objects lie at their offsets from the block's.
func (k HeapBlock) DecodeDirect(b []byte) ([]byte, error) {
	const what = "a direct block of a fractal heap"
	c := cursor{rest: b}
	if string(c.bytes(signatureSize)) != directBlockSignature || !k.matches(&c) {
		return nil, h5.Damagef("%s has a wrong signature or place", what)
	}
	stored := c.uint32()
	block := slices.Clone(b)
	clear(block[k.Table.blockPrefixSize():k.Table.DirectPrefixSize()])
	if Checksum(block) != stored {
		return nil, h5.Damagef("%s has a wrong checksum", what)
	}
	return block, nil
}

// IndirectSize returns the size of an encoded indirect block.
func (t HeapTable) IndirectSize(rows int) int {
	return t.blockPrefixSize() + rows*HeapWidth*addressSize + checksumSize
}

// AppendIndirect appends an indirect block. It has whole rows of children, with
// Undefined for those that do not exist.
func (k HeapBlock) AppendIndirect(b []byte, children []uint64) []byte {
	start := len(b)
	b = k.appendPrefix(b, indirectBlockSignature)
	for _, child := range children {
		b = append64(b, child)
	}
	return appendChecksum(b, start)
}

// DecodeIndirect checks that b is the indirect block k, and returns the addresses of its children.
func (k HeapBlock) DecodeIndirect(b []byte) ([]uint64, error) {
	const what = "an indirect block of a fractal heap"
	c, err := openBlock(b, indirectBlockSignature, what)
	if err != nil {
		return nil, err
	}
	if !k.matches(&c) {
		return nil, h5.Damagef("%s is in a wrong place", what)
	}
	children := make([]uint64, len(c.rest)/addressSize)
	for i := range children {
		children[i] = c.uint64()
	}
	return children, nil
}
