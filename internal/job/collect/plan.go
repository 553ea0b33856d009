package collect

import (
	"context"
	"errors"
	"slices"

	"github.com/collecth5/collect-h5/internal/job"
	"github.com/collecth5/collect-h5/internal/job/census"
	"github.com/collecth5/collect-h5/internal/job/collect/intake"
	"github.com/collecth5/collect-h5/internal/job/convert"
	"github.com/collecth5/collect-h5/internal/source"
	"github.com/collecth5/collect-h5/internal/store/cube"
	"github.com/collecth5/collect-h5/internal/store/schema"
	"github.com/collecth5/collect-h5/internal/value/element"
)

// integers decides the type for tables of whole numbers, by the first tables of a collection.
type integers struct {
	tables    int
	fractions bool
}

func (i *integers) add(integral bool) {
	if i.tables < job.FirstTables {
		i.tables++
		i.fractions = i.fractions || !integral
	}
}

// typeName returns "" if there is no telling.
func (i *integers) typeName() string {
	switch {
	case i.tables == 0:
		return ""
	case i.fractions:
		return "float64"
	}
	return "int64"
}

// sample is what is known about the first tables of a job.
type sample struct {
	tables   []sampled
	integers integers
	shapes   cube.Vote
}

type sampled struct {
	census.Table
	input    int
	integral bool
}

func (s *sample) add(t sampled) {
	s.tables = append(s.tables, t)
	s.integers.add(t.integral)
	s.shapes.Add(t.Shape, element.Float64) // The options decide the type.
}

// forget drops the tables of an input that has turned out to be damaged.
func (s *sample) forget(input int) {
	sound := slices.DeleteFunc(s.tables, func(t sampled) bool { return t.input == input })
	*s = sample{}
	for _, t := range sound {
		s.add(t)
	}
}

// areAllLike reports whether no table differs from t in kind, shape or mark.
func (s *sample) areAllLike(t census.Table) bool {
	return !slices.ContainsFunc(s.tables, func(other sampled) bool { return !other.IsLike(t) && !other.Inner })
}

// decideTypes completes reading with what all readers must know before the first
// table is encoded: the types and the cube's shape. It returns the tables that it
// has looked at, which if wantSample are all of the first [job.FirstTables].
func decideTypes(ctx context.Context, reading *intake.Config, inputs []source.Input, stored *earlier, wantSample bool) *sample {
	o, layers := &reading.Options, stored.Cube()
	if o.Integers == "" && o.Dtype == "" {
		o.Integers = stored.integers.typeName()
	}
	needType := o.Integers == "" && o.Dtype == ""
	needShape := cube.NeedsVote(*o, layers)

	first := takeSample(ctx, *reading, inputs, func(s *sample) bool {
		typeIsOpen := needType && !s.integers.fractions
		shapeIsOpen := needShape && !s.shapes.IsSettled(job.FirstTables)
		return len(s.tables) < job.FirstTables && (typeIsOpen || shapeIsOpen || wantSample)
	})
	if needType {
		o.Integers = first.integers.typeName()
	}
	reading.Target = convert.TargetOf(*o, layers)
	if needShape {
		layers = first.shapes.Winner()
	}
	if layers != nil {
		reading.Layer = schema.Shape{Rows: layers.Rows, Cols: layers.Cols}
	}
	class := reading.Target.Type.Class
	reading.Parse.Float = class == element.Float || class == element.Other && o.Integers != "int64"
	return first
}

var errEnough = errors.New("enough")

// takeSample parses the first tables for as long as wantMore says so. For most
// sweeps that is one. Reading them twice costs less than keeping them would.
func takeSample(ctx context.Context, reading intake.Config, inputs []source.Input, wantMore func(*sample) bool) *sample {
	s := &sample{}
	if !wantMore(s) {
		return s
	}
	// Whatever is wrong with an input is reported when it is read in earnest.
	_ = intake.Survey(ctx, reading, inputs, true, func(it *intake.Item) error {
		if it.HasTable {
			s.add(sampled{it.Census, it.Input, it.Integral})
		}
		if it.End != nil && it.End.Err != nil {
			s.forget(it.Input)
		}
		if !wantMore(s) {
			return errEnough
		}
		return ctx.Err()
	})
	return s
}
