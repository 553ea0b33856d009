package outline

import (
	"fmt"

	"github.com/collecth5/collect-h5/parse/internal/message"
)

// checkLength compares the rows of table i with its count, or else with the other tables.
func (c *cutter) checkLength(i int) {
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
	case body.is(opened):
		if len(c.below(i)) == 0 {
			refuse(body.end.Line, true, "the bracket above line %d is not closed", body.line())
			b.IsOpen = true
		}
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
