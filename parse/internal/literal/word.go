package literal

import (
	"encoding/binary"
	"math/bits"
)

// A Word is eight bytes of text, with the first in its lowest bits.
type Word uint64

// EveryByte times a byte is the word that holds it eight times.
const EveryByte Word = 0x0101010101010101

// WordAt returns the word that starts at text[i].
func WordAt(text []byte, i int) Word { return Word(binary.LittleEndian.Uint64(text[i : i+8])) }

// LeadingDigits returns how many bytes of w are digits before the first that is none.
func (w Word) LeadingDigits() int {
	// A byte gets its top bit from one of these if it is below '0' or above '9'.
	// Only such a byte carries into the next.
	others := (w - '0'*EveryByte) | (w + (0x7f-'9')*EveryByte)
	return bits.TrailingZeros64(uint64(others&(0x80*EveryByte))) / 8
}

// Value returns the integer that w spells. The low half of each byte is a digit.
func (w Word) Value() uint64 {
	w &= 0x0f * EveryByte
	// Each product adds ten, a hundred or ten thousand times one part to the next.
	pairs := w * (10<<8 + 1) >> 8 & 0x00ff00ff00ff00ff
	fours := pairs * (100<<16 + 1) >> 16 & 0x0000ffff0000ffff
	return uint64(fours * (10000<<32 + 1) >> 32)
}
