package render

import (
	"cmp"
	"encoding/binary"
	"math"
	"math/bits"

	"github.com/collecth5/collect-h5/internal/text/textformat"
	"github.com/collecth5/collect-h5/parse"
)

// A shortcut spells a value in one of the commonest notations, and returns its
// length. It may decline with 0, and speller.appendField is its plain twin.
type shortcut func(to *room, value uint64, v *textformat.Value) (length int)

// A room is where a shortcut writes. It writes whole words, so this is more than a number needs.
type room [48]byte

const signBit = 1 << 63

// wordDigits is how many digits fit in a word.
const wordDigits = 8

// shortcutFor returns the shortcut for a column, or nil.
func (s *speller) shortcutFor(c *column) shortcut {
	v := &c.span.Value
	isBare := v.Options&^textformat.Scale0 == 0 && v.Width == 0 && !s.decimalComma && !s.plain
	switch {
	case isBare && c.kind == parse.Int64 && v.Verb == textformat.Integer:
		return putInteger
	case !isBare || c.kind != parse.Float64:
		return nil
	case v.Verb == textformat.Exponent && v.Digits > 0 && v.Digits < maxScaledDigits && v.ExpDigits == 0:
		return putExponent
	case v.Digits > wordDigits:
		return nil
	case v.Verb == textformat.General && v.Digits > 0 && s.general == byPrintf:
		return putGeneral
	case v.Verb == textformat.Fixed || v.Verb == textformat.Integer:
		return putFixed
	}
	return nil
}

// putWord writes eight bytes from index i on, which is below 32.
func (r *room) putWord(i int, word uint64) { binary.LittleEndian.PutUint64(r[i&31:], word) }

// putSign writes the sign of a value, if it has one, and returns its length.
func (r *room) putSign(value uint64) int {
	r[0] = '-'
	return int(value >> 63)
}

// putWhole writes a number below 10⁸ from index i on, and returns where it ends.
func (r *room) putWhole(i int, whole uint64) int {
	word := eightDigits(whole)
	zeros := bits.TrailingZeros64(word^zeroDigits|1<<56) / 8
	r.putWord(i, word>>(8*zeros&63))
	return i + wordDigits - zeros
}

// floatPowers holds the powers of ten from the smallest value that %g prints without
// an exponent, up to what scales that to a word of digits.
var floatPowers = [...]float64{1e-4, 1e-3, 1e-2, 1e-1, 1, 1e1, 1e2, 1e3, 1e4, 1e5, 1e6, 1e7, 1e8, 1e9, 1e10, 1e11, 1e12}

func floatPower(exponent int) float64 { return floatPowers[exponent+4] }

// putGeneral is the shortcut for %g. It declines what needs an exponent.
func putGeneral(to *room, value uint64, v *textformat.Value) (length int) {
	size, digits := math.Float64frombits(value&^signBit), v.Digits
	if value == 0 {
		return putInteger(to, 0, v)
	}
	if !(floatPower(-4) <= size && size < floatPower(digits)) {
		return 0
	}
	_, twos, _ := split(size)
	point := lowerExponent(twos) + 1 // digits before the point; if negative, zeros after it
	point += count(size >= floatPower(point))
	scaled, ok := roundSafely(size * floatPower(digits-point))
	if !ok || scaled >= wholePowers[digits] {
		return 0
	}
	word := eightDigits(scaled * wholePowers[wordDigits-digits])
	significant := wordDigits - bits.LeadingZeros64(word^zeroDigits)/8

	before := word
	if point <= 0 {
		before = '0'
	}
	after := word >> (8 * max(point, 0))
	places := max(significant-point, 0)

	start := to.putSign(value)
	mark := start + max(point, 1)
	to.putWord(start, before)
	to.putWord(mark, zeroDigits&^0xff|'.')
	to.putWord(mark+1+max(-point, 0), after)
	return mark + count(places > 0) + places
}

// putFixed is the shortcut for %f.
func putFixed(to *room, value uint64, v *textformat.Value) (length int) {
	places := v.Digits
	scaled, ok := roundSafely(math.Float64frombits(value&^signBit) * floatPower(places))
	if !ok {
		return 0
	}
	end := to.putSign(value)
	zeros := 0 // that are dropped from the last word
	var word uint64
	if scaled >= 1e8 || places == wordDigits {
		end = to.putWhole(end, scaled/1e8)
		word = eightDigits(scaled % 1e8)
	} else {
		word = eightDigits(scaled)
		zeros = min(bits.TrailingZeros64(word^zeroDigits)/8, wordDigits-1-places)
	}
	to.putWord(end, word>>(8*zeros&63))
	mark := end + wordDigits - places - zeros
	to[mark&31] = '.'
	to.putWord(mark+1, word>>(8*(wordDigits-places)&63))
	return mark + count(places > 0) + places
}

// putInteger is the shortcut for %d.
func putInteger(to *room, value uint64, _ *textformat.Value) (length int) {
	size := uint64(max(int64(value), -int64(value)))
	if size >= 1e8 {
		return 0
	}
	return to.putWhole(to.putSign(value), size)
}

// putExponent is the shortcut for %e, and for Fortran's E. It declines an exponent of three digits.
func putExponent(to *room, value uint64, v *textformat.Value) (length int) {
	size := math.Abs(math.Float64frombits(value))
	zeroFirst := count(v.Options&textformat.Scale0 != 0)
	if size != 0 && !(1e-98 < size && size < 1e98) {
		return 0
	}
	digits, exponent, ok := scaleToDigits(size, v.Digits+1-zeroFirst)
	if !ok {
		return 0
	}
	exponent += zeroFirst * count(size != 0)

	start := to.putSign(value)
	end := start + len("0.") + v.Digits
	rest := v.Digits
	var words [3]uint64
	n := 0
	for ; rest >= wordDigits; rest, n = rest-wordDigits, n+1 {
		words[n] = eightDigits(digits % 1e8)
		digits /= 1e8
	}
	head := eightDigits(digits) >> (8 * (wordDigits - 1 - rest) & 63) // the first digit, and the rest
	to.putWord(start+1, head)
	to[start&31] = byte(head)
	to[(start+1)&31] = '.'
	for ; n > 0; n-- {
		to.putWord(end-n*wordDigits, words[n-1])
	}
	power := uint64(max(exponent, -exponent))
	sign := uint64('+' + ('-'-'+')*count(exponent < 0))
	to.putWord(end, uint64(cmp.Or(v.Letter, 'e'))|sign<<8|('0'+power/10)<<16|('0'+power%10)<<24)
	return end + len("e+00")
}

// roundSafely rounds a product that is not negative. That product was rounded
// itself, so this declines one that is near a half, or too large to tell.
func roundSafely(product float64) (rounded uint64, ok bool) {
	// In a sum with 2⁴⁰, the low bits of the mantissa are the product in units of 2⁻¹².
	const fractionBits, offset = 12, 0x1p40
	const half = 1 << (fractionBits - 1)
	units := math.Float64bits(float64(product)+offset) - math.Float64bits(offset)
	fromHalf := (units + half + 2) % (2 * half) // 2 for a half
	return (units + half) >> fractionBits, product < offset && fromHalf > 4
}

// count is 1 for true. It compiles to no branch, which random signs and sizes would defeat.
func count(is bool) int {
	if is {
		return 1
	}
	return 0
}
