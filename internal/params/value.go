package params

import (
	"math"
	"strconv"
	"strings"

	"github.com/collecth5/collect-h5/internal/value/attr"
)

// Parse gives text its type: an int64 or a float64 if that holds the number
// written, or else the text itself.
func Parse(s string) any {
	switch syntaxOf(s) {
	case integer:
		if n, err := strconv.ParseInt(s, 10, 64); err == nil {
			return n
		}
	case fraction:
		return parseFloat(s)
	}
	return s
}

// A syntax is how a value is written.
type syntax int

const (
	word syntax = iota
	integer
	fraction
)

func isNumber(s string) bool { return syntaxOf(s) != word }

func syntaxOf(s string) syntax {
	rest, wholeDigits := cutDigits(cutSign(s))
	if rest == "" && wholeDigits > 0 {
		return integer
	}
	rest, hasPoint := strings.CutPrefix(rest, ".")
	rest, decimals := cutDigits(rest)
	if wholeDigits+decimals > 0 && (rest == "" || isExponent(rest, hasPoint)) {
		return fraction
	}
	return word
}

func isExponent(s string, afterPoint bool) bool {
	rest, digits := cutDigits(cutSign(s[1:]))
	return isExponentMark(s[0], afterPoint) && digits > 0 && rest == ""
}

// isExponentMark knows Fortran's D only after a point: 2d3 is more likely a label.
func isExponentMark(c byte, afterPoint bool) bool {
	return c == 'e' || c == 'E' || afterPoint && (c == 'd' || c == 'D')
}

func isSign(c byte) bool { return c == '+' || c == '-' }

func cutSign(s string) string {
	if s != "" && isSign(s[0]) {
		return s[1:]
	}
	return s
}

func cutDigits(s string) (rest string, n int) {
	for n < len(s) && isDigit(s[n]) {
		n++
	}
	return s[n:], n
}

func isDigit(c byte) bool { return '0' <= c && c <= '9' }

// parseFloat returns the number s as a float64 if that prints s's digits again,
// and otherwise s.
func parseFloat(s string) any {
	text := s
	if i := strings.IndexAny(s, "dD"); i >= 0 {
		text = s[:i] + "e" + s[i+1:]
	}
	f, err := strconv.ParseFloat(text, 64)
	if err != nil {
		return s
	}
	// Any 15 digits survive in a float64, except next to zero.
	if len(text) <= 15 && math.Abs(f) > 1e-300 {
		return f
	}
	digits := significant(text)
	if digits == "" || digits == significant(strconv.FormatFloat(f, 'e', len(digits)-1, 64)) {
		return f
	}
	return s
}

// significant returns a number's digits, without zeros at either end.
func significant(number string) string {
	if i := strings.IndexAny(number, "eE"); i >= 0 {
		number = number[:i]
	}
	return strings.Trim(strings.Replace(cutSign(number), ".", "", 1), "0")
}

// spelling writes a value so that equal numbers are spelled alike, whatever their type.
func spelling(v any) string {
	switch v := v.(type) {
	case int64:
		return strconv.FormatInt(v, 10)
	case float64:
		if v == math.Trunc(v) && math.Abs(v) < 1<<63 {
			return strconv.FormatInt(int64(v), 10)
		}
		return strconv.FormatFloat(v, 'g', -1, 64)
	case string:
		return v
	}
	return ""
}

// matchKey is the same for values that match: 0.50, 0.5 and the text "0.5".
func matchKey(v any) string {
	if s, ok := v.(string); ok {
		v = Parse(s)
	}
	return spelling(v)
}

func sameValue(a, b any) bool { return matchKey(a) == matchKey(b) }

// standsForNumber is true of the words that are usual among numbers, and do not make texts of those.
func standsForNumber(text string) bool {
	switch strings.ToLower(strings.TrimPrefix(cutSign(text), ".")) {
	case "", "inf", "infinity", "nan", "none", "null", "auto":
		return true
	}
	return text == "NA"
}

// asFloat turns an int64 into the float64 that equals it, if there is one.
func asFloat(value any) any {
	if n, isInteger := value.(int64); isInteger && attr.Equal(n, float64(n)) {
		return float64(n)
	}
	return value
}
