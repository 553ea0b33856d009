package parse

import (
	"errors"
	"fmt"
	"strings"
	"testing"

	"golang.org/x/text/encoding/unicode"
)

// outlineOf returns the names and the cells of each block, such as "t|x [[1 2]]; [[3]]".
func outlineOf(blocks []Block) string {
	var tables []string
	for _, b := range blocks {
		tables = append(tables, strings.TrimSpace(fmt.Sprint(strings.Join(b.Columns, "|"), " ", cells(b.Table))))
	}
	return strings.Join(tables, "; ")
}

func warningsOf(blocks []Block) (all []Warning) {
	for _, b := range blocks {
		all = append(all, b.Warnings...)
	}
	return all
}

func frame(step int, rows ...string) string {
	return fmt.Sprintf("ITEM: TIMESTEP\n%d\nITEM: NUMBER OF ATOMS\n%d\nITEM: BOX BOUNDS pp pp pp\n%sITEM: ATOMS id x\n%s",
		step, len(rows), strings.Repeat("0.0 9.5\n", 3), strings.Join(append(rows, ""), "\n"))
}

const (
	logTop   = "Simulator 2.1\nmass 1 1.0\nSetting up the run ...\n"
	logBelow = "Loop time of 1.5 on 1 procs\n\n99.5% CPU use\nEnergy first, last =\n  -1.5 -2.5\n" +
		"Section | min | max\n------\nPair | 0.1 | 0.2\nComm | 0.1 | 0.3\nOther | 0.2 | 0.2\n\nHistogram: 1 0 0 0\nBuilds = 3\n"
	twoByTwo = "[[1 0.5] [2 0.7]]; [[1 0.9] [2 1.1]]"
)

