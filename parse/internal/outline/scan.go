package outline

import (
	"bytes"
	"slices"
	"unicode/utf16"

	"github.com/collecth5/collect-h5/internal/text/textformat"
	"github.com/collecth5/collect-h5/parse/internal/lines"
	"github.com/collecth5/collect-h5/parse/internal/literal"
	"github.com/collecth5/collect-h5/parse/internal/message"
	"github.com/collecth5/collect-h5/parse/internal/names"
	"github.com/collecth5/collect-h5/parse/internal/split"
)

const (
	// maxStretches bounds the memory that an outline takes.
	maxStretches = 4 << 20

	// carefulRows is how many rows of a stretch are split before a glance at the others will do.
	carefulRows = 8
)

// A scanner reads a text into stretches.
type scanner struct {
	*Finder
	hint  CountHint
	count int32 // in the last count line that the hint led to

	stretches []stretch
	place     Place        // after the line last read
	roles     []split.Role // of the last stretch, if it is tabular
	lastRow   int64        // the offset after the last line that could be a row

	above [4][]byte // the latest lines since then that are not blank, the nearest first
	seen  int       // how many of them there are
}

// scan reads all of the text. It fails for a limit, or for what is no text.
func (s *scanner) scan(skipRows int) error {
	s.In.Release()
	for {
		start := s.place
		line, ok := s.In.Next()
		if !ok {
			return s.In.Err
		}
		s.advance(line)
		isAside := s.Split.IsAside(line)
		if s.In.Line == skipRows+1 {
			s.roles = nil // no stretch goes on past the lines that are header
		}
		if !isAside && s.extend(line) {
			continue
		}
		if err := s.checkLimits(line); err != nil {
			return err
		}
		if isAside || !s.begin(line, start) {
			s.remember(line)
		}
	}
}

func (s *scanner) checkLimits(line []byte) error {
	switch {
	case s.place.Offset-s.lastRow > lines.MaxKept:
		return lines.TooMuchText(s.In.Line)
	case len(s.stretches) == maxStretches:
		return message.Refusef(s.In.Line, "more than the limit of %d tables and lines between them", maxStretches)
	}
	return s.In.CheckText(line)
}

// advance moves the place past the line just read.
func (s *scanner) advance(line []byte) {
	stored := s.In.Size()
	if s.In.Encoding&(textformat.UTF16LE|textformat.UTF16BE) != 0 {
		const byteOrderMark = 2
		stored = max(s.place.Stored, byteOrderMark) + 2*int64(len(s.In.End))
		for _, r := range string(line) {
			stored += 2 * int64(utf16.RuneLen(r))
		}
	}
	s.place = Place{Offset: s.In.Size(), Stored: stored, Line: s.In.Line}
}

// remember keeps a line that may hold the names of the next table.
func (s *scanner) remember(line []byte) {
	if split.SkipBlanks(line, 0) == len(line) {
		return
	}
	oldest := s.above[len(s.above)-1]
	copy(s.above[1:], s.above[:])
	s.above[0] = append(oldest[:0], line...)
	s.seen = min(s.seen+1, len(s.above))
}

func (s *scanner) current() *stretch { return &s.stretches[len(s.stretches)-1] }

// extend adds line to the last stretch, if it is one more of its rows.
func (s *scanner) extend(line []byte) bool {
	if s.roles == nil || !s.current().is(tabular) || s.current().is(wideCount) {
		return false
	}
	r := s.current()
	mayGlance := r.rows >= carefulRows && r.dialect.Separator == split.Blanks && !r.is(hasWords) && !s.hint.Found
	if mayGlance && split.CountPlainFields(line) == int(r.width) {
		var first literal.Number
		first.Scan(line[split.SkipBlanks(line, 0):], r.dialect.Marks)
		s.addRow(first.Value)
		return true
	}
	if !s.Split.SplitRow(line, r.dialect, s.roles, false) || !split.Admits(s.roles, s.Split.Fields) {
		return false
	}
	if s.Split.Census().Values() == 0 || s.hint.Found && s.endsCountedRows() {
		return false
	}
	s.addFields()
	return true
}

