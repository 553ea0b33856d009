package table

import (
	"fmt"
	"math"
	"path/filepath"
	"runtime"
	"slices"
	"testing"

	"gonum.org/v1/gonum/mat"

	"github.com/collecth5/collect-h5/h5write"
	"github.com/collecth5/collect-h5/internal/sys/fsys"
	"github.com/collecth5/collect-h5/internal/view"
	"github.com/collecth5/collect-h5/internal/view/table/formula"
)

// A lastLine is a sink that keeps only the last value of an expression.
type lastLine struct {
	place int // among the cells of a line
	value float64
}

func (*lastLine) Start([]view.Cell) error { return nil }

func (s *lastLine) Line(values []view.Cell) error {
	s.value = values[s.place].Float()
	return nil
}

// longRun returns a collection of one table, with a step and with 0, 1, 0, 1 and so on.
func longRun(t *testing.T, stack bool, rows int) *view.Collection {
	m := mat.NewDense(rows, 2, nil)
	for row := range rows {
		m.SetRow(row, []float64{float64(row), float64(row % 2)})
	}
	path := filepath.Join(t.TempDir(), "collect.h5")
	w, err := h5write.Open(t.Context(), path, h5write.Options{Stack: stack})
	check(t, err)
	defer w.Close()
	check(t, w.Add("run", m, h5write.Info{Params: map[string]any{"L": 8}}))
	check(t, w.Commit(t.Context()))
	c := view.Open(fsys.OS{}, []string{path})
	t.Cleanup(func() { check(t, c.Close()) })
	return c
}

func TestReductionsNeverHoldAColumn(t *testing.T) {
	const rows = 2 << 20 // They are stored in over thirty pieces.
	const columnBytes = 8 * rows
	definitions, err := formula.Parse([]string{
		"d=c2-mean(c2)",
		"x=var(d)+std(c2)+sum(d)+min(c2)+max(c2)+first(c2)+last(c2)+nanmean(d^2)+nanvar(c2)",
	})
	check(t, err)
	for _, stack := range []bool{false, true} {
		collection := longRun(t, stack, rows)
		for _, q := range []Query{{}, {PerRun: true}, {PerRun: true, By: []string{"L"}}} {
			t.Run(fmt.Sprint(stack, q.PerRun, q.By), func(t *testing.T) {
				q.Compute = definitions
				q.Jobs = 1
				var before, after runtime.MemStats
				runtime.ReadMemStats(&before)
				table, err := Open(t.Context(), collection, q)
				check(t, err)
				sink := lastLine{place: slices.IndexFunc(table.Columns, func(c Column) bool { return c.Name == "x" }) - table.Keys}
				check(t, table.Write(t.Context(), &sink))
				runtime.ReadMemStats(&after)

				if !(math.Abs(sink.value-3.25) < 1e-12) {
					t.Errorf("x is %v, want 3.25", sink.value)
				}
				// All that was ever allocated bounds what was held at once.
				if allocated := after.TotalAlloc - before.TotalAlloc; allocated >= columnBytes {
					t.Errorf("allocated %d bytes for columns of %d", allocated, columnBytes)
				}
			})
		}
	}
}
