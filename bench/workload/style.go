package workload

import (
	"math"
	"math/bits"
	"strconv"
)

// A style is a number format and what goes between the numbers of a row.
type style struct {
	format    func(text []byte, v float64) []byte
	separator string
}

var styles = map[string]style{
	"savetxt": {appendSavetxt, " "},   // %.18e
	"fortran": {appendFortran, ""},    // %15.7E
	"general": {printf('g', 6), "\t"}, // %g
	"fixed":   {printf('f', 6), " "},  // %.6f
	"integer": {appendInteger, " "},   // %d
	"repr":    {printf('g', 17), ","}, // %.17g
}

func printf(verb byte, precision int) func([]byte, float64) []byte {
	return func(text []byte, v float64) []byte { return strconv.AppendFloat(text, v, verb, precision, 64) }
}

func appendInteger(text []byte, v float64) []byte {
	return strconv.AppendInt(text, int64(math.Round(v*100)), 10)
}

func appendFortran(text []byte, v float64) []byte {
	text = append(text, ' ')
	if !math.Signbit(v) {
		text = append(text, ' ')
	}
	return strconv.AppendFloat(text, v, 'E', 7, 64)
}

// appendSavetxt prints %.18e. Nineteen digits are one more than strconv has a
// fast path for, and tests print millions of these numbers.
func appendSavetxt(text []byte, v float64) []byte {
	digits, exponent, ok := nineteenDigits(math.Abs(v))
	if !ok {
		return strconv.AppendFloat(text, v, 'e', 18, 64)
	}
	if v < 0 {
		text = append(text, '-')
	}
	start := len(text)
	text = strconv.AppendUint(append(text, '.'), digits, 10)
	text[start], text[start+1] = text[start+1], text[start] // the point goes after the first digit
	if exponent < 0 {
		return append(text, 'e', '-', '0', byte('0'-exponent))
	}
	return append(text, 'e', '+', '0', byte('0'+exponent))
}

// nineteenDigits rounds v to digits × 10^(exponent-18), or declines.
func nineteenDigits(v float64) (digits uint64, exponent int, ok bool) {
	if !(v > 1e-4 && v < 1e6) {
		return 0, 0, false
	}
	exponent = int(math.Floor(math.Log10(v)))
	fraction, twos := math.Frexp(v)
	fives := uint64(1)
	for range 18 - exponent {
		fives *= 5
	}
	// v × 10^k is exactly mantissa × 5^k / 2^shift.
	hi, lo := bits.Mul64(uint64(fraction*(1<<53)), fives)
	shift := uint(53 - twos - (18 - exponent))
	digits = hi<<(64-shift) | lo>>shift
	const half = 1 << 63
	if rest := lo << (64 - shift); rest > half || rest == half && digits%2 == 1 {
		digits++ // a tie goes to the even neighbour
	}
	// Next to a power of ten the logarithm may be off by one.
	return digits, exponent, digits > 1e18 && digits < 1e19
}
