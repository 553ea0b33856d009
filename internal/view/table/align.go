package table

import (
	"context"
	"fmt"
	"math"
	"slices"
	"strconv"

	"github.com/collecth5/collect-h5/internal/view"
	"github.com/collecth5/collect-h5/parse"
)

// findAligned finds the field that the query matches rows by.
func (t *Table) findAligned(context.Context) error {
	t.aligned = noField
	name := t.query.Align
	if name == "" || name == RowColumn {
		return nil
	}
	if _, err := strconv.Atoi(name); err == nil {
		name = "c" + name
	}
	t.aligned = t.fieldCalled(name)
	switch {
	case t.query.Computes(name):
		return fmt.Errorf("rows are matched by a stored column, and %s is computed", name)
	case t.aligned == noField:
		return fmt.Errorf("there is no column %q to match rows by; the columns are %s", t.query.Align, listOf(t.fieldNames()))
	case t.fields[t.aligned].Kind == parse.Text:
		return fmt.Errorf("rows are matched by numbers, and the column %s holds text", name)
	}
	return nil
}

// stepsOf returns the values of the aligned column in a table.
func (t *Table) stepsOf(ctx context.Context, in *input) ([]float64, error) {
	field := in.layout.ordered[t.aligned]
	if field == nil {
		return nil, fmt.Errorf("%s has no %s to match rows by", in.Name, t.fieldName(t.aligned))
	}
	steps, err := readField(ctx, in, field)
	const maxExact = 1 << 53
	for row, x := range steps {
		if math.IsNaN(x) || field.Kind != parse.Float64 && math.Abs(x) >= maxExact {
			return nil, fmt.Errorf("%s: row %d cannot be matched, since its %s is NaN or has over 15 digits", in.Name, row, t.fieldName(t.aligned))
		}
	}
	return steps, err
}

// findRepeatedRows marks each row whose value in the aligned column comes again, as after a restart.
func (t *Table) findRepeatedRows(ctx context.Context) error {
	if t.aligned == noField {
		return nil
	}
	for _, r := range t.runs {
		steps := make([][]float64, len(r.tables))
		for i, in := range r.tables {
			var err error
			if steps[i], err = t.stepsOf(ctx, in); err != nil {
				return err
			}
		}
		restarted := false
		for i, rows := range repeatedRows(steps) {
			r.tables[i].superseded = rows
			restarted = restarted || len(rows) > 0
		}
		if restarted {
			t.Remarks.Restarted.addAbout(t.fieldName(t.aligned), r.name)
		}
	}
	return nil
}

// repeatedRows returns, for each table of a run, the rows whose step comes again later. Tables
// that each start later than the one before continue each other. Others are frames, each of which counts.
func repeatedRows(steps [][]float64) [][]int {
	continued := true
	for i := 1; i < len(steps); i++ {
		continued = continued && steps[i][0] > steps[i-1][0]
	}
	repeated := make([][]int, len(steps))
	later := map[float64]bool{}
	for i, own := range slices.Backward(steps) {
		if !continued {
			clear(later)
		}
		if (!continued || len(steps) == 1) && rises(own) {
			continue // That saves the map in the usual case.
		}
		for row, step := range slices.Backward(own) {
			if later[step] {
				repeated[i] = append(repeated[i], row)
			}
			later[step] = true
		}
		slices.Reverse(repeated[i])
	}
	return repeated
}

func rises(steps []float64) bool {
	for i := 1; i < len(steps); i++ {
		if steps[i] <= steps[i-1] {
			return false
		}
	}
	return true
}

// findSlots tells each group that is averaged row by row how many lines it has.
func (t *Table) findSlots(ctx context.Context) error {
	if t.query.PerRun {
		return nil
	}
	var previous []float64
	for _, g := range t.groups {
		if t.aligned == noField {
			for _, in := range tablesOf(g.runs) {
				g.slots = max(g.slots, byNumber{t.query.Rows}.slots(in.rows))
			}
			continue
		}
		if err := t.findSteps(ctx, g); err != nil {
			return err
		}
		if slices.Equal(g.steps, previous) {
			g.steps = previous // Mostly all groups can share them.
		}
		previous = g.steps
		g.slots = len(g.steps)
	}
	return nil
}

func (t *Table) findSteps(ctx context.Context, g *group) error {
	sorted := 0
	sortSteps := func() {
		slices.Sort(g.steps)
		g.steps = slices.Compact(g.steps)
		sorted = len(g.steps)
	}
	for _, in := range tablesOf(g.runs) {
		steps, err := t.stepsOf(ctx, in)
		if err != nil {
			return err
		}
		span := t.query.Rows.Of(in.rows)
		for i := range span.Count {
			steps[i] = steps[span.Row(i)]
		}
		if steps = steps[:span.Count]; !slices.Equal(steps, g.steps) {
			g.steps = append(g.steps, steps...)
		}
		if len(g.steps) > 2*sorted {
			sortSteps()
		}
	}
	sortSteps()
	return nil
}

// byNumber says which rows of different runs are averaged if no column does, by giving them the
// same slot. Runs are matched at their starts, or at their ends if the slice is counted from there.
type byNumber struct{ slice view.Slice }

// slots returns how many a table of so many rows needs.
func (a byNumber) slots(rows int) int {
	span := a.slice.Of(rows)
	if a.slice.FromEnd() {
		return rows - span.First
	}
	return span.Count
}

// slot returns the slot for a row of a table that has so many, in a group of so many slots.
func (a byNumber) slot(row, rows, slots int) int {
	if a.slice.FromEnd() {
		return slots - (rows - row)
	}
	span := a.slice.Of(rows)
	return (row - span.First) / span.Step
}

// row returns the number for a slot's line, which is negative if counted from the end.
func (a byNumber) row(slot, slots int) int {
	if a.slice.FromEnd() {
		return slot - slots
	}
	return a.slice.Of(math.MaxInt / 2).Row(slot)
}
