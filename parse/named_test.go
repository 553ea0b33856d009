package parse_test

import (
	"fmt"
	"testing"

	"github.com/collecth5/collect-h5/parse"
)

func TestNamedNumbersAreColumns(t *testing.T) {
	p := parse.Parser{Options: parse.Options{NamedNumbers: true}}
	for text, want := range map[string]string{
		"# T = 2\nenergy = -1.5\nsteps = 40\n": `"# T = 2" [energy steps] [-1.5 40]`,
		"E=-1.1 M=0.1\nE=-1.2 M=0.2\n":         `"" [E M] [-1.1 0.1 -1.2 0.2]`,
		"a = 1\nb = 2\nc = 3\n":                `"" [a b c] [1 2 3]`,
		"T = 2\n1 2\n3 4\n":                    `"T = 2" [] [1 2 3 4]`,
	} {
		table, err := p.Parse([]byte(text))
		if err != nil {
			t.Errorf("%q: %v", text, err)
			continue
		}
		values, _ := table.Dense()
		if got := fmt.Sprintf("%q %v %v", table.Header, table.Columns, values.RawMatrix().Data); got != want {
			t.Errorf("%q: got %s, want %s", text, got, want)
		}
	}
}
