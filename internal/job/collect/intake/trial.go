package intake

import (
	"github.com/collecth5/collect-h5/internal/value/element"
	"github.com/collecth5/collect-h5/internal/value/precision"
)

// This file estimates what --precision text would save, so that users learn it before their sources are gone.

const (
	trialInputs = 4        // spread over all
	trialBytes  = 32 << 10 // of the values of each
)

// wantsTrial reports whether the text is among the few that are tried: the first of some inputs.
func (c *cutter) wantsTrial() bool {
	spacing := (len(c.inputs) + trialInputs - 1) / trialInputs
	return c.lane.input%spacing == 0 && c.lane.latest == nil && !c.Options.Rounds()
}

// tryTextPrecision compresses the first rows of the current table both ways.
func (c *cutter) tryTextPrecision(rows []byte) {
	w, it := c.worker, c.current
	it.Tried = true
	if !w.converter.From.Equal(element.Float64) || !w.converter.To.Equal(element.Float64) {
		return
	}
	rowSize := c.table.RowSize()
	count := min(len(rows)/rowSize, trialBytes/rowSize+1)
	w.values = append(w.values[:0], rows[:count*rowSize]...)
	exact := w.packer.CompressedSize(w.values, element.Float64.Size)
	precision.Text(c.table.Table, w.values)
	rounded := w.packer.CompressedSize(w.values, element.Float64.Size)
	it.TextSaving = int64(exact-rounded) * int64(c.height) / int64(count)
}