func TestBlocks(t *testing.T) {
	for _, c := range []struct {
		name, text, want string
		warning          string // a part of the first, if there is any
		Options
	}{
		{name: "frames", text: frame(0, "1 0.5", "2 0.7") + frame(2, "1 0.9", "2 1.1"), want: "id|x [[1 0.5] [2 0.7]]; id|x [[1 0.9] [2 1.1]]"},
		{name: "one frame", text: frame(0, "1 0.5", "2 0.7"), want: "id|x [[1 0.5] [2 0.7]]"},
		{name: "frames that shrink", text: frame(3, "1 0.5", "2 0.7", "3 0.1") + frame(4) + frame(5, "1 0.9"), want: "id|x [[1 0.5] [2 0.7] [3 0.1]]; id|x [[1 0.9]]"},
		{name: "molecules", text: "2\nwater\nO 0.5 1\nH 1.5 2\n1\n\nC 2.5 3\n2\n-76.4\nN 3.5 4\nN 4.5 5\n", want: `[["O" 0.5 1] ["H" 1.5 2]]; [["C" 2.5 3]]; [["N" 3.5 4] ["N" 4.5 5]]`},
		{name: "molecules with one title", text: strings.Repeat("2\nt = 0\nO 0.5 1\nH 1.5 2\n", 2), want: `[["O" 0.5 1] ["H" 1.5 2]]; [["O" 0.5 1] ["H" 1.5 2]]`},
		{name: "a box below each frame", text: "t= 0\n2\nO 1 0.5\nH 2 0.7\n9.5 9.5\nt= 1\n2\nO 1 0.9\nH 2 1.1\n9.6 9.6\n", want: `[["O" 1 0.5] ["H" 2 0.7]]; [["O" 1 0.9] ["H" 2 1.1]]`},
		{name: "histograms", text: "100 2 7.5\n1 0.5\n2 0.7\n200 2 8.5\n1 0.9\n2 1.1\n", want: twoByTwo},
		{name: "counts in words", text: "n = 2\n1 0.5\n2 0.7\nn = 3\n1 0.9\n2 1.1\n3 1.3\n", want: "[[1 0.5] [2 0.7]]; [[1 0.9] [2 1.1] [3 1.3]]"},
		{name: "a count as wide as the rows", text: "# Row c\n100 2\n1 0.5\n2 0.7\n200 2\n1 0.9\n2 1.1\n", want: "Row|c [[1 0.5] [2 0.7]]; Row|c [[1 0.9] [2 1.1]]"},
		{name: "such a count at step 0", text: "0 2\n1 0.5\n2 0.7\n3 2\n1 0.9\n2 1.1\n", want: twoByTwo},
		{name: "such a count above integers", text: "10 2\n1 5\n2 7\n20 2\n1 9\n2 2\n", want: "[[1 5] [2 7]]; [[1 9] [2 2]]"},
		{name: "such a count once", text: "100 2\n1 0.5\n2 0.7\n", want: "[[1 0.5] [2 0.7]]"},
		{name: "such a count in one column", text: "2\n0.5\n0.7\n3\n0.9\n1.1\n1.3\n", want: "[[0.5] [0.7]]; [[0.9] [1.1] [1.3]]"},
		{name: "such a count above zeros", text: "100 3\n1 0\n2 0\n3 0.5\n", want: "[[1 0] [2 0] [3 0.5]]"},
		{name: "the length of a column", text: "3\n0.5\n1.5\n2.5\n", want: "[[0.5] [1.5] [2.5]]"},
		{name: "a shape", text: "3 2\n0.1 0.5\n0.2 1.5\n0.3 2.5\n", want: "[[0.1 0.5] [0.2 1.5] [0.3 2.5]]"},
		{name: "a count is no float", text: "3.0\n0.5\n1.5\n2.5\n", want: "[[3] [0.5] [1.5] [2.5]]"},
		{name: "nested loops are no blocks", text: "0 2\n1 2\n2 2\n0 2\n1 2\n2 2\n", want: "[[0 2] [1 2] [2 2] [0 2] [1 2] [2 2]]"},
		{name: "nor are runs in one file", text: "0 2\n1 1.5\n2 0.5\n0 2\n1 1.5\n2 0.5\n", want: "[[0 2] [1 1.5] [2 0.5] [0 2] [1 1.5] [2 0.5]]"},
		{name: "nor is a wave", text: "0 2\n0.3 1.5\n0.7 1.5\n1 2\n1.3 1.5\n1.7 1.5\n", want: "[[0 2] [0.3 1.5] [0.7 1.5] [1 2] [1.3 1.5] [1.7 1.5]]"},
		{name: "headings", text: "k-point 1 : 0.0 0.5\n1 0.5\n2 0.7\nk-point 2 : 0.5 0.5\n1 0.9\n2 1.1\n", want: twoByTwo},
		{name: "headings that differ", text: "Species: Fe\n1 0.5\n2 0.7\nSpecies: Cu\n1 0.9\n2 1.1\n", want: twoByTwo},
		{name: "headings of numbers", text: strings.Repeat("\n0.0 0.5 0.5\n1 0.5\n2 0.7\n", 3), want: "[[1 0.5] [2 0.7]]; [[1 0.5] [2 0.7]]; [[1 0.5] [2 0.7]]"},
		{name: "headings with bounds", text: "t = 1\n0.0 9.5 1\n0.0 9.5 1\nrows:\n1 0.5\n2 0.7\n3 1\n4 1\nt = 2\n0.0 9.6 1\n0.0 9.6 1\nrows:\n1 0.9\n2 1.1\n3 1\n4 1\n", want: "[[1 0.5] [2 0.7] [3 1] [4 1]]; [[1 0.9] [2 1.1] [3 1] [4 1]]"},
		{name: "closing marks", text: "1 0.5\n2 0.7\n&\n1 0.9\n2 1.1\n&\n", want: twoByTwo},
		{name: "marks between", text: "1 0.5\n2 0.7\n&\n1 0.9\n2 1.1\n", want: twoByTwo},
		{name: "commas", text: "run 1,\n1,0.5\n2,0.7\nrun 2,\n1,0.9\n2,1.1\n", want: twoByTwo},
		{name: "a shorter second block", text: "set: 1\n1 0.5\n2 0.7\nset: 2\n1 0.9\n", want: "[[1 0.5] [2 0.7]]; [[1 0.9]]", warning: "fewer rows"},
		{"a short last block on request", "2\n1 0.5\n2 0.7\n2\n1 0.9\n", "[[1 0.5] [2 0.7]]; [[1 0.9]]", "fewer rows", Options{AcceptShort: true}},

		{name: "a log", text: logTop + "Step E\n0 0.5\n9 0.7\n" + logBelow + "Step E T\n9 1 2\n" + logBelow, want: "Step|E [[0 0.5] [9 0.7]]; Step|E|T [[9 1 2]]"},
		{name: "a log with like tables", text: strings.Repeat("Step E\n---- -\n0 0.5\n9 0.7\n"+logBelow, 2), want: "Step|E [[0 0.5] [9 0.7]]; Step|E [[0 0.5] [9 0.7]]"},
		{name: "a log with one table", text: logTop + "Step E\n0 0.5\n9 0.7\n" + logBelow, want: "Step|E [[0 0.5] [9 0.7]]", warning: "footer"},
		{name: "prose that starts with a number", text: "1 2\n3 4\nLoop time of 1.5 on 1 procs\n99.5% CPU use\n", want: "[[1 2] [3 4]]", warning: "footer"},
		{name: "tables back to back", text: "t x\n0 0.5\n1 0.7\nk y z\n1 2 3\n4 5 6\n", want: "t|x [[0 0.5] [1 0.7]]; k|y|z [[1 2 3] [4 5 6]]"},
		{name: "sections", text: "My model\n\n9 atoms\n\nAtoms\n\n" + strings.Repeat("1 2 3\n", 9) + "\nBonds\n\n" + strings.Repeat("4 5\n", 9), want: "[" + strings.Repeat("[1 2 3] ", 8) + "[1 2 3]]; [" + strings.Repeat("[4 5] ", 8) + "[4 5]]"},
		{name: "like tables with other names", text: "a b\n1 2\n3 4\n\nc d\n5 6\n7 8\n", want: "a|b [[1 2] [3 4]]; c|d [[5 6] [7 8]]"},
		{name: "tables between rulers", text: "t x\n---\n1 2\n3 4\n---\nt y z\n---\n5 6 7\n8 9 1\n---\nBye\n", want: "t|x [[1 2] [3 4]]; t|y|z [[5 6 7] [8 9 1]]"},
		{name: "a scale of 1 is no count", text: "Si\n1\nSi O\n1 1\nframe= 1\n1 0.5 0\n2 0.7 0\nSi\n1\nSi O\n1 1\nframe= 2\n1 0.9 0\n2 1.1 0\n", want: "[[1 0.5 0] [2 0.7 0]]; [[1 0.9 0] [2 1.1 0]]"},
		{name: "a restart that is spaced otherwise", text: "t, x\n0,0.5\nT,X\n2,0.7\n", want: "t|x [[0 0.5] [2 0.7]]"},
		{name: "a restart", text: "t,x\n0,0.5\n1,0.6\nt,x\n2,0.7\n", want: "t|x [[0 0.5] [1 0.6] [2 0.7]]"},
		{name: "a restart with a title", text: "My run\nt x\n0 0.5\nMy run\nt x\n2 0.7\n3 0.8\n", want: "t|x [[0 0.5] [2 0.7] [3 0.8]]"},
		{name: "comments do not split", text: "# t x\n0 0.5\n\n\n# t x\n2 0.7\n", want: "t|x [[0 0.5] [2 0.7]]"},

		{name: "wrapped rows", text: "1 2 3\n4.5\n5 6 7\n8\n# c\n9 1 2 ! d\n3\n", want: "[[1 2 3 4.5] [5 6 7 8] [9 1 2 3]]"},
		{name: "wrapped rows with names and a count", text: "3\na b c\n1.5 2\n3\n4.5 5\n6\n7.5 8\n9\n", want: "a|b|c [[1.5 2 3] [4.5 5 6] [7.5 8 9]]"},
		{name: "wrapped rows below a count", text: "3\n1.5 2\n3.5\n4.5 5\n6.5\n7.5 8\n9.5\n", want: "[[1.5 2 3.5] [4.5 5 6.5] [7.5 8 9.5]]"},
		{name: "wrapped rows with commas", text: "1,2,\n3\n4,5\n6\n7,8,\n9\n", want: "[[1 2 3] [4 5 6] [7 8 9]]"},
		{name: "a short cycle within a long one", text: strings.Repeat(strings.Repeat("5 6\n7\n", 10)+"8 9 4\n", 3), want: "[" + strings.TrimSpace(strings.Repeat("["+strings.Repeat("5 6 7 ", 10)+"8 9 4] ", 3)) + "]"},
		{name: "wrapped rows and a footer", text: strings.Repeat("1 2\n3\n", 3) + "all done\n", want: "[[1 2 3] [1 2 3] [1 2 3]]", warning: "footer"},
		{name: "too many names", text: "# t x y u v w\n1 2 3\n4 5 6\n", want: "[[1 2 3] [4 5 6]]", warning: "--wrap 2"},
		{name: "a sentence is not too many names", text: "# x and y of the run\n1 2 3\n4 5 6\n", want: "[[1 2 3] [4 5 6]]"},
		{"Wrap", "# t x y u v w\n1 2 3\n4 5 6\n", "t|x|y|u|v|w [[1 2 3 4 5 6]]", "", Options{Wrap: 2}},
		{"Wrap with uneven lines", "1 2 3\n4\n5\n6 7 8\n", "[[1 2 3 4] [5 6 7 8]]", "", Options{Wrap: 2}},
		{"Wrap 1", "# t x u v\n1 2\n4 5\n", "[[1 2] [4 5]]", "", Options{Wrap: 1}},
	} {
		t.Run(c.name, func(t *testing.T) {
			for _, text := range []string{c.text, utf16(strings.ReplaceAll(c.text, "\n", "\r\n"), unicode.LittleEndian)} {
				blocks, err := blocksAllWays(t, []byte(text), c.Options)
				if got := outlineOf(blocks); err != nil || got != c.want {
					t.Fatalf("got %s, %v; want %s", got, err, c.want)
				}
				w := warningsOf(blocks)
				if len(w) > 0 != (c.warning != "") || len(w) > 0 && !strings.Contains(w[0].Reason, c.warning) {
					t.Fatalf("got the warnings %v, want %q", w, c.warning)
				}
			}
		})
	}
}

