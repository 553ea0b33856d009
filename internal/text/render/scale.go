package render

import (
	"encoding/binary"
	"math"
	"math/big"
	"math/bits"
	"sync"
)

// maxScaledDigits is the most decimal digits that always fit in 64 bits.
const maxScaledDigits = 19

var wholePowers = [maxScaledDigits + 1]uint64{
	1, 1e1, 1e2, 1e3, 1e4, 1e5, 1e6, 1e7, 1e8, 1e9, 1e10, 1e11, 1e12, 1e13, 1e14, 1e15, 1e16, 1e17, 1e18, 1e19,
}

// scaleToDigits rounds x, which is finite and not negative, to n digits. The first
// of them stands for 10^exponent. It may decline.
func scaleToDigits(x float64, n int) (digits uint64, exponent int, ok bool) {
	if n < 1 || n > maxScaledDigits {
		return 0, 0, false
	}
	if x == 0 {
		return 0, 0, true
	}
	mantissa, twos, ok := split(x)
	if !ok {
		return 0, 0, false
	}
	exponent = lowerExponent(twos)
	powers := powersOfTen()
	if next := powers.at(exponent + 1); twos == next.twos && mantissa >= next.high {
		exponent++
	}
	digits, roundUp, ok := multiply(mantissa, twos, powers.at(n-1-exponent))
	if ok && digits < wholePowers[n-1] {
		// The powers are rounded down, so a value next to one may be misjudged.
		exponent--
		digits, roundUp, ok = multiply(mantissa, twos, powers.at(n-1-exponent))
	}
	digits += roundUp
	if digits == wholePowers[n] {
		return wholePowers[n-1], exponent + 1, ok
	}
	return digits, exponent, ok
}

// lowerExponent returns the decimal exponent of the numbers that have this binary
// one, or one less. 78913/2¹⁸ is log10(2).
func lowerExponent(twos int) int { return twos * 78913 >> 18 }

// scaleToPlaces rounds x × 10^places to an integer. x is finite and not negative.
// It may decline.
func scaleToPlaces(x float64, places int) (scaled uint64, ok bool) {
	if places > maxScaledDigits {
		return 0, false
	}
	if x == 0 {
		return 0, true
	}
	mantissa, twos, ok := split(x)
	if !ok {
		return 0, false
	}
	whole, roundUp, ok := multiply(mantissa, twos, powersOfTen().at(places))
	return whole + roundUp, ok && whole < math.MaxUint64
}

// split returns a positive x as mantissa × 2^(twos-63), with the mantissa's top
// bit set. It declines subnormal numbers.
func split(x float64) (mantissa uint64, twos int, ok bool) {
	word := math.Float64bits(x)
	biased := int(word >> 52)
	return 1<<63 | word<<11, biased - 1023, biased != 0
}

// multiply returns the whole part of mantissa × 2^(twos-63) × p, and 1 or 0 for
// whether the rest is more than a half. It declines if the product may not fit,
// and if the rest is too close to a half to tell.
func multiply(mantissa uint64, twos int, p *power) (whole, roundUp uint64, ok bool) {
	high, low := bits.Mul64(mantissa, p.high)
	below, _ := bits.Mul64(mantissa, p.low)
	low, carry := bits.Add64(low, below, 0)
	high += carry

	// The lowest bits of high, so many, lie after the point.
	shift := 62 - twos - p.twos
	if shift < 0 || shift > 64 {
		return 0, 0, shift > 64
	}
	rest := high<<(64-shift) | low>>shift

	// The power, the product and the shift were each cut off, so the true rest is
	// greater by less than three.
	const half = 1 << 63
	if half-rest <= 3 {
		return 0, 0, false
	}
	return high >> shift, rest >> 63, true
}

// A power is a power of ten, rounded down to (high × 2⁶⁴ + low) × 2^(twos-127),
// with the top bit of high set.
type power struct {
	high, low uint64
	twos      int
}

// The powers reach from the smallest normal float64 to what scales that to 19 digits.
const minPower, maxPower = -310, 330

type powerTable [maxPower - minPower + 1]power

func (t *powerTable) at(exponent int) *power { return &t[exponent-minPower] }

var powersOfTen = sync.OnceValue(func() *powerTable {
	// Each power is worked out times 2^extraBits, which leaves even the smallest
	// more than 128 bits.
	const extraBits = 1200
	table := new(powerTable)
	ten := big.NewInt(10)
	one := new(big.Int).Lsh(big.NewInt(1), extraBits)
	scaled := new(big.Int).Set(one)
	for exponent := 0; exponent <= maxPower; exponent++ {
		*table.at(exponent) = topBits(scaled, extraBits)
		scaled.Mul(scaled, ten)
	}
	scaled.Set(one)
	for exponent := -1; exponent >= minPower; exponent-- {
		scaled.Quo(scaled, ten)
		*table.at(exponent) = topBits(scaled, extraBits)
	}
	return table
})

// topBits returns scaled / 2^extraBits as a power.
func topBits(scaled *big.Int, extraBits int) power {
	var top [16]byte
	new(big.Int).Rsh(scaled, uint(scaled.BitLen()-128)).FillBytes(top[:])
	return power{
		high: binary.BigEndian.Uint64(top[:8]),
		low:  binary.BigEndian.Uint64(top[8:]),
		twos: scaled.BitLen() - 1 - extraBits,
	}
}
