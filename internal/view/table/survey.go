package table

import (
	"context"
	"slices"

	"github.com/collecth5/collect-h5/internal/view"
	"github.com/collecth5/collect-h5/parse"
)

// A survey is what the selected runs tell without their values.
type survey struct {
	runs, empty int

	fields  []view.Field // with the types that suit all runs
	numeric []int        // the indexes of those that hold numbers

	params     []*param // all that any run has, in the order in which they came
	paramIndex map[string]int
	by         []*param // those that the runs are grouped by
	groups     grouping

	// kept has all runs, which saves finding them again, or none if they are too many.
	kept      []view.Run
	keptBytes int
}

const maxKeptBytes = 32 << 20

// A param is what the runs have for one parameter.
type param struct {
	name   string
	kind   parse.Kind
	runs   int
	values []view.Cell // the different ones, until they are more than FewValues
}

func takeSurvey(ctx context.Context, c *view.Collection, selection *view.Selection, q Query) (*survey, error) {
	s := &survey{paramIndex: map[string]int{}, groups: grouping{by: q.By}}
	for _, name := range q.By {
		s.by = append(s.by, &param{name: name})
	}
	mix := view.Mix{By: q.By}
	err := c.Tables(ctx, selection, func(run view.Run) error {
		fields, _ := run.Fields()
		mix.Add(selection, run, fields)
		s.addFields(fields)
		s.addRun(run, q)
		s.keep(run)
		// Column names are used here, so they must be the stored ones.
		return run.CheckText()
	})
	if err != nil {
		return nil, err
	}
	if err := s.check(&mix, q); err != nil {
		return nil, err
	}
	for i, f := range s.fields {
		if f.Kind != parse.Text {
			s.numeric = append(s.numeric, i)
		}
	}
	s.groups.sort()
	return s, nil
}

func (s *survey) addFields(fields []view.Field) {
	if s.fields == nil {
		s.fields = slices.Clone(fields)
	}
	for i := range min(len(fields), len(s.fields)) {
		s.fields[i].Kind = widest(s.fields[i].Kind, fields[i].Kind)
	}
}

func (s *survey) addRun(run view.Run, q Query) {
	s.runs++
	if q.Rows.Of(run.Rows).Count == 0 {
		s.empty++
	}
	if len(q.By) > 0 {
		g := s.groups.add(run)
		g.slots = max(g.slots, alignment{q.Rows}.slots(run.Rows))
		for i, key := range s.groups.keysOf(run) {
			s.by[i].note(key)
		}
	}
	for _, p := range run.Params {
		if _, known := s.paramIndex[p.Name]; !known {
			s.paramIndex[p.Name] = len(s.params)
			s.params = append(s.params, &param{name: p.Name})
		}
		s.params[s.paramIndex[p.Name]].note(view.ParamCell(p.Value))
	}
}

func (s *survey) keep(run view.Run) {
	run = run.Bare()
	s.keptBytes += run.Footprint()
	if s.keptBytes > maxKeptBytes {
		s.kept = nil
		return
	}
	s.kept = append(s.kept, run)
}

func (p *param) note(value view.Cell) {
	if !value.Present {
		return
	}
	if p.runs == 0 {
		p.kind = value.Kind
	}
	p.kind = widest(p.kind, value.Kind)
	p.runs++
	if len(p.values) <= FewValues && !slices.Contains(p.values, value) {
		p.values = append(p.values, value)
	}
}

// widest returns the type for a column that has values of both types.
func widest(a, b parse.Kind) parse.Kind {
	for _, kind := range [...]parse.Kind{parse.Text, parse.Float64, parse.Uint64} {
		if a == kind || b == kind {
			return kind
		}
	}
	return parse.Int64
}

func (s *survey) check(mix *view.Mix, q Query) error {
	if err := mix.CheckColumns(); err != nil {
		return err
	}
	for _, p := range s.by {
		if p.runs == 0 {
			return &view.UnknownParameterError{Name: p.name}
		}
	}
	// In an average, nothing would show that unlike things went into it.
	if len(q.By) > 0 || q.OneKind {
		return mix.CheckKinds()
	}
	return nil
}
