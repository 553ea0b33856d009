package plot

import (
	"cmp"
	"context"
	"fmt"
	"slices"

	"github.com/collecth5/collect-h5/internal/value/attr"
	"github.com/collecth5/collect-h5/internal/view"
	"github.com/collecth5/collect-h5/internal/view/plot/figure"
	"github.com/collecth5/collect-h5/internal/view/table"
)

// drawPoints gives each run a point, or each group a point with its error bar.
func drawPoints(ctx context.Context, t *table.Table, grouped bool, o Options) (*figure.Figure, error) {
	c := catalogueOf(t)
	c.defaultX = &c.counter
	if grouped {
		c.counter.label = "group"
		c.defaultX = cmp.Or(lastOfNumbers(c.params), &c.counter)
	}
	a, err := c.choose(o.X, o.Y)
	if err != nil {
		return nil, err
	}

	options := o.forFigure(a)
	clouds := cloudSet{common: t.Common(), columns: len(a.ys), index: map[string]*cloud{}}
	if grouped {
		options.Style = figure.JoinedPoints
		describeMeans(t, &options)
		clouds.splitBy = curveColumns(c.params, along(t, c.params, a.x), o.ColorBy)
	} else {
		options.Style = figure.Points
		options.Subject = "means of " + runsText(t.Runs)
		clouds.splitBy = colorColumn(t, c.params, a.x, o.ColorBy)
	}
	if err := t.Write(ctx, &lineReader{axes: a, onStart: clouds.start, onPoint: clouds.add}); err != nil {
		return nil, err
	}
	return clouds.draw(options)
}

// lastOfNumbers returns the last column that holds no text, or nil.
func lastOfNumbers(columns []column) *column {
	for _, c := range slices.Backward(columns) {
		if !c.isText {
			return &c
		}
	}
	return nil
}

// along returns the parameter that changes along x. If x is computed from parameters, as 1/T is, that is the last of them.
func along(t *table.Table, params []column, x column) column {
	for _, p := range slices.Backward(params) {
		if x.isComputed && slices.ContainsFunc(t.Columns[x.index].From, p.isCalled) {
			return p
		}
	}
	return x
}

// curveColumns returns the parameters that tell one curve of groups from another.
// The one along x does so only if it is also to decide the colour.
func curveColumns(params []column, x column, colorBy string) []column {
	if x.isCalled(colorBy) {
		return params
	}
	return slices.DeleteFunc(slices.Clone(params), func(p column) bool { return p == x })
}

// colorColumn returns the parameter that colours single runs, if there is one: the
// wanted one, or else that with the fewest values.
func colorColumn(t *table.Table, params []column, x column, wanted string) []column {
	var best []column
	const fewValues = 8 // as many as people can tell apart by colour
	fewest := fewValues + 1
	for _, p := range params {
		values := t.Columns[p.index].Values
		switch {
		case wanted != "" && p.isCalled(wanted):
			return []column{p}
		case p != x && values > 1 && values < fewest:
			best = []column{p}
			fewest = values
		}
	}
	return best
}

// A cloudSet sorts points into series by the values of some parameters.
type cloudSet struct {
	common  []attr.Attr
	splitBy []column
	columns int

	all     []*cloud
	index   map[string]*cloud
	current *cloud
}

// A cloud is the points of one series.
type cloud struct {
	series figure.Series
	points [][]figure.Point // by column
}

func (s *cloudSet) start(keys []view.Cell) error {
	id := ""
	for _, c := range s.splitBy {
		id += fmt.Sprintf("%#v ", keys[c.index].Param())
	}
	if s.index[id] == nil {
		if len(s.all) == figure.MaxSeries {
			return errTooManySeries
		}
		s.index[id] = &cloud{seriesOf(s.common, keys, s.splitBy), make([][]figure.Point, s.columns)}
		s.all = append(s.all, s.index[id])
	}
	s.current = s.index[id]
	return nil
}

func (s *cloudSet) add(column int, p figure.Point) {
	s.current.points[column] = append(s.current.points[column], p)
}

func (s *cloudSet) draw(options figure.Options) (*figure.Figure, error) {
	if len(s.splitBy) == 1 && len(s.all) > 1 {
		options.ColorBy = cmp.Or(options.ColorBy, s.splitBy[0].label)
	}
	var series []figure.Series
	for _, c := range s.all {
		series = append(series, c.series)
	}
	f, err := figure.New(series, options)
	if err != nil {
		return nil, err
	}
	for i, c := range s.all {
		for column, curve := range f.Curves(i, len(c.points[0])) {
			points := c.points[column]
			slices.SortStableFunc(points, func(a, b figure.Point) int { return cmp.Compare(a.X, b.X) })
			for _, p := range points {
				curve.Add(p)
			}
		}
	}
	return f, nil
}
