package parse_test

import (
	"fmt"
	"testing"

	"github.com/collecth5/collect-h5/parse"
)

func TestCells(t *testing.T) {
	for text, want := range map[string]string{
		"a;b\r\n\r\n007;0,5 # c\r\n":       `1["a" "b"] 3["007" "0,5"] `,
		"# a b\n2*3 [1,2] \"x \"\"y\"\"\"": `1["a" "b"] 2["2*3" "[1,2]" "x \"y\""] `,
		"sep=|\na,b|c\n":                   `1[] 2["a,b" "c"] `,
		"My list\n,1,2,\n":                 `1["My" "list"] 2["" "1" "2" ""] `,
		"1\n\"a\n":                         "line 2: a quotation mark is not closed",
	} {
		lines, err := parse.Cells([]byte(text))
		got := ""
		for _, line := range lines {
			got += fmt.Sprintf("%d%q ", line.Number, line.Cells)
		}
		if err != nil {
			got = err.Error()
		}
		if got != want {
			t.Errorf("%q:\n got %s\nwant %s", text, got, want)
		}
	}
}
