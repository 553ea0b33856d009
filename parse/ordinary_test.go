package parse

import (
	"errors"
	"strings"
	"testing"
)

func TestMatricesInBrackets(t *testing.T) {
	expectReadings(t, map[string]string{
		"A = [\n1 0.5\n2 0.6\n];\nB = [\n1 2.5 3.5\n2 2.6 3.6\n];\n":               "[[1 0.5] [2 0.6]]; [[1 2.5 3.5] [2 2.6 3.6]]",
		"% out\nn = 5;\nA=[\n1 2;\n3 4;\n];\n\nv=[\n7\n];\nw = {\n8,9,\n}\n":       "[[1 2] [3 4]]; [[7]]; [[8 9]]",
		"x = np.array([\n[1, 2],\n[3, 4],\n])\ny = np.array([\n[5, 6],\n])\n":      "[[1 2] [3 4]]; [[5 6]]",
		"A = [\n1 0.5\n2 0.6\n];\n":                                                "[[1 0.5] [2 0.6]]",
		"x <- c(\n1, 2,\n3, 4\n)\ny = [ ... % b\n5 6 7\n];\n":                      "[[1 2] [3 4]]; [[5 6 7]]",
		"A = [\n1 0.5\n2 0.6];\nB = [\n1 2.5 3.5\n2 2.6 3.6 ];\n":                  "[[1 0.5] [2 0.6]]; [[1 2.5 3.5] [2 2.6 3.6]]",
		"A = [\n1 0.5;\n2 0.6];\nB = [\n3, 4];\n":                                  "[[1 0.5] [2 0.6]]; [[3 4]]",
		"A = [\n" + strings.Repeat("1 2\n", 12) + "3 4];\nB = [\n5 6];\n":          "[" + strings.Repeat("[1 2] ", 12) + "[3 4]]; [[5 6]]",
		"A = [\n0.1, 0.5;\n0.2, 0.6\n];\nB = [\n0.5,1.5;\n2.5,3.5;\n];\n":          "[[0.1 0.5] [0.2 0.6]]; [[0.5 1.5] [2.5 3.5]]",
		"A = [\n" + strings.Repeat("1.5, 2;\n", 40) + "3, 4];\nB = [\n5, 6;\n];\n": "[" + strings.Repeat("[1.5 2] ", 40) + "[3 4]]; [[5 6]]",
		"A = [\n1 0.5\n2 0.6];\n":                                                  "[[1 0.5] [2 0.6]]",
		"A = [\n1 0.5\n2 0.6];\nB = [\n1 2.5 3.5\n":                                "refused, is not closed",
		"A = [1 0.5\n2 0.6\n3 0.7];\n":                                             "refused, has a bracket",
		"A = [1 0.5\n2 0.6\n3 0.7\n];\n":                                           "[[2 0.6] [3 0.7]], ends like a row",
		"A = [\n1 0.5\n2 0.6\n];\nB = [\n1 2.5 3.5\n":                              "refused, is not closed",
		"A = [\n1 0.5\n2\n3 0.7\n];\nB = [\n1 2.5 3.5\n];\n":                       "refused, short row",
		"A = [\n1 0.5\n2 0.6\n];\nB = [\n1 2.5 3.5\ndisk is full\n2 2.6 3.6\n];\n": "refused, text inside the table",
	})
}

