package outline

import (
	"bytes"
	"math"

	"github.com/collecth5/collect-h5/parse/internal/literal"
	"github.com/collecth5/collect-h5/parse/internal/message"
	"github.com/collecth5/collect-h5/parse/internal/split"
)

// describe notes what the line just split, whose census is c, tells about the stretch that it starts.
func (s *stretch) describe(cut *split.Splitter, c split.Census) {
	fields := cut.Fields
	s.width = int32(len(fields))
	s.set(indexHeading, isIndexHeading(fields))
	if !s.is(indexHeading) {
		s.numbers = int32(c.Values())
		s.words = int32(c.Words)
	}
	s.set(hasValues, s.numbers > 0)
	s.set(hasWords, c.Words > 0)
	s.set(labelled, c.Labels)
	s.set(tabular, s.is(hasValues) && !c.Labels && (c.MostlyValues() || c.Floats && c.Values() == c.Words))
}

// describeAsHeading notes what only matters if a text may have several tables, or rows that wrap.
func (s *stretch) describeAsHeading(cut *split.Splitter) {
	fields := cut.Fields
	s.counts = countsOf(cut)
	s.set(numbersFirst, startsWithNumbers(cut))
	if s.isNumeric() {
		s.template = hash(s.width)
		s.opening = s.template
		s.set(ordinals, areOrdinals(fields))
		return
	}
	s.template = hashLetters(cut.Line)
	if len(fields) > 0 {
		s.opening = hashLetters(cut.Text(&fields[0]))
	}
	for i := range fields {
		if !fields[i].Class.IsValue() && startsWithFraction(cut.Text(&fields[i])) {
			s.traits |= garbled
		}
	}
	s.set(closing, IsClosingMark(cut.Line))
	s.set(complaint, message.IsComplaint(cut.Line))
	s.set(crash, s.is(complaint) && message.IsCrash(cut.Line))
}

// IsClosingMark reports whether line does nothing but end a set of rows, as "&" and "];" do.
func IsClosingMark(line []byte) bool {
	text := bytes.TrimSpace(line)
	return literal.IsAnyOf(text, "&", "e", "end") || len(bytes.Trim(text, "])};,'")) == 0 && bytes.ContainsAny(text, "])}")
}

// OpensBracket reports whether line is like "A = [" or "x <- c(", perhaps before dots or a comment.
func OpensBracket(line []byte) bool {
	at := bytes.LastIndexAny(line, "[({")
	if at < 0 || !bytes.Contains(line[:at], []byte("=")) && !bytes.Contains(line[:at], []byte("<-")) {
		return false
	}
	rest := bytes.TrimLeft(line[at+1:], " \t.")
	return len(rest) == 0 || rest[0] == '%' || rest[0] == '#'
}

func startsWithFraction(text []byte) bool {
	var n literal.Number
	return len(text) > 0 && text[0] <= '9' && n.Scan(text, literal.Point) > 0 && n.Traits.Has(literal.Point)
}

// startsWithNumbers reports whether the line just split starts with a fraction
// or with two numbers, the last of which may run into a word.
func startsWithNumbers(cut *split.Splitter) bool {
	for i := range min(len(cut.Fields), 2) {
		var n literal.Number
		if n.Scan(cut.Text(&cut.Fields[i]), literal.Point) == 0 {
			return false
		}
		if i == 1 || n.Traits.Has(literal.Point) {
			return true
		}
	}
	return false
}

func areOrdinals(fields []split.Field) bool {
	for i := range fields {
		if fields[i].Value != float64(i+1) || fields[i].Traits.Has(literal.Float) {
			return false
		}
	}
	return len(fields) > 2
}

// A hash stands for a text. It is FNV-1a.
type hash uint64

const emptyHash hash = 14695981039346656037

func (h hash) add(c byte) hash { return (h ^ hash(c)) * 1099511628211 }

// hashLetters returns a hash of text that is the same whatever its numbers and blanks.
func hashLetters(text []byte) hash {
	h := emptyHash
	inNumber := false
	for _, c := range text {
		isExponent := inNumber && (c|0x20 == 'e' || c|0x20 == 'd')
		inNumber = literal.IsDigit(c) || c == '.'
		if !inNumber && !isExponent && !split.IsBlank(c) && c != '-' && c != '+' {
			h = h.add(c)
		}
	}
	return h
}

// countOf returns the whole number in f, which may stand as in "n=3" or "3,", or else -1.
func countOf(f *split.Field, text []byte) int32 {
	number := f.Number
	if f.Class != split.Finite {
		if len(text) == 0 || text[len(text)-1] > ';' {
			return -1
		}
		text = bytes.TrimRight(text[bytes.LastIndexAny(text, "=:")+1:], ",;")
		if len(text) == 0 || number.Scan(text, literal.Point) != len(text) {
			return -1
		}
	}
	if number.Traits.Has(literal.Float|literal.Negative) || number.Value > math.MaxInt32 {
		return -1
	}
	return int32(number.Value)
}

// countsOf returns the first whole numbers of the line last split.
func countsOf(s *split.Splitter) [maxCounts]int32 {
	counts := [maxCounts]int32{-1, -1, -1, -1}
	found := 0
	for i := 0; i < len(s.Fields) && found < maxCounts; i++ {
		if n := countOf(&s.Fields[i], s.Text(&s.Fields[i])); n >= 0 {
			counts[found] = n
			found++
		}
	}
	return counts
}
