package format

import (
	"encoding/binary"
	"iter"
	"math"
	"slices"
)

// This file decodes structures that nothing is known to lead to, or that are partly destroyed.

// The bytes that structures start with, by which a search finds them.
const (
	HeaderStart      = headerSignature + string(rune(headerVersion))
	DirectBlockStart = directBlockSignature + string(rune(heapVersion))
	NameIndexStart   = treeHeaderSignature + string(rune(treeVersion)) + string(rune(LinkNames))
	ChunkLeafStart   = chunkNodeSignature + string(rune(chunkNodeType)) + "\x00"
	GlobalBlockStart = globalSignature + string(rune(globalVersion))
)

// CompleteChecksum returns a copy of a structure, with the last bytes of its
// checksum filled in. The others still decide whether it is sound.
func CompleteChecksum(b []byte, missing int) []byte {
	end := len(b) - checksumSize
	if end < 0 {
		return b
	}
	sum := append32(nil, Checksum(b[:end]))
	return slices.Concat(b[:len(b)-missing], sum[checksumSize-missing:])
}

// PlaceOfDirect returns what a direct block says about its place, given the
// first [HeapTable.DirectPrefixSize] bytes, and the size of a block in that place.
func (t HeapTable) PlaceOfDirect(prefix []byte) (k HeapBlock, size uint64) {
	c := cursor{rest: prefix}
	c.skip(len(DirectBlockStart))
	k = HeapBlock{Table: t, Header: c.uint64(), Offset: c.uint(t.offsetSize())}
	for offset := k.Offset; ; {
		_, start, size := t.Locate(offset)
		if size <= MaxDirectSize {
			return k, size
		}
		offset -= start
	}
}

// LinksIn yields the links in a decoded direct block, with their offsets in it.
// libhdf5 leaves the bytes of a link that it removes, so those are among them.
func LinksIn(block []byte) iter.Seq2[int, Link] {
	// What is left of a link that another has partly overwritten rarely keeps within these.
	const highestOrder, highestAddress = math.MaxUint32, 1 << 48
	return func(yield func(int, Link) bool) {
		for at := LinkHeap.DirectPrefixSize(); at < len(block); at++ {
			if block[at] != linkVersion {
				continue
			}
			c := cursor{rest: block[at:min(at+MaxManagedSize, len(block))]}
			room := len(c.rest)
			link, err := decodeLink(&c)
			if err != nil || link.Order > highestOrder || link.Address > highestAddress && link.Address != Undefined {
				continue
			}
			if !yield(at, link) {
				return
			}
			at += room - len(c.rest) - 1
		}
	}
}

// GlobalAlignment is what the places of the objects in a block of the global heap are multiples of.
const GlobalAlignment = 8

// GlobalObjectAt returns the index and length of an object of the global heap,
// if b starts with what could be its prefix. No string can be taken for one,
// since a prefix holds zeros.
func GlobalObjectAt(b []byte) (index, length uint32, ok bool) {
	index = uint32(binary.LittleEndian.Uint16(b))
	reserved := binary.LittleEndian.Uint32(b[4:])
	size := binary.LittleEndian.Uint64(b[8:])
	return index, uint32(size), index != freeSpaceIndex && reserved == 0 && size <= math.MaxInt32
}
