package split

import (
	"bytes"
	"slices"
	"unicode/utf8"

	"github.com/collecth5/collect-h5/parse/internal/literal"
)

// What a byte means for a text.
const (
	hasRules = 1 << iota // it is a control character, a quote, a bracket or a star
	notASCII
)

var textBytes = func() (kinds [256]uint8) {
	for c := range kinds {
		switch {
		case c < ' ', bytes.IndexByte([]byte(`"()[]*`), byte(c)) >= 0, c == int(NoBreakSpace[1]):
			kinds[c] = hasRules
		case c >= utf8.RuneSelf:
			kinds[c] = notASCII
		}
	}
	return kinds
}()

// IsPlainText is a shortcut for [Splitter.Split], for a column of text. It reports
// whether text, which has no blanks at its ends, is sure to be one field wherever it
// stands in a row, and to be neither a number nor like one. Such a text is UTF-8.
func (s *Splitter) IsPlainText(text []byte, column int, d Dialect) bool {
	var kinds uint8
	for i, c := range text {
		kinds |= textBytes[c]
		if c == d.Separator || s.startsComment[c] && s.mayBeMark(text[i:]) {
			return false
		}
	}
	switch {
	case len(text) == 0:
		return true
	case kinds&hasRules != 0, kinds&notASCII != 0 && bytes.ContainsRune(text, utf8.RuneError):
		return false
	case '9' < text[0] && text[0] < utf8.RuneSelf:
		return !mayEndComplex(text) || string(text) != "I" && !literal.IsAnyOf(text[:min(len(text), 3)], "inf", "nan")
	case mayEndComplex(text):
		return false
	}
	isLabel := slices.Contains(s.Options.TextColumns, column) && IsAlphanumeric(text) && literal.IsNumber(text, d.Marks)
	return isLabel || isDateOrCode(text) || s.readsAsWord(text, d.Marks)
}

// mayBeMark reports whether a comment may start with rest, whatever follows that.
// The first byte of rest is that of some mark.
func (s *Splitter) mayBeMark(rest []byte) bool {
	return rest[0] != '/' || len(s.Options.Comments) > 0 || HasPrefix(rest, "//")
}

// isDateOrCode reports whether text starts as 12:30, 10/14/2018 or 1960q1 do, or is like 2018-10-14.
func isDateOrCode(text []byte) bool {
	digits := skipDigits(text, 0)
	if digits == 0 || digits == len(text) {
		return false
	}
	if next := text[digits]; next != '-' {
		return isForeignToNumbers(next) && next|0x20 != 'x'
	}
	const date = len("2018-10-14")
	isDate := digits == 4 && skipDigits(text, 5) == 7 && len(text) >= date && text[7] == '-' && skipDigits(text, 8) == date
	return isDate && (len(text) == date || bytes.IndexByte(text, ':') >= 0)
}

// readsAsWord classifies text as a field by itself. It changes s.Line.
func (s *Splitter) readsAsWord(text []byte, marks literal.Traits) bool {
	var f Field
	s.Line = text
	s.scanWhole(&f, len(text), marks)
	return f.Class == Word && !IsDecorated(text)
}
