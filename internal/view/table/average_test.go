package table

import (
	"fmt"
	"math/rand/v2"
	"path/filepath"
	"strings"
	"testing"

	"gonum.org/v1/gonum/mat"

	"github.com/collecth5/collect-h5/h5write"
	"github.com/collecth5/collect-h5/internal/sys/fsys"
	"github.com/collecth5/collect-h5/internal/view"
)

// A transcript is a sink that notes all that it is given.
type transcript struct{ strings.Builder }

func (s *transcript) Start(keys []view.Cell) error  { return s.note("start", keys) }
func (s *transcript) Line(values []view.Cell) error { return s.note("line", values) }

func (s *transcript) note(call string, cells []view.Cell) error {
	_, err := fmt.Fprintln(s, call, cells)
	return err
}

func check(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// unevenRuns returns a collection of runs of many lengths, of which some lack L.
func unevenRuns(t *testing.T) *view.Collection {
	path := filepath.Join(t.TempDir(), "collect.h5")
	w, err := h5write.Open(t.Context(), path, h5write.Options{})
	check(t, err)
	defer w.Close()
	random := rand.New(rand.NewPCG(5, 5))
	for i := range 12 {
		m := mat.NewDense(2+random.IntN(20), 2, nil)
		m.Apply(func(int, int, float64) float64 { return random.NormFloat64() }, m)
		var info h5write.Info
		if i%4 > 0 {
			info.Params = map[string]any{"L": i % 4}
		}
		check(t, w.Add(fmt.Sprint("run_", i), m, info))
	}
	check(t, w.Commit(t.Context()))
	c := view.Open(fsys.OS{}, []string{path})
	t.Cleanup(func() { check(t, c.Close()) })
	return c
}

func TestSeveralPassesGiveWhatOneGives(t *testing.T) {
	collection := unevenRuns(t)
	for text, align := range map[string]string{":": "", "3::2": "", "-9::2": RowColumn, "1:": "c1"} {
		rows, err := view.ParseSlice(text)
		check(t, err)
		table, err := Open(t.Context(), collection, Query{Rows: rows, By: []string{"L"}, Align: align, Jobs: 1})
		check(t, err)
		var want transcript
		check(t, table.Write(t.Context(), &want))
		if groups := strings.Count(want.String(), "start"); groups != 4 {
			t.Errorf("%s: %d groups, want three for L and one without it", text, groups)
		}
		for _, in := range tablesOf(table.runs) {
			in.data = nil
			in.entry = nil // With many runs, each pass must also find them anew.
		}
		for _, maxBytes := range []int{1, 130, 1000} {
			var got transcript
			check(t, table.writeAveragedRows(t.Context(), &got, maxBytes))
			if got.String() != want.String() {
				t.Errorf("%s in %d bytes: got\n%s\nwant\n%s", text, maxBytes, &got, &want)
			}
		}
	}
}
