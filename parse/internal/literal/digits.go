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
	mantissa := n.Whole
	if n.Traits.Has(Negative) {
		mantissa = -mantissa
	}
	value := math.Abs(n.Value)
	product, rest := multiply(mantissa, place)
	// How far the literal lies above the value, in units of the last digit to be printed.
	excess := ((product - value) + rest) / PowerOfTen(lastPlace).High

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
