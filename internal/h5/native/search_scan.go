package native

import (
	"bytes"
	"context"
	"errors"
	"io"
	"iter"

	"github.com/collecth5/collect-h5/internal/h5/native/format"
)

const (
	// scanWindow is how much of the file a search reads at once.
	scanWindow = 1 << 20
	// largestHeader has room for as many attributes as a header holds, each as large as can be.
	largestHeader = 2 * maxCompactAttrs * format.MaxMessageSize
	// zerosAfterCut is enough for any structure of which a cut has taken only unused room.
	zerosAfterCut = format.MaxDirectSize
)

// zeroExtended reads a file as if zeros followed it.
type zeroExtended struct {
	source io.ReaderAt
	size   int64
}

func (z zeroExtended) ReadAt(p []byte, offset int64) (n int, err error) {
	if offset < z.size {
		n, err = z.source.ReadAt(p[:min(int64(len(p)), z.size-offset)], offset)
	}
	if err != nil && !errors.Is(err, io.EOF) {
		return n, err
	}
	clear(p[n:])
	return len(p), nil
}

// openDamaged takes nothing from the superblock, which may be lost. It reads
// each node of a chunk index as if it had the largest size that is in use.
func openDamaged(source io.ReaderAt, size int64) *file {
	return &file{
		source:     zeroExtended{source, size},
		end:        uint64(size) + zerosAfterCut,
		cut:        uint64(size),
		root:       format.Undefined,
		chunkTreeK: int(format.DefaultTreeK.Chunks),
		damaged:    true,
	}
}

// cutFromChecksum returns how many bytes a cut has taken from the checksum that
// ends a header or a chunk. It returns 0 unless part of that checksum is left.
func (f *file) cutFromChecksum(address, size uint64) int {
	const checksumSize = 4
	end := address + size
	if !f.damaged || size < checksumSize || end <= f.cut || end-f.cut >= checksumSize {
		return 0
	}
	return int(end - f.cut)
}

// structures are the addresses of what lies in a file, in rising order, whether anything leads there or not.
type structures struct {
	datasets    []uint64
	groups      []uint64
	linkBlocks  map[uint64][]heapBlockKey // the sound direct blocks of heaps of links, by the address of the heap
	nameIndexes []uint64
	stackLeaves []uint64 // of the chunk index of a stack
}

// scan reads the whole file once.
func (s *scanner) scan(ctx context.Context) (*structures, error) {
	found := &structures{linkBlocks: map[uint64][]heapBlockKey{}}
	kinds := []struct {
		start string
		note  func(*scanner, uint64) error
	}{
		{format.HeaderStart, found.noteObject},
		{format.DirectBlockStart, found.noteLinkBlock},
		{format.NameIndexStart, found.noteNameIndex},
		{format.ChunkLeafStart, found.noteStackLeaf},
	}
	// Windows overlap, so that no start is cut in two.
	const overlap = 8
	buffer := make([]byte, min(scanWindow, s.file.cut)+overlap)
	for first := uint64(0); first < s.file.cut; first += scanWindow {
		size := min(scanWindow, s.file.cut-first)
		window := buffer[:size+overlap]
		if err := s.file.readAt(window, first); err != nil {
			return nil, err
		}
		for _, kind := range kinds {
			for at := range placesOf(kind.start, window[:int(size)+len(kind.start)-1]) {
				if err := kind.note(s, first+uint64(at)); unlessFault(err) != nil {
					return nil, err
				}
				if err := ctx.Err(); err != nil {
					return nil, err
				}
			}
		}
		if err := ctx.Err(); err != nil {
			return nil, err
		}
	}
	return found, nil
}

// placesOf yields the offsets at which b holds the text.
func placesOf(text string, b []byte) iter.Seq[int] {
	return func(yield func(int) bool) {
		for at := 0; ; at++ {
			next := bytes.Index(b[at:], []byte(text))
			if next < 0 || !yield(at+next) {
				return
			}
			at += next
		}
	}
}

func (found *structures) noteObject(s *scanner, address uint64) error {
	o, err := s.readObject(address)
	switch {
	case err != nil:
	case o.isGroup():
		found.groups = append(found.groups, address)
	case o.has(format.DataspaceMessage):
		found.datasets = append(found.datasets, address)
	}
	return err
}

func (found *structures) noteLinkBlock(s *scanner, address uint64) error {
	prefix, err := s.read(address, uint64(format.LinkHeap.DirectPrefixSize()))
	if err != nil {
		return err
	}
	block := heapBlockKey{address: address}
	block.HeapBlock, block.size = format.LinkHeap.PlaceOfDirect(prefix)
	if _, err := s.directBlock(block); err != nil {
		return err
	}
	found.linkBlocks[block.Header] = append(found.linkBlocks[block.Header], block)
	return nil
}

func (found *structures) noteNameIndex(s *scanner, address uint64) error {
	_, err := s.openTree(address, format.LinkNames)
	if err == nil {
		found.nameIndexes = append(found.nameIndexes, address)
	}
	return err
}
