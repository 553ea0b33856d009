package table

import (
	"context"
	"math"
	"slices"

	"github.com/collecth5/collect-h5/internal/view"
	"github.com/collecth5/collect-h5/parse"
)

// A digest is one run reduced to a few numbers for each column of numbers.
type digest struct {
	run     view.Run
	rows    int
	columns []columnDigest
}

type columnDigest struct {
	sum      sum
	min, max float64
}

func (d *digest) mean(column int) float64 { return d.columns[column].sum.value() / float64(d.rows) }

// eachDigest reads the runs on all CPUs, and calls visit for each in stored order.
func (t *Table) eachDigest(ctx context.Context, withExtremes bool, visit func(*digest) error) error {
	batch := view.Batch[source, *digest]{
		Jobs: t.query.Jobs,
		Work: func(s source) (*digest, error) { return t.digest(ctx, s, withExtremes) },
		Done: visit,
	}
	err := t.eachSource(ctx, func(s source) error {
		const bytesPerField = 80 // for its description and its digest
		return batch.Add(s, s.Footprint()+bytesPerField*len(s.fields))
	})
	if err != nil {
		return err
	}
	return batch.Flush()
}

func (t *Table) digest(ctx context.Context, s source, withExtremes bool) (*digest, error) {
	d := &digest{run: s.Run, columns: make([]columnDigest, len(t.survey.numeric))}
	for i := range d.columns {
		d.columns[i].min = math.Inf(1)
		d.columns[i].max = math.Inf(-1)
	}
	allFloats := !slices.ContainsFunc(s.fields, func(f view.Field) bool { return f.Kind != parse.Float64 })
	err := t.query.Rows.Read(ctx, s.Run, s.rowSize, func(block *view.Block) error {
		d.rows += block.Count
		summed := 0
		if allFloats && block.Step == 1 {
			summed = addInBulk(d.columns, block.At(0)[:block.Count*s.rowSize])
		}
		for i, field := range t.survey.numeric {
			d.columns[i].addToSum(block, &s.fields[field], summed)
			if withExtremes {
				d.columns[i].addToExtremes(block, &s.fields[field])
			}
		}
		return nil
	})
	return d, err
}

// addToSum takes the rows of a block from the first-th on.
func (c *columnDigest) addToSum(block *view.Block, field *view.Field, first int) {
	total := c.sum
	for i := first; i < block.Count; i++ {
		total = total.plus(field.Float(block.At(i)))
	}
	c.sum = total
}

// addToExtremes lets a NaN win, as numpy does.
func (c *columnDigest) addToExtremes(block *view.Block, field *view.Field) {
	for i := range block.Count {
		x := field.Float(block.At(i))
		if x < c.min || math.IsNaN(x) {
			c.min = x
		}
		if x > c.max || math.IsNaN(x) {
			c.max = x
		}
	}
}

// writeRuns gives a line for each run.
func (t *Table) writeRuns(ctx context.Context, sink Sink) error {
	var values []view.Cell
	return t.eachDigest(ctx, true, func(d *digest) error {
		values = values[:0]
		for i, c := range d.columns {
			if d.rows == 0 {
				c.min, c.max = math.NaN(), math.NaN()
			}
			values = append(values, view.FloatCell(d.mean(i)), view.FloatCell(c.min), view.FloatCell(c.max))
		}
		values = append(values, view.IntCell(int64(d.rows)))
		if err := sink.Start(t.keysOf(d.run)); err != nil {
			return err
		}
		return sink.Line(values)
	})
}
