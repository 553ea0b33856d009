package intake

import (
	"context"
	"errors"
	"slices"
	"sync"

	"github.com/collecth5/collect-h5/internal/job"
	"github.com/collecth5/collect-h5/internal/params"
	"github.com/collecth5/collect-h5/internal/source"
	"github.com/collecth5/collect-h5/parse"
)

// An id such as 1234e5 passes for a number in its own file. It is text if the same
// column holds an id such as ab12cd in one of the first files of its kind.

// labelSample is how many bytes of those files are looked at.
const labelSample = 4 << 20

// labelFinder surveys a kind when a reader first asks about it. The answer depends
// only on the inputs, and not on who asks.
type labelFinder struct {
	grouping sync.Once
	groups   map[string]*labelGroup // by kind; all bundles are under ""
}

// A labelGroup is the first inputs of a kind.
type labelGroup struct {
	inputs    []source.Input
	surveying sync.Once
	columns   map[tableKind][]int
}

type tableKind struct {
	kind string
	cols int
}

// parseWhole parses a text in memory, with the columns of labels that its kind has.
func (r *reader) parseWhole(t *text) ([]parse.Block, error) {
	parser := &r.worker.parser
	blocks, err := parser.ParseAll(t.whole)
	if err != nil || r.surveying || len(blocks) > 1 {
		return blocks, err
	}
	// A table with labels asks too, since with parts it may be deleted before the next one does.
	b := blocks[0]
	if len(b.LabelColumns()) == 0 && !b.MayHoldLabels() {
		return blocks, nil
	}
	columns := r.labelColumns(r.ctx, t.origin, b.Cols)
	if !slices.ContainsFunc(columns, func(c int) bool { return b.Kind != parse.Records || b.Fields[c].Kind != parse.Text }) {
		return blocks, nil
	}
	rows, cols := b.Rows, b.Cols
	parser.TextColumns = columns
	blocks, err = parser.ParseAll(t.whole)
	parser.TextColumns = nil
	if err == nil && len(blocks) == 1 && blocks[0].Rows == rows && blocks[0].Cols == cols {
		return blocks, nil
	}
	return parser.ParseAll(t.whole)
}

// labelColumns returns the columns of labels in the tables that are like one of cols columns from o.
func (in *intake) labelColumns(ctx context.Context, o origin, cols int) []int {
	f := &in.labels
	f.grouping.Do(func() { f.groups = groupByKind(in.inputs) })
	kind := params.Kind(o.path)
	g := f.groups[kind]
	if o.bundle != "" {
		g = f.groups[""]
	}
	if g == nil {
		return nil
	}
	g.surveying.Do(func() { g.survey(ctx, in.Config) })
	return g.columns[tableKind{kind, cols}]
}

// groupByKind leaves out the files that have a kind to themselves.
func groupByKind(inputs []source.Input) map[string]*labelGroup {
	groups := map[string]*labelGroup{}
	for _, in := range inputs {
		kind := ""
		if in.Form != source.Bundle {
			kind = params.Kind(in.Name)
		}
		if groups[kind] == nil {
			groups[kind] = &labelGroup{}
		}
		if g := groups[kind]; len(g.inputs) < job.FirstTables {
			g.inputs = append(g.inputs, in)
		}
	}
	for kind, g := range groups {
		if kind != "" && len(g.inputs) == 1 {
			delete(groups, kind)
		}
	}
	return groups
}

func (g *labelGroup) survey(ctx context.Context, cfg Config) {
	g.columns = map[tableKind][]int{}
	errEnough := errors.New("enough")
	var tables, size int64
	// Whatever is wrong with an input is reported when it is read in earnest.
	_ = Survey(ctx, cfg, g.inputs, true, func(it *Item) error {
		key := tableKind{it.Census.Kind, it.Table.Cols}
		for _, c := range it.labels {
			if !slices.Contains(g.columns[key], c) {
				g.columns[key] = append(g.columns[key], c)
			}
		}
		tables++
		size += it.Progress
		if tables >= job.FirstTables || size >= labelSample {
			return errEnough
		}
		return ctx.Err()
	})
}
