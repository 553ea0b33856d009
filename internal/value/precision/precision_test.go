package precision

import (
	"bytes"
	"compress/gzip"
	"encoding/binary"
	"fmt"
	"math"
	"math/bits"
	"math/rand/v2"
	"strings"
	"testing"

	"github.com/collecth5/collect-h5/bench/workload"
	"github.com/collecth5/collect-h5/parse"
)

func mustParse(t *testing.T, text string) *parse.Table {
	t.Helper()
	table, err := (&parse.Parser{Options: parse.Options{Float: true}}).Parse([]byte(text))
	if err != nil {
		t.Fatal(err)
	}
	return table
}

func floats(data []byte) (values []float64) {
	for ; len(data) > 0; data = data[8:] {
		values = append(values, math.Float64frombits(binary.LittleEndian.Uint64(data)))
	}
	return values
}

// awkward returns values of any size, many of them at or beside a power of ten or two.
func awkward(r *rand.Rand, exponents int) float64 {
	x := 1 + 9*r.Float64()
	switch r.IntN(8) {
	case 0:
		x = 1
	case 1:
		x = 1 + r.NormFloat64()*math.Pow10(-r.IntN(16))
	case 2:
		return math.Ldexp(1+r.NormFloat64()*math.Pow10(-r.IntN(16)), r.IntN(2*exponents)-exponents)
	}
	return x * math.Pow10(r.IntN(2*exponents)-exponents) * float64(1-2*r.IntN(2))
}

func TestTextPrintsTheSameDigits(t *testing.T) {
	r := rand.New(rand.NewPCG(1, 1))
	for digits := range 19 {
		for _, verb := range "efg" {
			format := fmt.Sprintf("%%.%d%c\n", digits, verb)
			exponents := []int{3, 12, 300}
			if verb == 'f' {
				exponents[2] = 20
			}
			var text strings.Builder
			for i := range 2000 {
				fmt.Fprintf(&text, format, awkward(r, exponents[i%3]))
			}
			table := mustParse(t, text.String())
			before := floats(table.Data)
			Text(table, table.Data)
			for i, x := range floats(table.Data) {
				if fmt.Sprintf(format, x) != fmt.Sprintf(format, before[i]) || math.Abs(x-before[i]) > 5e-6*math.Abs(before[i]) {
					t.Fatalf("%q: %v became %v", format, before[i], x)
				}
			}
		}
	}
}

func TestTextKeepsTheFewestBits(t *testing.T) {
	r := rand.New(rand.NewPCG(2, 2))
	var text strings.Builder
	for range 5000 {
		fmt.Fprintf(&text, "%.7e\n", awkward(r, 30))
	}
	table := mustParse(t, text.String())
	Text(table, table.Data)
	for _, x := range floats(table.Data) {
		word := math.Float64bits(x)
		if last := bits.TrailingZeros64(word); last < 52 {
			for _, shorter := range []uint64{word - 1<<last, word + 1<<last} {
				// A tie is left out, as it prints either way.
				if y := math.Float64frombits(shorter); fmt.Sprintf("%.7e", y*(1-1e-15)) == fmt.Sprintf("%.7e", x) &&
					fmt.Sprintf("%.7e", y*(1+1e-15)) == fmt.Sprintf("%.7e", x) {
					t.Fatalf("%x prints like %x", y, x)
				}
			}
		}
	}
}

func TestTextInMixedColumns(t *testing.T) {
	for _, c := range []struct {
		text      string
		tolerance float64
	}{
		{"0.1\n0.2\n", 5e-7},
		{"0.1\n" + strings.Repeat("0.2\n", 500) + "0.1234567890123\n", 5e-14}, // the longest value comes last
		{"0.1 0.1234567891\n0.25 0.12\n", 5e-11},                              // %.10g, which the first column does not show
		{"0.1234567E+00\n0.7654321E+00\n", 5e-8},
		{"0.1234567e0\n1.2345678e0\n", 5e-8},
		{"123.4567e-3\n234.5678e-3\n", 5e-8},
	} {
		table := mustParse(t, c.text)
		before := floats(table.Data)
		Text(table, table.Data)
		after := floats(table.Data)
		for i := range after {
			if math.Abs(after[i]-before[i]) >= c.tolerance || after[0] == before[0] {
				t.Fatalf("%.40q: %v became %v", c.text, before[i], after[i])
			}
		}
	}
}

