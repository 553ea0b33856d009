package parse

import (
	"flag"
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/collecth5/collect-h5/bench/workload"
)

var proofTrials = flag.Uint64("proof-trials", 5000, "how many random tables test the proof that a table prints back")

// A speller prints one field.
type speller func(x float64) string

func printf(format string) speller {
	if strings.Contains(format, "d") {
		return func(x float64) string { return fmt.Sprintf(format, int64(x)) }
	}
	return func(x float64) string { return fmt.Sprintf(format, x) }
}

// fortranE is Ew.d, with or without the zero before the point.
func fortranE(width, digits int, letter, zero string) speller {
	return func(x float64) string {
		mantissa, power, _ := strings.Cut(strconv.FormatFloat(math.Abs(x), 'e', digits-1, 64), "e")
		exponent, _ := strconv.Atoi(power)
		if x != 0 {
			exponent++
		}
		text := zero + "." + strings.Replace(mantissa, ".", "", 1)
		if max(exponent, -exponent) < 100 {
			text += letter
		}
		if math.Signbit(x) {
			text = "-" + text
		}
		return fmt.Sprintf("%*s", width, text+fmt.Sprintf("%+03d", exponent))
	}
}

// listDirected is how gfortran prints a real or a double precision value unasked.
func listDirected(width, digits, exponentDigits int) speller {
	return func(x float64) string {
		mantissa, power, _ := strings.Cut(strconv.FormatFloat(x, 'e', digits-1, 64), "e")
		exponent, _ := strconv.Atoi(power)
		if exponent < -1 || exponent >= digits {
			return fmt.Sprintf("%*s", width, fmt.Sprintf("%sE%+0*d", mantissa, 1+exponentDigits, exponent))
		}
		return fmt.Sprintf("%*s", width, fmt.Sprintf("%#.*f%*s", digits-1-exponent, x, 2+exponentDigits, ""))
	}
}

// usualSpellers are the formats whose files must be shown to print back.
var usualSpellers = map[string]speller{
	"E15.7": fortranE(15, 7, "E", "0"), "D24.16": fortranE(24, 16, "D", "0"), "E12.4 without zero": fortranE(12, 4, "E", ""),
	"real": listDirected(17, 9, 2), "double": listDirected(26, 17, 3),
}

func init() {
	for _, format := range []string{
		"%.18e", "%.16e", "%.20e", "%e", "%15.7E", "%25.16e", "%+.3e", "%-16.5e", "%.0e", "%40.10e",
		"%.6g", "%.17g", "%.16g", "%.15g", "%14.6g", "%-14.6g", "%20.12G",
		"%f", "%.2f", "%22.8f", "%8.3f", "%+.1f", "%.15f", "%018.3f", "%d", "%12d", "%012d", "%-12d",
	} {
		usualSpellers[format] = printf(format)
	}
}

// randomValue is mostly of an everyday size, and now and then round or zero.
func randomValue(r *rand.Rand) float64 {
	x := r.NormFloat64() * math.Pow10(r.IntN(15)-7)
	switch r.IntN(20) {
	case 0:
		return 0
	case 1:
		return math.Pow10(r.IntN(15) - 7)
	case 2:
		return float64(r.IntN(4096)) / 64
	case 3:
		return float64(float32(x))
	}
	return x
}

func printRows(rows int, separator, end string, value func() float64, columns ...speller) string {
	var text strings.Builder
	for range rows {
		for c, spell := range columns {
			if c > 0 {
				text.WriteString(separator)
			}
			text.WriteString(spell(value()))
		}
		text.WriteString(end)
	}
	return text.String()
}

func TestUsualFormatsAreProven(t *testing.T) {
	for name, spell := range usualSpellers {
		for i, between := range [][2]string{{" ", "\n"}, {"\t", "\r\n"}, {",", "\n"}, {", ", "\n"}, {" ", " \n"}} {
			if (name == "real" || name == "double") && between[0] != " " {
				continue
			}
			r := rand.New(rand.NewPCG(uint64(i), 7))
			rows := printRows(300, between[0], between[1], func() float64 { return randomValue(r) }, spell, spell, spell)
			if table := mustParse(t, "# x y z"+strings.TrimLeft(between[1], " ")+rows, Options{}); !table.Reprints {
				t.Errorf("%s with %q is not shown to print back as %s", name, between, table.Format)
			}
		}
	}
	for _, style := range workload.Styles {
		for _, rows := range []int{8, 1024} {
			if table := mustParse(t, string(workload.Text(style, 1, rows)), Options{}); !table.Reprints {
				t.Errorf("%d rows of %s are not shown to print back as %s", rows, style, table.Format)
			}
		}
	}
}

