package format

import "math/bits"

// HeapTable is the geometry of a fractal heap, its "doubling table".
//
// The heap is a space of offsets, which an indirect block cuts into rows of
// [HeapWidth] blocks. Those of the first two rows have the starting size, and
// each later row doubles it. Blocks of up to 64 kB are direct: they hold
// objects. Larger ones are indirect, and are cut up in the same way.
type HeapTable struct {
	StartSize  uint64 // of the smallest block
	OffsetBits int
}

// The tables that libhdf5 uses.
var (
	LinkHeap      = HeapTable{StartSize: 512, OffsetBits: 32}
	AttributeHeap = HeapTable{StartSize: 1024, OffsetBits: 40}
)

const (
	// HeapWidth is the number of blocks in a row.
	HeapWidth = 4
	// MaxDirectSize is the size of the largest direct block.
	MaxDirectSize = 64 << 10
	// MaxManagedSize is the size of the largest object in a direct block. Larger ones are "huge".
	MaxManagedSize = 4096

	linkIDSize      = 7
	attributeIDSize = 8
)

func (t HeapTable) offsetSize() int { return t.OffsetBits / 8 }

// idSize counts the byte of flags, the offset and the length.
func (t HeapTable) idSize() int { return 1 + t.offsetSize() + 2 }

// BlockSize returns the size of the blocks in a row.
func (t HeapTable) BlockSize(row int) uint64 { return t.StartSize << max(row-1, 0) }

// Span returns how many offsets the first rows of an indirect block cover.
func (t HeapTable) Span(rows int) uint64 {
	if rows == 0 {
		return 0
	}
	return HeapWidth * t.BlockSize(rows)
}

// Rows returns how many rows an indirect block needs to cover span offsets.
func (t HeapTable) Rows(span uint64) int { return bits.Len64((span-1)/t.Span(1)) + 1 }

// MaxRows returns how many rows the root block can have.
func (t HeapTable) MaxRows() int { return t.Rows(1 << t.OffsetBits) }

// Locate returns the child of an indirect block that holds an offset. All
// offsets count from the start of the indirect block.
func (t HeapTable) Locate(offset uint64) (child int, start, size uint64) {
	row := t.Rows(offset+1) - 1
	size = t.BlockSize(row)
	column := (offset - t.Span(row)) / size
	return row*HeapWidth + int(column), t.Span(row) + column*size, size
}

// Capacity returns the room for objects in a block of this size, and below it if it is indirect.
func (t HeapTable) Capacity(size uint64) uint64 {
	if size <= MaxDirectSize {
		return size - uint64(t.DirectPrefixSize())
	}
	return t.RowsCapacity(t.Rows(size))
}

// RowsCapacity returns the room for objects below an indirect block with this many rows.
func (t HeapTable) RowsCapacity(rows int) (room uint64) {
	for row := range rows {
		room += HeapWidth * t.Capacity(t.BlockSize(row))
	}
	return room
}

// HeapID names an object in a fractal heap. It holds the bytes of the encoding,
// the first in its low end.
type HeapID uint64

// The first byte of a HeapID.
const (
	managedID = 0 << 4
	hugeID    = 1 << 4
)

// ManagedID returns the ID of an object in a direct block.
func (t HeapTable) ManagedID(offset uint64, size int) HeapID {
	return HeapID(managedID | offset<<8 | uint64(size)<<(8+t.OffsetBits))
}

// Managed returns the place of an object in a direct block, if it is such an object.
func (t HeapTable) Managed(id HeapID) (offset, size uint64, ok bool) {
	return uint64(id>>8) & (1<<t.OffsetBits - 1), uint64(id >> (8 + t.OffsetBits)), uint8(id) == managedID
}

// HugeID returns the ID of the huge object with this number, which counts from 1.
func HugeID(number uint64) HeapID { return HeapID(hugeID | number<<8) }

// Huge returns the number of a huge object, if it is such an object.
func (id HeapID) Huge() (number uint64, ok bool) { return uint64(id >> 8), uint8(id) == hugeID }
