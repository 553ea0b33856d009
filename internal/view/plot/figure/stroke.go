package figure

import (
	"image/color"
	"math"
	"slices"

	"gonum.org/v1/plot"
	"gonum.org/v1/plot/vg"
	"gonum.org/v1/plot/vg/draw"
)

const (
	// A line of no more points than this has a dot at each.
	maxDottedPoints = 30

	bandOpacity = 0.25
	pointRadius = 2.6
	barCap      = 2.5 // half its width
)

// Plot makes a panel a plot.Plotter. The more curves there are, the thinner and
// paler it draws them.
func (p *panel) Plot(c draw.Canvas, _ *plot.Plot) {
	crowding := math.Pow(max(1, float64(len(p.curves))/float64(len(palette))), 0.25)
	for _, i := range p.drawingOrder() {
		pen := pen{Canvas: c, color: p.colors[i], width: vg.Length(max(0.5, 1.1/crowding))}
		pen.color.A = uint8(max(70, 255/crowding))
		curve := p.curves[i]
		for points := range curve.segments() {
			spots := p.spots(points)
			switch p.style {
			case Lines:
				pen.band(spots)
				pen.line(spots)
				if len(curve.points) <= maxDottedPoints || len(spots) == 1 {
					pen.dots(spots, 1.6*pen.width)
				}
			case JoinedPoints:
				pen.line(spots)
				pen.bars(spots)
				pen.dots(spots, pointRadius)
			case Points:
				pen.dots(spots, 0.7*pointRadius)
			}
		}
	}
}

// A pen draws one curve.
type pen struct {
	draw.Canvas
	color color.NRGBA
	width vg.Length
}

func (p *pen) at(x, y float64) vg.Point { return vg.Point{X: p.X(x), Y: p.Y(y)} }

func (p *pen) stroke(points ...vg.Point) {
	p.StrokeLines(draw.LineStyle{Color: p.color, Width: p.width}, points)
}

func (p *pen) line(spots []spot) {
	line := make([]vg.Point, len(spots))
	for i, s := range spots {
		line[i] = p.at(s.x, s.y)
	}
	// The rasterizer's time grows with the square of a path's crossings, so long lines go in pieces.
	const piece = 64
	for i := 0; i+1 < len(line); i += piece {
		p.stroke(line[i:min(i+piece+1, len(line))]...)
	}
}

func (p *pen) dots(spots []spot, radius vg.Length) {
	for _, s := range spots {
		p.DrawGlyphNoClip(draw.GlyphStyle{Color: p.color, Radius: radius, Shape: draw.CircleGlyph{}}, p.at(s.x, s.y))
	}
}

func (p *pen) bars(spots []spot) {
	half := vg.Point{X: barCap}
	for _, s := range spots {
		if !s.hasError() {
			continue
		}
		low, high := p.at(s.x, s.low), p.at(s.x, s.high)
		p.stroke(low, high)
		p.stroke(low.Sub(half), low.Add(half))
		p.stroke(high.Sub(half), high.Add(half))
	}
}

func (p *pen) band(spots []spot) {
	if !slices.ContainsFunc(spots, spot.hasError) {
		return
	}
	if len(spots) == 1 {
		p.bars(spots)
		return
	}
	var outline []vg.Point
	for _, s := range spots {
		outline = append(outline, p.at(s.x, s.high))
	}
	for _, s := range slices.Backward(spots) {
		outline = append(outline, p.at(s.x, s.low))
	}
	pale := p.color
	pale.A = uint8(bandOpacity * float64(pale.A))
	p.FillPolygon(pale, outline)
}
