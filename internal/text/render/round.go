package render

import (
	"bytes"
	"encoding/binary"
	"math"
	"math/bits"
	"strconv"
)

// fewestDigits asks round for the fewest digits that tell a value from all others.
const fewestDigits = 0

// A rounder rounds floats to decimal digits. It scales them to integers where it
// can, and leaves the rest to strconv, which is its plain twin.
type rounder struct {
	result  decimal
	scaled  [24]byte // the digits of a scaled value, padded with zeros on the left
	printed []byte   // what strconv printed
}

// round returns the finite x with n significant digits. The result is valid until
// the next call.
func (r *rounder) round(x float64, n int) *decimal {
	digits, exponent, ok := scaleToDigits(math.Abs(x), n)
	if !ok {
		return r.roundPlainly(x, n)
	}
	r.result.negative = math.Signbit(x)
	r.result.digits = r.spell(digits, n)
	r.result.point = exponent + 1
	return &r.result
}

func (r *rounder) roundPlainly(x float64, n int) *decimal {
	r.printed = strconv.AppendFloat(r.printed[:0], math.Abs(x), 'e', n-1, 64)
	letter := bytes.LastIndexByte(r.printed, 'e')
	exponent, _ := strconv.Atoi(string(r.printed[letter+1:]))
	digits := r.printed[:letter]
	if len(digits) > 1 { // The first digit takes the place of the point.
		digits[1] = digits[0]
		digits = digits[1:]
	}
	r.result = decimal{math.Signbit(x), digits, exponent + 1}
	return &r.result
}

// appendPlaces appends the finite x with so many digits after the point, as %f does.
func (r *rounder) appendPlaces(b []byte, x float64, places int) []byte {
	scaled, ok := scaleToPlaces(math.Abs(x), places)
	if !ok {
		return strconv.AppendFloat(b, x, 'f', places, 64)
	}
	n := max(digitCount(scaled), places+1)
	d := decimal{math.Signbit(x), r.spell(scaled, n), n - places}
	return d.appendFixed(b, false)
}

// spell returns the last n digits of x.
func (r *rounder) spell(x uint64, n int) []byte {
	for end := len(r.scaled); end > len(r.scaled)-n; end -= 8 {
		binary.LittleEndian.PutUint64(r.scaled[end-8:], eightDigits(x%1e8))
		x /= 1e8
	}
	return r.scaled[len(r.scaled)-n:]
}

// eightDigits returns the ASCII digits of x, which is below 10⁸, the first in the lowest byte.
func eightDigits(x uint64) uint64 {
	high := x * (1<<40/10000 + 1) >> 40 // This divides by 10000.
	return uint64(fourDigits[high]) | uint64(fourDigits[x-10000*high])<<32
}

var fourDigits = func() (table [10000]uint32) {
	for x := range uint32(len(table)) {
		table[x] = x/1000 | x/100%10<<8 | x/10%10<<16 | x%10<<24 | zeroDigits>>32
	}
	return table
}()

// zeroDigits is a word of eight ASCII zeros.
const zeroDigits = 0x3030_3030_3030_3030

// digitCount returns the number of decimal digits of x, which is 1 for zero.
func digitCount(x uint64) int {
	n := bits.Len64(x) * 1233 >> 12 // 1233/4096 is log10(2).
	return max(n+count(x >= wholePowers[n]), 1)
}
