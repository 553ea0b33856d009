package profile

import (
	"github.com/collecth5/collect-h5/parse/internal/literal"
	"github.com/collecth5/collect-h5/parse/internal/message"
	"github.com/collecth5/collect-h5/parse/internal/split"
)

// notePrecision sets p.Precise if one of the fields of the next row is long.
//
// Only then can a column turn out to be printed with %.17g, under which even a
// short number need not come back: 0.1 does not. So short numbers are checked
// for that from then on, and in the first row, whose values tend to be round.
func (p *Profile) notePrecision(fields []split.Field) {
	if p.Precise {
		return
	}
	for i := range fields {
		if fields[i].Digits > literal.SafeDigits {
			p.Precise = true
		}
	}
	if !p.Precise || p.Rows <= 1 {
		return
	}
	for i := range p.Columns {
		if c := &p.Columns[i]; c.Traits.Has(literal.Float) {
			c.Quirks |= literal.NotOwn16 | literal.NotOwn17 // for all that is known
		}
	}
}

// A Scrutiny says which numbers of a column CheckDigits has a use for, besides
// those that are not the digits of their float64.
type Scrutiny int

// The scrutinies.
const (
	NoOthers Scrutiny = iota
	NotOwn16          // those that are not once zeros fill them up to 16 digits
	NotOwn17          // up to 17
	AllNumbers
)

// Scrutiny returns that of column c.
func (p *Profile) Scrutiny(c int) Scrutiny {
	q := p.Columns[c].Quirks
	switch {
	case q.Has(literal.NotOwnDigits):
		return AllNumbers
	case !p.Precise && p.Rows > 0, q.Has(literal.TrailingZero | literal.NotOwn16):
		return NoOthers
	case q.Has(literal.NotOwn17):
		return NotOwn16
	}
	return NotOwn17
}

// CheckDigits gives column c the quirks that depend on all the digits of n,
// which was scanned from text in line.
func (p *Profile) CheckDigits(c int, n *literal.Number, text []byte, line int) {
	column := &p.Columns[c]
	isFloat := n.Traits.Has(literal.Float) // an integer is stored exactly, or not at all
	if isFloat && !n.IsSafe() && !column.Quirks.Has(literal.NotOwnDigits) && !n.PrintsAs(text, int(n.Digits)) {
		column.Quirks |= literal.NotOwnDigits
		p.rememberFirstNumber(c)
	}
	if isFloat && n.Digits > literal.SafeDigits && !p.NotShortest {
		p.NotShortest = !n.IsShortest(text)
	}
	if n.IsSubnormal() {
		column.Quirks |= literal.Subnormal
	}
	switch scrutiny := p.Scrutiny(c); {
	case scrutiny == AllNumbers:
		if p.merges.add(c, n.Value, text) {
			p.Warnings.Add(message.MergedNumbers, line, text)
		}
	case scrutiny == NoOthers, !isFloat:
	case n.Digits < 16 && !n.PrintsAs(text, 16):
		column.Quirks |= literal.NotOwn16 | literal.NotOwn17
	case n.Digits < 17 && scrutiny == NotOwn17 && !n.PrintsAs(text, 17):
		column.Quirks |= literal.NotOwn17
	}
}

// rememberFirstNumber shows the merge finder the top of column c, which is the
// only number above that is still at hand.
func (p *Profile) rememberFirstNumber(c int) {
	if p.Rows == 0 {
		return
	}
	bounds := p.Layout.FirstFields[c]
	text := p.Layout.First[bounds.Start:bounds.End]
	var n literal.Number
	if n.Scan(text, literal.AnyMark) == len(text) {
		p.merges.add(c, n.Value, text)
	}
}

// ZerosMayMatter reports whether a column of integers has leading zeros that do
// not merely fill a field, as in 0011, 011 and 11. Such numbers are codes.
func (p *Profile) ZerosMayMatter() bool {
	for c := range p.Columns {
		t := p.Columns[c].Traits
		if !t.Has(literal.Padded) || t.Has(literal.AnyMark|literal.AnyExponent) {
			continue
		}
		s := &p.Layout.Spacings[c]
		excess := s.most(PaddedSize) - s.least(NumberSize)
		if t.Has(literal.Negative) { // some formats do not count the sign
			excess--
		}
		if excess > 0 {
			return true
		}
	}
	return false
}
