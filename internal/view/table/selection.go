package table

import (
	"cmp"
	"context"
	"fmt"
	"iter"
	"slices"

	"github.com/collecth5/collect-h5/internal/view"
	"github.com/collecth5/collect-h5/internal/view/table/formula"
)

// A selection is what a query has found in a collection, before any number is read.
type selection struct {
	Remarks Remarks

	collection *view.Collection
	query      Query
	stored     []string    // the conditions about what the entries store
	computed   []condition // the others

	sources []*source
	copies  []*input
	params  parameters
	layouts layouts
}

// A condition is about a computed number.
type condition struct {
	name  string
	holds func(value any) bool
}

// A run is the chosen tables of a source, or those of them that belong to one group.
type run struct {
	*source
	tables []*input
	params setting
	group  int // its place in Table.groups
}

func (r *run) hasSeveralTables() bool { return len(r.tables) > 1 }

// A BlocksError says that a file has several tables, and that none were chosen for an average.
type BlocksError struct {
	Name   string
	Tables int
	Alike  bool // all selected tables have the same columns, so all of them can be taken
}

func (e *BlocksError) Error() string {
	return fmt.Sprintf("%s is one run with %d tables, and it is not clear which of them count", e.Name, e.Tables)
}

// selectRuns finds the runs, and checks that they belong together.
func selectRuns(ctx context.Context, c *view.Collection, q Query, sameColumns bool) (*selection, []*run, error) {
	s := &selection{collection: c, query: q, params: newParameters()}
	picked, err := s.parseConditions()
	if err != nil {
		return nil, nil, err
	}
	if err := s.findSources(ctx, picked); err != nil {
		return nil, nil, err
	}
	if err := s.readNamedNumbers(ctx); err != nil {
		return nil, nil, err
	}
	texts, needsColumns := s.needs()
	sources := s.sourcesWithTables(needsColumns || len(texts) == 0)
	if len(texts) > 0 {
		if sources, err = s.searchTexts(ctx, sources, texts, needsColumns); err != nil {
			return nil, nil, err
		}
	}
	if len(sources) == 0 {
		return nil, nil, view.ErrNoTable
	}
	s.remarkOnCopies(sources)

	runs, err := s.chooseBlocks(sources)
	if err != nil {
		return nil, nil, err
	}
	if len(texts) > 0 && !needsColumns && (s.checkBlocks(runs) != nil || !haveSameColumns(runs)) {
		runs = s.withoutTables(sources)
	}
	// Where kinds are mixed too, choosing blocks would not help.
	if len(kindsOf(sources, func(*source) bool { return true })) == 1 {
		err = s.checkBlocks(runs)
	}
	if err == nil {
		err = cmp.Or(s.checkMix(ctx, runs, sameColumns), s.checkBlocks(runs))
	}
	return s, runs, err
}

// parseConditions puts by those about computed numbers, and returns the selection by all else.
func (s *selection) parseConditions() (*view.Selection, error) {
	for _, text := range s.query.Where {
		name, holds, err := view.ParseCondition(text)
		switch {
		case err != nil:
			return nil, err
		case s.query.Computes(name):
			s.computed = append(s.computed, condition{name, holds})
		default:
			s.stored = append(s.stored, text)
		}
	}
	return view.Select(s.query.Names, s.stored)
}

// Computes reports whether a definition has this name.
func (q *Query) Computes(name string) bool {
	return slices.ContainsFunc(q.Compute, func(d formula.Definition) bool { return d.Name == name })
}

// sourcesWithTables leaves out the files that are only bytes, if tables are needed.
func (s *selection) sourcesWithTables(needed bool) []*source {
	if !needed {
		return s.sources
	}
	kinds := kindsOf(s.sources, (*source).isTable)
	var sources []*source
	for _, src := range s.sources {
		if src.isTable() {
			sources = append(sources, src)
		} else if kinds[src.kind] {
			s.Remarks.NoTable.add(src.name)
		}
	}
	return sources
}

// kindsOf returns the kinds of those sources that have some property.
func kindsOf(sources []*source, has func(*source) bool) map[string]bool {
	kinds := map[string]bool{}
	for _, src := range sources {
		if has(src) {
			kinds[src.kind] = true
		}
	}
	return kinds
}