func TestColumnsOfLabels(t *testing.T) {
	expectReadings(t, map[string]string{
		"chr n x\n1 5 0.5\n2 6 0.6\nX 7 0.7\nX 8 0.8\ntotal 26 2.6\n":             `chr|n|x [["1" 5 0.5] ["2" 6 0.6] ["X" 7 0.7] ["X" 8 0.8] ["total" 26 2.6]]`,
		"1 0.5\n2 0.6\nX 0.7\nX 0.8\ntotal 2.6\n":                                 `[["1" 0.5] ["2" 0.6] ["X" 0.7] ["X" 0.8] ["total" 2.6]]`,
		"a,1,5,1\na,X,6,1\na,Y,7,1\nb,1,8,1\nb,2,9,1\n":                           `[["a" "1" 5 1] ["a" "X" 6 1] ["a" "Y" 7 1] ["b" "1" 8 1] ["b" "2" 9 1]]`,
		"x,id\n1,1234e5\n2,ab12cd\n3,001200\n4,9f3cab\n":                          `x|id [[1 "1234e5"] [2 "ab12cd"] [3 "001200"] [4 "9f3cab"]]`,
		"x,id\n1,ab12cd\n2,1234e5\n3,12e999\n4,9f3cab\n":                          `x|id [[1 "ab12cd"] [2 "1234e5"] [3 "12e999"] [4 "9f3cab"]]`,
		"1,a,b,0.5\n2,a,b,0.6\nX,a,b,0.7\nX,a,b,0.8\nX,a,b,1\nY,a,b,2\nY,a,b,3\n": `[["1" "a" "b" 0.5] ["2" "a" "b" 0.6] ["X" "a" "b" 0.7] ["X" "a" "b" 0.8] ["X" "a" "b" 1] ["Y" "a" "b" 2] ["Y" "a" "b" 3]]`,
		"1,5\n2,6\nX,7\nY,8\n":                                                    `[["1" 5] ["2" 6] ["X" 7] ["Y" 8]]`,
		"x,chr\n0.5,1\n0.6,2\n0.7,X\n0.8,Y\n":                                     `x|chr [[0.5 "1"] [0.6 "2"] [0.7 "X"] [0.8 "Y"]]`,
		"x,id\n1,12e4567\n":                                                       `x|id [[1 "12e4567"]]`,

		"1 5 0.5\n2 6 0.6\nX 7 0.7\n3 8 0.8\n":           "refused, is not a number",
		"0.1 5 0.5\n0.2 6 0.6\nX 7 0.7\nX 8 0.8\n":       "refused, is not a number",
		"1 5 0.5\n2 6 0.6\nnull 7 0.7\nnull 8 0.8\n":     "refused, --missing null",
		"1 5 0.5\n2 6 0.6\n3 lost 0.7\n4 lost 0.8\n":     "refused, --missing lost",
		"1 5 0.5\n2 7 0.7\nmean 6 0.6\nstd 1 0.1\n":      "refused, is not a number",
		"mass 1 1.0\nmass 2 4.0\n1 5 0.5\n2 6 0.6\n":     "refused, is not a number",
		"1 0.5\n2 0.6\nseconds 0.7\nmegabytes 0.8\n":     "[[1 0.5] [2 0.6]], footer",
		"1 5 0.5\n2 6 0.6\nX 7 0.7\nX 8 0.8\n3 9\n4 1 1": "refused, short row",
	})
	if got := summary(mustParse(t, "1234e5,0.5\n", Options{TextColumns: []int{0, 7}})); got != `records [["1234e5" 0.5]]` {
		t.Errorf("TextColumns gives %s", got)
	}
}

func TestBlankFieldsAreNotPassedOver(t *testing.T) {
	expectReadings(t, map[string]string{
		"   1.0   2.0      \n   1.5         3.5\n         2.5   3.0\n":                         "refused, --widths 6,6,6",
		"  1.0  2.0\n  1.5       3.5\n":                                                        "refused, stand in 3 columns",
		"1.25  2.5\n1.5         3.5\n      2.75  3.0\n":                                        "refused, stand in 3 columns",
		strings.Repeat(" 1   2.5       \n 2         3.5\n", 2):                                 "refused, stand in 3 columns",
		strings.Repeat("   1.0   2.0      \n", 500) + "         2.5   3.0\n":                   "refused, --widths 6,6,6",
		"t = 1\n 1.0  2.0\n 1.5  2.5\nt = 2\n 1.0  2.0\n 1.5       3.5\n      2.5  3.0\nend\n": "refused, stand in 3 columns",

		"1   2\n3   4\n5      6\n":         "[[1 2] [3 4] [5 6]]",
		"1 2\n1000000      4\n50  60000\n": "[[1 2] [1000000 4] [50 60000]]",
	})
	if got := summary(mustParse(t, "   1.0      \n         2.5\n", Options{Widths: []int{6, 6}})); got != "float64 [[1 NaN] [NaN 2.5]]" {
		t.Errorf("with widths: %s", got)
	}
}

