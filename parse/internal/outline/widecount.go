package outline

import (
	"math"

	"github.com/collecth5/collect-h5/parse/internal/literal"
	"github.com/collecth5/collect-h5/parse/internal/profile"
	"github.com/collecth5/collect-h5/parse/internal/split"
)

// Count lines that are as wide as the rows do not disturb the reading of a
// plain table. A CountWatch notices them in its values, at no cost to speak of.

// A CountHint says that the first row of a table may be a count line.
type CountHint struct {
	Found bool
	// Striking says that the row differs so much from those below it that it
	// deserves a warning even if no blocks are found.
	Striking bool

	line    int  // of that row
	column  int  // of the count
	indexed bool // the first column numbers the rows of each block
}

// Column returns the column of the count.
func (h CountHint) Column() int { return h.column }

// watchedColumns is how many of the first columns may hold the count.
const watchedColumns = 8

type rowStart = [watchedColumns]float64

// A CountWatch looks at the rows of a table, as long as they may prove its first row a count line.
type CountWatch struct {
	cols, rows int
	nextRow    int // the next that is of interest for more than its first column
	hint       CountHint

	isDone bool

	first, second, third rowStart
	previous, before     rowStart // the two latest rows
	indexedRows          int      // after the first, that count up from 0 or 1
}

// Reset starts on a table of cols columns whose first row is at line.
func (w *CountWatch) Reset(cols, line int) {
	w.cols = cols
	w.rows = 0
	w.nextRow = 0
	w.indexedRows = 0
	w.isDone = false
	w.hint = CountHint{line: line}
}

// See takes the values of the next rows.
func (w *CountWatch) See(values []float64) {
	for len(values) > 0 && !w.isDone {
		rows := 1
		if w.rows < w.nextRow {
			rows = min(w.nextRow-w.rows, len(values)/w.cols)
		}
		if w.rows > 0 && w.indexedRows == w.rows-1 {
			w.followNumbering(values[:rows*w.cols])
		}
		if w.rows == w.nextRow {
			w.look(values[:w.cols])
		}
		w.rows += rows
		values = values[rows*w.cols:]
	}
}

// followNumbering counts the next rows, for as long as their first column goes on counting up from 0 or 1.
func (w *CountWatch) followNumbering(rows []float64) {
	start, count := w.second[0], w.indexedRows
	if w.rows == 1 {
		start = rows[0]
	}
	if start != 0 && start != 1 {
		return
	}
	for i := 0; i < len(rows) && rows[i] == start+float64(count); i += w.cols {
		count++
	}
	w.indexedRows = count
}

// look takes one of the first three rows, or one near where a second count line would stand.
func (w *CountWatch) look(values []float64) {
	var row rowStart
	copy(row[:], values)
	switch w.rows {
	case 0:
		w.first = row
	case 1:
		w.second = row
	case 2:
		w.third = row
	}
	for c := 0; w.rows > 3 && c < min(w.cols, watchedColumns) && !w.hint.Found; c++ {
		w.checkPrevious(c, &row)
	}
	w.before = w.previous
	w.previous = row

	w.nextRow = math.MaxInt
	for c, count := range w.first {
		if isCount(count) && w.rows < int(count)+3 && (w.rows < 2 || w.mayHoldCount(c)) {
			w.nextRow = min(w.nextRow, max(w.rows+1, int(count)-1))
		}
	}
	w.isDone = w.nextRow == math.MaxInt || w.hint.Found
	if w.rows < 2 {
		w.nextRow = w.rows + 1
	}
}

// mayHoldCount reports whether the first three rows leave open that column c has a count.
func (w *CountWatch) mayHoldCount(c int) bool {
	start := w.second[0]
	return start == 0 || start == 1 || w.hasFractions(c) && (start == 2 || areWhole(&w.first))
}

// checkPrevious asks whether the row before row is a second count line, with its count in column c.
func (w *CountWatch) checkPrevious(c int, row *rowStart) {
	count := w.first[c]
	agrees := count == float64(w.rows-2)
	offset := math.Abs(count - float64(w.rows-2))
	if !isCount(count) || offset > 1 || !isWhole(w.previous[c]) || w.previous[c] < 1 {
		return
	}
	isNumbered := agrees && w.indexedRows >= w.rows-2 && row[0] == w.second[0]
	// The first block may have lost or doubled a row, which must then be refused.
	isOffByOne := offset == 1 && math.Abs(count-1-w.before[0]) <= 1 && (row[0] == 0 || row[0] == 1)
	startsAgain := isNumbered || isOffByOne && w.hasFractions(c)

	// Runs that were appended to one file start with the same row.
	if w.first[0] == w.previous[0] && w.cols > 1 && (c > 0 || !agrees) {
		return
	}
	carriesOn := (w.previous[0]-w.before[0])*(row[0]-w.previous[0]) > 0 && (w.second[0]-w.first[0])*(w.third[0]-w.second[0]) > 0
	switch {
	case startsAgain && w.cols > 1:
		w.found(c, true)
	case agrees && w.hasFractions(c) && areWhole(&w.first) && areWhole(&w.previous) && !carriesOn:
		w.found(c, false)
	}
}