func TestWhatDoesNotPrintBackIsNotClaimed(t *testing.T) {
	for _, text := range []string{
		"1700000000.123456789 1\n1700000000.123456790 2\n",
		"0011 0.5\n011 0.25\n11 0.125\n",
		"site,code,q\n\"007\",\"2E3\",0.5\n\"010\",\"1D2\",0.7\n",
		"1 2\r\n3 4\n",
		"1 2\n3   4\n5  6\n",
		"1.100000000000000000e+00\n",
		"0.10000000000000001\n0.1\n",
		"1 -0\n",
		"5e-324\n1.2345\n2.5\n",
	} {
		// blocksAllWays checks the claim, so the second text tries the vector path.
		if mustParse(t, text, Options{}).Reprints {
			t.Errorf("%q is said to print back", text)
		}
		_, _ = blocksAllWays(t, []byte(strings.Repeat(text, 20)), Options{})
	}
}

// Beyond 15 digits the proof is exact. The hard cases are a last digit that is
// off by one, a tie, and a power of ten whose float64 lies below it.
func TestOwnDigitsAreToldExactly(t *testing.T) {
	r := rand.New(rand.NewPCG(1, 10))
	for power := -300; power <= 300; power += int(600 / trials(600)) {
		for _, digits := range []int{16, 17, 18 + r.IntN(7)} {
			format := fmt.Sprintf("%%.%de\n", digits-1)
			own := fmt.Sprintf(format, (1+9*r.Float64())*math.Pow10(power))
			mantissa, exponent, _ := strings.Cut(own, "e")
			neighbour := []byte(mantissa)
			neighbour[len(neighbour)-1] ^= 1
			fifth := float64(1<<digits+2*r.IntN(1<<digits)+1) / float64(int(1)<<digits) // ends in a 5 that is cut off
			tie := fmt.Sprintf("%.*f", digits, fifth)

			for _, last := range []string{
				string(neighbour) + "e" + exponent,
				"1." + strings.Repeat("0", digits-1) + "e" + exponent,
				tie[:len(tie)-1] + "e+00\n",
			} {
				x, _ := strconv.ParseFloat(strings.TrimSpace(last), 64)
				want := fmt.Sprintf(format, x) == last
				if got := mustParse(t, own+own+last, Options{}).Reprints; got != want {
					t.Fatalf("%q is said to print back: %v", last, got)
				}
			}
		}
	}
}

// %g drops zeros, so even a short number must have been its float64's digits.
func TestShortNumbersAmongLongOnes(t *testing.T) {
	for _, digits := range []int{16, 17} {
		format := fmt.Sprintf("%%.%dg\n", digits)
		top := strings.Repeat(fmt.Sprintf(format, math.Pi), 2)
		for power := -30; power <= 30; power++ {
			for _, mantissa := range []string{"1", "9.3", "8.25"} {
				x, _ := strconv.ParseFloat(fmt.Sprint(mantissa, "e", power), 64)
				last := fmt.Sprintf("%.15g\n", x)
				want := fmt.Sprintf(format, x) == last
				if got := mustParse(t, top+last, Options{}).Reprints; got != want {
					t.Errorf("%q among numbers of %d digits is said to print back: %v", last, digits, got)
				}
			}
		}
	}
}

// respellings each change a table a little, mostly without changing its values.
var respellings = [][2]string{
	{"e", "E"}, {"E", "D"}, {"E", ""}, {"e+", "e"}, {"e+0", "e+"}, {"e-0", "e-00"}, {"E+0", "E+00"}, {"+00", "-00"}, {"e", "0e"},
	{"0.", "."}, {"0.", "00."}, {" .", " 0."}, {"-.", "-0."}, {" 1", "+1"}, {" 1", " +1"}, {" 1", "01"}, {" 0", " -0"}, {"+", ""},
	{" ", "  "}, {"  ", " "}, {" ", "\t"}, {" ", "0 "}, {" ", ". "}, {" ", ".0 "}, {"0 ", " "}, {"0 ", "  "}, {" ", "e0 "}, {" ", "e+00 "},
	{",", " ,"}, {",", ", "}, {", ", " ,"}, {"\t", "\t\t"}, {"\t", " \t"},
	{"\n", " \n"}, {"\n", "\r\n"}, {"\n", "\n "}, {"\n", "0\n"}, {"\n", " # c\n"}, {"\n", "# c\n"}, {"\n", "\n\n"}, {"\n", ",\n"}, {" \n", "\n"},
	{"1", "2"}, {"0", "1"}, {"9", ""}, {"5", "55"}, {"nan", "NaN"}, {"nan", "-nan"}, {"nan", ""}, {"-", "\u2212"}, {"\"", ""}, {"\"", "\"\""},
}

