package formula

import (
	"math"
	"slices"
	"strings"

	"github.com/collecth5/collect-h5/internal/view/table/stats"
)

// A reduction makes one number of all rows of a run.
type reduction struct {
	add      func(t *totals, values []float64) // never gets an empty slice
	result   func(t *totals) float64
	skipsNaN bool
}

// totals are what a reduction remembers of the rows so far.
type totals struct {
	count  int
	sum    stats.Sum
	spread stats.Spread
	picked float64
}

// As in numpy, a NaN makes the result NaN.
var reductions = map[string]reduction{
	"sum":   {add: addToSum, result: func(t *totals) float64 { return t.sum.Value() }},
	"mean":  {add: addToSum, result: func(t *totals) float64 { return t.sum.Value() / float64(t.count) }},
	"var":   {add: addToSpread, result: func(t *totals) float64 { return t.spread.Variance() }},
	"std":   {add: addToSpread, result: func(t *totals) float64 { return math.Sqrt(t.spread.Variance()) }},
	"min":   picking(slices.Min),
	"max":   picking(slices.Max),
	"first": picking(func(values []float64) float64 { return values[0] }),
	"last":  picking(func(values []float64) float64 { return values[len(values)-1] }),
}

// reductionCalled also knows each with the prefix nan.
func reductionCalled(name string) (r reduction, ok bool) {
	name, skipsNaN := strings.CutPrefix(name, "nan")
	r, ok = reductions[name]
	r.skipsNaN = skipsNaN
	return r, ok
}

func addToSum(t *totals, values []float64)    { t.sum = t.sum.PlusAll(values) }
func addToSpread(t *totals, values []float64) { t.spread.AddAll(values) }

// picking returns the reduction that picks one of the values, and gives NaN if there is none.
func picking(pick func(values []float64) float64) reduction {
	add := func(t *totals, values []float64) {
		picked := pick(values)
		if t.count > 0 {
			picked = pick([]float64{t.picked, picked})
		}
		t.picked = picked
	}
	result := func(t *totals) float64 {
		if t.count == 0 {
			return math.NaN()
		}
		return t.picked
	}
	return reduction{add: add, result: result}
}
