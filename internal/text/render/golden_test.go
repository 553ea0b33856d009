package render

import (
	"encoding/binary"
	"io"
	"math"
	"strings"
	"testing"

	"github.com/collecth5/collect-h5/bench/workload"
	"github.com/collecth5/collect-h5/parse"
)

// The texts in this file are part of the file format. If one no longer holds,
// stored differences no longer give their sources back. Add cases; change none.

func floats(format string, cols int, values ...float64) *parse.Table {
	t := &parse.Table{Format: format, Cols: cols, Kind: parse.Float64}
	for _, x := range values {
		t.Data = binary.LittleEndian.AppendUint64(t.Data, math.Float64bits(x))
	}
	return t
}

func printed(t *testing.T, table *parse.Table, words string) string {
	t.Helper()
	style, err := ParseStyle(words)
	if err != nil || style.String() != words {
		t.Fatalf("the style %q reads as %q: %v", words, style, err)
	}
	var out strings.Builder
	rows := func(emit func([]byte) error) error { return emit(table.Data) }
	if words == "" {
		err = Print(&out, table, rows)
	} else {
		err = new(Printer).Print(&out, table, rows, style)
	}
	if err != nil {
		t.Fatal(err)
	}
	return out.String()
}

func TestGoldenNumbers(t *testing.T) {
	values := []float64{0, math.Copysign(0, -1), 0.1, -0.25, 2.5, 100, 1e6, 1.5e-5, -1e-101, math.NaN(), math.Inf(-1)}
	for _, c := range []struct{ format, style, want string }{
		{`%d`, "", "0|-0|0|-0|2|100|1000000|0|-0|nan|-inf|"},
		{`%04d,plus`, "", "+000|-000|+000|-000|+002|+100|+1000000|+000|-000|nan|-inf|"},
		{`%.3f`, "", "0.000|-0.000|0.100|-0.250|2.500|100.000|1000000.000|0.000|-0.000|nan|-inf|"},
		{`%f,zeros`, "", "0.|-0.|0.|-0.|2.|100.|1000000.|0.|-0.|nan|-inf|"},
		{`%.2f,no-zero`, "", ".00|-.00|.10|-.25|2.50|100.00|1000000.00|.00|-.00|nan|-inf|"},
		{`%.2f,no-zero-minus`, "", "0.00|-.00|0.10|-.25|2.50|100.00|1000000.00|0.00|-.00|nan|-inf|"},
		{`decimal-comma %.1f,nan="",-inf="-Infinity"`, "", "0,0|-0,0|0,1|-0,2|2,5|100,0|1000000,0|0,0|-0,0||-Infinity|"},
		{`%e`, "", "0e+00|-0e+00|1e-01|-2e-01|2e+00|1e+02|1e+06|2e-05|-1e-101|nan|-inf|"},
		{`%.2e,E,x3`, "", "0.00E+000|-0.00E+000|1.00E-001|-2.50E-001|2.50E+000|1.00E+002|1.00E+006|1.50E-005|-1.00E-101|nan|-inf|"},
		{`%.3e,D,0P,no-letter`, "", "0.000D+00|-0.000D+00|0.100D+00|-0.250D+00|0.250D+01|0.100D+03|0.100D+07|0.150D-04|-0.100-100|nan|-inf|"},
		{`%.18e`, "", "0.000000000000000000e+00|-0.000000000000000000e+00|1.000000000000000056e-01|-2.500000000000000000e-01|2.500000000000000000e+00|1.000000000000000000e+02|1.000000000000000000e+06|1.500000000000000038e-05|-1.000000000000000052e-101|nan|-inf|"},
		{`%.1e,x1,no-exp-plus`, "", "0.0e0|-0.0e0|1.0e-1|-2.5e-1|2.5e0|1.0e2|1.0e6|1.5e-5|-1.0e-101|nan|-inf|"},
		{`%.6g`, "", "0|-0|0.1|-0.25|2.5|100|1e+06|1.5e-05|-1e-101|nan|-inf|"},
		{`%.3g,zeros`, "", "0.00|-0.00|0.100|-0.250|2.50|100.|1.00e+06|1.50e-05|-1.00e-101|nan|-inf|"},
		{`%.3g,E,zeros`, "0P", "0.00|-0.00|0.100|-0.250|2.50|100.|0.100E+07|0.150E-04|-0.100E-100|nan|-inf|"},
		{`%g`, "", "0e+00|-0e+00|0.1|-0.25|2.5e+00|1e+02|1e+06|1.5e-05|-1e-101|nan|-inf|"},
		{`%.17g`, "", "0|-0|0.10000000000000001|-0.25|2.5|100|1000000|1.5e-05|-1.0000000000000001e-101|nan|-inf|"},
		{`%.17g`, "python", "0.0|-0.0|0.1|-0.25|2.5|100.0|1000000.0|1.5e-05|-1e-101|nan|-inf|"},
		{`%.17g`, "shortest", "0|-0|0.1|-0.25|2.5|100|1000000|1.5e-05|-1e-101|nan|-inf|"},
		{`%.15g`, "r", "0|-0|0.1|-0.25|2.5|100|1e+06|1.5e-05|-1e-101|nan|-inf|"},
		{`%.17g,x1,no-exp-plus`, "julia", "0.0|-0.0|0.1|-0.25|2.5|100.0|1.0e6|1.5e-5|-1.0e-101|nan|-inf|"},
		{`%.3G,E`, "", "0.00    |-0.00    |0.100    |-0.250    |2.50    |100.    |1.00E+06|1.50E-05|-1.00E-101|nan|-inf|"},
		{`%.3G,E`, "0P", "0.00    |-0.00    |0.100    |-0.250    |2.50    |100.    |0.100E+07|0.150E-04|-0.100E-100|nan|-inf|"},
		{`%.3G,E`, "1P", "0.0    |-0.0    |0.10    |-0.25    |2.5    |1.00E+02|1.00E+06|1.50E-05|-1.00E-101|nan|-inf|"},
	} {
		got := printed(t, floats(c.format, 1, values...), c.style)
		if got = strings.ReplaceAll(got, "\n", "|"); got != c.want {
			t.Errorf("%s %s:\n got %q\nwant %q", c.format, c.style, got, c.want)
		}
	}
}

