package literal

import (
	"math"
	"math/big"
	"math/bits"
	"strconv"
	"sync"
	"unsafe"
)

// Conversion is a ladder. Each step gives the correctly rounded value or declines:
//
//  1. one exact multiplication or division;
//  2. a product in twice the precision, if its error cannot change the rounding;
//  3. strconv.
//
// Step 2 does the work of Eisel and Lemire's method in floating point, because
// AVX2 has no wide integer multiplication; the vector kernels take the same step.

// convert returns mantissa × 10^exponent. The mantissa is below 10^19.
func convert(mantissa uint64, exponent int) (value float64, ok bool) {
	high := float64(mantissa)
	switch {
	case mantissa <= 1<<53 && -22 <= exponent && exponent < 0:
		return high / exactPowers[-exponent], true
	case mantissa <= 1<<53 && 0 <= exponent && exponent <= 22:
		return high * exactPowers[exponent], true
	case exponent < MinPower || exponent > MaxPower:
		return 0, mantissa == 0
	}
	return Round(multiply(mantissa, exponent))
}

// multiply returns mantissa × 10^exponent in twice the precision, as product + rest.
func multiply(mantissa uint64, exponent int) (product, rest float64) {
	high := float64(mantissa)
	low := float64(int64(mantissa - uint64(high)))
	return PowerOfTen(exponent).Times(high, low)
}

// Times returns p × (high + low) in twice the precision, as product + rest.
func (p Power) Times(high, low float64) (product, rest float64) {
	product = float64(high * p.High) // the conversion forbids fusing
	rest = math.FMA(high, p.High, -product)
	rest = math.FMA(high, p.Low, rest)
	rest = math.FMA(low, p.High, rest)
	return product, rest
}

// Round returns the float64 nearest to what Times has computed, if that is sure.
func Round(product, rest float64) (value float64, sure bool) {
	upper := product + math.FMA(product, margin, rest)
	lower := product + math.FMA(product, -margin, rest)
	return upper, upper == lower
}

var exactPowers = [...]float64{
	1, 1e1, 1e2, 1e3, 1e4, 1e5, 1e6, 1e7, 1e8, 1e9, 1e10, 1e11, 1e12, 1e13, 1e14, 1e15, 1e16, 1e17, 1e18, 1e19, 1e20, 1e21, 1e22,
}

// product+rest is within 2^-102 of the true value, relatively. If both ends
// of this wider interval round to one float64, so does the true value.
const margin = 0x1p-95

// Between these powers of ten no intermediate result overflows or is subnormal.
const (
	MinPower = -270
	MaxPower = 280
)

// A Power of ten is the sum of High and Low, to 106 bits.
type Power struct{ High, Low float64 }

// PowerOfTen returns 10^exponent, for an exponent from MinPower to MaxPower.
func PowerOfTen(exponent int) Power { return powers()[exponent-MinPower] }

var powers = sync.OnceValue(func() *[MaxPower - MinPower + 1]Power {
	table := new([MaxPower - MinPower + 1]Power)
	ten := big.NewFloat(10)
	up := big.NewFloat(1).SetPrec(192)
	for exponent := 0; exponent <= MaxPower; exponent++ {
		table[exponent-MinPower] = splitPower(up)
		up.Mul(up, ten)
	}
	down := big.NewFloat(1).SetPrec(192)
	for exponent := 0; exponent >= MinPower; exponent-- {
		table[exponent-MinPower] = splitPower(down)
		down.Quo(down, ten)
	}
	return table
})

func splitPower(exact *big.Float) Power {
	high, _ := exact.Float64()
	low, _ := new(big.Float).Sub(exact, big.NewFloat(high)).Float64()
	return Power{high, low}
}

// convertSlowly returns the integer that the digits of unsigned spell, less
// its decimal mark, times 10^exponent.
func convertSlowly(unsigned []byte, exponent int) float64 {
	// No midpoint between two floats has more than 768 significant digits, so
	// beyond them it only matters whether any digit is not zero.
	const enough = 770
	var buffer [enough + 24]byte
	literal := buffer[:0]
	droppedDigit := false // one that is not zero
	for _, c := range unsigned {
		switch {
		case !IsDigit(c) || c == '0' && len(literal) == 0:
		case len(literal) < enough:
			literal = append(literal, c)
		default:
			exponent++
			droppedDigit = droppedDigit || c != '0'
		}
	}
	if len(literal) == 0 {
		return 0
	}
	if droppedDigit {
		literal = append(literal, '1')
		exponent--
	}
	literal = strconv.AppendInt(append(literal, 'e'), int64(exponent), 10)
	value, _ := strconv.ParseFloat(unsafe.String(&literal[0], len(literal)), 64) // out of range is ±Inf
	return value
}

// FitsFloat reports whether float64 holds the integer v unchanged.
func FitsFloat(v uint64) bool { return bits.Len64(v)-bits.TrailingZeros64(v) <= 53 }

// largeInteger returns which types cannot hold the integer with these digits,
// the first of which is not zero. value is the nearest float64.
func largeInteger(digits []byte, value float64, negative bool) (t Traits) {
	const maxUint64 = "18446744073709551615"
	if len(digits) > len(maxUint64) || len(digits) == len(maxUint64) && string(digits) > maxUint64 {
		var buffer [320]byte
		if string(strconv.AppendFloat(buffer[:0], value, 'f', 0, 64)) != string(digits) {
			t = Inexact
		}
		return t | NotInt64 | Huge
	}
	_, magnitude := scanDigits(digits, 0, 0)
	if !FitsFloat(magnitude) {
		t = Inexact
	}
	if magnitude > 1<<63 || magnitude == 1<<63 && !negative {
		t |= NotInt64
	}
	return t
}
