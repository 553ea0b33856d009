package table

import (
	"slices"
	"strings"
	"testing"

	"github.com/collecth5/collect-h5/internal/view"
)

func afterEnergy(text string, pieceSize int) string {
	s := searcher{texts: []string{"energy"}, found: make([]view.Cell, 1)}
	for piece := range slices.Chunk([]byte(text), pieceSize) {
		_, _ = s.Write(piece)
	}
	s.scan(s.rest, len(s.rest))
	return string(s.found[0].AppendCSV(nil, ','))
}

func TestNumberAfterAText(t *testing.T) {
	for text, want := range map[string]string{
		"energy = 1\n! energy   =  -15.8 Ry\n": "-15.8",
		"energy=1.5D+02,x=3":                   "150",
		"energy -2eV":                          "-2",
		"energy-2.5":                           "-2.5",
		"energy of H2O (eV/A^3): .5\r\n":       "0.5",
		"energy = 2\nThe energy is the sum of the terms:\n 7\n": "2",
		"energy = 2\nenergy_error = 3\nsynergy 4\nenergy2 5\n":  "2",
		"energy = 2\nenergy information follows\n":              "2",
		"energy:\n\n  4.5\n":                                    "4.5",
		"energy = 2\nenergy = NaN\n":                            "NaN",
		"energy = 2\nenergy = -Infinity\n":                      "-Inf",
		"energy = 2\nenergy = ********\n":                       "NaN",
		"energy = 2\nenergy = ":                                 "NaN",
		`{"energy": 3e-1}`:                                      "0.3",
		"energy = -1,5 eV":                                      "-1.5",
		"energy = −1.5":                                         "-1.5",
		"energy = 1,234,567":                                    "1234567",
		"energy = 1,234.5":                                      "1234.5",
		"energy = 2\nenergy = 1,234":                            "NaN",
		"energy,1,5":                                            "1",
		"energy = 1, 5":                                         "1",
		"energy: tensor(0.5), epoch 3":                          "0.5",
		"energy (0 K) = np.float64(0.5)":                        "0.5",
		"no such word 5":                                        "",
	} {
		if got := afterEnergy(text, 3); got != want {
			t.Errorf("%q: got %q, want %q", text, got, want)
		}
	}
}

func TestATextIsFoundWhereverThePiecesEnd(t *testing.T) {
	const pieceSize = 80 * lookAhead
	for _, end := range []int{pieceSize - 8*lookAhead, pieceSize} {
		for start := end - 20; start < end+3; start++ {
			text := "energy 1\n" + strings.Repeat(" ", start-9) + "energy = 123.5\nsynergy 4\n" + strings.Repeat("\n", pieceSize)
			if got := afterEnergy(text, pieceSize); got != "123.5" {
				t.Errorf("at %d: got %q", start, got)
			}
		}
	}
}
