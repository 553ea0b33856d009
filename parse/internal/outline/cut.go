package outline

import (
	"fmt"
	"slices"

	"github.com/collecth5/collect-h5/parse/internal/message"
)

const (
	// maxLooseRows is how many like lines of numbers may stand outside the tables.
	maxLooseRows = 8

	// nearStretches is how many lines below a table a line of numbers is still one of its rows.
	nearStretches = 3
)

// A cutter turns a reading into blocks. It judges all that the reading leaves
// outside its tables, so that no row passes for header or footer in silence.
type cutter struct {
	*text
	reading
	blocks  []Block
	damaged bool // some block will be refused

	inHeader map[form]bool // what stands above the first table
	inFooter map[form]bool // and below the last
	recurs   map[form]int  // below how many tables it stands
}

// cut returns a cutter that has done its work. It has no blocks if r does not account for the text.
func (t *text) cut(r reading) cutter {
	r.tables = slices.DeleteFunc(r.tables, func(table table) bool { return t.stretches[table.body].line() <= t.skipRows })
	c := cutter{text: t, reading: r}
	if len(r.tables) == 0 {
		return c
	}
	c.takeStock()
	c.blocks = make([]Block, len(r.tables))
	if !c.judgeHeader() {
		return cutter{}
	}
	for i := range c.tables {
		c.place(i)
		c.judgeHeading(i)
		c.judgeBelow(i)
		c.judgeLength(i)
	}
	return c
}

func (c *cutter) body(i int) *stretch { return &c.stretches[c.tables[i].body] }

func (c *cutter) isLast(i int) bool { return i == len(c.tables)-1 }

// below returns the stretches between table i and the heading of the next.
func (c *cutter) below(i int) []stretch {
	if c.isLast(i) {
		return c.stretches[c.tables[i].body+1:]
	}
	return c.stretches[c.tables[i].body+1 : c.tables[i+1].heading]
}

func (c *cutter) takeStock() {
	c.inHeader, c.inFooter, c.recurs = map[form]bool{}, map[form]bool{}, map[form]int{}
	for _, s := range c.stretches[:c.tables[0].body] {
		c.inHeader[s.form()] = true
	}
	lastBelow := map[form]int{}
	for i := range c.tables {
		for _, s := range c.below(i) {
			if last, seen := lastBelow[s.form()]; !seen || last < i {
				c.recurs[s.form()]++
				lastBelow[s.form()] = i
			}
			if c.isLast(i) {
				c.inFooter[s.form()] = true
			}
		}
	}
}

// isUsual reports whether s, which stands outside the tables, belongs to every block.
func (c *cutter) isUsual(s *stretch) bool {
	if len(c.tables) < 2 || s.is(complaint) || c.isLog && s.isNumeric() {
		return false
	}
	times := c.recurs[s.form()]
	if c.inHeader[s.form()] {
		times++
	}
	return times >= len(c.tables) || times >= 3 && times >= len(c.tables)-1
}

// closes reports whether s, which stands between two tables, belongs to the upper one.
func (c *cutter) closes(s *stretch) bool {
	return s.is(closing) || c.inFooter[s.form()] && !c.inHeader[s.form()]
}

