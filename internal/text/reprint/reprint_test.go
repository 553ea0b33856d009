package reprint

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"math"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/zeebo/xxh3"

	"github.com/collecth5/collect-h5/bench/workload"
	"github.com/collecth5/collect-h5/internal/testenv"
	"github.com/collecth5/collect-h5/internal/text/difference"
	"github.com/collecth5/collect-h5/internal/text/render"
	"github.com/collecth5/collect-h5/internal/value/precision"
	"github.com/collecth5/collect-h5/parse"
)

func mustParse(t *testing.T, text string, o parse.Options) *parse.Table {
	t.Helper()
	table, err := (&parse.Parser{Options: o}).Parse([]byte(text))
	if err != nil {
		t.Fatalf("%.300q: %v", text, err)
	}
	return table
}

func rowsOf(table *parse.Table) render.Rows {
	return func(emit func([]byte) error) error {
		for piece := range slices.Chunk(table.Data, 7*table.RowSize()) {
			if err := emit(piece); err != nil {
				return err
			}
		}
		return nil
	}
}

// All tests share these, so that state left over from one table would show.
var (
	recorder Recorder
	restorer Restorer
)

func write(t *testing.T, table *parse.Table, original Original) (string, bool) {
	t.Helper()
	var out strings.Builder
	exact, err := restorer.Write(&out, table, rowsOf(table), original)
	if err != nil {
		t.Fatal(err)
	}
	return out.String(), exact
}

// record returns the difference, after checking that text comes back with it.
func record(t *testing.T, table *parse.Table, text string) string {
	t.Helper()
	recorder.Begin(strings.NewReader(text), table)
	if err := rowsOf(table)(recorder.Rows); err != nil {
		t.Fatal(err)
	}
	line, err := recorder.Finish()
	if err != nil {
		t.Fatal(err)
	}
	original := originalOf(text)
	original.Difference = line
	if got, exact := write(t, table, original); !exact || got != text {
		t.Errorf("with the difference %.80s, %.200q comes back as %.200q", line, text, got)
	}
	return line
}

func originalOf(text string) Original {
	return Original{Size: int64(len(text)), XXH3: xxh3.HashString(text)}
}

// roundTrip checks the plain form of text, and that it comes back with its
// difference. It reports whether it also comes back without one.
func roundTrip(t *testing.T, text string, o parse.Options) bool {
	t.Helper()
	table := mustParse(t, text, o)
	plain, exact := write(t, table, Original{})
	again := mustParse(t, plain, parse.Options{Float: o.Float})
	again.Format, again.Warnings = table.Format, table.Warnings
	again.Reprints, again.Style = table.Reprints, table.Style
	if exact || !bytes.Equal(table.Data, again.Data) || fmt.Sprint(table) != fmt.Sprint(again) {
		t.Errorf("the plain form of %.200q differs:\n%.2000s", text, cmp.Diff(table, again))
	}
	got, exact := write(t, table, originalOf(text))
	if exact && got != text || !exact && got != plain {
		t.Errorf("%.200q comes back as %.200q, exact: %v", text, got, exact)
	}
	if line := record(t, table, text); exact == strings.Contains(line, difference.Tag) {
		t.Errorf("%.200q has the difference %.80q, and some style prints it: %v", text, line, exact)
	}
	return exact
}

func checkExact(t *testing.T, name, text string, o parse.Options) {
	t.Helper()
	if !roundTrip(t, text, o) {
		t.Errorf("%s needs edits beyond the format %s:\n%.400s", name, mustParse(t, text, o).Format, text)
	}
}

func TestWorkloads(t *testing.T) {
	for _, style := range workload.Styles {
		text := string(workload.Text(style, 1, 1024))
		checkExact(t, style, text, parse.Options{})
		checkExact(t, style, text, parse.Options{Float: true})

		table := mustParse(t, text, parse.Options{})
		precision.Text(table, table.Data)
		if got, exact := write(t, table, originalOf(text)); !exact || got != text {
			t.Errorf("%s does not come back after rounding to its precision", style)
		}
	}
}

