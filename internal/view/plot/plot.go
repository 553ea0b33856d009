// Package plot draws the selected runs, or the table that package table makes of them.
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
	Y              []string // if empty, the next one
	Title, ColorBy string
	XLabel, YLabel string
	LogX, LogY     bool
}

// A Drawing is a figure, and what went into it.
type Drawing struct {
	Figure   *figure.Figure
	Averaged bool

	Runs  int // that are selected
	Drawn int // fewer than Runs if they were too many, and a sample was drawn
	Empty int // that have no row in the slice
}

// Draw fails with a [view.MixError] rather than overlay tables of different kinds
// that were not asked for.
func Draw(ctx context.Context, c *view.Collection, s *view.Selection, q table.Query, o Options) (*Drawing, error) {
	if !q.PerRun && len(q.By) == 0 {
		return drawRuns(ctx, c, s, q.Rows, o)
	}
	q.OneKind = true
	t, err := table.Open(ctx, c, s, q)
	if err != nil {
		return nil, err
	}
	var f *figure.Figure
	if q.PerRun {
		f, err = drawPoints(ctx, t, len(q.By) > 0, o)
	} else {
		f, err = drawBands(ctx, t, o)
	}
	if err != nil {
		return nil, err
	}
	return &Drawing{Figure: f, Averaged: true, Runs: t.Runs, Drawn: t.Runs, Empty: t.Empty}, nil
}

func (o Options) forFigure(a axes) figure.Options {
	options := figure.Options{Title: o.Title, XLabel: cmp.Or(o.XLabel, a.x.label), LogX: o.LogX, LogY: o.LogY, ColorBy: o.ColorBy}
	for _, y := range a.ys {
		options.YLabels = append(options.YLabels, cmp.Or(o.YLabel, y.label))
	}
	return options
}
