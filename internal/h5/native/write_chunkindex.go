package native

import (
	"slices"

	"github.com/collecth5/collect-h5/internal/h5/native/format"
)

// chunkIndexWriter writes the version 1 B-tree of a dataset's chunks. Its
// fields are memory that each tree reuses.
type chunkIndexWriter struct {
	entries []byte
	offsets []uint64
}

// write returns the address of the root. Nodes are full from the left, and are
// written level by level, so the address of each follows from its position.
func (w *chunkIndexWriter) write(out *output, d *pending) uint64 {
	const fanOut = 2 * chunkTreeK
	tree := format.ChunkTree{K: chunkTreeK, Rank: len(d.shape)}
	nodeSize := uint64(tree.NodeSize())

	children := len(d.pieces)
	chunksPerChild := 1
	var levelBelow uint64
	for level := 0; ; level++ {
		levelStart := out.end()
		for first := 0; first < children; first += fanOut {
			end := min(first+fanOut, children)
			node := format.ChunkNode{Level: level, Children: end - first, Left: format.Undefined, Right: format.Undefined}
			if first > 0 {
				node.Left = out.end() - nodeSize
			}
			if end < children {
				node.Right = out.end() + nodeSize
			}
			w.entries = w.entries[:0]
			for child := first; child < end; child++ {
				w.addKey(d, child*chunksPerChild)
				if level == 0 {
					w.entries = format.AppendChunkChild(w.entries, d.pieces[child].address)
				} else {
					w.entries = format.AppendChunkChild(w.entries, levelBelow+uint64(child)*nodeSize)
				}
			}
			w.addKey(d, end*chunksPerChild)
			node.Entries = w.entries
			out.add(func(b []byte) []byte { return tree.AppendNode(b, &node) })
		}
		if children <= fanOut {
			return levelStart
		}
		children = (children + fanOut - 1) / fanOut
		chunksPerChild *= fanOut
		levelBelow = levelStart
	}
}

// addKey adds the key of chunk k. Past the last chunk comes a key that is one
// step further in every dimension, as libhdf5 makes it.
func (w *chunkIndexWriter) addKey(d *pending, k int) {
	rank := len(d.shape)
	w.offsets = slices.Grow(w.offsets[:0], rank+1)[:rank+1]
	rest := min(k, len(d.pieces)-1)
	for i, side := range slices.Backward(d.chunk) {
		across := (d.shape[i] + side - 1) / side
		w.offsets[i] = uint64(rest % across * side)
		rest /= across
	}
	if k < len(d.pieces) {
		w.offsets[rank] = 0
		w.entries = format.AppendChunkKey(w.entries, d.pieces[k].size, w.offsets)
		return
	}
	for i, side := range d.chunk {
		w.offsets[i] += uint64(side)
	}
	w.offsets[rank] = uint64(d.elementSize)
	w.entries = format.AppendChunkKey(w.entries, 0, w.offsets)
}
