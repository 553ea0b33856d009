package named

import (
	"strings"
	"testing"
)

func TestParse(t *testing.T) {
	for text, want := range map[string]string{
		"energy = -1.5\n": "energy: -1.5",
		"energy = -1.5\r\nm=3e-1\r\n\r\nsteps = 40":           "energy|m|steps: -1.5 3e-1 40",
		"E=-1.1 M=0.1\nE=-1.2 M=nan\n":                        "E|M: -1.1 0.1 -1.2 nan",
		"E = -1.1 eV, <|m|> = 0.1; chi = 2.D0\n":              "E|<|m|>|chi: -1.1 0.1 2.D0",
		"E = -1.1 eV M = 0.1\n":                               "E|M: -1.1 0.1",
		"total energy = -1 kinetic energy = 2 Ry\n":           "total energy|kinetic energy: -1 2",
		"energy: -1.5\nloss: 2\n":                             "energy|loss: -1.5 2",
		"x = 1.5 +- 0.1\ny = 2 ± 3\n":                         "x|x_err|y|y_err: 1.5 0.1 2 3",
		"model = xy\na = 1\n# a remark\nb = 2\n":              "a|b: 1 2",
		"step = 1\nE = 5\nstep = 2\nE = 6\n":                  "step|E: 1 5 2 6",
		"step = 1\nE = 5\nstep = 2\n":                         "",
		"a = 1\nb = 2\nb = 3\na = 4\n":                        "",
		"a = 1\nb =\n":                                        "",
		"a = 1\nb = 2\nc = ****\n":                            "",
		"a = 1\nb = 2\nc = 1.5e\n":                            "",
		"a = 1,5\nb = 2,500 +- 0,1 eV\nn = 3\n":               "a|b|b_err|n: 1.5 2.500 0.1 3",
		"a=1,b=-2,5e-3\n":                                     "a|b: 1 -2.5e-3",
		"a = 1,500\nb = 2\nc = 3\n":                           "",
		"a = 1,5\nb = 2.5\nc = 3\n":                           "",
		"a = 1,2,3\nb = 2,5\n":                                "",
		"a = 1 2\nb = 3 4\n":                                  "",
		"T = 1\n0 1\n1 2\n":                                   "",
		"a = 1\nb = 2\nSegmentation fault\n":                  "",
		"a = 1\nb = 2\nError: diverged\n":                     "",
		"\xff\xfea\x00=\x001\x00":                             "a: 1",
		"\ufeffa = 1":                                         "a: 1",
		"Killed: 9\n":                                         "",
		"atom 1: 0.5\natom 2: 0.6\n":                          "",
		"12:30 5\n12:31 6\n":                                  "",
		"model = xy\nalgorithm = wolff\nsteps = 100\n":        "",
		"# T = 1\n":                                           "",
		"a = 1\n" + strings.Repeat("\n", MaxSize) + "b = 2\n": "",
	} {
		got := ""
		if n, ok := Parse([]byte(text)); ok {
			got = strings.Join(n.Names, "|") + ": " + strings.Join(n.Values, " ")
		}
		if got != want {
			t.Errorf("%.60q: got %q, want %q", text, got, want)
		}
	}
}

func TestCommentsAboveAreTheHeader(t *testing.T) {
	n, ok := Parse([]byte("# T = 1\r\n# L = 8\r\nE = 5\r\n# later\r\nE = 6\r\n"))
	if !ok || n.Header != "# T = 1\n# L = 8" || n.Rows() != 2 {
		t.Errorf("got %+v, %v", n, ok)
	}
}

func TestATableCostsNoAllocation(t *testing.T) {
	text := []byte("# T = 1\n0 1\n1 2\n")
	if n := testing.AllocsPerRun(10, func() { Parse(text) }); n > 0 {
		t.Errorf("%v allocations", n)
	}
}
