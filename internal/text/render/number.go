package render

import (
	"bytes"
	"cmp"
	"math"
	"slices"
	"strconv"

	"github.com/collecth5/collect-h5/internal/text/textformat"
)

// appendShortest appends the fewest digits that read back as x. Unless the
// column held integers, a whole number keeps a point, so that it stays a float.
func appendShortest(b []byte, x float64, integers bool) []byte {
	if integers && x == math.Trunc(x) {
		return strconv.AppendFloat(b, x, 'f', 0, 64)
	}
	if size := math.Abs(x); size != 0 && (size < 1e-4 || size >= 1e16) {
		return strconv.AppendFloat(b, x, 'e', -1, 64)
	}
	if b = strconv.AppendFloat(b, x, 'f', -1, 64); x == math.Trunc(x) {
		b = append(b, ".0"...)
	}
	return b
}

// A decimal is a rounded number: 0.digits × 10^point.
type decimal struct {
	negative bool
	digits   []byte
	point    int
}

// round returns x with n significant digits, or the fewest that tell it apart if n is 0.
func round(buffer []byte, x float64, n int) decimal {
	text := strconv.AppendFloat(buffer, math.Abs(x), 'e', n-1, 64)
	letter := bytes.LastIndexByte(text, 'e')
	exponent, _ := strconv.Atoi(string(text[letter+1:]))
	digits := text[:letter]
	if len(digits) > 1 {
		digits[1] = digits[0]
		digits = digits[1:]
	}
	return decimal{math.Signbit(x), digits, exponent + 1}
}

// appendFloat appends the finite x in the notation of v, and returns the count
// of blanks that belong after it.
func (s style) appendFloat(b []byte, x float64, v *textformat.Value) ([]byte, int) {
	var buffer [48]byte
	zeros := v.Options&textformat.KeepZeros != 0
	switch v.Verb {
	case textformat.Integer, textformat.Fixed:
		if b = strconv.AppendFloat(b, x, 'f', v.Digits, 64); zeros && v.Digits == 0 {
			b = append(b, '.')
		}
		return b, 0
	case textformat.Exponent:
		if v.Options&textformat.Scale0 != 0 {
			return round(buffer[:0], x, v.Digits).appendExponent(b, v, true), 0
		}
		return round(buffer[:0], x, v.Digits+1).appendExponent(b, v, false), 0
	case textformat.FortranG:
		return s.appendFortranG(b, x, v, v.Padding())
	}
	if zeros && s.scale == scale0 { // G0
		return s.appendFortranG(b, x, v, 0)
	}
	return s.appendGeneral(b, x, v, zeros), 0
}

func (s style) appendFortranG(b []byte, x float64, v *textformat.Value, padding int) ([]byte, int) {
	var buffer [48]byte
	n := v.Digits
	if s.scale == scale1 {
		n = max(n-1, 0)
	}
	if d := round(buffer[:0], x, n); 0 <= d.point && d.point <= n {
		return d.appendFixed(b, true), padding
	}
	return round(buffer[:0], x, v.Digits).appendExponent(b, v, s.scale == scale0), 0
}

func (s style) appendGeneral(b []byte, x float64, v *textformat.Value, zeros bool) []byte {
	var buffer [48]byte
	n, limit := v.Digits, v.Digits
	switch s.general {
	case byPython:
		limit = 16
	case byShortest:
		limit = 21
	case byJulia:
		limit = 6
	}
	if n > 15 && s.general != byPrintf && s.general != byR {
		n = 0
	}
	d := round(buffer[:0], x, n)
	if !zeros {
		d.digits = d.digits[:max(len(bytes.TrimRight(d.digits, "0")), 1)]
	}
	if s.general == byR {
		fixed := d.appendFixed(b, false)
		if other := d.appendExponent(nil, v, false); len(other) < len(fixed)-len(b) {
			return append(b, other...)
		}
		return fixed
	}
	if d.point < -3 || d.point > limit {
		if s.general == byJulia && len(d.digits) == 1 {
			d.digits = append(d.digits, '0')
		}
		return d.appendExponent(b, v, false)
	}
	if b = d.appendFixed(b, zeros); (s.general == byPython || s.general == byJulia) && !zeros && d.point >= len(d.digits) {
		b = append(b, ".0"...)
	}
	return b
}

// appendFixed appends d without an exponent. With point, a whole number ends in one.
func (d decimal) appendFixed(b []byte, point bool) []byte {
	if d.negative {
		b = append(b, '-')
	}
	whole := min(max(d.point, 0), len(d.digits))
	b = appendZeros(append(b, d.digits[:whole]...), max(d.point, 1)-whole)
	if point || whole < len(d.digits) {
		b = append(appendZeros(append(b, '.'), -d.point), d.digits[whole:]...)
	}
	return b
}

// appendExponent appends d with one digit before the point, or with zero there.
func (d decimal) appendExponent(b []byte, v *textformat.Value, zeroFirst bool) []byte {
	exponent := d.point - 1
	if d.point = 1; zeroFirst {
		if d.point = 0; d.digits[0] != '0' {
			exponent++
		}
	}
	b = d.appendFixed(b, false)
	var buffer [8]byte
	digits := strconv.AppendInt(buffer[:0], int64(max(exponent, -exponent)), 10)
	if len(digits) < 3 || v.Options&textformat.NoLetter == 0 {
		b = append(b, cmp.Or(v.Letter, 'e'))
	}
	if exponent < 0 {
		b = append(b, '-')
	} else if v.Options&textformat.NoExpPlus == 0 {
		b = append(b, '+')
	}
	return append(appendZeros(b, cmp.Or(v.ExpDigits, 2)-len(digits)), digits...)
}

func appendZeros(b []byte, n int) []byte {
	for range n {
		b = append(b, '0')
	}
	return b
}

// decorate gives a number the sign, zeros and decimal mark that v asks for.
func decorate(number []byte, v *textformat.Value, comma bool) []byte {
	negative := number[0] == '-'
	if !negative && v.Options&textformat.Plus != 0 {
		number = slices.Insert(number, 0, '+')
	}
	first := 0
	if number[0] < '0' {
		first = 1
	}
	if bytes.HasPrefix(number[first:], []byte("0.")) && len(number) > first+2 &&
		(v.Options&textformat.NoZero != 0 || negative && v.Options&textformat.NoZeroMinus != 0) {
		number = slices.Delete(number, first, first+1)
	}
	if short := v.Width - len(number); short > 0 {
		number = slices.Insert(number, first, appendZeros(nil, short)...)
	}
	if i := bytes.IndexByte(number, '.'); comma && i >= 0 {
		number[i] = ','
	}
	return number
}