func (w *CountWatch) found(column int, indexed bool) {
	w.hint.Found = true
	w.hint.column = column
	w.hint.indexed = indexed
	w.hint.Striking = w.hasFractions(column) && (indexed || w.previous[column] == w.first[column])
}

func (w *CountWatch) hasFractions(c int) bool { return !isWhole(w.second[c]) || !isWhole(w.third[c]) }

// Hint returns what the watch has seen, once it has been given all rows. columns
// say how the table's numbers are spelled.
func (w *CountWatch) Hint(columns []profile.Column) CountHint {
	if !w.hint.Found && w.rows > 2 {
		w.checkSingleBlock(columns)
	}
	return w.hint
}

// checkSingleBlock asks whether the first row counts all the others, and is unlike them.
func (w *CountWatch) checkSingleBlock(columns []profile.Column) {
	rows := float64(w.rows - 1)
	isOutsideNumbering := w.indexedRows == w.rows-1 && w.first[0] > w.second[0] && isWhole(w.first[0])
	for c := min(w.cols, watchedColumns) - 1; c > 0 && isOutsideNumbering; c-- {
		if w.first[c] == rows && columns[c].Traits.Has(literal.Float) {
			w.hint = CountHint{Found: true, Striking: true, line: w.hint.line, column: c, indexed: true}
			return
		}
	}
	isShape := w.cols == 1 || w.cols == 2 && w.first[1] == 2
	followsTrend := (w.second[0]-w.first[0])*(w.third[0]-w.second[0]) > 0
	if w.first[0] == rows && isShape && !followsTrend && !isWhole(w.second[w.cols-1]) && !isWhole(w.third[w.cols-1]) {
		w.hint = CountHint{Found: true, Striking: true, line: w.hint.line}
	}
}

func isWhole(x float64) bool { return x == math.Trunc(x) }
func isCount(x float64) bool { return isWhole(x) && 2 <= x && x <= math.MaxInt32 }

func areWhole(row *rowStart) bool {
	for _, x := range row {
		if !isWhole(x) {
			return false
		}
	}
	return true
}

// hintedCount returns the count in the line just split, or -1.
func (s *scanner) hintedCount() int32 {
	fields := s.split.Fields
	if s.hint.column >= len(fields) {
		return -1
	}
	for i := range fields {
		if !s.hint.indexed && fields[i].Traits.Has(literal.Float) {
			return -1
		}
	}
	if f := &fields[s.hint.column]; f.Class == split.Finite {
		return countOf(f, nil)
	}
	return -1
}

// isWideCount reports whether the line just split, which starts a stretch, is a count line.
func (s *scanner) isWideCount() bool {
	if s.in.Line < s.hint.line || s.hintedCount() < 0 {
		return false
	}
	return s.in.Line == s.hint.line || len(s.stretches) > 1 && (!s.stretches[len(s.stretches)-2].is(wideCount) || s.count == 0)
}

// endsCountedRows reports whether the line just split ends the rows of a block, though it is as wide.
func (s *scanner) endsCountedRows() bool {
	return s.hintedCount() >= 0 && s.mayEndCountedRows(s.split.Fields[0].Value)
}

// mayEndCountedRows reports whether a count line is due, if the next line starts with first.
func (s *scanner) mayEndCountedRows(first float64) bool {
	r := s.current()
	return r.rows == int(s.count) || s.hint.indexed && first != r.last+1
}

// findWideCounts reads the text as the blocks that a CountWatch has suspected.
func (t *text) findWideCounts(hint CountHint) (r reading) {
	agreeing := 0
	for i := range t.stretches {
		c := &t.stretches[i]
		switch {
		case !c.is(wideCount) || c.counts[0] == 0:
		case i+1 == len(t.stretches) || !t.stretches[i+1].resembles(c):
			r.cutHeading = c.line()
		default:
			body := &t.stretches[i+1]
			r.tables = append(r.tables, table{heading: i, body: i + 1, count: int(c.counts[0]), countLine: c.line()})
			if body.rows == int(c.counts[0]) && (body.is(indexed) || !hint.indexed) {
				agreeing++
			}
		}
	}
	// Among whole numbers a few may agree by chance.
	isPlain := agreeing < 2 && !hint.Striking || 2*agreeing < len(r.tables) && !hint.Striking
	if isPlain {
		return reading{}
	}
	return r
}