// remarkOnCopies counts a file of several blocks once, and one of bytes only if such are runs.
func (s *selection) remarkOnCopies(sources []*source) {
	takesBytes := slices.ContainsFunc(sources, func(src *source) bool { return isStoredAsBytes(src.inputs[0].Name) })
	for _, in := range s.copies {
		if in.block <= 0 && (takesBytes || !isStoredAsBytes(in.Name)) {
			s.Remarks.Copies.add(in.Name)
		}
	}
}

// chooseBlocks makes a run of each source. A file of one table has only block 0.
func (s *selection) chooseBlocks(sources []*source) ([]*run, error) {
	blocksOf := func(src *source) int { return max(src.inputs[len(src.inputs)-1].block, 0) + 1 }
	most := 0
	for _, src := range sources {
		most = max(most, blocksOf(src))
	}
	chosen := s.query.Blocks
	runs := make([]*run, 0, len(sources))
	for _, src := range sources {
		tables := src.inputs
		if chosen != nil {
			span := chosen.Of(blocksOf(src))
			tables = slices.DeleteFunc(slices.Clone(tables), func(in *input) bool { return !span.Has(max(in.block, 0)) })
		}
		if len(tables) == 0 {
			s.Remarks.NoBlock.add(src.name)
			continue
		}
		if chosen != nil && chosen.FromEnd() && blocksOf(src) < most {
			s.Remarks.FewerBlocks.add(src.name)
		}
		runs = append(runs, &run{source: src, tables: tables, params: agreed(tables)})
	}
	if len(runs) == 0 {
		return nil, fmt.Errorf("no selected file has such a block: they count from 0, and the last is %d", most-1)
	}
	return runs, nil
}

// checkBlocks fails with a [BlocksError] if an average would take several tables of a file unasked.
func (s *selection) checkBlocks(runs []*run) error {
	i := slices.IndexFunc(runs, (*run).hasSeveralTables)
	if i < 0 || s.query.Blocks != nil || !s.query.Averages() {
		return nil
	}
	return &BlocksError{Name: runs[i].name, Tables: len(runs[i].tables), Alike: haveSameColumns(runs)}
}

// haveSameColumns is false if a run is only bytes.
func haveSameColumns(runs []*run) bool {
	first := runs[0].tables[0].layout
	for _, in := range tablesOf(runs) {
		if in.layout == nil || in.layout.columns != first.columns {
			return false
		}
	}
	return true
}

// withoutTables makes runs that have parameters and texts, but no columns.
func (s *selection) withoutTables(sources []*source) (runs []*run) {
	s.Remarks = Remarks{Copies: s.Remarks.Copies, NotFound: s.Remarks.NotFound}
	s.Remarks.OnlyTexts = slices.ContainsFunc(sources, (*source).isTable)
	l := noColumns()
	for _, src := range sources {
		in := &input{Bookmark: src.inputs[0].Bookmark, params: agreed(src.inputs), block: noBlock, rows: 1, layout: l, data: make([]byte, l.rowSize)}
		runs = append(runs, &run{source: src, tables: []*input{in}, params: in.params})
	}
	return runs
}

// tablesOf yields the tables of all runs, each with its run.
func tablesOf(runs []*run) iter.Seq2[*run, *input] {
	return func(yield func(*run, *input) bool) {
		for _, r := range runs {
			for _, in := range r.tables {
				if !yield(r, in) {
					return
				}
			}
		}
	}
}

// split returns a run for each key that some of r's tables have.
func (r *run) split(keyOf func(*input) string) (parts []*run) {
	if len(r.tables) == 1 {
		return []*run{r}
	}
	partOf := map[string]*run{}
	for _, in := range r.tables {
		key := keyOf(in)
		if partOf[key] == nil {
			partOf[key] = &run{source: r.source}
			parts = append(parts, partOf[key])
		}
		partOf[key].tables = append(partOf[key].tables, in)
	}
	for _, part := range parts {
		part.params = agreed(part.tables)
	}
	return parts
}
