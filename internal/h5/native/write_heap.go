package native

import (
	"errors"
	"math/bits"

	"github.com/collecth5/collect-h5/internal/h5/native/format"
)

// writeFractalHeap writes a heap of the messages. It returns the address of its
// header, and the ID of each message.
//
// Blocks hold the address of the header, which holds that of the root block.
// So the blocks are planned first, which tells where the header will follow them.
func writeFractalHeap(out *output, table format.HeapTable, list messageList) (uint64, []format.HeapID) {
	w := heapWriter{out: out, table: table, list: list, ids: make([]format.HeapID, list.count)}
	w.header = format.HeapHeader{Table: table, Root: format.Undefined, HugeIndex: format.Undefined}
	w.writeHuge()
	root := w.planRoot()
	if w.skipHuge() {
		out.fail(errors.New("a group has more links than HDF5 can store"))
	}
	w.headerAddress = out.end() + w.sizeInFile(root)
	w.header.Root = w.writeBlock(root)
	return out.add(w.header.Append), w.ids
}

type heapWriter struct {
	out           *output
	table         format.HeapTable
	list          messageList
	header        format.HeapHeader
	headerAddress uint64

	// ids starts with the size of each message, as if it lay at offset 0.
	ids     []format.HeapID
	next    int    // the first message that the plan has no place for yet
	placed  uint64 // the size of those before it
	scratch []byte
}

// heapBlock is the plan of a block. A nil block is one that does not exist.
type heapBlock struct {
	offset, size uint64
	first, end   int          // the messages in a direct block, but for the huge ones
	children     []*heapBlock // whole rows of them in an indirect block
}

// writeHuge measures the messages. Those that are too large for a block are
// written on their own, with an index.
func (w *heapWriter) writeHuge() {
	var huge []format.HugeRecord
	for i := range w.ids {
		w.scratch = w.list.append(w.scratch[:0], i)
		if len(w.scratch) <= format.MaxManagedSize {
			w.ids[i] = w.table.ManagedID(0, len(w.scratch))
			continue
		}
		w.header.HugeObjects++
		w.header.HugeSize += uint64(len(w.scratch))
		w.header.LastHuge++
		w.ids[i] = format.HugeID(w.header.LastHuge)
		address := w.out.add(func(b []byte) []byte { return append(b, w.scratch...) })
		huge = append(huge, format.HugeRecord{Address: address, Size: uint64(len(w.scratch)), Number: w.header.LastHuge})
	}
	if len(huge) > 0 {
		w.header.HugeIndex = writeTree(w.out, format.HugeObjects, len(huge), func(b []byte, i int) []byte { return huge[i].Append(b) })
	}
}

// skipHuge moves on to the next message that needs a place, and reports whether there is one.
func (w *heapWriter) skipHuge() bool {
	for ; w.next < len(w.ids); w.next++ {
		if _, isHuge := w.ids[w.next].Huge(); !isHuge {
			return true
		}
	}
	return false
}

// planRoot plans all blocks, and completes the header's account of them.
func (w *heapWriter) planRoot() *heapBlock {
	if !w.skipHuge() {
		return nil
	}
	root := w.planIndirect(0, w.table.MaxRows())
	if w.header.NextBlock == w.table.StartSize {
		w.header.NextBlock = 0
		w.header.Span = w.table.StartSize
		w.header.Free = w.table.Capacity(w.table.StartSize) - w.placed
		return root.children[0]
	}
	// libhdf5 doubles the rows of the root whenever it needs more.
	needed := w.table.Rows(w.header.NextBlock)
	rows := min(1<<bits.Len(uint(needed-1)), w.table.MaxRows())
	root.children = root.children[:rows*format.HeapWidth]
	w.header.RootRows = rows
	w.header.Span = w.table.Span(rows)
	w.header.Free = w.table.RowsCapacity(rows) - w.placed
	return root
}

func (w *heapWriter) planIndirect(offset uint64, rows int) *heapBlock {
	block := &heapBlock{offset: offset, children: make([]*heapBlock, rows*format.HeapWidth)}
	for i := 0; i < len(block.children) && w.skipHuge(); i++ {
		size := w.table.BlockSize(i / format.HeapWidth)
		if size <= format.MaxDirectSize {
			block.children[i] = w.planDirect(offset, size)
		} else {
			block.children[i] = w.planIndirect(offset, w.table.Rows(size))
		}
		offset += size
	}
	return block
}

// planDirect fills a block with the next messages. As in libhdf5, a block that
// is too small for the first of them is left out.
func (w *heapWriter) planDirect(offset, size uint64) *heapBlock {
	first := w.next
	used := uint64(w.table.DirectPrefixSize())
	for ; w.skipHuge(); w.next++ {
		_, length, _ := w.table.Managed(w.ids[w.next])
		if used+length > size {
			break
		}
		w.ids[w.next] = w.table.ManagedID(offset+used, int(length))
		used += length
		w.header.Objects++
		w.placed += length
	}
	if w.next == first {
		return nil
	}
	w.header.Allocated += size
	w.header.NextBlock = offset + size
	return &heapBlock{offset: offset, size: size, first: first, end: w.next}
}

// sizeInFile counts a block and all below it.
func (w *heapWriter) sizeInFile(block *heapBlock) uint64 {
	switch {
	case block == nil:
		return 0
	case block.children == nil:
		return block.size
	}
	size := uint64(w.table.IndirectSize(len(block.children) / format.HeapWidth))
	for _, child := range block.children {
		size += w.sizeInFile(child)
	}
	return size
}

// writeBlock writes a block after all below it, and returns its address.
func (w *heapWriter) writeBlock(block *heapBlock) uint64 {
	if block == nil {
		return format.Undefined
	}
	prefix := format.HeapBlock{Table: w.table, Header: w.headerAddress, Offset: block.offset}
	if block.children != nil {
		children := make([]uint64, len(block.children))
		for i, child := range block.children {
			children[i] = w.writeBlock(child)
		}
		return w.out.add(func(b []byte) []byte { return prefix.AppendIndirect(b, children) })
	}
	w.scratch = w.scratch[:0]
	for i := block.first; i < block.end; i++ {
		if _, isHuge := w.ids[i].Huge(); !isHuge {
			w.scratch = w.list.append(w.scratch, i)
		}
	}
	return w.out.add(func(b []byte) []byte { return prefix.AppendDirect(b, int(block.size), w.scratch) })
}
