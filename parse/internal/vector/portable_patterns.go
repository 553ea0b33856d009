package vector

import (
	"encoding/binary"
	"math/bits"

	"github.com/collecth5/collect-h5/parse/internal/literal"
)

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
		word := literal.Word(binary.LittleEndian.Uint64(text))
		text = text[8:]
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
