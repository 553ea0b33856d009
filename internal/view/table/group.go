package table

import (
	"context"
	"slices"
	"strings"

	"github.com/collecth5/collect-h5/internal/params"
	"github.com/collecth5/collect-h5/internal/value/attr"
	"github.com/collecth5/collect-h5/internal/view"
)

// A group is the runs that share the values of some parameters. Runs that lack one of
// these have a group of their own, so that none is dropped.
type group struct {
	keys []view.Cell
	runs []*run

	// These are for an average row by row.
	slots int       // how many lines it can have
	steps []float64 // for each of them, the value of the column that rows are matched by
}

// splitByGroup finds the parameters that runs are grouped by. Where the blocks of a file differ
// in those, it makes a run for each group.
func (t *Table) splitByGroup(context.Context) error {
	for _, name := range t.query.By {
		p := t.params.find(name)
		switch {
		case t.query.Computes(name):
			p = t.params.makeUp(name)
		case p == nil && name == BlockColumn:
			p = t.numberBlocks()
		case p == nil:
			return t.unknownParameter(name)
		}
		t.keys = append(t.keys, p)
	}
	if !slices.ContainsFunc(t.runs, (*run).hasSeveralTables) {
		return nil
	}
	var runs []*run
	for _, r := range t.runs {
		runs = append(runs, r.split(func(in *input) string { return string(in.params.appendKey(nil, t.keys)) })...)
	}
	t.runs = runs
	return nil
}

// A ColumnError says that a column was taken for a parameter.
type ColumnError struct{ Name string }

func (e *ColumnError) Error() string { return e.Name + " is a column, and no parameter" }

func (t *Table) unknownParameter(name string) error {
	if t.fieldCalled(name) != noField {
		return &ColumnError{name}
	}
	return &view.UnknownParameterError{Name: name}
}

// numberBlocks makes a parameter of the number of each table.
func (t *Table) numberBlocks() *parameter {
	p := t.params.makeUp(BlockColumn)
	for r, in := range tablesOf(t.runs) {
		in.params = slices.Clone(in.params).with(p, view.IntCell(int64(max(in.block, 0))))
		r.params = in.params // A run of several tables is split next.
	}
	return p
}

func (t *Table) formGroups(ctx context.Context) error {
	if !t.query.isGrouped() || len(t.runs) == 0 {
		return nil
	}
	for _, p := range t.keys {
		if !t.params.isMadeUp(p) && t.countValues(p) == 0 {
			return &view.UnknownParameterError{Name: p.name}
		}
	}
	t.groups = groupsOf(t.runs, t.keys)
	for i, g := range t.groups {
		for _, r := range g.runs {
			r.group = i
		}
	}
	return t.checkReplicas(ctx)
}

// groupsOf returns them in the order of their keys.
func groupsOf(runs []*run, by []*parameter) (groups []*group) {
	index := map[string]*group{}
	var id []byte
	for _, r := range runs {
		id = r.params.appendKey(id[:0], by)
		g := index[string(id)]
		if g == nil {
			g = &group{}
			for _, p := range by {
				g.keys = append(g.keys, r.params.cell(p))
			}
			index[string(id)] = g
			groups = append(groups, g)
		}
		g.runs = append(g.runs, r)
	}
	slices.SortFunc(groups, func(a, b *group) int { return slices.CompareFunc(a.keys, b.keys, compareKeys) })
	return groups
}

// compareKeys puts numbers first, then texts, and last the runs without the parameter.
func compareKeys(a, b view.Cell) int {
	switch {
	case a.Present && b.Present:
		return params.Compare(a.Param(), b.Param())
	case a.Present:
		return -1
	case b.Present:
		return 1
	}
	return 0
}

// describe returns a group's keys, as in "L=8, T=2".
func (t *Table) describe(g *group) string {
	var parts []string
	for i, key := range g.keys {
		if key.Present {
			parts = append(parts, t.keys[i].name+"="+attr.Format(key.Param()))
		} else {
			parts = append(parts, "no "+t.keys[i].name)
		}
	}
	return strings.Join(parts, ", ")
}
