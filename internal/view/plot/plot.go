// Package plot draws the tables of a collection.
package plot

import (
	"cmp"
	"context"
	"encoding/binary"
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"strconv"
	"strings"

	"github.com/collecth5/collect-h5/internal/view"
	"github.com/collecth5/collect-h5/internal/view/plot/figure"
	"github.com/collecth5/collect-h5/parse"
)

// Options say what to draw. A column is a name or a number from 1, and 0 is
// the row's number. Labels that are empty become the columns' names.
type Options struct {
	X              string   // if empty, the first column of numbers
	Y              []string // if empty, the next one
	Title, ColorBy string
	XLabel, YLabel string
	LogX, LogY     bool
}

// Plot draws the selected runs, or a sample if they are too many. The notes say what was left out.
func Plot(ctx context.Context, r *view.Collection, sel *view.Selection, opt Options) (_ *figure.Figure, notes []string, _ error) {
	entries, total, err := sample(ctx, r, sel)
	if err != nil {
		return nil, nil, err
	}
	runs := make([]figure.Run, len(entries))
	for i, e := range entries {
		runs[i] = figure.Run{Name: e.Name, Params: e.Params}
	}
	x, ys, err := opt.columns(entries[0])
	if err != nil {
		return nil, nil, err
	}
	options := figure.Options{Title: opt.Title, XLabel: cmp.Or(opt.XLabel, x.label), LogX: opt.LogX, LogY: opt.LogY, ColorBy: opt.ColorBy}
	for _, y := range ys {
		options.YLabels = append(options.YLabels, cmp.Or(opt.YLabel, y.label))
	}
	if total > len(runs) {
		options.Title = cmp.Or(opt.Title, fmt.Sprintf("%d of %d runs", len(runs), total))
		notes = append(notes, fmt.Sprintf("drew a random %d of the %d runs; --where selects fewer", len(runs), total))
	}
	f, err := figure.New(runs, options)
	if err != nil {
		return nil, nil, err
	}
	// Defaults are settled by the first run, so that all show the same columns.
	opt.X = cmp.Or(opt.X, x.number)
	if len(opt.Y) == 0 {
		opt.Y = []string{ys[0].number}
	}
	for i, e := range entries {
		if err := opt.draw(ctx, e, f, i); err != nil {
			return nil, nil, err
		}
	}
	if n := f.NotPositive(); n > 0 {
		notes = append(notes, fmt.Sprintf("left out what is not positive on a logarithmic axis (points: %d)", n))
	}
	return f, notes, nil
}

// sample returns at most figure.MaxRuns tables, the same each time, and how many
// were selected. Every nth would follow the period of some parameter.
func sample(ctx context.Context, r *view.Collection, sel *view.Selection) (entries []view.Run, total int, err error) {
	random := rand.New(rand.NewPCG(1, 1))
	err = r.Tables(ctx, sel, func(e view.Run) error {
		e.Header, e.Footer, e.Notes = "", "", nil
		if total++; total <= figure.MaxRuns {
			entries = append(entries, e)
		} else if i := random.IntN(total); i < len(entries) {
			entries[i] = e
		}
		return ctx.Err()
	})
	return entries, total, err
}

func (opt Options) draw(ctx context.Context, e view.Run, f *figure.Figure, run int) error {
	x, ys, err := opt.columns(e)
	if err != nil {
		return err
	}
	curves := make([]*figure.Curve, len(ys))
	for i := range ys {
		curves[i] = f.Curve(run, i, e.Rows)
	}
	n, size := 0, e.Table().RowSize()
	return e.ReadTable(ctx, func(rows []byte) error {
		for row := range slices.Chunk(rows, size) {
			n++
			for i, y := range ys {
				curves[i].Add(x.value(row, n), y.value(row, n))
			}
		}
		return ctx.Err()
	})
}

type column struct {
	number, label string
	kind          parse.Kind
	offset        int // in a row, or -1 for the row's number
}

func (c column) value(row []byte, n int) float64 {
	if c.offset < 0 {
		return float64(n)
	}
	switch bits := binary.LittleEndian.Uint64(row[c.offset:]); c.kind {
	case parse.Int64:
		return float64(int64(bits))
	case parse.Uint64:
		return float64(bits)
	default:
		return math.Float64frombits(bits)
	}
}

// columnsOf returns the row's number and then a table's columns.
func columnsOf(t *parse.Table) []column {
	columns := []column{{number: "0", label: "row", offset: -1}}
	offset := 0
	for i := range t.Cols {
		field := parse.Field{Kind: t.Kind, Size: 8}
		if t.Kind == parse.Records {
			field = t.Fields[i]
		}
		if len(t.Columns) == t.Cols {
			field.Name = t.Columns[i]
		}
		number := strconv.Itoa(i + 1)
		columns = append(columns, column{number, cmp.Or(field.Name, "column "+number), field.Kind, offset})
		offset += field.Size
	}
	return columns
}

func (opt Options) columns(e view.Run) (x column, ys []column, err error) {
	all := columnsOf(e.Table())
	for _, spec := range opt.Y {
		y, err := findColumn(all, spec)
		if err != nil {
			return x, nil, fmt.Errorf("%s: %w", e.Name, err)
		}
		ys = append(ys, y)
	}
	// The defaults come from the columns of numbers that are not drawn yet.
	free := slices.DeleteFunc(slices.Clone(all[1:]), func(c column) bool { return c.kind == parse.Text })
	switch {
	case opt.X != "":
		if x, err = findColumn(all, opt.X); err != nil {
			return x, nil, fmt.Errorf("%s: %w", e.Name, err)
		}
	case len(free) < 2 || slices.Contains(ys, free[0]):
		x = all[0]
	default:
		x = free[0]
	}
	if free = slices.DeleteFunc(free, func(c column) bool { return c == x }); ys == nil && len(free) == 0 {
		return x, nil, fmt.Errorf("%s: no column of numbers is left for -y", e.Name)
	} else if ys == nil {
		ys = free[:1]
	}
	return x, ys, nil
}

func findColumn(all []column, spec string) (column, error) {
	i := slices.IndexFunc(all, func(c column) bool { return c.number == spec })
	if i < 0 {
		if i = slices.IndexFunc(all[1:], func(c column) bool { return c.label == spec }) + 1; i == 0 && spec != "row" {
			return column{}, fmt.Errorf("it has no column %q; %s", spec, describeColumns(all[1:]))
		}
	}
	if all[i].kind == parse.Text {
		return column{}, fmt.Errorf("column %q holds text", spec)
	}
	return all[i], nil
}

func describeColumns(columns []column) string {
	if columns[0].label == "column 1" || len(columns) > 30 {
		return fmt.Sprintf("its columns are numbered 1 to %d", len(columns))
	}
	names := make([]string, len(columns))
	for i, c := range columns {
		names[i] = c.number + " " + c.label
	}
	return "its columns are " + strings.Join(names, ", ")
}
