package parse

import (
	"flag"
	"fmt"
	"math"
	"math/rand/v2"
	"strings"
	"testing"

	"github.com/collecth5/collect-h5/bench/workload"
	"github.com/collecth5/collect-h5/parse/internal/vector"
)

var rowTrials = flag.Uint64("row-trials", 600, "how many random tables test that the vector path reads odd rows as the plain one does")

// plainRows counts the rows of a text that the vector path leaves to the plain one.
func plainRows(t *testing.T, level vector.Level, text string, o Options) int {
	p := parserAt(level)
	p.Options = o
	table, err := p.Parse([]byte(text))
	if err != nil {
		t.Fatalf("%.100q: %v", text, err)
	}
	return table.Rows - p.pass.vector.Taken
}

func TestOddRowsTakeTheVectorPath(t *testing.T) {
	texts := map[string]string{}
	for _, rows := range []string{
		"1.5 2.5\r", "1.5,up\n2,down\n", "Fe 1 2\nO 3 4\n", "2018-10-14 12:00:00,1.5,é\n", "10/14/2018,00:01,1960q1,3\n",
		"\"1\",\"a b\",2.5\r\n", "1,2,3\n1,,3\n1,2,\n", "1\t2\t3\n1\t\t3\n", "1,,NA,3.5\n", "1 2 # a note\n3 4\n", "1,2 ! a, b\n",
		"(1.5,-2.5) 3\n", "(1.5, 2),(3, 4)\n", " (1.5e+00-2.5e+00j)\n", "1.5+2j,3-4j\n", "1.5 - 2.5im\t1.0 + 2.0im\n",
		"1\t(1 2 3) ((1 2 3) (4 5 6))\n", "1 2 3;\n", " 1.5D+00-2.5D+00 1.0D+00\n-1.5D+00 2.5D+00-1.0D+00\n",
		"1 2 3\n 4 5\n", "1.5 2.5 3.5\r\n 4.5 5.5 6.5\r\n 7.5 8.5\r\n", "1520621175986840704,0.5\n", "-1520621175986840704\n7\n",
	} {
		texts[rows] = strings.Repeat(rows, 500)
	}
	for _, style := range []string{"shortest", "rounded", "records", "complex", "uneven", "cr", "comments", "widths"} {
		texts[style] = string(workload.Text(style, 1, 500))
	}
	for name, text := range texts {
		var o Options
		if name == "widths" {
			o.Widths = []int{workload.FieldWidth}
		}
		if strings.Contains(name, "\n ") {
			o.Wrap = strings.Count(name, "\n")
		}
		if table := mustParse(t, text, o); !table.Reprints && table.Style == "" && name != "uneven" {
			t.Errorf("%q is not shown to print back as %s", name, table.Format)
		}
		for _, level := range vector.Levels() {
			if plain := plainRows(t, level, text, o); plain > 10 {
				t.Errorf("%q at level %d: %d rows took the plain path", name, level, plain)
			}
		}
	}
}

func TestComplexNumbersAreProven(t *testing.T) {
	for _, form := range []string{"(%.6f,%.6f)", " (%.18e%+.18ej)", "%g%+gi", "(%.7E, %.7E)"} {
		r := rand.New(rand.NewPCG(1, 14))
		spell := func(x float64) string { return fmt.Sprintf("%60s", fmt.Sprintf(form, x, 0.5+r.NormFloat64())) }
		rows := printRows(300, " ", "\n", r.NormFloat64, spell, printf("%9.3f"), spell)
		if table := mustParse(t, rows, Options{}); !table.Reprints && table.Style == "" {
			t.Errorf("%s is not shown to print back as %s", form, table.Format)
		}
	}
}

