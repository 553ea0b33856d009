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

// A Value is what the census remembers of one parameter of a table.
type Value struct {
	// Number is the value itself, or if HasText something that tells it from others.
	Number float64
	// HasText means that the parameter is text for some table of the kind.
	HasText bool
	// Text is the value, if the census happens to know it.
	Text string
}

// Params yields the parameters of a table, by name.
func (c *Census) Params(id ID) iter.Seq2[string, Value] {
	return func(yield func(string, Value) bool) {
		t := c.table(id)
		for i := range t.kind.parameters {
			p := &t.kind.parameters[i]
			v := Value{Number: p.value(t.place), HasText: p.hasText}
			if p.hasText && v.Number == numberOf(p.text) {
				v.Text = p.text
			}
			if v.Number != absent && !yield(p.name, v) {
				return
			}
		}
	}
}
