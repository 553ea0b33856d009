package plot

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"math/rand/v2"
	"slices"
	"strconv"

	"github.com/collecth5/collect-h5/internal/value/attr"
	"github.com/collecth5/collect-h5/internal/view"
	"github.com/collecth5/collect-h5/internal/view/plot/figure"
	"github.com/collecth5/collect-h5/internal/view/table"
)

// drawRuns gives each run a curve of its own, or each of its blocks.
func drawRuns(ctx context.Context, c *view.Collection, q table.Query, o Options) (*Drawing, error) {
	tables, err := table.OpenEach(ctx, c, q)
	if err != nil {
		return nil, err
	}
	first, err := axesOfRuns(tables[0], o)
	if err != nil {
		return nil, err
	}
	// The first run settles the defaults, so that all show the same columns.
	o.X = cmp.Or(o.X, first.x.key())
	if len(o.Y) == 0 {
		o.Y = []string{first.ys[0].key()}
	}

	d := &Drawing{Table: tables[0]}
	curves, runs := d.sample(tables)
	series := make([]figure.Series, len(curves))
	for i, c := range curves {
		series[i] = c.series()
	}
	options := o.forFigure(first)
	switch {
	case d.Drawn < d.Curves && runs == d.Curves:
		options.Title = cmp.Or(o.Title, new(fmt.Sprintf("%d of %d runs", d.Drawn, runs)))
	case runs < d.Curves:
		options.Subject = fmt.Sprintf("%d tables of %s", d.Drawn, runsText(runs))
	}
	if d.Figure, err = figure.New(series, options); err != nil {
		return nil, err
	}
	for _, t := range tables {
		if err := drawTable(ctx, d.Figure, t, curves, o); err != nil {
			return nil, err
		}
	}
	return d, nil
}

// A curve is one of the series of a table.
type curve struct {
	table  *table.Table
	number int // among those
	keys   []view.Cell
	lines  int
}

func (c curve) series() figure.Series {
	s := figure.Series{Name: c.keys[0].Text}
	for i, key := range c.keys {
		column := c.table.Columns[i]
		if column.Role == table.Counter {
			s.Name += "/" + attr.Format(key.Param())
		}
		if column.Role != table.Label && key.Present && attr.Get(s.Params, column.Given) == nil {
			s.Params = append(s.Params, attr.Attr{Name: column.Given, Value: key.Param()})
		}
	}
	return s
}

// sample counts the curves and the runs, and returns at most figure.MaxSeries curves,
// the same each time. Taking every nth would follow the period of some parameter.
func (d *Drawing) sample(tables []*table.Table) (curves []curve, runs int) {
	random := rand.New(rand.NewPCG(1, 1))
	for _, t := range tables {
		runs += t.Runs
		number := 0
		for keys, lines := range t.Series {
			next := curve{t, number, keys, lines}
			number++
			if lines == 0 {
				continue
			}
			d.Curves++
			if len(curves) < figure.MaxSeries {
				curves = append(curves, next)
			} else if i := random.IntN(d.Curves); i < len(curves) {
				curves[i] = next
			}
		}
	}
	d.Drawn = len(curves)
	return curves, runs
}

// drawTable draws those of the curves that belong to t.
func drawTable(ctx context.Context, f *figure.Figure, t *table.Table, curves []curve, o Options) error {
	a, err := axesOfRuns(t, o)
	if err != nil {
		return err
	}
	placeOf := map[int]int{}
	for place, c := range curves {
		if c.table == t {
			placeOf[c.number] = place
		}
	}
	waiting := slices.Sorted(maps.Keys(placeOf))
	var current []*figure.Curve
	reader := &lineReader{
		axes: a,
		onStart: func([]view.Cell) error {
			place := placeOf[waiting[0]]
			waiting = waiting[1:]
			current = f.Curves(place, curves[place].lines)
			return nil
		},
		onPoint: func(y int, p figure.Point) { current[y].Add(p) },
	}
	return t.WriteSome(ctx, reader, func(number int) bool {
		_, isDrawn := placeOf[number]
		return isDrawn
	})
}

// ErrParameterOnAxis says that an axis for the rows of runs was given a parameter.
var ErrParameterOnAxis = errors.New("is a parameter, so it is the same in all rows of a run")

func axesOfRuns(t *table.Table, o Options) (axes, error) {
	c := catalogueOf(t)
	c.counter.offset = 1
	params := c.params
	c.params = nil
	a, err := c.choose(o.X, o.Y)
	if unknown, is := errors.AsType[*unknownColumnError](err); is && slices.ContainsFunc(params, func(p column) bool { return p.isCalled(unknown.name) }) {
		return a, fmt.Errorf("%s %w", unknown.name, ErrParameterOnAxis)
	}
	if err != nil {
		for keys := range t.Series {
			return a, fmt.Errorf("%s: %w", keys[0].Text, err)
		}
	}
	return a, err
}

// key returns what chooses the like column of another run.
func (c column) key() string {
	if c.isComputed {
		return c.name
	}
	return strconv.Itoa(c.number)
}
