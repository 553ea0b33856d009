// Package plot draws the table that package table makes of the selected runs.
package plot

import (
	"cmp"
	"context"

	"github.com/collecth5/collect-h5/internal/view"
	"github.com/collecth5/collect-h5/internal/view/plot/figure"
	"github.com/collecth5/collect-h5/internal/view/table"
)

// Options say what to draw. A column is a name or a number from 1, and 0 is the
// row's number. Labels that are empty become the columns' names.
type Options struct {
	X              string   // if empty, the first column of numbers
	Y              []string // if empty, the last computed one, or else the next
	Title          *string  // if nil, one is made up
	ColorBy        string
	XLabel, YLabel string
	LogX, LogY     bool
}

// A Drawing is a figure, and what went into it.
type Drawing struct {
	Figure *figure.Figure
	Table  *table.Table // the first, if runs with different columns were overlaid

	Curves int // that single runs would give
	Drawn  int // fewer than Curves if they were too many, and a sample was drawn
}

// Draw fails as [table.Open] does, and with a [table.MixError] rather than overlay tables
// of different kinds that were not asked for.
func Draw(ctx context.Context, c *view.Collection, q table.Query, o Options) (*Drawing, error) {
	q.OneKind = true
	if q.Computes(o.ColorBy) {
		q.AsParameter = o.ColorBy
	}
	if !q.Averages() {
		return drawRuns(ctx, c, q, o)
	}
	t, err := table.Open(ctx, c, q)
	if err != nil {
		return nil, err
	}
	d := &Drawing{Table: t}
	if q.PerRun {
		d.Figure, err = drawPoints(ctx, t, len(q.By) > 0, o)
	} else {
		d.Figure, err = drawBands(ctx, t, o)
	}
	return d, err
}

func (o Options) forFigure(a axes) figure.Options {
	options := figure.Options{Title: o.Title, XLabel: cmp.Or(o.XLabel, a.x.label), LogX: o.LogX, LogY: o.LogY, ColorBy: o.ColorBy}
	for _, y := range a.ys {
		options.YLabels = append(options.YLabels, cmp.Or(o.YLabel, y.label))
	}
	return options
}
