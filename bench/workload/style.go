package workload

import (
	"fmt"
	"math"
	"math/bits"
	"strconv"
)

// A style is a way to print a table.
type style struct {
	format    func(text []byte, v float64) []byte
	separator string

	// appendRow, if set, prints a row and the lines around it, in place of appendPlainRow.
	appendRow func(s *sweep, text []byte, row row) []byte
}

var styles = map[string]style{
	"savetxt": {format: appendSavetxt, separator: " "},   // %.18e
	"fortran": {format: appendFortran},                   // %15.7E
	"general": {format: printf('g', 6), separator: "\t"}, // %g
	"fixed":   {format: printf('f', 6), separator: " "},  // %.6f
	"integer": {format: appendInteger, separator: " "},   // %d
	"repr":    {format: printf('g', 17), separator: ","}, // %.17g

	"shortest": {format: appendShortest, separator: " "},
	"rounded":  {format: appendRounded, separator: " "},
	"records":  {printf('f', 6), ",", (*sweep).appendRecord},
	"complex":  {printf('f', 6), " ", (*sweep).appendPairs},
	"frames":   {printf('f', 6), " ", (*sweep).appendFrameRow},
	"log":      {printf('f', 6), " ", (*sweep).appendLogRow},
	"uneven":   {printf('f', 6), " ", (*sweep).appendUnevenRow},
	"cr":       {printf('f', 6), " ", (*sweep).appendCRRow},
	"comments": {printf('f', 6), " ", (*sweep).appendCommentedRow},
	"widths":   {format: appendFixedWidth},
}

// appendShortest prints as Python does.
func appendShortest(text []byte, v float64) []byte {
	if v != 0 && math.Abs(v) < 1e-4 {
		return strconv.AppendFloat(text, v, 'e', -1, 64)
	}
	text = strconv.AppendFloat(text, v, 'f', -1, 64)
	if v == math.Trunc(v) {
		text = append(text, ".0"...)
	}
	return text
}

// appendRounded prints round(v, 6) as Python does.
func appendRounded(text []byte, v float64) []byte {
	return appendShortest(text, math.Round(v*1e6)/1e6)
}

// FieldWidth is that of each field of the style "widths". Some numbers fill it, and touch the one before.
const FieldWidth = 10

func appendFixedWidth(text []byte, v float64) []byte {
	return fmt.Appendf(text, "%*.6f", FieldWidth, max(min(v, 999), -99))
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
