package profile

import (
	"strings"

	"github.com/collecth5/collect-h5/internal/text/textformat"
	"github.com/collecth5/collect-h5/parse/internal/literal"
)

// printsGap reports whether g gives each gap before column c as the text has
// it. Their cores were compared one by one.
func (p *Profile) printsGap(c int, g *textformat.Gap, before, after *textformat.Value) bool {
	s := &p.Layout.Spacings[c]
	if s.isEmpty() {
		return true
	}
	if before.Verb == textformat.FortranG || after.Verb == textformat.FortranG {
		return len(p.Layout.Core(c)) == 0 && p.printsGapOfG(c, g, before, after)
	}
	// No gap is narrower than g makes it, as its bounds are the least of their
	// measures. None is wider if one bound is also the greatest.
	hasWidth := s.isRightAligned(g) || s.most(WithBefore) <= g.Left || s.most(WithBoth) <= g.Both
	return hasWidth && placesCore(s, g) && (after.Verb != textformat.String || p.enclosesText(c, g))
}

// placesCore reports whether the spaces of each gap lie around its core as g puts them.
func placesCore(s *Spacing, g *textformat.Gap) bool {
	left, _, right := cutSpaces(g.Text)
	switch {
	case g.Left == 0:
		return s.isAlways(SpacesBefore, left)
	case g.Right == 0:
		return s.isAlways(SpacesAfter, right)
	}
	return left == 0 && s.isAlways(SpacesBefore, 0)
}

// enclosesText reports whether the gap g holds the opening quote of the texts
// in column c, if any of them has one.
func (p *Profile) enclosesText(c int, g *textformat.Gap) bool {
	return !p.Columns[c].quoted || strings.HasSuffix(g.Text, `"`)
}

// printsGapOfG is printsGap beside a column that has Fortran's G. It shows that
// the fields, with the blanks that G adds to them, end at even steps.
func (p *Profile) printsGapOfG(c int, g *textformat.Gap, before, after *textformat.Value) bool {
	blanks := after.Padding()
	if before.Verb == textformat.FortranG {
		blanks = before.Padding()
	}
	var measure Measure
	switch blanks {
	case 4:
		measure = StepOfG4
	case 5:
		measure = StepOfG5
	default:
		return false
	}
	extraBefore, okBefore := p.blanksInVain(c-1, before, blanks)
	extraAfter, okAfter := p.blanksInVain(c, after, blanks)
	s := &p.Layout.Spacings[c]
	if c == len(p.Columns) {
		return okBefore && s.isAlways(measure, g.Min)
	}
	hasRoomForBlanks := before.Verb != textformat.FortranG || s.least(GapAfterG5) >= 0
	return okBefore && okAfter && hasRoomForBlanks && s.isAlways(measure, g.Right+extraAfter-extraBefore)
}

// blanksInVain returns how many blanks the measures for G have added to each
// field of column c that v does not print. It fails unless that is one number.
func (p *Profile) blanksInVain(c int, v *textformat.Value, blanks int) (extra int, ok bool) {
	switch {
	case c < 0 || c == len(p.Columns) || v.Complex != "":
		return 0, true
	case v.Verb == textformat.FortranG:
		return 0, v.Padding() == blanks
	case v.Verb == textformat.String:
		return 0, false
	}
	column := &p.Columns[c]
	if !column.Traits.Has(literal.Fixed) {
		return 0, true
	}
	return blanks, !column.Traits.Has(literal.AnyExponent) && !column.hasWords()
}
