package render

import (
	"iter"

	"github.com/collecth5/collect-h5/internal/text/textformat"
)

// choices holds the values of each part of a Style that make a difference to a
// format. The first of each is the default.
type choices struct {
	generals []general
	scales   []scale
	paddings []padding
}

func choicesFor(format *textformat.Format) choices {
	c := choices{[]general{byPrintf}, []scale{listDirected}, []padding{padLeft}}
	considerGap := func(g *textformat.Gap) {
		if g.Text != "" && g.Left > 0 {
			c.paddings = []padding{padLeft, padRight, padOverflow}
		}
	}
	considerGap(&format.End)
	for i := range format.Spans {
		span := &format.Spans[i]
		considerGap(&span.Gap)
		switch span.Value.Verb {
		case textformat.General:
			c.generals = []general{byPrintf, byPython, byShortest, byR, byJulia}
			if span.Value.Options&textformat.KeepZeros != 0 && len(c.scales) == 1 {
				c.scales = append(c.scales, scale0)
			}
		case textformat.FortranG:
			c.scales = []scale{listDirected, scale0, scale1}
		}
	}
	return c
}

// all returns every combination, starting with the zero Style.
func (c choices) all() []Style {
	var styles []Style
	for _, general := range c.generals {
		for _, scale := range c.scales {
			for _, padding := range c.paddings {
				styles = append(styles, Style{general: general, scale: scale, padding: padding})
			}
		}
	}
	return styles
}

// OtherStyles yields every Style but the zero one that may print the last table
// differently, the likeliest first. The caller must print that table with p in
// each, since that is how p learns which columns have negative values.
func (p *Printer) OtherStyles() iter.Seq[Style] {
	styles := choicesFor(p.format).all()
	return func(yield func(Style) bool) {
		negative := p.negativeColumns()
		for _, style := range styles[1:] {
			if !yield(style) {
				return
			}
			// A printing may have been given up early, and seen fewer.
			if seen := p.negativeColumns(); len(seen) > len(negative) {
				negative = seen
			}
		}
		if len(negative) == 0 {
			return
		}
		for _, style := range styles {
			style.spaced = negative
			if !yield(style) {
				return
			}
		}
	}
}

// BestStyle returns the Style for which cost is lowest, and stops looking at one
// that costs nothing. cost must print one and the same table with p.
//
// It settles one part of the Style after the other, so it needs ten trials at most.
func (p *Printer) BestStyle(cost func(Style) (int, error)) (Style, error) {
	var best Style
	lowest, err := cost(best)
	if err != nil || lowest == 0 {
		return best, err
	}
	for _, change := range p.changes() {
		style := best
		change(&style)
		trial, err := cost(style)
		if err != nil || trial == 0 {
			return style, err
		}
		if trial < lowest {
			best = style
			lowest = trial
		}
	}
	return best, nil
}

// changes returns each way to change one part of the zero Style that may matter
// to the last table.
func (p *Printer) changes() []func(*Style) {
	var changes []func(*Style)
	c := choicesFor(p.format)
	for _, general := range c.generals[1:] {
		changes = append(changes, func(s *Style) { s.general = general })
	}
	for _, scale := range c.scales[1:] {
		changes = append(changes, func(s *Style) { s.scale = scale })
	}
	for _, padding := range c.paddings[1:] {
		changes = append(changes, func(s *Style) { s.padding = padding })
	}
	if negative := p.negativeColumns(); len(negative) > 0 {
		changes = append(changes, func(s *Style) { s.spaced = negative })
	}
	return changes
}

// negativeColumns lists the columns in which a minus was printed.
func (p *Printer) negativeColumns() []int {
	var negative []int
	for i := range p.columns {
		if p.columns[i].minuses > 0 {
			negative = append(negative, i)
		}
	}
	return negative
}
