// Package table turns the selected runs into one tidy table: all their rows, a
// line for each run, or the averages over runs.
//
// [Open] looks at the runs without their values, which tells the columns.
// [Table.Write] then streams the lines.
package table

import (
	"context"

	"github.com/collecth5/collect-h5/internal/value/attr"
	"github.com/collecth5/collect-h5/internal/view"
)

// A Query says what to make of the runs.
type Query struct {
	Rows   view.Slice
	PerRun bool     // reduce the rows of each run to one line
	By     []string // average over the runs that share these parameters
	Jobs   int      // CPUs

	// OneKind refuses tables of several kinds unless they were asked for, as By does.
	OneKind bool
}

// A Table is the answer to a Query.
type Table struct {
	// The first Keys columns say which run or group a line belongs to.
	Columns []Column
	Keys    int

	Runs  int // that are selected
	Empty int // of those, how many have no row in the slice

	collection *view.Collection
	selection  *view.Selection
	query      Query
	survey     *survey
}

// A Sink takes the lines of a Table. It must not keep the slices.
type Sink interface {
	// Start gives the first Keys cells of the lines that follow. It is called once for
	// each run or group.
	Start(keys []view.Cell) error
	// Line gives the other cells of one line.
	Line(values []view.Cell) error
}

// Open works out the columns. It fails with a [view.MixError] if the selected
// tables do not belong together.
func Open(ctx context.Context, c *view.Collection, s *view.Selection, q Query) (*Table, error) {
	found, err := takeSurvey(ctx, c, s, q)
	if err != nil {
		return nil, err
	}
	t := &Table{Runs: found.runs, Empty: found.empty, collection: c, selection: s, query: q, survey: found}
	t.planColumns()
	return t, nil
}

// Common returns the parameters that have one and the same value in all runs.
func (t *Table) Common() []attr.Attr {
	var common []attr.Attr
	for _, p := range t.survey.params {
		if p.runs == t.Runs && len(p.values) == 1 {
			common = append(common, attr.Attr{Name: p.name, Value: p.values[0].Param()})
		}
	}
	return common
}

// Groups yields the keys of each group that is averaged row by row, with the most
// lines that it can have, in the order in which Write starts them.
func (t *Table) Groups(yield func(keys []view.Cell, lines int) bool) {
	for _, g := range t.survey.groups.all {
		if g.slots > 0 && !yield(g.keys, g.slots) {
			return
		}
	}
}

// Write passes all lines to sink.
func (t *Table) Write(ctx context.Context, sink Sink) error {
	switch grouped := len(t.query.By) > 0; {
	case t.query.PerRun && grouped:
		return t.writeAveragedRuns(ctx, sink)
	case t.query.PerRun:
		return t.writeRuns(ctx, sink)
	case grouped:
		return t.writeAveragedRows(ctx, sink, maxAverageBytes)
	}
	return t.writeRows(ctx, sink)
}

// A source is a selected run with the layout of its rows.
type source struct {
	view.Run
	fields  []view.Field
	rowSize int
}

// eachSource calls visit for the selected runs, in stored order.
func (t *Table) eachSource(ctx context.Context, visit func(source) error) error {
	visitRun := func(run view.Run) error {
		fields, rowSize := run.Fields()
		if len(fields) != len(t.survey.fields) {
			return view.ErrChanged
		}
		return visit(source{run, fields, rowSize})
	}
	if t.survey.kept == nil {
		return t.collection.Tables(ctx, t.selection, visitRun)
	}
	for _, run := range t.survey.kept {
		if err := visitRun(run); err != nil {
			return err
		}
	}
	return nil
}

// writeRows gives a line for each row of each run.
func (t *Table) writeRows(ctx context.Context, sink Sink) error {
	values := make([]view.Cell, len(t.Columns)-t.Keys)
	return t.eachSource(ctx, func(s source) error {
		if err := sink.Start(t.keysOf(s.Run)); err != nil {
			return err
		}
		return t.query.Rows.Read(ctx, s.Run, s.rowSize, func(block *view.Block) error {
			for i := range block.Count {
				values[0] = view.IntCell(int64(block.Row(i)))
				row := block.At(i)
				for j := range s.fields {
					values[1+j] = s.fields[j].Cell(row)
				}
				if err := sink.Line(values); err != nil {
					return err
				}
			}
			return nil
		})
	})
}

// keysOf returns the name and the parameters of a run.
func (t *Table) keysOf(run view.Run) []view.Cell {
	keys := make([]view.Cell, t.Keys)
	keys[0] = view.TextCell(run.Name)
	for _, p := range run.Params {
		if i, known := t.survey.paramIndex[p.Name]; known {
			keys[1+i] = view.ParamCell(p.Value)
		}
	}
	return keys
}
