package outline

import (
	"cmp"
	"maps"
	"slices"
)

// maxHeading is how many lines may lie between a count and the rows that it counts.
const maxHeading = 16

// A countPlace says where the headings of a text hold the count of their rows.
type countPlace struct {
	template hash
	index    int // of stretch.counts
	distance int // in lines, to the first row
}

// findCounted reads the text as blocks whose headings say how many rows follow.
func (t *text) findCounted() (r reading) {
	at, found := t.findCountPlace()
	if !found {
		return r
	}
	agreeing := 0
	isBare, isAlone := false, false
	for i := 0; i < len(t.stretches); i++ {
		c := &t.stretches[i]
		count := int(c.counts[at.index])
		if c.template != at.template || count <= 0 || !c.mayBeCount() {
			continue
		}
		firstRow := c.start.Line + at.distance
		if firstRow >= t.end.Line && len(r.tables) > 0 && r.cutHeading == 0 {
			r.cutHeading = c.line()
		}
		body := t.stretchAt(i, firstRow)
		if body < 0 {
			continue
		}
		r.tables = append(r.tables, table{heading: i, body: body, count: count, countLine: c.line()})
		if t.stretches[body].rows == count {
			agreeing++
		}
		isBare = c.isNumeric()
		isAlone = isBare && c.width == 1
		i = body
	}

	// Few counts may agree by chance, unless they stand alone in their lines.
	isLikely := agreeing > 1 || isAlone && (at.distance > 1 || len(r.tables) > 1) || isBare && len(r.tables) > 1
	if !isLikely || 2*agreeing < len(r.tables) {
		return reading{}
	}
	r.isSure = agreeing > 1 && isBare && r.tables[0].count > 1
	return r
}

// stretchAt returns the stretch after the one at from that starts after so many
// lines and has a number, or -1.
func (t *text) stretchAt(from, line int) int {
	for i := from + 1; i < len(t.stretches) && t.stretches[i].start.Line <= line; i++ {
		if s := &t.stretches[i]; s.start.Line == line && s.is(hasValues) {
			return i
		}
	}
	return -1
}

// findCountPlace returns the place whose counts account for the most values.
func (t *text) findCountPlace() (best countPlace, found bool) {
	votes := map[countPlace]int{}
	for i := range t.stretches {
		body := &t.stretches[i]
		for j := i - 1; j >= 0 && body.is(tabular); j-- {
			c := &t.stretches[j]
			distance := body.start.Line - c.start.Line
			if distance > maxHeading {
				break
			}
			for index, count := range c.counts {
				if int(count) == body.rows && c.mayCount(body) && !t.recursBefore(j, i) {
					votes[countPlace{c.template, index, distance}] += body.values()
				}
			}
		}
	}
	if len(votes) == 0 {
		return best, false
	}
	best = slices.MaxFunc(slices.Collect(maps.Keys(votes)), func(a, b countPlace) int {
		return cmp.Or(cmp.Compare(votes[a], votes[b]), cmp.Compare(b.distance, a.distance),
			cmp.Compare(a.index, b.index), cmp.Compare(a.template, b.template))
	})

	// A heading may have as many lines of bounds as its block has rows.
	for further := best; further.distance < best.distance+maxHeading; further.distance++ {
		if 4*votes[further] > votes[best] && further.distance > best.distance {
			return further, true
		}
	}
	return best, true
}

// recursBefore reports whether a line like stretch i stands between it and stretch end.
func (t *text) recursBefore(i, end int) bool {
	for j := i + 1; j < end; j++ {
		if t.stretches[j].form() == t.stretches[i].form() {
			return true
		}
	}
	return false
}

// mayBeCount reports whether s could hold a count. The title below a lone count may be a number too.
func (s *stretch) mayBeCount() bool {
	return !s.is(complaint) && (s.rows == 1 || s.rows == 2 && s.width == 1)
}

// mayCount reports whether s could hold the count of the rows of body. Too many
// lines hold a 1, and a damaged row is much like the others.
func (s *stretch) mayCount(body *stretch) bool {
	isAlone := s.isNumeric() && s.width == 1
	isDamagedRow := s.is(numbersFirst) && s.width == body.width && s.end.Line == body.start.Line
	return s.mayBeCount() && !isDamagedRow && (body.rows > 1 || isAlone && body.width > 1)
}