func TestGoldenGaps(t *testing.T) {
	for _, c := range []struct{ format, style, want string }{
		{`%d _1%d`, "", "10 2\n-3 400\n55555 -6\n"},
		{`>4%d _1>4%d`, "", "  10   2\n  -3 400\n55555  -6\n"},
		{`%d _1<4%d <4$`, "", "10  2   \n-3  400 \n55555 -6  \n"},
		{`%d _1=7%d`, "", "10    2\n-3  400\n55555 -6\n"},
		{`sep="\t" %d "\t"%d`, "", "10\t2\n-3\t400\n55555\t-6\n"},
		{`"("%d ", "%d ")"$`, "", "(10, 2)\n(-3, 400)\n(55555, -6)\n"},
		{`%d "  ; "_2<6%d`, "", "10  ; 2\n-3  ; 400\n55555; -6\n"},
		{`%d "  ; "_2<6%d`, "pad-right", "10  ; 2\n-3  ; 400\n55555 ;-6\n"},
		{`%d "  ;  "_1<5>4%d`, "", "10  ;2\n-3  ;400\n55555; -6\n"},
		{`%d "  ;  "_1<5>4%d`, "pad-overflow", "10  ;2\n-3  ;400\n55555; -6\n"},
		{`%d _1%d`, "space0,space1", " 10  2\n-3  400\n 55555 -6\n"},
	} {
		if got := printed(t, floats(c.format, 2, 10, 2, -3, 400, 55555, -6), c.style); got != c.want {
			t.Errorf("%s %s:\n got %q\nwant %q", c.format, c.style, got, c.want)
		}
	}
}

