package outline

import (
	"slices"

	"github.com/collecth5/collect-h5/parse/internal/lines"
	"github.com/collecth5/collect-h5/parse/internal/split"
)

const (
	// MaxWrap is the limit on the lines of one row.
	MaxWrap = 10_000

	// minCycles is how often widths must repeat to show that rows wrap.
	minCycles = 3

	// quickStretches is how many stretches a quick look takes.
	quickStretches = 16

	// maxParts is how many lines are searched for a cycle.
	maxParts = minCycles*MaxWrap + MaxLooseRows
)

// A Wrap says how the rows of a table run over several lines.
type Wrap struct {
	HeaderLines int
	Dialect     split.Dialect
	Widths      []int // the fields in each line of the first row

	// Repeats says that the next rows have the same widths, so that all must.
	Repeats bool
	// IsGuess says that a longer look may find a longer cycle.
	IsGuess bool
	// Skipped is a line of numbers above the first row, or 0.
	Skipped int
}

// FindWrap looks at the head of the text for rows of so many lines each. If that
// is 0, their widths must show a cycle. With isQuick it looks at few lines, which
// shows most cycles. It leaves the reader at no particular line.
func (f *Finder) FindWrap(skipRows, linesPerRow int, isQuick bool) (Wrap, bool) {
	s := &f.scanner
	s.start(forWrap, skipRows, CountHint{})
	for top := 0; s.in.Offset <= lines.MaxKept; {
		// The row reader will come to whatever fails here.
		if s.next() != nil || s.hasEnded {
			break
		}
		if n := len(s.stretches); n > 0 && !s.isOpen {
			if isNoHeader(s.stretches[min(top, n-1) : n-1]) {
				break
			}
			top = n
		} else if isQuick && n-top > quickStretches {
			w, found := f.findWrap(linesPerRow)
			if w.IsGuess = found && w.Skipped == 0; w.IsGuess {
				return w, true
			}
			isQuick = false
		} else if n > top && s.end.Line-s.stretches[top].start.Line > 2*maxParts {
			break
		}
	}
	return f.findWrap(linesPerRow)
}

// findWrap looks for wrapped rows among the stretches that were scanned last.
func (f *Finder) findWrap(linesPerRow int) (Wrap, bool) {
	t := &f.scanner.text
	f.parts = t.appendParts(f.parts[:0])
	parts := f.parts
	skip, period := findCycle(parts, linesPerRow)
	w := Wrap{Repeats: period > 0}
	if period == 0 {
		period = linesPerRow
	}
	if period == 0 || len(parts) == 0 || linesPerRow == 0 && areBlocks(parts[skip:], period) {
		return w, false
	}
	row := parts[skip:min(skip+period, len(parts))]
	w.HeaderLines = row[0].start.Line + skip - slices.Index(parts, row[0])
	first := slices.IndexFunc(t.stretches, func(s stretch) bool { return s.is(tabular) })
	if line := t.stretches[first].line(); line <= w.HeaderLines {
		w.Skipped = line
	}
	w.Dialect = slices.MaxFunc(row, func(a, b *stretch) int { return a.partWidth() - b.partWidth() }).dialect
	w.Widths = make([]int, period)
	for i, p := range row {
		w.Widths[i] = p.partWidth()
	}
	return w, true
}

// appendParts finds the first stretches without text between them that cannot be
// header, or else the longest. For each of their lines it appends its stretch.
func (t *text) appendParts(parts []*stretch) []*stretch {
	var longest []stretch
	top := 0
	for i := 0; i <= len(t.stretches); i++ {
		if i < len(t.stretches) && t.stretches[i].is(tabular) && t.stretches[i].line() > t.skipRows {
			continue
		}
		run := t.stretches[top:i]
		if countRows(run) > countRows(longest) {
			longest = run
		}
		if isNoHeader(run) {
			break
		}
		top = i + 1
	}
	for i := range longest {
		for range min(longest[i].rows, maxParts-len(parts)) {
			parts = append(parts, &longest[i])
		}
	}
	return parts
}

func countRows(run []stretch) (rows int) {
	for i := range run {
		rows += run[i].rows
	}
	return rows
}