func TestWhatStandsAroundATable(t *testing.T) {
	const log = "Step E\n0 0.5\n9 0.7\nLoop time 3\n"
	expectReadings(t, map[string]string{
		"@ TITLE %05s \"optics\"\n* NAME S\n$ %s %le\n \"IP1\" 0.5\n \"IP2\" 1.5\n": `NAME|S [["IP1" 0.5] ["IP2" 1.5]]`,
		",x,y\nlabels,$x$,$y$\n0,1.5,2\n1,2.5,3\n":                                  "|x|y [[0 1.5 2] [1 2.5 3]]",
		",x,y\nlabels,position,height\n0,1.5,2\n":                                   "|x|y [[0 1.5 2]]",
		",E,E\nt,mean,error\n0,1.5,2\n":                                             "t|mean|error [[0 1.5 2]]",
		"n,x\nint32,float64\n0,1.5\n":                                               "n|x [[0 1.5]]",
		"# $t$ $x$\n0 1.5\n":                                                        "$t$|$x$ [[0 1.5]]",

		log + "ERROR: Lost atoms\nLast command: run\n":                     `Step|E [[0 0.5] [9 0.7]], crash message: "ERROR: Lost atoms"`,
		log + "Step E T\n1 2 3\n4 5 6\nLoop time 4\n\nERROR: Lost atoms\n": `Step|E [[0 0.5] [9 0.7]]; Step|E|T [[1 2 3] [4 5 6]], crash message: "ERROR: Lost atoms"`,
		log + "Error: 1.2e-05\n":                                           `Step|E [[0 0.5] [9 0.7]], kept as footer: "Loop time 3"`,

		"\xe2\xf0\xe5\xec\xff;x\n1;2\n": "âðåìÿ|x [[1 2]], not in UTF-8",
		"t;T (\xb0C)\n1;2\n":            "t|T (°C) [[1 2]], not in UTF-8",
		"# at 20 \xb0C\nt;x\n1;2\n":     "t|x [[1 2]]",
		"время;x\n1;2\n":                "время|x [[1 2]]",
	})
	for footer, crashed := range map[string]bool{"ERROR: Lost atoms\n": true, "Killed\n": true, "Error: 1.2e-05\n": false} {
		blocks, _ := blocksAllWays(t, []byte(log+footer), Options{})
		b := blocks[0]
		if w := b.Warnings[0]; b.IsAboutCrash(w) != crashed || b.IsAboutFooter(w) == crashed || crashed && w.Line != 5 {
			t.Errorf("%q: %v", footer, b.Warnings)
		}
	}
}

func TestNoRemedyLosesRows(t *testing.T) {
	five, many := "1.5 2.5 3.5 4.5 5.5\n", strings.Repeat("1.5 2 3\n", 20)
	for _, text := range []string{
		"0.0 1.0 11\n" + five + five + "6.5\n",
		"0.0 1.0 13\n" + five + five + "6.5 7.5 8.5\n",
		five + five + five + "6.5 7.5\n8.5 9.5\n",
		"1.5 2 3\n4 5\n" + many,
		"1 5 0.5\n2 6 0.6\ntotal 11 1.1\n",
		many + "peak 2.5 3 4\n" + many,
		"1.5 a 3\n2.5 b 4\n3.5 c 5\n4.5 7 6\n",
	} {
		if _, err := blocksAllWays(t, []byte(text), Options{}); err == nil || strings.Contains(err.Error(), "--") {
			t.Errorf("%.80q: %v", text, err)
		}
	}
}

// expectReadings takes texts, each with its tables as outlineOf gives them, or "refused".
// After ", " follows a part of the only warning or of the refusal.
func expectReadings(t *testing.T, cases map[string]string) {
	t.Helper()
	for text, expected := range cases {
		want, reason, _ := strings.Cut(expected, ", ")
		blocks, err := blocksAllWays(t, []byte(text), Options{})
		got, messages := outlineOf(blocks), warningsOf(blocks)
		if refusal, refused := errors.AsType[*Error](err); refused {
			got, messages = "refused", []Warning{{refusal.Line, refusal.Reason}}
		}
		if got != want || len(messages) != min(len(reason), 1) || reason != "" && !strings.Contains(messages[0].Reason, reason) {
			t.Errorf("%.200q: got %.200s %v, want %s", text, got, messages, expected)
		}
	}
}
