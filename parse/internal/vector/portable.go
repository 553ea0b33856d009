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
	classes    wordClasses
	marks      []literal.Word // of each word of a block, and one more
	summarized recent.Set     // neighbouring shapes, with their column
}

// A test on a word marks each byte for which it holds in that byte's top bit.
const (
	topBits = 0x80 * literal.EveryByte
	lowBits = 0x7f * literal.EveryByte
)

// atLeast marks the bytes of ascii from c on. It leaves the other bits in any state.
func atLeast(ascii, c literal.Word) literal.Word { return ascii + (0x80-c)*literal.EveryByte }

// differ marks the bytes in which two words of ASCII differ. It leaves the other bits in any state.
func differ(a, b literal.Word) literal.Word { return (a ^ b) + lowBits }

// wordClasses are byteClasses for words.
type wordClasses struct {
	mark     literal.Word   // in each byte
	gaps     []literal.Word // likewise, for each byte of gaps that is no blank; at least one
	hasSigns bool
}

func (w *wordClasses) set(t *byteClasses) {
	w.mark = literal.Word(max(t.mantissa['.'&15], t.mantissa[','&15])) * literal.EveryByte
	if w.mark == 0 {
		w.mark = '0' * literal.EveryByte
	}
	w.gaps = w.gaps[:0]
	for i := range t.gap {
		for _, c := range [...]byte{t.gap[i], t.moreGap[i]} {
			if c > ' ' {
				w.gaps = append(w.gaps, literal.Word(c)*literal.EveryByte)
			}
		}
	}
	if len(w.gaps) == 0 {
		w.gaps = append(w.gaps, ' '*literal.EveryByte)
	}
	w.hasSigns = t.endsFieldsAtSigns()
}

// makePatterns takes eight bytes at a time. All control characters pass for blanks
// here, which makes no difference: no shape has any but those that are.
func (p *portable) makePatterns(b *block, size int, classes *byteClasses) (fields int) {
	p.classes.set(classes)
	p.marks = sized(p.marks, size/8+1)
	p.classify(b.text, p.marks)
	if len(p.classes.gaps) > 1 || p.classes.hasSigns {
		p.markMoreGaps(b.text, p.marks)
	}
	replaceDigits(b.patterns, b.text, p.marks)
	return findFieldEnds(b.bounds, p.marks[:size/8])
}

// The marks of a word say in the top bits of each byte what that byte is.
const (
	isField    = 0 // It is no gap. These are shifts from the top bit.
	isMantissa = 1
	isNonzero  = 2 // a digit
)

// classify sets the marks of each word of text.
func (p *portable) classify(text []byte, marks []literal.Word) {
	mark, separator := p.classes.mark, p.classes.gaps[0]
	for i := range marks {
		word := literal.WordAt(text, 8*i)
		ascii := word & lowBits
		upToNine := topBits &^ (atLeast(ascii, '9'+1) | word)
		field := (atLeast(ascii, ' '+1)&differ(ascii, separator) | word) & topBits
		mantissa := (atLeast(ascii, '0') | ^differ(ascii, mark)) & upToNine
		marks[i] = field | mantissa>>isMantissa | (atLeast(ascii, '1')&upToNine)>>isNonzero
	}
}

// markMoreGaps takes the rarer bytes of gaps out of the fields, and the signs that end one.
func (p *portable) markMoreGaps(text []byte, marks []literal.Word) {
	var before literal.Word
	for i, m := range marks {
		word := literal.WordAt(text, 8*i)
		ascii := word & lowBits
		kept := ^literal.Word(0)
		for _, gap := range p.classes.gaps[1:] {
			kept &= differ(ascii, gap)
		}
		if p.classes.hasSigns {
			afterMantissa := (m<<8 | before>>56) << isMantissa
			kept &= differ(ascii, '+'*literal.EveryByte)&differ(ascii, '-'*literal.EveryByte) | ^afterMantissa
		}
		marks[i] = m & (kept | word | lowBits)
		before = m
	}
}

