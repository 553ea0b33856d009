package outline

import (
	"slices"

	"github.com/collecth5/collect-h5/parse/internal/message"
)

const (
	// MaxLooseRows is how many like lines of numbers may stand outside the tables.
	MaxLooseRows = 8

	// nearStretches is how many lines below a table a line of numbers is still one of its rows.
	nearStretches = 3
)

// A cutter turns a reading into blocks. It checks all that the reading leaves
// outside its tables, so that no row passes for header or footer in silence.
type cutter struct {
	*text
	reading
	blocks  []Block
	damaged bool // some block will be refused

	headerCount int // the last stretch above the first table that holds the count of its rows, or -1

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
	c.countForms()
	c.headerCount = c.findHeaderCount()
	h := header{text: t, body: r.tables[0].body, end: r.tables[0].heading, blocks: &c}
	if h.findRows() != h.body {
		return cutter{}
	}
	c.blocks = make([]Block, len(r.tables))
	c.blocks[0].Doubts = h.doubts
	for i := range c.tables {
		c.place(i)
		c.checkHeading(i)
		c.checkBelow(i)
		c.checkLength(i)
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

func (c *cutter) countForms() {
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

// isTooLong reports whether s has too many rows to be left outside the tables.
func (c *cutter) isTooLong(s *stretch) bool {
	if s.rows <= MaxLooseRows || s.isNumeric() {
		return s.rows > MaxLooseRows
	}
	// A log may list settings or timings at length.
	values := 0
	for i := 0; i < len(c.tables) && values < s.values(); i++ {
		values += c.body(i).values()
	}
	return !c.isLog || values < s.values() && s.rows > 4*MaxLooseRows
}

func (c *cutter) doubt(block int, kind message.Doubt, about *stretch) {
	c.blocks[block].Doubts = withDoubt(c.blocks[block].Doubts, kind, about.line())
}

// findHeaderCount returns the value for headerCount.
func (c *cutter) findHeaderCount() int {
	rows := c.body(0).rows
	for i := c.tables[0].body - 1; i >= 0 && rows > 1; i-- {
		if s := &c.stretches[i]; s.isNumeric() && s.rows == 1 && s.floats == 0 && s.holds(rows) {
			return i
		}
	}
	return -1
}

// place says where block i lies, and how its rows are cut.
func (c *cutter) place(i int) {
	b, body, below := &c.blocks[i], c.body(i), c.below(i)
	if i > 0 {
		b.Top = c.blocks[i-1].End
		b.IsSibling = c.tables[i].count > 0 || !c.isLog && !body.is(opened) && !c.stretches[c.tables[i].body-1].is(closing)
	}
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
	b.Rows = model.asRows()
	b.FirstRow = body.start
}

// checkHeading looks for rows, and for messages, between the count of table i and its rows.
func (c *cutter) checkHeading(i int) {
	t := c.tables[i]
	for j := t.heading + 1; j < t.body; j++ {
		s := &c.stretches[j]
		isAsInFirst := i > 0 && c.inHeader[s.form()]
		isDamagedRow := j == t.body-1 && s.is(numbersFirst) && s.width > 1
		switch {
		case s.is(crash):
			c.doubt(i, message.CrashHeader, s)
		case s.isNumeric() && (i > 0 && !isAsInFirst || s.rows > MaxLooseRows), isDamagedRow && len(c.tables) == 1:
			c.doubt(i, message.LooseNumbers, s)
		}
	}
}

// checkBelow looks for rows, and for messages, between table i and the next.
func (c *cutter) checkBelow(i int) {
	b, below := &c.blocks[i], c.below(i)
	for j := range below {
		s := &below[j]
		owner := i
		if s.start.Line >= b.End.Line {
			owner = i + 1
		}
		switch {
		case c.isUsual(s) && s.rows <= MaxLooseRows && (!s.resembles(c.body(i)) || c.tables[i].count > 0) && !c.outweighs(s, i):
		case c.isStrayRow(i, j), s.is(crash) && j < nearStretches && !c.isLast(i):
			c.damaged = true
			b.RowsEnd = s.end
			b.End = c.endBefore(i + 1)
			return
		case s.is(crash) && c.isLast(i): // Every last table's footer is searched for that.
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
	return s.is(hasValues) && distance(s.width, body.width) <= 1 && c.recurs[s.form()] < 2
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
