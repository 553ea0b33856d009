package codec

import (
	"bytes"

	"github.com/collecth5/collect-h5/internal/deflate"
)

// All estimates here are made in integers, as floating point rounds
// differently on CPUs that fuse operations, and would change the chunk.

type planeKind int

const (
	noise     planeKind = iota // to be stored
	skewed                     // some bytes are so common that a Huffman code pays
	constant                   // one byte over and over
	duplicate                  // the same as an earlier plane
)

type plane struct {
	start, end int
	kind       planeKind
	dist       int // back to the original of a duplicate
	cost       int // per byte when written as its kind, in units of oneBit
}

func (p *plane) size() int64 { return int64(p.end-p.start) * int64(p.cost) }

const (
	oneBit = 1 << 8

	// Above this a Huffman code saves too little for its time.
	noiseEntropy = 7*oneBit - oneBit/8

	// The bytes that it takes to describe a code for all 256 values.
	largestHeader = 128

	// How many planes back a copy of a plane, or of part of it, is looked for.
	planesBack = 7
)

// A plan says how to write the planes of a chunk without searching for matches.
type plan struct {
	data   []byte
	planes []plane
}

// split cuts data into n planes. Any odd bytes go with the last.
func (pl *plan) split(data []byte, n int) {
	pl.data, pl.planes = data, pl.planes[:0]
	size := len(data) / n
	for i := range n {
		pl.planes = append(pl.planes, plane{start: i * size, end: (i + 1) * size})
	}
	pl.planes[n-1].end = len(data)
}

func (pl *plan) choose() {
	for i := range pl.planes {
		p := &pl.planes[i]
		data := pl.data[p.start:p.end]
		if bytes.Equal(data[1:], data[:len(data)-1]) {
			p.kind, p.cost = constant, oneBit/20
		} else if p.dist = pl.inEarlierPlane(p.start, len(data)); p.dist != 0 {
			p.kind, p.cost = duplicate, oneBit/10
		} else if h := entropy(data); h+h*largestHeader/len(data) < noiseEntropy {
			p.kind, p.cost = skewed, max(h, oneBit)
		} else {
			p.kind, p.cost = noise, 8*oneBit
		}
	}
}

// inEarlierPlane returns how far back an earlier plane has the n bytes at pos
// in the same place, or 0.
func (pl *plan) inEarlierPlane(pos, n int) int {
	step := pl.planes[0].end
	for dist := step; dist <= min(pos, planesBack*step, deflate.WindowSize); dist += step {
		if pl.data[pos] == pl.data[pos-dist] && bytes.Equal(pl.data[pos:pos+n], pl.data[pos-dist:pos-dist+n]) {
			return dist
		}
	}
	return 0
}

// repetitive reports whether matches would make the chunk much smaller than
// the plan does. No histogram can tell: repeated rows of noise look like noise.
//
// It probes places spread evenly over the plan's output, and asks of each
// whether a string starts there that occurred before and that costs more than
// a match does. The share of hits estimates the share that matches would save.
func (pl *plan) repetitive() bool {
	const probes, enough = 32, 14
	var total, before int64
	for i := range pl.planes {
		total += pl.planes[i].size()
	}
	probe, score := 0, 0
	for i := range pl.planes {
		p := &pl.planes[i]
		for before += p.size(); int64(2*probe+1)*total < 2*probes*before; probe++ {
			if score += pl.probe(p, probe); score >= enough {
				return true
			}
		}
	}
	return false
}

// probe scores the ith place. A hit among noise counts threefold: it is never
// chance, and stands for the bytes of the same match at which no hit can start.
func (pl *plan) probe(p *plane, i int) int {
	const matchCost, shortestMatch = 12 * oneBit, 4
	switch p.kind {
	case constant:
		return 1 // its run has a shorter form than the plan's
	case duplicate:
		return 0
	}
	n := max(shortestMatch, 1+matchCost/p.cost)
	pos := p.start + scatter(i, p.end-p.start-n)
	earlier := pl.data[max(p.start, pos-deflate.WindowSize) : pos+n-1]
	switch {
	case !contains(earlier, pl.data[pos:pos+n]) && pl.inEarlierPlane(pos, n) == 0:
		return 0
	case p.kind == noise:
		return 3
	}
	return 1
}

// scatter returns the ith of a sequence of places below n that covers them
// evenly, without falling into step with the columns of a table.
func scatter(i, n int) int {
	const goldenRatio = 0x9e3779b9
	return int(uint64(uint32(i+1)*goldenRatio) * uint64(n) >> 32)
}
