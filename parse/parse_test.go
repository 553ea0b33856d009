package parse

import (
	"bytes"
	"encoding/binary"
	"errors"
	"fmt"
	"io"
	"math"
	"runtime"
	"runtime/debug"
	"slices"
	"strconv"
	"strings"
	"testing"
	"testing/iotest"

	"github.com/google/go-cmp/cmp"

	"github.com/collecth5/collect-h5/bench/workload"
	"github.com/collecth5/collect-h5/parse/internal/profile"
	"github.com/collecth5/collect-h5/parse/internal/split"
	"github.com/collecth5/collect-h5/parse/internal/vector"
)

// Shared, so that whatever one text leaves behind shows in the next.
var vectorParser, plainParser, streamParser = Parser{}, Parser{pass: pass{plainOnly: true}}, Parser{}

// slowerParsers have the kernels that this processor would not choose.
var slowerParsers = func() (parsers []*Parser) {
	levels := vector.Levels()
	for _, level := range levels[:len(levels)-1] {
		parsers = append(parsers, parserAt(level))
	}
	return parsers
}()

func parserAt(level vector.Level) *Parser {
	return &Parser{pass: pass{vector: vector.Reader{Level: level}}}
}

// The race detector makes these tests ten times slower, and has no goroutines to watch.
var racing = func() bool {
	info, ok := debug.ReadBuildInfo()
	return ok && slices.Contains(info.Settings, debug.BuildSetting{Key: "-race", Value: "true"})
}()

func trials(n uint64) uint64 {
	if racing {
		return n / 10
	}
	return n
}

// PrintBack returns the canonical printing of a table. Package render imports
// this one, so the external test package sets it.
var PrintBack func(testing.TB, *Table) []byte

// blocksAllWays parses text with each set of kernels, without any, and as a
// stream, and fails the test unless all agree. If they claim that a table prints
// back, it must.
func blocksAllWays(t testing.TB, text []byte, o Options) ([]Block, error) {
	t.Helper()
	vectorParser.Options, plainParser.Options, streamParser.Options = o, o, o
	before := bytes.Clone(text)
	blocks, err := vectorParser.ParseAll(text[:len(text):len(text)])
	if !bytes.Equal(text, before) {
		t.Fatal("ParseAll changed its text")
	}
	check := func(way string, others []Block, otherErr error) {
		t.Helper()
		if !cmp.Equal(err, otherErr) || len(blocks) != len(others) {
			t.Fatalf("ParseAll gives %d blocks and %v, %s %d and %v, for %.300q", len(blocks), err, way, len(others), otherErr, text)
		}
		for i, block := range blocks {
			a, b := *block.Table, *others[i].Table
			a.Data, b.Data = nil, nil
			if fmt.Sprintf("%#v", a) != fmt.Sprintf("%#v", b) || !bytes.Equal(block.Data, others[i].Data) || block.Offset != others[i].Offset {
				t.Fatalf("ParseAll and %s differ for %.300q:\n%s", way, text, cmp.Diff(block.Table, others[i].Table))
			}
		}
	}
	others, otherErr := plainParser.ParseAll(text)
	check("the plain path", others, otherErr)
	for _, p := range slowerParsers {
		p.Options = o
		others, otherErr = p.ParseAll(text)
		check(fmt.Sprint("level ", p.pass.vector.Level), others, otherErr)
	}
	others, otherErr = parseStream(&streamParser, text)
	check("ScanAll and RowsAll", others, otherErr)
	for i, b := range blocks {
		if b.Reprints || b.Style != "" {
			checkPrintsBack(t, b.Table, textOf(blocks, i, text))
		}
	}
	return blocks, err
}

// textOf returns the part of text that block i covers.
func textOf(blocks []Block, i int, text []byte) []byte {
	if i+1 < len(blocks) {
		text = text[:blocks[i+1].Offset]
	}
	return text[blocks[i].Offset:]
}

func checkPrintsBack(t testing.TB, table *Table, text []byte) {
	t.Helper()
	if printed := PrintBack(t, table); !bytes.Equal(printed, text) {
		same := 0
		for same < min(len(text), len(printed)) && text[same] == printed[same] {
			same++
		}
		from := max(same-60, 0)
		t.Fatalf("%.300q is said to print back as %s, but\n%.120q gives\n%.120q", text, table.Format, text[from:], printed[from:])
	}
}

