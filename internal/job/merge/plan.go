package merge

import (
	"cmp"
	"errors"

	"github.com/collecth5/collect-h5/internal/job"
	"github.com/collecth5/collect-h5/internal/job/verdict"
	"github.com/collecth5/collect-h5/internal/source"
	"github.com/collecth5/collect-h5/internal/store"
	"github.com/collecth5/collect-h5/internal/store/cube"
	"github.com/collecth5/collect-h5/internal/store/read"
	"github.com/collecth5/collect-h5/internal/store/schema"
	"github.com/collecth5/collect-h5/internal/value/element"
)

// begin decides the options and the cube, given the first sound part and all inputs from it on.
func (m *merger) begin(first *read.Reader, inputs []source.Input) error {
	floats := false
	if m.options == nil {
		floats = m.anyFloats(inputs)
		m.options = m.optionsFrom(first, floats)
	}
	plan := store.Plan{Options: *m.options, Protects: func(_, _ *schema.Entry) bool { return m.isLate }}
	if cube.NeedsVote(*m.options, m.stored.Cube()) {
		plan.Cube = m.planCube(inputs, floats)
	}
	if m.stored.Exists() {
		plan.Expected = job.GuessTables(m.job.FS, inputs)
	}
	var err error
	if m.writer, err = m.stored.Begin(plan); err != nil {
		return err
	}
	var rivals *verdict.Rivals
	if m.cfg.Replace {
		rivals = m.rivals
	}
	m.ledger = m.job.NewLedger(m.writer, len(inputs), rivals)
	return nil
}

// optionsFrom returns the options for an output that has recorded none.
func (m *merger) optionsFrom(part *read.Reader, floats bool) *schema.Options {
	var o schema.Options
	if part.Options != nil {
		o = *part.Options
		o.Params = nil
		for _, list := range part.Options.Params {
			o.Params = append(o.Params, schema.PathFrom(m.job.Output, schema.PathBeside(part.Path, list)))
		}
	}
	if floats && o.Integers != "" {
		o.Integers = "float64"
	}
	o.Layout = cmp.Or(m.cfg.Layout, part.Layout())
	o.Adopted = m.stored.Exists()
	return &o
}

// differences lists where a part was made otherwise than the output. Another
// program's file records no rounding, so it takes parts with any.
func (m *merger) differences(part *read.Reader) []job.Difference {
	switch {
	case m.options == nil || part.Options == nil:
		return nil
	case m.options.Adopted:
		return job.Differences(m.options.WithoutRounding(), part.Options.WithoutRounding())
	}
	return job.Differences(*m.options, *part.Options)
}

// survey shows the parts to look, until it has seen enough. One that does not
// open is passed over, since copying it will report that.
func (m *merger) survey(inputs []source.Input, look func(*read.Reader) (enough bool)) {
	for _, in := range inputs {
		reader, err := read.Open(m.job.FS, in.Path)
		if err != nil {
			continue
		}
		enough := look(reader)
		_ = reader.Close() // It was only read.
		if enough {
			return
		}
	}
}

// anyFloats reports whether some part stores its integers as float64.
func (m *merger) anyFloats(inputs []source.Input) (floats bool) {
	m.survey(inputs, func(r *read.Reader) bool {
		floats = r.Options != nil && r.Options.Integers == "float64"
		return floats
	})
	return floats
}

var errEnough = errors.New("enough")

// planCube lets the first tables choose the layers of a new cube. It returns nil if there is no table.
func (m *merger) planCube(inputs []source.Input, floats bool) *schema.Cube {
	var vote cube.Vote
	tables := 0
	m.survey(inputs, func(r *read.Reader) bool {
		if len(m.differences(r)) > 0 { // It will be refused.
			return false
		}
		widen := floats && r.Options != nil && r.Options.Integers == "int64"
		err := r.Walk(read.Filter{}, func(e *schema.Entry, err error) error {
			if err != nil || e.Kind != schema.Numbers || !e.Type.IsNumber() || e.Rows*e.Cols == 0 {
				return err
			}
			if r.Cube != nil && !e.InCube() { // Beside a cube, it is somebody's own dataset.
				return nil
			}
			if !m.subset.takes(e) {
				return nil
			}
			valueType := e.Type
			if widen {
				valueType = element.Float64
			}
			vote.Add(schema.Shape{Rows: e.Rows, Cols: e.Cols}, valueType)
			tables++
			if tables == job.FirstTables {
				return errEnough
			}
			return nil
		})
		return errors.Is(err, errEnough)
	})
	return vote.Winner()
}
