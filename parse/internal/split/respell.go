package split

import (
	"bytes"
	"strconv"
	"unicode/utf8"

	"github.com/collecth5/collect-h5/parse/internal/literal"
)

// Rare spellings cost the other lines nothing: they are noticed in a field that
// is no number, and the line is then cut a second time.

// An oddities says which rare spellings the line being cut may hold.
type oddities uint8

const (
	brackets oddities = 1 << iota
	complexParts
	stars
	noBreakSpaces
)

// odditiesOf returns those of a field that is no number.
func odditiesOf(text []byte) (o oddities) {
	if mayEndComplex(text) {
		o |= complexParts
	}
	if i := bytes.IndexByte(text, '*'); i > 0 && (literal.IsDigit(text[i-1]) || text[i-1] == '.') {
		o |= stars
	}
	if bytes.IndexByte(text, NoBreakSpace[1]) >= 0 {
		o |= noBreakSpaces
	}
	return o
}

// The limit on the values that repeat counts may stand for in one text: so many,
// and so many more for each byte of the lines that have such counts.
const (
	freeRepeats    = 1 << 20
	repeatsPerByte = 64
)

// respell returns the line with Fortran's 3*0.5 written out, and Mathematica's
// 1.5*^-7 as 1.5e-7. It reports whether it found any.
func (s *Splitter) respell(d Dialect) (_ []byte, changed bool) {
	line := s.respelled[:0]
	done := int32(0)
	s.repeats -= repeatsPerByte * len(s.Line)
	for i := range s.Fields {
		f := &s.Fields[i]
		if f.Class.IsValue() {
			continue
		}
		text := s.Text(f)
		before, after, _ := bytes.Cut(text, []byte("*"))
		count, value := repeatOf(before, after, d.Marks)
		switch {
		case HasPrefix(after, "^") && len(bytes.Trim(text, "0123456789+-.*^I ")) == 0,
			bytes.Contains(text, []byte("*^")) && text[len(text)-1] == 'I':
			line = append(line, s.Line[done:f.Start]...)
			line = append(line, bytes.ReplaceAll(text, []byte("*^"), []byte("e"))...)
		case count == 0 || f.Quoted || d.Separator == ByWidths:
			continue
		case count > freeRepeats-s.repeats || count > MaxColumns || len(line)+count*(len(value)+1) > maxRespelled:
			f.Class = tooManyRepeats
			return nil, false
		default:
			s.repeats += count
			line = append(line, s.Line[done:f.Start]...)
			for range count - 1 {
				line = append(append(line, value...), d.Separator)
			}
			line = append(line, value...)
		}
		done = f.End
	}
	s.respelled = append(line, s.Line[done:]...)
	return s.respelled, done > 0
}

// maxRespelled bounds the bytes of a line whose repeats are written out.
const maxRespelled = 32 << 20

// repeatOf returns the count and the value of a field that is cut at a star, or 0 if it is no repeat.
func repeatOf(before, after []byte, marks literal.Traits) (count int, value []byte) {
	if len(before) == 0 || before[0] < '1' || before[0] > '9' || len(after) == 0 {
		return 0, nil
	}
	var f Field
	count, err := strconv.Atoi(string(before))
	if err != nil || !literal.IsNumber(after, marks) && !f.ScanSpecial(after) && !f.scanComplex(after, marks) {
		return 0, nil
	}
	return count, after
}

// IsLoneRepeat reports whether the line last split was one value with a repeat
// count, which shows nothing of the separator.
func (s *Splitter) IsLoneRepeat(line []byte) bool {
	return s.Respelled && len(s.Fields) > 1 && !bytes.ContainsAny(bytes.TrimSpace(line), " \t,;")
}

// maskNoBreakSpaces returns a copy of the line that has spaces for them, byte
// for byte. It leaves those that may stand between groups of digits.
func (s *Splitter) maskNoBreakSpaces() []byte {
	mark := []byte(NoBreakSpace)
	if !utf8.Valid(s.Line) {
		mark = mark[1:] // Latin-1
	}
	s.masked = append(s.masked[:0], s.Line...)
	hasOtherSeparator := len(s.Fields) > 1
	for i := 0; ; i += len(mark) {
		n := bytes.Index(s.Line[i:], mark)
		if n < 0 {
			return s.masked
		}
		i += n
		before, after := s.Line[:i], s.Line[i+len(mark):]
		if !isBetweenGroups(before, after) || !hasOtherSeparator && after[0] != '0' && !HasPrefix(after[3:], ",") {
			copy(s.masked[i:i+len(mark)], "  ")
		}
	}
}

// isBetweenGroups reports whether before ends like "12" and after starts like "345".
func isBetweenGroups(before, after []byte) bool {
	const digits = "0123456789"
	before = before[max(len(before)-4, 0):]
	after = after[:min(len(after), 4)]
	rest := bytes.TrimRight(before, digits)
	left := len(before) - len(rest)
	right := len(after) - len(bytes.TrimLeft(after, digits))
	return 1 <= left && left <= 3 && right == 3 && !bytes.HasSuffix(rest, []byte(".")) && !bytes.HasSuffix(rest, []byte("-0"))
}

// cutScalarType returns the length of "np.float64(" or the like at the start of text, or 0.
func cutScalarType(text []byte) int {
	if !HasPrefix(text, "np.") {
		return 0
	}
	name, _, found := bytes.Cut(text[len("np."):], []byte("("))
	if !found || !literal.IsAnyOf(bytes.TrimRight(name, "0123456789"), "float", "int", "uint", "complex") {
		return 0
	}
	return len("np.") + len(name) + len("(")
}

// scanScalar completes f if its text is a number as numpy's repr prints it. What
// surrounds the number then counts as a part of the gaps.
func (s *Splitter) scanScalar(f *Field, text []byte) bool {
	size := cutScalarType(text)
	if size == 0 || size+1 >= len(text) || text[len(text)-1] != ')' || cutScalarType(text[size:]) > 0 {
		return false
	}
	inner := Field{Start: f.Start + int32(size), Quoted: f.Quoted}
	s.scanWhole(&inner, int(f.End)-1, literal.Point)
	if !inner.Class.IsValue() {
		return false
	}
	*f = inner
	return true
}
