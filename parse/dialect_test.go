package parse

import (
	"errors"
	"fmt"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"golang.org/x/text/encoding/unicode"
)

func utf16(text string, order unicode.Endianness) string {
	encoded, _ := unicode.UTF16(order, unicode.UseBOM).NewEncoder().String(text)
	return encoded
}

const (
	ints   = "int64 [[1 2] [3 4]]"
	floats = "float64 [[1.5 2] [3 4.25]]"
)

func TestReadsWithoutWarning(t *testing.T) {
	for _, c := range []struct {
		name, text, want string
		Options
	}{
		{name: "spaces", text: "  1   2 \n3 4\n", want: ints},
		{name: "tabs", text: "1\t2\n3\t4\n", want: ints},
		{name: "tabs that line up", text: "\t1\t\t2\n\t3\t\t4\n", want: ints},
		{name: "tabs and spaces", text: "1\t2\n3 4\n", want: ints},
		{name: "commas", text: "1,2\n3 , 4\n", want: ints},
		{name: "commas and tabs", text: "1,\t2\n3,\t4\n", want: ints},
		{name: "semicolons", text: "1;2\n3;4\n", want: ints},
		{name: "bars", text: "1 | 2\n3 | 4\n", want: ints},
		{name: "trailing comma", text: "1,2,\n3,4,\n", want: ints},
		{name: "trailing comma but for the last row", text: "1,2,\n3,4\n", want: ints},
		{name: "trailing tab", text: "1\t2\t\n3\t4\t\n", want: ints},
		{name: "rows of a MATLAB matrix", text: "1 2;\n3 4;\n", want: ints},
		{name: "the same with commas", text: "1, 2;\n3, 4;\n", want: ints},
		{name: "decimal commas and semicolons", text: "1,5;2\n3;4,25\n", want: floats},
		{name: "decimal commas and tabs", text: "1,5\t2\n3\t4,25\n", want: floats},
		{name: "CRLF", text: "1 2\r\n3 4\r\n", want: ints},
		{name: "CR", text: "1 2\r3 4\r", want: ints},
		{name: "mixed line ends", text: "1\r2\n3\r\n4\n", want: "int64 [[1] [2] [3] [4]]"},
		{name: "BOM", text: "\ufeff1 2\n3 4\n", want: ints},
		{name: "UTF-16LE", text: utf16("1\t2\r\n3\t4\r\n", unicode.LittleEndian), want: ints},
		{name: "UTF-16BE", text: utf16("1 2\n3 4\n", unicode.BigEndian), want: ints},

		{name: "short forms", text: "+1 .5 5. -.5e1 007\n", want: "float64 [[1 0.5 5 -5 7]]"},
		{name: "Fortran exponents", text: "1.0D+03 1d-2 2.5-101 2.5+101\n", want: "float64 [[1000 0.01 2.5e-101 2.5e+101]]"},
		{name: "not finite", text: "Infinity -INF +inf NaN -nan NA\n", want: "float64 [[+Inf -Inf +Inf NaN NaN NaN]]"},
		{name: "not finite on Windows", text: "1.#INF -1.#IND00 1.#QNAN0e+000 -nan(ind)\n", want: "float64 [[+Inf NaN NaN NaN]]"},
		{name: "typeset minus", text: "\u22121.5 2\n", want: "float64 [[-1.5 2]]"},
		{name: "quoted", text: "\"1\",\"2\"\n\"3\",4\n", want: ints},
		{name: "quoted between blanks", text: "\"1\" \"2\"\n3 \"4\"\n", want: ints},
		{name: "empty fields", text: "1,,3\n,5,\n", want: "float64 [[1 NaN 3] [NaN 5 NaN]]"},
		{name: "empty fields between tabs", text: "1\t\t3\n\t5\t6\n", want: "float64 [[1 NaN 3] [NaN 5 6]]"},
		{name: "an empty field below", text: "1\t2\t3\n4\t\t6\n", want: "float64 [[1 2 3] [4 NaN 6]]"},
		{name: "an empty column with a name", text: "a,b\n1,\n2,\n", want: "float64 [[1 NaN] [2 NaN]]"},
		{name: "touching exponent", text: "3.9830E-07-1.0923E-08-1.0-101-2.0E+00\n", want: "float64 [[3.983e-07 -1.0923e-08 -1e-101 -2]]"},
		{name: "vectors", text: "0\t((1 2 3) (4 5 6))\n1\t( (1 2 3) ( 4 5 6 ) )\n", want: "int64 [[0 1 2 3 4 5 6] [1 1 2 3 4 5 6]]"},
		{name: "lists", text: "[1.5, 2]\n[3, 4.25]\n", want: floats},

		{name: "repeat counts", text: " 3*0.\n 0.5, 0.25, 0.1\n", want: "float64 [[0 0 0] [0.5 0.25 0.1]]"},
		{name: "repeat counts between blanks", text: "1 2*0.5\n3*2\n", want: "float64 [[1 0.5 0.5] [2 2 2]]"},
		{name: "numpy's repr", text: "np.float64(1.5) np.int64(2)\n3 np.float32(4.25)\n", want: floats},
		{name: "numpy's repr in lists", text: "[np.float64(1.5), np.int64(2)]\n[3, np.float64(4.25)]\n", want: floats},
		{name: "Mathematica's exponents", text: "1.5*^-7\t2*^3\n", want: "float64 [[1.5e-07 2000]]"},
		{name: "not applicable", text: "n/a 2\n3 N/A\n", want: "float64 [[NaN 2] [3 NaN]]"},
		{name: "not applicable above text", text: "1,n/a\n2,late\n", want: `records [[1 "n/a"] [2 "late"]]`},
		{name: "no-break spaces", text: "1.5\u00a02\n\u00a03 \u00a04.25\n", want: floats},
		{name: "no-break spaces in Latin-1", text: "1.5\xa02\n3\xa04.25\n", want: floats},
		{name: "no-break spaces as padding", text: "1,\u00a02,a\u00a0b\n3,\u00a04,c\n", want: `records [[1 2 "a\u00a0b"] [3 4 "c"]]`},
		{name: "unused rows of a spreadsheet", text: "1,2\n3,4\n,\n\n,,\n\"\",\"\"\n", want: ints},

		{name: "complex as in Fortran", text: " (1.5,-2.0) ( 3.0E+00, 4.0)\n", want: "complex128 [[(1.5-2i) (3+4i)]]"},
		{name: "complex pairs between commas", text: "(1,2),(3,4)\n(5, 6),(7,8)\n", want: "complex128 [[(1+2i) (3+4i)] [(5+6i) (7+8i)]]"},
		{name: "complex as in numpy", text: " (1.5e+00-2.0e-01j)  (nan+infj)\n (1+-2j) 0j\n", want: "complex128 [[(1.5-0.2i) (NaN+Infi)] [(1-2i) (0+0i)]]"},
		{name: "complex as in MATLAB", text: "1.5e+00+2.0e+00i 2.5-101.5i\n1 - 2i -3.5 + 0i\n", want: "complex128 [[(1.5+2i) (2.5-101.5i)] [(1-2i) (-3.5+0i)]]"},
		{name: "complex as in Julia", text: "1.0 - 2.0im\t0.0 + NaN*im\n", want: "complex128 [[(1-2i) (0+NaNi)]]"},
		{name: "complex as in Mathematica", text: "1.\n0.5 - 0.25*I\n-2.*I\n1 + I\n1.5*^-7 + 2.*^3*I\n1. - 2. I\n", want: "complex128 [[(1+0i)] [(0.5-0.25i)] [(0-2i)] [(1+1i)] [(1.5e-07+2000i)] [(1-2i)]]"},
		{name: "complex in quotes", text: "1,\"0.5 - 0.25*I\"\n", want: "records [[1 (0.5-0.25i)]]"},
		{name: "complex beside real", text: "0.1 (1.0,0.5)\n0.2 -2j\n", want: "records [[0.1 (1+0.5i)] [0.2 (0-2i)]]"},
		{name: "complex with a repeat count", text: "2*(0.0,1.0)\n", want: "complex128 [[(0+1i) (0+1i)]]"},
		{name: "labels that look imaginary", text: "1.5 I 2i 1\n2.5 I 3i 1\n", want: `records [[1.5 "I" "2i" 1] [2.5 "I" "3i" 1]]`},

		{name: "comments", text: "# a\n% b\n1 2 ! c\n@ d\n  // e\n3 4#f\n", want: ints},
		{name: "comments after commas", text: "1,2 # a, b\n3,4, # c\n", want: ints},
		{name: "settings above one row", text: "L = 8\nT = 0.5\nN = 3\n1 2 3\n", want: "int64 [[1 2 3]]"},
		{name: "many settings", text: strings.Repeat("steps 100\n", 30) + "1 2 3\n4 5 6\n", want: "int64 [[1 2 3] [4 5 6]]"},
		{name: "long prose", text: strings.Repeat("this is line 7\n", 1000) + strings.Repeat("n = 1\n", 1000) + "1 2\n3 4\n", want: ints},
		{name: "a count that agrees", text: "title\n2\n1 2\n3 4\n", want: ints},
		{name: "counts whose product agrees", text: "2 2\n" + strings.Repeat("1 2 0.5\n", 4), want: "float64 [[1 2 0.5] [1 2 0.5] [1 2 0.5] [1 2 0.5]]"},
		{name: "banner", text: "**********\n*** run 5 ***\n1 2\n3 4\n", want: ints},
		{name: "title from a spreadsheet", text: "Results,\n,\na,b\n1,2\n3,4\n", want: ints},

		{name: "text column", text: "1 a 2.5\n2 bcd 3\n", want: `records [[1 "a" 2.5] [2 "bcd" 3]]`},
		{name: "quoted text", text: "\"a, \"\"b\"\"\",1\nNA,2\n,3\n", want: `records [["a, \"b\"" 1] ["NA" 2] ["" 3]]`},
		{name: "text that starts late", text: "1,,2\n3,a b,4\n", want: `records [[1 "" 2] [3 "a b" 4]]`},
		{name: "text with marks", text: "1,a#b,@c\n2,50%,d!\n", want: `records [[1 "a#b" "@c"] [2 "50%" "d!"]]`},
		{name: "Latin-1 text", text: "\xe9,1\nb,2\n", want: `records [["é" 1] ["b" 2]]`},
		{name: "dates", text: "2024-01-31;1\n01.02.2024;2\n", want: `records [["2024-01-31" 1] ["01.02.2024" 2]]`},
		{name: "ranges, versions and addresses", text: "0-10,1.2.3,10.0.0.1,1\n10-20,1.3.0,10.0.0.2,2\n", want: `records [["0-10" "1.2.3" "10.0.0.1" 1] ["10-20" "1.3.0" "10.0.0.2" 2]]`},
		{name: "numbers in comments", text: "# box 9.5 9\n1.5 2\n#2.5 3\n# at 2.5 3\n#NVT;1\n3 4.25\n", want: floats},
		{name: "numbers alone in brackets", text: "1,(5)\n2,(6)\n", want: `records [[1 "(5)"] [2 "(6)"]]`},
		{name: "int64", text: "9007199254740993 -9223372036854775808\n", want: "int64 [[9007199254740993 -9223372036854775808]]"},
		{name: "uint64", text: "18446744073709551615 1\n", want: "uint64 [[18446744073709551615 1]]"},
		{name: "large integers beside floats", text: "9007199254740993 1.5\n", want: "records [[9007199254740993 1.5]]"},
		{name: "large integers beside negative ones", text: "18446744073709551615 -1\n", want: "records [[18446744073709551615 -1]]"},
		{name: "large integers that fit", text: "9007199254740992 1.5 100000000000000000000\n", want: "float64 [[9.007199254740992e+15 1.5 1e+20]]"},

		{"Float", "-0 2\n", "float64 [[-0 2]]", Options{Float: true}},
		{"Float changes nothing", "9007199254740993 2\n", "int64 [[9007199254740993 2]]", Options{Float: true}},
		{"Delimiter", "1:2\n3:4\n", ints, Options{Delimiter: ":"}},
		{"Delimiter tab", "1\t\t2\n", "float64 [[1 NaN 2]]", Options{Delimiter: "tab"}},
		{"Delimiter space", "a,b 1\n", `records [["a,b" 1]]`, Options{Delimiter: "space"}},
		{"Decimal", "1,5 2\n3 4,25\n", floats, Options{Decimal: ','}},
		{"Decimal in quotes", "\"1,5\",2\n3,\"4,25\"\n", floats, Options{Decimal: ','}},
		{"Decimal like thousands", "1,234;2\n", "float64 [[1.234 2]]", Options{Decimal: ','}},
		{"Comments", "C 1 2\n1 2 -- x\nEND\n3 4\n", ints, Options{Comments: []string{"C", "END", "--"}}},
		{"SkipRows", "9 9\n9 x\n1 2\n3 4\n", ints, Options{SkipRows: 2}},
		{"Widths", "5.5-117.25\n1.0       \n", "float64 [[5.5 -117.25] [1 NaN]]", Options{Widths: []int{3, 7}}},
		{"one width", "  x  y\n1.52.0 # a\n3.04.2\n", "float64 [[1.5 2] [3 4.2]]", Options{Widths: []int{3}}},
		{"Missing with a comment's mark", "#NV 2\n#NVT\n3 #NV\n", "float64 [[NaN 2] [3 NaN]]", Options{Missing: []string{"#NV"}}},
		{"Delimiter confirms commas", "x\n1,02\n3,04\n", ints, Options{Delimiter: ","}},
		{"Missing", "1 ***** -999.0 null\n", "float64 [[1 NaN NaN NaN]]", Options{Missing: []string{"*", "-999", "null"}}},
	} {
		t.Run(c.name, func(t *testing.T) {
			if table := mustParse(t, c.text, c.Options); summary(table) != c.want || len(table.Warnings) > 0 {
				t.Errorf("got %s %v, want %s", summary(table), table.Warnings, c.want)
			}
		})
	}
}