func TestDialects(t *testing.T) {
	for _, text := range []string{
		"\n1 2\n\n",
		"title\r\n# x y\r\n1 2  # one\r\n \r\n% two\r\n3 4\r\n\r\n# end",
		"1,2,\r3,4, # c\r",
		"\ufeffa;b\n1,5;2\n3,25;\n",
		"# 20 \xb0C\n1 2\n",
		"\xff\xfe#\x00\xe9\x00\n\x001\x00\n\x00",
		"\xfe\xff\x001\x00\n",
		"0\t((1.5 2.5) (3.5 4.5))\n1\t((-1.5 2.5) (3.5 -4.5))\n",
		" 1.0E+00-2.0E+00\n-1.0E+00 2.0-101\n",
		"\"\",\"x\"\n\"a \"\"b\"\"\",1e-04\n\"c\",NA\n\"# d\",100\n",
		"3,c,4\n5,\"a,b\",6\n",
		"0.1 1e-05 1.0\n0.30000000000000004 1e+16 100000.0\n2.0 0.001 1234567890123456.0\n",
		"0.0001\t1.0e-5\n100000.0\t1.0e6\n0.30000000000000004\t2.5e10\n1.234567e6\t0.5\n",
		"nan -nan Infinity -Infinity\n1.5 2.5 3.5 4.5\n",
		"18446744073709551615 -9223372036854775808 1.5\n",
	} {
		checkExact(t, "a dialect", text, parse.Options{})
	}
	checkExact(t, "fixed widths", "156.9411509.910\n  1.000********\n", parse.Options{Widths: []int{7, 8}, Missing: []string{"*"}})
}

func TestIrregularTextKeepsItsValues(t *testing.T) {
	for _, text := range []string{
		"# by hand\n1.50 2\n  3   4.0e0 # note\n\n5 .6\ndone\n",
		"1.0 2.00\n3.00 4.0\n",
		"1 2\n3 4\r\n",
		"\"1 x\" 2 3\n  b 3 4\n\"\" 4 5\n",
	} {
		if roundTrip(t, text, parse.Options{}) {
			t.Errorf("%q was meant to be irregular", text)
		}
	}
}

func TestDifferences(t *testing.T) {
	for text, want := range map[string]string{
		"1.5 2\n2.5 3\n":                                          "",
		"0.1 1.0\n0.30000000000000004 2.25\n":                     "style=python",
		"0.1 1.0\n0.30000000000000004  2.25\n0.7 1.5\n":           "style=python edits1=",
		"1700000000.123456789 1\n1700000000.123456790 2\n":        "edits1=",
		"0011 0.5\n011 0.25\n11 0.125\n":                          "edits1=",
		"site,code,q\n\"007\",\"2E3\",0.5\n\"010\",\"1D2\",0.7\n": "edits1=",
		"1.100000000000000000e+00\n":                              "edits1=",
	} {
		got := record(t, mustParse(t, text, parse.Options{}), text)
		if before, _, found := strings.Cut(got, difference.Tag); found {
			got = before + difference.Tag
		}
		if got != want {
			t.Errorf("%q: got %q, want %q", text, got, want)
		}
	}
}

func TestTableLongerThanItsSample(t *testing.T) {
	var text strings.Builder
	for i := range 20000 {
		fmt.Fprintf(&text, "%d.0 %v\n", i, math.Sqrt(float64(i))+0.1)
	}
	if got := record(t, mustParse(t, text.String(), parse.Options{}), text.String()); got != "style=python" {
		t.Errorf("got %.80q", got)
	}
	text.WriteString("1.00  2\n")
	if got := record(t, mustParse(t, text.String(), parse.Options{}), text.String()); len(got) > 150 {
		t.Errorf("one odd line takes %d bytes", len(got))
	}
}

func TestDamagedDifference(t *testing.T) {
	const text = "0.1 1.0\n0.30000000000000004  2.25\n0.7 1.5\n"
	table := mustParse(t, text, parse.Options{})
	line := record(t, table, text)
	original := originalOf(text)
	for _, original.Difference = range []string{line[:len(line)-6], "style=julia", "style=cobol", "edits2=AAAA", line[len("style=python "):]} {
		if err := restorer.Check(table, rowsOf(table), original); !errors.Is(err, ErrMismatch) {
			t.Errorf("%q: got %v", original.Difference, err)
		}
		if got, exact := write(t, table, original); exact || got != "0.1 1.0\n0.30000000000000004 2.25\n0.7 1.5\n" {
			t.Errorf("%q: got %q", original.Difference, got)
		}
	}
}

