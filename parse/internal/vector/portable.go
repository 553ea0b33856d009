package vector

import (
	"encoding/binary"
	"math"

	"github.com/zeebo/xxh3"

	"github.com/collecth5/collect-h5/parse/internal/literal"
	"github.com/collecth5/collect-h5/parse/internal/recent"
)

// portable holds the kernels in plain Go.
type portable struct {
	summarized recent.Set // neighbouring shapes, with their column
}

func (*portable) makePatterns(b *block, size int, classes *byteClasses) (fields int) {
	text := b.text[:size]
	copy(b.patterns, text)
	for i := 0; i < len(text); i++ {
		if classes.isGap(text[i]) {
			continue
		}
		if text[i] == '-' || text[i] == '+' {
			i++
		}
		i = b.replaceDigits(i, size, classes)
		for i < len(text) && !classes.isGap(text[i]) {
			i++
		}
		if i < len(text) {
			fields++
			b.bounds[fields] = uint16(i)
		}
	}
	return fields
}

func (t *byteClasses) isGap(c byte) bool      { return t.gap[c&15] == c }
func (t *byteClasses) isMantissa(c byte) bool { return t.mantissa[c&15] == c }

// firstBytes holds the masks for the first 0 to 8 bytes of a word.
var firstBytes = [...]literal.Word{0, 1<<8 - 1, 1<<16 - 1, 1<<24 - 1, 1<<32 - 1, 1<<40 - 1, 1<<48 - 1, 1<<56 - 1, 1<<64 - 1}

// replaceDigits makes the pattern of the mantissa that starts at i, and returns where it ends.
func (b *block) replaceDigits(i, size int, classes *byteClasses) int {
	text, patterns := b.text, b.patterns
	for i < size && text[i] <= '0' && classes.isMantissa(text[i]) {
		i++
	}
	first := i
	for i < size && classes.isMantissa(text[i]) {
		if text[i] < '0' { // the mark
			i++
		}
		word := literal.WordAt(text, i)
		count := word.LeadingDigits()
		digits := firstBytes[count]
		binary.LittleEndian.PutUint64(patterns[i:i+8], uint64(word&^digits|'1'*literal.EveryByte&digits))
		i += count
	}
	if i > first && text[i-1] == '0' {
		patterns[i-1] = '0'
	}
	return i
}

func (*portable) findShapes(b *block, c *catalog, tags []uint32, first int) (end, freeSlot int) {
	for i := first; i < len(tags); i++ {
		pattern := b.pattern(i)
		tag := tags[i] + uint32(len(pattern))
		if len(pattern) > maxSegment {
			return i, 0
		}
		slot := (uint32(xxh3.Hash(pattern)) ^ tag) % slotCount
		for !c.shapeAt(c.slots[slot]).matches(pattern, tag) {
			if c.slots[slot] == 0 {
				return i, int(slot)
			}
			slot = (slot + 1) % slotCount
		}
		b.shapes[i] = c.slots[slot]
	}
	return len(tags), 0
}

func (s *shape) matches(pattern []byte, tag uint32) bool {
	return s.tag == tag && string(s.pattern[:len(pattern)]) == string(pattern)
}

func (p *portable) beginSummaries() { p.summarized.Reset() }

func (p *portable) summarize(b *block, c *catalog, rows int, summaries []summary) {
	cols := len(summaries) - 1
	for row := range rows {
		var before uint32 // the shape of no segment
		for column, offset := range b.shapes[row*cols:][:cols] {
			s, sum := c.shapeAt(offset), &summaries[column]
			sum.union.traits |= s.union.traits
			sum.union.quirks |= s.union.quirks
			sum.union.isLong = sum.union.isLong || s.union.isLong
			key := (uint64(column)*maxShapes+uint64(before/shapeSize))*maxShapes + uint64(offset/shapeSize)
			if !p.summarized.Repeats(key) {
				sum.gap.widen(&s.gap, &c.shapeAt(before).nextGap)
				if column == cols-1 {
					summaries[cols].gap.widen(&extremes{}, &s.nextGap)
				}
			}
			before = offset
		}
	}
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
	for i := range values {
		s := c.shapeAt(b.shapes[i])
		values[i] = s.pickLow(b.upToLastDigit(i, s)) / s.divisor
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
	return (*window)(b.framed[uint32(b.bounds[i+1])-s.tail:])
}

// pickLow returns the integer that the low digits spell.
func (s *shape) pickLow(text *window) float64 {
	const end = len(text)
	value := pick(literal.WordAt(s.lowDigits[:], 8), literal.WordAt(text[:], end-8), literal.WordAt(text[:], end-9)).Value()
	if s.lowDigits[7] != noDigit {
		value += 1e8 * pick(literal.WordAt(s.lowDigits[:], 0), literal.WordAt(text[:], end-16), literal.WordAt(text[:], end-17)).Value()
	}
	return float64(int64(value))
}

// pickHigh returns the integer that the high digits spell.
func (s *shape) pickHigh(text *window) float64 {
	const end = len(text) - lowDigits
	digits := pick(literal.WordAt(s.highDigits[:], 8), literal.WordAt(text[:], end-8), literal.WordAt(text[:], end-9))
	return float64(int64(digits.Value()))
}

// pick returns the digits that one half of a digitGroup names. Each stands in
// its own place of the word here, or else in that of the word one byte earlier.
func pick(indexes, here, earlier literal.Word) literal.Word {
	const oddPlaces = 0x0100010001000100
	moved := (indexes ^ oddPlaces) & literal.EveryByte * 0xff
	unused := indexes >> 7 & literal.EveryByte * 0xff
	return (here&^moved | earlier&moved) &^ unused
}
