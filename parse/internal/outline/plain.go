package outline

import (
	"bytes"
	"slices"

	"github.com/collecth5/collect-h5/parse/internal/lines"
	"github.com/collecth5/collect-h5/parse/internal/message"
	"github.com/collecth5/collect-h5/parse/internal/split"
)

// How many rows show that a stretch is the table.
const (
	enoughRows    = 8
	enoughOpen    = 32     // to tell a trailing separator from a column that starts empty
	enoughNamed   = 10_000 // the same, when the user has named the separator
	enoughRecords = 200    // lines like "steps 100" may yet turn out to be a header
)

// maxFalseStarts is how many short stretches of numbers show that no plain table follows them.
const maxFalseStarts = 4 * MaxLooseRows

// A Top says where the only table of a text starts.
type Top struct {
	Rows
	Doubts []Doubt

	// LaterStart is set if lines above the likeliest table were taken for its
	// first rows. It is the count of lines before that likeliest table.
	LaterStart int

	NumericLines int // above it, that hold nothing but numbers

	// Misfit is a number in the header that stands above a column of text, in a line as wide as the rows.
	Misfit message.Misfit
}

// FindTop reads no more of a text than it takes to see where its table starts.
// It leaves the reader at no particular line. The result is valid until the next call on f.
func (f *Finder) FindTop(skipRows int) (Top, error) {
	s := &f.scanner
	body, err := s.scanHead(skipRows)
	f.isProse = s.isProse()
	f.hasNoRows = s.hasEnded && !slices.ContainsFunc(s.stretches, func(s stretch) bool { return s.is(tabular) || s.rows > 1 && s.words <= s.numbers })
	if err != nil {
		return Top{}, err
	}
	h := header{text: &s.text, body: body, end: body, scanner: s, doubts: f.doubts[:0]}
	first := h.findRows()
	f.doubts = h.doubts
	if h.damage != nil {
		return Top{}, h.damage
	}
	top := Top{Rows: s.stretches[body].asRows(), Doubts: h.doubts, NumericLines: h.numericLines, Misfit: h.misfit}
	if first < body {
		top.LaterStart = top.FirstRow.Line
		above := &s.stretches[first]
		if above.is(fitsTable) && int(above.width) <= top.Fields {
			top.FirstRow = above.start
		} else {
			top.Rows = above.asRows()
		}
	}
	return top, nil
}

// SawProse reports whether the text in which FindTop last looked is mostly lines of
// words, and has no three rows that belong together.
func (f *Finder) SawProse() bool { return f.isProse }

// SawNoRows reports whether no line of that text could start a block or a wrapped row.
func (f *Finder) SawNoRows() bool { return f.hasNoRows }

func (t *text) isProse() bool {
	const enoughLines = 16
	others := 0
	for i := range t.stretches {
		if s := &t.stretches[i]; s.rows >= 3 && s.rank() > settingsOrProse {
			return false
		} else if s.is(tabular) {
			others++
		}
	}
	return len(t.stretches) >= enoughLines && 4*others < len(t.stretches)
}

// scanHead returns the stretch in the head of the text that is most like a table.
func (s *scanner) scanHead(skipRows int) (int, error) {
	s.start(forTable, skipRows, CountHint{})
	numeric := 0 // stretches
	for !s.hasEnded && s.in.Offset <= lines.MaxKept && numeric <= maxFalseStarts {
		if err := s.next(); err != nil {
			return 0, err
		}
		if s.isOpen && s.isSettled() {
			return len(s.stretches) - 1, nil
		}
		if s.isOpen && s.current().start.Line == s.in.Line-1 && s.current().isNumeric() {
			numeric++
		}
	}
	best := 0
	for i := range s.stretches {
		if s.stretches[i].outranks(&s.stretches[best]) {
			best = i
		}
	}
	switch {
	case len(s.stretches) > 0 && s.stretches[best].is(hasValues):
		return best, nil
	case s.in.Offset > lines.MaxKept:
		return 0, lines.TooMuchText(s.in.Line)
	case s.in.Line == 0:
		return 0, message.Refuse(0, "the file is empty")
	}
	refusal := message.Refuse(0, "no numbers, so no table")
	if bytes.ContainsAny(s.lastText, "0123456789") {
		refusal = refusal.With(split.SeparatorRemedies(bytes.ReplaceAll(s.lastText, []byte(" "), nil))...)
	}
	return 0, refusal
}

// isSettled reports whether the last stretch is long enough to be the table, whatever follows.
func (s *scanner) isSettled() bool {
	r := s.current()
	atBlanks := r.dialect.Separator == split.Blanks
	hasManyWords := r.is(hasWords) && r.numbers <= 3*r.words
	switch {
	case r.rows < enoughRows:
		return false
	case r.is(hasWords) && atBlanks && (r.is(labelled) || r.words > r.numbers):
		return false // a header of "n = 100" or "this is line 7" can be long
	case r.is(openEnd) && s.split.Options.Delimiter != 0:
		return r.rows >= enoughNamed
	case hasManyWords && (atBlanks || s.numericColumns(r) < 3):
		return r.rows >= enoughRecords
	case hasManyWords, r.is(openEnd):
		return r.rows >= enoughOpen
	case r.is(hasWords):
		return r.rows > MaxLooseRows
	}
	return true
}

// numericColumns returns in how many columns r has had a number.
func (s *scanner) numericColumns(r *stretch) int {
	count := 0
	for _, role := range s.rolesOf(r) {
		if role == split.Numeric {
			count++
		}
	}
	return max(count, int(r.numbers)) // The latter also counts NA.
}

// A rank says how sure it is that a stretch is a table.
type rank int

const (
	noRows rank = iota
	settingsOrProse
	oneRecord
	oneRow
	wordyRows
	numericRows
)

func (s *stretch) rank() rank {
	switch {
	case !s.is(hasValues):
		return noRows
	case s.is(hasWords) && (s.is(labelled) || s.rows < 3 && !s.isMostlyNumbers()):
		return settingsOrProse
	case s.rows == 1 && s.is(hasWords):
		return oneRecord
	case s.rows == 1:
		return oneRow
	case !s.isMostlyNumbers():
		return wordyRows
	}
	return numericRows
}

// outranks reports whether s is more like a table than an earlier stretch. Within
// a rank the one with more numbers wins, but of two single lines the earlier.
func (s *stretch) outranks(earlier *stretch) bool {
	if s.rank() != earlier.rank() {
		return s.rank() > earlier.rank()
	}
	if s.rows == 1 && earlier.rows == 1 {
		return false
	}
	return s.rows*int(s.numbers) > earlier.rows*int(earlier.numbers)
}
