package native

import (
	"math"

	"github.com/collecth5/collect-h5/internal/h5"
	"github.com/collecth5/collect-h5/internal/h5/native/format"
	"github.com/collecth5/collect-h5/internal/value/element"
)

// A stack is a dataset of three dimensions whose chunks are whole in the last.
// A file has at most one, and all its tables hang on that one header and index.
// The leaves of the index are enough to read it.

const stackRank = 3

func (s *scanner) stackTree() format.ChunkTree {
	return format.ChunkTree{K: s.file.chunkTreeK, Rank: stackRank}
}

// noteStackLeaf tells such a leaf by its first key. In one of a lower rank, an address stands where this has zeros.
func (found *structures) noteStackLeaf(s *scanner, address uint64) error {
	node, err := s.readChunkNode(s.stackTree(), address)
	if err != nil || node.Children == 0 {
		return err
	}
	if first := s.stackTree().Key(&node, 0); first.Offset(stackRank-1) == 0 && first.Offset(stackRank) == 0 {
		found.stackLeaves = append(found.stackLeaves, address)
	}
	return nil
}

// GuessStack makes up a stack whose header is lost, taking each chunk for one of
// its layers. It returns nil if no such stack can have elements of type t.
// Nothing here can tell whether the guess is right.
func (r *Remains) GuessStack(layers int, t element.Type, unshuffled bool) (*h5.Dataset, error) {
	s := r.reader.borrow()
	defer r.reader.giveBack(s)
	for _, address := range r.structures.stackLeaves {
		node, err := s.readChunkNode(s.stackTree(), address)
		if err != nil {
			return nil, err
		}
		// The key after the very last chunk is one chunk further in every dimension.
		last := s.stackTree().Key(&node, node.Children)
		rows, cols := int(min(last.Offset(1), math.MaxInt32)), int(min(last.Offset(2), math.MaxInt32))
		size, fits := format.Dataspace{rows, cols}.Bytes(t.Size)
		if last.Offset(stackRank) != uint64(t.Size) || !fits || size == 0 || size > largestGuess {
			continue
		}
		d := new(dataset)
		d.Spec = h5.Spec{Type: t, Shape: []int{layers, rows, cols}, Chunk: []int{1, rows, cols}, Unshuffled: unshuffled}
		d.Standard = true
		d.Readable = true
		d.values.file = s.file
		d.values.spec = d.Spec
		chunks, err := s.gatherChunks(&d.Spec, r.structures.stackLeaves)
		d.values.chunks = append(d.values.onlyChunk[:0], chunks...)
		return d.handOut(r.reader, ""), err
	}
	return nil, nil
}
