package plot

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"math/rand/v2"
	"strconv"

	"github.com/collecth5/collect-h5/internal/params"
	"github.com/collecth5/collect-h5/internal/view"
	"github.com/collecth5/collect-h5/internal/view/plot/figure"
	"github.com/collecth5/collect-h5/parse"
)

// drawRuns gives each run a curve of its own.
func drawRuns(ctx context.Context, c *view.Collection, s *view.Selection, rows view.Slice, o Options) (*Drawing, error) {
	d := &Drawing{}
	runs, err := d.sample(ctx, c, s, rows)
	if err != nil {
		return nil, err
	}
	first, err := axesOf(runs[0], o)
	if err != nil {
		return nil, err
	}
	// The first run settles the defaults, so that all show the same columns.
	o.X = cmp.Or(o.X, strconv.Itoa(first.x.number))
	if len(o.Y) == 0 {
		o.Y = []string{strconv.Itoa(first.ys[0].number)}
	}
	if d.Drawn < d.Runs {
		o.Title = cmp.Or(o.Title, fmt.Sprintf("%d of %d runs", d.Drawn, d.Runs))
	}

	series := make([]figure.Series, len(runs))
	for i, run := range runs {
		series[i] = figure.Series{Name: run.Name, Params: run.Params}
	}
	d.Figure, err = figure.New(series, o.forFigure(first))
	if err != nil {
		return nil, err
	}
	for i, run := range runs {
		if err := drawRun(ctx, d.Figure, i, run, rows, o); err != nil {
			return nil, err
		}
	}
	return d, nil
}

// sample counts the selected tables, and returns at most figure.MaxSeries of them,
// the same each time. Taking every nth would follow the period of some parameter.
func (d *Drawing) sample(ctx context.Context, c *view.Collection, s *view.Selection, rows view.Slice) ([]view.Run, error) {
	var runs []view.Run
	var mix view.Mix
	random := rand.New(rand.NewPCG(1, 1))
	err := c.Tables(ctx, s, func(run view.Run) error {
		fields, _ := run.Fields()
		mix.Add(s, run, fields)
		d.Runs++
		if rows.Of(run.Rows).Count == 0 {
			d.Empty++
		}
		if len(runs) < figure.MaxSeries {
			runs = append(runs, run.Bare())
		} else if i := random.IntN(d.Runs); i < len(runs) {
			runs[i] = run.Bare()
		}
		return nil
	})
	if err != nil {
		return nil, err
	}
	d.Drawn = len(runs)
	return runs, mix.CheckKinds()
}

// ErrParameterOnAxis says that an axis for the rows of runs was given a parameter.
var ErrParameterOnAxis = errors.New("is a parameter, so it is the same in all rows of a run")

func axesOf(run view.Run, o Options) (axes, error) {
	c := catalogue{counter: column{label: "row", index: counted}}
	fields, _ := run.Fields()
	for i, f := range fields {
		column := dataColumn(i+1, f.Name)
		column.index = i
		column.isText = f.Kind == parse.Text
		c.data = append(c.data, column)
	}
	a, err := c.choose(o.X, o.Y)
	if unknown, is := errors.AsType[*unknownColumnError](err); is && params.Lookup(run.Params, unknown.name) != nil {
		return a, fmt.Errorf("%s %w", unknown.name, ErrParameterOnAxis)
	}
	if err != nil {
		return a, fmt.Errorf("%s: %w", run.Name, err)
	}
	return a, nil
}

func drawRun(ctx context.Context, f *figure.Figure, series int, run view.Run, rows view.Slice, o Options) error {
	a, err := axesOf(run, o)
	if err != nil {
		return err
	}
	curves := f.Curves(series, rows.Of(run.Rows).Count)
	fields, rowSize := run.Fields()
	return rows.Read(ctx, run, rowSize, func(block *view.Block) error {
		for i := range block.Count {
			value := func(c column) float64 {
				if c.index == counted {
					return float64(block.Row(i) + 1)
				}
				return fields[c.index].Float(block.At(i))
			}
			for j, y := range a.ys {
				curves[j].Add(figure.Point{X: value(a.x), Y: value(y)})
			}
		}
		return nil
	})
}
