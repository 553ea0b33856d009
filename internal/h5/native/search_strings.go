package native

import (
	"bytes"

	"github.com/collecth5/collect-h5/internal/h5"
	"github.com/collecth5/collect-h5/internal/h5/native/format"
)

// A block of the global heap holds the strings of some hundred datasets, and is
// normally read by stepping from one string to the next. A search instead looks
// at every place where one could start, so that a hole costs only what was in it.

// damagedBlock has the places of the strings that are left in a block, by their index.
type damagedBlock map[uint32]extent

// findString returns the bytes at a place in a block that may be damaged.
func (s *scanner) findString(place format.HeapString) ([]byte, error) {
	if place.Length == 0 {
		return nil, nil
	}
	block, found := s.damagedBlocks.get(place.Block)
	if !found {
		var err error
		if block, err = s.readDamagedBlock(place.Block); err != nil {
			return nil, err
		}
		const memoryPerString = 48
		s.damagedBlocks.put(place.Block, block, memoryPerString*len(block))
	}
	address, found := block.locate(place)
	if !found {
		return nil, h5.Damagef("a string is missing from the global heap")
	}
	return s.read(address, uint64(place.Length))
}

// locate returns the address of a string. If its own prefix is damaged, those of its neighbours tell.
func (b damagedBlock) locate(place format.HeapString) (address uint64, found bool) {
	if own, found := b[place.Index]; found && own.size == place.Length {
		return own.address, true
	}
	if before, found := b[place.Index-1]; found {
		return before.address + roomFor(before.size), true
	}
	after, found := b[place.Index+1]
	return after.address - roomFor(place.Length), found
}

// roomFor returns the distance from a string of this length to the next.
func roomFor(length uint32) uint64 { return uint64(format.GlobalObjectSize(int(length))) }

// readDamagedBlock does not trust the size that the block states. It stops at
// the next block, or when it has met no string for the length of a whole block.
func (s *scanner) readDamagedBlock(address uint64) (damagedBlock, error) {
	if err := s.file.checkBounds(address, format.GlobalPrefixSize); err != nil {
		return nil, err
	}
	block := damagedBlock{}
	var previous uint32
	limit := address + largestGlobalBlock
	for at := address + format.GlobalPrefixSize; at < min(limit, s.file.cut); at += format.GlobalAlignment {
		prefix, err := s.read(at, format.GlobalPrefixSize)
		if err != nil {
			return nil, err
		}
		if bytes.HasPrefix(prefix, []byte(format.GlobalBlockStart)) {
			break
		}
		index, length, ok := format.GlobalObjectAt(prefix)
		if !ok {
			continue
		}
		start := at + format.GlobalPrefixSize
		// Of two with one index, the right one starts where the one before it ends.
		before, hasBefore := block[index-1]
		if _, isTaken := block[index]; !isTaken || hasBefore && before.address+roomFor(before.size) == start {
			block[index] = extent{start, length}
		}
		// Other structures may look like one string, but not like two in a row.
		if index == previous+1 {
			limit = max(limit, start+uint64(length)+largestGlobalBlock)
		}
		previous = index
	}
	return block, nil
}
