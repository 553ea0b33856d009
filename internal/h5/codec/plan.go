package codec

import (
	"bytes"

	"github.com/collecth5/collect-h5/internal/deflate"
)

// All estimates here are made in integers, as floating point rounds
// differently on CPUs that fuse operations, and would change the chunk.

type planeKind int

const (
	noise        planeKind = iota // to be stored
	skewed                        // some bytes are so common that a Huffman code pays
	constant                      // one byte over and over
	longConstant                  // the same for at least longRun bytes
	duplicate                     // the same as an earlier plane
)

// A plane is a stretch of the shuffled data that is written in one way.
type plane struct {
	start, end int
	kind       planeKind
	dist       int // back to the original of a duplicate
	cost       int // per byte when written as its kind, in units of oneBit
}

func (p *plane) length() int { return p.end - p.start }

func (p *plane) totalCost() int64 { return int64(p.length()) * int64(p.cost) }

const (
	oneBit = 1 << 8

	// Above this a Huffman code saves too little for its time.
	noiseEntropy = 7*oneBit - oneBit/8

	// The bytes that it takes to describe a code for all 256 values.
	largestHeader = 128

	// A plane shorter than this does not repay a block of its own.
	shortPlane = 256

	// How many planes back a copy of a plane, or of part of it, is looked for.
	planesBack = 7
)

// A plan says how to write the planes of a chunk without searching for matches.
type plan struct {
	data   []byte
	planes []plane
}

// make plans data, which is a shuffle of elements of elemSize bytes.
func (pl *plan) make(data []byte, elemSize int) {
	pl.data = data
	pl.planes = pl.planes[:0]
	if elemSize > 1 && len(data)/elemSize >= shortPlane {
		pl.splitEvenly(elemSize)
	} else {
		pl.splitAtZeros()
	}
	for i := range pl.planes {
		if p := &pl.planes[i]; p.kind != longConstant {
			p.kind, p.cost = pl.classify(p)
		}
	}
}

// splitEvenly cuts the data into n planes. Any odd bytes go with the last.
func (pl *plan) splitEvenly(n int) {
	size := len(pl.data) / n
	for i := range n {
		pl.planes = append(pl.planes, plane{start: i * size, end: (i + 1) * size})
	}
	pl.planes[n-1].end = len(pl.data)
}

// splitAtZeros makes a plane of each long run of zeros, and of each stretch between them.
func (pl *plan) splitAtZeros() {
	planned := 0
	for start := 0; start+longRun <= len(pl.data); {
		end := start + zeroRun(pl.data[start:])
		if end-start >= longRun {
			if start > planned {
				pl.planes = append(pl.planes, plane{start: planned, end: start})
			}
			pl.planes = append(pl.planes, plane{start: start, end: end, kind: longConstant})
			planned = end
		}
		start = end + zeroBlock
	}
	if planned < len(pl.data) {
		pl.planes = append(pl.planes, plane{start: planned, end: len(pl.data)})
	}
}

// classify returns the kind of a plane and its cost. For a duplicate it sets p.dist.
func (pl *plan) classify(p *plane) (planeKind, int) {
	data := pl.data[p.start:p.end]
	if bytes.Equal(data[1:], data[:len(data)-1]) {
		if len(data) >= longRun {
			return longConstant, 0
		}
		return constant, oneBit / 20
	}
	p.dist = pl.inEarlierPlane(p.start, len(data))
	if p.dist != 0 {
		return duplicate, oneBit / 10
	}
	bits := entropy(data)
	withHeader := bits + bits*largestHeader/len(data)
	if withHeader < noiseEntropy {
		return skewed, max(bits, oneBit)
	}
	return noise, 8 * oneBit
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

// joinAlikePlanes lets short neighbours share a Huffman code if they have much the
// same bytes. For such a plane, making a code takes longer than using it.
func (pl *plan) joinAlikePlanes() {
	const longest, samplingError = 2 << 10, oneBit / 8
	joined := pl.planes[:1]
	for _, p := range pl.planes[1:] {
		last := &joined[len(joined)-1]
		mayJoin := p.kind == skewed && last.kind == skewed && p.length() <= longest
		// Sharing saves one header, so each byte of the two may cost its share of that more.
		headerShare := p.cost * largestHeader / (2 * p.length())
		affordable := (p.cost+last.cost)/2 + headerShare + samplingError
		if mayJoin && entropy(pl.data[max(p.start-p.length(), last.start):p.end]) <= affordable {
			last.end = p.end
		} else {
			joined = append(joined, p)
		}
	}
	pl.planes = joined
}

// isRepetitive reports whether matches would make the chunk much smaller than
// the plan does. No histogram can tell: repeated rows of noise look like noise.
//
// It probes places spread evenly over the plan's output, and asks of each
// whether a string starts there that occurred before and that costs more than
// a match does. The share of hits estimates the share that matches would save.
func (pl *plan) isRepetitive() bool {
	const enough = 14
	// Most chunks are so far from enough that half of the probes tell.
	score := pl.probeEveryOther(0)
	if score > enough/4 && score < enough {
		score += pl.probeEveryOther(1)
	}
	return score >= enough
}

// probeEveryOther returns the score of the even probes, from 0, or of the odd ones, from 1.
func (pl *plan) probeEveryOther(first int) (score int) {
	const probes = 32
	var total int64
	for i := range pl.planes {
		total += pl.planes[i].totalCost()
	}

	var passed int64 // the cost up to the end of the current plane
	probe := first
	for i := range pl.planes {
		p := &pl.planes[i]
		passed += p.totalCost()
		// Probe k belongs at (k + 1/2) / probes of the total.
		for ; int64(2*probe+1)*total < 2*probes*passed; probe += 2 {
			score += pl.probe(p, probe)
		}
	}
	return score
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
	pos := p.start + scatter(i, p.length()-n)
	earlier := pl.data[max(p.start, pos-deflate.WindowSize) : pos+n-1]
	occurred := contains(earlier, pl.data[pos:pos+n]) || pl.inEarlierPlane(pos, n) != 0
	switch {
	case !occurred:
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
