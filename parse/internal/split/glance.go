package split

import (
	"math/bits"

	"github.com/collecth5/collect-h5/parse/internal/literal"
)

// CountPlainFields returns how many fields stand between the spaces and tabs of line.
// It is much faster than Split. It returns 0 if line has a byte that no plain number
// has, numbers that may touch, a letter that follows no mantissa, or a field that ends
// in a sign or a letter, as a rule of dashes does.
func CountPlainFields(line []byte) int {
	const topBits = 0x80 * literal.EveryByte
	var lastInNumber, lastMantissa, foreign literal.Word
	fields := 0
	for i := 0; i <= len(line); i += 8 {
		var w literal.Word
		if i+8 <= len(line) {
			w = literal.WordAt(line, i)
		} else {
			w = lastWord(line, i)
		}
		mantissa := within(w, '0', '9') | within(w, '.', '.')
		sign := within(w, '-', '-') | within(w, '+', '+')
		letter := within(w|0x20*literal.EveryByte, 'e', 'e')
		inNumber := mantissa | sign | letter
		blank := within(w, ' ', ' ') | within(w, '\t', '\t')
		afterNumber, afterMantissa := inNumber<<8|lastInNumber>>56, mantissa<<8|lastMantissa>>56
		foreign |= w | ^(inNumber | blank) | sign&afterMantissa | (blank&afterNumber|letter)&^afterMantissa
		fields += bits.OnesCount64(uint64(inNumber &^ afterNumber & topBits))
		lastInNumber, lastMantissa = inNumber, mantissa
	}
	if foreign&topBits != 0 {
		return 0
	}
	return fields
}

// within sets the top bit of each byte of w that lies from low to high. All must be ASCII.
func within(w, low, high literal.Word) literal.Word {
	return (w + (0x80-low)*literal.EveryByte) &^ (w + (0x7f-high)*literal.EveryByte)
}

// lastWord returns the bytes from line[i] on, which are fewer than eight, and spaces after them.
func lastWord(line []byte, i int) literal.Word {
	spaces := ' ' * literal.EveryByte
	size := 8 * uint(len(line)-i)
	if len(line) >= 8 {
		return literal.WordAt(line, len(line)-8)>>(64-size) | spaces<<size
	}
	w := spaces << size
	for j, c := range line {
		w |= literal.Word(c) << (8 * j)
	}
	return w
}