func TestTableOfAnotherProgram(t *testing.T) {
	table := mustParse(t, "1 2.5\n-0 1e300\n", parse.Options{})
	for _, table.Format = range []string{"", "from a later version", "3*%d"} {
		if got, exact := write(t, table, Original{Size: 1, XXH3: 1}); exact || got != "1.0 2.5\n-0.0 1e+300\n" {
			t.Errorf("format %q: got %q", table.Format, got)
		}
	}
}

func TestErrorsPassThrough(t *testing.T) {
	table := mustParse(t, "1\n", parse.Options{})
	_, err := restorer.Write(io.Discard, table, func(func([]byte) error) error { return os.ErrClosed }, originalOf("1\n"))
	if !errors.Is(err, os.ErrClosed) {
		t.Errorf("got %v", err)
	}
}

// Each program below prints this many tables, one after the other.
const tables, rows = 150, 25

func checkTables(t *testing.T, output string, formats []string) {
	t.Helper()
	lines := slices.Collect(strings.Lines(output))
	if len(lines) != len(formats)*rows {
		t.Fatalf("got %d lines, want %d", len(lines), len(formats)*rows)
	}
	for i, format := range formats {
		checkExact(t, format, strings.Join(lines[i*rows:][:rows], ""), parse.Options{Float: true})
	}
}

func pick[T any](r *rand.Rand, choices ...T) T { return choices[r.IntN(len(choices))] }

// randomColumn returns values of one sign or both, within some powers of ten.
func randomColumn(r *rand.Rand, lowest, highest int) []float64 {
	low := lowest + r.IntN(highest-lowest)
	span, signed := 1+r.IntN(highest-low), r.IntN(3) > 0
	column := make([]float64, rows)
	for i := range column {
		if column[i] = (1 + 9*r.Float64()) * math.Pow10(low+r.IntN(span)); signed && r.IntN(2) == 0 {
			column[i] *= -1
		}
	}
	if r.IntN(3) == 0 {
		column[0] = 0
	}
	return column
}

func TestPrintf(t *testing.T) {
	r := rand.New(rand.NewPCG(1, 1))
	var formats []string
	var awk, shell strings.Builder
	for range tables {
		var fields []string
		var columns [][]float64
		for range 3 {
			fields = append(fields, pick(r, "%.18e", "%+15.7E", "%g", "%.6f", "%.17g", "%6d", "%d", "%8.3f", "%12.5g", "%G", "%#.8g",
				"%.0f", "%#.0f", "%.0e", "%06d", "%010.3f", "%+.2f", "%.25e", "%-14.6g", "%-8d", "% .4e", "%.3g"))
			columns = append(columns, randomColumn(r, -7, 9))
		}
		format := pick(r, "", "", " ") + strings.Join(fields, pick(r, " ", " ", "  ", `\t`, ",", ", ", " ; ")) + pick(r, "", "", " ") + `\n`
		if r.IntN(10) == 0 {
			format = `% .3f % g % d\n`
			fields[2] = "% d"
		}
		formats = append(formats, format)
		for row := range rows {
			var values []string
			for c, column := range columns {
				x := column[row]
				if strings.HasSuffix(fields[c], "d") {
					x = float64(int64(x))
				}
				values = append(values, strconv.FormatFloat(x, 'f', -1, 64))
			}
			fmt.Fprintf(&awk, "printf \"%s\", %s\n", format, strings.Join(values, ", "))
			// The shell's printf reads long doubles; in hexadecimal they are these doubles.
			for c := range values {
				if !strings.HasSuffix(fields[c], "d") {
					values[c] = strconv.FormatFloat(columns[c][row], 'x', -1, 64)
				}
			}
			fmt.Fprintf(&shell, "printf '%s' %s\n", format, strings.Join(values, " "))
		}
	}
	for program, script := range map[string]string{"awk": "BEGIN {\n" + awk.String() + "}\n", "bash": shell.String()} {
		t.Run(program, func(t *testing.T) {
			dir := writeFile(t, "script", script)
			arguments := map[string][]string{"awk": {"-f", "script"}, "bash": {"script"}}
			t.Setenv("LC_ALL", "C")
			checkTables(t, testenv.Run(t, dir, program, arguments[program]...), formats)
		})
	}
}

