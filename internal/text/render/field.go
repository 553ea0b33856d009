package render

import (
	"bytes"
	"cmp"
	"encoding/binary"
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/collecth5/collect-h5/internal/text/textformat"
	"github.com/collecth5/collect-h5/parse"
)

// A speller turns values into fields.
type speller struct {
	general      general
	scale        scale
	plain        bool
	decimalComma bool
	separator    byte // 0 for blanks
	rounder      rounder
}

// appendField appends a value of column c, and returns the count of blanks that
// belong after it.
func (s *speller) appendField(b, value []byte, c *column) (_ []byte, blanks int) {
	if c.shortcut != nil {
		b = slices.Grow(b, len(room{}))
		if length := c.shortcut((*room)(b[len(b):cap(b)]), binary.LittleEndian.Uint64(value), &c.span.Value); length > 0 {
			return b[:len(b)+length], 0
		}
	}
	if c.kind == parse.Complex128 {
		return s.appendComplex(b, value, c), 0
	}
	if c.kind == parse.Text {
		inQuotes := strings.HasSuffix(c.span.Gap.Text, `"`)
		return s.appendText(b, bytes.TrimRight(value, "\x00"), inQuotes), 0
	}
	v := &c.span.Value
	start := len(b)
	word := binary.LittleEndian.Uint64(value)
	x := math.Float64frombits(word)
	asInteger := s.plain || v.Verb == textformat.Integer
	switch {
	case c.kind == parse.Int64 && asInteger:
		b = strconv.AppendInt(b, int64(word), 10)
	case c.kind == parse.Uint64 && asInteger:
		b = strconv.AppendUint(b, word, 10)
	case c.kind == parse.Int64:
		b, blanks = s.appendFloat(b, float64(int64(word)), v)
	case c.kind == parse.Uint64:
		b, blanks = s.appendFloat(b, float64(word), v)
	case math.IsNaN(x) || math.IsInf(x, 0):
		return s.appendWord(b, x, v), 0
	case s.plain:
		b = appendShortest(b, x, v.Verb == textformat.Integer)
	default:
		b, blanks = s.appendFloat(b, x, v)
	}
	if !s.plain && (v.Options&decorations != 0 || v.Width > 0 || s.decimalComma) {
		b = append(b[:start], s.decorate(b[start:], v)...)
	}
	return b, blanks
}

// decorations are the options that decorate looks at.
const decorations = textformat.Plus | textformat.NoZero | textformat.NoZeroMinus

// decorate gives a number the sign, zeros and decimal mark that v asks for.
func (s *speller) decorate(number []byte, v *textformat.Value) []byte {
	negative := number[0] == '-'
	if !negative && v.Options&textformat.Plus != 0 {
		number = slices.Insert(number, 0, '+')
	}
	firstDigit := 0
	if number[0] == '-' || number[0] == '+' {
		firstDigit = 1
	}
	dropsZero := v.Options&textformat.NoZero != 0 || negative && v.Options&textformat.NoZeroMinus != 0
	if digits := number[firstDigit:]; dropsZero && len(digits) > 2 && bytes.HasPrefix(digits, []byte("0.")) {
		number = slices.Delete(number, firstDigit, firstDigit+1)
	}
	if missing := v.Width - len(number); missing > 0 {
		number = slices.Insert(number, firstDigit, appendRepeated(nil, '0', missing)...)
	}
	if point := bytes.IndexByte(number, '.'); s.decimalComma && point >= 0 {
		number[point] = ','
	}
	return number
}

// appendWord appends a value that is not finite.
func (s *speller) appendWord(b []byte, x float64, v *textformat.Value) []byte {
	which := textformat.WordIndex(x)
	if word := v.Words[which]; word.Seen && !s.plain {
		return append(b, word.Text...)
	}
	return append(b, textformat.WordNames[which]...)
}

// appendText appends a text field, in quotes if it needs them and its gaps have none.
func (s *speller) appendText(b, text []byte, inQuotes bool) []byte {
	if inQuotes && !s.plain {
		return appendEscaped(b, text)
	}
	if !s.needsQuotes(text) {
		return append(b, text...)
	}
	b = append(b, '"')
	b = appendEscaped(b, text)
	return append(b, '"')
}

func (s *speller) needsQuotes(text []byte) bool {
	if bytes.IndexByte(text, cmp.Or(s.separator, ' ')) >= 0 || bytes.HasPrefix(text, []byte(`"`)) {
		return true
	}
	if !s.plain {
		return false
	}
	// A plain text must read back as the same table, so nothing in it may look like
	// a number, a comment, a bracket or a separator.
	return len(text) == 0 || text[0] < 'A' || text[0] == '[' || bytes.ContainsAny(text, " \t\v\f,;|)]\"")
}

// appendEscaped doubles each quote, as CSV does.
func appendEscaped(b, text []byte) []byte {
	for _, c := range text {
		if c == '"' {
			b = append(b, '"')
		}
		b = append(b, c)
	}
	return b
}
