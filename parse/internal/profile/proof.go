package profile

import (
	"bytes"
	"cmp"
	"math/bits"

	"github.com/collecth5/collect-h5/internal/text/textformat"
	"github.com/collecth5/collect-h5/parse/internal/literal"
	"github.com/collecth5/collect-h5/parse/internal/split"
)

// The proof shows that render.Print gives a text back, without printing it.
//
// A format is known only after the last row, so no row can be compared with it.
// Instead each column keeps the union of its quirks and the extremes of its
// measures, and the proof shows that every field and gap within those is one
// that the format prints. A wrong "yes" loses data and a wrong "no" only time,
// so whatever is rare gets a "no".

// Disprove notes that the text holds something that no format prints back.
func (p *Profile) Disprove() { p.disproved = true }

// Disproved reports whether Disprove was called for this table.
func (p *Profile) Disproved() bool { return p.disproved }

// A Proof says how package render is known to print a text back. The zero value says nothing.
type Proof struct {
	Canonical bool   // it does in the zero style
	Style     string // or else in this one
}

// prove finds a style in which f prints the text back.
func (p *Profile) prove(f *textformat.Format, storage Storage) Proof {
	if !p.printsAllButGeneral(f, storage) {
		return Proof{}
	}
	if p.everyGeneral(f, printsAsPrintf) {
		return Proof{Canonical: true}
	}
	for _, language := range languages {
		if !p.NotShortest && p.everyGeneral(f, language.prints) {
			return Proof{Style: language.style}
		}
	}
	return Proof{}
}

// printsAllButGeneral checks all that is the same in every style.
func (p *Profile) printsAllButGeneral(f *textformat.Format, storage Storage) bool {
	const recoded = textformat.Latin1 | textformat.UTF16LE | textformat.UTF16BE
	if p.disproved || p.In.MixedEnds || f.Flags&recoded != 0 {
		return false
	}
	c := 0
	before := &textformat.Value{}
	for i := range f.Spans {
		span := &f.Spans[i]
		for range span.Count {
			if !p.printsColumn(c, &span.Value, storage) || !p.printsGap(c, &span.Gap, before, &span.Value) {
				return false
			}
			before = &span.Value
			c++
		}
	}
	return p.printsGap(c, &f.End, before, &textformat.Value{})
}

// printsAsItStands reports whether a field that is no number is printed as it
// was read, with no quote added or doubled.
func (p *Profile) printsAsItStands(text []byte, quoted bool) bool {
	separator := cmp.Or(p.Dialect.Separator, ' ')
	return bytes.IndexByte(text, '"') < 0 && (quoted || bytes.IndexByte(text, separator) < 0)
}

// printsColumn reports whether v spells each number of column c as the text does.
func (p *Profile) printsColumn(c int, v *textformat.Value, storage Storage) bool {
	t, q := p.Columns[c].Traits, p.Columns[c].Quirks
	if p.Roles[c] == split.Textual || !p.Columns[c].hasNumbers() {
		return true // texts and words were checked one by one
	}
	asIntegers := storage == AsIntegers || storage == AsRecords && !t.Has(literal.Float)
	if asIntegers && q.Has(literal.MinusZero) || q.Has(literal.NotOwnDigits) {
		return false
	}
	if v.Complex != "" && (t.Has(literal.Padded) || v.Options&textformat.Plus != 0) {
		return false // The measures and the traits do not tell these for each part.
	}
	if t.Has(literal.Padded) && !p.printsPadding(c, v) {
		return false
	}
	return printsStart(v, t, q) && printsExponents(v, t, q) && printsDigits(v, t, q)
}

// printsPadding reports whether the numbers with leading zeros are just as long as v makes them.
func (p *Profile) printsPadding(c int, v *textformat.Value) bool {
	s := &p.Layout.Spacings[c]
	isSimple := v.Verb != textformat.General && v.Verb != textformat.FortranG && !p.Columns[c].Traits.Has(literal.BarePoint)
	return isSimple && s.most(PaddedSize) <= v.Width && s.least(NumberSize) >= v.Width
}

// printsStart checks the signs, and the zeros before the decimal mark.
func printsStart(v *textformat.Value, t literal.Traits, q literal.Quirks) bool {
	printsPlus := v.Options&textformat.Plus != 0
	switch {
	case printsPlus && t.Has(literal.Unsigned), !printsPlus && q.Has(literal.PlusSign):
		return false
	case v.Options&textformat.NoZero != 0:
		return !q.Has(literal.ZeroFirst | literal.MinusZeroFirst)
	case v.Options&textformat.NoZeroMinus != 0:
		return !q.Has(literal.PointFirst | literal.MinusZeroFirst)
	}
	return !q.Has(literal.PointFirst | literal.MinusPointFirst)
}

// printsExponents checks the letters, signs and lengths of the exponents.
func printsExponents(v *textformat.Value, t literal.Traits, q literal.Quirks) bool {
	letters := t & (literal.LowerE | literal.UpperE | literal.LowerD | literal.UpperD)
	switch {
	case q.Has(literal.OddExponent),
		bits.OnesCount64(uint64(letters)) > 1,
		t.Has(literal.NoLetter) && (q.Has(literal.LetterBefore100) || t.Has(literal.LowerE)),
		t.Has(literal.BareExp) && q.Has(literal.ExpPlus):
		return false
	}
	switch v.ExpDigits {
	case 1:
		return !q.Has(literal.ExpPadded2 | literal.ExpPadded3)
	case 3:
		return !t.Has(literal.Exp1 | literal.Exp2)
	}
	return !t.Has(literal.Exp1) && !q.Has(literal.ExpPadded3)
}

// printsDigits checks the count of digits, the place of the mark, and the
// choice between the notations with and without an exponent.
func printsDigits(v *textformat.Value, t literal.Traits, q literal.Quirks) bool {
	switch v.Verb {
	case textformat.Integer:
		return true
	case textformat.Fixed: // the verb says that all fractions are equally long
		return !t.Has(literal.NoMark)
	case textformat.Exponent:
		if v.Options&textformat.Scale0 != 0 {
			return !q.Has(literal.NotScale0)
		}
		return !q.Has(literal.NotScale1) && (v.Digits > 0 || !t.Has(literal.AnyMark))
	case textformat.FortranG:
		return hasAllDigits(v.Digits, t, q) && !q.Has(literal.BelowTenth|literal.NotScale1) && !q.HasExponentIn(-1, v.Digits)
	}
	return v.Digits > 0 && !q.Has(literal.Tiny|literal.NotScale1) // the rest depends on the style
}

// hasAllDigits reports whether every number has a mark and so many significant digits.
func hasAllDigits(digits int, t literal.Traits, q literal.Quirks) bool {
	fewest, most := t.Digits()
	return digits > 1 && fewest == digits && most == digits && !t.Has(literal.NoMark) && q.ZerosHaveFraction(digits-1)
}