// parseAllWays is blocksAllWays for a text that is expected to hold one table.
func parseAllWays(t testing.TB, text []byte, o Options) (*Table, error) {
	t.Helper()
	blocks, err := blocksAllWays(t, text, o)
	if err != nil {
		return nil, err
	}
	if len(blocks) != 1 {
		t.Fatalf("%.900q is read as the tables %s", text, outlineOf(blocks))
	}
	return blocks[0].Table, nil
}

func parseStream(p *Parser, text []byte) ([]Block, error) {
	blocks, err := p.ScanAll(func() (io.Reader, error) { return iotest.HalfReader(bytes.NewReader(text)), nil })
	if err != nil {
		return nil, err
	}
	return blocks, p.RowsAll(iotest.DataErrReader(bytes.NewReader(text)), blocks, func(i int, rows []byte) error {
		if len(rows)%blocks[i].RowSize() != 0 {
			return errors.New("a piece is not whole rows")
		}
		blocks[i].Data = append(blocks[i].Data, rows...)
		return nil
	})
}

func opener(text string) func() (io.Reader, error) {
	return func() (io.Reader, error) { return strings.NewReader(text), nil }
}

func mustParse(t testing.TB, text string, o Options) *Table {
	t.Helper()
	table, err := parseAllWays(t, []byte(text), o)
	if err != nil {
		t.Fatalf("%.300q: %v", text, err)
	}
	return table
}

// cells returns the rows of t, each value in its shortest spelling.
func cells(t *Table) (rows [][]string) {
	for data := t.Data; len(data) > 0; {
		row := make([]string, t.Cols)
		for c := range row {
			f := t.field(c)
			switch f.Kind {
			case Text:
				row[c] = strconv.Quote(string(bytes.TrimRight(data[:f.Size], "\x00")))
			case Int64:
				row[c] = fmt.Sprint(int64(binary.LittleEndian.Uint64(data)))
			case Complex128:
				parts := view[float64](bytes.Clone(data[:f.Size]))
				row[c] = fmt.Sprint(complex(parts[0], parts[1]))
			case Uint64:
				row[c] = fmt.Sprint(binary.LittleEndian.Uint64(data))
			default:
				row[c] = fmt.Sprint(math.Float64frombits(binary.LittleEndian.Uint64(data)))
			}
			data = data[f.Size:]
		}
		rows = append(rows, row)
	}
	return rows
}

// summary returns the type and values of t, such as "int64 [[1 2] [3 4]]".
func summary(t *Table) string { return fmt.Sprint(t.Kind, " ", cells(t)) }

func TestWorkloads(t *testing.T) {
	for _, style := range workload.Styles {
		// Long enough for a stream to be read in several pieces.
		text := workload.Text(style, 7, 12_000)
		table := mustParse(t, string(text), Options{Float: true})
		m, ok := table.Dense()
		if !ok || table.Rows != 12_000 || table.Cols != 6 || table.Integral != (style == "integer") || len(table.Warnings) > 0 {
			t.Fatalf("%s: %d×%d %v, integral %v, %v", style, table.Rows, table.Cols, table.Kind, table.Integral, table.Warnings)
		}
		for i, field := range strings.Fields(strings.ReplaceAll(string(text), ",", " ")) {
			if want, _ := strconv.ParseFloat(field, 64); math.Float64bits(m.At(i/6, i%6)) != math.Float64bits(want) {
				t.Fatalf("%s: %s is read as %v", style, field, m.At(i/6, i%6))
			}
		}
	}
}

func TestNoAllocation(t *testing.T) {
	texts := map[string][]byte{
		"header and notes": []byte("title\n# t x (m)\n1 nan # one\n\n3 4.5\n# end"),
		"records":          []byte("name,n\n\"a b\",1\nc,2\nd,3\n"),
		"long numbers":     []byte("1.00000000000000000000000000000000000001 1e-320\n"),
	}
	for _, style := range workload.Styles {
		texts[style] = workload.Text(style, 1, 200)
	}
	for name, text := range texts {
		var p Parser
		if n := testing.AllocsPerRun(5, func() {
			if _, err := p.Parse(text); err != nil {
				t.Fatal(err)
			}
		}); n != 0 {
			t.Errorf("%s: %v allocations per file", name, n)
		}
	}
}

