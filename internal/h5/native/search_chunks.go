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
	nodes := []uint64{v.address}
	if len(v.spec.Shape) == stackRank {
		nodes = append(nodes, r.structures.stackLeaves...)
	}
	chunks, err := s.gatherChunks(&v.spec, nodes)
	v.chunks = append(v.onlyChunk[:0], chunks...)
	return err
}

// chunkGatherer takes what it can from a damaged index of chunks.
type chunkGatherer struct {
	chunkIndexReader
	visited map[uint64]bool
}

// gatherChunks returns the chunks that the nodes at these addresses still lead to, in order.
func (s *scanner) gatherChunks(spec *h5.Spec, nodes []uint64) ([]chunk, error) {
	g := chunkGatherer{chunkIndexReader{scanner: s, tree: s.chunkTree(spec), spec: spec}, map[uint64]bool{}}
	for _, address := range nodes {
		if err := g.gather(address); err != nil {
			return nil, err
		}
	}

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
	return slices.CompactFunc(chunks, func(a, b chunk) bool { return a.number == b.number }), nil
}

// gather fails only if the file cannot be read.
func (g *chunkGatherer) gather(address uint64) error {
	if g.visited[address] {
		return nil
	}
	g.visited[address] = true
	node, err := g.scanner.readChunkNode(g.tree, address)
	if isFault(err) {
		return nil
	}
	for i := 0; i < node.Children && err == nil; i++ {
		key, child := g.tree.Key(&node, i), g.tree.Child(&node, i)
		if node.Level > 0 {
			err = g.gather(child)
		} else if g.isAligned(key) && key.StoredSize() > 0 {
			_ = g.addChunk(key, child) // A chunk that is out of place is lost, and reading it says so.
		}
	}
	return err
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
