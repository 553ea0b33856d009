// Package table turns the selected runs into one tidy table: all their rows, a
// line for each run, or the averages over runs.
//
// Each selected source is one run, however many tables it has and however often it is
// stored. Only the pieces that a user had cut from a source are runs of their own.
//
// [Open] finds the runs, refuses what would mislead, and tells the columns.
// [Table.Write] then streams the lines.
package table

import (
	"context"
	"slices"

	"github.com/collecth5/collect-h5/internal/sys/parallel"
	"github.com/collecth5/collect-h5/internal/value/attr"
	"github.com/collecth5/collect-h5/internal/view"
	"github.com/collecth5/collect-h5/internal/view/table/formula"
)

// A Query says which runs to take, and what to make of them.
type Query struct {
	Names, Where []string    // as for [view.Select]; a condition may also be about a computed number
	Blocks       *view.Slice // of the tables of each source; nil if the user did not choose
	Rows         view.Slice  // of each table
	Compute      []formula.Definition

	PerRun bool     // reduce the rows of each run to one line
	By     []string // average over the runs that share these parameters
	Over   []string // what may differ within such a group, even if its runs are no replicas
	Align  string   // the column by whose values rows are matched, or RowColumn, or ""

	// AsParameter names a computed number that is to be among the keys of each line.
	AsParameter string
	// OneKind refuses tables of several kinds unless they were asked for, as By does.
	OneKind bool
	Jobs    int // CPUs
}

// The names of the columns that say where a line comes from. A Query may use them too.
const (
	NameColumn  = "name"
	BlockColumn = "block"
	RowColumn   = "row"
)

func (q *Query) isGrouped() bool { return len(q.By) > 0 }

// Averages reports whether a line stands for several rows.
func (q *Query) Averages() bool { return q.PerRun || q.isGrouped() }

// A Table is the answer to a Query.
type Table struct {
	// The first Keys columns say which run or group a line belongs to.
	Columns []Column
	Keys    int

	Runs int // that have a row to show

	*selection
	runs   []*run
	groups []*group
	over   []string // what differs between the runs of a group

	fields   []view.Field // the runs' columns, with the types that suit all of them
	program  *formula.Program
	keys     []*parameter // those in the first Keys columns
	values   []value      // what the other columns are made of
	aligned  int          // the index of the field that rows are matched by, or noField
	numbered bool         // a key is the number of a block
	readers  parallel.Pool[reader]
}

// A Sink takes the lines of a Table. It must not keep the slices.
type Sink interface {
	// Start gives the first Keys cells of the lines that follow. It is called once for
	// each table, run or group.
	Start(keys []view.Cell) error
	// Line gives the other cells of one line.
	Line(values []view.Cell) error
}

// Open works out the columns. Rather than average what does not belong together, it fails
// with a [MixError], a [BlocksError] or a [PoolError].
func Open(ctx context.Context, c *view.Collection, q Query) (*Table, error) {
	s, runs, err := selectRuns(ctx, c, q, true)
	if err != nil {
		return nil, err
	}
	t, err := s.newTable(ctx, runs)
	if err == nil && len(t.runs) == 0 {
		return nil, view.ErrNoTable
	}
	return t, err
}

// OpenEach is [Open] for runs that are only to be shown side by side. They may differ in
// their columns, and it returns a table for each set of these. The tables share their Remarks.
func OpenEach(ctx context.Context, c *view.Collection, q Query) ([]*Table, error) {
	s, runs, err := selectRuns(ctx, c, q, false)
	if err != nil {
		return nil, err
	}
	var tables []*Table
	for _, alike := range splitByColumns(runs) {
		t, err := s.newTable(ctx, alike)
		if err != nil {
			return nil, err
		}
		if len(t.runs) > 0 {
			tables = append(tables, t)
		}
	}
	if len(tables) == 0 {
		return nil, view.ErrNoTable
	}
	return tables, nil
}

func (s *selection) newTable(ctx context.Context, runs []*run) (*Table, error) {
	t := &Table{selection: s, runs: runs}
	t.joinColumns()
	steps := []func(context.Context) error{
		t.compile, t.findAligned, t.splitByGroup, t.findRepeatedRows, t.computeParameters, t.formGroups, t.findSlots,
	}
	for _, step := range steps {
		if err := step(ctx); err != nil {
			return nil, err
		}
	}
	t.countRuns()
	t.planColumns()
	return t, nil
}

// countRuns counts a source once, even if its blocks lie in several groups.
func (t *Table) countRuns() {
	counted := make([]bool, len(t.sources))
	for _, r := range t.runs {
		switch {
		case t.rowsOf(r) == 0:
			t.Remarks.Empty.add(r.name)
		case !counted[r.place]:
			counted[r.place] = true
			t.Runs++
		}
	}
}

// rowsOf counts the rows that the slice leaves of a run.
func (t *Table) rowsOf(r *run) (rows int) {
	for _, in := range r.tables {
		rows += t.query.Rows.Of(in.rows).Count
	}
	return rows
}

// Common returns the parameters that have one and the same value in all runs.
func (t *Table) Common() []attr.Attr {
	var common []attr.Attr
	for _, p := range t.params.all {
		first := t.runs[0].params.at(p)
		if first != absent && !slices.ContainsFunc(t.runs, func(r *run) bool { return r.params.at(p) != first }) {
			common = append(common, attr.Attr{Name: p.name, Value: p.cell(first).Param()})
		}
	}
	return common
}

// Series yields the keys of each table or group that has a line for each of its rows,
// with the most lines that it can have, in the order in which Write starts them.
func (t *Table) Series(yield func(keys []view.Cell, lines int) bool) {
	if t.query.isGrouped() {
		for _, g := range t.groups {
			if g.slots > 0 && !yield(g.keys, g.slots) {
				return
			}
		}
		return
	}
	for _, r := range t.runs {
		for _, in := range r.tables {
			if !yield(t.keysOfTable(r, in), t.query.Rows.Of(in.rows).Count) {
				return
			}
		}
	}
}

// Check fails as [Table.Write] would before its first line. It may have to read all runs for that.
func (t *Table) Check(ctx context.Context) error {
	if t.query.PerRun || !t.query.isGrouped() {
		return nil
	}
	_, err := t.checkedWindows(ctx, maxAverageBytes)
	return err
}

// Write passes all lines to sink. Before the first, it may fail with a [StepsError].
func (t *Table) Write(ctx context.Context, sink Sink) error {
	defer t.remarkOnRestarts()
	switch {
	case t.query.PerRun && t.query.isGrouped():
		return t.writeAveragedRuns(ctx, sink)
	case t.query.PerRun:
		return t.writeRuns(ctx, sink)
	case t.query.isGrouped():
		return t.writeAveragedRows(ctx, sink, maxAverageBytes)
	}
	return t.WriteSome(ctx, sink, func(int) bool { return true })
}
