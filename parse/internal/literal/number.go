// Package literal reads one number: its value, correctly rounded, and how it is spelled.
package literal

// A Number is one scanned literal.
type Number struct {
	Value  float64
	Whole  uint64 // of an integer literal that has at most 64 bits, in two's complement
	Traits Traits
	Quirks Quirks

	Size   int32 // of the literal, in bytes; 0 for NaN and the infinities
	Digits int32 // from the first that is not zero to the last
	Place  int32 // the power of ten for which the last digit stands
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
	signSize, sign := scanSign(s[0])
	var m mantissa
	if !m.scan(s[signSize:], marks) {
		return 0
	}
	unsigned := s[signSize:][:m.size]
	var e exponent
	e.scan(s[signSize+m.size:], m.mark != 0)

	n.Size = int32(signSize + m.size + e.size)
	n.Digits = int32(m.significant())
	n.Place = int32(e.value - m.fraction)
	n.Traits = sign | m.traits() | e.traits
	n.Quirks = m.quirks(sign, &e) | e.quirks
	n.Whole = m.value

	value, ok := convert(m.value, int(n.Place))
	if !ok || n.Digits > maxExact {
		value = convertSlowly(unsigned, int(n.Place))
	}
	if !n.Traits.Has(Float) && n.Digits > SafeDigits {
		n.Traits |= largeInteger(unsigned[m.zeros:], value, sign.Has(Negative))
	}
	if sign.Has(Negative) {
		value = -value
		n.Whole = -n.Whole
	}
	n.Value = value
	return int(n.Size)
}

// IsNumber reports whether all of text is one number.
func IsNumber(text []byte, marks Traits) bool {
	var n Number
	return len(text) > 0 && n.Scan(text, marks) == len(text)
}

// IsDigit reports whether c is a decimal digit.
func IsDigit(c byte) bool { return c-'0' <= 9 }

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

// A mantissa is the part of a number between its sign and its exponent.
type mantissa struct {
	size     int
	last     byte
	value    uint64 // of all its digits; it wraps around beyond maxExact of them
	mark     Traits // Point, Comma or none
	whole    int    // the count of digits before the mark
	fraction int    // after it
	zeros    int    // before the first other digit
}

// scan reads the mantissa at the start of s, and reports whether there is one.
func (m *mantissa) scan(s []byte, marks Traits) bool {
	m.whole, m.value = scanFewDigits(s, 0, 0)
	end := m.whole
	m.mark = markAt(s, end) & marks
	if m.mark != 0 {
		end, m.value = scanDigits(s, end+1, m.value)
		m.fraction = end - m.whole - 1
	}
	if m.whole+m.fraction == 0 {
		return false
	}
	m.size = end
	m.last = s[end-1]
	for _, c := range s[:end] {
		if c > '0' {
			break
		}
		if c == '0' {
			m.zeros++
		}
	}
	return true
}

func (m *mantissa) significant() int { return m.whole + m.fraction - m.zeros }

func (m *mantissa) traits() Traits {
	t := WithFraction(m.fraction)
	if m.mark != 0 {
		t |= m.mark | Float
	} else {
		t |= NoMark
	}
	isZero := m.significant() == 0
	if !isZero {
		t |= WithDigits(m.whole + m.fraction - min(m.zeros, maxLeadingZeros))
	}
	switch {
	case m.whole == 0:
		t |= BarePoint
	case m.zeros > 0 && m.whole > 1:
		t |= Padded
	case m.zeros > 0 && !isZero:
		t |= ZeroPoint
	}
	return t
}

// quirks returns those of the sign and the mantissa of a number.
func (m *mantissa) quirks(sign Traits, e *exponent) (q Quirks) {
	if sign == Positive {
		q |= PlusSign
	}
	q |= m.endQuirks(e.size > 0)
	if m.zeros >= m.whole && m.fraction > 0 {
		q |= m.belowOneQuirk(sign.Has(Negative))
	}

	// The power of ten of the first digit that is not zero: 0 for 1.5, -1 for 0.15.
	magnitude := m.whole - m.zeros - 1
	isZero := m.significant() == 0
	hasExponent := e.size > 0
	switch {
	case isZero && !hasExponent:
		q |= zeroWithFraction(m.fraction)
		if sign.Has(Negative) && m.mark == 0 {
			q |= MinusZero
		}
	case isZero && e.value == 0: // both scales print this
	case hasExponent && !isZero && magnitude == 0:
		q |= NotScale0
	case hasExponent && !isZero && magnitude == -1:
		q |= NotScale1
	case hasExponent:
		q |= NotScale0 | NotScale1
	case magnitude < -4:
		q |= BelowTenth | Tiny
	case magnitude < -1:
		q |= BelowTenth
	}
	return q
}

