package native

import (
	"bytes"
	"cmp"
	"compress/zlib"
	"encoding/binary"
	"hash/adler32"
	"io"
	"slices"

	"github.com/collecth5/collect-h5/internal/h5"
	"github.com/collecth5/collect-h5/internal/h5/codec"
	"github.com/collecth5/collect-h5/internal/h5/native/format"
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

// GuessChunks looks for the chunks of a dataset from [Remains.Dataset] whose
// index is destroyed, where a [Builder] would have put them. They may be those
// of another dataset, so this is only for one that has a checksum of its values.
func (r *Remains) GuessChunks(d *h5.Dataset) error {
	v := d.Values.(*values)
	if len(v.chunks) == v.spec.ChunkCount() {
		return nil
	}
	s := r.reader.borrow()
	defer r.reader.giveBack(s)
	end, err := r.endOfValues(s, d.Address)
	var chunks []chunk
	if err == nil {
		chunks, err = s.chunksBefore(end, &v.spec)
	}
	if chunks != nil {
		v.chunks = chunks
	}
	return unlessFault(err)
}

// endOfValues returns where the values of the next dataset start, or for the last of a batch its strings.
func (r *Remains) endOfValues(s *scanner, address uint64) (uint64, error) {
	datasets := r.structures.datasets
	i, _ := slices.BinarySearch(datasets, address)
	for _, next := range datasets[i+1 : min(len(datasets), i+batchDatasets)] {
		d, err := s.datasetAt(next)
		if err != nil {
			return 0, err
		}
		pieces, err := d.values.pieces(s)
		if err != nil {
			return 0, err
		}
		if len(pieces) > 0 && pieces[0].address < address {
			return pieces[0].address, nil
		}
		if len(pieces) > 0 {
			break
		}
	}
	return s.blockOfStrings(address)
}

// blockOfStrings returns the block of the global heap that has the first string of an object.
func (s *scanner) blockOfStrings(address uint64) (uint64, error) {
	o, err := s.readObject(address)
	if err != nil {
		return 0, err
	}
	for _, message := range o.attributes {
		var a format.Attribute
		if a.Decode(message) == nil && slices.Equal(a.Datatype, format.TextType) {
			return format.DecodeHeapString(a.Data).Block, nil
		}
	}
	return 0, nil
}

const (
	// largestGuess is the size of the largest chunk that is looked for without an index.
	largestGuess = 4 << 20
	// mostTries is far more than the places in such a chunk that look like its start by chance.
	mostTries = 2000
)

// chunksBefore finds the chunks of a dataset without their index, if they lie
// one after the other up to end. It returns nil if they do not.
func (s *scanner) chunksBefore(end uint64, spec *h5.Spec) ([]chunk, error) {
	rawSize, _ := format.Dataspace(spec.Chunk).Bytes(spec.Type.Size) // DecodeLayout has seen that it fits.
	if rawSize > largestGuess || end > s.file.cut {
		return nil, nil
	}
	largestStored := uint64(rawSize + rawSize/8 + 1<<10) // Values that do not compress grow a little.
	raw := make([]byte, rawSize)
	var decoder codec.Decoder
	var chunks []chunk
	for k := spec.ChunkCount() - 1; k >= 0; k-- {
		reach := min(end, largestStored)
		window, err := s.read(end-reach, reach)
		if err != nil {
			return nil, err
		}
		size := lastStream(window, func(stream []byte) bool { return decoder.Decode(raw, stream, 1) == nil })
		if size == 0 {
			return nil, nil
		}
		end -= uint64(size)
		chunks = append(chunks, chunk{extent: extent{end, uint32(size)}, number: k})
	}
	slices.Reverse(chunks)
	return chunks, nil
}

// lastStream returns the length of the shortest end of b that starts like a zlib stream and is sound, or 0.
func lastStream(b []byte, isSound func([]byte) bool) int {
	const zlibStart, zlibCheck = 0x78, 31
	tries := 0
	for at := len(b) - 2; at >= 0 && tries < mostTries; at-- {
		if b[at] != zlibStart || binary.BigEndian.Uint16(b[at:])%zlibCheck != 0 {
			continue
		}
		if isSound(b[at:]) {
			return len(b) - at
		}
		tries++
	}
	return 0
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
