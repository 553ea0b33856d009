package table

import (
	"cmp"
	"encoding/binary"
	"math"
	"slices"

	"github.com/collecth5/collect-h5/internal/view"
	"github.com/collecth5/collect-h5/parse"
)

// extremes have the type of their column, so that integers keep their digits.
type extremes struct{ least, greatest view.Cell }

// add takes the rows at hand. A NaN wins, as in numpy.
func (e *extremes) add(r *reader, v *value) {
	var field *view.Field
	if v.output == nil {
		field = r.layout.ordered[v.field]
	}
	var least, greatest view.Cell
	switch {
	case field != nil && field.Kind == parse.Int64:
		least, greatest = integerExtremes[int64](r.block, field)
	case field != nil && field.Kind == parse.Uint64:
		least, greatest = integerExtremes[uint64](r.block, field)
	case field != nil:
		least, greatest = floatExtremes(r.block, field)
	default:
		values := r.floats(v, 0)
		least, greatest = view.FloatCell(slices.Min(values)), view.FloatCell(slices.Max(values))
	}
	if !e.least.Present || beats(least, e.least, -1) {
		e.least = least
	}
	if !e.greatest.Present || beats(greatest, e.greatest, +1) {
		e.greatest = greatest
	}
}

// beats reports whether a lies beyond b in a direction, or is NaN.
func beats(a, b view.Cell, direction int) bool {
	order := cmp.Compare(a.Float(), b.Float())
	switch {
	case math.IsNaN(a.Float()) || math.IsNaN(b.Float()):
		return math.IsNaN(a.Float())
	case order == 0 && a.Kind != parse.Float64 && b.Kind != parse.Float64:
		order = cmp.Compare(int64(a.Bits-b.Bits), 0) // They are too close for a float64 to tell.
	}
	return order == direction
}

func floatExtremes(block *view.Block, field *view.Field) (least, greatest view.Cell) {
	low, high := math.Inf(1), math.Inf(-1)
	rows, stride := block.At(0)[field.Offset:], block.Stride()
	for i := range block.Count {
		x := math.Float64frombits(binary.LittleEndian.Uint64(rows[i*stride:]))
		if low <= x && x <= high {
			continue
		}
		if x < low || math.IsNaN(x) {
			low = x
		}
		if x > high || math.IsNaN(x) {
			high = x
		}
	}
	return view.FloatCell(low), view.FloatCell(high)
}

func integerExtremes[T int64 | uint64](block *view.Block, field *view.Field) (least, greatest view.Cell) {
	least = field.Cell(block.At(0))
	low, high := T(least.Bits), T(least.Bits)
	for i := range block.Count {
		n := T(binary.LittleEndian.Uint64(block.At(i)[field.Offset:]))
		low = min(low, n)
		high = max(high, n)
	}
	greatest = least
	least.Bits = uint64(low)
	greatest.Bits = uint64(high)
	return least, greatest
}
