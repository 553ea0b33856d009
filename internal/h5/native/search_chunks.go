package native

import (
	"bytes"
	"cmp"
	"compress/zlib"
	"hash/adler32"
	"io"
	"slices"

	"github.com/collecth5/collect-h5/internal/h5"
)

// findChunks gives v what is left of the index of its chunks.
func (r *Remains) findChunks(s *scanner, v *values) error {
	err := v.readIndex(s)
	if err == nil && len(v.chunks) == v.spec.ChunkCount() || unlessFault(err) != nil {
		return err
	}
	g := s.newChunkGatherer(&v.spec, map[uint64]bool{})
	err = g.gather(v.address)
	v.chunks = append(v.onlyChunk[:0], g.inOrder()...)
	return err
}

// chunkGatherer takes what it can from a damaged index of chunks.
type chunkGatherer struct {
	chunkIndexReader
	visited map[uint64]bool
	pending []uint64 // the nodes that are still to visit
}

func (s *scanner) newChunkGatherer(spec *h5.Spec, visited map[uint64]bool) *chunkGatherer {
	return &chunkGatherer{chunkIndexReader: chunkIndexReader{scanner: s, tree: s.chunkTree(spec), spec: spec}, visited: visited}
}

// inOrder returns the chunks that were gathered, with one for each number.
func (g *chunkGatherer) inOrder() []chunk {
	// A damaged key may claim the number of another chunk. The right one follows the chunk before it.
	var inTurn, others []chunk
	for i, c := range g.chunks {
		if i > 0 && g.chunks[i-1].number == c.number-1 {
			inTurn = append(inTurn, c)
		} else {
			others = append(others, c)
		}
	}
	chunks := slices.Concat(inTurn, others)
	slices.SortStableFunc(chunks, func(a, b chunk) int { return cmp.Compare(a.number, b.number) })
	return slices.CompactFunc(chunks, func(a, b chunk) bool { return a.number == b.number })
}

// gather takes the chunks that these nodes lead to, also by way of their neighbours,
// whose parents may be lost. It fails only if the file cannot be read.
func (g *chunkGatherer) gather(nodes ...uint64) error {
	g.pending = append(g.pending, nodes...)
	for len(g.pending) > 0 {
		address := g.pending[0]
		g.pending = g.pending[1:]
		if err := g.gatherNode(address); unlessFault(err) != nil {
			return err
		}
	}
	return nil
}

func (g *chunkGatherer) gatherNode(address uint64) error {
	if g.visited[address] {
		return nil
	}
	g.visited[address] = true
	node, err := g.scanner.readChunkNode(g.tree, address)
	if err != nil {
		return err
	}
	for i := range node.Children {
		key, child := g.tree.Key(&node, i), g.tree.Child(&node, i)
		if node.Level > 0 {
			g.pending = append(g.pending, child)
		} else if g.isAligned(key) && key.StoredSize() > 0 {
			_ = g.addChunk(key, child) // A chunk that is out of place is lost, and reading it says so.
		}
	}
	g.pending = append(g.pending, node.Left, node.Right)
	return nil
}

// completeAdler fills in the last bytes of a chunk's checksum. The others still decide whether it is sound.
func completeAdler(chunk []byte, missing, rawSize int) {
	stream, err := zlib.NewReader(bytes.NewReader(chunk))
	if err != nil {
		return
	}
	sum := adler32.New()
	_, _ = io.CopyN(sum, stream, int64(rawSize)) // It may object to the very checksum that is cut.
	copy(chunk[len(chunk)-missing:], sum.Sum(nil)[adler32.Size-missing:])
}
