package figure

import (
	"cmp"
	"image/color"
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
	var titleHeight, captionHeight vg.Length
	if l.title != "" {
		titleHeight = 20
	}
	if l.caption != "" {
		captionHeight = 15
	}
	body := l.drawLegend(draw.Crop(c, 0, 0, 0, -titleHeight-captionHeight-2))

	plots := make([][]*plot.Plot, len(l.panels))
	for i, p := range l.panels {
		plots[i] = []*plot.Plot{l.plot(p, i == len(l.panels)-1, body.Size())}
	}
	tiles := plot.Align(plots, draw.Tiles{Rows: len(plots), Cols: 1, PadY: 6}, body)
	for i := range plots {
		plots[i][0].Draw(tiles[i][0])
	}

	top := plots[0][0].DataCanvas(tiles[0][0])
	middle := top.Center().X
	drawHeading(c, l.title, 13, vg.Point{X: middle, Y: c.Max.Y})
	drawHeading(c, l.caption, 10, vg.Point{X: middle, Y: c.Max.Y - titleHeight})
}

func drawHeading(c draw.Canvas, heading string, size vg.Length, top vg.Point) {
	sty := style(size)
	sty.XAlign = draw.XCenter
	sty.YAlign = draw.YTop
	c.FillText(sty, top, fit(heading, sty, c.Size().X*0.7))
}

// drawLegend draws at the right of c, and returns what is left.
func (l *layout) drawLegend(c draw.Canvas) draw.Canvas {
	if len(l.legend) == 0 {
		return c
	}
	legend := plot.NewLegend()
	legend.TextStyle = style(11)
	legend.Top = true
	legend.Left = true
	legend.Padding = 5
	legend.ThumbnailWidth = 18
	labels := shortenApart(l.legend, func(label string) string { return fit(label, legend.TextStyle, 150) })
	for i, e := range l.legend {
		legend.Add(labels[i], &plotter.Line{LineStyle: draw.LineStyle{Color: e.color, Width: 2.5}})
	}
	width := legend.Rectangle(c).Size().X
	legend.Draw(draw.Crop(c, c.Size().X-width, 0, 0, -4))
	return draw.Crop(c, 0, -width-12, 0, 0)
}

// plot returns the frame for a panel. size is that of all panels together.
func (l *layout) plot(p *panel, lowest bool, size vg.Point) *plot.Plot {
	frame := plot.New()
	frame.BackgroundColor = nil
	setUpAxis(&frame.X, l.xTicks())
	if len(l.panels) == 1 {
		setUpAxis(&frame.Y, p.y.ticks(8))
	} else {
		setUpAxis(&frame.Y, p.y.ticks(6))
	}
	frame.Y.Label.Text = fit(p.label, style(12), size.Y*0.8/vg.Length(len(l.panels)))
	if lowest {
		frame.X.Label.Text = fit(l.xLabel, style(12), size.X*0.8)
	} else {
		// The ticks must keep their labels to make the grid, so these are hidden.
		frame.X.Tick.Label.Font.Size = 1
		frame.X.Tick.Label.Color = color.White
	}
	faint := draw.LineStyle{Color: color.Gray{228}, Width: 0.5}
	frame.Add(&plotter.Grid{Vertical: faint, Horizontal: faint}, p)
	return frame
}

// xTicks returns fewer if their labels are long.
func (l *layout) xTicks() plot.ConstantTicks {
	ticks := l.x.ticks(8)
	if slices.ContainsFunc(ticks, func(t plot.Tick) bool { return len(t.Label) > 9 }) {
		return l.x.ticks(4)
	}
	return ticks
}

func setUpAxis(a *plot.Axis, ticks plot.ConstantTicks) {
	a.Min, a.Max = 0, 1
	a.Padding = 0
	a.Color = ink
	a.Label.Padding = 6
	a.Label.TextStyle.Font = style(12).Font
	a.Label.TextStyle.Color = ink
	a.Tick.Marker = ticks
	a.Tick.Color = ink
	a.Tick.Length = 4
	a.Tick.Label.Font = style(10.5).Font
	a.Tick.Label.Color = ink
}
