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

	// carefulRows is how many rows of a stretch are read before a glance at the others will do.
	carefulRows = 8
)

// A purpose is what a text is scanned for.
type purpose int

const (
	// forTable also joins lines that are mostly words, since they may be all the rows there are.
	forTable purpose = iota
	forWrap
	// forBlocks also looks for names above each stretch.
	forBlocks
)

// A scanner reads a text into stretches. It reuses its buffers from text to text.
type scanner struct {
	in    *lines.Reader
	split *split.Splitter
	names *names.Finder

	text     // as far as it has been read
	hasEnded bool
	purpose  purpose
	hint     CountHint
	count    int32 // in the last count line that the hint led to

	roles    []split.Role // of the columns of the last stretch, and with forTable of all before it
	isOpen   bool         // the last stretch can take more rows
	lastRow  int64        // the offset after the last line that could be a row
	lastText []byte       // the first line of the last stretch

	isCutAtBlanks bool // the splitter holds the line that is being read, cut at its blanks

	above [4][]byte // the latest lines since the last row that are not blank, the nearest first
	seen  int       // how many of them there are
}

// start begins at the top of the text.
func (s *scanner) start(p purpose, skipRows int, hint CountHint) {
	s.text = text{stretches: s.stretches[:0], end: Place{Offset: s.in.Size()}, skipRows: skipRows}
	s.hasEnded = false
	s.purpose = p
	s.hint = hint
	s.roles = s.roles[:0]
	s.isOpen = false
	s.lastRow = 0
	s.lastText = nil
	s.seen = 0
}

// next reads one line. It fails for a limit, or for what is no text.
func (s *scanner) next() error {
	start := s.end
	line, ok := s.in.Next()
	if !ok {
		s.hasEnded = true
		return s.in.Err
	}
	s.advance(line)
	// Only blocks have a use for the lines that are known to be header, which may hold a count.
	isAside := s.split.IsAside(line) || s.in.Line <= s.skipRows && s.purpose != forBlocks
	if s.in.Line == s.skipRows+1 {
		s.isOpen = false
	}
	s.isCutAtBlanks = false
	if !isAside && s.isOpen && s.extend(line) {
		return nil
	}
	if err := s.checkLimits(line); err != nil {
		return err
	}
	if !isAside {
		s.begin(line, start)
	}
	if s.purpose == forBlocks && (isAside || !s.isOpen) {
		s.remember(line)
	}
	return nil
}

func (s *scanner) checkLimits(line []byte) error {
	switch {
	case s.end.Offset-s.lastRow > lines.MaxKept:
		return lines.TooMuchText(s.in.Line)
	case len(s.stretches) == maxStretches:
		return message.Refusef(s.in.Line, "more than the limit of %d tables and lines between them", maxStretches).Final()
	}
	err := s.in.CheckText(line)
	if refusal, refused := err.(*message.Refusal); refused && s.isOpen {
		refusal.Damaged = s.current().isNumeric() && s.current().rows > 1
	}
	return err
}

