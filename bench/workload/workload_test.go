package workload

import (
	"bytes"
	"fmt"
	"math"
	"math/rand/v2"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"testing"
)

func TestFormatsAgreeWithFmt(t *testing.T) {
	values := []float64{0, 0.5, 1 + 0x1p-19, 1 + 0x3p-19}
	for e := -6; e <= 8; e++ {
		p := math.Pow10(e)
		values = append(values, p, math.Nextafter(p, 0), math.Nextafter(p, 2*p))
	}
	random := rand.New(rand.NewPCG(1, 2))
	for range 20_000 {
		values = append(values, random.NormFloat64()*math.Pow10(random.IntN(14)-6))
	}
	for name, format := range map[string]string{"savetxt": "%.18e", "fortran": "%15.7E"} {
		for _, v := range values {
			if got, want := string(styles[name].format(nil, v)), fmt.Sprintf(format, v); got != want {
				t.Fatalf("%s prints %x as %q, want %q", name, v, got, want)
			}
		}
	}
}

func TestWrite(t *testing.T) {
	for _, style := range Styles {
		dir := t.TempDir()
		names, err := Write(dir, style, 3, 7, 10)
		if err != nil {
			t.Fatal(err)
		}
		first, err := os.ReadFile(filepath.Join(dir, names[0]))
		if err != nil {
			t.Fatal(err)
		}
		if !bytes.Equal(first, Text(style, 7, 10)) {
			t.Errorf("%s: Text is not the first file", style)
		}
		if n := len(strings.Fields(strings.ReplaceAll(string(first), ",", " "))); n != 60 {
			t.Errorf("%s: %d numbers, want 60", style, n)
		}
		list, err := os.ReadFile(filepath.Join(dir, "params.list"))
		if err != nil {
			t.Fatal(err)
		}
		toLines := strings.NewReplacer("output_", "", "_", " ", ".dat", "\n")
		if want := toLines.Replace(strings.Join(names, "")); string(list) != want {
			t.Errorf("%s: params.list is %q, want %q", style, list, want)
		}
	}
	if _, err := Write(t.TempDir(), "roman", 1, 1, 1); err == nil {
		t.Error("an unknown style was accepted")
	}
}

func TestVariantsHoldTheSameNumbers(t *testing.T) {
	const rows = 32
	numbers := func(style string) (values []float64) {
		for _, text := range regexp.MustCompile(`-?\d+\.\d{1,6}`).FindAllString(string(Text(style, 7, rows)), -1) {
			v, _ := strconv.ParseFloat(text, 64)
			values = append(values, v)
		}
		return values
	}
	want := numbers("fixed")
	for _, style := range Variants {
		got := numbers(style)
		if style == "log" {
			got = got[:len(got)-1] // the time of the loop
		}
		if len(want) != 6*rows || !slices.EqualFunc(got, want, func(a, b float64) bool { return math.Abs(a-b) < 2e-6 }) {
			t.Errorf("%s has other numbers than fixed:\n%s", style, Text(style, 7, rows))
		}
	}
}
