package vector

import (
	"encoding/binary"
	"math"
	"math/bits"

	"github.com/collecth5/collect-h5/parse/internal/literal"
	"github.com/collecth5/collect-h5/parse/internal/recent"
)

// portable holds the kernels in plain Go.
type portable struct {
	gaps       []byte     // see appendOtherGaps
	summarized recent.Set // neighbouring shapes, with their column
	hasLong    bool       // one of those is; convertLong is never wrong
}

// A pattern of up to shortPattern bytes fits two words.
const shortPattern = 16

// firstBytes holds, for each size, the masks for so many bytes of two words.
var firstBytes = func() (masks [shortPattern + 1][2]literal.Word) {
	for size := range masks {
		masks[size][0] = 1<<(8*min(size, 8)) - 1
		masks[size][1] = 1<<(8*max(size-8, 0)) - 1
	}
	return masks
}()

func (*portable) findShapes(b *block, c *catalog, tags []uint32, first int) (end, freeSlot int) {
	for i := first; ; i++ {
		i = findShortShapes(b, c, tags, i)
		if i == len(tags) || len(b.pattern(i)) > maxSegment {
			return i, 0
		}
		pattern := b.pattern(i)
		tag := tags[i] + uint32(len(pattern))
		slot := hashOf((*[maxSegment]byte)(pattern[:maxSegment]), len(pattern), tag) % slotCount
		for !c.shapeAt(c.slots[slot]).matches(pattern, tag) {
			if c.slots[slot] == 0 {
				return i, int(slot)
			}
			slot = (slot + 1) % slotCount
		}
		b.shapes[i] = c.slots[slot]
	}
}

func (s *shape) matches(pattern []byte, tag uint32) bool {
	return s.tag == tag && string(s.pattern[:len(pattern)]) == string(pattern)
}

// hashOf hashes the first 16 bytes of a pattern of this size, and the last 16.
func hashOf(pattern *[maxSegment]byte, size int, tag uint32) literal.Word {
	mask := &firstBytes[min(size, shortPattern)]
	hash := mix(literal.WordAt(pattern[:], 0)&mask[0], literal.WordAt(pattern[:], 8)&mask[1]+literal.Word(tag))
	if size > shortPattern {
		hash = mix(hash+literal.WordAt(pattern[:], size-16), literal.WordAt(pattern[:], size-8))
	}
	return hash
}

// findShortShapes goes on from segment i while the patterns are short, and their
// shapes are in the first slot that it tries. It returns where it stops.
func findShortShapes(b *block, c *catalog, tags []uint32, i int) int {
	patterns, starts, ends, found := b.patterns, b.starts[:len(tags)], b.ends[:len(tags)], b.shapes[:len(tags)]
	for ; uint(i) < uint(len(tags)); i++ {
		start := int(starts[i])
		size := uint(int(ends[i]) - start)
		if size > shortPattern {
			break
		}
		pattern := (*[shortPattern]byte)(patterns[start : start+shortPattern])
		low, high := literal.WordAt(pattern[:], 0)&firstBytes[size][0], literal.WordAt(pattern[:], 8)&firstBytes[size][1]
		tag := tags[i] + uint32(size)
		offset := c.slots[mix(low, high+literal.Word(tag))%slotCount]
		s := c.shapeAt(offset)
		if s.tag != tag || literal.WordAt(s.pattern[:], 0) != low || literal.WordAt(s.pattern[:], 8) != high {
			break
		}
		found[i] = offset
	}
	return i
}

// mix returns a hash of two words.
func mix(a, b literal.Word) literal.Word {
	high, low := bits.Mul64(uint64(a)^0x9e3779b97f4a7c15, uint64(b)^0xbf58476d1ce4e5b9)
	return literal.Word(high ^ low)
}

func (p *portable) beginSummaries() {
	p.summarized.Reset()
	p.hasLong = false
}

func (p *portable) summarize(b *block, c *catalog, rows int, summaries []summary) {
	cols := len(summaries) - 1
	shapes := b.shapes[:rows*cols]
	for column := range cols {
		for i := column; i < len(shapes); i += cols {
			i = p.nextUnseen(shapes, i, column, cols)
			if i >= len(shapes) {
				break
			}
			s, before, sum := c.shapeAt(shapes[i]), c.shapeAt(0), &summaries[column]
			if column > 0 {
				before = c.shapeAt(shapes[i-1])
			}
			sum.union.traits |= s.union.traits
			sum.union.quirks |= s.union.quirks
			p.hasLong = p.hasLong || s.union.isLong
			sum.gap.widen(&s.gap, &before.nextGap)
			if column == cols-1 {
				summaries[cols].gap.widen(&extremes{}, &s.nextGap)
			}
		}
	}
	summaries[0].union.isLong = p.hasLong
}

