package native

import (
	"github.com/collecth5/collect-h5/internal/h5"
	"github.com/collecth5/collect-h5/internal/h5/native/format"
)

// chunk is what the index says about one chunk.
type chunk struct {
	extent
	skippedFilters uint32
	number         int // in row-major order
}

// chunkIndexReader reads a whole version 1 B-tree. That has no checksums, so
// everything that steers a search in libhdf5 is checked against the rest.
type chunkIndexReader struct {
	scanner *scanner
	tree    format.ChunkTree
	spec    *h5.Spec
	chunks  []chunk
	// neighbours holds the latest node of each level but the root's.
	neighbours []neighbour
}

type neighbour struct{ address, right uint64 }

var errChunkKeys = h5.Damagef("the keys of its chunk index are out of order, or do not match its shape")

// readChunkIndex appends to dst the chunks that exist, in order.
func (s *scanner) readChunkIndex(dst []chunk, address uint64, spec *h5.Spec) ([]chunk, error) {
	r := chunkIndexReader{scanner: s, tree: s.chunkTree(spec), spec: spec, chunks: dst}
	root, err := s.readChunkNode(r.tree, address)
	if err != nil {
		return nil, err
	}
	if root.Left != format.Undefined || root.Right != format.Undefined {
		return nil, errNeighbours
	}
	for range root.Level {
		r.neighbours = append(r.neighbours, neighbour{address: format.Undefined})
	}
	if err := r.visit(&root, nil, nil); err != nil {
		return nil, err
	}
	for _, last := range r.neighbours {
		if last.right != format.Undefined {
			return nil, errNeighbours
		}
	}
	return r.chunks, nil
}

var errNeighbours = h5.Damagef("a node of its chunk index has wrong neighbours")

func (s *scanner) chunkTree(spec *h5.Spec) format.ChunkTree {
	return format.ChunkTree{K: s.file.chunkTreeK, Rank: len(spec.Shape)}
}

func (s *scanner) readChunkNode(tree format.ChunkTree, address uint64) (format.ChunkNode, error) {
	b, err := s.read(address, uint64(tree.NodeSize()))
	if err != nil {
		return format.ChunkNode{}, err
	}
	return tree.DecodeNode(b)
}

// visit reads the chunks below a node. A search gets there only for those from
// low up to but not including high, which are nil for the root.
func (r *chunkIndexReader) visit(node *format.ChunkNode, low, high format.ChunkKey) error {
	for i := range node.Children {
		left := r.tree.Key(node, i)
		right := r.tree.Key(node, i+1)
		if !left.Before(right) || !r.isAligned(left) || !r.isAligned(right) {
			return errChunkKeys
		}
		childLow, childHigh := left, right
		if low != nil && left.Before(low) {
			childLow = low
		}
		if high != nil && high.Before(right) {
			childHigh = high
		}

		var err error
		switch {
		case node.Level > 0:
			err = r.descend(r.tree.Child(node, i), node.Level-1, childLow, childHigh)
		case left.Before(childLow) || !left.Before(childHigh):
			err = errChunkKeys
		default:
			err = r.addChunk(left, r.tree.Child(node, i))
		}
		if err != nil {
			return err
		}
	}
	return nil
}

func (r *chunkIndexReader) descend(address uint64, level int, low, high format.ChunkKey) error {
	node, err := r.scanner.readChunkNode(r.tree, address)
	if err != nil {
		return err
	}
	if node.Level != level || node.Children == 0 {
		return h5.Damagef("a node of its chunk index is empty, or on a wrong level")
	}
	before := r.neighbours[level]
	if node.Left != before.address || before.address != format.Undefined && before.right != address {
		return errNeighbours
	}
	r.neighbours[level] = neighbour{address: address, right: node.Right}
	return r.visit(&node, low, high)
}

// isAligned reports whether a key lies at the corner of a chunk.
func (r *chunkIndexReader) isAligned(key format.ChunkKey) bool {
	for i, side := range r.spec.Chunk {
		if key.Offset(i)%uint64(side) != 0 {
			return false
		}
	}
	return key.Offset(len(r.spec.Chunk))%uint64(r.spec.Type.Size) == 0
}

func (r *chunkIndexReader) addChunk(key format.ChunkKey, address uint64) error {
	number := 0
	for i, side := range r.spec.Chunk {
		if key.Offset(i) >= uint64(r.spec.Shape[i]) {
			return errChunkKeys
		}
		across := (r.spec.Shape[i] + side - 1) / side
		number = number*across + int(key.Offset(i))/side
	}
	if key.Offset(len(r.spec.Chunk)) != 0 {
		return errChunkKeys
	}
	r.chunks = append(r.chunks, chunk{extent{address, key.StoredSize()}, key.SkippedFilters(), number})
	return r.scanner.file.checkBounds(address, uint64(key.StoredSize()))
}
