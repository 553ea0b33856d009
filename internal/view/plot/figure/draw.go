package figure

import (
	"cmp"
	"fmt"
	"image/color"
	"math"
	"math/rand/v2"
	"slices"
	"strings"

	"gonum.org/v1/plot"
	"gonum.org/v1/plot/font"
	"gonum.org/v1/plot/plotter"
	"gonum.org/v1/plot/text"
	"gonum.org/v1/plot/vg"
	"gonum.org/v1/plot/vg/draw"

	"github.com/collecth5/collect-h5/internal/text/safetext"
)

var ink = color.Gray{40}

// A layout is a figure ready to draw: a panel per column, over one x axis.
type layout struct {
	options Options
	title   string
	x       axis
	panels  []*panel
	legend  []entry
}

// A panel is a plot.Plotter for curves that share a y axis.
type panel struct {
	label  string
	x      *axis
	y      axis
	curves []*Curve
	colors []color.NRGBA
}

// layOut reports false if no curve has a point.
func (f *Figure) layOut() (*layout, bool) {
	l := &layout{options: f.options, x: newAxis(f.options.LogX), legend: f.scheme.legend}
	about := f.runs[0].Name
	if len(f.runs) > 1 {
		about = fmt.Sprintf("%d runs", len(f.runs))
	}
	if f.scheme.common != "" {
		about += ":  " + f.scheme.common
	}
	l.title = cmp.Or(f.options.Title, about)

	for column, curves := range f.curves {
		l.panels = append(l.panels, &panel{label: f.options.YLabels[column], curves: curves, colors: f.scheme.colors})
	}
	if len(f.runs) == 1 && len(l.panels) > 1 { // one run's columns are there to be compared
		joint := &panel{colors: colors(len(l.panels))}
		for _, p := range l.panels {
			joint.curves = append(joint.curves, p.curves[0])
		}
		l.panels, l.legend = []*panel{joint}, sample(f.options.YLabels, joint.colors)
	}
	for _, p := range l.panels {
		p.x, p.y = &l.x, newAxis(f.options.LogY)
		for _, c := range p.curves {
			c.flush()
			for _, pt := range c.points {
				if !pt.isGap() {
					l.x.include(pt.x)
					p.y.include(pt.y)
				}
			}
		}
		p.y.pad(0.05)
	}
	ok := l.x.lo <= l.x.hi
	l.x.pad(0.015)
	return l, ok
}

func style(size vg.Length) text.Style {
	return text.Style{
		Color:   ink,
		Font:    font.Font{Typeface: "Liberation", Variant: "Sans", Size: size},
		Handler: plot.DefaultTextHandler,
	}
}

// fit makes users' text printable, and cuts out its middle if it is wider than width.
func fit(s string, sty text.Style, width vg.Length) string {
	s = strings.Map(drawable, safetext.Line(s))
	runes := []rune(s)
	for keep := min(len(runes), 200) / 2; sty.Width(s) > width && keep > 0; keep-- {
		s = string(runes[:keep]) + "…" + string(runes[len(runes)-keep:])
	}
	return s
}

var lookalikes = map[rune]rune{'⁻': '¯', '⟨': '‹', '⟩': '›', 'ℏ': 'ħ', '⋅': '·', '∼': '~'}

// drawable replaces a character that the font lacks. Left out, it could change a unit.
func drawable(r rune) rune {
	face := font.DefaultCache.Lookup(style(1).Font, 1).Face
	if glyph, _ := face.GlyphIndex(nil, r); glyph != 0 {
		return r
	}
	return cmp.Or(lookalikes[r], '?')
}

