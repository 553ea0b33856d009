package merge

import (
	"errors"

	"github.com/collecth5/collect-h5/internal/source"
	"github.com/collecth5/collect-h5/internal/store"
	"github.com/collecth5/collect-h5/internal/value/element"
)

// survey shows the parts to look, until it has seen enough. One that does not
// open is passed over, since copying it will report that.
func (r *run) survey(inputs []source.Input, look func(*store.Reader) (enough bool)) {
	for _, in := range inputs {
		if reader, err := store.Open(r.FS, in.Path); err == nil {
			enough := look(reader)
			if _ = reader.Close(); enough {
				return
			}
		}
	}
}

// anyFloats reports whether some part stores its integers as float64.
func (r *run) anyFloats(inputs []source.Input) (floats bool) {
	r.survey(inputs, func(reader *store.Reader) bool {
		floats = reader.Options != nil && reader.Options.Integers == "float64"
		return floats
	})
	return floats
}

var errEnough = errors.New("enough")

// planCube gives a new cube the commonest shape among the first tables, and
// float64 unless those all have one type.
func (r *run) planCube(inputs []source.Input) {
	var commonest *store.Cube
	cubes, counts, tables := map[store.Shape]*store.Cube{}, map[*store.Cube]int{}, 0
	r.survey(inputs, func(reader *store.Reader) bool {
		if reader.Options != nil && len(r.options.Differences(*reader.Options)) > 0 { // it will be refused
			return false
		}
		widen := r.floats && reader.Options != nil && reader.Options.Integers == "int64"
		return errors.Is(reader.Walk(store.Filter{}, func(e *store.Entry, err error) error {
			if err != nil || !e.IsRun() || e.Kind != store.Numbers || !e.Type.IsNumber() || e.Rows*e.Cols == 0 {
				return err
			}
			shape := store.Shape{Rows: e.Rows, Cols: e.Cols}
			if cubes[shape] == nil {
				cubes[shape] = &store.Cube{Type: e.Type, Rows: e.Rows, Cols: e.Cols}
			}
			cube := cubes[shape]
			if widen || !cube.Type.Equal(e.Type) {
				cube.Type = element.Float64
			}
			if counts[cube]++; counts[cube] > counts[commonest] {
				commonest = cube
			}
			if tables++; tables == store.FirstTables {
				return errEnough
			}
			return nil
		}), errEnough)
	})
	if commonest != nil {
		r.w.PlanCube(*commonest)
	}
}
