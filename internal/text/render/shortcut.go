package render

import (
	"encoding/binary"
	"math"
	"math/bits"
	"slices"

	"github.com/collecth5/collect-h5/internal/text/textformat"
	"github.com/collecth5/collect-h5/parse"
)

// A shortcut appends x in one of the commonest notations, which have so few digits
// that one multiplication finds them and one word holds them. It may decline, and
// the rest of speller.appendField is its plain twin.
type shortcut func(b []byte, x float64, digits int) (_ []byte, ok bool)

// wordDigits is how many digits fit in a word.
const wordDigits = 8

// shortcutFor returns the shortcut for a column, or nil.
func (s *speller) shortcutFor(c *column) shortcut {
	v := &c.span.Value
	const otherLooks = decorations | textformat.KeepZeros
	isBare := v.Options&otherLooks == 0 && v.Width == 0 && !s.decimalComma && !s.plain
	switch {
	case !isBare || c.kind != parse.Float64 || v.Digits > wordDigits:
		return nil
	case v.Verb == textformat.General && v.Digits > 0 && s.general == byPrintf:
		return appendShortGeneral
	case v.Verb == textformat.Fixed || v.Verb == textformat.Integer:
		return appendShortFixed
	}
	return nil
}

// floatPowers holds the powers of ten from the smallest value that %g prints without
// an exponent, up to what scales that to a word of digits.
var floatPowers = [...]float64{1e-4, 1e-3, 1e-2, 1e-1, 1, 1e1, 1e2, 1e3, 1e4, 1e5, 1e6, 1e7, 1e8, 1e9, 1e10, 1e11, 1e12}

func floatPower(exponent int) float64 { return floatPowers[exponent+4] }

// appendShortGeneral is the shortcut for %g. It declines what needs an exponent.
func appendShortGeneral(b []byte, x float64, digits int) (_ []byte, ok bool) {
	size := math.Abs(x)
	if !(floatPower(-4) <= size && size < floatPower(digits)) {
		return b, false
	}
	_, twos, _ := split(size)
	point := lowerExponent(twos) + 1 // digits before the point; if negative, zeros after it
	point += count(size >= floatPower(point))
	scaled, ok := roundSafely(size * floatPower(digits-point))
	if !ok || scaled >= wholePowers[digits] {
		return b, false
	}
	word := eightDigits(scaled * wholePowers[wordDigits-digits])
	significant := wordDigits - bits.LeadingZeros64(word^zeroDigits)/8

	before := word
	if point <= 0 {
		before = '0'
	}
	after := word >> (8 * max(point, 0))
	places := max(significant-point, 0)

	b, room := makeRoom(b, x)
	length := max(point, 1)
	binary.LittleEndian.PutUint64(room[:], before)
	binary.LittleEndian.PutUint64(room[length:], zeroDigits&^0xff|'.')
	binary.LittleEndian.PutUint64(room[length+1+max(-point, 0):], after)
	return b[:len(b)+length+count(places > 0)+places], true
}

// appendShortFixed is the shortcut for %f.
func appendShortFixed(b []byte, x float64, places int) (_ []byte, ok bool) {
	size := math.Abs(x)
	if !(size < floatPower(wordDigits)) {
		return b, false
	}
	whole := int64(size)
	fraction, ok := roundSafely((size - float64(whole)) * floatPower(places))
	if !ok || fraction == wholePowers[places] {
		return b, false
	}
	length := digitCount(uint64(whole))

	b, room := makeRoom(b, x)
	binary.LittleEndian.PutUint64(room[:], eightDigits(uint64(whole))>>(8*(wordDigits-length)))
	room[length] = '.'
	binary.LittleEndian.PutUint64(room[length+1:], eightDigits(fraction*wholePowers[wordDigits-places]))
	return b[:len(b)+length+count(places > 0)+places], true
}

// roundSafely rounds a product of up to a word of digits. That product was rounded
// itself, so this declines one that is near a half.
func roundSafely(product float64) (rounded uint64, ok bool) {
	nearest := int64(product + 0.5)
	return uint64(nearest), math.Abs(product-float64(nearest)) < 0.4999
}

// makeRoom appends the sign of x, and returns the bytes that follow it. Whole words
// are written there, so they are more than a number needs.
func makeRoom(b []byte, x float64) (signed []byte, room *[24]byte) {
	start := len(b)
	b = slices.Grow(b, 1+len(room))
	b = append(b, '-')[:start+count(math.Signbit(x))]
	return b, (*[24]byte)(b[len(b):cap(b)])
}

// count is 1 for true. It compiles to no branch, which random signs and sizes would defeat.
func count(is bool) int {
	if is {
		return 1
	}
	return 0
}
