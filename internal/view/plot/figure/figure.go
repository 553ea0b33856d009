// Package figure draws curves over each other: as PNG, SVG or PDF, or with characters.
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
	MaxSeries  = 2000
	MaxColumns = 8

	totalPoints    = 600_000
	maxCurvePoints = 12_000 // several to a pixel
	minCurvePoints = 20
)

// Options say what a figure looks like.
type Options struct {
	Title      *string // if nil, Subject and the parameters that all series share
	Caption    string  // stands in small print above the panels
	Subject    string  // if empty, the name of the one series, or how many runs they are
	XLabel     string
	YLabels    []string // one per column drawn
	LogX, LogY bool
	ColorBy    string // a parameter; if empty, one is chosen
	Style      Style
}

// A Style says how points and their errors are shown.
type Style uint8

// The styles.
const (
	Lines        Style = iota // with a band for the errors
	Points                    // with a bar for each error
	JoinedPoints              // as Points, with a line through them
)

// A Series is what the legend knows of a run, or of a group of runs.
type Series struct {
	Name   string
	Params []attr.Attr
}

// A Figure holds a curve for each column of each series.
type Figure struct {
	options Options
	series  []Series
	scheme  scheme
	curves  [][]*Curve // by column, then by series

	notPositive, notFinite int
}

var errNoPoint = errors.New("there is no point to draw: no row is left, or every value is NaN, infinite, or not positive on a logarithmic axis")

// New returns an empty figure for some series. Call Curves once for each.
func New(series []Series, options Options) (*Figure, error) {
	if len(series) == 0 {
		return nil, errNoPoint
	}
	s, err := newScheme(series, options.ColorBy)
	if err != nil {
		return nil, err
	}
	f := &Figure{options: options, series: series, scheme: s}
	for range options.YLabels {
		f.curves = append(f.curves, make([]*Curve, len(series)))
	}
	return f, nil
}

// Curves starts a curve for each column of a series, which will get so many points.
func (f *Figure) Curves(series, points int) []*Curve {
	budget := totalPoints / (len(f.series) * len(f.curves))
	budget = max(minCurvePoints, min(budget, maxCurvePoints))
	curves := make([]*Curve, len(f.curves))
	for column := range curves {
		curves[column] = newCurve(f, points, budget)
		f.curves[column][series] = curves[column]
	}
	return curves
}

// LeftOut returns how many points had no place on a logarithmic axis, and how many
// were NaN or infinite.
func (f *Figure) LeftOut() (notPositive, notFinite int) { return f.notPositive, f.notFinite }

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
	l, err := f.layOut()
	if err != nil {
		return err
	}
	width := 8 * vg.Inch
	height := max(4.5, 0.9+1.9*vg.Length(len(l.panels))) * vg.Inch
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
	_, err = canvas.WriteTo(w)
	return err
}