// addFields adds the line just split to the last stretch.
func (s *scanner) addFields() {
	r, fields := s.current(), s.Split.Fields
	for i := range fields {
		s.roles[i], _ = s.roles[i].Next(&fields[i])
		if s.roles[i] == split.Textual {
			r.traits |= hasWords
		}
		if fields[i].Class == split.Finite && fields[i].Traits.Has(literal.Float) {
			r.floats |= 1 << min(i, 63)
		}
	}
	r.set(openEnd, r.dialect.Separator != split.ByWidths && s.roles[len(fields)-1] == split.Undecided)
	s.addRow(fields[0].Value)
}

// addRow counts a row whose first column holds x.
func (s *scanner) addRow(x float64) {
	r := s.current()
	if r.rows == 0 {
		r.first = x
		r.traits |= ascending
		r.set(indexed, x == 0 || x == 1)
	} else {
		r.set(ascending, r.is(ascending) && x > r.last)
		r.traits &^= ordinals
		r.set(indexed, r.is(indexed) && x == r.last+1)
	}
	r.last = x
	r.rows++
	r.end = s.place
	s.lastRow = s.place.Offset
	s.seen = 0
}

// begin starts a stretch at line, and reports whether that could be a row.
func (s *scanner) begin(line []byte, start Place) bool {
	dialect, census := s.Detector.ChooseDialect(line)
	r := s.describe(line, census)
	r.start = start
	r.dialect = dialect
	if !r.is(tabular) {
		r.rows = 1
		r.end = s.place
		s.stretches = append(s.stretches, r)
		return false
	}
	if s.hint.Found && s.isWideCount() {
		s.count = s.hintedCount()
		r.traits |= wideCount
		r.counts[0] = s.count
	}
	s.lookAbove(&r)
	s.stretches = append(s.stretches, r)
	s.roles = slices.Grow(s.roles[:0], int(r.width))[:r.width]
	clear(s.roles)
	s.addFields()
	return true
}

// describe returns what the line just split tells about the stretch that it starts.
func (s *scanner) describe(line []byte, c split.Census) stretch {
	fields := s.Split.Fields
	r := stretch{width: int32(len(fields)), counts: countsOf(s.Split), template: hashLetters(line)}
	if len(fields) > 0 {
		r.opening = hashLetters(s.Split.Text(&fields[0]))
	}
	r.set(hasValues, c.Values() > 0)
	r.set(hasWords, c.Words > 0)
	r.set(tabular, couldBeRow(c))
	r.set(numbersFirst, startsWithNumbers(s.Split))
	if r.isNumeric() {
		r.template = hash(r.width)
		r.opening = r.template
		r.set(ordinals, areOrdinals(fields))
		return r
	}
	r.set(garbled, slices.ContainsFunc(fields, func(f split.Field) bool {
		return !f.Class.IsValue() && f.Scan(s.Split.Text(&f), literal.Point) > 0 && f.Traits.Has(literal.Point)
	}))
	r.set(closing, isClosingMark(line))
	r.set(complaint, message.IsComplaint(line))
	r.set(crash, r.is(complaint) && message.IsCrash(line))
	return r
}

func isClosingMark(line []byte) bool { return literal.IsAnyOf(bytes.TrimSpace(line), "&", "e", "end") }

// startsWithNumbers reports whether the line just split starts with a fraction
// or with two numbers, the last of which may run into a word.
func startsWithNumbers(s *split.Splitter) bool {
	for i := range min(len(s.Fields), 2) {
		var n literal.Number
		if n.Scan(s.Text(&s.Fields[i]), literal.Point) == 0 {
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

// lookAbove notes what the lines above r say about it. Rulers and comments may
// stand between it and its names.
func (s *scanner) lookAbove(r *stretch) {
	t := names.Table{Cols: int(r.width), Separator: r.dialect.Separator}
	if s.Split.Fields[t.Cols-1].IsEmpty() && t.Cols > 1 {
		t.Cols--
	}
	for i, line := range s.above[:s.seen] {
		if isClosingMark(line) {
			return
		}
		text := bytes.TrimSpace(line)
		if i == 0 && (bytes.HasSuffix(text, []byte("=")) || bytes.HasSuffix(text, []byte(":"))) {
			r.set(introduced, !message.IsComplaint(line))
		}
		if first, fits, sure := s.Names.Heads(line, t); fits && !message.IsComplaint(line) && !split.LooksNumeric(first) {
			r.traits |= named
			r.set(surelyNamed, sure)
			r.firstName = hashLetters(first)
			return
		}
		isRuler := len(bytes.Trim(text, "-=_+| \t")) == 0
		if !isRuler && !s.Split.IsAside(line) {
			return
		}
	}
}
