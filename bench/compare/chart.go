//go:build linux

package main

import (
	"errors"
	"fmt"
	"image/color"
	"slices"

	"gonum.org/v1/plot"
	"gonum.org/v1/plot/font"
	"gonum.org/v1/plot/plotter"
	"gonum.org/v1/plot/text"
	"gonum.org/v1/plot/vg"
)

type series struct {
	name  string
	color color.RGBA
}

// The peers are grey.
var charted = []series{
	{recipe, color.RGBA{0xc4, 0xc4, 0xc4, 0xff}},
	{cppPeer, color.RGBA{0x7a, 0x7a, 0x7a, 0xff}},
	{oneCore, color.RGBA{0x00, 0x72, 0xb2, 0xff}},
	{twoCores, color.RGBA{0x56, 0xb4, 0xe9, 0xff}},
}

// draw writes a bar chart of the time per file.
func (b *bench) draw(all results, names []string) error {
	const barWidth = 22
	shown := slices.DeleteFunc(slices.Clone(charted), func(s series) bool { return !slices.Contains(names, s.name) })
	if len(shown) == 0 {
		return errors.New("these sections give nothing to chart")
	}
	plot.DefaultFont = font.Font{Typeface: "Liberation", Variant: "Sans"}
	plotter.DefaultFont = plot.DefaultFont
	p := plot.New()
	p.Title.Text = fmt.Sprintf("Time per file of %d × 6 numbers (less is better)", usualRows)
	p.Y.Label.Text = "µs"
	p.Legend.Top = true
	p.Legend.Padding = 4
	p.NominalX(b.racedStyles()...)

	for i, s := range shown {
		var values plotter.Values
		var figures plotter.XYLabels
		for x, race := range all {
			values = append(values, race[s.name].seconds*1e6/float64(b.files))
			figures.XYs = append(figures.XYs, plotter.XY{X: float64(x), Y: values[x]})
			figures.Labels = append(figures.Labels, perFile(race[s.name], b.files))
		}
		bars, err := plotter.NewBarChart(values, barWidth)
		if err != nil {
			return err
		}
		bars.Color = s.color
		bars.LineStyle.Width = 0
		bars.Offset = barWidth * (vg.Length(i) - vg.Length(len(shown)-1)/2)
		labels, err := plotter.NewLabels(figures)
		if err != nil {
			return err
		}
		labels.Offset = vg.Point{X: bars.Offset, Y: 3}
		for j := range labels.TextStyle {
			labels.TextStyle[j].XAlign = text.XCenter
		}
		p.Add(bars, labels)
		p.Legend.Add(s.name, bars)
	}
	p.Y.Max *= 1.05
	return p.Save(10*vg.Inch, 4*vg.Inch, b.chart)
}