// isNoHeader reports whether text that follows these stretches is a footer, or damage.
func isNoHeader(run []stretch) bool {
	rows := countRows(run)
	return rows > MaxLooseRows || rows > 1 && hasOnlyFloats(&run[0])
}

func hasOnlyFloats(s *stretch) bool { return s.isNumeric() && s.floats != 0 }

// PartWidth returns the count of fields in the line just split, which may end with a separator.
func PartWidth(s *split.Splitter) int {
	if n := len(s.Fields); n > 1 && s.Fields[n-1].IsEmpty() {
		return n - 1
	}
	return len(s.Fields)
}

// findCycle returns after how many parts their widths start to repeat, and with
// what period, which must be the wanted one unless that is 0. It returns 0, 0 if they do not.
func findCycle(parts []*stretch, wanted int) (skip, period int) {
	if wanted == 0 && len(parts) > 0 && parts[min(MaxLooseRows, len(parts)-1)] == parts[len(parts)-1] && len(parts) > 2*MaxLooseRows {
		return 0, 0 // Nearly all are equally wide.
	}
	longest := 0
	for s := 0; s <= MaxLooseRows && len(parts)-s > longest; s++ {
		if s > 0 && parts[s] == parts[s-1] && parts[s].hasGaps() {
			continue // The number of this line is not known.
		}
		p, length := wanted, 0
		if wanted == 0 {
			p, length = shortestPeriod(parts[s:])
		} else {
			length = repeatingLength(parts[s:], wanted)
		}
		// A count may happen to be as wide as the last line of a row.
		startsWithCount := length > 0 && isCountAbove(parts[s:], p)
		if length > longest && !startsWithCount && canBeHeader(parts[:s], parts[s:][:p]) {
			skip, period, longest = s, p, length
		}
	}
	return skip, period
}

// repeatingLength returns how many of parts repeat with period, or 0 if not even two rows do.
func repeatingLength(parts []*stretch, period int) int {
	n := period
	for n < len(parts) && parts[n].partWidth() == parts[n-period].partWidth() {
		n++
	}
	if n < 2*period && n != len(parts) || n > len(parts) {
		return 0
	}
	return n
}

// shortestPeriod returns the longest start of parts whose widths go through a
// cycle often enough, by the prefix function of Knuth, Morris and Pratt.
func shortestPeriod(parts []*stretch) (period, length int) {
	border := make([]int32, len(parts))
	for i := 1; i < len(parts); i++ {
		width := parts[i].partWidth()
		k := border[i-1]
		for k > 0 && width != parts[k].partWidth() {
			k = border[k-1]
		}
		if width == parts[k].partWidth() {
			k++
		}
		border[i] = k
		if p := i + 1 - int(k); p > 1 && i+1 >= minCycles*p {
			period, length = p, i+1
		}
	}
	return period, length
}

// isCountAbove reports whether the first of parts is whole numbers where the
// later rows have fractions, and leaving it out makes the rows come out even.
func isCountAbove(parts []*stretch, period int) bool {
	return len(parts) > period && len(parts)%period == 1 && parts[0].floats == 0 && parts[period].floats != 0
}

// canBeHeader reports whether the skipped lines are too few, or too unlike row, to be a damaged row.
func canBeHeader(skipped, row []*stretch) bool {
	return len(skipped) < min(len(row), 3) || !slices.ContainsFunc(skipped, hasOnlyFloats) && slices.ContainsFunc(row, hasOnlyFloats)
}

// areBlocks reports whether each cycle is rather a table under a heading: its
// equally wide lines are numbered or labelled, or a line above them counts them.
func areBlocks(parts []*stretch, period int) bool {
	isBlock := func(start int) bool {
		body := parts[start]
		isCounted := slices.ContainsFunc(parts[max(start-2, 0):start], func(s *stretch) bool {
			return s.holds(body.rows) && (body.rows > 1 || s.width == 1)
		})
		return body.width != parts[start-1].width && (isCounted || body.rows > 1 && body.is(indexed|hasWords))
	}
	for start := 1; start <= period; start++ {
		if isBlock(start) && isBlock(start+period) {
			return true
		}
	}
	return false
}
