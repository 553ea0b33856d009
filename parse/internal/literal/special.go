package literal

import "math"

// NaNBits are those that C's strtod, and so numpy.loadtxt, gives for "nan".
const NaNBits = 0x7ff8000000000000

// NaN stands for a missing value.
var NaN = Number{Value: math.Float64frombits(NaNBits), Traits: Float}

// ScanSpecial reads word as NaN or an infinity, as C, Fortran, Python and
// Microsoft's and IBM's libraries print them.
func (n *Number) ScanSpecial(word []byte) bool {
	if len(word) < 3 {
		return false
	}
	signSize, sign := scanSign(word[0])
	word = trimMicrosoftZeros(word[signSize:])
	var bits uint64
	switch {
	case IsAnyOf(word, "inf", "infinity", "1.#inf"):
		bits = math.Float64bits(math.Inf(1))
	case IsAnyOf(word, "nan", "nanq", "nans", "1.#qnan", "1.#snan", "1.#ind"), isNaNWithPayload(word):
		bits = NaNBits
	default:
		return false
	}
	if sign.Has(Negative) {
		bits |= 1 << 63
	}
	*n = Number{Value: math.Float64frombits(bits), Traits: Float}
	return true
}

// trimMicrosoftZeros turns 1.#INF00 and 1.#INF00e+000 into 1.#INF.
func trimMicrosoftZeros(word []byte) []byte {
	if len(word) < 3 || word[2] != '#' {
		return word
	}
	for {
		last := word[len(word)-1]
		if last == '#' || last != 'e' && last > '0' {
			return word
		}
		word = word[:len(word)-1]
	}
}

// isNaNWithPayload reports whether word is like nan(ind).
func isNaNWithPayload(word []byte) bool {
	return len(word) > 4 && len(word) < 32 && IsAnyOf(word[:4], "nan(") && word[len(word)-1] == ')'
}

// ScanTypeset reads text as a number whose minus is U+2212, as some locales print it.
func (n *Number) ScanTypeset(text []byte, marks Traits) bool {
	const minus = "\u2212"
	var buffer [64]byte
	if len(text) < len(minus) || len(text) > len(buffer) || string(text[:len(minus)]) != minus {
		return false
	}
	plain := append(buffer[:0], '-')
	plain = append(plain, text[len(minus):]...)
	return n.Scan(plain, marks) == len(plain)
}

// IsAnyOf reports whether word is one of choices, which are in lower case,
// ignoring the case of ASCII letters.
func IsAnyOf(word []byte, choices ...string) bool {
	for _, choice := range choices {
		if equalsLower(word, choice) {
			return true
		}
	}
	return false
}

func equalsLower(word []byte, lower string) bool {
	if len(word) != len(lower) {
		return false
	}
	for i, c := range word {
		if 'A' <= c && c <= 'Z' {
			c += 'a' - 'A'
		}
		if c != lower[i] {
			return false
		}
	}
	return true
}
