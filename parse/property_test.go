package parse

import (
	"errors"
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"strconv"
	"strings"
	"testing"
	"unicode/utf8"

	"github.com/google/go-cmp/cmp"

	"github.com/collecth5/collect-h5/internal/text/textformat"
)

// A sample is a random table in a random dialect.
type sample struct {
	fields    [][]string // as printed
	want      [][]string // as cells returns them
	separator string
	lineEnd   string
	end       string // after the last field
	header    []string
	notes     map[int]string
}

func pick[T any](r *rand.Rand, choices ...T) T { return choices[r.IntN(len(choices))] }

func newSample(r *rand.Rand) *sample {
	s := &sample{
		separator: pick(r, " ", " ", "   ", "\t", ",", ", ", ";"),
		lineEnd:   pick(r, "\n", "\n", "\r\n", "\r"),
		header:    pick(r, nil, nil, []string{"# run 7", "#"}, []string{"Results of the day", ""}, []string{"% T = 0.5", "@ x"}),
		notes:     map[int]string{},
	}
	rows, cols := pick(r, 3, 5, 12, 40, 150), 2+r.IntN(pick(r, 3, 20))
	if r.IntN(5) == 0 {
		s.end = s.separator
	}
	comma := (s.separator == ";" || s.separator == "\t") && r.IntN(2) == 0
	gaps := pick(r, 0, 0, 20)
	formats := make([]string, cols)
	for c := range formats {
		formats[c] = pick(r, "%.18e", "%15.7E", "%g", "%.6f", "%.17g", "%.0f", "%+9.2f", "%-12.4e", "%08.2f", "%.3G", `"%g"`)
	}
	if cols > 2 && r.IntN(6) == 0 {
		formats[r.IntN(cols)] = "%s"
	}
	for row := range rows {
		fields, want := make([]string, cols), make([]string, cols)
		for c, format := range formats {
			switch {
			case format == "%s":
				fields[c] = pick(r, "up", "down", "x1", "Fe", "é")
				want[c] = strconv.Quote(fields[c])
			case gaps > 0 && row > 0 && c > 0 && r.IntN(gaps) == 0:
				fields[c], want[c] = pick(r, "nan", "NaN", "NA"), "NaN"
			default:
				fields[c] = fmt.Sprintf(format, 1+r.NormFloat64()*math.Pow10(r.IntN(12)-6))
				x, _ := strconv.ParseFloat(strings.Trim(fields[c], ` "`), 64)
				if want[c] = fmt.Sprint(x + 0); comma { // -0 is 0 among integers
					fields[c] = strings.Replace(fields[c], ".", ",", 1)
				}
			}
		}
		if s.fields, s.want = append(s.fields, fields), append(s.want, want); row > 0 && r.IntN(30) == 0 {
			s.notes[row] = pick(r, "", "  ", "# block", "! 1 2 3")
		}
	}
	return s
}

func (s *sample) text() string {
	lines := slices.Clone(s.header)
	for row, fields := range s.fields {
		if note, ok := s.notes[row]; ok {
			lines = append(lines, note)
		}
		lines = append(lines, strings.Join(fields, s.separator)+s.end)
	}
	return strings.Join(lines, s.lineEnd) + s.lineEnd
}

// values returns the cells of t, with numbers spelled alike whatever their type.
func values(t *Table) [][]string {
	rows := cells(t)
	for _, row := range rows {
		for c := range row {
			if x, err := strconv.ParseFloat(row[c], 64); err == nil {
				row[c] = fmt.Sprint(x + 0)
			}
		}
	}
	return rows
}

func TestRandomDialects(t *testing.T) {
	for seed := range trials(1000) {
		s := newSample(rand.New(rand.NewPCG(seed, 4)))
		table := mustParse(t, s.text(), Options{})
		if got := values(table); !slices.EqualFunc(s.want, got, slices.Equal) {
			t.Fatalf("seed %d, %.300q:\n%s", seed, s.text(), cmp.Diff(s.want, got))
		}
		if table.Header != strings.Join(s.header, "\n") || len(table.Notes) != len(s.notes) || table.Footer != "" {
			t.Fatalf("seed %d: header %q, notes %v, footer %q", seed, table.Header, table.Notes, table.Footer)
		}
	}
}