// judgeHeader reports whether the lines above the first heading can be header.
func (c *cutter) judgeHeader() bool {
	first, body := c.tables[0], c.body(0)
	header := c.stretches[:first.heading]
	countAt := -1 // the last line above the first heading that holds the count of the rows
	for i := range c.stretches[:first.body] {
		if s := &c.stretches[i]; s.isNumeric() && s.rows == 1 && s.floats == 0 && body.rows > 1 && s.holds(body.rows) {
			countAt = i
		}
	}
	for i := range header {
		s := &header[i]
		isPlain := s.is(introduced|ordinals) || c.isUsual(s) && !s.resembles(body) || !c.isLog && (i <= countAt || countAt >= 0 && !s.resembles(body))
		isPlain = isPlain || first.count == body.rows && s.rows == 1 && !s.resembles(body)
		mayBeRows := s.resembles(body) && (s.rows > 3 || !isPlain && !c.isBounds(i) && !(s.is(named) && s.rows == 1))
		touchesRows := i == first.body-1 && (s.is(tabular) || s.is(numbersFirst)) && i != countAt
		startsText := i == 0 && s.isNumeric() && s.rows > 1 && s.floats != 0
		switch {
		case s.line() <= c.skipRows:
		case s.is(crash):
			c.doubt(0, message.CrashHeader, s)
		case c.isTooLong(s), mayBeRows, touchesRows, startsText:
			return false
		case (s.isNumeric() || s.resembles(body)) && !isPlain && !(s.is(named) && s.rows == 1 && !s.resembles(body)):
			c.doubt(0, message.NumericHeader, s)
		}
	}
	return true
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

// isTooLong reports whether s has too many rows to be left outside the tables.
func (c *cutter) isTooLong(s *stretch) bool {
	if s.rows <= maxLooseRows || s.isNumeric() {
		return s.rows > maxLooseRows
	}
	// A log may list settings or timings at length.
	values := 0
	for i := 0; i < len(c.tables) && values < s.values(); i++ {
		values += c.body(i).values()
	}
	return !c.isLog || values < s.values() && s.rows > 4*maxLooseRows
}

func (c *cutter) doubt(block int, kind message.Doubt, about *stretch) {
	b := &c.blocks[block]
	if !slices.ContainsFunc(b.Doubts, func(d Doubt) bool { return d.Kind == kind }) {
		b.Doubts = append(b.Doubts, Doubt{kind, about.line()})
	}
}

// place says where block i lies, and how its rows are cut.
func (c *cutter) place(i int) {
	b, body, below := &c.blocks[i], c.body(i), c.below(i)
	if i > 0 {
		b.Top = c.blocks[i-1].End
		b.IsSibling = c.tables[i].count > 0 || !c.isLog && !c.stretches[c.tables[i].body-1].is(closing)
	}
	b.FirstRow = body.start
	b.RowsEnd = body.end
	b.End = body.end
	for j := range below {
		if c.closes(&below[j]) {
			b.End = below[j].end
		}
	}
	if c.isLast(i) {
		b.End = c.end
		b.IsLast = true
	}

	// If the first row is the damaged one, the refusal should name it.
	model := body
	if body.rows == 1 && len(below) > 0 && below[0].is(tabular) && below[0].rows > 1 {
		model = &below[0]
	}
	b.Dialect = model.dialect
	b.Fields = int(model.width)
	b.OpenEnd = model.is(openEnd)
}

// judgeBelow looks for rows, and for messages, between table i and the next.
func (c *cutter) judgeBelow(i int) {
	b, below := &c.blocks[i], c.below(i)
	for j := range below {
		s := &below[j]
		owner := i
		if s.start.Line >= b.End.Line {
			owner = i + 1
		}
		switch {
		case c.isUsual(s) && s.rows <= maxLooseRows && (!s.resembles(c.body(i)) || c.tables[i].count > 0) && !c.outweighs(s, i):
		case c.isStrayRow(i, j), s.is(crash) && j < nearStretches && !c.isLast(i):
			c.damaged = true
			b.RowsEnd = s.end
			b.End = c.endBefore(i + 1)
			return
		case s.is(crash) && c.isLast(i):
			c.doubt(i, message.Footer, s)
		case s.is(crash), s.is(complaint) && !c.isLog:
			c.doubt(owner, message.CrashHeader, s)
		case s.isNumeric() && !s.is(introduced), j == 0 && c.mayBeRow(s, c.body(i)):
			c.doubt(owner, message.LooseNumbers, s)
		}
	}
	if c.isLast(i) && len(below) > 0 && !c.endsAsUsual(i) {
		c.doubt(i, message.Footer, &below[0])
	}
}

// outweighs reports whether s, which stands below table i, is more of a table than that.
func (c *cutter) outweighs(s *stretch, i int) bool {
	return s.isNumeric() && s.rows > 1 && c.body(i).rows == 1
}

// endBefore returns where the heading of table i starts, or else the end of the text.
func (c *cutter) endBefore(i int) Place {
	if i == len(c.tables) {
		return c.end
	}
	return c.stretches[c.tables[i].heading].start
}

// isStrayRow reports whether stretch j below table i was meant as rows of it.
func (c *cutter) isStrayRow(i, j int) bool {
	body, s := c.body(i), &c.below(i)[j]
	isComplete := c.tables[i].count == body.rows
	switch {
	case c.isTooLong(s), s.isNumeric() && s.is(named) && s.rows > 1:
		return true
	case s.is(introduced) && j > 0 && (s.rows == 1 || !s.resembles(body)), s.is(named) && s.rows == 1 && !s.resembles(body):
		return false
	case s.resembles(body):
		hasOtherFractions := s.floats&^body.floats != 0
		return j <= nearStretches || s.rows > 1 || !hasOtherFractions && s.isNumeric()
	case isComplete:
		return s.isNumeric() && (s.rows > 1 || s.is(named))
	case j == 0:
		return s.isNumeric() || s.is(numbersFirst) || s.is(tabular) && (s.width == body.width || body.is(hasWords))
	}
	return s.isNumeric() && j < nearStretches
}

// mayBeRow reports whether a line of text could be what is left of a row of body.
func (c *cutter) mayBeRow(s, body *stretch) bool {
	return s.is(hasValues) && max(s.width-body.width, body.width-s.width) <= 1 && c.recurs[s.form()] < 2
}

// endsAsUsual reports whether the last table is followed by the same line as the one before it.
func (c *cutter) endsAsUsual(last int) bool {
	below := c.below(last)
	if len(below) == 0 || last == 0 || len(c.below(last-1)) == 0 {
		return false
	}
	s := &below[0]
	return !s.is(complaint) && (c.isLog || c.closes(s)) && s.template == c.below(last - 1)[0].template
}

// judgeLength compares the rows of table i with its count, or else with the other tables.
func (c *cutter) judgeLength(i int) {
	t, body, b := c.tables[i], c.body(i), &c.blocks[i]
	refuse := func(line int, short bool, format string, args ...any) {
		b.Fault = &message.Refusal{Line: line, Reason: fmt.Sprintf(format, args...)}
		b.IsShort = short
	}
	switch {
	case t.count > 0 && t.count != body.rows:
		refuse(body.end.Line, c.isLast(i) && body.rows < t.count,
			"the block that ends here has %d rows, but line %d says %d", body.rows, t.countLine, t.count)
	case c.isLast(i) && c.cutHeading > 0:
		refuse(c.cutHeading, true, "the file ends in the heading of a block")
	case i > 0 && !c.isLog && body.width == c.body(i-1).width && body.is(hasWords) != c.body(i-1).is(hasWords):
		refuse(body.line(), false, "this block has a word where the one above has a number, or the reverse")
	case t.count > 0:
	case c.isLast(i) && i > 0 && !body.is(named) && body.rows == 1 && body.width < c.body(i-1).width:
		refuse(body.line(), false, "short row: the block above has %d columns, this row %d", c.body(i-1).width, body.width)
	case len(c.tables) == 1 && len(c.below(i)) == 0 && c.loneCount() != nil:
		count := c.loneCount()
		refuse(body.end.Line, true, "the block that ends here has %d rows, but line %d says %d", body.rows, count.line(), count.counts[0])
	case c.isLast(i) && !c.endsAsUsual(i) && c.isShorterThanOthers(i):
		if i > 1 {
			refuse(body.end.Line, true, "the last block has %d rows, and each one before it %d", body.rows, c.body(0).rows)
		}
		b.IsUneven = !c.isLog
	case !c.isLog && !c.isLast(i) && len(c.tables) > 2 && b.End == b.RowsEnd && c.isShorterThanOthers(i):
		b.IsUneven = true
	}
}

// loneCount returns the last number that stands alone in a line close above the
// first table, if the table has fewer rows than that.
func (c *cutter) loneCount() *stretch {
	body := c.body(0)
	for i := c.tables[0].body - 1; i >= 0 && body.start.Line-c.stretches[i].start.Line <= maxHeading; i-- {
		if s := &c.stretches[i]; s.isNumeric() && s.values() == 1 {
			if int(s.counts[0]) > body.rows {
				return s
			}
			break
		}
	}
	return nil
}

// isShorterThanOthers reports whether all tables but table i have one shape, and it has fewer such rows.
func (c *cutter) isShorterThanOthers(i int) bool {
	if len(c.tables) < 2 {
		return false
	}
	body, model := c.body(i), c.body((i+1)%len(c.tables))
	if body.rows >= model.rows {
		return false
	}
	// Going outwards from i stops soon wherever lengths vary.
	for step := 1; step < len(c.tables); step++ {
		if other := c.body((i + step) % len(c.tables)); other.rows != model.rows || other.width != body.width {
			return false
		}
	}
	return true
}