func TestDamageIsNoStructure(t *testing.T) {
	whole := frame(0, "1 0.5", "2 0.7", "3 0.9")
	for _, c := range []struct {
		text   string
		line   int
		reason string
	}{
		{whole + whole + strings.TrimSuffix(whole, "3 0.9\n"), 35, "has 2 rows, but line 28 says 3"},
		{whole + strings.TrimSuffix(whole, "3 0.9\n"), 23, "--accept-short"},
		{strings.TrimSuffix(frame(0, "1 0.5", "2 0.7", "3 0.9", "4 1"), "3 0.9\n4 1\n"), 11, "says 4"},
		{whole + whole + whole[:45], 28, "ends in the heading"},
		{whole + strings.Replace(whole, "2 0.7\n", "", 1) + whole, 23, "says 3"},
		{whole + strings.Replace(whole, "2 0.7\n", "2\n", 1) + whole, 23, "short row"},
		{whole + strings.Replace(whole, "2 0.7\n", "2 0.7\nlost atoms\n", 1) + whole, 24, "text inside the table"},
		{"100 2\n1 0.5\n2 0.7\n200 2\n1 0.9\n", 5, "says 2"},
		{"100 3\n1 0.5\n3 0.7\n200 3\n1 0.9\n2 0.1\n3 0.2\n", 3, "says 3"},
		{"set: 1\n1 0.5\n2 0.7\nset: 2\n1 0.5\n2 0.7\nset: 3\n1 0.9\n", 8, "each one before it 2"},
		{"t x\n1 2\n3 4\ndisk full\n5 6\n7 8\n", 4, "text inside the table"},
		{"t x\n1 2\n3 4\nI/O error\n5 6\n7 8\n", 4, "text inside the table"},
		{"t x\n1 2\n3 4\nSegmentation fault\nt x\n5 6\n7 8\n", 4, "text inside the table"},
		{"1 2\n3 4\nretry 1\n5 6\n7 8\nretry 2\n9 1\n2 3\n", 3, "text inside the table"},
		{"1 2\n3 4\nwaiting for it\n5 6\n7 8\nwaiting for it\n9 1\n2 3\n", 3, "text inside the table"},
		{"1.5 2.5NA\n1 2 3\n4 5 6\n1.5 2.5NA\n1 2 3\n4 5 6\n", 4, "short row"},
		{"WARNING: hot\n1 2\n3 4\nWARNING: hot\n5 6\n7 8\n", 4, "text inside the table"},
		{logTop + "Step E\n0 0.5\nWARNING: hot\n9 0.7\n" + logBelow, 6, "text inside the table"},
		{logTop + "Step E\n0 0.5\n9 0.7\n10\n" + logBelow, 7, "short row"},
		{strings.Repeat("1 2 3\n4\n", 3) + "1 2 3\n", 7, "the last one has 1"},
		{strings.Repeat("1 2 3\n4\n", 3) + "1 2\n4\n", 7, "2 fields in place of 3"},
		{strings.Repeat("1 2 3\n4\n", 3) + "1 x 3\n4\n", 7, "not a number"},
		{strings.Repeat("1 2 3\n4\n", 3) + "oops\n1 2 3\n4\n", 7, "text inside the table"},
	} {
		blocks, err := blocksAllWays(t, []byte(c.text), Options{})
		var refusal *Error
		if !errors.As(err, &refusal) {
			t.Errorf("%.60q is read as %s", c.text, outlineOf(blocks))
		} else if refusal.Line != c.line || !strings.Contains(refusal.Reason, c.reason) {
			t.Errorf("%.60q: got %v, want %q at line %d", c.text, err, c.reason, c.line)
		}
	}
}

func TestBlocksShareOutTheText(t *testing.T) {
	first, second := "é\nStep E\n0 0.5\n9 0.7\nLoop time 1\n", "dt = 2\nStep E\n9 0.7\n# c\n10 0.9\nLoop time 2\n"
	blocks, err := blocksAllWays(t, []byte(first+second), Options{})
	if err != nil {
		t.Fatal(err)
	}
	b := blocks[1]
	if blocks[0].Footer != "Loop time 1" || b.Header != "dt = 2\nStep E" || b.Offset != int64(len(first)) || b.Line(1) != 10 {
		t.Errorf("footer %q, then header %q at byte %d, with row 1 in line %d", blocks[0].Footer, b.Header, b.Offset, b.Line(1))
	}
	blocks, _ = blocksAllWays(t, []byte(utf16(first+second, unicode.BigEndian)), Options{})
	if want := len(utf16(first, unicode.BigEndian)); blocks[1].Offset != int64(want) {
		t.Errorf("in UTF-16 it starts at byte %d, want %d", blocks[1].Offset, want)
	}
	if _, err := new(Parser).Parse([]byte(first + second)); err == nil || !strings.Contains(err.Error(), "line 8: a second table") {
		t.Errorf("Parse gives %v", err)
	}
}
