package split

import (
	"bytes"
	"regexp"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/collecth5/collect-h5/parse/internal/literal"
)

// maxPattern bounds the text that the patterns look at, as they are slow.
const maxPattern = 1 << 10

const unsignedPattern = `(\d+\.?\d*|\.\d+)([eEdD][-+]?\d+)?`

var (
	// Dates and times are text, although some have nothing but digits and signs.
	datePattern    = regexp.MustCompile(`^(\d{4}-\d\d?(-\d\d?)?|\d\d?-\d\d?-(\d\d|\d{4})|[0-3]?\d\.[01]?\d\.(19|20)?\d\d|(19|20)\d\d\.[01]\d\.[0-3]\d)$`)
	labelPattern   = regexp.MustCompile(`^(\d+-\d+|\d\d?\.\d\d?\.\d\d?|\d{1,3}(\.\d{1,3}){3})$`) // a range, a version, an address
	cutPattern     = regexp.MustCompile(`^[-+]?((\d+\.\d*|\.\d+)([eEdD][-+]?|[-+])|\d+[eE][-+])$`)
	touchPattern   = regexp.MustCompile(`^[-+]?\d*\.?\d+([eEdD][-+]\d+)?([-+.]\.?\d+([eEdD][-+]?\d+)?)+\.?$`)
	hexPattern     = regexp.MustCompile(`^[-+]?0[xX][[:xdigit:]]*(\.[[:xdigit:]]*)?[pP][-+]?\d+$`)
	groupedPattern = regexp.MustCompile(`^[-+]?\d[\d.]*([,'\x{a0}\x{202f}]\d[\d.]*)+([eE][-+]?\d+)?$`)
	complexPattern = regexp.MustCompile(strings.ReplaceAll(
		`^(\(?([-+]?N *[-+] *|[-+]?\d*\.)N(i|j|im)\)?|\( *[-+]?N *, *([-+]?N *\))?)$`, "N", unsignedPattern))
)

// flawOf classifies text, which is not empty and no number.
func flawOf(text []byte, quoted bool) Class {
	if text[0] > '9' && text[0] != '[' {
		return Word
	}
	if len(text) > maxPattern {
		if touches(text) {
			return touching
		}
		return flawOfList(text)
	}
	if bytes.ContainsAny(text, "pP") && hexPattern.Match(text) {
		return hexadecimal
	}
	if slices.ContainsFunc(text, isForeignToNumbers) {
		return Word
	}
	last := text[len(text)-1]
	// Each pattern is tried only on a text that has something which it needs.
	switch {
	case len(text) > 2 && bytes.Contains(text, []byte("**")) && len(bytes.Trim(text, "*0123456789.+-eEdD")) == 0,
		string(text) == "**":
		return Stars
	case !bytes.ContainsAny(text, "0123456789") || len(text) <= len("2000-01-01") && datePattern.Match(text):
		return Word
	case strings.IndexByte("eEdD+-", last) >= 0 && cutPattern.Match(text):
		return CutOff
	case bytes.ContainsAny(text, "(ij") && complexPattern.Match(text):
		return complexNumber
	case (literal.IsDigit(last) || last == '.') && groupedPattern.Match(text):
		return grouped
	case quoted:
		return Word
	case touches(text):
		return touching
	}
	return flawOfList(text)
}

// isForeignToNumbers reports whether c stands in no number, however flawed.
func isForeignToNumbers(c byte) bool {
	isLetter := c >= 'A' && c < utf8.RuneSelf
	return isLetter && strings.IndexByte("eEdDijm[]", c) < 0 || c == ':' || c == '/'
}

// touches reports whether text is numbers with nothing between them.
func touches(text []byte) bool {
	if len(text) > maxPattern {
		return len(bytes.Trim(text, "0123456789.+-eEdD")) == 0
	}
	return !bytes.ContainsAny(text, " \t,;|") && touchPattern.Match(text)
}

// flawOfList classifies text by the numbers that stand between its punctuation.
func flawOfList(text []byte) Class {
	numbers := 0
	for part := range bytes.FieldsFuncSeq(text, func(r rune) bool { return strings.ContainsRune(" \t,;|()[]", r) }) {
		if !literal.IsNumber(part, literal.AnyMark) && !touches(part) {
			return Word
		}
		numbers++
	}
	opening := bytes.Count(text, []byte("(")) + bytes.Count(text, []byte("["))
	closing := bytes.Count(text, []byte(")")) + bytes.Count(text, []byte("]"))
	switch {
	case bytes.ContainsAny(text, " \t,;|") && (numbers > 1 || opening == closing):
		return several
	case opening != closing:
		return unpaired
	}
	return Word // 1.234(5)
}

// startsCellError reports whether text starts with what a spreadsheet writes
// for a value that it could not compute.
func startsCellError(text []byte) bool {
	if !HasPrefix(text, "#") || HasPrefix(text, "# ") {
		return false
	}
	for _, value := range [...]string{"#N/A", "#DIV/0!", "#VALUE!", "#NUM!", "#REF!", "#NAME?", "#NULL!"} {
		if HasPrefix(text, value) {
			return true
		}
	}
	// The others pass for comments unless the rest of a row follows.
	end := bytes.IndexAny(text, ",;\t ")
	if end <= 0 || end+1 == len(text) || text[end] == ' ' {
		return false
	}
	numberFollows := literal.IsDigit(text[end+1]) || text[end+1] == '-'
	return numberFollows && resemblesCellError(text[:end])
}

// resemblesCellError reports whether cell is such a value in another language,
// or the ##### of a cell that is too narrow.
func resemblesCellError(cell []byte) bool {
	return len(cell) > 2 && cell[0] == '#' && (literal.IsAnyOf(cell, "#nv", "#n/d", "#n/b") || bytes.ContainsAny(cell[len(cell)-1:], "!?#"))
}

// LooksNumeric reports whether a word is mostly digits, or otherwise stands where a number should.
func LooksNumeric(text []byte) bool {
	if HasPrefix(text, "0x") || startsCellError(text) || resemblesCellError(text) || literal.IsAnyOf(text, "n/a", "null", "none", "missing") {
		return true
	}
	digits := 0
	for _, c := range text {
		if literal.IsDigit(c) || c == '.' {
			digits++
		}
	}
	return 2*digits > len(text)
}

// IsDecorated reports whether a word is a decimal fraction with something after
// it, such as 1.5% or 1.0Q+00, or is a product such as 3*x.
func IsDecorated(text []byte) bool {
	var n literal.Number
	end := n.Scan(text, literal.Point)
	rest := text[end:]
	return end > 0 && (n.Traits.Has(literal.Point) && !bytes.ContainsAny(rest, ". ") || HasPrefix(rest, "*"))
}
