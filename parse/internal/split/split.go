// Package split cuts a line into fields, and says what each of them holds.
package split

import (
	"bytes"

	"github.com/collecth5/collect-h5/parse/internal/literal"
)

// MaxColumns is the limit on the fields of a row.
const MaxColumns = 1 << 20

// A Dialect is a way to cut lines into fields.
type Dialect struct {
	Separator byte           // or Blanks, or ByWidths
	Marks     literal.Traits // the decimal marks allowed
}

// The separators that are no single character.
const (
	Blanks   = ' '
	ByWidths = 0
)

// Options are what the user has said about fields. parse.Options explains them.
type Options struct {
	Delimiter byte // 0 if none is named
	Decimal   rune
	Comments  []string
	Widths    []int
	Missing   []string

	TextColumns []int
}

// A Splitter cuts lines into fields and classifies them.
type Splitter struct {
	Options Options
	// PlainOnly turns the shortcuts for words off, so that tests can compare.
	PlainOnly bool

	// The line last split.
	Line    []byte
	Fields  []Field
	Content int // where the line's comment, with the blanks before it, starts; else its length

	// Respelled says that Line is not the line that was given, but spells its numbers in the usual way.
	Respelled bool
	// ClosesMatrix means that the comment is the "];" after the last row of a matrix.
	ClosesMatrix bool

	oddities          oddities
	respelled, masked []byte
	repeats           int // the values that repeat counts have stood for, less those that their lines allow

	commentMarks   []string
	startsComment  [256]bool // the first bytes of those marks
	missingNumbers []float64 // those of Options.Missing that are numbers
}

// Configure prepares s for a text that is read with o.
func (s *Splitter) Configure(o Options) {
	s.Options = o
	s.repeats = 0
	s.commentMarks = o.Comments
	if len(o.Comments) == 0 {
		s.commentMarks = defaultComments
	}
	clear(s.startsComment[:])
	for _, mark := range s.commentMarks {
		s.startsComment[mark[0]] = true
	}
	s.missingNumbers = s.missingNumbers[:0]
	for _, word := range o.Missing {
		var n literal.Number
		size := n.Scan([]byte(word), literal.AnyMark)
		if size > 0 && size == len(word) {
			s.missingNumbers = append(s.missingNumbers, n.Value)
		}
	}
}

// NumbersAreValues reports whether the options leave every number a number:
// none stands for a missing value or a text, and no comment mark starts like one.
func (s *Splitter) NumbersAreValues() bool {
	return len(s.Options.TextColumns) == 0 && s.NumbersAreValuesButForLabels()
}

// NumbersAreValuesButForLabels is like NumbersAreValues outside Options.TextColumns.
func (s *Splitter) NumbersAreValuesButForLabels() bool {
	return len(s.missingNumbers) == 0 && !s.startsComment['-']
}

// Split cuts line into s.Fields. It stops soon after MaxColumns of them.
func (s *Splitter) Split(line []byte, d Dialect) {
	s.Respelled = false
	if s.ClosesMatrix = s.cutLastOfMatrix(line, d); !s.ClosesMatrix {
		s.cut(line, d)
	}
	if s.oddities != 0 {
		s.settleOddities(d)
	}
	if len(s.missingNumbers) > 0 {
		s.markMissingNumbers()
	}
	for _, column := range s.Options.TextColumns {
		s.markAsText(column)
	}
}

// settleOddities reads the rare spellings in the line just cut.
func (s *Splitter) settleOddities(d Dialect) {
	if s.oddities&stars != 0 {
		// A line that was no comment must keep a field, whatever the comment marks are.
		if line, changed := s.respell(d); changed && !s.IsAside(line) {
			s.Respelled = true
			s.cut(line, d)
		}
	}
	line := s.Line
	if s.oddities&noBreakSpaces != 0 {
		s.cut(s.maskNoBreakSpaces(), d)
	}
	if s.oddities&complexParts != 0 && d.Separator != ByWidths {
		s.joinComplex(d)
	}
	if s.oddities&brackets != 0 {
		s.openBrackets(d)
	}
	s.Line = line
}