// nextUnseen goes down a column from segment i, to one whose shape is not known
// to have followed that of the segment before it.
func (p *portable) nextUnseen(shapes []uint32, i, column, cols int) int {
	const offsets = maxShapes * uint64(shapeSize)
	back := min(column, 1)
	for ; i < len(shapes); i += cols {
		key := (uint64(column)*maxShapes+uint64(shapes[i-back]/shapeSize))*offsets + uint64(shapes[i])
		if !p.summarized.Repeats(key) {
			break
		}
	}
	return i
}

// widen makes e hold the gap that has these two shares.
func (e *extremes) widen(a, b *extremes) {
	for m := range e.most {
		e.most[m] = max(e.most[m], a.most[m]+b.most[m])
	}
	for m := range e.minusLeast {
		e.minusLeast[m] = max(e.minusLeast[m], a.minusLeast[m]+b.minusLeast[m])
	}
}

func (*portable) convertShort(b *block, c *catalog, values []float64) {
	framed, ends, found, shapes := b.framed, b.ends[:len(values)], b.shapes[:len(values)], c.shapes
	for i := range values {
		s := &shapes[found[i]/shapeSize]
		text := (*window)(framed[uint32(ends[i])-s.tail:])
		digits := s.lowDigits.pick(8, text, bytesBefore-8).Value()
		if s.lowDigits[7] != noDigit {
			digits += 1e8 * s.lowDigits.pick(0, text, bytesBefore-16).Value()
		}
		values[i] = float64(int64(digits)) / s.divisor
	}
}

func (*portable) convertLong(b *block, c *catalog, values []float64, shortest bool) {
	clear(b.doubts)
	for i := range values {
		s := c.shapeAt(b.shapes[i])
		text := b.upToLastDigit(i, s)
		first, last := s.pickHigh(text), s.pickLow(text)
		high := math.FMA(first, 1e15, last)
		low := math.FMA(first, 1e15, -high) + last

		product, rest := s.power.Times(high, low)
		value, sure := literal.Round(product, rest)
		values[i] = math.Copysign(value, s.power.High)
		excess := (product - value) + rest
		distance := math.Abs(excess)
		if shortest && !math.IsInf(s.tolerance, 1) {
			sure = sure && !literal.MayBeShorter(value, float64(text[len(text)-1]-'0'), s.power.High, excess)
		}
		if !sure || distance > s.tolerance || distance > s.filledTolerance*b.scrutiny[i] {
			b.doubts[i/groupSize] |= 1 << (i % groupSize)
		}
	}
}

// A window is text that ends with the last digit of a mantissa.
type window = [bytesBefore]byte

// upToLastDigit returns the window of segment i, which has the shape s.
func (b *block) upToLastDigit(i int, s *shape) *window {
	return (*window)(b.framed[uint32(b.ends[i])-s.tail:])
}

// pickLow returns the integer that the low digits spell.
func (s *shape) pickLow(text *window) float64 {
	return float64(int64(1e8*s.lowDigits.pick(0, text, bytesBefore-16).Value() + s.lowDigits.pick(8, text, bytesBefore-8).Value()))
}

// pickHigh returns the integer that the high digits spell.
func (s *shape) pickHigh(text *window) float64 {
	return float64(int64(s.highDigits.pick(8, text, bytesBefore-lowDigits-8).Value()))
}

// pick returns the digits that g names from index half on. Each stands in its own
// place of the word at text[at], or else one byte earlier.
func (g *digitGroup) pick(half int, text *window, at int) literal.Word {
	const oddPlaces = 0x0100010001000100
	indexes, here := binary.LittleEndian.Uint64(g[half:]), binary.LittleEndian.Uint64(text[at:])
	moved := (indexes ^ oddPlaces) & 0x0101010101010101 * 0x0f
	return literal.Word((here ^ (here^binary.LittleEndian.Uint64(text[at-1:]))&moved) &^ (indexes >> 7 & 0x0101010101010101 * 0x0f))
}
