package split

import (
	"slices"

	"github.com/collecth5/collect-h5/parse/internal/literal"
)

// markAsText makes a word of the number in a column, if that is spelled as a label could be.
func (s *Splitter) markAsText(column int) {
	if column >= len(s.Fields) {
		return
	}
	if f := &s.Fields[column]; (f.Class == Finite || f.Class == overflow) && IsAlphanumeric(s.Text(f)) {
		f.Number = literal.Number{}
		f.Class = Word
	}
}

// IsAlphanumeric reports whether text has only digits and ASCII letters.
func IsAlphanumeric(text []byte) bool {
	return !slices.ContainsFunc(text, func(c byte) bool { return !literal.IsDigit(c) && (c|0x20 < 'a' || c|0x20 > 'z') })
}
