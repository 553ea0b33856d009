package formula

import (
	"math"
	"slices"
)

// MaxRows is how many rows an [Evaluator] takes at a time. So many stay in the processor's cache.
const MaxRows = 1024

// Rows are some rows of a run.
type Rows interface {
	// Column fills values with the column that has this [Input.Index].
	Column(index int, values []float64)
}

// An Evaluator runs a program on one run after the other. The zero value is ready for Start.
type Evaluator struct {
	program *Program
	pass    int // how many have ended
	rows    int // of the last call of Feed

	// These are by step. One number for the run is repeated in values as often as was needed.
	values [][]float64
	totals []totals

	withoutNaN []float64
}

// Start begins a run. number gives the inputs that are no columns, and found the
// number after each of the program's Texts.
func (e *Evaluator) Start(p *Program, number, found func(index int) float64) {
	if e.program != p {
		*e = Evaluator{program: p, values: make([][]float64, len(p.steps)), totals: make([]totals, len(p.steps))}
	}
	clear(e.totals)
	e.pass = 0
	for i := range p.steps {
		switch s := &p.steps[i]; s.kind {
		case constantStep:
			e.set(i, math.Float64frombits(s.bits))
		case numberStep:
			e.set(i, number(s.index))
		case textStep:
			e.set(i, found(s.index))
		}
	}
	e.workOutNumbers()
}

// Feed takes the next count rows, and works out all columns that this pass can know.
func (e *Evaluator) Feed(rows Rows, count int) {
	e.rows = count
	for i := range e.program.steps {
		switch s := &e.program.steps[i]; {
		case s.kind == columnStep:
			rows.Column(s.index, e.resize(i, count))
		case s.perRow && s.passes <= e.pass:
			e.operate(i, count)
		case s.kind == reductionStep && s.passes == e.pass+1:
			e.reduce(i, e.first(s.args[0], count))
		}
	}
}

// EndPass says that all rows were fed.
func (e *Evaluator) EndPass() {
	e.pass++
	e.workOutNumbers()
}

// Column returns an output's values in the rows that were fed last. They are valid until the next call of Feed.
func (e *Evaluator) Column(o *Output) []float64 { return e.first(o.step, e.rows) }

// Number returns the value of an output that is one number for the run.
func (e *Evaluator) Number(o *Output) float64 { return e.values[o.step][0] }

// workOutNumbers takes the steps that give one number, and that the last pass has made possible.
func (e *Evaluator) workOutNumbers() {
	for i := range e.program.steps {
		switch s := &e.program.steps[i]; {
		case s.perRow || s.passes != e.pass:
		case s.kind == reductionStep:
			e.set(i, s.reduction.result(&e.totals[i]))
		case s.kind == operationStep:
			e.operate(i, 1)
		}
	}
}

func (e *Evaluator) operate(i, count int) {
	s := &e.program.steps[i]
	var args [maxArgs][]float64
	for j, arg := range s.args[:s.nArgs] {
		args[j] = e.first(arg, count)
	}
	s.operation(e.resize(i, count), args)
}

func (e *Evaluator) reduce(i int, values []float64) {
	r := &e.program.steps[i].reduction
	if r.skipsNaN {
		e.withoutNaN = append(e.withoutNaN[:0], values...)
		values = slices.DeleteFunc(e.withoutNaN, math.IsNaN)
	}
	if len(values) > 0 {
		r.add(&e.totals[i], values)
		e.totals[i].count += len(values)
	}
}

// first returns so many values of a step.
func (e *Evaluator) first(i, count int) []float64 {
	for len(e.values[i]) < count {
		e.values[i] = append(e.values[i], e.values[i][0])
	}
	return e.values[i][:count]
}

func (e *Evaluator) set(i int, x float64) { e.resize(i, 1)[0] = x }

func (e *Evaluator) resize(i, count int) []float64 {
	e.values[i] = slices.Grow(e.values[i][:0], count)[:count]
	return e.values[i]
}
