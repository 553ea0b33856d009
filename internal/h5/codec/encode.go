package codec

import (
	"encoding/binary"

	"github.com/klauspost/compress/flate"

	"github.com/collecth5/collect-h5/internal/deflate"
)

// DefaultLevel is the fastest level that compresses. It searches for matches
// only in chunks where a sample shows that they would save a good part.
const DefaultLevel = 1

// searchDepth is how many earlier places are tried for a match, by level.
var searchDepth = [...]int{2: 1, 3: 4, 4: 8, 5: 16, 6: 32, 7: 64, 8: 128, 9: 512}

// From these levels on, klauspost/compress competes. Its lazy matching wins on
// some data, most of all on whole values that recur; below its own level 7 it
// gives up too soon on noisy planes.
const (
	flateFrom           = 7
	flateUnshuffledFrom = 4
)

// A chunk this small is stored at DefaultLevel: its dataset's metadata is
// larger, and making a Huffman code costs more than all else in its file.
const tinyChunk = 512

// An Encoder makes chunks. The same input at the same level always gives the
// same chunk. An Encoder is not safe for concurrent use.
type Encoder struct {
	// Level is the effort, from 0 (store) to 9. Every level above
	// DefaultLevel searches all chunks for matches.
	Level int

	shuffled []byte
	plan     plan
	blocks   deflate.Writer
	flate    [flate.BestCompression + 1]*flate.Writer
	sink     appender
}

// Encode appends to dst the chunk that holds raw, whose elements have elemSize
// bytes each. With an elemSize of 1 that is a plain zlib stream of raw, as
// HDF5's deflate filter reads it alone. It may overwrite the spare capacity of dst.
func (e *Encoder) Encode(dst, raw []byte, elemSize int) []byte {
	data := raw
	if needsShuffle(len(raw), elemSize) {
		e.shuffled = resized(e.shuffled, len(raw))
		shuffle(e.shuffled, raw, elemSize)
		data = e.shuffled
	}

	dst = append(dst, zlibHeader...)
	level := min(e.Level, flate.BestCompression)
	if level <= 0 || len(data) == 0 || level == DefaultLevel && len(data) <= tinyChunk {
		dst = e.appendStored(dst, data)
	} else {
		e.plan.make(data, elemSize)
		dst = e.appendCompressed(dst, level, elemSize)
	}
	return binary.BigEndian.AppendUint32(dst, adler(data))
}

// EncodeLiterals is like Encode with an elemSize of 1, but never searches for matches.
func (e *Encoder) EncodeLiterals(dst, data []byte) []byte {
	e.blocks.Reset(append(dst, zlibHeader...))
	e.blocks.Literals(data, true)
	return binary.BigEndian.AppendUint32(e.blocks.Finish(), adler(data))
}

func (e *Encoder) appendStored(dst, data []byte) []byte {
	e.blocks.Reset(dst)
	e.blocks.Stored(data, true)
	return e.blocks.Finish()
}

func (e *Encoder) appendCompressed(dst []byte, level, elemSize int) []byte {
	if level == DefaultLevel && !e.plan.isRepetitive() {
		return e.appendPlanned(dst)
	}

	// Longer matches can cost more than they save, so efforts compete.
	start := len(dst)
	dst = e.appendMatched(dst, 1)
	if depth := searchDepth[level]; depth > 1 {
		rival := len(dst)
		dst = e.appendMatched(dst, depth)
		dst = keepShorter(dst, start, rival)
	}
	if level >= flateFrom || level >= flateUnshuffledFrom && elemSize == 1 {
		rival := len(dst)
		dst = e.appendFlate(dst, max(level, flateFrom))
		dst = keepShorter(dst, start, rival)
	}
	return dst
}

// keepShorter returns dst[:start] with the shorter of dst[start:rival] and dst[rival:].
func keepShorter(dst []byte, start, rival int) []byte {
	if len(dst)-rival < rival-start {
		return append(dst[:start], dst[rival:]...)
	}
	return dst[:rival]
}

// appendPlanned writes each plane in the way chosen for it.
func (e *Encoder) appendPlanned(dst []byte) []byte {
	e.blocks.Reset(dst)
	e.plan.joinAlikePlanes()
	for i, p := range e.plan.planes {
		data := e.plan.data[p.start:p.end]
		final := i == len(e.plan.planes)-1
		switch p.kind {
		case noise:
			e.blocks.Stored(data, final)
		case skewed:
			e.blocks.Literals(data, final)
		case constant:
			e.blocks.Repeat(data[:1], len(data)-1, 1, final)
		case longConstant:
			e.blocks.Run(data[0], len(data), final)
		case duplicate:
			e.blocks.Repeat(nil, len(data), p.dist, final)
		}
	}
	return e.blocks.Finish()
}

// appendMatched searches each plane for matches.
func (e *Encoder) appendMatched(dst []byte, depth int) []byte {
	e.blocks.Reset(dst)
	planes := e.plan.planes
	written := 0
	for i, p := range planes {
		final := i == len(planes)-1
		switch {
		case !final && p.kind == constant && planes[i+1].kind == constant:
			continue // one block serves both
		case p.kind == longConstant:
			e.blocks.Run(e.plan.data[p.start], p.length(), final)
		case p.kind == duplicate:
			e.blocks.Repeat(nil, p.length(), p.dist, final)
		default:
			literalBits := max((p.cost+oneBit/2)/oneBit, 1)
			e.blocks.Matches(e.plan.data[:p.end], written, depth, literalBits, final)
		}
		written = p.end
	}
	return e.blocks.Finish()
}

// appendFlate gives each plane Huffman codes of its own. It ignores errors, as
// only its sink could cause one.
func (e *Encoder) appendFlate(dst []byte, level int) []byte {
	if e.flate[level] == nil {
		e.flate[level], _ = flate.NewWriter(nil, level)
	}
	w := e.flate[level]
	e.sink = dst
	w.Reset(&e.sink)
	for i, p := range e.plan.planes {
		if i > 0 {
			_ = w.Flush()
		}
		_, _ = w.Write(e.plan.data[p.start:p.end])
	}
	_ = w.Close()
	dst = e.sink
	e.sink = nil // the memory is the caller's
	return dst
}

// An appender is a slice that grows by what is written to it.
type appender []byte

func (a *appender) Write(p []byte) (int, error) {
	*a = append(*a, p...)
	return len(p), nil
}
