package render

import (
	"cmp"
	"math"
	"strconv"

	"github.com/collecth5/collect-h5/internal/text/textformat"
)

// appendShortest appends the fewest digits that read back as x. Unless the
// column held integers, a whole number keeps a point, so that it stays a float.
func appendShortest(b []byte, x float64, integers bool) []byte {
	whole := x == math.Trunc(x)
	if integers && whole {
		return strconv.AppendFloat(b, x, 'f', 0, 64)
	}
	if size := math.Abs(x); size != 0 && (size < 1e-4 || size >= 1e16) {
		return strconv.AppendFloat(b, x, 'e', -1, 64)
	}
	b = strconv.AppendFloat(b, x, 'f', -1, 64)
	if whole {
		b = append(b, ".0"...)
	}
	return b
}

// appendFloat appends the finite x in the notation of v, and returns the count
// of blanks that belong after it.
func (s *speller) appendFloat(b []byte, x float64, v *textformat.Value) (_ []byte, blanks int) {
	keepZeros := v.Options&textformat.KeepZeros != 0
	switch v.Verb {
	case textformat.Integer, textformat.Fixed:
		b = s.rounder.appendPlaces(b, x, v.Digits)
		if keepZeros && v.Digits == 0 {
			b = append(b, '.')
		}
		return b, 0
	case textformat.Exponent:
		if v.Options&textformat.Scale0 != 0 {
			return s.rounder.round(x, v.Digits).appendZeroFirst(b, v), 0
		}
		return s.rounder.round(x, v.Digits+1).appendDigitFirst(b, v), 0
	case textformat.FortranG:
		return s.appendFortranG(b, x, v, v.Padding())
	}
	if keepZeros && s.scale == scale0 { // This is Fortran's G0.
		return s.appendFortranG(b, x, v, 0)
	}
	return s.appendGeneral(b, x, v, keepZeros), 0
}

// appendFortranG returns padding as the count of blanks if it prints no exponent.
func (s *speller) appendFortranG(b []byte, x float64, v *textformat.Value, padding int) (_ []byte, blanks int) {
	digits := v.Digits
	if s.scale == scale1 {
		digits = max(digits-1, 0)
	}
	d := s.rounder.round(x, digits)
	if 0 <= d.point && d.point <= digits {
		return d.appendFixed(b, true), padding
	}
	d = s.rounder.round(x, v.Digits)
	if s.scale == scale0 {
		return d.appendZeroFirst(b, v), 0
	}
	return d.appendDigitFirst(b, v), 0
}

// appendGeneral appends x as %g does, or as the language of the style does by default.
func (s *speller) appendGeneral(b []byte, x float64, v *textformat.Value, keepZeros bool) []byte {
	digits := v.Digits
	if digits > 15 && s.general != byPrintf && s.general != byR {
		digits = fewestDigits
	}
	d := s.rounder.round(x, digits)
	if !keepZeros {
		d.trimZeros()
	}
	if s.general == byR {
		return d.appendShorter(b, v)
	}
	if d.point < -3 || d.point > s.general.mostWholeDigits(v) {
		if s.general == byJulia && len(d.digits) == 1 {
			d.digits = append(d.digits, '0')
		}
		return d.appendDigitFirst(b, v)
	}
	b = d.appendFixed(b, keepZeros)
	isWhole := d.point >= len(d.digits)
	if (s.general == byPython || s.general == byJulia) && isWhole && !keepZeros {
		b = append(b, ".0"...)
	}
	return b
}

// mostWholeDigits returns how many digits may stand before the point of a number
// that has no exponent.
func (g general) mostWholeDigits(v *textformat.Value) int {
	switch g {
	case byPython:
		return 16
	case byShortest:
		return 21
	case byJulia:
		return 6
	}
	return v.Digits
}

// A decimal is a rounded number: 0.digits × 10^point.
type decimal struct {
	negative bool
	digits   []byte
	point    int
}

// trimZeros drops the zeros at the end, but keeps one digit.
func (d *decimal) trimZeros() {
	n := len(d.digits)
	for n > 1 && d.digits[n-1] == '0' {
		n--
	}
	d.digits = d.digits[:n]
}

// appendFixed appends d without an exponent. With alwaysPoint, a whole number ends in a point.
func (d *decimal) appendFixed(b []byte, alwaysPoint bool) []byte {
	if d.negative {
		b = append(b, '-')
	}
	switch {
	case d.point <= 0:
		b = append(b, '0', '.')
		b = appendRepeated(b, '0', -d.point)
		return append(b, d.digits...)
	case d.point < len(d.digits):
		b = appendShort(b, d.digits[:d.point])
		b = append(b, '.')
		return append(b, d.digits[d.point:]...)
	}
	b = append(b, d.digits...)
	b = appendRepeated(b, '0', d.point-len(d.digits))
	if alwaysPoint {
		b = append(b, '.')
	}
	return b
}

// appendShorter appends d with an exponent only if that is shorter.
func (d *decimal) appendShorter(b []byte, v *textformat.Value) []byte {
	start := len(b)
	b = d.appendFixed(b, false)
	middle := len(b)
	b = d.appendDigitFirst(b, v)
	if len(b)-middle < middle-start {
		return append(b[:start], b[middle:]...)
	}
	return b[:middle]
}

// appendDigitFirst appends d as in 1.5e+00.
func (d *decimal) appendDigitFirst(b []byte, v *textformat.Value) []byte {
	mantissa := decimal{d.negative, d.digits, 1}
	b = mantissa.appendFixed(b, false)
	return appendExponent(b, d.point-1, v)
}

// appendZeroFirst appends d as in 0.15e+01.
func (d *decimal) appendZeroFirst(b []byte, v *textformat.Value) []byte {
	mantissa := decimal{d.negative, d.digits, 0}
	b = mantissa.appendFixed(b, false)
	if d.digits[0] == '0' {
		return appendExponent(b, 0, v)
	}
	return appendExponent(b, d.point, v)
}

func appendExponent(b []byte, exponent int, v *textformat.Value) []byte {
	size := max(exponent, -exponent)
	if size < 100 || v.Options&textformat.NoLetter == 0 {
		b = append(b, cmp.Or(v.Letter, 'e'))
	}
	if exponent < 0 {
		b = append(b, '-')
	} else if v.Options&textformat.NoExpPlus == 0 {
		b = append(b, '+')
	}
	digits := [3]byte{'0' + byte(size/100), '0' + byte(size/10%10), '0' + byte(size%10)}
	length := digitCount(uint64(size))
	b = appendRepeated(b, '0', cmp.Or(v.ExpDigits, 2)-length)
	return appendShort(b, digits[3-length:])
}
