package test

import (
	"encoding/xml"
	"fmt"
	"image/png"
	"slices"
	"strings"
	"testing"

	"github.com/collecth5/collect-h5/internal/view/plot/figure"
	. "github.com/collecth5/collect-h5/test/harness"
)

// expectLabels plots collect.h5 as SVG, and checks that each label is in it.
func expectLabels(t *testing.T, dir string, flags []string, labels ...string) Result {
	t.Helper()
	r := Run(t, dir, append([]string{"plot", "collect.h5", "-o", "f.svg"}, flags...)...).Expect(t, 0)
	var texts []string
	for d := xml.NewDecoder(strings.NewReader(ContentOf(t, dir, "f.svg"))); ; {
		token, err := d.Token()
		if err != nil {
			break
		}
		if text, ok := token.(xml.CharData); ok && strings.TrimSpace(string(text)) != "" {
			texts = append(texts, string(text))
		}
	}
	for _, label := range labels {
		if !slices.Contains(texts, label) {
			t.Errorf("%v: no %q among %q", flags, label, texts)
		}
	}
	return r
}

func TestPlotOverlaysRuns(t *testing.T) {
	t.Parallel()
	inEachKind(t, func(t *testing.T, dir string) {
		// The energies of these two runs lie between 2.25 and 3.75.
		expectLabels(t, dir, []string{"--where", "L=8"}, "2 runs:  L = 8", "T = 0.5", "T = 1.5", "3.5")
		expectLabels(t, dir, []string{"-x0", "-y3", "--logy", "--color-by", "L"}, "row", "L = 6").Expect(t, 0, "not positive")

		Run(t, dir, "plot", "collect.h5", "-o", "f.PNG").Expect(t, 0)
		_, err := png.Decode(strings.NewReader(ContentOf(t, dir, "f.PNG")))
		Check(t, err)
		Run(t, dir, "plot", "collect.h5", "-o", "f.pdf").Expect(t, 0)
		ExpectText(t, ContentOf(t, dir, "f.pdf")[:5], "%PDF-")
	})
}

func TestPlotPicksColumns(t *testing.T) {
	t.Parallel()
	dir := collected(t, fourRuns())
	expectLabels(t, dir, nil, "time", "energy")
	expectLabels(t, dir, []string{"-x", "energy", "-y", "spin,1"}, "time", "energy", "spin")
	Run(t, dir, "plot", "collect.h5", "-o", "f.png", "-y", "4").Expect(t, 1, "1 time, 2 energy, 3 spin")
	Run(t, dir, "plot", "collect.h5", "-o", "f.png", "--where", "L=1").Expect(t, 1, "no table")
	Run(t, dir, "plot", "collect.h5", "-o", "collect.h5").Expect(t, 2, ".png")
	Run(t, dir, "plot", "collect.h5").Expect(t, 2, "-o")
	Run(t, dir, "plot", "collect.h5", "-o", "-", "-x", "T").Expect(t, 1, "T is a parameter", "--per-run")
	ExpectFiles(t, dir, "collect.h5", "f.svg")

	dir = collected(t, map[string]string{"records.dat": "# model n e\nising 1 70.5\nxy 2 75.5\nxy 3 80.5\n", "column.dat": "1.5\n2.5\n"})
	expectLabels(t, dir, []string{"records.dat"}, "n", "e", "80")
	expectLabels(t, dir, []string{"column.dat"}, "row", "column 1")
	Run(t, dir, "plot", "collect.h5", "records.dat", "-o", "f.png", "-y", "model").Expect(t, 1, "holds text")
}

func TestPlotSamplesManyRuns(t *testing.T) {
	t.Parallel()
	dir := collected(t, map[string]string{"all.dat": strings.Repeat("1 2\n2 3\n", figure.MaxSeries+10)}, "--split-rows=2")
	expectLabels(t, dir, nil, fmt.Sprint(figure.MaxSeries, " of ", figure.MaxSeries+10, " runs")).Expect(t, 0, "drew a random")
}

func TestPlotDrawsMeans(t *testing.T) {
	t.Parallel()
	InBothLayouts(t, func(t *testing.T, layout string) {
		dir := collected(t, fourRuns(), layout)
		const title = "mean ± standard error, from 4 runs"
		// The means over T lie between 0.75 and 3.25, and their errors are 0.5.
		expectLabels(t, dir, []string{"--by", "L"}, title, "L = 6", "L = 8", "time", "energy", "0.5", "3.5")
		expectLabels(t, dir, []string{"--per-run", "--by", "L,T", "-x", "T"}, title, "L = 6", "T", "energy")
		expectLabels(t, dir, []string{"--per-run", "-x", "T", "-y", "energy_max", "--rows", ":1"}, "means of 4 runs", "energy_max")
		Run(t, dir, "plot", "collect.h5", "--by", "L", "-y", "spin", "-o", "-").Expect(t, 0, "left out what is NaN")
		Run(t, dir, "plot", "collect.h5", "--by", "L", "--color-by", "T", "-o", "-").Expect(t, 2, "add it to --by")
	})
}

func TestPlotDrawsInTheTerminal(t *testing.T) {
	t.Parallel()
	dir := collected(t, fourRuns())
	picture := Run(t, dir, "plot", "collect.h5", "--per-run", "--by", "L,T", "-o", "-").Expect(t, 0).Stdout
	lines := strings.Split(strings.TrimSuffix(picture, "\n"), "\n")
	var marks []string // from the top down, as the energies fall
	for _, line := range lines[:len(lines)-1] {
		runes := []rune(line)
		if len(runes) > 80 || strings.Contains(line, "\x1b") {
			t.Errorf("%q does not suit a pipe", line)
		}
		if at := slices.IndexFunc(runes, func(r rune) bool { return r == '●' || r == '▲' }); at >= 0 {
			marks = append(marks, string(runes[at])+[]string{"left", "right"}[at/40])
		}
	}
	ExpectSame(t, marks, []string{"▲right", "▲left", "●right", "●left"})
	ExpectSame(t, lines[len(lines)-1], "● L = 6   ▲ L = 8")
	ExpectFiles(t, dir, "collect.h5")
}
