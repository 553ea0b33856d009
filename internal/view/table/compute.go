package table

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/collecth5/collect-h5/internal/sys/parallel"
	"github.com/collecth5/collect-h5/internal/view"
	"github.com/collecth5/collect-h5/internal/view/table/formula"
	"github.com/collecth5/collect-h5/parse"
)

// These stand where the index of a field would.
const (
	noField   = -1
	rowNumber = -2
)

// needs tells the texts that the expressions look for, and whether they use the runs' rows.
func (s *selection) needs() (texts []string, columns bool) {
	program, _ := formula.Compile(s.query.Compute, func(name string) (formula.Input, error) {
		return formula.Input{IsColumn: s.storedParameter(name) == nil && !formula.IsConstant(name)}, nil
	}) // It has compiled before, with a scope that was as lenient.
	isPerRow := slices.ContainsFunc(program.Outputs, func(o formula.Output) bool { return o.PerRow })
	return program.Texts, isPerRow || program.Passes > 0
}

// storedParameter also knows a parameter by the name that it has beside a column of its own name.
func (s *selection) storedParameter(name string) *parameter {
	return cmp.Or(s.params.find(name), s.params.find(strings.TrimPrefix(name, paramPrefix)))
}

func (t *Table) compile(context.Context) (err error) {
	t.program, err = formula.Compile(t.query.Compute, t.lookUp)
	return err
}

// lookUp prefers a column to a parameter, as the names of a table's columns do.
func (t *Table) lookUp(name string) (formula.Input, error) {
	field, p := t.fieldCalled(name), t.storedParameter(name)
	switch {
	case field != noField && t.fields[field].Kind == parse.Text:
		return formula.Input{}, fmt.Errorf("the column %s holds text", name)
	case field != noField:
		if p != nil && !slices.Contains(t.Remarks.Ambiguous, name) {
			t.Remarks.Ambiguous = append(t.Remarks.Ambiguous, name)
		}
		return formula.Input{IsColumn: true, Index: field}, nil
	case p != nil && p.kind == parse.Text:
		return formula.Input{}, fmt.Errorf("the parameter %s holds text", name)
	case p != nil:
		return formula.Input{Index: p.place}, nil
	case name == RowColumn:
		return formula.Input{IsColumn: true, Index: rowNumber}, nil
	}
	return formula.Input{}, t.unknownName(name)
}

// fieldCalled returns the index of a field, or noField. Each is also known by its number, as in c2.
func (t *Table) fieldCalled(name string) int {
	if i := slices.IndexFunc(t.fields, func(f view.Field) bool { return f.Name == name }); i >= 0 {
		return i
	}
	digits, isNumbered := strings.CutPrefix(name, "c")
	if number, err := strconv.Atoi(digits); isNumbered && err == nil && number >= 1 && number <= len(t.fields) {
		return number - 1
	}
	return noField
}

func (t *Table) unknownName(name string) error {
	return fmt.Errorf("there is no column or parameter %q; the columns are %s, and the parameters %s%s",
		name, listOf(t.fieldNames()), listOf(namesOf(t.params.all)), t.FurtherColumns())
}

func listOf(names []string) string {
	const most = 30
	if len(names) > most {
		names = append(slices.Clip(names[:most]), "…")
	}
	return cmp.Or(strings.Join(names, ", "), "none")
}

// ErrPerRow says that a computed column was taken for one number.
var ErrPerRow = errors.New("has a value in each row, and not one for each run; reduce it, as with mean")

// computeParameters works out the numbers that select, group or colour runs. They
// are needed before any line can be written, so that takes a reading of its own.
func (t *Table) computeParameters(ctx context.Context) error {
	var outputs []*formula.Output
	passes := 0
	for i := range t.program.Outputs {
		o := &t.program.Outputs[i]
		if !t.isKey(o.Name) && !slices.ContainsFunc(t.computed, func(c condition) bool { return c.name == o.Name }) {
			continue
		}
		if o.PerRow {
			return fmt.Errorf("%s %w", o.Name, ErrPerRow)
		}
		outputs = append(outputs, o)
		passes = max(passes, o.Passes)
	}
	if len(outputs) == 0 {
		return nil
	}

	numbers := make([]float64, len(t.runs)*len(outputs))
	err := parallel.Each(len(t.runs), t.query.Jobs, func(i int) error {
		return t.withReader(ctx, t.runs[i], passes, func(r *reader) error {
			for j, o := range outputs {
				numbers[i*len(outputs)+j] = r.evaluator.Number(o)
			}
			return nil
		})
	})
	if err != nil {
		return err
	}
	var kept []*run
	for i, r := range t.runs {
		if t.takeNumbers(r, outputs, numbers[i*len(outputs):]) {
			kept = append(kept, r)
		}
	}
	t.runs = kept
	return nil
}

// isKey reports whether a computed number is treated as a parameter.
func (t *Table) isKey(name string) bool {
	return name == t.query.AsParameter || slices.Contains(t.query.By, name)
}

// takeNumbers reports whether a run's numbers meet the conditions, and makes parameters of the keys among them.
func (t *Table) takeNumbers(r *run, outputs []*formula.Output, numbers []float64) bool {
	for i, o := range outputs {
		if math.IsNaN(numbers[i]) && !t.isKey(o.Name) {
			tallyFor(&t.Remarks.NotCompared, o.Name).add(r.name)
			return false
		}
		for _, c := range t.computed {
			if c.name == o.Name && !c.holds(numbers[i]) {
				return false
			}
		}
		if t.isKey(o.Name) && !math.IsNaN(numbers[i]) {
			r.params = slices.Clone(r.params).with(t.params.makeUp(o.Name), view.FloatCell(numbers[i]))
		}
	}
	return true
}
