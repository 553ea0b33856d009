package outline

import "github.com/collecth5/collect-h5/parse/internal/message"

// maxBounds is how many lines as wide as the rows a header may have, such as those of a box.
const maxBounds = 3

// judgeHeader reports whether the lines above the first heading can be header.
func (c *cutter) judgeHeader() bool {
	count := c.findHeaderCount()
	for i := range c.tables[0].heading {
		s := &c.stretches[i]
		switch {
		case s.line() <= c.skipRows:
		case s.is(crash):
			c.doubt(0, message.CrashHeader, s)
		case c.mayBeFirstRows(i, count):
			return false
		case (s.isNumeric() || s.resembles(c.body(0))) && !c.isExplained(i, count):
			c.doubt(0, message.NumericHeader, s)
		}
	}
	return true
}

// findHeaderCount returns the last stretch above the first table that holds the count of its rows, or -1.
func (c *cutter) findHeaderCount() int {
	rows := c.body(0).rows
	for i := c.tables[0].body - 1; i >= 0 && rows > 1; i-- {
		if s := &c.stretches[i]; s.isNumeric() && s.rows == 1 && s.floats == 0 && s.holds(rows) {
			return i
		}
	}
	return -1
}

// isExplained reports whether the numbers of stretch i have a reason to stand in
// the header. count is what findHeaderCount returns.
func (c *cutter) isExplained(i, count int) bool {
	s, body := &c.stretches[i], c.body(0)
	switch {
	case s.is(introduced | ordinals), !c.isLog && i <= count:
		return true
	case s.resembles(body):
		return false
	case c.isUsual(s), !c.isLog && count >= 0:
		return true
	}
	// One line is settings if it has names, or if a count shows that no row is missing.
	return s.rows == 1 && (s.is(named) || c.tables[0].count == body.rows)
}

// mayBeFirstRows reports whether stretch i is too much like rows to be header, even with a warning.
func (c *cutter) mayBeFirstRows(i, count int) bool {
	s := &c.stretches[i]
	touchesTable := i == c.tables[0].body-1 && i != count && s.is(tabular|numbersFirst)
	startsText := i == 0 && s.isNumeric() && s.rows > 1 && s.floats != 0
	switch {
	case touchesTable, startsText, c.isTooLong(s):
		return true
	case !s.resembles(c.body(0)):
		return false
	}
	areSettings := s.is(named) && s.rows == 1
	return s.rows > maxBounds || !areSettings && !c.isExplained(i, count) && !c.isBounds(i)
}

// isBounds reports whether stretch i stands between a lone count and the names of the only table.
func (c *cutter) isBounds(i int) bool {
	count := c.loneCount()
	return len(c.tables) == 1 && count != nil && count.start.Line < c.stretches[i].start.Line && c.body(0).is(surelyNamed)
}

// judgeHeading looks for rows, and for messages, between the count of table i and its rows.
func (c *cutter) judgeHeading(i int) {
	t := c.tables[i]
	for j := t.heading + 1; j < t.body; j++ {
		s := &c.stretches[j]
		isAsInFirst := i > 0 && c.inHeader[s.form()]
		isDamagedRow := j == t.body-1 && s.is(numbersFirst) && s.width > 1
		switch {
		case s.is(crash):
			c.doubt(i, message.CrashHeader, s)
		case s.isNumeric() && (i > 0 && !isAsInFirst || s.rows > maxLooseRows), isDamagedRow && len(c.tables) == 1:
			c.doubt(i, message.LooseNumbers, s)
		}
	}
}
