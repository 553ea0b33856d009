package cube

import (
	"github.com/collecth5/collect-h5/internal/store/schema"
	"github.com/collecth5/collect-h5/internal/value/element"
)

// NeedsVote reports whether a collection is to have a cube, and has none yet whose layers would set the shape.
func NeedsVote(o schema.Options, existing *schema.Cube) bool { return o.IsCube() && existing == nil }

// A Vote chooses the layers of a new cube by its first tables. They get the shape that is
// first to reach the highest count, and float64 unless the tables of that shape all
// have one type. The zero value has seen no table.
type Vote struct {
	candidates map[schema.Shape]*candidate
	leader     *candidate
}

type candidate struct {
	schema.Cube
	tables int
}

// Add counts a table.
func (v *Vote) Add(shape schema.Shape, t element.Type) {
	if v.candidates == nil {
		v.candidates = map[schema.Shape]*candidate{}
	}
	c := v.candidates[shape]
	if c == nil {
		c = &candidate{Cube: schema.Cube{Type: t, Rows: shape.Rows, Cols: shape.Cols}}
		v.candidates[shape] = c
	}
	if !c.Type.Equal(t) {
		c.Type = element.Float64
	}
	c.tables++
	if v.leader == nil || c.tables > v.leader.tables {
		v.leader = c
	}
}

// IsSettled reports whether no other shape can win among so many tables in all.
func (v *Vote) IsSettled(tables int) bool { return v.leader != nil && v.leader.tables > tables/2 }

// Winner returns nil if there was no table.
func (v *Vote) Winner() *schema.Cube {
	if v.leader == nil {
		return nil
	}
	return &v.leader.Cube
}