// A field that is dropped, doubled or garbled, or a text that is cut inside a
// line, always gets a message; and whatever is collected has its rows in place.
func TestDamageIsNeverSilent(t *testing.T) {
	for seed := range trials(3000) {
		r := rand.New(rand.NewPCG(seed, 5))
		s := newSample(r)
		row := pick(r, 0, len(s.fields)-1, r.IntN(len(s.fields)))
		c := r.IntN(len(s.fields[row]))
		field := strings.Trim(s.fields[row][c], ` "`)
		damage, text := pick(r, "drop", "double", "garble", "cut"), ""
		switch damage {
		case "drop":
			s.fields[row] = slices.Delete(s.fields[row], c, c+1)
		case "double":
			s.fields[row] = slices.Insert(s.fields[row], c, field)
		case "garble":
			if s.want[row][c][0] == '"' {
				continue // any text is as good as another
			}
			i := r.IntN(len(field) + 1)
			s.fields[row][c] = pick(r, field[:i]+pick(r, "x", "?", "\x00", "..", "--")+field[i:], "oops", "*****")
		}
		if text = s.text(); damage == "cut" {
			text = strings.TrimRight(text[:r.IntN(len(text))], "\r\n")
		}
		table, err := parseAllWays(t, []byte(text), Options{})
		if err != nil {
			continue
		}
		got, want := values(table), s.want
		if damage == "cut" { // the last value may have lost digits
			got = got[:len(got)-1]
			want = want[:len(got)]
		} else if len(got) == len(want) && table.Kind == Records { // the garbled field made its column text
			got, want = nil, nil
		} else {
			want = slices.Delete(want, row, row+1)
		}
		if len(table.Warnings) == 0 || !slices.EqualFunc(want, got, slices.Equal) {
			t.Errorf("seed %d, %s in row %d, field %d: %.200q is read with the warnings %v as\n%.200s", seed, damage, row, c, text, table.Warnings, summary(table))
		}
	}
}

var fuzzOptions = []Options{
	{}, {Float: true}, {Delimiter: "tab"}, {Delimiter: ","}, {Decimal: ','}, {SkipRows: 1}, {Widths: []int{4}},
	{Widths: []int{3, 5}}, {Missing: []string{"*", "-9"}}, {Comments: []string{"C", "--"}}, {Delimiter: "space", AcceptShort: true}, {Wrap: 2},
}

// FuzzParse holds the paths to one result, and that result to what Table promises.
func FuzzParse(f *testing.F) {
	for seed := range uint64(40) {
		text := newSample(rand.New(rand.NewPCG(seed, 6))).text()
		f.Add([]byte(text[:min(len(text), 400)]), uint8(seed), uint8(0))
	}
	for _, text := range []string{
		"1 2.5-101 3e5-4e5\n", "a,b\n\"x\"\"\",(1 2)\n", "\xff\xfe1\x00\n\x00", "1\t\t2,5\t\n", "18446744073709551615 -1 # c\n",
		"(1,2) 3 - 4i np.float64(5)\n", "2*1.5, 1*^2\n", "1\u00a02\n,\n", "a\t0\t\t!\r", "9010000000000001 0\n0.00000000000000 0\n",
		"1\n\xa0 \n,\xc2",
	} {
		f.Add([]byte(text), uint8(0), uint8(20))
	}
	for seed := range uint64(40) {
		text := newStructured(rand.New(rand.NewPCG(seed, 8))).text()
		f.Add([]byte(text[:min(len(text), 600)]), uint8(0), uint8(0))
	}
	for seed := range uint64(60) {
		text, _ := oddRows(rand.New(rand.NewPCG(seed, 15)))
		f.Add([]byte(text[:min(len(text), 600)]), uint8(0), uint8(1))
	}
	f.Fuzz(func(t *testing.T, text []byte, option, repeat uint8) {
		// Repeating makes short inputs long enough for the vector path.
		text = slices.Repeat(text, 1+int(repeat)%24)
		checkPromises(t, text, fuzzOptions[int(option)%len(fuzzOptions)])
	})
}