func TestWarns(t *testing.T) {
	for _, c := range []struct {
		text, want string
		line       int
		reason     string
		Options
	}{
		{text: "1 2\n3 4\nSegmentation fault 11\n", want: ints, line: 3, reason: "crash"},
		{text: "1 2\n3 4\n\nmean 2 3\n27 steps taken\n", want: ints, line: 4, reason: "footer"},
		{text: "title\n3\n1 2\n3 4\n", want: ints, line: 2, reason: "kept as header"},
		{text: "3\n3\n1 2\n3 4\n", want: ints, line: 1, reason: "kept as header"},
		{text: "4 64 4\n1.5 2\n3 4.25\n", want: floats, line: 1, reason: "kept as header"},
		{text: "x 2\n1 2\n3 4\n", want: ints, line: 1, reason: "kept as header"},
		{text: "3\nwater\nH 0 0\nO 1 1\n", want: `records [["H" 0 0] ["O" 1 1]]`, line: 1, reason: "kept as header"},
		{text: ",0,1\n0,5,6\n", want: "int64 [[0 5 6]]", line: 1, reason: "kept as header"},
		{text: "\"\",\"1\",\"2\"\n\"1\",5,6\n", want: "int64 [[1 5 6]]", line: 1, reason: "kept as header"},
		{text: "a,b,1\nc,d,e,2\nf,g,h,3\ni,j,k,4\n", want: `records [["c" "d" "e" 2] ["f" "g" "h" 3] ["i" "j" "k" 4]]`, line: 1, reason: "kept as header"},
		{text: "1 2\n3 4\nsum 1 2 3\nmax 4 5 6\n", want: ints, line: 3, reason: "footer"},
		{text: "slurmstepd: error: oom\n1 2\n3 4\n", want: ints, line: 1, reason: "error message"},
		{text: "1 2\n3 4", want: ints, line: 2, reason: "no line end"},
		{text: "1,2\n,\n3,4\n", want: "float64 [[1 2] [NaN NaN] [3 4]]", line: 2, reason: "no numbers"},
		{text: "\"a\",1\n\"2\",2\n", want: `records [["a" 1] ["2" 2]]`, line: 2, reason: "stored as text"},
		{text: "1,1.23(4)\n2,2.5%\n", want: `records [[1 "1.23(4)"] [2 "2.5%"]]`, line: 1, reason: "stored as text"},
		{text: "1e-999 1\n", want: "float64 [[0 1]]", line: 1, reason: "too small"},
		{text: "1,234\t2\n", want: "float64 [[1.234 2]]", line: 1, reason: "thousands"},
		{text: "a,1\n@b,2\nc,3\n", want: `records [["a" 1] ["c" 3]]`, line: 2, reason: "--comments"},
		{text: strings.Repeat("step 1 done\n", 3), want: `records [["step" 1 "done"] ["step" 1 "done"] ["step" 1 "done"]]`, line: 1, reason: "log"},
		{text: "a b 1\nc \"2\" 2\nd e 3\n", want: `records [["a" "b" 1] ["c" "2" 2] ["d" "e" 3]]`, line: 1, reason: "log"},
		{text: "# x y0 0.25\n1.5 2\n3 4.25\n", want: floats, line: 1, reason: "ends like a row"},
		{text: "x,y0,0.25\n1.5,2\n3,4.25\n", want: floats, line: 1, reason: "ends like a row"},
		{text: "# x y  0.5 1\n  1.5 2\n  3 4.25\n", want: floats, line: 1, reason: "ends like a row"},
		{text: "1 2.5\n# checkpo2 3.5\n3 4.5\n", want: "float64 [[1 2.5] [3 4.5]]", line: 2, reason: "ends like a row"},
		{text: "3\n2.5\n1.5\n0.5\n", want: "float64 [[3] [2.5] [1.5] [0.5]]", line: 1, reason: "may be a count"},
		{text: "0,1,2\n1.5,2,3\n4,5,6\n", want: "float64 [[0 1 2] [1.5 2 3] [4 5 6]]", line: 1, reason: "headings"},
		{text: ",0.1,0.2\n1,2,3\n4,5,6\n", want: "float64 [[NaN 0.1 0.2] [1 2 3] [4 5 6]]", line: 1, reason: "headings"},
		{text: ",0\n1.5,2\n3,4.25\n", want: floats, line: 1, reason: "kept as header"},
		{text: "******\n  1  2\n  3  4\n", want: ints, line: 1, reason: "overflowed"},
		{text: "Wert\n1,2\n3,4\n", want: ints, line: 2, reason: "--decimal ,"},
		{text: "1,2\n3,04\n", want: ints, line: 1, reason: "--decimal ,"},
		{text: "n,cost\n1,1,234.5\n", want: "float64 [[1 1 234.5]]", line: 2, reason: "inside numbers"},
		{text: "mass 1 1.0\nt x y\n1 2 3\n4 5 6\n", want: "int64 [[1 2 3] [4 5 6]]", line: 1, reason: "kept as header"},
		{text: strings.Repeat("step= 1 E= 0.5\n", 20) + "1 2\n3 4\n", want: ints, line: 9, reason: "kept as header"},
		{text: "1,3*x\n2,3*x\n", want: `records [[1 "3*x"] [2 "3*x"]]`, line: 1, reason: "stored as text"},
		{"4.125\n4.250\n4.1", "float64 [[4.125] [4.25] [4.1]]", 3, "cut short", Options{AcceptShort: true}},
	} {
		table := mustParse(t, c.text, c.Options)
		if w := table.Warnings; summary(table) != c.want || len(w) == 0 || w[0].Line != c.line || !strings.Contains(w[0].Reason, c.reason) {
			t.Errorf("%q: got %s %v, want %s and %q at line %d", c.text, summary(table), w, c.want, c.reason, c.line)
		}
	}
}