func writeFile(t *testing.T, name, text string) (dir string) {
	dir = t.TempDir()
	if err := os.WriteFile(filepath.Join(dir, name), []byte(text), 0o600); err != nil {
		t.Fatal(err)
	}
	return dir
}

func TestFortran(t *testing.T) {
	// Reads a format and rows of three values, and prints the one with the other.
	const program = `
real(8) :: x(3)
character(80) :: form
do
  read (*, '(A)', end=9) form
  do i = 1, 25
    read (*, *) x
    if (form == '*') then
      print *, x
    else if (form == '*4') then
      print *, real(x, 4)
    else if (form(2:2) == 'I') then
      print form, int(x(1)), x(2:)
    else
      print form, x
    end if
  end do
end do
9 end
`
	r := rand.New(rand.NewPCG(2, 2))
	var formats []string
	var input strings.Builder
	for range tables {
		format := pick(r, "*", "*4", "(3E15.7)", "(3ES15.7)", "(3D24.16)", "(1P3E12.4)", "(3E16.7E3)", "(3G15.7)", "(1P3G15.6)",
			"(3F20.6)", "(3(F0.3,1X))", "(I12,2E14.6)", "(I0,2(1X,ES11.4))", "(3(1X,E10.4))", "(SP,3ES13.4)", "(F18.2,G14.5,D12.3)",
			"(2(ES12.4,','),F16.0)", "(3(G0,1X))", "(3ES11.4)")
		formats = append(formats, format)
		low, high := -7, 9
		if strings.HasPrefix(format, "(3E") && r.IntN(2) == 0 {
			low, high = -110, 110
		}
		x, y, z := randomColumn(r, low, high), randomColumn(r, low, high), randomColumn(r, low, high)
		fmt.Fprintln(&input, format)
		for i := range rows {
			fmt.Fprintln(&input, x[i], y[i], z[i])
		}
	}
	dir := writeFile(t, "print.f90", program)
	testenv.Run(t, dir, "gfortran", "print.f90")
	data := filepath.Join(writeFile(t, "input", input.String()), "input")
	checkTables(t, testenv.Run(t, dir, "sh", "-c", `./a.out <"$0"`, data), formats)
}

func TestCorpus(t *testing.T) {
	paths, _ := filepath.Glob("../../../../shared/corpus/files/*")
	if len(paths) == 0 {
		t.Skip("there is no corpus in ../shared/corpus")
	}
	collected, exact := 0, 0
	for _, path := range paths {
		text, err := os.ReadFile(path)
		if err != nil {
			t.Fatal(err)
		}
		if _, err := new(parse.Parser).Parse(text); err != nil {
			continue
		}
		if collected++; roundTrip(t, string(text), parse.Options{}) {
			exact++
		} else {
			t.Errorf("%s does not come back byte for byte", path)
		}
	}
	t.Logf("of %d files, %d are collected and %d come back byte for byte", len(paths), collected, exact)
}

// Whatever parses comes back with the same values, and no stored format can break printing.
func FuzzWrite(f *testing.F) {
	f.Add("# a b\n1.50 2 # c\n\n-3e-5 nan\n", `>9%.3G,E,x3 ","_1<4%05.2e,0P,no-zero`)
	f.Add("a,\"b c\",1\nd,,2\n", "utf16le %s 2*%g")
	f.Fuzz(func(t *testing.T, text, format string) {
		table, err := new(parse.Parser).Parse([]byte(text))
		if err != nil {
			return
		}
		got, exact := write(t, table, originalOf(text))
		if exact && got != text {
			t.Fatalf("got %q", got)
		}
		record(t, table, text)
		// A warning says that the reading was a close call, which new spacing may tip.
		if again, err := new(parse.Parser).Parse([]byte(got)); len(table.Warnings) == 0 && (err != nil || !bytes.Equal(again.Data, table.Data)) {
			t.Fatalf("%q reads differently: %v", got, err)
		}
		table.Format = format
		write(t, table, Original{Size: 1 << 16, XXH3: 1})
		precision.Text(table, table.Data)
	})
}