func respell(r *rand.Rand, text string) string {
	for range 20 {
		change := pick(r, respellings...)
		from := pick(r, 0, r.IntN(len(text)))
		if strings.Contains(text[from:], change[0]) {
			return text[:from] + strings.Replace(text[from:], change[0], change[1], 1)
		}
	}
	return text
}

// randomColumn returns a usual format, or one that is a little odd.
func randomColumn(r *rand.Rand, names []string) speller {
	spell := usualSpellers[pick(r, names...)]
	switch r.IntN(17) {
	case 0:
		word := pick(r, "nan", "      nan", "-inf", "NA", "nan   ")
		return func(x float64) string { return pick(r, word, spell(x), spell(x)) }
	case 1:
		return func(x float64) string { return `"` + spell(x) + `"` }
	case 2:
		format := pick(r, "%s", "%q", "%6s", "%-6s")
		return func(float64) string { return fmt.Sprintf(format, pick(r, "up", "down", "é")) }
	case 3:
		return func(x float64) string { return spell(x * pick(r, 1, 1, 1e-100, 1e15, 1e-305)) }
	case 5, 6, 7:
		language := languages[pick(r, "python", "python", "shortest", "julia")]
		scale := pick(r, 1, 1, 1, 1e9, 1e16, 1e-305)
		return func(x float64) string { return language(x * scale) }
	case 4:
		return printf(pick(r, "%v", "%#.5g", "% e", "%#.0f", "%.1g", "%.18g", "%.25f", "%3d", "%03d", "%+05d"))
	}
	return spell
}

// blocksAllWays fails the test for a table that is wrongly said to print back.
func TestClaimsHoldForRandomSpellings(t *testing.T) {
	var names []string
	for name := range usualSpellers {
		names = append(names, name)
	}
	slices.Sort(names)
	proven := uint64(0)
	for seed := range trials(*proofTrials) {
		r := rand.New(rand.NewPCG(seed, 8))
		columns := make([]speller, 1+r.IntN(3))
		for c := range columns {
			columns[c] = randomColumn(r, names)
		}
		// With few values, a column lacks most traits and one change can decide its format.
		values := make([]float64, pick(r, 1, 2, 4, 50))
		for i := range values {
			values[i] = randomValue(r)
		}
		separator, end := pick(r, " ", " ", " ", "  ", "\t", ",", ", ", " ; ", ""), pick(r, "\n", "\n", "\n", " \n", "\r\n", "\t\n")
		text := printRows(pick(r, 1, 2, 3, 6, 20), separator, end, func() float64 { return pick(r, values...) }, columns...)
		for range 3 {
			if blocks, err := blocksAllWays(t, []byte(text), Options{Float: r.IntN(4) == 0}); err == nil && (blocks[0].Reprints || blocks[0].Style != "") {
				proven++
			}
			text = respell(r, text)
		}
	}
	if proven < trials(*proofTrials)/2 {
		t.Errorf("only %d texts were said to print back", proven)
	}
}

func TestNumbersThatBecomeOneValue(t *testing.T) {
	times := func(rows int, step int64) string {
		var text strings.Builder
		for i := range int64(rows) {
			fmt.Fprintf(&text, "%d 1700000000.%09d\n", i, 123456789+i*step)
		}
		return text.String()
	}
	for _, c := range []struct {
		text, want string
		line       int
	}{
		{text: times(2, 1), want: `"1700000000.123456790" and a different number`, line: 2},
		{text: times(300, 1000) + "0 1700000000.123556790\n", want: "become one value", line: 301},
		{text: "0.1\n0.5\n0.10000000000000000001\n", want: "become one value", line: 3},
		{text: strings.Repeat("0.50000000000000000\n", 40) + "0.30000000000000001\n0.3\n", want: "become one value", line: 42},
		{text: "0011 0.5\n011 0.25\n11 0.125\n", want: "leading zeros", line: 1},
		{text: strings.Repeat("11\n", 100) + "011\n", want: "leading zeros", line: 1},
		{text: times(300, 1000)},
		{text: times(300, 0)},
		{text: "0.30000000000000001\n0.300000000000000010\n"},
		{text: "0007\n0123\n12345\n-001\n"},
	} {
		warnings := mustParse(t, c.text, Options{}).Warnings
		if c.want == "" && len(warnings) == 0 {
			continue
		}
		if len(warnings) != 1 || c.want == "" || !strings.Contains(warnings[0].Reason, c.want) || warnings[0].Line != c.line {
			t.Errorf("%.60q has the warnings %v, want %q at line %d", c.text, warnings, c.want, c.line)
		}
	}
}