// endQuirks returns how a mantissa ends, and how long its whole part is.
func (m *mantissa) endQuirks(hasExponent bool) (q Quirks) {
	if !hasExponent && m.whole >= len("1000000") {
		q = Million
	}
	switch {
	case m.mark == 0 && !hasExponent:
		return q | BareWhole
	case m.mark == 0, m.fraction > 0 && m.last != '0':
		return q
	case m.fraction != 1:
		return q | TrailingZero | SpareZero
	case hasExponent:
		return q | TrailingZero | PointZeroExp
	}
	return q | TrailingZero
}

// belowOneQuirk returns how a mantissa below 1 starts.
func (m *mantissa) belowOneQuirk(negative bool) Quirks {
	switch {
	case m.whole > 0 && negative:
		return MinusZeroFirst
	case m.whole > 0:
		return ZeroFirst
	case negative:
		return MinusPointFirst
	}
	return PointFirst
}

var wholePowers = [...]uint64{1, 1e1, 1e2, 1e3, 1e4, 1e5, 1e6, 1e7, 1e8}

// scanDigits appends the digits from s[i] on to value, which may wrap around.
func scanDigits(s []byte, i int, value uint64) (int, uint64) {
	for ; i+8 <= len(s); i += 8 {
		word := WordAt(s, i)
		count := word.LeadingDigits()
		value = value*wholePowers[count] + (word << (64 - 8*uint(count))).Value()
		if count < 8 {
			return i + count, value
		}
	}
	return scanFewDigits(s, i, value)
}

// scanFewDigits is like scanDigits, and faster for the one or two that most numbers have before their mark.
func scanFewDigits(s []byte, i int, value uint64) (int, uint64) {
	for ; i < len(s) && IsDigit(s[i]); i++ {
		value = value*10 + uint64(s[i]-'0')
	}
	return i, value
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

// An exponent is the part of a number after its mantissa. Its size may be 0.
type exponent struct {
	size   int
	value  int
	traits Traits
	quirks Quirks
}

var letterTraits = [256]Traits{'e': LowerE, 'E': UpperE, 'd': LowerD, 'D': UpperD, '+': NoLetter, '-': NoLetter}

// scan reads the exponent at the start of s, if there is one. Fortran drops the
// letter before three digits, and always prints a decimal mark.
func (e *exponent) scan(s []byte, afterMark bool) {
	e.traits = Fixed
	if len(s) < 2 || letterTraits[s[0]] == 0 {
		return
	}
	letter := letterTraits[s[0]]
	first := 1
	if letter == NoLetter {
		first = 0
	}
	signSize, sign := scanSign(s[first])
	first += signSize
	end, magnitude := first, 0
	for ; end < len(s) && IsDigit(s[end]); end++ {
		magnitude = min(magnitude*10+int(s[end]-'0'), maxExponent)
	}
	digits := end - first
	if digits == 0 || letter == NoLetter && (digits != 3 || !afterMark) {
		return
	}

	e.size = end
	e.value = magnitude
	e.traits = Float | letter | Exp1<<(min(digits, 3)-1)
	switch {
	case sign.Has(Negative):
		e.value = -magnitude
	case sign.Has(Unsigned):
		e.traits |= BareExp
	default:
		e.quirks = ExpPlus
	}
	e.quirks |= withExponent(e.value)
	switch {
	case digits > 3, magnitude == 0 && sign.Has(Negative), magnitude < 100 && letter == NoLetter:
		e.quirks |= OddExponent
	case magnitude >= 100 && letter != NoLetter:
		e.quirks |= LetterBefore100
	case magnitude < 100 && digits == 3:
		e.quirks |= ExpPadded3
	case magnitude < 10 && digits == 2:
		e.quirks |= ExpPadded2
	}
}

// Int64Of returns the value of an integer literal that int64 holds.
func Int64Of(text []byte) int64 {
	signSize, sign := scanSign(text[0])
	_, magnitude := scanDigits(text, signSize, 0)
	if sign.Has(Negative) {
		return -int64(magnitude)
	}
	return int64(magnitude)
}
