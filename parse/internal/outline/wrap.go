package outline

import (
	"cmp"
	"slices"

	"github.com/collecth5/collect-h5/parse/internal/lines"
	"github.com/collecth5/collect-h5/parse/internal/split"
)

const (
	// MaxWrap is the limit on the lines of one row.
	MaxWrap = 10_000

	// minCycles is how often widths must repeat to show that rows wrap.
	minCycles = 3
)

// A Wrap says how the rows of a table run over several lines.
type Wrap struct {
	Start   lines.Position // of the first row
	Dialect split.Dialect
	Widths  []int // the fields in each line of the first row

	// Repeats says that the next rows have the same widths, so that all must.
	Repeats bool
	// Skipped is a line of numbers above the first row, or 0.
	Skipped int
}

// A part is a line that could belong to a row.
type part struct {
	at      lines.Position
	dialect split.Dialect
	width   int
	census  split.Census
	counts  [maxCounts]int32
	first   float64
}

// FindWrap looks at the head of the text for rows of so many lines each. If that
// is 0, their widths must show a cycle. It leaves the reader at no particular line.
func (f *Finder) FindWrap(skipRows, linesPerRow int) (Wrap, bool) {
	parts, firstLine := f.readParts(skipRows)
	skip, period := findCycle(parts, linesPerRow)
	w := Wrap{Repeats: period > 0}
	if linesPerRow > 0 && period == 0 {
		period = linesPerRow
	}
	if period == 0 || len(parts) == 0 || linesPerRow == 0 && areBlocks(parts[skip:], period) {
		return w, false
	}
	row := parts[skip:min(skip+period, len(parts))]
	w.Start = row[0].at
	if firstLine <= w.Start.Line {
		w.Skipped = firstLine
	}
	w.Dialect = slices.MaxFunc(row, func(a, b part) int { return a.width - b.width }).dialect
	w.Widths = make([]int, period)
	for i, p := range row {
		w.Widths[i] = p.width
	}
	return w, true
}

// readParts returns the longest series of such lines in the head of the
// text, and the number of the first such line in any series.
func (f *Finder) readParts(skipRows int) (_ []part, firstLine int) {
	var longest, current []part
	for len(current) <= minCycles*MaxWrap+maxLooseRows && f.In.Offset <= lines.MaxKept {
		at := f.In.Position
		line, ok := f.In.Next()
		if !ok {
			break
		}
		if f.In.Line <= skipRows || f.Split.IsAside(line) {
			continue
		}
		dialect, census := f.Detector.ChooseDialect(line)
		if couldBeRow(census) {
			firstLine = cmp.Or(firstLine, f.In.Line)
			current = append(current, part{at, dialect, PartWidth(f.Split), census, countsOf(f.Split), f.Split.Fields[0].Value})
			continue
		}
		if len(current) > maxLooseRows || len(current) > 1 && current[0].census.Floats && current[0].census.Words == 0 {
			break // These are no header, so what ends them is a footer or damage.
		}
		if len(current) > len(longest) {
			longest, current = current, longest
		}
		current = current[:0]
	}
	if len(current) > len(longest) {
		return current, firstLine
	}
	return longest, firstLine
}

// PartWidth returns the count of fields in the line just split, which may end with a separator.
func PartWidth(s *split.Splitter) int {
	if n := len(s.Fields); n > 1 && s.Fields[n-1].IsEmpty() {
		return n - 1
	}
	return len(s.Fields)
}

// findCycle returns after how many parts their widths start to repeat, and with
// what period, which must be the wanted one unless that is 0. It returns 0, 0 if they do not.
func findCycle(parts []part, wanted int) (skip, period int) {
	longest := 0
	for s := 0; s < min(len(parts), maxLooseRows+1); s++ {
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
func repeatingLength(parts []part, period int) int {
	n := period
	for n < len(parts) && parts[n].width == parts[n-period].width {
		n++
	}
	if n < 2*period && n != len(parts) || n > len(parts) {
		return 0
	}
	return n
}

// shortestPeriod returns the longest start of parts whose widths go through a
// cycle often enough, by the prefix function of Knuth, Morris and Pratt.
func shortestPeriod(parts []part) (period, length int) {
	border := make([]int, len(parts))
	for i := 1; i < len(parts); i++ {
		k := border[i-1]
		for k > 0 && parts[i].width != parts[k].width {
			k = border[k-1]
		}
		if parts[i].width == parts[k].width {
			k++
		}
		border[i] = k
		if p := i + 1 - k; p > 1 && i+1 >= minCycles*p {
			period, length = p, i+1
		}
	}
	return period, length
}

// isCountAbove reports whether the first of parts is whole numbers where the
// later rows have fractions, and leaving it out makes the rows come out even.
func isCountAbove(parts []part, period int) bool {
	return len(parts) > period && len(parts)%period == 1 && !parts[0].census.Floats && parts[period].census.Floats
}

// canBeHeader reports whether the skipped lines are too few, or too unlike row, to be a damaged row.
func canBeHeader(skipped, row []part) bool {
	hasFloats := func(p part) bool { return p.census.Floats && p.census.Words == 0 }
	return len(skipped) < min(len(row), 3) || !slices.ContainsFunc(skipped, hasFloats) && slices.ContainsFunc(row, hasFloats)
}

// areBlocks reports whether each cycle is rather a table under a heading: its
// equally wide lines are numbered or labelled, or a line above them counts them.
func areBlocks(parts []part, period int) bool {
	for start := 1; start <= period; start++ {
		rows := 1
		for rows < period && parts[start+rows].width == parts[start].width {
			rows++
		}
		if parts[start-1].width != parts[start].width && isBlock(parts, start, rows) && isBlock(parts, start+period, rows) {
			return true
		}
	}
	return false
}

func isBlock(parts []part, start, rows int) bool {
	body := parts[start:min(start+rows, len(parts))]
	isIndexed := rows > 1 && (body[0].first == 0 || body[0].first == 1)
	isLabelled := rows > 1
	for i, p := range body {
		isIndexed = isIndexed && p.first == body[0].first+float64(i)
		isLabelled = isLabelled && p.census.Words > 0
	}
	isCounted := slices.ContainsFunc(parts[max(start-2, 0):start], func(p part) bool {
		return slices.Contains(p.counts[:], int32(rows)) && (rows > 1 || p.width == 1)
	})
	return isIndexed || isLabelled || isCounted
}
