package render

import (
	"iter"
	"slices"

	"github.com/collecth5/collect-h5/internal/text/textformat"
)

// A style settles what a format leaves open, because finding it out would have
// slowed the parser down. The original's hash tells which style is right.
type style struct {
	plain     bool // ignore the format's numbers and gaps
	general   general
	scale     scale
	padding   padding
	signSpace bool // printf's space flag
}

// general says who printed the columns whose count of digits varies.
type general uint8

const (
	byPrintf   general = iota
	byPython           // the fewest digits, and 1.0 for 1
	byShortest         // the fewest digits
	byR                // whichever of the two notations is shorter
	byJulia            // as Python, but 1.0e6 for a million
)

// scale says how Fortran's G prints a value that needs an exponent.
type scale uint8

const (
	listDirected scale = iota // 1.23E-05
	scale0                    // 0.123E-04
	scale1                    // 1.234E-05, a digit more than without an exponent
)

// padding says on which side of a separator the spaces go when their count varies.
type padding uint8

const (
	padRight    padding = iota
	padLeft             // the field before it is aligned left
	padOverflow         // and some of its values are too long for it
)

// styles yields those that make a difference to this table, the likeliest first.
func (p *printer) styles() iter.Seq[style] {
	generals, scales, pads := []general{byPrintf}, []scale{listDirected}, []padding{padRight}
	notePadding := func(g *textformat.Gap) {
		if g.Text != "" && g.Left > 0 {
			pads = []padding{padLeft, padRight, padOverflow}
		}
	}
	notePadding(&p.format.End)
	for i := range p.format.Cells {
		cell := &p.format.Cells[i]
		notePadding(&cell.Gap)
		switch cell.Value.Verb {
		case textformat.General:
			generals = []general{byPrintf, byPython, byShortest, byR, byJulia}
			if cell.Value.Options&textformat.KeepZeros != 0 && len(scales) == 1 {
				scales = append(scales, scale0)
			}
		case textformat.FortranG:
			scales = []scale{listDirected, scale0, scale1}
		}
	}
	return func(yield func(style) bool) {
		for _, space := range []bool{false, true} {
			// By now a trial has seen the values.
			if space && !slices.Contains(p.negative, true) {
				return
			}
			for _, g := range generals {
				for _, s := range scales {
					for _, pad := range pads {
						if !yield(style{general: g, scale: s, padding: pad, signSpace: space}) {
							return
						}
					}
				}
			}
		}
	}
}
