package figure

import (
	"math"
	"slices"
)

type point struct{ x, y float64 }

var gap = point{math.NaN(), math.NaN()}

func (p point) isGap() bool { return math.IsNaN(p.x) }

// Curve takes the points of one column of one run, in bounded memory. When
// there are more than can be seen it keeps the extremes of each stretch of
// rows, so that no spike is lost.
type Curve struct {
	figure  *Figure
	points  []point // with a gap wherever the line breaks
	stretch int     // rows that are thinned together
	n       int     // rows in this stretch so far
	extreme [4]numbered
	valid   bool // the stretch has a point
	gapAt   int  // the stretch's first gap, or -1
}

type numbered struct {
	point
	n int
}

// Add appends a point. One that is not finite, or not positive on a logarithmic axis, leaves a gap.
func (c *Curve) Add(x, y float64) {
	p := numbered{point{x, y}, c.n}
	switch opt := &c.figure.options; {
	case math.IsNaN(x) || math.IsNaN(y) || math.IsInf(x, 0) || math.IsInf(y, 0):
		c.markGap()
	case opt.LogX && x <= 0 || opt.LogY && y <= 0:
		c.figure.notPositive++
		c.markGap()
	case !c.valid:
		c.extreme, c.valid = [4]numbered{p, p, p, p}, true
	default:
		e := &c.extreme
		for i, beyond := range [4]bool{x < e[0].x, x > e[1].x, y < e[2].y, y > e[3].y} {
			if beyond {
				e[i] = p
			}
		}
	}
	if c.n++; c.n == c.stretch {
		c.flush()
	}
}

func (c *Curve) markGap() {
	if c.gapAt < 0 {
		c.gapAt = c.n
	}
}

func (c *Curve) flush() {
	kept := make([]numbered, 0, 5)
	if c.valid {
		kept = append(kept, c.extreme[:]...)
	}
	if c.gapAt >= 0 {
		kept = append(kept, numbered{gap, c.gapAt})
	}
	slices.SortFunc(kept, func(a, b numbered) int { return a.n - b.n })
	for i, p := range kept {
		if i == 0 || p.n != kept[i-1].n {
			c.points = append(c.points, p.point)
		}
	}
	c.n, c.valid, c.gapAt = 0, false, -1
}
