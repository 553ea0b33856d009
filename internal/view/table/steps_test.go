package table

import (
	"encoding/binary"
	"fmt"
	"math"
	"strings"
	"testing"

	"github.com/collecth5/collect-h5/internal/view"
	"github.com/collecth5/collect-h5/parse"
)

func TestShapesOfFirstColumns(t *testing.T) {
	for values, want := range map[string]stepShape{
		"5":                           stepsUnknown,
		"-20 -10 0 15":                stepsRise,
		"0 10 10 20":                  stepsRestarted,
		"0 10 20 10 20 30 10 20":      stepsRestarted,
		"0 1 2 3 4 5 6 7 8 9 4.5 5 6": stepsRestarted,
		"0 1 2 0 1 2 0 1 2":           noSteps,
		"0 0 0 1 1 1":                 noSteps,
		"5 5":                         noSteps,
		"3 2 1":                       noSteps,
		"0.3 0.1 0.5":                 noSteps,
		"0 1 2 3 4 5 6 7 8 7 6 5":     noSteps,
		"nan 1 2":                     noSteps,
		"0 1 2 3 4 5 6 7 8 nan 9":     noSteps,
	} {
		var w stepWatcher
		for value := range strings.FieldsSeq(values) {
			row := binary.LittleEndian.AppendUint64(nil, math.Float64bits(numberCell(value).Float()))
			w.add(row, len(row), &view.Field{Kind: parse.Float64, Size: len(row)})
		}
		if got := w.shape(); got != want {
			t.Errorf("%s: got %d, want %d", values, got, want)
		}
	}
}

func TestRepeatedRows(t *testing.T) {
	for want, steps := range map[string][][]float64{
		"[[]]":       {{0, 1, 2}},
		"[[1 2]]":    {{0, 1, 2, 1, 2, 3}},
		"[[1 2] []]": {{0, 1, 2}, {1, 2, 3}},
		"[[] [0]]":   {{0, 1, 2}, {0, 0, 1, 2}},
	} {
		if got := fmt.Sprint(repeatedRows(steps)); got != want {
			t.Errorf("%v: got %s, want %s", steps, got, want)
		}
	}
}
