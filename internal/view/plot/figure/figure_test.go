package figure

import (
	"bytes"
	"encoding/xml"
	"fmt"
	"image/png"
	"io"
	"math"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/collecth5/collect-h5/internal/testenv"
	"github.com/collecth5/collect-h5/internal/value/attr"
)

// line returns a figure of one curve.
func line(t *testing.T, options Options, ys ...float64) (*Figure, *Curve) {
	t.Helper()
	options.YLabels = []string{"y"}
	f, err := New([]Series{{Name: "run"}}, options)
	if err != nil {
		t.Fatal(err)
	}
	c := f.Curves(0, len(ys))[0]
	for i, y := range ys {
		c.Add(Point{X: float64(i), Y: y})
	}
	return f, c
}

func render(t *testing.T, f *Figure, format string) []byte {
	t.Helper()
	var b bytes.Buffer
	if err := f.Write(&b, format); err != nil {
		t.Fatal(err)
	}
	return b.Bytes()
}

func TestNaNLeavesAGap(t *testing.T) {
	ys := make([]float64, 300)
	for i := 100; i < 200; i++ {
		ys[i] = math.NaN()
	}
	f, _ := line(t, Options{}, ys...)
	img, err := png.Decode(bytes.NewReader(render(t, f, "png")))
	if err != nil {
		t.Fatal(err)
	}
	size := img.Bounds().Size()
	for fraction, want := range map[float64]bool{0.25: true, 0.55: false, 0.85: true} {
		blue := false
		for y := range size.Y {
			r, _, b, _ := img.At(int(fraction*float64(size.X)), y).RGBA()
			blue = blue || b > r+0x4000
		}
		if blue != want {
			t.Errorf("at %v of the width, a line: %v", fraction, blue)
		}
	}
}

func TestThinningKeepsSpikesAndGaps(t *testing.T) {
	ys := make([]float64, 1_000_000)
	ys[123_457], ys[500_001], ys[999_999] = 7, math.NaN(), -7
	_, c := line(t, Options{}, ys...)
	c.flush()
	if len(c.points) > maxCurvePoints || !slices.Contains(c.points, Point{X: 123_457, Y: 7}) ||
		!slices.Contains(c.points, Point{X: 999_999, Y: -7}) || !slices.ContainsFunc(c.points, Point.isGap) {
		t.Errorf("%d points, or a spike or the gap is lost", len(c.points))
	}
}

func TestAwkwardRanges(t *testing.T) {
	for _, ys := range [][]float64{{0}, {5, 5}, {-math.MaxFloat64, math.MaxFloat64}, {1e-300, 1e300}, {5e-324, 1e-323},
		{1, 1 + 1e-13}, {math.MaxFloat64}, {1, math.Inf(1)}} {
		for _, log := range []bool{false, true} {
			f, _ := line(t, Options{LogY: log}, append(ys, ys[len(ys)-1])...)
			if log && ys[0] == 0 {
				if err := f.Write(io.Discard, "svg"); err == nil || f.notPositive != 2 {
					t.Errorf("zeros on a logarithmic axis: %v", err)
				}
			} else if svg := string(render(t, f, "svg")); strings.Contains(svg, "NaN") || strings.Contains(svg, "Inf") {
				t.Errorf("%v, log %v: a coordinate is not finite", ys, log)
			}
		}
	}
}

func TestTicks(t *testing.T) {
	for want, a := range map[string]axis{
		"−0.2 0 0.2 0.4":       {false, -0.3, 0.5},
		"1.0e6 1.5e6 2.0e6":    {false, 0.9e6, 2.4e6},
		"0.01 0.1 1":           {true, -2.1, 0.5},
		"1e−20 1e−10 1 1e10":   {true, -25, 15},
		"100.01 100.02 100.03": {false, 100.005, 100.035},
	} {
		var labels []string
		for _, tick := range a.ticks(4) {
			labels = append(labels, tick.Label)
		}
		if got := strings.Join(strings.Fields(strings.Join(labels, " ")), " "); got != want {
			t.Errorf("got %s, want %s", got, want)
		}
	}
}

func TestLegend(t *testing.T) {
	var runs []Series
	for i := range 40 {
		runs = append(runs, Series{fmt.Sprint("o", i), []attr.Attr{
			{Name: "seed", Value: int64(i)}, {Name: "L", Value: int64(10 - 2*(i%2))}, {Name: "T", Value: 0.5}}})
	}
	var timed []Series
	for i := range 2 {
		timed = append(timed, Series{"o", []attr.Attr{{Name: "seed", Value: int64(i)}, {Name: "walltime", Value: 0.1234567 + float64(i)}}})
	}
	for _, c := range []struct {
		runs          []Series
		colorBy, want string
	}{
		{runs[:2], "", "T = 0.5|seed = 0, L = 10|seed = 1, L = 8"},
		{runs, "", "T = 0.5|L = 8|L = 10"},
		{runs[:15], "seed", "T = 0.5|seed = 0|seed = 2|seed = 4|seed = 6|seed = 8|seed = 10|seed = 12|seed = 14"},
		{timed, "", "|seed = 0|seed = 1"},
		{[]Series{{Name: "a"}, {Name: "b"}}, "", "|a|b"},
		{[]Series{{Name: "a"}, runs[0]}, "L", "|L = 10|no L"},
	} {
		s, err := newScheme(c.runs, c.colorBy)
		got := s.common
		for _, e := range s.legend {
			got += "|" + e.label
		}
		if got != c.want || err != nil {
			t.Errorf("got %s (%v), want %s", got, err, c.want)
		}
	}
	if _, err := newScheme(runs, "h"); err == nil {
		t.Error("an unknown --color-by was accepted")
	}
}

func TestNoCharacterVanishes(t *testing.T) {
	if got, want := fit("⟨m⟩ ℏ Å⁻¹ β ∇ 温", style(12), 1000), "‹m› ħ Å¯¹ β ? ?"; got != want {
		t.Errorf("got %s, want %s", got, want)
	}
	for _, r := range lookalikes {
		if drawable(r) != r {
			t.Errorf("the font lacks %c too", r)
		}
	}
}

func TestTextStaysText(t *testing.T) {
	f, _ := line(t, Options{Title: new("<b>&$x^$\x1b\xff"), XLabel: "β (x"}, 1, 2)
	var doc struct {
		Text []string `xml:"g>text"`
	}
	if err := xml.Unmarshal(render(t, f, "svg"), &doc); err != nil || !slices.Contains(doc.Text, `<b>&$x^$\x1b\xff`) {
		t.Errorf("the SVG's texts are %q (%v)", doc.Text, err)
	}
	dir := t.TempDir()
	if err := os.WriteFile(filepath.Join(dir, "f.pdf"), render(t, f, "pdf"), 0o600); err != nil {
		t.Fatal(err)
	}
	if _, err := exec.LookPath("pdftotext"); err != nil {
		t.Skip("the PDF's text is checked where pdftotext is installed")
	}
	if text := testenv.Run(t, dir, "pdftotext", "f.pdf", "-"); !strings.Contains(text, "<b>&") || strings.Contains(text, "Î") {
		t.Errorf("the PDF's text is %q", text)
	}
}
