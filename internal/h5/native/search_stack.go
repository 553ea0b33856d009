package native

import (
	"math"

	"github.com/collecth5/collect-h5/internal/h5"
	"github.com/collecth5/collect-h5/internal/h5/native/format"
	"github.com/collecth5/collect-h5/internal/value/element"
)

// A stack is a dataset of three dimensions whose chunks are whole in the last.
// All the tables of its file hang on that one header and index.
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

// MendStack gives a stack from [Remains.Dataset] the chunks of the leaves that nothing leads to, if those
// can only be its own: they have each of its chunks just once, and it has too many to do without leaves.
func (r *Remains) MendStack(d *h5.Dataset) error {
	v := d.Values.(*values)
	count := v.spec.ChunkCount()
	s := r.reader.borrow()
	defer r.reader.giveBack(s)
	if len(v.chunks) == count || count <= 2*s.stackTree().K {
		return nil
	}
	g, err := r.gatherStack(s, v)
	if chunks := g.inOrder(); len(chunks) == count && len(g.chunks) == count {
		v.chunks = chunks
	}
	return err
}

// gatherStack takes the chunks in the index of a stack, and in the leaves that belong to no other.
func (r *Remains) gatherStack(s *scanner, v *values) (*chunkGatherer, error) {
	g := s.newChunkGatherer(&v.spec, map[uint64]bool{})
	if err := g.gather(v.address); err != nil {
		return g, err
	}
	for _, address := range r.structures.datasets {
		o, err := s.readObject(address)
		if err != nil {
			return g, err
		}
		var other dataset
		_ = s.decodeStorage(o, &other) // Its index counts even if its filters are unknown.
		if len(other.Shape) != stackRank || len(other.Chunk) != stackRank {
			continue
		}
		if err := s.newChunkGatherer(&other.Spec, g.visited).gather(other.values.address); err != nil {
			return g, err
		}
	}
	return g, g.gather(r.structures.stackLeaves...)
}

// GuessStack makes up the header of a stack, taking each chunk for one of its layers.
// It returns nil if no such stack can have elements of type t. Only [Remains.GuessChunks]
// finds its values, and nothing here can tell whether the guess is right.
func (r *Remains) GuessStack(name string, layers int, t element.Type, unshuffled bool) (*h5.Dataset, error) {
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
		d.values.address = format.Undefined
		return d.handOut(r.reader, name), nil
	}
	return nil, nil
}
