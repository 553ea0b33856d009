// Package textformat describes how a text table was printed. The parser writes
// the description as one line, which is stored with the table; printing the
// table back and rounding to its precision read it.
//
// The line's grammar is in docs/parser.md. It is part of the file format: words
// may be added to it, but none may change its meaning.
package textformat

import (
	"cmp"
	"math"
)

// A Format is the look of one text.
type Format struct {
	Flags     Flags
	Separator byte // 0 for blanks
	Spans     []Span
	End       Gap // between the last field and the line end
}

// Flags are the properties of a text as a whole.
type Flags uint16

// The flags. A text that has none is UTF-8, and each of its lines ends in LF.
const (
	CRLF Flags = 1 << iota
	CR
	Unterminated // the last line has no line end
	BOM          // UTF-8 with a byte order mark
	UTF16LE
	UTF16BE
	Latin1
	DecimalComma
	EmptyHeader // the header is one empty line, which "" cannot tell from none
	EmptyFooter
)

var flagNames = [...]string{
	"crlf", "cr", "unterminated", "bom", "utf16le", "utf16be", "latin1", "decimal-comma", "empty-header", "empty-footer",
}

// A Span stands for Count neighbouring columns that look alike.
type Span struct {
	Count int
	Gap   Gap // before each
	Value Value
}

// A Gap is what stands between two fields. Its width is the least that meets
// four lower bounds, which covers every mixture of left- and right-aligned
// printf fields, also when a value is too long for its field.
type Gap struct {
	Text  string // as in the first row, if that has more than spaces
	Min   int    // bytes of the gap alone
	Left  int    // together with the field before it
	Right int    // together with the field after it
	Both  int    // together with both
}

// Width returns the width of g between fields of the given lengths.
func (g *Gap) Width(before, after int) int {
	return max(g.Min, g.Left-before, g.Right-after, g.Both-before-after)
}

// A Verb is a notation, named as in printf.
type Verb byte

// The verbs.
const (
	Integer  Verb = 'd'
	Fixed    Verb = 'f' // Digits after the point
	Exponent Verb = 'e' // Digits after the point
	General  Verb = 'g' // Digits significant ones; 0 if there were too many to count
	FortranG Verb = 'G' // Digits significant ones
	String   Verb = 's'
)

// The styles of General that print the fewest digits that read back. A style is
// no part of the line: see package render.
const (
	Python   = "python"
	Shortest = "shortest"
	Julia    = "julia"
)

// A Value says how the fields of a column are spelled.
type Value struct {
	Verb      Verb
	Digits    int
	Width     int  // zeros pad the number to this length
	Letter    byte // of the exponent; 0 for 'e'
	ExpDigits int  // the fewest that an exponent has; 0 for two
	Options   Options
	Complex   string  // the form of a complex number, whose parts the other fields describe; else empty
	Words     [4]Word // indexed by NaN, NegNaN, Inf and NegInf
}

// The form of a complex number is its text with ComplexPart in place of each
// part. A plus between the two stands for the sign of the imaginary one.
const (
	ComplexPart  = '#'
	PlainComplex = "(#+#j)"
)

// Padding returns the count of blanks that stand for an exponent in Fortran's G.
func (v *Value) Padding() int { return 2 + cmp.Or(v.ExpDigits, 2) }

// Options vary a verb.
type Options uint16

// The options.
const (
	Plus        Options = 1 << iota // every number has a sign
	KeepZeros                       // printf's # flag
	Scale0                          // 0.15E+01 for 1.5E+00
	NoZero                          // .5 for 0.5
	NoZeroMinus                     // -.5 for -0.5
	NoLetter                        // 2.5-101 for 2.5E-101
	NoExpPlus                       // 1e5 for 1e+5
)

var optionNames = [...]string{
	"plus", "zeros", "0P", "no-zero", "no-zero-minus", "no-letter", "no-exp-plus",
}

// A Word is the spelling of a value that is not finite. It may be empty.
type Word struct {
	Text string
	Seen bool
}

// The indexes of Value.Words.
const (
	NaN = iota
	NegNaN
	Inf
	NegInf
)

// WordNames are the usual spellings, by the same indexes.
var WordNames = [...]string{"nan", "-nan", "inf", "-inf"}

// WordIndex returns the index for x, which is not finite.
func WordIndex(x float64) int {
	i := NaN
	if math.IsInf(x, 0) {
		i = Inf
	}
	if math.Signbit(x) {
		i++
	}
	return i
}

// Add appends a column to f.
func (f *Format) Add(gap Gap, value Value) {
	if len(f.Spans) > 0 {
		last := &f.Spans[len(f.Spans)-1]
		if last.Gap == gap && last.Value == value {
			last.Count++
			return
		}
	}
	f.Spans = append(f.Spans, Span{Count: 1, Gap: gap, Value: value})
}