// replaceDigits makes the patterns of all words that have marks but the last.
// A subtraction's borrow runs from a start up to the next stop, and marks all between.
func replaceDigits(patterns, text []byte, marks []literal.Word) {
	var lastGap, inLeadingZeros, inExponent uint64 = 0x80, 1, 0
	for i, next := range marks[1:] {
		const top = uint64(topBits)
		m := uint64(marks[i])
		gap, mantissa, nonzero := ^m&top, m<<isMantissa&top, m<<isNonzero&top

		// The zeros that matter are those from a gap on, and one that ends a mantissa.
		var leading, exponent uint64
		leading, inLeadingZeros = bits.Sub64(nonzero, gap, inLeadingZeros)
		beforeMantissa := (m>>8 | uint64(next)<<56) << isMantissa
		replace := (beforeMantissa&^leading | nonzero) & mantissa

		// An exponent starts with a byte that is no part of a mantissa, nor the first of its field.
		exponentStart := top &^ (mantissa | gap | gap<<8 | lastGap)
		exponent, inExponent = bits.Sub64(gap, exponentStart, inExponent)
		lastGap = gap >> 56

		word := uint64(literal.WordAt(text, 8*i))
		digits := replace &^ exponent >> 7 & (word >> 4) // Only a digit has that bit, of the bytes of a mantissa.
		binary.LittleEndian.PutUint64(patterns[8*i:], word&^(digits*0x0f)|digits)
	}
}

// findFieldEnds stores them from the second of bounds on, and returns their count.
func findFieldEnds(bounds []uint16, marks []literal.Word) (count int) {
	var lastField uint64
	for i := 0; i < len(marks); i += 8 {
		var fields uint64 // a bit for each of 64 bytes
		for _, m := range marks[i : i+8] {
			const gatherTopBits = 0x0002040810204081
			fields = fields>>8 | uint64(m&topBits)*gatherTopBits&(0xff<<56)
		}
		ends := (fields<<1 | lastField) &^ fields
		lastField = fields >> 63
		// Storing four at a time, needed or not, leaves few branches to mispredict.
		next := count + bits.OnesCount64(ends)
		for ; count < next; count += 4 {
			four := (*[4]uint16)(bounds[1+count:])
			four[0], ends = uint16(8*i+bits.TrailingZeros64(ends)), ends&(ends-1)
			four[1], ends = uint16(8*i+bits.TrailingZeros64(ends)), ends&(ends-1)
			four[2], ends = uint16(8*i+bits.TrailingZeros64(ends)), ends&(ends-1)
			four[3], ends = uint16(8*i+bits.TrailingZeros64(ends)), ends&(ends-1)
		}
		count = next
	}
	return count
}

// A shortPattern is the words of a pattern of at most so many bytes.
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
	starts, ends, found := b.starts[:len(tags)], b.ends[:len(tags)], b.shapes[:len(tags)]
	for i := first; i < len(tags); i++ {
		size := uint(ends[i] - starts[i])
		if size > maxSegment {
			return i, 0
		}
		pattern := (*[maxSegment]byte)(b.patterns[starts[i]:])
		tag := tags[i] + uint32(size)

		// The first 16 bytes and the last 16 make the hash. A short pattern is no more than that.
		mask := &firstBytes[min(size, shortPattern)]
		low, high := literal.WordAt(pattern[:], 0)&mask[0], literal.WordAt(pattern[:], 8)&mask[1]
		hash := mix(low, high+literal.Word(tag))
		if size > shortPattern {
			last := (*[shortPattern]byte)(pattern[size-shortPattern:])
			hash = mix(hash+literal.WordAt(last[:], 0), literal.WordAt(last[:], 8))
		}
		for slot := hash % slotCount; ; slot = (slot + 1) % slotCount {
			offset := c.slots[slot]
			s := c.shapeAt(offset)
			if s.tag == tag && literal.WordAt(s.pattern[:], 0) == low && literal.WordAt(s.pattern[:], 8) == high &&
				(size <= shortPattern || string(s.pattern[shortPattern:size]) == string(pattern[shortPattern:size])) {
				found[i] = offset
				break
			}
			if offset == 0 {
				return i, int(slot)
			}
		}
	}
	return len(tags), 0
}

// mix returns a hash of two words.
func mix(a, b literal.Word) literal.Word {
	high, low := bits.Mul64(uint64(a)^0x9e3779b97f4a7c15, uint64(b)^0xbf58476d1ce4e5b9)
	return literal.Word(high ^ low)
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
	return (*window)(b.framed[uint32(b.ends[i])-s.tail:])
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
