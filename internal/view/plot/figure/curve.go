package figure

import (
	"iter"
	"math"
	"slices"
)

// A Point has an Error in Y if that is positive and finite.
type Point struct{ X, Y, Error float64 }

// gap stands where a line breaks.
var gap = Point{X: math.NaN(), Y: math.NaN()}

func (p Point) isGap() bool { return math.IsNaN(p.X) }

func isFinite(x float64) bool { return math.Abs(x) <= math.MaxFloat64 }

// A Curve takes the points of one column of one series, in bounded memory. When
// there are more than can be seen it keeps the extremes of each stretch of them, so
// that no spike is lost.
type Curve struct {
	figure        *Figure
	points        []Point
	stretchLength int
	stretch       stretch
}

// A stretch is some consecutive points that are thinned together.
type stretch struct {
	count                    int
	hasPoint                 bool
	left, right, bottom, top numbered // its extremes
	hasGap                   bool
	firstGap                 int
}

// keptOfStretch is how many extremes a stretch has.
const keptOfStretch = 4

// A numbered point knows its place in its stretch.
type numbered struct {
	Point
	place int
}

// newCurve returns a curve that keeps about budget of so many points.
func newCurve(f *Figure, points, budget int) *Curve {
	c := &Curve{figure: f, stretchLength: 1}
	if points > budget {
		c.stretchLength = (keptOfStretch*points + budget - 1) / budget
	}
	return c
}

// Add appends a point. One that is not finite, or not positive on a logarithmic axis, leaves a gap.
func (c *Curve) Add(p Point) {
	if !isFinite(p.Error) {
		p.Error = 0
	}
	switch f := c.figure; {
	case !isFinite(p.X) || !isFinite(p.Y):
		f.notFinite++
		c.stretch.addGap()
	case f.options.LogX && p.X <= 0 || f.options.LogY && p.Y <= 0:
		f.notPositive++
		c.stretch.addGap()
	default:
		c.stretch.addPoint(p)
	}
	if c.stretch.count == c.stretchLength {
		c.flush()
	}
}

func (s *stretch) addGap() {
	if !s.hasGap {
		s.hasGap = true
		s.firstGap = s.count
	}
	s.count++
}

func (s *stretch) addPoint(p Point) {
	next := numbered{p, s.count}
	isFirst := !s.hasPoint
	if isFirst || p.X < s.left.X {
		s.left = next
	}
	if isFirst || p.X > s.right.X {
		s.right = next
	}
	if isFirst || p.Y < s.bottom.Y {
		s.bottom = next
	}
	if isFirst || p.Y > s.top.Y {
		s.top = next
	}
	s.hasPoint = true
	s.count++
}

// flush ends the stretch, and keeps its extremes and its first gap in their order.
func (c *Curve) flush() {
	s := &c.stretch
	kept := make([]numbered, 0, keptOfStretch+1)
	if s.hasPoint {
		kept = append(kept, s.left, s.right, s.bottom, s.top)
	}
	if s.hasGap {
		kept = append(kept, numbered{gap, s.firstGap})
	}
	slices.SortFunc(kept, func(a, b numbered) int { return a.place - b.place })
	for i, p := range kept {
		if i == 0 || p.place != kept[i-1].place {
			c.points = append(c.points, p.Point)
		}
	}
	c.stretch = stretch{}
}

// segments yields the runs of points between gaps.
func (c *Curve) segments() iter.Seq[[]Point] {
	return func(yield func([]Point) bool) {
		for points := c.points; len(points) > 0; {
			n := slices.IndexFunc(points, Point.isGap)
			if n < 0 {
				n = len(points)
			}
			if n > 0 && !yield(points[:n]) {
				return
			}
			points = points[min(n+1, len(points)):]
		}
	}
}