func (s *Splitter) cut(line []byte, d Dialect) {
	s.Line = line
	s.Fields = s.Fields[:0]
	s.Content = len(line)
	s.oddities = 0
	switch d.Separator {
	case Blanks:
		s.splitAtBlanks(d.Marks)
	case ByWidths:
		s.splitByWidths(d.Marks)
	default:
		s.splitAt(d.Separator, d.Marks)
	}
}

// Text returns the text of f, which is one of s.Fields.
func (s *Splitter) Text(f *Field) []byte { return s.Line[f.Start:f.End] }

// Comment returns the comment at the end of the line, with the blanks before it.
func (s *Splitter) Comment() []byte { return s.Line[s.Content:] }

func (s *Splitter) addField(start int) *Field {
	// Appending a filled literal would copy it from the stack, which stalls on its small stores.
	s.Fields = append(s.Fields, Field{})
	f := &s.Fields[len(s.Fields)-1]
	f.Start = int32(start)
	return f
}

func (s *Splitter) startComment(i int) { s.Content = trimmedEnd(s.Line, 0, i) }

func (s *Splitter) splitAtBlanks(marks literal.Traits) {
	line := s.Line
	for i := SkipBlanks(line, 0); i < len(line) && len(s.Fields) <= MaxColumns; i = SkipBlanks(line, i) {
		if s.commentMark(line[i:]) != "" {
			s.startComment(i)
			return
		}
		f := s.addField(i)
		if end := s.skipOrdinaryWord(line, i); end > i && !s.PlainOnly {
			f.End = int32(end)
			f.Class = Word
			f.isOrdinary = true
			i = end
			continue
		}
		end := i + f.Scan(line[i:], marks)
		scanned := end > i
		switch {
		case scanned && (end == len(line) || isBlank[line[end]]),
			scanned && touchesNext(f.Traits, line[end:], marks),
			scanned && s.commentAfterNumber(end, end):
			f.endNumber(end)
			i = end
		case scanned && len(s.Fields) > 1 && endsMatrixRow(line[end:], marks):
			f.endNumber(end)
			return
		default:
			i = s.takeWord(f, marks)
		}
	}
}

// takeWord completes f, which is quoted or else runs to the next blank, and
// returns the index after it.
func (s *Splitter) takeWord(f *Field, marks literal.Traits) int {
	if after := s.takeQuoted(f, Blanks, marks); after > 0 {
		return after
	}
	end := int(f.Start)
	for end < len(s.Line) && !isBlank[s.Line[end]] {
		end++
	}
	s.classify(f, end, marks)
	return end
}

// endsMatrixRow reports whether rest is only the mark that ends a row of a MATLAB matrix.
func endsMatrixRow(rest []byte, marks literal.Traits) bool {
	isMark := rest[0] == ';' || rest[0] == ',' && marks == literal.Point
	return isMark && SkipBlanks(rest, 1) == len(rest)
}

// touchesNext reports whether a signed number follows directly on an exponent,
// as when it fills its Fortran field.
func touchesNext(t literal.Traits, rest []byte, marks literal.Traits) bool {
	if !t.Has(literal.AnyExponent) || t.Has(literal.BareExp) || rest[0] != '-' && rest[0] != '+' {
		return false
	}
	var next literal.Number
	size := next.Scan(rest, marks)
	return size > 0 && (next.Traits.Has(literal.AnyExponent) || !t.Has(literal.NoLetter))
}

func (s *Splitter) splitAt(separator byte, marks literal.Traits) {
	for start := 0; start <= len(s.Line) && len(s.Fields) <= MaxColumns; {
		f := s.addField(skipPadding(s.Line, start, separator))
		after := s.takeSeparated(f, separator, marks)
		if after < len(s.Line) && s.Line[after] != separator {
			s.endAtComment(f, after)
			return
		}
		start = after + 1
	}
}

