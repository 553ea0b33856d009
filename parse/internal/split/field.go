package split

import (
	"bytes"
	"math"

	"github.com/collecth5/collect-h5/parse/internal/literal"
)

// A Field is one value or word of a line.
type Field struct {
	literal.Number
	Start, End int32 // without blanks, quotes and brackets
	Class      Class
	Quoted     bool
	mayBeText  bool // it is missing, but as a column of text would say that too
	isOrdinary bool // see skipOrdinaryWord; false if nobody has looked
}

// IsEmpty reports whether nothing stands in f, not even quotes.
func (f *Field) IsEmpty() bool { return f.Start == f.End && !f.Quoted }

// A Class says what a field holds.
type Class uint8

// The classes. The first four are values.
const (
	Finite  Class = iota
	Special       // NaN or an infinity
	Missing       // empty, NA or named by Options.Missing
	Complex       // Value is its real part; see Field.Imag
	Word          // any text that is not meant as a number

	// The flaws. These were meant as numbers, so they never make a text column.
	Stars
	CutOff
	touching
	overflow
	hexadecimal
	tooManyRepeats

	// These flaws may also come of cutting a line at the wrong character.
	complexNumber
	grouped
	several
	unpaired
)

// IsValue reports whether c is a number, NaN, an infinity or a missing value.
func (c Class) IsValue() bool { return c < Word }

// IsFlaw reports whether c was meant as a number, but cannot be read as one.
func (c Class) IsFlaw() bool { return c > Word }

func (c Class) hintsAtWrongCut() bool { return c >= complexNumber }

// scanWhole completes f, which is known to stop at end.
func (s *Splitter) scanWhole(f *Field, end int, marks literal.Traits) {
	text := s.Line[f.Start:end]
	if f.Quoted {
		text = text[SkipBlanks(text, 0):]
		text = text[:trimmedEnd(text, 0, len(text))]
	}
	if len(text) > 0 && f.Scan(text, marks) == len(text) {
		f.endNumber(end)
	} else {
		s.classify(f, end, marks)
	}
}

// endNumber completes f, whose number has been scanned.
func (f *Field) endNumber(end int) {
	f.End = int32(end)
	f.Class = Finite
	if math.IsInf(f.Value, 0) {
		f.Class = overflow
	}
}

// classify completes f, which stops at end and is no plain number.
func (s *Splitter) classify(f *Field, end int, marks literal.Traits) {
	f.End = int32(end)
	text := s.Text(f)
	switch {
	case s.isMissing(text):
		f.setMissing()
	case !s.PlainOnly && s.skipOrdinaryWord(text, 0) == len(text):
		f.Number = literal.Number{}
		f.Class = Word
	case string(text) == "n/a" || string(text) == "N/A":
		f.setMissing()
		f.mayBeText = true
	case f.ScanSpecial(text):
		f.Class = Special
	case f.ScanTypeset(text, marks):
		f.endNumber(end)
	case s.scanScalar(f, text):
	case mayEndComplex(text) && f.scanComplex(text, marks):
		s.oddities |= complexParts // it may be only the imaginary part
	case s.hasBracket(f): // openBrackets decides once the whole line is cut
		f.Number = literal.Number{}
		f.Class = Word
		s.oddities |= brackets | odditiesOf(text)
	default:
		f.Number = literal.Number{}
		s.oddities |= odditiesOf(text)
		f.Class = flawOf(text, f.Quoted)
	}
}

func (f *Field) setMissing() {
	f.Number = literal.NaN
	f.Class = Missing
}

func (s *Splitter) isMissing(text []byte) bool {
	if len(text) == 0 || string(text) == "NA" {
		return true
	}
	for _, word := range s.Options.Missing {
		if string(text) == word || word == "*" && len(bytes.Trim(text, "*")) == 0 {
			return true
		}
	}
	return false
}

func (s *Splitter) markMissingNumbers() {
	for i := range s.Fields {
		f := &s.Fields[i]
		for _, value := range s.missingNumbers {
			// An integer that float64 changes may share its value with its neighbours.
			if f.Class == Finite && f.Value == value && (f.Traits.FitFloat64() || s.isMissing(s.Text(f))) {
				f.setMissing()
			}
		}
	}
}
