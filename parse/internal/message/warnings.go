package message

import (
	"cmp"
	"slices"
	"strconv"
	"strings"

	"github.com/collecth5/collect-h5/internal/flagname"
	"github.com/collecth5/collect-h5/parse/internal/intern"
)

// A Doubt is a kind of warning. A table gets at most one warning of each kind.
type Doubt uint8

// The doubts. Their reasons below explain them.
const (
	NumericHeader Doubt = iota
	CrashHeader
	Footer
	CrashFooter
	Encoding
	Unterminated
	CutShort
	EmptyRow
	CommentedRow
	Underflow
	Grouped
	NumberAsText
	Prose
	JoinedRow
	LooseNumbers
	ShortBlock
	MayWrap
	HeadingAsRow
	CutAtCommas
	StarsHeader
	MergedNumbers
	LeadingZeros
	doubtCount
)

// skipRows has a letter in place of its count, until CountHeader knows that.
var skipRows = flagname.SkipRows.With("N")

// reasons hold what comes before and after the text in question.
var reasons = [doubtCount][2]string{
	NumericHeader: {"a line with numbers, ", ", is kept as header; " + skipRows + " confirms that"},
	CrashHeader:   {"the header holds what may be an error message: ", ""},
	Footer:        {"the text after the table is kept as footer: ", ""},
	CrashFooter:   {"the footer holds what may be a crash message: ", ""},
	Encoding:      {"the names of the columns are not in UTF-8 or UTF-16, and are read as Latin-1, which may be wrong: ", ""},
	Unterminated:  {"the last line has no line end (no final newline), so the file may be cut short", ""},
	CutShort:      {"the last value, ", ", looks cut short"},
	EmptyRow:      {"a row has no numbers, and is filled with NaN: ", ""},
	CommentedRow:  {"a line that could be a row is kept as a comment: ", "; " + flagname.Comments.String() + " names the marks"},
	Underflow:     {"", " is too small for float64, and is read as zero"},
	Grouped:       {"commas are read as decimal marks, although each could mark thousands; " + flagname.Decimal.With(",") + " confirms that", ""},
	NumberAsText:  {"", " looks like a number, but stands in a column that is stored as text"},
	Prose:         {"the rows are mostly words, and may be a log rather than a table", ""},
	JoinedRow:     {"a line that is kept as text ends like a row, so a line end may be missing: ", ""},
	LooseNumbers:  {"a line with numbers, ", ", stands outside the tables and is kept as text"},
	ShortBlock:    {"the block that starts with ", " has fewer rows than the others"},
	MayWrap:       {"the header has several names for each column; if each row takes so many lines, use " + flagname.Wrap.With(""), ""},
	HeadingAsRow:  {"the first row, ", ", may be a count or the columns' headings; if so, " + skipRows + " makes it header"},
	CutAtCommas:   {"commas are read as separators, but may stand inside numbers; " + flagname.Delimiter.With(",") + " confirms the first, and " + flagname.Decimal.With(",") + " reads decimal commas", ""},
	MergedNumbers: {"", " and a different number above it become one value, since float64 holds too few digits"},
	LeadingZeros:  {"a column has integers of several lengths, some with leading zeros; those that differ only in these, as 011 and 11 do, become one value", ""},
	StarsHeader:   {"a line of stars is kept as header, but may be a row whose values all overflowed; " + skipRows + " confirms the first", ""},
}

// A Warning is something about a table that its owner should look at.
type Warning struct {
	Line   int // from 1
	Reason string
	Doubt  Doubt
}

// Warnings gathers the warnings about one table.
type Warnings struct {
	list    []Warning
	given   [doubtCount]bool
	texts   intern.Pool
	scratch []byte
}

// Reset forgets all warnings.
func (w *Warnings) Reset() {
	w.list = w.list[:0]
	clear(w.given[:])
}

// Add warns about text, which may be nil, at line.
func (w *Warnings) Add(doubt Doubt, line int, text []byte) {
	if w.given[doubt] {
		return
	}
	w.given[doubt] = true
	reason := append(w.scratch[:0], reasons[doubt][0]...)
	if text != nil {
		reason = appendQuoted(reason, text)
	}
	w.scratch = append(reason, reasons[doubt][1]...)
	w.list = append(w.list, Warning{line, w.texts.String(w.scratch), doubt})
}

// AddCount is like Add for a reason that ends in a number.
func (w *Warnings) AddCount(doubt Doubt, line, count int) {
	w.given[doubt] = true
	w.scratch = strconv.AppendInt(append(w.scratch[:0], reasons[doubt][0]...), int64(count), 10)
	w.list = append(w.list, Warning{line, w.texts.String(w.scratch), doubt})
}

// CountHeader puts the numbers into the warnings that name --skip-rows, for a table that starts at line.
func (w *Warnings) CountHeader(line int) {
	for i, warning := range w.list {
		lines := line - 1
		if warning.Doubt == HeadingAsRow {
			lines = line
		} else if warning.Doubt != NumericHeader && warning.Doubt != StarsHeader {
			continue
		}
		at := strings.LastIndex(warning.Reason, skipRows) + len(skipRows) - len("N")
		w.scratch = append(w.scratch[:0], warning.Reason[:at]...)
		w.scratch = strconv.AppendInt(w.scratch, int64(lines), 10)
		w.scratch = append(w.scratch, warning.Reason[at+len("N"):]...)
		w.list[i].Reason = w.texts.String(w.scratch)
	}
}

// Has reports whether a warning of that kind was added.
func (w *Warnings) Has(doubt Doubt) bool { return w.given[doubt] }

// Drop takes back the warning of that kind.
func (w *Warnings) Drop(doubt Doubt) {
	w.list = slices.DeleteFunc(w.list, func(warning Warning) bool { return warning.Doubt == doubt })
}

// Sorted returns the warnings in the order of their lines. They are valid until Reset.
func (w *Warnings) Sorted() []Warning {
	slices.SortStableFunc(w.list, func(a, b Warning) int { return cmp.Compare(a.Line, b.Line) })
	return w.list
}