// advance moves the end past the line just read.
func (s *scanner) advance(line []byte) {
	stored := s.in.Size()
	if s.in.Encoding&(textformat.UTF16LE|textformat.UTF16BE) != 0 {
		const byteOrderMark = 2
		stored = max(s.end.Stored, byteOrderMark) + 2*int64(len(s.in.End))
		for _, r := range string(line) {
			stored += 2 * int64(utf16.RuneLen(r))
		}
	}
	s.end = Place{Offset: s.in.Size(), Stored: stored, Line: s.in.Line}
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

// rolesOf returns what the columns of r have held.
func (s *scanner) rolesOf(r *stretch) []split.Role { return s.roles[r.firstRole:][:r.width] }

// extend adds line to the last stretch, if it is one more of its rows.
func (s *scanner) extend(line []byte) bool {
	r := s.current()
	if r.is(wideCount) {
		return false
	}
	if r.is(onlyNumbers) && !s.split.PlainOnly && s.skim(line) {
		return true
	}
	roles := s.rolesOf(r)
	s.isCutAtBlanks = r.dialect.Separator == split.Blanks && !s.split.PlainOnly
	if !s.split.SplitRow(line, r.dialect, roles, false) || !split.Admits(roles, s.split.Fields) {
		return false
	}
	if s.purpose != forTable {
		// A row may wrap after a single field, and then "1,2" is two rather than a flawed one.
		isCutOtherwise := s.purpose == forWrap && r.width == 1 && s.split.IsCutWrongly()
		if isCutOtherwise || s.split.Census().Values() == 0 || s.hint.Found && s.endsCountedRows() {
			return false
		}
	}
	s.addFields()
	return true
}

// skim is a shortcut for extend. It takes a line of plain numbers, and converts only the first.
func (s *scanner) skim(line []byte) bool {
	r := s.current()
	var fields int
	var floats uint64
	if r.rows < carefulRows {
		fields, floats = s.split.Skim(line, r.dialect)
	} else if r.dialect.Separator == split.Blanks && s.split.NumbersAreValues() {
		fields = split.CountPlainFields(line)
	}
	if fields != int(r.width) {
		return false
	}
	var first literal.Number
	if s.purpose != forTable && (r.is(ascending|indexed) || s.hint.Found) {
		first.Scan(line[split.SkipBlanks(line, 0):], r.dialect.Marks)
	}
	if s.hint.Found && s.mayEndCountedRows(first.Value) {
		return false
	}
	r.floats |= floats
	s.addRow(first.Value)
	return true
}

// addFields adds the line just split to the last stretch.
func (s *scanner) addFields() {
	r, fields := s.current(), s.split.Fields
	roles := s.rolesOf(r)
	r.traits |= onlyNumbers
	for i := range fields {
		roles[i], _ = roles[i].Next(&fields[i])
		if roles[i] != split.Numeric {
			r.traits &^= onlyNumbers
		}
		if roles[i] == split.Textual {
			r.traits |= hasWords
		}
		if fields[i].Class.IsFlaw() {
			r.traits |= flawed
		}
		if fields[i].Class.IsValue() && fields[i].Traits.Has(literal.Float) && r.rows < carefulRows {
			r.floats |= 1 << min(i, 63)
		}
	}
	r.set(openEnd, r.dialect.Separator != split.ByWidths && roles[len(roles)-1] == split.Undecided)
	s.addRow(fields[0].Value)
}

// addRow counts a row whose first column holds x.
func (s *scanner) addRow(x float64) {
	r := s.current()
	if r.rows == 0 {
		r.first = x
		r.set(ascending, r.is(named))
		r.set(indexed, x == 0 || x == 1)
	} else {
		r.set(ascending, r.is(ascending) && x > r.last)
		r.traits &^= ordinals
		r.set(indexed, r.is(indexed) && x == r.last+1)
	}
	r.last = x
	r.rows++
	r.end = s.end
	s.lastRow = s.end.Offset
	s.seen = 0
}

// begin starts a stretch at line.
func (s *scanner) begin(line []byte, start Place) {
	dialect, census := s.chooseDialect(line)
	s.stretches = append(s.stretches, stretch{start: start, dialect: dialect})
	r := s.current()
	r.describe(s.split, census)
	if s.purpose != forTable {
		r.describeAsHeading(s.split)
	}
	s.lastText = line
	s.isOpen = r.is(tabular) || s.purpose == forTable && r.is(hasValues)
	if !s.isOpen {
		r.rows = 1
		r.end = s.end
		return
	}
	if s.hint.Found && s.isWideCount() {
		s.count = s.hintedCount()
		r.traits |= wideCount
		r.counts[0] = s.count
	}
	if s.purpose == forBlocks {
		s.lookAbove(r)
	}
	if s.purpose == forTable {
		r.firstRole = len(s.roles)
	}
	s.roles = slices.Grow(s.roles[:r.firstRole], int(r.width))[:r.firstRole+int(r.width)]
	clear(s.rolesOf(r))
	s.addFields()
}

// lookAbove notes what the lines above r say about it. Rulers and comments may
// stand between it and its names.
func (s *scanner) lookAbove(r *stretch) {
	t := names.Table{Cols: PartWidth(s.split), Separator: r.dialect.Separator}
	for i, line := range s.above[:s.seen] {
		if IsClosingMark(line) {
			return
		}
		text := bytes.TrimSpace(line)
		if OpensBracket(text) && !s.split.IsAside(line) {
			r.traits |= opened
			return
		}
		if i == 0 && len(text) > 0 && bytes.ContainsAny(text[len(text)-1:], "=:") {
			r.set(introduced, !message.IsComplaint(line))
		}
		if first, fits, sure := s.names.Heads(line, t); fits && !message.IsComplaint(line) && !split.LooksNumeric(first) {
			r.traits |= named
			r.set(surelyNamed, sure)
			r.firstName = hashLetters(first)
			return
		}
		isRuler := len(bytes.Trim(text, "-=_+| \t")) == 0
		if !isRuler && !s.split.IsAside(line) {
			return
		}
	}
}