func TestStringsOutliveTheNextCall(t *testing.T) {
	var p Parser
	text := []byte("# a b\n1 2 # x\n3 4\n# end\n")
	table, err := p.Parse(text)
	if err != nil {
		t.Fatal(err)
	}
	kept := []string{table.Header, table.Columns[1], table.Notes[0].Text, table.Footer, table.Format}
	copy(text, "# c d\n1,2 # y\n3,4\n# fin\n")
	if _, err := p.Parse(text); err != nil {
		t.Fatal(err)
	}
	if diff := cmp.Diff([]string{"# a b", "b", " # x", "# end", "%d _1%d"}, kept); diff != "" {
		t.Error(diff)
	}
}

func TestDense(t *testing.T) {
	table := mustParse(t, "1.5 2\n3 4\n", Options{})
	m, _ := table.Dense()
	if m.Set(0, 1, 7); summary(table) != "float64 [[1.5 7] [3 4]]" {
		t.Errorf("the matrix does not share the table's data: %s", summary(table))
	}
	if m, ok := mustParse(t, "-1 2\n", Options{}).Dense(); !ok || m.At(0, 0) != -1 || m.At(0, 1) != 2 {
		t.Errorf("integers give %v", m)
	}
	for _, text := range []string{"-9007199254740993\n", "a,1\nb,2\n"} {
		if _, ok := mustParse(t, text, Options{}).Dense(); ok {
			t.Errorf("%q gives a matrix", text)
		}
	}
}

func TestFractionInTheLastRow(t *testing.T) {
	table := mustParse(t, strings.Repeat("1 -0\n", 100_000)+"2 0.5\n", Options{})
	if rows := cells(table); table.Kind != Float64 || rows[0][1] != "-0" || rows[100_000][1] != "0.5" {
		t.Errorf("%v, from %v to %v", table.Kind, rows[0], rows[len(rows)-1])
	}
}

func TestRowsNoticesAChangedText(t *testing.T) {
	rows := strings.Repeat("1 2\n", 100)
	for _, c := range []struct{ first, second string }{
		{rows, rows + rows},
		{rows + rows, rows},
		{rows + "3 4\n" + rows, rows + "3 4.5\n" + rows},
		{rows, strings.Repeat("1 2 3\n", 100)},
		{"1.5\n", "9007199254740993\n"},
		{"a,1\nb,2\n", "a,1\nlong,2\n"},
		{"a,1\nb,2\n", "1,a\n2,b\n"},
	} {
		var p Parser
		blocks, err := p.ScanAll(opener(c.first))
		if err != nil {
			t.Fatal(err)
		}
		err = p.RowsAll(strings.NewReader(c.second), blocks, func(int, []byte) error { return nil })
		if err == nil || !strings.Contains(err.Error(), "changed") {
			t.Errorf("%.20q, then %.20q: %v", c.first, c.second, err)
		}
	}
}

func TestErrorsPassThrough(t *testing.T) {
	var p Parser
	for _, rows := range []int{0, 3, 100_000} {
		// What a gzip stream that is cut short gives must not pass for the end.
		r := io.MultiReader(strings.NewReader(strings.Repeat("1 2\n", rows)), iotest.ErrReader(io.ErrUnexpectedEOF))
		if _, err := p.ScanAll(func() (io.Reader, error) { return r, nil }); !errors.Is(err, io.ErrUnexpectedEOF) {
			t.Errorf("after %d rows: %v", rows, err)
		}
	}
	blocks, _ := p.ScanAll(opener("1 2\n"))
	if err := p.RowsAll(strings.NewReader("1 2\n"), blocks, func(int, []byte) error { return io.ErrShortWrite }); !errors.Is(err, io.ErrShortWrite) {
		t.Errorf("emit's error became %v", err)
	}
}

// endless repeats a text for ever, and counts what was read.
type endless struct {
	text string
	read int
}

