package outline

import (
	"fmt"
	"strings"
	"testing"

	"github.com/collecth5/collect-h5/parse/internal/lines"
	"github.com/collecth5/collect-h5/parse/internal/message"
	"github.com/collecth5/collect-h5/parse/internal/names"
	"github.com/collecth5/collect-h5/parse/internal/split"
)

// finderOf returns a finder at the top of a text whose lines are given with "/" between them.
func finderOf(text string) *Finder {
	in, cut, f := new(lines.Reader), new(split.Splitter), new(Finder)
	in.Open([]byte(strings.ReplaceAll(text, "/", "\n")), nil)
	cut.Configure(split.Options{})
	f.Connect(in, cut, &names.Finder{Split: cut})
	return f
}

var nineRows = strings.Repeat("1.5 2.5 3.5/", 9)

func doubtsOf(doubts []Doubt) (text string) {
	kinds := map[message.Doubt]string{message.NumericHeader: "numbers", message.CrashHeader: "crash", message.LooseNumbers: "loose", message.Footer: "footer"}
	for _, d := range doubts {
		text += fmt.Sprintf(", %s in %d", kinds[d.Kind], d.Line)
	}
	return text
}

func TestStretches(t *testing.T) {
	for text, want := range map[string]string{
		"1 2/3 4/":                  "2×2",
		"1 2/# c//3 4/":             "2×2",
		"t x/1 2/3 4 5/":            "1×2 1×2 1×3",
		"H 0.5 1/O 1.5 2/3 4 5/":    "2×3 1×3",
		"n = 1/n = 2/":              "1×3 1×3",
		"1 2/3 ****/":               "2×2",
		"1,2,/3,4,/":                "2×3",
		nineRows + "1 2 x/1 2 3 4/": "9×3 1×3 1×4",
	} {
		f := finderOf(text)
		if _, err := f.FindBlocks(0, CountHint{}); err != nil {
			t.Fatal(err)
		}
		var got []string
		for _, s := range f.scanner.stretches {
			got = append(got, fmt.Sprint(s.rows, "×", s.width))
		}
		if strings.Join(got, " ") != want {
			t.Errorf("%q: got %v, want %s", text, got, want)
		}
	}
}

func TestFindTop(t *testing.T) {
	for text, want := range map[string]string{
		nineRows:                             `line 1, 3 at ' '`,
		"title/a;b/1,5;2/":                   `line 3, 2 at ';'`,
		"steps 9/seed 7/1 2 3/":              `line 3, 3 at ' '`,
		"a,b,1/c,d,2/":                       `line 1, 3 at ','`,
		"4 64/" + nineRows:                   `line 2, 3 at ' ', numbers in 1`,
		"4 64/8 16/" + nineRows:              `line 3, 3 at ' ', numbers in 1`,
		"Killed/" + nineRows:                 `line 2, 3 at ' ', crash in 1`,
		"mass 1 1.0/t x y/" + nineRows:       `line 3, 3 at ' ', numbers in 1`,
		"1 2 3/oops/" + nineRows:             `line 1, 3 at ' ', or after 2`,
		"0.5 1.5/2.5 3.5/" + nineRows:        `line 1, 2 at ' ', or after 2`,
		"7/1.5;2/2.5;3/x/" + nineRows:        `line 1, 1 at ' ', or after 4`,
		"3,4,/1,2/5,6/":                      `line 1, 3 at ',', or after 1`,
		"mass 1 1.0/" + nineRows:             `"mass" is not a number`,
		"1 x 3/t x y/" + nineRows:            `"x" is not a number`,
		"just words/":                        "no numbers, so no table",
		"":                                   "the file is empty",
		nineRows + "whatever follows\x00/1/": `line 1, 3 at ' '`,
	} {
		top, err := finderOf(text).FindTop(0)
		got := fmt.Sprintf("line %d, %d at %q%s", top.FirstRow.Line+1, top.Fields, top.Dialect.Separator, doubtsOf(top.Doubts))
		if top.LaterStart > 0 {
			got += fmt.Sprint(", or after ", top.LaterStart)
		}
		if err != nil {
			got = err.Error()
		}
		if got != want {
			t.Errorf("%q: got %s, want %s", text, got, want)
		}
	}
}

func TestFindWrap(t *testing.T) {
	for text, want := range map[string]string{
		strings.Repeat("1 2 3/4/", 3):                    "[3 1] after 0",
		"title/" + strings.Repeat("5 8 3/4 5/6 7/", 3):   "[3 2 2] after 1",
		strings.Repeat("7 2/3/4 5/", 3):                  "[2 1 2] after 0",
		"4 64/" + strings.Repeat("1.5 2/3.5/", 3):        "[2 1] after 1",
		"1,2,/3/4,5/6/7,8,/9/":                           "[2 1] after 0",
		strings.Repeat("1 2 3/4/", 2):                    "",
		nineRows + nineRows:                              "",
		strings.Repeat("2/0.5 0.5/1.5 0.5/", 3):          "",
		strings.Repeat("0.5 0.5 0.5/1 0.5/2 0.7/", 3):    "",
		nineRows + "x/" + strings.Repeat("1 2 3/4/", 30): "",
	} {
		got := ""
		if w, found := finderOf(text).FindWrap(0, 0, false); found {
			got = fmt.Sprint(w.Widths, " after ", w.HeaderLines)
		}
		if got != want {
			t.Errorf("%q: got %q, want %q", text, got, want)
		}
	}
}

func TestFindBlocks(t *testing.T) {
	for text, want := range map[string]string{
		"2/a/1 0.5/2 0.7/1/b/1 0.9/":                "1 3-4 4; 5 7-7 7",
		"t = 1/1 5/2 7/t = 2/1 6/2 8/":              "1 2-3 3; 4 5-6 6",
		"1 5/2 7/&/1 6/2 8/&/":                      "1 1-2 3; 4 4-5 6",
		"t x/1 5/2 7/done/go/t x y/1 6 1/2 8 1/":    "1 2-3 3; 4 7-8 8",
		"7 7/n = 1/1 2 3/4 5 6/n = 2/1 2 3/4 5 6/":  "1 3-4 4, numbers in 1; 5 6-7 7",
		"t x/1 5/2 7/done/":                         "1 2-3 4, footer in 4",
		"t x/1 5/2 7/oops/3 8/":                     "1 2-5 5",
		"2/1 0.5/2 0.7/2/1 0.5/2 0.7/3/1 0.9/2 1/":  "1 2-3 3; 4 5-6 6; 7 8-9 9, the block that ends here has 2 rows, but line 7 says 3",
		"0.5 1/1.5 2/oops/t x y/1 2 3/4 5 6/7 8 9/": "",
		"1 2/3 4/5/": "",
	} {
		blocks, err := finderOf(text).FindBlocks(0, CountHint{})
		var got []string
		for _, b := range blocks {
			place := fmt.Sprintf("%d %d-%d %d%s", b.Top.Line+1, b.FirstRow.Line+1, b.RowsEnd.Line, b.End.Line, doubtsOf(b.Doubts))
			if b.Fault != nil {
				place += ", " + b.Fault.Reason
			}
			got = append(got, place)
		}
		if err != nil || strings.Join(got, "; ") != want {
			t.Errorf("%q: got %q, %v; want %q", text, got, err, want)
		}
	}
}
