package split

import (
	"math/bits"

	"github.com/collecth5/collect-h5/parse/internal/literal"
)

// CountPlainFields returns how many fields stand between the spaces and tabs of line,
// or 0 if it has a byte that no plain number has. It is much faster than Split,
// but takes numbers that touch for one.
func CountPlainFields(line []byte) int {
	const topBits = 0x80 * literal.EveryByte
	var before, foreign literal.Word
	fields := 0
	for i := 0; i < len(line); i += 8 {
		var w literal.Word
		if i+8 <= len(line) {
			w = literal.WordAt(line, i)
		} else {
			w = lastWord(line, i)
		}
		inNumber := within(w, '0', '9') | within(w, '-', '.') | within(w, '+', '+') | within(w|0x20*literal.EveryByte, 'e', 'e')
		foreign |= w | ^(inNumber | within(w, ' ', ' ') | within(w, '\t', '\t'))
		starts := inNumber &^ (inNumber<<8 | before>>56)
		fields += bits.OnesCount64(uint64(starts & topBits))
		before = inNumber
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
