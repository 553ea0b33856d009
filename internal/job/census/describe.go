package census

import (
	"iter"

	"github.com/collecth5/collect-h5/internal/store/schema"
)

// Table returns what was noted of a table.
func (c *Census) Table(id ID) Table {
	t := c.table(id)
	return Table{Kind: t.kind.name, Inner: t.inner, Shape: schema.Shape{Rows: t.ownRows, Cols: t.shape.Cols}, Marked: t.marked}
}

// Params yields the parameters of a table, by name. Of a parameter that is text in
// some table of the kind only the latest text is remembered. Its other values are [Forgotten].
func (c *Census) Params(id ID) iter.Seq2[string, any] {
	return func(yield func(string, any) bool) {
		t := c.table(id)
		for i := range t.kind.parameters {
			p := &t.kind.parameters[i]
			if number := p.value(t.place); number != absent && !yield(p.name, p.describe(number)) {
				return
			}
		}
	}
}

func (p *parameter) describe(number float64) any {
	switch {
	case !p.hasText:
		return number
	case number == numberOf(p.text):
		return p.text
	}
	return Forgotten
}

// Forgotten stands for a value that is not remembered.
const Forgotten = "…"
