package vector

import (
	"cmp"
	"encoding/binary"
	"math/bits"

	"github.com/collecth5/collect-h5/parse/internal/literal"
)

// makePatterns works as the assembly does, on masks that have a bit for each byte
// of a round. All control characters pass for blanks here, which makes no
// difference, since no shape has any but those that are.
func (p *portable) makePatterns(b *block, size int, classes *byteClasses) (fields int) {
	mark, gaps := classes.mark(), classes.appendOtherGaps(p.gaps[:0])
	p.gaps = gaps

	// What one round hands to the next. A line starts as if after a gap.
	var lastWasGap, inLeadingZeros, inExponent, lastWasMantissa uint64 = 1, 1, 0, 0
	for offset := 0; offset < size; offset += roundSize {
		text := (*[roundSize]byte)(b.text[offset:])
		gap, mantissa, aboveZero := classify(text, mark, gaps[0])
		for _, c := range gaps[1:] {
			gap |= maskOf(text, c)
		}
		if classes.endsFieldsAtSigns() {
			gap |= (maskOf(text, '+') | maskOf(text, '-')) & (mantissa<<1 | lastWasMantissa)
			lastWasMantissa = mantissa >> 63
		}
		beforeMantissa := mantissa >> 1
		if next := b.text[offset+roundSize]; classes.mantissa[next&15] == next {
			beforeMantissa |= 1 << 63
		}

		// The zeros that matter are those from a gap on, and one that ends a mantissa.
		// The borrow of a subtraction runs from each start up to the next stop.
		var leading, exponent uint64
		nonzero := aboveZero &^ gap
		leading, inLeadingZeros = bits.Sub64(nonzero, gap, inLeadingZeros)
		replace := (beforeMantissa&^leading | nonzero) & mantissa

		// An exponent starts with a byte that is no part of a mantissa, nor the first of its field.
		afterGap := gap<<1 | lastWasGap
		lastWasGap = gap >> 63
		exponent, inExponent = bits.Sub64(gap, ^(mantissa | gap | afterGap), inExponent)

		storePattern((*[roundSize]byte)(b.patterns[offset:]), text, replace&^exponent)
		fields += storeEnds((*[roundSize / 2]uint16)(b.bounds[1+fields:]), gap&^afterGap, offset)
	}
	return fields
}

// mark returns the decimal mark, or else a digit.
func (t *byteClasses) mark() byte {
	return cmp.Or(t.mantissa['.'&15], t.mantissa[','&15], '0')
}

// appendOtherGaps appends the bytes of gaps that are no blanks, or else a space.
func (t *byteClasses) appendOtherGaps(gaps []byte) []byte {
	for i := range t.gap {
		for _, c := range [...]byte{t.gap[i], t.moreGap[i]} {
			if c > ' ' {
				gaps = append(gaps, c)
			}
		}
	}
	if len(gaps) == 0 {
		return append(gaps, ' ')
	}
	return gaps
}

// A test on a word of ASCII sets the top bit of each byte for which it holds, and leaves the others in any state.
const (
	topBits = 0x80 * literal.EveryByte
	lowBits = 0x7f * literal.EveryByte
)

func atLeast(ascii, c literal.Word) literal.Word { return ascii + (0x80-c)*literal.EveryByte }
func differ(a, b literal.Word) literal.Word      { return (a ^ b) + lowBits }

// shiftIn moves a mask down by eight bits, and puts the result of a test above it.
func shiftIn(mask uint64, test literal.Word) uint64 {
	const gatherTopBits = 0x0002040810204081
	return mask>>8 | uint64(test&topBits)*gatherTopBits>>56<<56
}

// classify returns which bytes are blanks or the separator, which belong to a mantissa, and which are above '0'.
// The last two go by the low seven bits, which is enough: no number has a byte with the eighth.
func classify(text *[roundSize]byte, mark, separator byte) (gap, mantissa, aboveZero uint64) {
	marks, separators := literal.Word(mark)*literal.EveryByte, literal.Word(separator)*literal.EveryByte
	var field uint64
	for i := 0; i <= roundSize-8; i += 8 {
		word := literal.WordAt(text[:], i)
		ascii := word & lowBits
		field = shiftIn(field, atLeast(ascii, ' '+1)&differ(ascii, separators)|word)
		mantissa = shiftIn(mantissa, atLeast(ascii, '0')&^atLeast(ascii, '9'+1)|^differ(ascii, marks))
		aboveZero = shiftIn(aboveZero, atLeast(ascii, '1'))
	}
	return ^field, mantissa, aboveZero
}

// maskOf returns which bytes are c.
func maskOf(text *[roundSize]byte, c byte) uint64 {
	var others uint64
	for i := 0; i <= roundSize-8; i += 8 {
		word := literal.WordAt(text[:], i)
		others = shiftIn(others, differ(word&lowBits, literal.Word(c)*literal.EveryByte)|word)
	}
	return ^others
}

// spread holds, for each eight bits, the word that has a 1 in those bytes.
var spread = func() (words [256]uint64) {
	for mask := range words {
		for bit := range 8 {
			words[mask] |= uint64(mask>>bit&1) << (8 * bit)
		}
	}
	return words
}()

// storePattern copies text, with a 1 for each digit that replace names.
func storePattern(to, text *[roundSize]byte, replace uint64) {
	for i := 0; i <= roundSize-8; i += 8 {
		word := binary.LittleEndian.Uint64(text[i:])
		digits := spread[uint8(replace)] & (word >> 4) // A decimal mark lacks that bit.
		binary.LittleEndian.PutUint64(to[i:], word&^(digits*0x0f)|digits)
		replace >>= 8
	}
}

// storeEnds stores offset plus the index of each bit of mask, and returns their count.
// Storing four at a time, needed or not, leaves few branches to mispredict.
func storeEnds(ends *[roundSize / 2]uint16, mask uint64, offset int) (count int) {
	count = bits.OnesCount64(mask)
	for i := 0; i <= len(ends)-4 && mask != 0; i += 4 {
		ends[i], mask = uint16(offset+bits.TrailingZeros64(mask)), mask&(mask-1)
		ends[i+1], mask = uint16(offset+bits.TrailingZeros64(mask)), mask&(mask-1)
		ends[i+2], mask = uint16(offset+bits.TrailingZeros64(mask)), mask&(mask-1)
		ends[i+3], mask = uint16(offset+bits.TrailingZeros64(mask)), mask&(mask-1)
	}
	return count
}
