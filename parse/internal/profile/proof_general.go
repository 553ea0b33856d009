package profile

import (
	"github.com/collecth5/collect-h5/internal/text/textformat"
	"github.com/collecth5/collect-h5/parse/internal/literal"
)

// A column whose count of digits varies may come from printf's %g, or from a
// language that prints the fewest digits that read back. The format line is the
// same for all of them, and a style of package render tells them apart.

// everyGeneral reports whether prints holds for each such column that has a number.
func (p *Profile) everyGeneral(f *textformat.Format, prints func(*textformat.Value, literal.Traits, literal.Quirks) bool) bool {
	columns := p.Columns
	for i := range f.Spans {
		span := &f.Spans[i]
		for _, c := range columns[:span.Count] {
			if span.Value.Verb == textformat.General && c.hasNumbers() && !prints(&span.Value, c.Traits, c.Quirks) {
				return false
			}
		}
		columns = columns[span.Count:]
	}
	return true
}

func printsAsPrintf(v *textformat.Value, t literal.Traits, q literal.Quirks) bool {
	switch {
	case q.HasExponentIn(-4, v.Digits):
		return false
	case v.Options&textformat.KeepZeros != 0:
		return hasAllDigits(v.Digits, t, q)
	}
	return !q.Has(literal.TrailingZero) && droppedOnlyZeros(v.Digits, t, q)
}

// droppedOnlyZeros reports whether the values of the shorter numbers end in
// zeros when they are printed with so many digits.
func droppedOnlyZeros(digits int, t literal.Traits, q literal.Quirks) bool {
	switch {
	case q.Has(literal.Subnormal):
		return false
	case digits <= literal.SafeDigits:
		return true
	case digits == 16:
		return !q.Has(literal.NotOwn16)
	case digits == 17:
		return !q.Has(literal.NotOwn17)
	}
	fewest, _ := t.Digits()
	return fewest == digits
}

// A language prints the fewest digits that read back, and has its own rules for the rest.
type language struct {
	style         string
	firstExponent int            // the least positive one that it prints
	neverTraits   literal.Traits // that none of its numbers has
	neverQuirks   literal.Quirks // likewise
}

var languages = [...]language{
	{style: textformat.Python, firstExponent: 16, neverQuirks: literal.BareWhole | literal.SpareZero | literal.PointZeroExp},
	{style: textformat.Shortest, firstExponent: 21, neverQuirks: literal.TrailingZero},
	{style: textformat.Julia, firstExponent: 6, neverQuirks: literal.Million | literal.SpareZero, neverTraits: literal.NoMark},
}

// prints reports whether l prints a column whose long floats are known to be the shortest.
// Up to literal.SafeDigits digits, a number without zeros at its end always is.
func (l language) prints(v *textformat.Value, t literal.Traits, q literal.Quirks) bool {
	isLong := v.Digits > literal.SafeDigits
	mayHaveLongIntegers := isLong && q.Has(literal.BareWhole) && q.Has(literal.Million) // their digits were not checked
	switch {
	case t.Has(l.neverTraits), q.Has(l.neverQuirks | literal.Subnormal), q.HasExponentIn(-4, l.firstExponent), mayHaveLongIntegers:
		return false
	case v.Options&textformat.KeepZeros != 0:
		return hasAllDigits(v.Digits, t, q) && (!isLong || !q.Has(literal.TrailingZero))
	}
	return true
}
