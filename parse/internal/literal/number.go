// Package literal reads one number: its value, correctly rounded, and how it is spelled.
package literal

import (
	"encoding/binary"
)

// A Number is one scanned literal.
type Number struct {
	Value  float64
	Whole  uint64 // of an integer literal that has at most 64 bits, in two's complement
	Traits Traits
}

// maxExact is the count of decimal digits that always fit a uint64.
const maxExact = 19

// maxExponent bounds an exponent as it is read. No line is long enough for a
// number's digits to make up for so large a one.
const maxExponent = 1 << 26

// Scan reads the longest number at the start of s, and returns its length, or
// 0 if there is none. marks are the decimal marks allowed. A literal that is
// too large for float64 has an infinite value.
func (n *Number) Scan(s []byte, marks Traits) int {
	if len(s) == 0 {
		return 0
	}
	first, t := scanSign(s[0])
	i, mantissa := scanDigits(s, first, 0)
	whole := i - first
	fraction := 0
	mark := markAt(s, i) & marks
	if mark != 0 {
		point := i
		i, mantissa = scanDigits(s, i+1, mantissa)
		fraction = i - point - 1
		t |= mark | Float
	} else {
		t |= NoMark
	}
	digits := whole + fraction
	if digits == 0 {
		return 0
	}
	unsigned := s[first:i]
	size, exponent, expTraits := scanExponent(s[i:], mark != 0)
	zeros := leadingZeros(unsigned)
	t |= expTraits | WithFraction(fraction)
	if zeros < digits {
		t |= WithDigits(digits - min(zeros, maxLeadingZeros))
	}
	switch {
	case whole == 0:
		t |= BarePoint
	case zeros > 0 && whole > 1:
		t |= Padded
	case zeros > 0 && zeros < digits:
		t |= ZeroPoint
	}

	value, ok := convert(mantissa, exponent-fraction)
	if !ok || digits-zeros > maxExact {
		value = convertSlowly(unsigned, exponent-fraction)
	}
	if !t.Has(Float) && digits-zeros > 15 {
		t |= largeInteger(unsigned[zeros:], value, t.Has(Negative))
	}
	if t.Has(Negative) {
		value = -value
		mantissa = -mantissa
	}
	*n = Number{value, mantissa, t}
	return i + size
}

// IsNumber reports whether all of text is one number.
func IsNumber(text []byte, marks Traits) bool {
	var n Number
	return len(text) > 0 && n.Scan(text, marks) == len(text)
}

// scanSign returns the length and the traits of the sign of a number that starts with c.
func scanSign(c byte) (size int, t Traits) {
	switch c {
	case '-':
		return 1, Negative
	case '+':
		return 1, Positive
	}
	return 0, Positive | Unsigned
}

// IsDigit reports whether c is a decimal digit.
func IsDigit(c byte) bool { return c-'0' <= 9 }

// scanDigits appends the digits from s[i] on to mantissa, which may wrap around.
func scanDigits(s []byte, i int, mantissa uint64) (int, uint64) {
	// Eight digits at a time are checked, and joined into pairs, fours and one number.
	const ones = 0x0101010101010101
	for ; len(s)-i >= 8; i += 8 {
		w := binary.LittleEndian.Uint64(s[i:]) - '0'*ones
		if (w|(w+0x76*ones))&(0x80*ones) != 0 {
			break
		}
		w = (w*10 + w>>8) & 0x00ff00ff00ff00ff
		w = (w*100 + w>>16) & 0x0000ffff0000ffff
		mantissa = mantissa*1e8 + (w*10000+w>>32)&0xffffffff
	}
	for ; i < len(s) && IsDigit(s[i]); i++ {
		mantissa = mantissa*10 + uint64(s[i]-'0')
	}
	return i, mantissa
}

// markAt returns the decimal mark at s[i]. A comma is one only before a digit.
func markAt(s []byte, i int) Traits {
	switch {
	case i < len(s) && s[i] == '.':
		return Point
	case i+1 < len(s) && s[i] == ',' && IsDigit(s[i+1]):
		return Comma
	}
	return 0
}

func leadingZeros(unsigned []byte) int {
	zeros := 0
	for _, c := range unsigned {
		if c > '0' {
			break
		}
		if c == '0' {
			zeros++
		}
	}
	return zeros
}

var letterTraits = [256]Traits{'e': LowerE, 'E': UpperE, 'd': LowerD, 'D': UpperD, '+': NoLetter, '-': NoLetter}

// scanExponent reads the exponent at the start of s, if there is one. Fortran
// drops the letter before three digits, and always prints a decimal mark.
func scanExponent(s []byte, marked bool) (size, exponent int, t Traits) {
	if len(s) < 2 || letterTraits[s[0]] == 0 {
		return 0, 0, Fixed
	}
	t = letterTraits[s[0]] | Float
	i := 1
	if t.Has(NoLetter) {
		i = 0
	}
	negative := s[i] == '-'
	if negative || s[i] == '+' {
		i++
	} else {
		t |= BareExp
	}
	first := i
	for ; i < len(s) && IsDigit(s[i]); i++ {
		exponent = min(exponent*10+int(s[i]-'0'), maxExponent)
	}
	digits := i - first
	if digits == 0 || t.Has(NoLetter) && (digits != 3 || !marked) {
		return 0, 0, Fixed
	}
	if negative {
		exponent = -exponent
	}
	return i, exponent, t | Exp1<<(min(digits, 3)-1)
}
