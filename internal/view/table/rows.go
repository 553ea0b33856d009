package table

import (
	"context"
	"math"

	"github.com/collecth5/collect-h5/internal/view"
)

// WriteSome is [Table.Write] for a query without averages. It passes on only the
// tables that are wanted, which are numbered as [Table.Series] yields them.
func (t *Table) WriteSome(ctx context.Context, sink Sink, wanted func(series int) bool) error {
	series := 0
	for _, of := range t.runs {
		var tables []*input
		for _, in := range of.tables {
			if wanted(series) {
				tables = append(tables, in)
			}
			series++
		}
		if len(tables) == 0 {
			continue
		}
		err := t.withReader(ctx, of, t.program.Passes, func(r *reader) error {
			for _, in := range tables {
				if err := t.writeTable(ctx, sink, r, in); err != nil {
					return err
				}
			}
			return nil
		})
		if err != nil {
			return err
		}
	}
	return nil
}

// writeTable gives a line for each row.
func (t *Table) writeTable(ctx context.Context, sink Sink, r *reader, in *input) error {
	spellings, err := t.spellingsOf(ctx, in)
	if err != nil {
		return err
	}
	if err := sink.Start(t.keysOfTable(r.run, in)); err != nil {
		return err
	}
	cells := make([]view.Cell, 1+len(t.values))
	return r.read(ctx, in, func(block *view.Block) error {
		for i := range block.Count {
			cells[0] = view.IntCell(int64(block.Row(i)))
			row := block.At(i)
			for j := range t.values {
				switch v := &t.values[j]; {
				case v.output != nil:
					cells[1+j] = view.FloatCell(r.evaluator.Column(v.output)[i])
				case in.layout.ordered[v.field] == nil:
					cells[1+j] = view.FloatCell(math.NaN())
				case spellings != nil && spellings[v.field] != nil:
					cells[1+j] = view.TextCell(spellings[v.field][block.Row(i)])
				default:
					cells[1+j] = in.layout.ordered[v.field].Cell(row)
				}
			}
			if err := sink.Line(cells); err != nil {
				return err
			}
		}
		return nil
	})
}

// keysOf returns the name and the parameters of a run.
func (t *Table) keysOf(r *run) []view.Cell {
	keys := append(make([]view.Cell, 0, t.Keys), view.TextCell(r.name))
	for _, p := range t.keys {
		keys = append(keys, r.params.cell(p))
	}
	return keys
}

// keysOfTable returns those of one of its tables, which may have parameters of its own.
func (t *Table) keysOfTable(r *run, in *input) []view.Cell {
	keys := t.keysOf(r)
	for i, p := range t.keys {
		if !t.params.isMadeUp(p) {
			keys[1+i] = in.params.cell(p)
		}
	}
	if t.numbered {
		keys = append(keys, view.IntCell(int64(max(in.block, 0))))
	}
	return keys
}
