package vector

import (
	"math"
	"math/bits"

	"github.com/collecth5/collect-h5/parse/internal/literal"
	"github.com/collecth5/collect-h5/parse/internal/profile"
)

// convertLong fills values, of which count belong to segments and the others to no segment.
func (r *Reader) convertLong(values []float64, count int) {
	b := &r.block
	if len(b.scrutiny) == 0 {
		for _, part := range r.plan.parts {
			b.scrutiny = append(b.scrutiny, scrutinyFactors[r.Profile.Scrutiny(part.column)])
		}
	}
	b.scrutiny = repeatRows(b.scrutiny, len(values))
	b.doubts = sized(b.doubts, len(values)/groupSize)
	r.kernels.convertLong(b, r.catalog, values, !r.Profile.NotShortest)
	r.settleDoubts(values[:count])
}

// scrutinyFactors turn the filled tolerance of a shape into the distance from
// its value beyond which the profile wants to see a number.
var scrutinyFactors = [...]float64{
	profile.NoOthers:   math.Inf(1),
	profile.NotOwn16:   1e-16,
	profile.NotOwn17:   1e-17,
	profile.AllNumbers: -1,
}

// settleDoubts reads the segments that convertLong doubts as the plain path does.
func (r *Reader) settleDoubts(values []float64) {
	for group, doubts := range r.block.doubts {
		for ; doubts != 0; doubts &= doubts - 1 {
			i := group*groupSize + bits.TrailingZeros32(doubts)
			if i >= len(values) || !r.settle(i, values) {
				continue
			}
			// The doubts were made for less than the profile wants from here on.
			for rest := i + 1; rest < len(values); rest++ {
				r.settle(rest, values)
			}
			return
		}
	}
}

// settle sets the value of segment i, and shows its number to the profile. It
// reports whether that has made the profile want numbers that are not in doubt.
func (r *Reader) settle(i int, values []float64) (wantsMore bool) {
	b, p := &r.block, r.Profile
	s := r.catalog.shapeAt(b.shapes[i])
	if s.isWord {
		values[i] = s.divisor
		return false
	}
	field := b.field(i, s)
	row, part := i/len(r.plan.parts), r.plan.parts[i%len(r.plan.parts)]
	c := part.column
	if part.content == longIntegers {
		whole := literal.Int64Of(field)
		values[i] = math.Copysign(float64(whole), s.divisor)
		r.Sink.SetWhole(i, uint64(whole))
		if !literal.FitsFloat(uint64(max(whole, -whole))) {
			p.Columns[c].Traits |= literal.Inexact
		}
		return false
	}
	var n literal.Number
	n.Scan(field, literal.AnyMark)
	if s.negated {
		n.Value = -n.Value
	}
	values[i] = n.Value

	before := p.Scrutiny(c)
	p.CheckDigits(c, &n, field, r.In.Line+(row+1)*r.plan.grammar.lines)
	after := p.Scrutiny(c)
	if after != before {
		b.forgetScrutiny()
	}
	return after > before
}

// forgetScrutiny makes the next block ask the profile anew.
func (b *block) forgetScrutiny() { b.scrutiny = b.scrutiny[:0] }
