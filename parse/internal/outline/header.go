package outline

import (
	"slices"

	"github.com/collecth5/collect-h5/parse/internal/lines"
	"github.com/collecth5/collect-h5/parse/internal/message"
	"github.com/collecth5/collect-h5/parse/internal/split"
)

const (
	// maxBounds is how many lines as wide as the rows a header may have, such as those of a box.
	maxBounds = 3

	// maxCountLines is how many lines of counts may be neighbours of one width.
	maxCountLines = 4
)

// A header is the stretches above the first table. It looks for rows among them,
// so that none becomes header without a message.
//
// Above blocks, a count or a line of names shows where the rows start, so numbers
// in the header may have an explanation. Above a plain table nothing does. There
// fewer numbers pass, and each line is also cut as the rows are, to see how it fits.
type header struct {
	*text
	body, end int // the table, and the first stretch that needs no look

	blocks  *cutter  // nil above a plain table
	scanner *scanner // nil above blocks; it still holds the text

	doubts []Doubt
	damage error          // why a line that was meant as a row is none
	misfit message.Misfit // see Top.Misfit

	numericLines, firstNumeric int
	logLines                   int   // the latest lines that have several numbers among their words
	setting                    error // a line like "mass 1 1.0" is damage, unless names follow
}

func (h *header) table() *stretch { return &h.stretches[h.body] }

// findRows returns the first stretch that is too much like rows to be header, or else the table.
func (h *header) findRows() int {
	for i := range h.end {
		if h.stretches[i].line() <= h.skipRows {
			continue
		}
		h.damage = nil
		first, found := h.check(i)
		if h.damage == nil && (found || i == h.end-1) {
			h.damage = h.setting
		}
		if found {
			return first
		}
	}
	return h.body
}

// check looks at stretch i. If the rows start there or above, it returns where.
func (h *header) check(i int) (first int, found bool) {
	s := &h.stretches[i]
	var isDoubtful bool
	if h.blocks != nil {
		first, found = i, !s.is(crash) && h.mayBeRowsOfBlock(i)
		isDoubtful = (s.isNumeric() || s.resembles(h.table())) && !h.isExplained(i)
	} else {
		first, found, isDoubtful = h.checkAbovePlain(i)
	}
	switch {
	case found:
	case s.is(crash):
		h.doubts = withDoubt(h.doubts, message.CrashHeader, s.line())
	case isDoubtful:
		h.doubts = withDoubt(h.doubts, message.NumericHeader, s.line())
	}
	return first, found
}

// checkAbovePlain is check for a plain table.
func (h *header) checkAbovePlain(i int) (first int, found, isDoubtful bool) {
	s, table := &h.stretches[i], h.table()
	isRow, isLikeRow := h.cutAsRow(s)
	if isRow {
		return i, true, false
	}
	if s.isNumeric() {
		if h.numericLines == 0 {
			h.firstNumeric = i
		}
		h.numericLines += s.rows
		h.logLines = 0
		areCounts := s.rows == 1 || s.rows <= maxCountLines && !s.is(flawed) && (s.width == 1 || s.floats == 0 && table.floats != 0)
		if !areCounts {
			return i, true, false
		}
		return h.firstNumeric, h.numericLines > MaxLooseRows || table.rows < max(h.numericLines, 2), true
	}
	if s.isMostlyNumbers() && !s.is(labelled) {
		return i, s.rows > MaxLooseRows || table.rows == 1 && !table.is(hasWords), true
	}
	if s.numbers < 2 || s.floats == 0 {
		h.logLines = 0
	} else if h.logLines += s.rows; h.logLines > MaxLooseRows {
		h.doubts = withDoubt(h.doubts, message.NumericHeader, s.end.Line-min(h.logLines-MaxLooseRows, s.rows)+1)
	}
	lostAField := table.is(hasWords) && s.is(hasValues) && s.is(labelled) == table.is(labelled) && distance(s.width, table.width) <= 2
	return i, false, isLikeRow || lostAField || s.is(indexHeading)
}