func (e *endless) Read(b []byte) (int, error) {
	for n := 0; n < len(b); {
		n += copy(b[n:], e.text[(e.read+n)%len(e.text):])
	}
	e.read += len(b)
	return len(b), nil
}

func TestLimits(t *testing.T) {
	if racing {
		t.Skip("too slow under the race detector")
	}
	line := strings.Repeat("words ", 200) + "\n"
	for _, c := range []struct{ start, repeated, want string }{
		{"", strings.Repeat("1", 999), "line is longer than the limit"},
		{"", strings.Repeat("\x00", 999), "NUL"},
		{"", line, "text outside the table"},
		{"", "#" + line, "text outside the table"},
		{strings.Repeat("1 2\n", 10), "\n", "text outside the table"},
		{strings.Repeat("1 2\n", 10), line, "text outside the table"},
		{strings.Repeat("1 ", split.MaxColumns+1) + "\n", "#" + line, "limit of 1048576 columns"},
		{"", "999*2\n", "repeat count beyond the limit"},
		{"a,1\nb,2\n" + strings.Repeat("c", profile.MaxText+1) + ",3\n", "d,4\n", "text field is longer"},
	} {
		var rest *endless
		_, err := new(Parser).ScanAll(func() (io.Reader, error) {
			rest = &endless{text: c.repeated}
			return io.MultiReader(strings.NewReader(c.start), rest), nil
		})
		if err == nil || !strings.Contains(err.Error(), c.want) || rest.read > 40<<20 {
			t.Errorf("%.20q and %.20q for ever: %v after %d bytes", c.start, c.repeated, err, rest.read)
		}
	}
	blown := strings.Repeat("x", profile.MaxText) + ",1\n" + strings.Repeat("y,2\n", 1000)
	if _, err := parseAllWays(t, []byte(blown), Options{}); err == nil || !strings.Contains(err.Error(), "times as large") {
		t.Errorf("one long text among short ones: %v", err)
	}
}

func TestLargeButAllowed(t *testing.T) {
	header := strings.Repeat("# "+strings.Repeat("long ", 200)+"\n", 1000)
	var row strings.Builder
	for i := range 20_000 {
		fmt.Fprint(&row, float64(i)/8, " ")
	}
	table := mustParse(t, header+row.String()+"\n"+row.String()+"\n"+header, Options{})
	if table.Header+"\n" != header || table.Footer != table.Header || table.Cols != 20_000 || len(table.Format) > profile.MaxFormat {
		t.Errorf("header %d, footer %d, %d columns, format %d", len(table.Header), len(table.Footer), table.Cols, len(table.Format))
	}
}

func TestScanStaysSmall(t *testing.T) {
	var p Parser
	var before, after runtime.MemStats
	runtime.ReadMemStats(&before)
	blocks, err := p.ScanAll(func() (io.Reader, error) {
		return io.LimitReader(&endless{text: strings.Repeat("1.25 2.50 3.750\n", 64)}, 8<<20), nil
	})
	runtime.ReadMemStats(&after)
	if err != nil || blocks[0].Rows != 8<<20/16 {
		t.Fatal(blocks, err)
	}
	if held := after.TotalAlloc - before.TotalAlloc; held > 2<<20 {
		t.Errorf("%d bytes were allocated", held)
	}
}

func TestValidate(t *testing.T) {
	for flag, bad := range map[string][]Options{
		"--delimiter": {{Delimiter: "ab"}, {Delimiter: "1"}, {Delimiter: "."}, {Delimiter: "\n"}, {Delimiter: ",", Decimal: ','}},
		"--decimal":   {{Decimal: ';'}},
		"--skip-rows": {{SkipRows: -1}},
		"--widths":    {{Widths: []int{3, 0}}, {Widths: []int{3}, Delimiter: ","}},
		"--comments":  {{Comments: []string{""}}, {Comments: []string{"1"}}, {Comments: []string{";"}, Delimiter: ";"}},
		"--missing":   {{Missing: []string{"a\nb"}}},
	} {
		for _, o := range bad {
			if err := o.Validate(); err == nil || !strings.Contains(err.Error(), flag) {
				t.Errorf("%+v: %v", o, err)
			}
		}
	}
}
