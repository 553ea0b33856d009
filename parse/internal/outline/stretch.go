package outline

import (
	"math"
	"slices"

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

	firstRole int // in scanner.roles

	// These describe its first line.
	numbers, words int32
	template       hash             // its letters; for a line without words, its width
	opening        hash             // the letters of its first word
	firstName      hash             // in the line of names above it
	counts         [maxCounts]int32 // its first fields that are whole numbers; -1 for none

	floats      uint64  // the columns in which a fraction was seen, a bit for each
	first, last float64 // in the first column
}

const maxCounts = 4

// traits say what a stretch is like.
type traits uint32

const (
	tabular      traits = 1 << iota // its lines could be rows
	hasValues                       // it has a number
	hasWords                        // and something else
	onlyNumbers                     // each column has had a number
	labelled                        // a word such as "T=" or "time:" names what follows it
	indexHeading                    // see isIndexHeading
	fitsTable                       // it stands above a plain table, and could be rows of that
	numbersFirst                    // it starts as a row would
	garbled                         // it has a word that starts as a fraction does
	flawed                          // a field was meant as a number, but is none
	openEnd                         // every line ends with a separator
	ascending                       // the first column does, and has a name
	indexed                         // the first column counts up from 0 or 1
	ordinals                        // the line is 1 2 3 …
	named                           // a line of names stands above it
	surelyNamed                     // and that line cannot be a message
	introduced                      // the line above ends in "=" or ":"
	opened                          // it follows a line like "A = ["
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

func (s *stretch) isMostlyNumbers() bool { return s.numbers > s.words }

// hasGaps reports whether comments or blank lines stand between the rows of s.
func (s *stretch) hasGaps() bool { return s.end.Line-s.start.Line > s.rows }

// partWidth returns the width of s, less the empty field after a last separator.
func (s *stretch) partWidth() int {
	if s.is(openEnd) {
		return int(s.width) - 1
	}
	return int(s.width)
}

func distance(a, b int32) int32 { return max(a-b, b-a) }

func (s *stretch) asRows() Rows {
	return Rows{FirstRow: s.start, Dialect: s.dialect, Fields: int(s.width), OpenEnd: s.is(openEnd)}
}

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