// cutAsRow cuts the first line of s as the rows of the table are cut. It reports
// whether that was meant as one of them, or is at least like them, and notes any damage.
func (h *header) cutAsRow(s *stretch) (isRow, isLikeRow bool) {
	in, cut, table := h.scanner.in, h.scanner.split, h.table()
	roles := h.scanner.rolesOf(table)
	in.Seek(lines.Position{Offset: int(s.start.Offset), Line: s.start.Line})
	line, _ := in.Next()
	s.set(crash, s.words > 0 && message.IsCrash(line))
	isWide := cut.SplitRow(line, table.dialect, roles, false) ||
		table.is(openEnd) && len(cut.Fields) == len(roles)-1 && !cut.Fields[len(cut.Fields)-1].IsEmpty()
	c := cut.Census()
	if isWide && !s.is(indexHeading) {
		fits := split.Admits(roles, cut.Fields)
		s.set(fitsTable, fits && c.Values() > 0)
		if s.is(fitsTable) {
			return true, true
		}
		if f := cut.DamagedField(roles, c); f != nil {
			return h.noteDamaged(f, c), true
		}
		if c.Words == 0 && c.Values() > 0 {
			return true, true
		}
		for i := range cut.Fields {
			if f := &cut.Fields[i]; roles[i] == split.Textual && f.Class == split.Finite {
				h.misfit = cut.MisfitAt(f, in.Line)
			}
		}
		if c.Words == len(cut.Fields) && !c.Labels && !s.is(crash) {
			h.setting = nil // These are the names.
		}
		isLikeRow = c.Values() > 0 && !c.Labels || table.is(hasWords) && fits && c.Words > 0
	}
	if table.is(hasWords) && slices.ContainsFunc(cut.Fields, func(f split.Field) bool { return cut.HasOpenQuote(&f) }) {
		h.damage = message.Refuse(in.Line, message.Quote(line)+split.OpenQuote).With(cut.SkipRemedy(table.start.Line)...)
		return c.Values() > 0, isLikeRow
	}
	if s.isNumeric() && s.is(flawed) {
		cut.Split(line, s.dialect)
		if f := cut.FirstFlaw(); f != nil {
			h.damage = h.refuseField(f)
		}
	}
	return false, isLikeRow
}

// noteDamaged takes a line that would be a row but for f, and reports whether it surely was one.
func (h *header) noteDamaged(f *split.Field, c split.Census) bool {
	cut := h.scanner.split
	startsWithName := f == &cut.Fields[0] && f.Class == split.Word && cut.Line[f.Start] >= 'A'
	if !startsWithName || c.Values() == 0 {
		h.damage = h.refuseField(f)
		return true
	}
	if h.setting == nil {
		h.setting = h.refuseField(f)
	}
	return false
}

func (h *header) refuseField(f *split.Field) error {
	cut := h.scanner.split
	return cut.RefuseField(f, h.scanner.in.Line).With(cut.SkipRemedy(h.table().start.Line)...)
}

// mayBeRowsOfBlock reports whether stretch i is too much like rows to be header, even with a warning.
func (h *header) mayBeRowsOfBlock(i int) bool {
	s, c := &h.stretches[i], h.blocks
	touchesTable := i == h.body-1 && i != c.headerCount && s.is(tabular|numbersFirst)
	startsText := i == 0 && s.isNumeric() && s.rows > 1 && s.floats != 0
	switch {
	case touchesTable, startsText, c.isTooLong(s):
		return true
	case !s.resembles(h.table()):
		return false
	}
	areSettings := s.is(named) && s.rows == 1
	count := c.loneCount()
	areBounds := len(c.tables) == 1 && count != nil && count.start.Line < s.start.Line && h.table().is(surelyNamed)
	return s.rows > maxBounds || !areSettings && !areBounds && !h.isExplained(i)
}

// isExplained reports whether the numbers of stretch i have a reason to stand above the first block.
func (h *header) isExplained(i int) bool {
	s, c := &h.stretches[i], h.blocks
	switch {
	case s.is(introduced | ordinals), !c.isLog && i <= c.headerCount:
		return true
	case s.resembles(h.table()):
		return false
	case c.isUsual(s), !c.isLog && c.headerCount >= 0:
		return true
	}
	// One line is settings if it has names, or if a count shows that no row is missing.
	return s.rows == 1 && (s.is(named) || c.tables[0].count == h.table().rows)
}
