package outline

import (
	"bytes"
	"math"
	"slices"

	"github.com/collecth5/collect-h5/parse/internal/literal"
	"github.com/collecth5/collect-h5/parse/internal/split"
)

// A stretch is a line of text, or lines that could be the rows of one table.
// Comments and blank lines do not end it.
type stretch struct {
	start, end Place
	rows       int
	dialect    split.Dialect
	width      int32
	traits     traits

	// These describe its first line.
	template  hash             // its letters; for a line without words, its width
	opening   hash             // the letters of its first word
	firstName hash             // in the line of names above it
	counts    [maxCounts]int32 // its first fields that are whole numbers; -1 for none

	floats      uint64  // the columns in which a fraction was seen, a bit for each
	first, last float64 // in the first column
}

const maxCounts = 4

// traits say what a stretch is like.
type traits uint16

const (
	tabular      traits = 1 << iota // its lines could be rows
	hasValues                       // it has a number
	hasWords                        // and something else
	numbersFirst                    // it starts as a row would
	garbled                         // it has a word that starts as a fraction does
	openEnd                         // every line ends with a separator
	ascending                       // the first column does
	indexed                         // the first column counts up from 0 or 1
	ordinals                        // the line is 1 2 3 …
	named                           // a line of names stands above it
	surelyNamed                     // and that line cannot be a message
	introduced                      // the line above ends in "=" or ":"
	closing                         // it is a mark such as "&" that ends a set of rows
	complaint                       // see message.IsComplaint
	crash                           // see message.IsCrash
	wideCount                       // it is a count line as wide as the rows
)

func (s *stretch) is(some traits) bool { return s.traits&some != 0 }

func (s *stretch) set(some traits, on bool) {
	s.traits &^= some
	if on {
		s.traits |= some
	}
}

// isNumeric reports whether s holds nothing but numbers.
func (s *stretch) isNumeric() bool { return s.is(tabular) && !s.is(hasWords) }

func (s *stretch) values() int { return s.rows * int(s.width) }

// line returns the number of its first line.
func (s *stretch) line() int { return s.start.Line + 1 }

// holds reports whether n is among the counts of s.
func (s *stretch) holds(n int) bool {
	return n <= math.MaxInt32 && slices.Contains(s.counts[:], int32(n))
}

// resembles reports whether the lines of s could be rows of the table body.
func (s *stretch) resembles(body *stretch) bool {
	return s.is(tabular) && s.width == body.width && s.is(hasWords) == body.is(hasWords)
}

// carriesOn reports whether the first column of s goes on rising where that of before ended.
func (s *stretch) carriesOn(before *stretch) bool {
	return before.is(ascending) && s.is(ascending) && s.first > before.last
}

// A form is what a stretch has in common with its like in another block.
type form struct {
	template hash
	rows     int
}

func (s *stretch) form() form { return form{s.template, s.rows} }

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

// couldBeRow reports whether a line with this census could start a table.
func couldBeRow(c split.Census) bool {
	return !c.Labels && (c.MostlyValues() || c.Floats && c.Values() == c.Words)
}
