package table

import (
	"context"
	"math"
	"slices"

	"github.com/collecth5/collect-h5/internal/view"
	"github.com/collecth5/collect-h5/internal/view/table/formula"
)

// A reader passes on the rows of one run that count, and has the expressions worked out for them.
type reader struct {
	table     *Table
	run       *run
	evaluator formula.Evaluator

	// These are the rows at hand.
	layout *layout
	block  *view.Block

	earlier stepWatcher // of the run's table before the one at hand

	buffer [formula.MaxRows]float64
}

// withReader calls do with a reader that has been through the run so many times, for its reductions.
func (t *Table) withReader(ctx context.Context, of *run, passes int, do func(*reader) error) error {
	r := t.readers.Get()
	defer t.readers.Put(r)
	r.table = t
	r.run = of
	r.earlier = stepWatcher{}
	r.evaluator.Start(t.program, r.parameter, r.found)
	for range passes {
		if err := r.readAll(ctx, func(*view.Block) error { return nil }); err != nil {
			return err
		}
	}
	return do(r)
}

func (r *reader) parameter(place int) float64 {
	return r.run.params.cell(r.table.params.all[place]).Float()
}

func (r *reader) found(text int) float64 { return r.run.found[text].Float() }

// readAll makes one pass through the run.
func (r *reader) readAll(ctx context.Context, visit func(*view.Block) error) error {
	for _, in := range r.run.tables {
		if err := r.read(ctx, in, visit); err != nil {
			return err
		}
	}
	r.evaluator.EndPass()
	return nil
}

// read passes on the rows of one table. During visit, the evaluator has their computed columns.
func (r *reader) read(ctx context.Context, in *input, visit func(*view.Block) error) error {
	r.layout = in.layout
	superseded := in.superseded
	cut := r.table.query.Rows.Cutter(in.rows, in.layout.rowSize, func(block *view.Block) error {
		from := 0
		for ; len(superseded) > 0 && superseded[0] < block.Row(block.Count); superseded = superseded[1:] {
			if !block.Has(superseded[0]) {
				continue
			}
			to := (superseded[0] - block.First) / block.Step
			if err := r.evaluate(block, from, to, visit); err != nil {
				return err
			}
			from = to + 1
		}
		return r.evaluate(block, from, block.Count, visit)
	})

	first := r.table.watchedField(in)
	if first == nil || in.steps != stepsUnknown {
		return in.read(ctx, cut)
	}
	var watcher stepWatcher
	err := in.read(ctx, func(rows []byte) error {
		watcher.add(rows, in.layout.rowSize, first)
		return cut(rows)
	})
	watcher.hasRestarted = watcher.hasRestarted || watcher.resumes(&r.earlier)
	in.steps = watcher.shape()
	r.earlier = watcher
	return err
}

func (r *reader) evaluate(block *view.Block, from, to int, visit func(*view.Block) error) error {
	for ; from < to; from += formula.MaxRows {
		r.block = block.Part(from, min(from+formula.MaxRows, to))
		r.evaluator.Feed(r, r.block.Count)
		if err := visit(r.block); err != nil {
			return err
		}
	}
	return nil
}

// Column implements [formula.Rows].
func (r *reader) Column(field int, values []float64) { r.fill(values, r.block, field) }

func (r *reader) fill(values []float64, block *view.Block, field int) {
	switch {
	case field == rowNumber:
		for i := range values {
			values[i] = float64(block.Row(i))
		}
	case r.layout.ordered[field] == nil:
		for i := range values {
			values[i] = math.NaN()
		}
	default:
		block.Floats(r.layout.ordered[field], values)
	}
}

// floats returns a value in the rows at hand, from the first-th on. They are valid until the next call.
func (r *reader) floats(v *value, first int) []float64 {
	if v.output != nil {
		return r.evaluator.Column(v.output)[first:]
	}
	values := r.buffer[first:r.block.Count]
	r.fill(values, r.block.Part(first, r.block.Count), v.field)
	return values
}

// readField returns all values that a table has in a field of numbers.
func readField(ctx context.Context, in *input, field *view.Field) ([]float64, error) {
	values := make([]float64, 0, in.rows)
	err := in.read(ctx, func(rows []byte) error {
		for row := range slices.Chunk(rows, in.layout.rowSize) {
			values = append(values, field.Float(row))
		}
		return nil
	})
	return values, err
}
