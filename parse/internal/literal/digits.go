package literal

import (
	"bytes"
	"math"
	"math/bits"
	"strconv"
)

// SafeDigits is the count of significant digits that every normal float64
// gives back as they were read.
const SafeDigits = 15

// doubt is far more than the error of a distance between a literal and its
// value, in units of the last digit.
const doubt = 1e-6

// IsSafe reports whether n prints as its own digits whatever they are.
func (n *Number) IsSafe() bool {
	return n.Digits <= SafeDigits && (n.Digits == 0 || n.Place > MinPower)
}

// PrintsAs reports whether n.Value, rounded to so many significant digits, has
// the digits of the literal text that n was scanned from, and then zeros.
// digits is at least n.Digits.
func (n *Number) PrintsAs(text []byte, digits int) bool {
	if n.Digits == 0 {
		return true
	}
	place := int(n.Place)
	lastPlace := place - (digits - int(n.Digits))
	if n.Digits > maxExact || lastPlace < MinPower || place > MaxPower {
		return n.printsAsSlowly(text, digits)
	}
	mantissa, value := n.mantissa(), math.Abs(n.Value)
	excess := n.excess() / PowerOfTen(lastPlace).High // in units of the last digit to be printed

	isPowerOfTen := float64(mantissa) == exactPowers[n.Digits-1]
	switch {
	case math.Abs(excess) > 0.5+doubt:
		return false
	case isPowerOfTen && excess > 0.05-doubt: // below it, the digits are ten times finer
		return n.printsAsSlowly(text, digits)
	case math.Abs(excess) < 0.5-doubt:
		return true
	case lastPlace == place && isHalfway(value, place): // printing rounds to the even digit
		return mantissa%2 == 0
	}
	return n.printsAsSlowly(text, digits)
}

// mantissa returns the integer that the digits of n spell, of which it has at most maxExact.
func (n *Number) mantissa() uint64 {
	if n.Traits.Has(Negative) {
		return -n.Whole
	}
	return n.Whole
}

// excess returns how far the literal lies above its value, both taken without their sign.
func (n *Number) excess() float64 {
	product, rest := multiply(n.mantissa(), int(n.Place))
	return (product - math.Abs(n.Value)) + rest
}

// maxShortest is the count of digits that tells every float64 from its neighbours.
const maxShortest = 17

// IsShortest reports whether the literal text that n was scanned from has the
// fewest digits that read back as n.Value, as Python and Julia print it, and
// then perhaps zeros. n must have more than SafeDigits digits.
func (n *Number) IsShortest(text []byte) bool {
	if n.Digits > maxShortest {
		return false
	}
	if place := int(n.Place); MinPower < place && place < MaxPower {
		unit, excess := PowerOfTen(place).High, n.excess()
		isNearest := math.Abs(excess) < (0.5-doubt)*unit
		if isNearest && !MayBeShorter(n.Value, float64(n.mantissa()%10), unit, excess) {
			return true
		}
	}
	var buffer [32]byte
	return HaveSameDigits(strconv.AppendFloat(buffer[:0], n.Value, 'e', -1, 64), text)
}

// MayBeShorter reports whether a number with a digit less may also read as value.
// The literal's last digit stands for unit, and it lies so far above the value.
// unit and excess may both be negated.
func MayBeShorter(value, lastDigit, unit, excess float64) bool {
	const exponentBits = 0x7ff << 52
	reach := math.Float64frombits(math.Float64bits(value)&exponentBits) * (0x1p-53 * (1 + doubt))
	below := math.Abs(lastDigit*unit - excess) // from the value to the literal less its last digit
	return below <= reach || 10*math.Abs(unit)-below <= reach
}

// IsSubnormal reports whether n is so small that its float64 may have fewer than SafeDigits digits.
func (n *Number) IsSubnormal() bool { return n.Digits > 0 && n.Magnitude() < -307 }

// Magnitude returns the power of ten for which the first significant digit of n stands.
func (n *Number) Magnitude() int { return int(n.Place + n.Digits - 1) }

// Tolerance returns how far from its value a number that is spelled like n may
// lie, and surely print as itself with as many digits. Both its first and its
// last digit stand for a power from MinPower to MaxPower.
func (n *Number) Tolerance() float64 {
	unit := PowerOfTen(int(n.Place)).High
	mayBePowerOfTen := n.Digits == 1 || n.Quirks.Has(TrailingZero) || n.Traits.Has(NoMark)
	excess := PowerOfTen(n.Magnitude()).Low / unit
	if mayBePowerOfTen && excess > 0.05-doubt && excess < 0.5+doubt {
		return (0.05 - doubt) * unit
	}
	return (0.5 - doubt) * unit
}

// FilledTolerance is like Tolerance for a number that zeros fill up to d digits.
// It is to be divided by 10^d.
func (n *Number) FilledTolerance() float64 {
	unit := 10 * PowerOfTen(n.Magnitude()).High
	if n.Digits == 1 || n.Traits.Has(NoMark) { // it may be a power of ten
		return (0.05 - doubt) * unit
	}
	return (0.5 - doubt) * unit
}

// isHalfway reports whether the normal value ends in a 5 just after the decimal
// place 10^place, which lies behind the point. That is so when its last binary
// digit has the same distance from the point.
func isHalfway(value float64, place int) bool {
	word := math.Float64bits(value)
	lastBit := int(word>>52) - 1075 + bits.TrailingZeros64(word|1<<52)
	return place <= 0 && lastBit == place-1
}

func (n *Number) printsAsSlowly(text []byte, digits int) bool {
	var buffer [64]byte
	return HaveSameDigits(strconv.AppendFloat(buffer[:0], n.Value, 'e', digits-1, 64), text)
}

// HaveSameDigits reports whether two numbers differ at most in their signs,
// their powers of ten and the zeros at both ends of their digits.
func HaveSameDigits(a, b []byte) bool {
	var bufferA, bufferB [64]byte
	return bytes.Equal(a, b) || bytes.Equal(appendSignificant(bufferA[:0], a), appendSignificant(bufferB[:0], b))
}

// appendSignificant appends the digits of the number text, without its exponent
// and without the zeros at both ends.
func appendSignificant(b, text []byte) []byte {
	start := len(b)
	end := start // after the last digit that is not zero
	for i, c := range text {
		if c > '9' || i > 0 && (c == '+' || c == '-') {
			break
		}
		if c > '0' || c == '0' && len(b) > start {
			b = append(b, c)
		}
		if c > '0' {
			end = len(b)
		}
	}
	return b[:end]
}
