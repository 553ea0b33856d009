package native

import (
	"cmp"

	"github.com/collecth5/collect-h5/internal/h5"
	"github.com/collecth5/collect-h5/internal/h5/native/format"
)

// heap is an open fractal heap.
type heap struct {
	format.HeapHeader
	address uint64
	huge    format.TreeHeader

	// The next object nearly always lies in the same direct block as the last.
	lastBlock  []byte
	lastOffset uint64
}

// heapBlockKey is all that the decoding of a block depends on.
type heapBlockKey struct {
	format.HeapBlock
	address, size uint64
}

func (s *scanner) openHeap(address uint64, table format.HeapTable) (*heap, error) {
	b, err := s.read(address, format.HeapHeaderSize)
	if err != nil {
		return nil, err
	}
	h := &heap{address: address}
	h.HeapHeader, err = format.DecodeHeapHeader(b, table)
	if err != nil {
		return nil, err
	}
	if h.HugeIndex != format.Undefined {
		h.huge, err = s.openTree(h.HugeIndex, format.HugeObjects)
		if err != nil {
			return nil, err
		}
	}
	if h.huge.Root.Total != h.HugeObjects {
		return nil, h5.Damagef("a fractal heap and its index disagree about the number of huge objects")
	}
	return h, nil
}

// count returns the number of objects.
func (h *heap) count() uint64 { return h.Objects + h.HugeObjects }

// heapObject returns the bytes of an object.
func (s *scanner) heapObject(h *heap, id format.HeapID) ([]byte, error) {
	if number, isHuge := id.Huge(); isHuge {
		return s.hugeObject(h, number)
	}
	offset, size, isManaged := h.Table.Managed(id)
	if !isManaged || size == 0 || size > format.MaxManagedSize || offset >= h.Span {
		return nil, h5.Damagef("an index has an invalid ID for its fractal heap")
	}
	if offset < h.lastOffset || offset-h.lastOffset >= uint64(len(h.lastBlock)) {
		if err := s.findDirectBlock(h, offset); err != nil {
			return nil, err
		}
	}
	start := offset - h.lastOffset
	if start < uint64(h.Table.DirectPrefixSize()) || start+size > uint64(len(h.lastBlock)) {
		return nil, h5.Damagef("an object lies outside its block of a fractal heap")
	}
	return h.lastBlock[start : start+size], nil
}

func (s *scanner) hugeObject(h *heap, number uint64) ([]byte, error) {
	record, err := s.findRecord(h.huge, func(record []byte) (int, error) {
		return cmp.Compare(format.DecodeHugeRecord(record).Number, number), nil
	})
	if err != nil {
		return nil, err
	}
	if record == nil || number > h.LastHuge {
		return nil, h5.Damagef("a huge object is missing from its fractal heap")
	}
	huge := format.DecodeHugeRecord(record)
	return s.read(huge.Address, huge.Size)
}

// findDirectBlock makes the block that holds an offset the heap's last block.
func (s *scanner) findDirectBlock(h *heap, offset uint64) error {
	key := heapBlockKey{HeapBlock: format.HeapBlock{Table: h.Table, Header: h.address}, address: h.Root, size: h.Table.StartSize}
	for rows := h.RootRows; rows > 0; {
		key.size = uint64(h.Table.IndirectSize(rows))
		children, err := s.indirectBlock(key)
		if err != nil {
			return err
		}
		child, start, size := h.Table.Locate(offset - key.Offset)
		if child >= len(children) {
			return h5.Damagef("an object lies beyond the blocks of its fractal heap")
		}
		key.Offset += start
		key.address = children[child]
		key.size = size
		rows = 0
		if size > format.MaxDirectSize {
			rows = h.Table.Rows(size)
		}
	}
	// libhdf5 would put its next block in the place of this one.
	if h.RootRows > 0 && key.Offset+key.size > h.NextBlock {
		return h5.Damagef("a block lies beyond the end of its fractal heap")
	}
	block, err := s.directBlock(key)
	if err != nil {
		return err
	}
	h.lastBlock = block
	h.lastOffset = key.Offset
	return nil
}

func (s *scanner) indirectBlock(key heapBlockKey) ([]uint64, error) {
	if children, found := s.indirectBlocks.get(key); found {
		return children, nil
	}
	b, err := s.read(key.address, key.size)
	if err != nil {
		return nil, err
	}
	children, err := key.DecodeIndirect(b)
	if err == nil {
		s.indirectBlocks.put(key, children, len(b))
	}
	return children, err
}

func (s *scanner) directBlock(key heapBlockKey) ([]byte, error) {
	if block, found := s.directBlocks.get(key); found {
		return block, nil
	}
	b, err := s.read(key.address, key.size)
	if err != nil {
		return nil, err
	}
	block, err := key.DecodeDirect(b)
	if err == nil {
		s.directBlocks.put(key, block, len(b))
	}
	return block, err
}
