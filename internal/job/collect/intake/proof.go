package intake

import (
	"io"

	"github.com/collecth5/collect-h5/internal/store/schema"
	"github.com/collecth5/collect-h5/internal/text/reprint"
	"github.com/collecth5/collect-h5/internal/value/cast"
	"github.com/collecth5/collect-h5/internal/value/element"
)

// proof shows that a table gives its source's text back, and finds the difference that it needs for that.
type proof struct {
	recording bool
	wide      element.Type // of the values as they will be read back
	err       error
}

// needsProof reports whether the table must be printed back, because the parser could not vouch for that.
func (c *cutter) needsProof() bool {
	converter := &c.worker.converter
	_, proven := reprint.Proven(c.table.Table)
	return !c.Target.LosesDigits && (!proven || !converter.To.Equal(converter.From))
}

// beginProof starts comparing with the original. It prints the table as a reader
// of the collection will see it, which may differ from what the parser saw.
func (c *cutter) beginProof(original io.Reader) {
	t := c.table
	stored := schema.Entry{
		Type: c.worker.converter.To, Rows: t.Rows, Cols: t.Cols, Source: &schema.Source{Format: t.Format},
		Header: t.Header, Footer: t.Footer, Columns: t.Columns, Notes: t.Notes,
	}
	table := stored.Table()
	c.proof = proof{recording: true, wide: schema.TypeOf(table)}
	c.worker.recorder.Begin(original, table)
}

// prove takes the next values, as they are stored.
func (c *cutter) prove(values []byte) {
	p, w := &c.proof, c.worker
	if !p.recording || p.err != nil {
		return
	}
	if !p.wide.Equal(w.converter.To) {
		w.values, _ = cast.Exact(w.values[:0], p.wide, w.converter.To, values) // Widening loses nothing.
		values = w.values
	}
	p.err = w.recorder.Rows(values)
}

// finishProof gives the outcome to the last table of the text.
func (c *cutter) finishProof(last *Item) {
	p := &c.proof
	if p.recording && p.err == nil {
		last.Table.Difference, p.err = c.worker.recorder.Finish()
	} else if !p.recording && !c.Target.LosesDigits {
		last.Table.Difference, _ = reprint.Proven(c.table.Table)
	}
	last.Inexact = p.err
	last.Table.Source.Exact = p.err == nil && !c.Target.LosesDigits
}