// takeSeparated completes f, and returns the index of what ends it: a separator,
// a comment or the end of the line.
func (s *Splitter) takeSeparated(f *Field, separator byte, marks literal.Traits) int {
	line := s.Line
	start := int(f.Start)
	end := start + f.Scan(line[start:], marks)
	after := skipPadding(line, end, separator)
	if end > start && (after == len(line) || line[after] == separator || s.commentAfterNumber(end, after)) {
		f.endNumber(end)
		return after
	}
	if end > start && separator == ',' && len(s.Fields) > 1 && endsMatrixRow(line[end:], marks) {
		f.endNumber(end)
		return len(line)
	}
	if afterQuote := s.takeQuoted(f, separator, marks); afterQuote > 0 {
		return skipPadding(line, afterQuote, separator)
	}
	after = s.endOfWords(start, separator)
	s.classify(f, trimmedEnd(line, start, after), marks)
	if f.Class == touching && labelPattern.Match(s.Text(f)) { // separators keep columns apart
		f.Class = Word
	}
	return after
}

// endAtComment ends the line's fields with last, since a comment starts at i.
func (s *Splitter) endAtComment(last *Field, i int) {
	s.startComment(i)
	if len(s.Fields) > 1 { // tabs before the comment may enclose empty fields
		s.Content = max(s.Content, int(s.Fields[len(s.Fields)-2].End))
	}
	last.Start = min(last.Start, int32(s.Content))
	last.End = min(last.End, int32(s.Content))
}

// takeQuoted completes f if it starts with a quote that a later one closes, and
// returns the index after that one, or else 0.
func (s *Splitter) takeQuoted(f *Field, separator byte, marks literal.Traits) int {
	line := s.Line
	start := int(f.Start)
	if start == len(line) || line[start] != '"' {
		return 0
	}
	for i := start + 1; i < len(line); i++ {
		switch {
		case line[i] != '"':
		case s.endsField(i+1, separator):
			f.Start++
			f.Quoted = true
			s.scanWhole(f, i, marks)
			return i + 1
		case line[i+1] == '"': // a doubled quote stands for one
			i++
		case line[i-1] != '\\':
			return 0
		}
	}
	return 0
}

// endsField reports whether a field can end before index i.
func (s *Splitter) endsField(i int, separator byte) bool {
	line := s.Line
	next := i
	if separator != Blanks {
		next = skipPadding(line, i, separator)
	}
	if next == len(line) || line[next] == separator || isBlank[line[next]] {
		return true
	}
	hasPadding := next > i
	return hasPadding && s.commentMark(line[next:]) != ""
}

// HasOpenQuote reports whether f starts with a quote that does not close.
func (s *Splitter) HasOpenQuote(f *Field) bool {
	return f.Class == Word && !f.Quoted && s.Line[f.Start] == '"' && bytes.Count(s.Text(f), []byte{'"'})%2 == 1
}

func (s *Splitter) splitByWidths(marks literal.Traits) {
	line := s.Line
	widths := s.Options.Widths
	repeats := len(widths) == 1
	if repeats {
		s.findComment()
		line = line[:trimmedEnd(line, 0, s.Content)]
	}
	for i := 0; i < len(line) && len(s.Fields) <= MaxColumns; {
		end := len(line) // what lies beyond the last width is one field too many
		switch n := len(s.Fields); {
		case repeats:
			end = min(end, i+widths[0])
		case n < len(widths):
			end = min(end, i+widths[n])
		case s.IsAside(line[i:]):
			if first := SkipBlanks(line, i); first < len(line) {
				s.Content = trimmedEnd(line, i, first)
			}
			return
		}
		start := SkipBlanks(line[:end], i)
		s.scanWhole(s.addField(start), trimmedEnd(line, start, end), marks)
		i = end
	}
}

// findComment starts the comment at the first mark that follows a blank.
func (s *Splitter) findComment() {
	for i := 1; i < len(s.Line); i++ {
		if isBlank[s.Line[i-1]] && s.commentMark(s.Line[i:]) != "" {
			s.startComment(i)
			return
		}
	}
}
