package plot

import (
	"context"
	"fmt"
	"slices"
	"strconv"

	"github.com/collecth5/collect-h5/internal/value/attr"
	"github.com/collecth5/collect-h5/internal/view"
	"github.com/collecth5/collect-h5/internal/view/plot/figure"
	"github.com/collecth5/collect-h5/internal/view/table"
	"github.com/collecth5/collect-h5/parse"
)

// catalogueOf lists the columns of t. Their indexes are those in t.Columns.
func catalogueOf(t *table.Table) catalogue {
	c := catalogue{counter: column{label: "run", index: counted}, further: t.FurtherColumns()}
	for i, from := range t.Columns {
		next := columnFor(from)
		next.index = i
		next.isText = from.Kind == parse.Text
		switch {
		case from.Role == table.Value:
			c.data = append(c.data, next)
		case from.Role == table.Parameter:
			c.params = append(c.params, next)
		case from.Role == table.Counter && from.Name == table.RowColumn:
			c.counter = next
		default:
			c.derived = append(c.derived, next)
		}
		if from.Role == table.Error {
			c.data[len(c.data)-1].errorIndex = i
		}
	}
	return c
}

func columnFor(c table.Column) column {
	if c.Role != table.Value || c.Computed {
		return column{name: c.Name, label: c.Given, isComputed: c.Computed}
	}
	if unnamed := dataColumn(c.Field, ""); unnamed.name == c.Given {
		return unnamed
	}
	return dataColumn(c.Field, c.Given)
}

// A lineReader is a sink that turns each line of a table into a point for each y.
type lineReader struct {
	axes
	onStart func(keys []view.Cell) error
	onPoint func(y int, p figure.Point)

	keys  int
	cells []view.Cell // of the whole line
	lines int
}

func (r *lineReader) Start(keys []view.Cell) error {
	r.keys = len(keys)
	r.cells = append(r.cells[:0], keys...)
	return r.onStart(keys)
}

func (r *lineReader) Line(values []view.Cell) error {
	r.cells = append(r.cells[:r.keys], values...)
	r.lines++
	for i, y := range r.ys {
		p := figure.Point{X: r.value(r.x), Y: r.value(y)}
		if y.errorIndex > 0 {
			p.Error = r.cells[y.errorIndex].Float()
		}
		r.onPoint(i, p)
	}
	return nil
}

func (r *lineReader) value(c column) float64 {
	if c.index == counted {
		return float64(r.lines)
	}
	return r.cells[c.index].Float() + float64(c.offset)
}

// seriesOf describes the lines that have these keys in the given columns.
func seriesOf(common []attr.Attr, keys []view.Cell, columns []column) figure.Series {
	s := figure.Series{Name: "the others", Params: slices.Clip(common)}
	for _, c := range columns {
		if key := keys[c.index]; key.Present && attr.Get(s.Params, c.label) == nil {
			s.Params = append(s.Params, attr.Attr{Name: c.label, Value: key.Param()})
		}
	}
	return s
}

var errTooManySeries = fmt.Errorf("that would be more than %d curves; group the runs by fewer parameters", figure.MaxSeries)

// describeMeans says what a figure of averages over runs shows. What they were averaged
// over stands apart from the title, which the user may change.
func describeMeans(t *table.Table, options *figure.Options) {
	options.Subject = "mean ± standard error, from " + runsText(t.Runs)
	options.Caption = t.DescribeAverage()
}

func runsText(n int) string {
	if n == 1 {
		return "1 run"
	}
	return strconv.Itoa(n) + " runs"
}

// drawBands gives each group a curve of its mean, in the band of its standard error.
func drawBands(ctx context.Context, t *table.Table, o Options) (*figure.Figure, error) {
	c := catalogueOf(t)
	a, err := c.choose(o.X, o.Y)
	if err != nil {
		return nil, err
	}
	var series []figure.Series
	var lengths []int
	common := t.Common()
	for keys, lines := range t.Series {
		if len(series) == figure.MaxSeries {
			return nil, errTooManySeries
		}
		series = append(series, seriesOf(common, keys, c.params))
		lengths = append(lengths, lines)
	}
	options := o.forFigure(a)
	describeMeans(t, &options)
	f, err := figure.New(series, options)
	if err != nil {
		return nil, err
	}

	var curves []*figure.Curve
	started := 0
	err = t.Write(ctx, &lineReader{
		axes: a,
		onStart: func([]view.Cell) error {
			curves = f.Curves(started, lengths[started])
			started++
			return nil
		},
		onPoint: func(y int, p figure.Point) { curves[y].Add(p) },
	})
	return f, err
}
