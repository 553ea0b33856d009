package format

import (
	"math"

	"github.com/collecth5/collect-h5/internal/h5"
)

// The specification calls a block of the global heap a collection. That word
// has another meaning in this project.

const (
	globalSignature = "GCOL"
	globalVersion   = 1

	// GlobalPrefixSize is the size of the fields that a block starts with, and
	// also of those that each object starts with.
	GlobalPrefixSize = 16
	// MinGlobalBlock is the size of the smallest block.
	MinGlobalBlock = 4096

	freeSpaceIndex = 0
)

// HeapStringSize is the size of an encoded [HeapString].
const HeapStringSize = 16

// HeapString is the value of a string of variable length.
type HeapString struct {
	Length uint32
	Block  uint64 // the address of a block of the global heap, or 0 for no string at all
	Index  uint32 // of the object in that block
}

// Append appends the encoding of s.
func (s HeapString) Append(b []byte) []byte {
	b = append32(b, s.Length)
	b = append64(b, s.Block)
	return append32(b, s.Index)
}

// DecodeHeapString reads the first [HeapStringSize] bytes of b.
func DecodeHeapString(b []byte) (s HeapString) {
	c := cursor{rest: b}
	s.Length = c.uint32()
	s.Block = c.uint64()
	s.Index = c.uint32()
	return s
}

// GlobalObjectSize returns the room that an object of this length takes in a block.
func GlobalObjectSize(length int) int { return GlobalPrefixSize + (length+7)&^7 }

// AppendGlobalBlock appends a block of the global heap. The objects, of which
// there can be 65,535, get the indexes from 1.
func AppendGlobalBlock(b []byte, objects []string) []byte {
	used := GlobalPrefixSize
	for _, object := range objects {
		used += GlobalObjectSize(len(object))
	}
	size := max(used, MinGlobalBlock)
	end := len(b) + size

	b = append(b, globalSignature...)
	b = append(b, globalVersion, 0, 0, 0)
	b = append64(b, uint64(size))
	for i, object := range objects {
		next := len(b) + GlobalObjectSize(len(object))
		b = appendGlobalPrefix(b, i+1, len(object))
		b = append(b, object...)
		b = padTo(b, next)
	}
	if free := size - used; free >= GlobalPrefixSize {
		b = appendGlobalPrefix(b, freeSpaceIndex, free)
	}
	return padTo(b, end)
}

func appendGlobalPrefix(b []byte, index, size int) []byte {
	const references, reserved = 0, 0
	b = append16(b, uint16(index))
	b = append16(b, references)
	b = append32(b, reserved)
	return append64(b, uint64(size))
}

// GlobalBlockSize returns the size of the block whose first [GlobalPrefixSize] bytes are b.
func GlobalBlockSize(b []byte) (uint64, error) {
	c := cursor{rest: b}
	if string(c.bytes(signatureSize)) != globalSignature || c.uint8() != globalVersion {
		return 0, h5.Damagef("a block of the global heap has a wrong signature")
	}
	c.skip(3) // reserved
	size := c.uint64()
	if size < MinGlobalBlock {
		return 0, h5.Damagef("a block of the global heap is too small")
	}
	return size, nil
}

// GlobalBlock is a decoded block of the global heap.
type GlobalBlock struct {
	data    []byte
	objects []globalObject // by index
}

// globalObject is a place in a block. An index that is not in use has a start of 0.
type globalObject struct{ start, size uint32 }

// DecodeGlobalBlock reads a block of the size that [GlobalBlockSize] gave.
func DecodeGlobalBlock(b []byte) (*GlobalBlock, error) {
	const what = "a block of the global heap"
	if len(b) > math.MaxUint32 {
		return nil, Unknown("strings of 4 GB")
	}
	const usualObjectSize = 64
	block := &GlobalBlock{data: b, objects: make([]globalObject, 0, min(len(b)/usualObjectSize, 1024))}
	c := cursor{rest: b}
	c.skip(GlobalPrefixSize)
	// Free space that is too small for a prefix has none.
	for len(c.rest) >= GlobalPrefixSize {
		index := int(c.uint16())
		c.skip(6) // the count of references, and reserved bytes
		size := c.uint64()
		if index == freeSpaceIndex {
			if size != uint64(GlobalPrefixSize+len(c.rest)) {
				return nil, h5.Damagef("%s has a wrong amount of free space", what)
			}
			break
		}
		if index >= len(block.objects) {
			block.objects = append(block.objects, make([]globalObject, index+1-len(block.objects))...)
		}
		if size > uint64(len(c.rest)) || block.objects[index].start != 0 {
			return nil, h5.Damagef("%s has an object of a wrong size or index", what)
		}
		block.objects[index] = globalObject{start: uint32(len(b) - len(c.rest)), size: uint32(size)}
		c.skip(GlobalObjectSize(int(size)) - GlobalPrefixSize)
	}
	return block, c.done(what)
}

// Memory returns about how many bytes the block occupies.
func (g *GlobalBlock) Memory() int { return len(g.data) + 8*cap(g.objects) }

// Text returns the bytes of a string that lies in the block.
func (g *GlobalBlock) Text(s HeapString) ([]byte, error) {
	if int(s.Index) >= len(g.objects) || g.objects[s.Index].start == 0 {
		return nil, h5.Damagef("a string is missing from the global heap")
	}
	object := g.objects[s.Index]
	if object.size != s.Length {
		return nil, h5.Damagef("a string has another length in the global heap")
	}
	return g.data[object.start:][:object.size], nil
}