// oddColumn returns a way to print a column that is more than a plain number.
func oddColumn(r *rand.Rand) speller {
	number := pick(r, printf("%.6f"), printf("%g"), printf("%.18e"), printf("%d"), printf("%.3E"), printf("%+.2f"), printf("%.17g"),
		languages["python"], languages["julia"], fortranE(0, 4, "D", "0"), func(x float64) string { return strings.TrimSpace(listDirected(0, 9, 2)(x)) })
	other := func() float64 { return randomValue(r) }
	switch r.IntN(10) {
	case 0, 1:
		form := pick(r, "(#,#)", "(#, #)", "( # , #)", "(#+#j)", "#+#j", "#+#i", "# + #im", "# + #i", "# + #*I")
		return func(x float64) string {
			text, y := strings.Replace(form, "#", number(x), 1), other()
			if strings.Contains(form, "+") {
				head, tail, _ := strings.Cut(text, "#")
				if i := strings.LastIndexByte(head, '+'); y < 0 {
					head = head[:i] + "-" + head[i+1:]
				}
				return head + number(math.Abs(y)) + tail
			}
			return strings.Replace(text, "#", number(y), 1)
		}
	case 2, 3, 4:
		words := []string{"up", "plasma", "vacuum", "é", "a b", "2018-10-14", "2018-10-14 12:00:00", "12:30", "1960q1", "3e5a", "x_1", "a/b"}
		rare := []string{"", "NA", "nan", "I", "+I", "-", "2i", "infj", "1.5x", "0x1p3", "a#b", "a # b", "//", "f(x)", "\xe9", "12", "1-5", "\u00a0", "a;", "C"}
		words = words[r.IntN(len(words)):]
		format := pick(r, "%s", "%s", "%s", "\"%s\"", "%12s", "%-12s")
		return func(float64) string {
			return fmt.Sprintf(format, pick(r, pick(r, rare...), pick(r, words...), words[0], words[0], words[0], words[0]))
		}
	case 5:
		word := pick(r, "", "", "NA", " ", "nan")
		return func(x float64) string { return pick(r, word, number(x), number(x)) }
	case 6:
		form := pick(r, `"%s"`, "(%s 1 2)", "[%s, 1]", "( %s 1 2 )", "%s;")
		return func(x float64) string { return fmt.Sprintf(form, number(x)) }
	case 7:
		return func(float64) string {
			return fmt.Sprint(pick(r, r.Int64(), r.Int64N(1e18), r.Int64N(1e18), -r.Int64N(1e16), r.Int64N(100)))
		}
	}
	return number
}

// oddRows returns a table that has some of what the vector path brings into the form of plain numbers.
func oddRows(r *rand.Rand) (string, Options) {
	columns := make([]speller, 1+r.IntN(3))
	for c := range columns {
		columns[c] = oddColumn(r)
	}
	columns = append(columns, printf("%.2f"))
	r.Shuffle(len(columns), func(i, j int) { columns[i], columns[j] = columns[j], columns[i] })
	separator, end := pick(r, " ", " ", "\t", ",", ",", ", ", ";"), pick(r, "\n", "\n", "\r\n", "\r")
	value := func() float64 { return randomValue(r) }
	var o Options
	switch r.IntN(10) {
	case 0:
		width := 9 + r.IntN(4)
		o.Widths = pick(r, []int{width}, []int{width, width, width})
		fixed := printf(fmt.Sprint(pick(r, "%", "%-"), width, ".4f"))
		word := func(float64) string { return fmt.Sprintf("%*s", width, pick(r, "up", "nan", "a#b")) }
		return printRows(20, "", end, func() float64 { return 1000 * r.NormFloat64() }, fixed, pick(r, fixed, word), fixed), o
	case 1:
		touching := pick(r, printf("% .3e"), fortranE(11, 4, "D", "0"))
		return printRows(20, "", end, func() float64 { return value() * pick(r, 1, 1, 1, 1, 1e-100) }, pick(r, touching, printf("%3d")), touching, touching), o
	case 2:
		general := printf("%g")
		wrapped := func(x float64) string { return end + " " + general(x) }
		o.Wrap = pick(r, 0, 3)
		return printRows(20, " ", end, value, general, general, general, wrapped, pick(r, general, columns[0]), wrapped, general), o
	case 3, 4:
		last := columns[len(columns)-1]
		columns[len(columns)-1] = func(x float64) string {
			return last(x) + pick(r, "", " # a note", "\t! 1,2", " //", " #N/A", "# c", " # \xe9")
		}
	case 5:
		end = separator + end
		o.Comments = pick(r, nil, []string{"C ", "#"})
	}
	return printRows(pick(r, 6, 20), separator, end, value, columns...), o
}

// blocksAllWays fails the test unless all paths agree, and what is said to print back does.
func TestOddRowsAreReadAlikeOnAllPaths(t *testing.T) {
	const oddBytes = " \t\r\n,;\"()[]+-.#0ej\x01\x7f"
	taken := 0
	for seed := range trials(*rowTrials) {
		r := rand.New(rand.NewPCG(seed, 15))
		text, o := oddRows(r)
		for range 3 {
			if _, err := blocksAllWays(t, []byte(text), o); err == nil && vectorParser.pass.vector.Taken > 0 {
				taken++
			}
			i := r.IntN(len(text))
			odd := string(oddBytes[r.IntN(len(oddBytes))])
			text = pick(r, respell(r, text), text[:i]+odd+text[i:], text[:i]+odd+text[i+1:], text[:i]+text[i+1:])
		}
	}
	if taken < int(trials(*rowTrials))/2 {
		t.Errorf("the vector path took rows of only %d texts", taken)
	}
}
