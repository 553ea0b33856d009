package parse

import (
	"fmt"
	"math"
	"math/rand/v2"
	"strconv"
	"strings"
	"testing"

	"github.com/collecth5/collect-h5/bench/workload"
)

// languages print the fewest digits that read back, by the name of their style.
var languages = map[string]speller{
	"python":   shortestSpeller(16, ".0", func(mantissa string, exponent int) string { return fmt.Sprintf("%se%+03d", mantissa, exponent) }),
	"shortest": shortestSpeller(21, "", func(mantissa string, exponent int) string { return fmt.Sprintf("%se%+03d", mantissa, exponent) }),
	"julia": shortestSpeller(6, ".0", func(mantissa string, exponent int) string {
		if !strings.Contains(mantissa, ".") {
			mantissa += ".0"
		}
		return fmt.Sprintf("%se%d", mantissa, exponent)
	}),
}

func shortestSpeller(firstExponent int, afterWhole string, withExponent func(mantissa string, exponent int) string) speller {
	return func(x float64) string {
		mantissa, power, _ := strings.Cut(strconv.FormatFloat(x, 'e', -1, 64), "e")
		exponent, _ := strconv.Atoi(power)
		switch {
		case exponent < -4 || exponent >= firstExponent:
			return withExponent(mantissa, exponent)
		case x == math.Trunc(x):
			return strconv.FormatFloat(x, 'f', -1, 64) + afterWhole
		}
		return strconv.FormatFloat(x, 'f', -1, 64)
	}
}

func TestShortestDigitsAreProven(t *testing.T) {
	for style, spell := range languages {
		r := rand.New(rand.NewPCG(1, 12))
		value := func() float64 {
			if x := randomValue(r); style != "shortest" || math.Abs(x) < 1e6 {
				return x
			}
			return 1
		}
		rounded := func(x float64) string { return spell(math.Round(x*1e6) / 1e6) }
		for _, spell := range []speller{spell, rounded} {
			table := mustParse(t, printRows(1000, ",", "\n", value, spell, printf("%d"), spell, printf("%.3f")), Options{})
			if table.Style != style && !table.Reprints {
				t.Errorf("%s is not shown to print back as %s, but in the style %q", style, table.Format, table.Style)
			}
		}
	}
	for _, name := range []string{"shortest", "rounded"} {
		if table := mustParse(t, string(workload.Text(name, 1, 1024)), Options{}); table.Style != "python" {
			t.Errorf("the workload %s has the style %q", name, table.Style)
		}
	}
}

// A number of 16 or 17 digits can be its value's own, and yet not the shortest.
func TestShortestDigitsAreToldExactly(t *testing.T) {
	r := rand.New(rand.NewPCG(1, 13))
	python := languages["python"]
	top := strings.Repeat("0.30000000000000004\n1.0\n", 2)
	for range trials(4000) {
		x := math.Copysign((1+r.Float64())*math.Pow10(r.IntN(590)-295), r.NormFloat64())
		switch r.IntN(4) {
		case 0: // The step between floats changes here.
			x = math.Ldexp(1, r.IntN(1900)-950)
		case 1:
			x, _ = strconv.ParseFloat(fmt.Sprintf("%.*e", r.IntN(16), x), 64)
		}
		if size := math.Abs(x); 1e-5 < size && size < 1e17 {
			continue // it would have no exponent
		}
		last := fmt.Sprintf("%.*e", 15+r.IntN(2), x)
		x, _ = strconv.ParseFloat(last, 64)
		want := python(x) == last
		if got := mustParse(t, top+last+"\n", Options{}).Style == "python"; got != want {
			t.Fatalf("%s is said to be the shortest: %v", last, got)
		}
	}
}