func TestDigits(t *testing.T) {
	r := rand.New(rand.NewPCG(3, 3))
	for n := 1; n <= 17; n++ {
		table := &parse.Table{Cols: 1}
		for range 3000 {
			table.Data = binary.LittleEndian.AppendUint64(table.Data, math.Float64bits(awkward(r, 280)))
		}
		table.Data = binary.LittleEndian.AppendUint64(table.Data, math.Float64bits(math.MaxFloat64))
		before := floats(table.Data)
		Digits(table, table.Data, n)
		for i, x := range floats(table.Data) {
			var exponent int
			_, text, _ := strings.Cut(fmt.Sprintf("%e", before[i]), "e")
			if _, err := fmt.Sscanf(text, "%d", &exponent); err != nil {
				t.Fatal(err)
			}
			kept := 53 - bits.TrailingZeros64(math.Float64bits(x)|1<<52)
			if whole := before[i] == math.Trunc(before[i]) && math.Abs(before[i]) < 1<<53; whole && x != before[i] {
				t.Fatalf("%d digits: the whole number %v became %v", n, before[i], x)
			} else if whole {
				continue
			}
			if math.Abs(x-before[i]) > math.Pow10(exponent-n+1)/2 || n < 15 && float64(kept) > float64(n)*math.Log2(10)+5 && i < 3000 {
				t.Fatalf("%d digits: %v became %v, with %d bits", n, before[i], x, kept)
			}
		}
	}
}

func TestLeavesTheRestAlone(t *testing.T) {
	for _, text := range []string{
		"nan -nan inf -inf 0.0 -0.0 1e-310 0.5\n",
		"123456789 0.5\n987654321 0.25\n",
		"123456789 987654321\n",
		"abc 9007199254740993 0.5\nd 1 0.25\n",
	} {
		table := mustParse(t, text)
		rows := bytes.Clone(table.Data)
		Text(table, rows)
		if Digits(table, rows, 2); !bytes.Equal(rows, table.Data) {
			t.Errorf("%q is changed", text)
		}
	}
}

func TestRecords(t *testing.T) {
	table := mustParse(t, "abc 1 3.14159\nd 2 2.71828\n")
	Digits(table, table.Data, 1)
	if got := fmt.Sprint(floats(table.Data[11:19]), floats(table.Data[30:])); got != "[3] [3]" {
		t.Errorf("got %s", got)
	}
}

func gzipSize(t *testing.T, data []byte) int {
	var out bytes.Buffer
	w := gzip.NewWriter(&out)
	if _, err := w.Write(data); err != nil || w.Close() != nil {
		t.Fatal(err)
	}
	return out.Len()
}

func TestSmallerThanGzippedText(t *testing.T) {
	for _, style := range []string{"general", "fortran", "fixed"} {
		text := workload.Text(style, 1, 1024)
		table := mustParse(t, string(text))
		Text(table, table.Data)
		shuffled := make([]byte, len(table.Data))
		for i, b := range table.Data {
			shuffled[i%8*(len(shuffled)/8)+i/8] = b
		}
		got, limit := gzipSize(t, shuffled), gzipSize(t, text)
		if t.Logf("%s: %d bytes against %d", style, got, limit); got >= limit {
			t.Fail()
		}
	}
}

func BenchmarkText(b *testing.B) {
	table, err := new(parse.Parser).Parse(workload.Text("general", 1, 1024))
	if err != nil {
		b.Fatal(err)
	}
	rows := bytes.Clone(table.Data)
	for b.Loop() {
		copy(rows, table.Data)
		Text(table, rows)
	}
}
