package textformat

import (
	"fmt"
	"slices"
	"strconv"
	"strings"
)

// The line comes from a file that may be damaged, so its numbers are bounded.
const (
	maxCount  = 1 << 24
	maxDigits = 1 << 16
	maxRow    = 1 << 26 // bytes
)

// Parse reads a line that Append wrote for a table of cols columns.
func Parse(line string, cols int) (*Format, error) {
	f := new(Format)
	s := scanner{rest: line}
	for s.rest != "" && !s.failed {
		s.item(f)
		if s.rest != "" {
			s.expect(" ")
		}
	}
	if s.failed || f.columns() != cols || f.hasHugeRows() {
		return nil, fmt.Errorf("%.60q is not the format of a text with %d columns", line, cols)
	}
	return f, nil
}

func (f *Format) columns() int {
	n := 0
	for i := range f.Spans {
		n += f.Spans[i].Count
	}
	return n
}

// hasHugeRows reports whether the padding and digits of one row pass maxRow.
func (f *Format) hasHugeRows() bool {
	size := 0
	for i := range f.Spans {
		span := &f.Spans[i]
		size += span.Count * (span.Gap.Width(0, 0) + span.Value.Width + span.Value.Digits + span.Value.ExpDigits)
		if size > maxRow {
			return true
		}
	}
	return false
}

// A scanner takes the line apart from the left. It has a method for each rule of
// the grammar. After it has failed, what they return means nothing.
type scanner struct {
	rest   string
	failed bool
}

// item adds to f what stands before the next space.
func (s *scanner) item(f *Format) {
	if i, found := s.oneOf(flagNames[:]); found {
		f.Flags |= 1 << i
		return
	}
	if s.take("sep=") {
		f.Separator = s.separator()
		return
	}
	count := s.repetition()
	gap := s.gap()
	if s.take("$") {
		f.End = gap
		return
	}
	f.Spans = append(f.Spans, Span{Count: count, Gap: gap, Value: s.value()})
}

func (s *scanner) separator() byte {
	text := s.quoted()
	if len(text) != 1 {
		s.failed = true
		return 0
	}
	return text[0]
}

// repetition takes the "5*" before a span. Without one, the span stands for one column.
func (s *scanner) repetition() int {
	if !s.startsWithAny("123456789") {
		return 1
	}
	count := s.number(maxCount)
	s.expect("*")
	return count
}

func (s *scanner) gap() Gap {
	var g Gap
	if s.startsWithAny(`"`) {
		g.Text = s.quoted()
	}
	g.Min = len(g.Text)
	if s.take("_") {
		g.Min = s.number(maxCount)
	}
	g.Left = s.numberAfter("<", maxCount)
	g.Right = s.numberAfter(">", maxCount)
	g.Both = s.numberAfter("=", maxCount)
	return g
}

func (s *scanner) value() Value {
	var v Value
	s.expect("%")
	v.Width = s.numberAfter("0", maxDigits)
	v.Digits = s.numberAfter(".", maxDigits)
	v.Verb = s.verb()
	for !s.failed && s.take(",") {
		s.option(&v)
	}
	return v
}

func (s *scanner) verb() Verb {
	for _, verb := range []Verb{Integer, Fixed, Exponent, General, FortranG, String} {
		if s.take(string(rune(verb))) {
			return verb
		}
	}
	s.failed = true
	return 0
}

func (s *scanner) option(v *Value) {
	if i, found := s.oneOf(optionNames[:]); found {
		v.Options |= 1 << i
		return
	}
	if i, found := s.oneOf(WordNames[:]); found {
		s.expect("=")
		v.Words[i] = Word{Text: s.quoted(), Seen: true}
		return
	}
	if s.take("complex=") {
		v.Complex = s.quoted()
		return
	}
	letters := []string{"E", "D", "d"}
	if i, found := s.oneOf(letters); found {
		v.Letter = letters[i][0]
		return
	}
	v.ExpDigits = s.numberAfter("x", maxDigits)
	if v.ExpDigits == 0 {
		s.failed = true // it is no option that we know
	}
}

func (s *scanner) startsWithAny(characters string) bool {
	return s.rest != "" && strings.IndexByte(characters, s.rest[0]) >= 0
}

// take passes over prefix, and reports whether it was there.
func (s *scanner) take(prefix string) (found bool) {
	s.rest, found = strings.CutPrefix(s.rest, prefix)
	return found
}

func (s *scanner) expect(prefix string) {
	if !s.take(prefix) {
		s.failed = true
	}
}

// oneOf takes the next word if it is one of names.
func (s *scanner) oneOf(names []string) (index int, found bool) {
	word := s.rest
	if end := strings.IndexAny(word, " ,="); end >= 0 {
		word = word[:end]
	}
	index = slices.Index(names, word)
	if index < 0 {
		return 0, false
	}
	s.rest = s.rest[len(word):]
	return index, true
}

// numberAfter takes mark and the number after it. It returns 0 if the mark is absent.
func (s *scanner) numberAfter(mark string, limit int) int {
	if !s.take(mark) {
		return 0
	}
	return s.number(limit)
}

func (s *scanner) number(limit int) int {
	after := strings.TrimLeft(s.rest, "0123456789")
	n, err := strconv.Atoi(strings.TrimSuffix(s.rest, after))
	if err != nil || n > limit {
		s.failed = true
	}
	s.rest = after
	return n
}

func (s *scanner) quoted() string {
	quoted, err := strconv.QuotedPrefix(s.rest)
	if err != nil {
		s.failed = true
		return ""
	}
	s.rest = s.rest[len(quoted):]
	text, _ := strconv.Unquote(quoted) // cannot fail after QuotedPrefix did not
	return text
}
