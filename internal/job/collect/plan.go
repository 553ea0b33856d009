package collect

import (
	"errors"
	"strconv"

	"github.com/collecth5/collect-h5/internal/store"
	"github.com/collecth5/collect-h5/internal/value/element"
	"github.com/collecth5/collect-h5/parse"
)

// plan is what all readers must know before the first table is encoded.
type plan struct {
	parse  parse.Options
	digits int // of --precision N

	dtype                 element.Type // of class Other if each table chooses
	dtypeWhy, dtypeAdvice string
	expect                store.Shape
	layer                 store.Shape // of the cube
}

func (p *plan) admits(s store.Shape) error {
	switch {
	case !fits(s, p.expect):
		return refusal(0, "its shape is %v, which --expect-shape does not allow", s)
	case fits(s, p.layer):
		return nil
	case s.Cols == p.layer.Cols && s.Rows < p.layer.Rows:
		return refusal(0, "it has %d rows and the cube has %d: its run may be unfinished; only --layout tree holds other shapes", s.Rows, p.layer.Rows)
	}
	return refusal(0, "its shape is %v and the cube's is %v; --expect-shape chooses that of a new cube, and --layout tree holds any", s, p.layer)
}

// sample is what is known about the first tables.
type sample struct {
	tables    int
	fractions bool
	shapes    []sampled
	counts    map[store.Shape]int
	commonest store.Shape // the first to reach the highest count
}

type sampled struct {
	input    int
	shape    store.Shape
	integral bool
}

func (s *sample) add(input int, shape store.Shape, integral bool) {
	if s.counts == nil {
		s.counts = map[store.Shape]int{}
	}
	s.tables, s.fractions, s.shapes = s.tables+1, s.fractions || !integral && s.tables < store.FirstTables, append(s.shapes, sampled{input, shape, integral})
	if s.counts[shape]++; s.counts[shape] > s.counts[s.commonest] {
		s.commonest = shape
	}
}

// forget drops the tables of an input that turned out to be damaged.
func (s *sample) forget(input int) {
	all := s.shapes
	if len(all) == 0 || all[len(all)-1].input != input {
		return
	}
	*s = sample{}
	for _, t := range all {
		if t.input != input {
			s.add(t.input, t.shape, t.integral)
		}
	}
}

// integers returns the type for tables of integers, or "" if there is no telling.
func (s *sample) integers() string {
	switch {
	case s.tables == 0:
		return ""
	case s.fractions:
		return "float64"
	}
	return "int64"
}

// makePlan decides the types and the cube's shape. stored are the collection's first tables.
func (r *run) makePlan(stored *sample) {
	o, cube := &r.options, r.w.Cube()
	r.plan = plan{parse: r.Parse, expect: r.ExpectShape}
	if o.Integers == "" && o.Dtype == "" {
		o.Integers = stored.integers()
	}
	needType := o.Integers == "" && o.Dtype == ""
	needShape := o.Layout == store.Stack && cube == nil
	// The first part may hold too few tables to tell that one is short, and if
	// the first tables differ, it takes all to tell.
	needCensus := r.PartSize > 0 && o.Layout == store.Tree && !r.AcceptShort

	r.survey(func(s *sample) bool {
		if s.tables >= store.FirstTables {
			return needCensus && len(s.counts) > 1
		}
		return needType && !s.fractions || needShape && s.counts[s.commonest] <= store.FirstTables/2 || needCensus
	})
	if needType {
		o.Integers = r.first.integers()
	}

	p := &r.plan
	p.digits, _ = strconv.Atoi(o.Precision)
	p.dtype, p.dtypeWhy, p.dtypeAdvice = dtypes[o.Dtype], "--dtype "+o.Dtype, "--dtype auto changes no value"
	if o.Layout == store.Stack {
		if p.layer = r.first.commonest; cube != nil {
			p.dtype, p.layer = cube.Type, store.Shape{Rows: cube.Rows, Cols: cube.Cols}
		} else if o.Dtype == "" {
			p.dtype = dtypes[o.Integers]
		}
		p.dtypeWhy, p.dtypeAdvice = "a cube of "+p.dtype.String(), "a new output with --layout tree changes no value"
	}
	p.parse.Float = p.dtype.Class == element.Float || p.dtype.Class == element.Other && o.Integers != "int64"
	p.parse.AcceptShort = r.AcceptShort
}

var errEnough = errors.New("enough")

// survey parses the first tables for as long as undecided says so. For most
// sweeps that is one. Reading them twice costs less than keeping them would.
func (r *run) survey(undecided func(*sample) bool) {
	if !undecided(&r.first) {
		return
	}
	surveyor := &reader{run: r, surveying: true}
	l := surveyor.limits()
	if l.window = 8; r.Inputs.Bundles { // little is read that will not be needed
		l.window, l.weight = 1, 0
	}
	_ = stream(r.Stop, len(r.inputs), l, surveyor.read, func(batch []*item) error {
		for _, it := range batch {
			if it.hasTable {
				r.first.add(it.input, store.Shape{Rows: it.table.Rows, Cols: it.table.Cols}, it.integral)
			}
			if it.end != nil && it.end.err != nil {
				r.first.forget(it.input)
			}
			if !undecided(&r.first) || r.Stop.Err() != nil {
				return errEnough
			}
		}
		return nil
	})
}