func TestGoldenLines(t *testing.T) {
	for _, c := range []struct{ format, style, want string }{
		{`%d`, "", "é\nb\n1 # c\n\n2\nend\n"},
		{`crlf unterminated %d ", "$`, "", "é\r\nb\r\n1, # c\r\n\r\n2, \r\nend"},
		{`cr bom %d`, "", "\ufeffé\rb\r1 # c\r\r2\rend\r"},
		{`latin1 %d`, "", "\xe9\nb\n1 # c\n\n2\nend\n"},
		{`utf16le %d`, "", "\xff\xfe\xe9\x00\n\x00b\x00\n\x001\x00 \x00#\x00 \x00c\x00\n\x00\n\x002\x00\n\x00e\x00n\x00d\x00\n\x00"},
		{`utf16be crlf %d`, "", "\xfe\xff\x00\xe9\x00\r\x00\n\x00b\x00\r\x00\n\x001\x00 \x00#\x00 \x00c\x00\r\x00\n\x00\r\x00\n\x002\x00\r\x00\n\x00e\x00n\x00d\x00\r\x00\n"},
		{`empty-header empty-footer %d`, "", "\n1\n2\n\n"},
	} {
		table := floats(c.format, 1, 1, 2)
		if !strings.Contains(c.format, "empty") {
			table.Header = "é\nb"
			table.Footer = "end"
			table.Notes = []parse.Note{{Row: 0, Trailing: true, Text: " # c"}, {Row: 1, Text: ""}}
		}
		if got := printed(t, table, c.style); got != c.want {
			t.Errorf("%s:\n got %q\nwant %q", c.format, got, c.want)
		}
	}
}

func TestGoldenTexts(t *testing.T) {
	for _, c := range []struct{ format, style, want string }{
		{`%s`, "", "a\n\"a b\"\na,b\n\"\"\"q\"\"\"\n\n"},
		{`sep="," %s`, "", "a\na b\n\"a,b\"\n\"\"\"q\"\"\"\n\n"},
		{`"\""%s "\""$`, "", "\"a\"\n\"a b\"\n\"a,b\"\n\"\"\"q\"\"\"\n\"\"\n"},
	} {
		table := &parse.Table{
			Format: c.format, Cols: 1, Kind: parse.Records,
			Fields: []parse.Field{{Name: "f0", Kind: parse.Text, Size: 3}},
			Data:   []byte("a\x00\x00" + "a b" + "a,b" + `"q"` + "\x00\x00\x00"),
		}
		if got := printed(t, table, c.style); got != c.want {
			t.Errorf("%s:\n got %q\nwant %q", c.format, got, c.want)
		}
	}
}

func TestKindsPrintAlike(t *testing.T) {
	values := []int64{0, 7, -120, 1e15, -(1 << 62), 1<<53 + 2}
	for _, format := range []string{"%d", ">22%05d,plus", "%.2f", "%f,zeros", "%.6g", "%.18e", ">15%.7G,E"} {
		asFloats := floats(format, 1)
		asIntegers := &parse.Table{Format: format, Cols: 1, Kind: parse.Int64}
		for _, n := range values {
			asFloats.Data = binary.LittleEndian.AppendUint64(asFloats.Data, math.Float64bits(float64(n)))
			asIntegers.Data = binary.LittleEndian.AppendUint64(asIntegers.Data, uint64(n))
		}
		if a, b := printed(t, asFloats, ""), printed(t, asIntegers, ""); a != b {
			t.Errorf("%s: floats give %q, integers %q", format, a, b)
		}
	}
}

func BenchmarkPrint(b *testing.B) {
	for _, style := range workload.Styles {
		b.Run(style, func(b *testing.B) {
			table, err := new(parse.Parser).Parse(workload.Text(style, 1, 1024))
			if err != nil {
				b.Fatal(err)
			}
			var p Printer
			rows := func(emit func([]byte) error) error { return emit(table.Data) }
			for b.Loop() {
				if err := p.Print(io.Discard, table, rows, Style{}); err != nil {
					b.Fatal(err)
				}
			}
			b.ReportMetric(float64(b.Elapsed())/float64(b.N*table.Rows*table.Cols), "ns/value")
		})
	}
}
