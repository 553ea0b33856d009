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

// From this level on, klauspost/compress competes at the same level. Its lazy
// matching wins on some data; below, it gives up too soon on noisy planes.
const flateLevel = 7

const (
	// A chunk this small is stored at DefaultLevel: its dataset's metadata is
	// larger, and making a Huffman code costs more than all else in its file.
	tinyChunk = 512

	// A plane shorter than this does not repay a block of its own.
	shortPlane = 256
)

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
// bytes each. It may overwrite the spare capacity of dst.
func (e *Encoder) Encode(dst, raw []byte, elemSize int) []byte {
	data := raw
	if elemSize > 1 {
		e.shuffled = resized(e.shuffled, len(raw))
		data = e.shuffled
		shuffle(data, raw, elemSize)
	}
	if elemSize < 1 || len(data)/elemSize < shortPlane {
		elemSize = 1
	}
	e.plan.split(data, elemSize)

	dst = append(dst, zlibHeader...)
	start, level := len(dst), min(e.Level, flate.BestCompression)
	switch {
	case level <= 0 || len(data) == 0 || level == DefaultLevel && len(data) <= tinyChunk:
		e.blocks.Reset(dst)
		e.blocks.Stored(data, true)
		dst = e.blocks.Finish()
	case level == DefaultLevel:
		if e.plan.choose(); e.plan.repetitive() {
			dst = e.appendMatched(dst, 1)
		} else {
			dst = e.appendPlanned(dst)
		}
	default:
		// Longer matches can cost more than they save, so efforts compete.
		e.plan.choose()
		dst = e.appendMatched(dst, 1)
		if depth := searchDepth[level]; depth > 1 {
			dst = keepShorter(start, len(dst), e.appendMatched(dst, depth))
		}
		if level >= flateLevel {
			dst = keepShorter(start, len(dst), e.appendFlate(dst, level))
		}
	}
	return binary.BigEndian.AppendUint32(dst, adler(data))
}

// keepShorter returns dst[:start] with the shorter of dst[start:mid] and dst[mid:].
func keepShorter(start, mid int, dst []byte) []byte {
	if len(dst)-mid < mid-start {
		return append(dst[:start], dst[mid:]...)
	}
	return dst[:mid]
}

// appendPlanned writes each plane in the way chosen for it.
func (e *Encoder) appendPlanned(dst []byte) []byte {
	e.blocks.Reset(dst)
	for i, p := range e.plan.planes {
		data, final := e.plan.data[p.start:p.end], i == len(e.plan.planes)-1
		switch p.kind {
		case noise:
			e.blocks.Stored(data, final)
		case skewed:
			e.blocks.Literals(data, final)
		case constant:
			e.blocks.Repeat(data[:1], len(data)-1, 1, final)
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
	for i, start := 0, 0; i < len(planes); i++ {
		p, final := &planes[i], i == len(planes)-1
		switch {
		case !final && p.kind == constant && planes[i+1].kind == constant:
			continue // one header serves both
		case p.kind == duplicate:
			e.blocks.Repeat(nil, p.end-start, p.dist, final)
		default:
			e.blocks.Matches(e.plan.data[:p.end], start, depth, max((p.cost+oneBit/2)/oneBit, 1), final)
		}
		start = p.end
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
	dst, e.sink = e.sink, nil
	return dst
}

type appender []byte

func (a *appender) Write(p []byte) (int, error) {
	*a = append(*a, p...)
	return len(p), nil
}
