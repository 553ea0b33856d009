// Package figure draws columns of many runs over each other, as PNG, SVG or PDF.
package figure

import (
	"errors"
	"fmt"
	"io"
	"path/filepath"
	"strings"

	"gonum.org/v1/plot/vg"
	"gonum.org/v1/plot/vg/draw"
	"gonum.org/v1/plot/vg/vgimg"
	"gonum.org/v1/plot/vg/vgpdf"
	"gonum.org/v1/plot/vg/vgsvg"

	"github.com/collecth5/collect-h5/internal/value/attr"
)

// Limits on what one figure holds.
const (
	MaxRuns    = 2000
	MaxColumns = 8

	totalPoints = 600_000
	curvePoints = 12_000 // several to a pixel
)

// Options say what a figure looks like.
type Options struct {
	Title      string // if empty, what the runs have in common
	XLabel     string
	YLabels    []string // one per column drawn
	LogX, LogY bool
	ColorBy    string // a parameter; if empty, one is chosen
}

// Run is what the legend knows of a run.
type Run struct {
	Name   string
	Params []attr.Attr
}

// Figure holds a curve for each column of each run.
type Figure struct {
	options     Options
	runs        []Run
	scheme      scheme
	curves      [][]*Curve // by column, then run
	notPositive int
}

// New returns an empty figure for some runs.
func New(runs []Run, options Options) (*Figure, error) {
	s, err := newScheme(runs, options.ColorBy)
	if err != nil {
		return nil, err
	}
	f := &Figure{options: options, runs: runs, scheme: s}
	for range options.YLabels {
		f.curves = append(f.curves, make([]*Curve, len(runs)))
	}
	return f, nil
}

// Curve starts the curve of one column of a run that has so many rows.
func (f *Figure) Curve(run, column, rows int) *Curve {
	c := &Curve{figure: f, stretch: 1, gapAt: -1}
	if budget := max(20, min(curvePoints, totalPoints/(len(f.runs)*len(f.curves)))); rows > budget {
		c.stretch = (4*rows + budget - 1) / budget
	}
	f.curves[column][run] = c
	return c
}

// NotPositive returns how many points a logarithmic axis had no place for.
func (f *Figure) NotPositive() int { return f.notPositive }

// Format returns the format that a file's name asks for.
func Format(name string) (string, error) {
	format := strings.ToLower(strings.TrimPrefix(filepath.Ext(name), "."))
	if format != "png" && format != "svg" && format != "pdf" {
		return "", fmt.Errorf("the figure's name %q must end in .png, .svg or .pdf", name)
	}
	return format, nil
}

// Write draws the figure in a format that Format returned.
func (f *Figure) Write(w io.Writer, format string) error {
	l, ok := f.layOut()
	if !ok {
		return errors.New("there is no point to draw: every value is NaN, infinite, or not positive on a logarithmic axis")
	}
	width, height := 8*vg.Inch, max(4.5, 0.9+1.9*vg.Length(len(l.panels)))*vg.Inch
	var canvas vg.CanvasWriterTo
	switch format {
	case "svg":
		canvas = vgsvg.New(width, height)
	case "pdf":
		canvas = pdfCanvas{vgpdf.New(width, height)}
	default:
		canvas = vgimg.PngCanvas{Canvas: vgimg.NewWith(vgimg.UseWH(width, height), vgimg.UseDPI(200))}
	}
	l.draw(draw.New(canvas))
	_, err := canvas.WriteTo(w)
	return err
}