func TestALineOfNoBreakSpacesIsBlank(t *testing.T) {
	for _, line := range []string{"\u00a0", "\xa0 ", " \u00a0\u00a0# a note"} {
		text := []byte(line + "\n1 2\n" + line + "\n3 4\n" + line + "\n")
		checkPromises(t, text, Options{})
		if table, err := new(Parser).Parse(text); err != nil || table.Rows != 2 || len(table.Notes) != 1 {
			t.Errorf("%q gives %+v, %v", text, table, err)
		}
	}
}

// checkPromises reads any text, and checks what holds for every result.
func checkPromises(t *testing.T, text []byte, o Options) {
	blocks, err := blocksAllWays(t, text, o)
	var refusal *Error
	if errors.As(err, &refusal) {
		if strings.ContainsFunc(refusal.Reason, func(r rune) bool { return !strconv.IsPrint(r) }) {
			t.Fatalf("the reason %q is not safe to print", refusal.Reason)
		}
		return
	}
	if err != nil || len(blocks) == 0 {
		t.Fatalf("%d blocks, %v", len(blocks), err)
	}
	for i, b := range blocks {
		if b.Rows < 1 || b.Cols < 1 || len(b.Data) != b.Rows*b.RowSize() {
			t.Fatalf("%+v", b.Table)
		}
		format, err := textformat.Parse(b.Format, b.Cols)
		if err != nil {
			t.Fatal(err)
		}
		checkLines(t, textOf(blocks, i, text), b, format.Flags)
	}
}

// checkLines checks that every line of text is somewhere in table, as valid text.
func checkLines(t *testing.T, text []byte, table Block, flags textformat.Flags) {
	lines := table.Rows * max(table.wrap.lines, 1)
	count := func(kept string, present bool) {
		if !utf8.ValidString(kept) || strings.ContainsAny(kept, "\x00\r") {
			t.Fatalf("%q is kept", kept)
		}
		if present {
			lines += strings.Count(kept, "\n") + 1
		}
	}
	count(table.Header, table.Header != "" || flags&textformat.EmptyHeader != 0)
	count(table.Footer, table.Footer != "" || flags&textformat.EmptyFooter != 0)
	for _, note := range table.Notes {
		count(note.Text, !note.Trailing)
	}
	for _, name := range table.Columns {
		count(name, false)
	}
	want := strings.Count(strings.NewReplacer("\r\n", "\n", "\r", "\n").Replace(string(text)), "\n")
	if flags&textformat.Unterminated != 0 {
		want++
	}
	// A comment inside a wrapped row is kept as a line of its own.
	isOff := lines < want || lines > want && table.wrap.lines < 2
	if isOff && flags&(textformat.UTF16LE|textformat.UTF16BE) == 0 {
		t.Fatalf("%d lines of %d are accounted for", lines, want)
	}
}

// FuzzNumber holds a single literal to strconv.
func FuzzNumber(f *testing.F) {
	for _, literal := range []string{"1.5", "-1.234567890123456789e-300", "9007199254740993.", ".5E+3", "4.9e-324"} {
		f.Add(literal)
	}
	f.Fuzz(func(t *testing.T, literal string) {
		if _, err := strconv.ParseFloat(literal, 64); err == nil && len(literal) < 800 &&
			strings.Trim(literal, "0123456789+-.eE") == "" && strings.ContainsAny(literal, ".eE") {
			checkAgainstStrconv(t, []string{literal, literal})
		}
	})
}