func TestRefuses(t *testing.T) {
	many := strings.Repeat("1 2 3\n", 50)
	for _, c := range []struct {
		text   string
		line   int
		reason string
	}{
		{"1 2 3\n4 5 6\n7\n", 3, "short row"},
		{"1 2 3\n4 5\n6 7 8\n", 2, "short row"},
		{"1 2 3\n4 5\n" + many, 2, "short row"},
		{many + "4 5\n6\n" + many, 51, "short row"},
		{many + "4 5 6 7 8 9\n" + many, 51, "long row"},
		{"1 2\n3 4 5\n", 2, "long row"},
		{"1 2\n3 4\n" + many, 3, "--skip-rows 2"},
		{"1,2,3,\n4,5,6,\n7,8,\n", 3, "short row"},
		{"1,2,\n3,4,4,\n5,6,\n", 2, "long row"},
		{"1\t2\t\n3\t4\t4\t\n5\t6\t\n", 2, "long row"},
		{"*****, 1\n1, 2\n3, 4\n", 1, "--missing '*'"},
		{"1 2 3\n4 oops 6\n7 nan 9\n", 2, "not a number"},
		{"a 1 2\n3 4\nb 5 6\n", 2, "short row"},
		{"name\tx\ty\nNi\t#N/A\t#N/A\nFe\t1.5\t2\nNi\t2.5\t3\nFe\t3.5\t4\nFe\t3.5\t4\n", 2, "not a number"},
		{"name\tx\ty\nNi\t#N/A\t7\nFe\t1.5\t2\nNi\t2.5\t3\nFe\t3.5\t4\nFe\t3.5\t4\n", 2, "not a number"},
		{"name\tx\ty\nNi\t#DIV/0!\t-4.8e-01\nFe\t1.5\t-1.9e-01\nNi\t1.0\t2.0e-01\nFe\t2.5\t3.0e-01\n", 2, "not a number"},
		{"a,b\n\"two\nlines\",1\nc,2\n", 2, "quote"},
		{"1.5\n2.5\n3.5\n1 2\n3 4\n", 4, "long row"},
		{"1 " + strings.Repeat("1.25", 1000) + "\n", 1, "--widths"},
		{"a 1 2\nb 3 4\nc 5\n", 3, "short row"},
		{"1 2\n3 4\nERROR: lost 3 of 4\n5 6\n", 3, "text inside the table"},
		{"1 2 3\nrestart\n" + many, 2, "text inside the table"},
		{many + "ERROR\n4 5\n", 51, "text inside the table"},
		{many + strings.Repeat("atom 1 2 3 4\n", 20), 51, "text inside the table"},
		{"1 2 3\n4 x 6\n7 8 9\n1 2 3\n", 2, `"x" is not a number`},
		{"4 x 6\n7 8 9\n1 2 3\n", 1, `"x" is not a number`},
		{"4 x\n7 8\n1 2\n", 1, `"x" is not a number`},
		{"1.x5\n2.5\n3.5\n", 1, `"1.x5" is not a number`},
		{many + "x 2 3\n", 51, `"x" is not a number`},
		{many + "4 5Segmentation fault\n", 51, "error message"},
		{many + "4.5Killed\n", 51, "error message"},
		{"1 x 3\n4 y 6\n7 z 9\n1 2 3\n", 4, "holds text above"},
		{"1 NA\n2 oops\n", 2, "not a number"},
		{"1,2\n#N/A,3\n", 2, "--missing"},
		{"1 5% 3\n1 2 3\n1 2 3\n", 1, "not a number"},
		{"a,1\nb,2\n\"c,3\n", 3, "quote"},
		{"1 2\n3 -1.5e-", 2, "cut off inside a number"},
		{"1 2\n3 4\n-", 3, "cut short"},
		{"1 4.125\n2 4.250\n3 4.1", 3, "cut short"},
		{"1 4.125\n2 4.250\n3 4", 3, "cut short"},
		{"1.5e-10\n2.5e-10\n3.5e-1", 3, "cut short"},
		{"1.5e-10\n2.5e-10\n3.5", 3, "cut short"},
		{"1 4.125\n2 4.250\n3 4.1# again\n1 4.125\n", 3, "restarted"},
		{"# t x\n1 4.125\n2 4.25\n3 4.1# t x\n1 4.125\n", 4, "restarted"},
		{many + "1 2 3slurmstepd: error: *** JOB 1 CANCELLED ***\n", 51, "error message"},
		{"  0********\n" + many, 1, "--widths"},
		{"missing\n1.5\n2.5\n", 1, "--missing"},
		{"x 2 3\n" + many, 1, `"x" is not a number`},
		{"x 2 3\nERROR: no file\n" + many, 1, `"x" is not a number`},
		{"1;2\n#NV;3\n4;5\n", 2, "--missing"},
		{"1\t2\n#WERT!\t-3\n4\t5\n", 2, "--missing"},
		{"1,2\n#####,3\n4,5\n", 2, "--missing"},
		{"t,s,x\n1,\"two\nlines\",2\n3,a,4\n5,b,6\n7,c,8\n", 2, "quote"},
		{"1,2\n3,4\n5,", 3, "cut short"},
		{"1 (1 2 3)\n2 (1 2 3\n", 2, "bracket"},
		{"1.0 ***** 3.0\n", 1, "--missing '*'"},
		{"1 *** 3\n2 *** 4\n3 *** 5\n", 1, "--missing '*'"},
		{"1\n2\n*****\n", 3, "--missing '*'"},
		{"5.5-117.25\n", 1, "--widths"},
		{"156.941871509.91096\n", 1, "--widths"},
		{"5.5-117.25 1\n" + many, 1, "--widths"},
		{"1 2\n5-101 2\n", 2, "--widths"},
		{"1,5 2,5\n3,5 4,5\n", 1, "--decimal"},
		{"1,\"1,234.5\"\n2,\"2,234.5\"\n", 1, "groups of digits"},
		{"1.5;2\n1,234;3\n", 2, "groups of digits"},
		{"9007199254740993\n1.5\n", 2, "no 64-bit type"},
		{"123456789012345678901234567890\n", 1, "no 64-bit type"},
		{"1 1e999\n", 1, "too large"},
		{"0x1p3 2\n", 1, "hexadecimal"},
		{"1 2\n0x1f 2\n", 2, "hexadecimal"},
		{"(1,2)\n(3,\n", 2, "incomplete"},
		{"1+2j\n3+1e999j\n", 2, "complex"},
		{"1 999999999*2\n", 1, "limit"},
		{"1\u00a0234,5;2\n", 1, "groups of digits"},
		{"1 2\u00a0345\n", 1, "groups of digits"},
		{"1 2\n3 4\x00\x00\n", 2, "NUL"},
		{many + "\x00\x00\x00\x00", 51, "NUL"},
		{"# a\x00\n1 2\n", 1, "NUL"},
		{"\x1f\x8b\x08\x00", 1, "gzip"},
		{"1 \x02\n", 1, "binary"},
		{utf16("1 2\n3 4\n", unicode.LittleEndian) + "5", 3, "UTF-16"},
		{"", 0, "empty"},
		{"# nothing\n\nyet\n", 0, "no numbers"},
		{"Segmentation fault 11\n", 1, "not a row of numbers"},
		{"Program received signal\nSegmentation fault 11\n", 2, "not a row of numbers"},
		{"Error 1\nExit 2\n", 1, "not a row of numbers"},
	} {
		table, err := parseAllWays(t, []byte(c.text), Options{})
		var refusal *Error
		if !errors.As(err, &refusal) {
			t.Errorf("%.60q is read as %.60s", c.text, summary(table))
		} else if refusal.Line != c.line || !strings.Contains(refusal.Reason, c.reason) {
			t.Errorf("%.60q: got %v, want %q at line %d", c.text, err, c.reason, c.line)
		}
	}
}

func TestKeepsEveryLine(t *testing.T) {
	got := mustParse(t, "Run at 20 \xb0C\r\n\r\n# x y\r\n1 2  # one\r\n \r\n% two\r\n3 4\r\n\r\n# end\r\n", Options{})
	want := &Table{
		Rows: 2, Cols: 2, Kind: Int64, Integral: true, Data: got.Data,
		Header: "Run at 20 °C\n\n# x y", Footer: "\n# end", Columns: []string{"x", "y"},
		Notes:  []Note{{0, true, "  # one"}, {1, false, " "}, {1, false, "% two"}},
		Format: "crlf latin1 %d _1%d",
	}
	if diff := cmp.Diff(want, got); diff != "" {
		t.Error(diff)
	}
}

func TestFields(t *testing.T) {
	got := fmt.Sprint(mustParse(t, "x,x,,f2\né,1,2.5,18446744073709551615\n", Options{}).Fields)
	if want := "[{x text 2} {x_1 int64 8} {f2 float64 8} {f2_3 uint64 8}]"; got != want {
		t.Errorf("got %s, want %s", got, want)
	}
}
