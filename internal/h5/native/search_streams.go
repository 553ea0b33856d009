package native

import (
	"bufio"
	"compress/zlib"
	"encoding/binary"
	"io"
	"slices"

	"github.com/collecth5/collect-h5/internal/h5"
	"github.com/collecth5/collect-h5/internal/h5/native/format"
)

// Chunks are written in order, and each is a zlib stream that says where it ends.
// So those that a damaged index has lost can be found between their neighbours.

// largestGuess is the size of the largest chunk that is looked for without an index.
const largestGuess = 4 << 20

// GuessChunks returns the values of a dataset from [Remains.Dataset], with the chunks
// that its index has lost as far as they are found. Those may be another dataset's,
// so this is only for values that have a checksum of their own.
func (r *Remains) GuessChunks(d *h5.Dataset) (h5.Values, error) {
	v := d.Values.(*values)
	count := v.spec.ChunkCount()
	rawSize, _ := format.Dataspace(v.spec.Chunk).Bytes(v.spec.Type.Size) // DecodeLayout has seen that it fits.
	s := r.reader.borrow()
	defer r.reader.giveBack(s)
	finder := streamFinder{scanner: s, rawSize: rawSize}
	if len(v.chunks) == count && !slices.ContainsFunc(v.chunks, finder.isAstray) {
		return v, nil
	}

	var chunks []chunk
	var err error
	if len(v.spec.Shape) == stackRank {
		chunks, err = r.chunksOfStack(&finder, v)
	} else if rawSize <= largestGuess {
		chunks, err = r.chunksOfTable(&finder, d.Address, count)
	}
	if len(chunks) == 0 {
		return v, unlessFault(err)
	}
	return &values{reader: v.reader, file: v.file, name: v.name, spec: v.spec, address: v.address, chunks: chunks}, nil
}

// chunksOfStack returns what the leaves of an index lead to, and what lies in the gaps between that.
func (r *Remains) chunksOfStack(f *streamFinder, v *values) ([]chunk, error) {
	g, err := r.gatherStack(f.scanner, v)
	known := slices.DeleteFunc(g.inOrder(), f.isAstray)
	if err != nil || f.rawSize > largestGuess {
		return known, err
	}
	return f.fillGaps(known, v.spec.ChunkCount())
}

// chunksOfTable returns the last streams before the end of a table's values, or nil if there are too few.
func (r *Remains) chunksOfTable(f *streamFinder, address uint64, count int) ([]chunk, error) {
	end, err := r.endOfValues(f.scanner, address)
	if err != nil {
		return nil, err
	}
	largestStored := uint64(f.rawSize + f.rawSize/8 + 64) // Values that do not compress grow a little.
	reach := min(end, min(end, uint64(count))*largestStored)
	streams, err := f.between(end-reach, end)
	if err != nil || len(streams) < count {
		return nil, err
	}
	return numbered(streams[len(streams)-count:], 0), nil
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

// streamFinder finds the zlib streams that hold a given number of bytes.
type streamFinder struct {
	scanner *scanner
	rawSize int

	buffered bufio.Reader
	inflater io.ReadCloser
}

// isAstray reports whether an index, which has no checksums, leads to where no stream starts.
func (f *streamFinder) isAstray(c chunk) bool {
	start, err := f.scanner.read(c.address, 2)
	return err != nil || !startsStream(start)
}

func startsStream(b []byte) bool {
	const zlibStart, zlibCheck = 0x78, 31
	return b[0] == zlibStart && binary.BigEndian.Uint16(b)%zlibCheck == 0
}

// fillGaps returns the known chunks and, for each gap in their numbers, the streams between
// its ends. If those are too few, the ones before the hole come first and the others last.
func (f *streamFinder) fillGaps(known []chunk, count int) (all []chunk, err error) {
	afterLast := chunk{extent: extent{address: f.scanner.file.cut}, number: count}
	next, from := 0, uint64(0)
	for _, c := range append(slices.Clip(known), afterLast) {
		if c.number > next {
			streams, err := f.between(from, c.address)
			if err != nil {
				return nil, err
			}
			streams = streams[:min(len(streams), c.number-next)]
			hole := afterWidestSpace(from, streams)
			all = append(all, numbered(streams[:hole], next)...)
			all = append(all, numbered(streams[hole:], c.number-len(streams[hole:]))...)
		}
		all = append(all, c)
		next = c.number + 1
		// Going only forward keeps the work in proportion to the file.
		from = max(from, c.address+uint64(c.size))
	}
	return all[:len(all)-1], nil
}

// afterWidestSpace returns the index of the stream that lies furthest from the one before it.
func afterWidestSpace(from uint64, streams []extent) (index int) {
	var widest uint64
	for i, stream := range streams {
		if space := stream.address - from; space > widest {
			widest = space
			index = i
		}
		from = stream.address + uint64(stream.size)
	}
	return index
}

func numbered(streams []extent, first int) []chunk {
	chunks := make([]chunk, len(streams))
	for i, stream := range streams {
		chunks[i] = chunk{extent: stream, number: first + i}
	}
	return chunks
}

// between returns the sound streams of the right size in a stretch of the file.
func (f *streamFinder) between(from, to uint64) (streams []extent, err error) {
	to = min(to, f.scanner.file.cut)
	for at := from; at < to; at++ {
		start, err := f.scanner.read(at, 2)
		if err != nil {
			return nil, err
		}
		if !startsStream(start) {
			continue
		}
		if size := f.sizeOfStream(at, to); size > 0 {
			streams = append(streams, extent{at, size})
			at += uint64(size) - 1
		}
	}
	return streams, nil
}

// sizeOfStream returns the size of the stream at an address, or 0 unless that is sound and of the right size.
func (f *streamFinder) sizeOfStream(address, end uint64) uint32 {
	section := io.NewSectionReader(f.scanner.file.source, int64(address), int64(end-address))
	f.buffered.Reset(section)
	if f.startInflating() != nil {
		return 0
	}
	// Asking for a byte more makes it reach the checksum.
	if n, err := io.CopyN(io.Discard, f.inflater, int64(f.rawSize)+1); n != int64(f.rawSize) || err != io.EOF { //nolint:errorlint // CopyN gives this very error.
		return 0
	}
	taken, _ := section.Seek(0, io.SeekCurrent) // This cannot fail.
	return uint32(int(taken) - f.buffered.Buffered())
}

func (f *streamFinder) startInflating() (err error) {
	if f.inflater == nil {
		f.inflater, err = zlib.NewReader(&f.buffered)
		return err
	}
	return f.inflater.(zlib.Resetter).Reset(&f.buffered, nil)
}
