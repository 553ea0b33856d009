package figure

import (
	"fmt"
	"image/color"
	"math/rand/v2"
)

// A layout is a figure ready to draw: a panel per column, over one x axis.
type layout struct {
	title   string
	caption string
	xLabel  string
	x       axis
	panels  []*panel
	legend  []entry
}

// A panel holds the curves that share a y axis.
type panel struct {
	label  string
	style  Style
	x      *axis
	y      axis
	curves []*Curve
	colors []color.NRGBA // by curve
}

func (f *Figure) layOut() (*layout, error) {
	l := &layout{title: f.title(), caption: f.options.Caption, xLabel: f.options.XLabel, x: newAxis(f.options.LogX), legend: f.scheme.legend}
	for column, curves := range f.curves {
		l.panels = append(l.panels, &panel{label: f.options.YLabels[column], curves: curves, colors: f.scheme.colors})
	}
	if len(f.series) == 1 && len(l.panels) > 1 {
		l.joinPanels(f.options.YLabels)
	}
	for _, p := range l.panels {
		p.style = f.options.Style
		p.x = &l.x
		p.y = newAxis(f.options.LogY)
		p.fitAxes()
		p.y.pad(0.05)
	}
	if l.x.isEmpty() {
		return nil, errNoPoint
	}
	if f.options.Style == Lines {
		l.x.pad(0.015)
	} else {
		l.x.pad(0.04)
	}
	return l, nil
}

func (f *Figure) title() string {
	if f.options.Title != nil {
		return *f.options.Title
	}
	var subject string
	switch {
	case f.options.Subject != "":
		subject = f.options.Subject
	case len(f.series) == 1:
		subject = f.series[0].Name
	default:
		subject = fmt.Sprintf("%d runs", len(f.series))
	}
	if f.scheme.common == "" {
		return subject
	}
	return subject + ":  " + f.scheme.common
}

// joinPanels puts the columns of a single series in one panel, to be compared.
func (l *layout) joinPanels(labels []string) {
	joint := &panel{colors: colors(len(l.panels))}
	for _, p := range l.panels {
		joint.curves = append(joint.curves, p.curves[0])
	}
	l.panels = []*panel{joint}
	l.legend = legendOf(labels, joint.colors)
}

// fitAxes widens the axes to all points and their errors.
func (p *panel) fitAxes() {
	for _, c := range p.curves {
		c.flush()
		for _, point := range c.points {
			if point.isGap() {
				continue
			}
			p.x.include(point.X)
			p.y.include(point.Y)
			p.y.include(point.Y - point.Error)
			p.y.include(point.Y + point.Error)
		}
	}
}

// A spot is where a point and the ends of its error lie in a panel, from 0 to 1.
type spot struct{ x, y, low, high float64 }

func (p *panel) spots(points []Point) []spot {
	spots := make([]spot, len(points))
	for i, point := range points {
		spots[i] = spot{
			x:    p.x.position(point.X),
			y:    p.y.position(point.Y),
			low:  p.y.clampedPosition(point.Y - point.Error),
			high: p.y.clampedPosition(point.Y + point.Error),
		}
	}
	return spots
}

func (s spot) hasError() bool { return s.low < s.high }

// drawingOrder shuffles many curves, or the last value of a parameter would hide the others.
func (p *panel) drawingOrder() []int {
	if len(p.curves) > len(palette) {
		return rand.New(rand.NewPCG(1, 1)).Perm(len(p.curves))
	}
	order := make([]int, len(p.curves))
	for i := range order {
		order[i] = i
	}
	return order
}
