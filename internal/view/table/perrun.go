package table

import (
	"context"
	"math"

	"github.com/collecth5/collect-h5/internal/view"
	"github.com/collecth5/collect-h5/internal/view/table/stats"
	"github.com/collecth5/collect-h5/parse"
)

// A digest is one run reduced to a few numbers for each of the table's values.
type digest struct {
	run      *run
	rows     int
	means    []float64
	extremes []extremes // only if they were wanted
}

// eachDigest reads the runs on all CPUs, and calls visit for each in stored order.
func (t *Table) eachDigest(ctx context.Context, withExtremes bool, visit func(*digest) error) error {
	// The last reductions can share their pass with the means, unless a column needs them.
	passes := max(t.program.Passes-1, 0)
	for _, o := range t.program.Outputs {
		if o.PerRow {
			passes = max(passes, o.Passes)
		}
	}
	batch := view.Batch[*run, *digest]{
		Jobs: t.query.Jobs,
		Work: func(of *run) (*digest, error) {
			d := &digest{run: of}
			if withExtremes {
				d.extremes = make([]extremes, len(t.values))
			}
			return d, t.withReader(ctx, of, passes, func(r *reader) error { return t.digest(ctx, r, d) })
		},
		Done: func(d *digest) error {
			t.remarkOnNaN(d)
			return visit(d)
		},
	}
	for _, r := range t.runs {
		const bytesPerValue = 80
		if err := batch.Add(r, bytesPerValue*len(t.values)); err != nil {
			return err
		}
	}
	return batch.Flush()
}

func (t *Table) digest(ctx context.Context, r *reader, d *digest) error {
	sums := make([]stats.Sum, len(t.values))
	hasAllFields := len(t.values) >= len(t.fields) && len(t.fields) > 0 && t.values[len(t.fields)-1].field == len(t.fields)-1
	err := r.readAll(ctx, func(block *view.Block) error {
		d.rows += block.Count
		summed := 0
		if hasAllFields && r.layout.allFloats && block.Step == 1 {
			summed = stats.AddRows(sums[:len(t.fields)], block.At(0)[:block.Count*r.layout.rowSize])
		}
		for i := range t.values {
			switch v := &t.values[i]; {
			case v.isOnePerRun():
				continue
			case v.output != nil:
				sums[i] = sums[i].PlusAll(r.floats(v, 0))
			case summed < block.Count:
				sums[i] = sums[i].PlusAll(r.floats(v, summed))
			}
			if d.extremes != nil {
				d.extremes[i].add(r, &t.values[i])
			}
		}
		return nil
	})
	d.means = make([]float64, len(t.values))
	for i := range t.values {
		d.means[i] = sums[i].Value() / float64(d.rows)
		if v := &t.values[i]; v.isOnePerRun() && err == nil {
			d.means[i] = r.evaluator.Number(v.output)
		}
	}
	return err
}

func (t *Table) remarkOnNaN(d *digest) {
	for i, mean := range d.means {
		if math.IsNaN(mean) && d.rows > 0 {
			tallyFor(&t.Remarks.NaN, t.values[i].column.Given).add(d.run.name)
		}
	}
}

// writeRuns gives a line for each run.
func (t *Table) writeRuns(ctx context.Context, sink Sink) error {
	var cells []view.Cell
	return t.eachDigest(ctx, true, func(d *digest) error {
		cells = cells[:0]
		for i, v := range t.values {
			cells = append(cells, view.FloatCell(d.means[i]))
			switch {
			case v.isOnePerRun():
			case d.rows == 0 && v.column.Kind == parse.Float64:
				cells = append(cells, view.FloatCell(math.NaN()), view.FloatCell(math.NaN()))
			default:
				cells = append(cells, d.extremes[i].least, d.extremes[i].greatest)
			}
		}
		cells = append(cells, view.IntCell(int64(d.rows)))
		if err := sink.Start(t.keysOf(d.run)); err != nil {
			return err
		}
		return sink.Line(cells)
	})
}

// writeAveragedRuns gives a line for each group, from the means of its runs.
func (t *Table) writeAveragedRuns(ctx context.Context, sink Sink) error {
	lines := newAverages(len(t.groups), len(t.values))
	err := t.eachDigest(ctx, false, func(d *digest) error {
		if d.rows > 0 {
			columns, n := lines.addRun(d.run.group)
			for i := range columns {
				columns[i].Add(d.means[i], n)
			}
		}
		return nil
	})
	if err != nil {
		return err
	}
	for line, g := range t.groups {
		if lines.runs[line] == 0 {
			continue
		}
		if err := sink.Start(g.keys); err != nil {
			return err
		}
		if err := sink.Line(lines.appendLine(nil, line)); err != nil {
			return err
		}
	}
	return nil
}
