package precision

import (
	"math"
	"strconv"
	"sync"
)

// A rule keeps so many significant digits, and all down to the place 10^place.
type rule struct {
	digits, place     int
	keepsWholeNumbers bool
}

const (
	// A value of which so many digits are to be kept needs all its bits.
	allDigits = 16

	// Values are rounded between these powers of ten.
	minExponent, maxExponent = -290, 308

	// noPlace lies above all digits, so that only the significant ones count.
	noPlace = maxExponent
)

// The parts of a float64.
const (
	signBit      = 1 << 63
	mantissaBits = 52
	exponentBias = 1023
)

// round takes and returns the bits of a float64.
func (r rule) round(bits uint64, tens *powers) uint64 {
	x := math.Float64frombits(bits &^ signBit)
	inRange := x >= tens.at(minExponent) && x <= math.MaxFloat64 // NaN is not
	if !inRange || r.keepsWholeNumbers && x < 1<<53 && x == math.Trunc(x) {
		return bits
	}
	firstPlace := tens.placeOf(x)
	lastPlace := min(r.place, firstPlace-r.digits+1)
	if firstPlace-lastPlace+1 >= allDigits {
		return bits
	}
	shortest := shortestNear(x, tens.at(lastPlace), x == tens.at(firstPlace))
	return bits&signBit | math.Float64bits(shortest)
}

// shortestNear returns the float with the fewest bits among those that give the
// same decimal as x when they are rounded to a multiple of unit.
func shortestNear(x, unit float64, isPowerOfTen bool) float64 {
	// The margin covers the distance from x to the decimal that it stands for,
	// and the rounding of these few operations.
	margin := x * 0x1p-51
	roomAbove := unit/2 - margin
	roomBelow := roomAbove
	middle := x
	if isPowerOfTen { // the digits below it are ten times finer
		roomBelow = unit/20 - margin
		middle = x + (roomAbove-roomBelow)/2
	}

	// The interval holds at most one multiple of the power of two above its
	// width. If not that, then the nearest multiple of a smaller one.
	mostZeros := min(mantissaBits+binaryExponent(unit)+1-binaryExponent(x), mantissaBits)
	for zeros := mostZeros; zeros > 0; zeros-- {
		half := uint64(1) << (zeros - 1)
		rounded := math.Float64frombits((math.Float64bits(middle) + half) >> zeros << zeros)
		if change := rounded - x; -roomBelow < change && change < roomAbove {
			return rounded
		}
	}
	return x
}

// binaryExponent is for a positive x that is not subnormal.
func binaryExponent(x float64) int { return int(math.Float64bits(x)>>mantissaBits) - exponentBias }

// powers holds the float64 nearest to each power of ten, which math.Pow10 does not promise.
type powers [highestPower - lowestPower + 1]float64

const (
	lowestPower  = minExponent - allDigits
	highestPower = maxExponent + 1 // which is infinite
)

var powersOfTen = sync.OnceValue(func() *powers {
	p := new(powers)
	for i := range p {
		p[i], _ = strconv.ParseFloat("1e"+strconv.Itoa(lowestPower+i), 64)
	}
	return p
})

func (p *powers) at(exponent int) float64 { return p[exponent-lowestPower] }

// placeOf returns the exponent of the highest power of ten that is not above x.
func (p *powers) placeOf(x float64) int {
	const log10Of2, fractionBits = 78913, 18 // in fixed point
	place := binaryExponent(x) * log10Of2 >> fractionBits
	if x >= p.at(place+1) {
		place++
	}
	return place
}