func (l *layout) draw(c draw.Canvas) {
	c.SetColor(color.White)
	c.Fill(c.Path())
	c = draw.Crop(c, 10, -14, 8, -10)
	heading := style(13)
	heading.XAlign, heading.YAlign = draw.XCenter, draw.YTop
	title := fit(l.title, heading, c.Size().X*0.7)

	legend := plot.NewLegend()
	legend.TextStyle, legend.Top, legend.Left = style(11), true, true
	legend.Padding, legend.ThumbnailWidth = 5, 18
	for _, e := range l.legend {
		legend.Add(fit(e.label, legend.TextStyle, 150), &plotter.Line{LineStyle: draw.LineStyle{Color: e.color, Width: 2.5}})
	}
	body := draw.Crop(c, 0, 0, 0, -22)
	if len(l.legend) > 0 {
		width := legend.Rectangle(body).Size().X
		legend.Draw(draw.Crop(body, body.Size().X-width, 0, 0, -4))
		body = draw.Crop(body, 0, -width-12, 0, 0)
	}

	plots := make([][]*plot.Plot, len(l.panels))
	for i, p := range l.panels {
		plots[i] = []*plot.Plot{l.plot(p, i == len(l.panels)-1, body.Size())}
	}
	tiles := plot.Align(plots, draw.Tiles{Rows: len(plots), Cols: 1, PadY: 6}, body)
	for i := range plots {
		plots[i][0].Draw(tiles[i][0])
	}
	top := plots[0][0].DataCanvas(tiles[0][0])
	c.FillText(heading, vg.Point{X: top.Center().X, Y: c.Max.Y}, title)
}

func (l *layout) plot(p *panel, lowest bool, size vg.Point) *plot.Plot {
	pl := plot.New()
	pl.BackgroundColor = nil
	for _, a := range []*plot.Axis{&pl.X, &pl.Y} {
		a.Min, a.Max, a.Padding = 0, 1, 0
		a.Color, a.Tick.Color, a.Tick.Length, a.Label.Padding = ink, ink, 4, 6
		a.Label.TextStyle.Font, a.Label.TextStyle.Color = style(12).Font, ink
		a.Tick.Label.Font, a.Tick.Label.Color = style(10.5).Font, ink
	}
	xTicks, yTicks := l.x.ticks(8), p.y.ticks(8-2*min(1, len(l.panels)-1))
	if slices.ContainsFunc(xTicks, func(t plot.Tick) bool { return len(t.Label) > 9 }) {
		xTicks = l.x.ticks(4)
	}
	pl.X.Tick.Marker, pl.Y.Tick.Marker = xTicks, yTicks
	pl.Y.Label.Text = fit(p.label, style(12), size.Y*0.8/vg.Length(len(l.panels)))
	if lowest {
		pl.X.Label.Text = fit(l.options.XLabel, style(12), size.X*0.8)
	} else {
		pl.X.Tick.Label.Font.Size, pl.X.Tick.Label.Color = 1, color.White // its ticks still make the grid
	}
	faint := draw.LineStyle{Color: color.Gray{228}, Width: 0.5}
	pl.Add(&plotter.Grid{Vertical: faint, Horizontal: faint}, p)
	return pl
}

// Plot draws the curves, the thinner and paler the more there are.
func (p *panel) Plot(c draw.Canvas, _ *plot.Plot) {
	crowd := math.Max(1, float64(len(p.curves))/float64(len(palette)))
	width := vg.Length(max(0.5, 1.1/math.Pow(crowd, 0.25)))
	order := make([]int, len(p.curves))
	for i := range order {
		order[i] = i
	}
	if crowd > 1 { // or the last value of a parameter would hide the others
		rand.New(rand.NewPCG(1, 1)).Shuffle(len(order), func(i, j int) { order[i], order[j] = order[j], order[i] })
	}
	for _, i := range order {
		shade := p.colors[i]
		shade.A = uint8(max(70, 255/math.Pow(crowd, 0.25)))
		points := p.curves[i].points
		for line := range segments(points) {
			p.stroke(c, line, draw.LineStyle{Color: shade, Width: width}, len(points) <= 30)
		}
	}
}

// segments yields the stretches between gaps.
func segments(points []point) func(func([]point) bool) {
	return func(yield func([]point) bool) {
		for len(points) > 0 {
			n := slices.IndexFunc(points, point.isGap)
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

func (p *panel) stroke(c draw.Canvas, points []point, sty draw.LineStyle, dots bool) {
	line := make([]vg.Point, len(points))
	for i, pt := range points {
		line[i] = vg.Point{X: c.X(p.x.position(pt.x)), Y: c.Y(p.y.position(pt.y))}
		if dots || len(points) == 1 {
			c.DrawGlyphNoClip(draw.GlyphStyle{Color: sty.Color, Radius: 1.6 * sty.Width, Shape: draw.CircleGlyph{}}, line[i])
		}
	}
	// The rasterizer's time grows with the square of a path's crossings, so long lines go in pieces.
	const piece = 64
	for i := 0; i+1 < len(line); i += piece {
		c.StrokeLines(sty, line[i:min(i+piece+1, len(line))])
	}
}
