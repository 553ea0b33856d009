package table

import (
	"encoding/binary"
	"fmt"
	"math"
	"slices"
	"strings"
	"testing"

	"github.com/collecth5/collect-h5/internal/view"
	"github.com/collecth5/collect-h5/parse"
)

func TestShapesOfFirstColumns(t *testing.T) {
	for values, want := range map[string]stepShape{
		"5":                                    stepsUnknown,
		"-20 -10 0 15":                         stepsRise,
		"0 10 10 20":                           stepsRestarted,
		"0 10 20 10 20 30 10 20":               stepsRestarted,
		"0 1 2 3 4 5 6 7 8 9 4.5 5 6":          stepsRestarted,
		"0 1 2 0 1 2 0 1 2":                    noSteps,
		"0 0 0 1 1 1":                          noSteps,
		"5 5":                                  noSteps,
		"3 2 1":                                noSteps,
		"0.3 0.1 0.5":                          noSteps,
		"0 1 2 3 4 5 6 7 8 7 6 5":              noSteps,
		"-9 -8 -7 -6 -5 -4 -3 -2 -1 -1.5 -2.5": noSteps,
		"nan 1 2":                              noSteps,
		"0 1 2 3 4 5 6 7 8 nan 9":              noSteps,
	} {
		var rows []byte
		for value := range strings.FieldsSeq(values) {
			rows = binary.LittleEndian.AppendUint64(rows, math.Float64bits(numberCell(value).Float()))
		}
		// Row by row, there is no rise to skip.
		for _, pieceSize := range []int{8, len(rows)} {
			var w stepWatcher
			for piece := range slices.Chunk(rows, pieceSize) {
				w.add(piece, 8, &view.Field{Kind: parse.Float64, Size: 8})
			}
			if got := w.shape(); got != want {
				t.Errorf("%s in pieces of %d: got %d, want %d", values, pieceSize, got, want)
			}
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
