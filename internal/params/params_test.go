package params

import (
	"fmt"
	"strings"
	"testing"

	"github.com/collecth5/collect-h5/internal/value/attr"
)

// show writes parameters so that their types can be told: 8, 8f, "8".
func show(params []attr.Attr) string {
	var parts []string
	for _, p := range params {
		format := "%s=%v"
		switch p.Value.(type) {
		case float64:
			format = "%s=%vf"
		case string:
			format = "%s=%q"
		}
		parts = append(parts, fmt.Sprintf(format, p.Name, p.Value))
	}
	return strings.Join(parts, " ")
}

func rules(t testing.TB, pattern, list string, names ...string) *Rules {
	t.Helper()
	var files []ListFile
	if list != "" {
		files = []ListFile{{"list", []byte(list)}}
	}
	l, err := LoadList(files, names)
	if err != nil {
		t.Fatal(err)
	}
	r, err := NewRules(pattern, l)
	if err != nil {
		t.Fatal(err)
	}
	return r
}

// check compares the parameters, followed by " ! warning" for each, or "refused: " and the reason's start.
func check(t *testing.T, r *Rules, path, header, want string) {
	t.Helper()
	params, warnings, err := r.For(path, header)
	got := strings.Join(append([]string{show(params)}, warnings...), " ! ")
	if err != nil {
		got = "refused: " + err.Error()
	}
	refusedAsWanted := strings.HasPrefix(want, "refused: ") && strings.HasPrefix(got, want)
	if got != want && !refusedAsWanted {
		t.Errorf("%s %q:\n got %s\nwant %s", path, header, got, want)
	}
}

func TestParse(t *testing.T) {
	for text, want := range map[string]any{
		"007": int64(7), "-3": int64(-3), "+3": int64(3), "9223372036854775807": int64(1<<63 - 1),
		"1e-3": 0.001, ".5": 0.5, "5.": 5.0, "1.0D+03": 1000.0, "0.0": 0.0, "5e-324": 5e-324,
		"0.10000000000000001": 0.1, "1.000000000000000056e-01": 0.1, "0.50000000000000000000": 0.5,
	} {
		if got := Parse(text); got != want {
			t.Errorf("Parse(%q) = %#v, want %#v", text, got, want)
		}
	}
	for _, text := range []string{"", "-", ".", "e5", "1e", "2d3", "0x10", "1_0", "nan", "inf", "1.2.3", "1e999", "1e-999",
		"1.23e-323", "9223372036854775808", "9007199254740993.0", "3.14159265358979323846"} {
		if got := Parse(text); got != text {
			t.Errorf("Parse(%q) = %#v, want the text", text, got)
		}
	}
}

func TestPaths(t *testing.T) {
	r := rules(t, "", "")
	for path, want := range map[string]string{
		"output_6_10064217.dat":         "p1=6 p2=10064217",
		"a_1/output_007_-3_1e-3.DAT.gz": "p1=7 p2=-3 p3=0.001f a=1",
		"out_L8_T0.5_h=-1_m=xy.dat":     `L=8 T=0.5f h=-1 m="xy"`,
		"out_T0.5":                      "T=0.5f",
		"out_1.5e3":                     "p1=1500f",
		"out_6.sorted.dat":              "p1=6",
		"out_m=a.b.dat":                 `m="a.b"`,
		"T-0.5_h-1_β2.dat":              "T=-0.5f h=-1 β=2",
		"run-1_x-01_2024-01-02.dat":     "",
		"fort.10":                       "",
		"L8_L16_L8.dat":                 "L=8 L_2=16",
		"p1=5_6.dat":                    "p1=5 p1_2=6",
		"header3_run4_NAME=x.dat":       `param_header=3 run=4 param_NAME="x"`,
		"o_18446744073709551615.dat":    `p1="18446744073709551615"`,
		"L=8/n_steps=a_b/node01/o.dat":  `node=1 n_steps="a_b" L=8`,
		"r_L=8_T=0.5.tar.gz/o.dat":      "L=8 T=0.5f",
		"L=8/o_L8.0.dat":                "L=8f",
		"L=8/o_L6.dat":                  "L=6 ! L is 6 in the name but 8 in a folder; 6 is stored",
	} {
		check(t, r, path, "", want)
	}
}

func TestHeaders(t *testing.T) {
	r := rules(t, "", "")
	for header, want := range map[string]string{
		"# T = 0.5\n% L=8, seed=3; m=xy":     `T=0.5f L=8 seed=3 m="xy"`,
		"# setup: T = 300 K  L = 8 h = 2":    "T=300 L=8 h=2",
		"! dt = 1.0D-03 [s] ! the step":      "dt=0.001f",
		`# title = "a b" source_x = 1`:       `title="a b" param_source_x=1`,
		"# t = 1\n# t = 2\n# L = 8\n# L = 8": "L=8",
		"# [1]=time [2]=dt":                  "",
		"# T = 298.0(K), state 8":            "T=298f",
		" Mach = 0.1   Re = 1.26 e 6":        "Mach=0.1f",
		"# a = 1, b = 2 and so on":           "a=1",
		"# m = a, b\n# x = 1, inf":           "",
		"# 1=time 2=dt":                      "",
		"# we set T = 0.5 here":              "",
		"# N = 10 million\n# k = 2 pi":       "",
		"# T = 0,5\n# size = 8 8 8":          "",
		"# y = a*x+b\n# =====\n# x =":        "",
	} {
		check(t, r, "out.dat", header, want)
	}
	check(t, r, "T0.50.dat", "# T = 0.5", "T=0.5f")
	check(t, r, "T0.5.dat", "# T = 0.6", "T=0.5f ! T is 0.5 in the name but 0.6 in the header; 0.5 is stored")

	var long strings.Builder
	for i := range 1000 {
		fmt.Fprintf(&long, "# k%d = 1\n", i)
	}
	if params, _, _ := r.For("out.dat", long.String()); len(params) != maxHeaderParams {
		t.Errorf("a long header gave %d parameters", len(params))
	}
}

func TestPatterns(t *testing.T) {
	for _, c := range []struct{ pattern, path, want string }{
		{"output_{L:int}_{seed}.dat", "x/output_6_12.dat.gz", "L=6 seed=12"},
		{"output_{L:int}_{seed}.dat", "output_6.5_12.dat", "refused: does not fit"},
		{"o_{T:float}_{tag:str}.dat", "h=1/o_1_007.dat", `T=1f tag="007" h=1`},
		{"./L{L}/*_{seed}.dat", "a/L8/out_6_12.dat", "L=8 seed=12"},
		{"L{L}/o.dat", "o.dat", "refused: does not fit"},
		{"{model}_{L}.dat", "ising_2d_8.dat", `model="ising_2d" L=8`},
		{"{L}_{model}.dat", "8_ising_2d.dat", `L=8 model="ising_2d"`},
		{"{model}{L:int}.dat", "x_y128.dat", `model="x_y" L=128`},
		{"{a}-{b}.dat", "1e-3--2.dat", "a=0.001f b=-2"},
		{"{L}/o_{L}.dat", "8/o_8.dat", "L=8"},
		{"{L}/o_{L}.dat", "8/o_9.dat", "refused: does not fit"},
		{"Re-{Re}/", "T1/Re-100/a/o_3.dat", "Re=100 p1=3 T=1"},
		{"Re-{Re}/", "T1/Re-100", "refused: does not fit"},
		{"h{h:float}.dat", "h-0p5.dat", "h=-0.5f"},
		{"{{{2}}}+{filename}", "{3}+x", `p2=3 param_filename="x"`},
	} {
		check(t, rules(t, c.pattern, ""), c.path, "", c.want)
	}
	for _, bad := range []string{"{L", "L}", "{}", "{L:double}", "{a/b}", "{a}{b}", "{a:int}{b:float}", "\xff"} {
		if _, err := NewRules(bad, nil); err == nil {
			t.Errorf("the pattern %q was accepted", bad)
		}
	}
}

func TestGroup(t *testing.T) {
	params := []attr.Attr{{Name: "L", Value: int64(6)}, {Name: "T", Value: 0.5}, {Name: "N", Value: 1e6},
		{Name: "param_header", Value: "../a%2F\n\xffé"}}
	got, err := Group(params, []string{"L", "T", "N", "header"})
	if want := "L=6/T=0.5/N=1000000/header=..%2Fa%252F%0A%FFé"; got != want || err != nil {
		t.Errorf("got %q, %v; want %q", got, err, want)
	}
	if _, err := Group(params, []string{"seed"}); err == nil || !strings.Contains(err.Error(), "it has L, T") {
		t.Errorf("an absent key gave %v", err)
	}
}

func TestParseAttr(t *testing.T) {
	for text, want := range map[string]string{"n=3": "n=3", "note=a=b": `note="a=b"`, "e=": `e=""`, "history=0.5": "param_history=0.5f"} {
		if a, err := ParseAttr(text); err != nil || show([]attr.Attr{a}) != want {
			t.Errorf("%s: got %v, %v; want %s", text, a, err, want)
		}
	}
	for _, bad := range []string{"n", "=3", "a/b=1"} {
		if _, err := ParseAttr(bad); err == nil {
			t.Errorf("%q was accepted", bad)
		}
	}
}

func FuzzFor(f *testing.F) {
	f.Add("o_{L}_*.dat", "L T\n6 0.5\n", "T=0.5/o_6_x.dat", "# a = 1, b = 'c'")
	f.Add("", "a,1\nb,2\n", "o_a_1_p1=3.dat", "")
	f.Fuzz(func(t *testing.T, pattern, list, path, header string) {
		l, _ := LoadList([]ListFile{{"list", []byte(list)}}, nil)
		r, err := NewRules(pattern, l)
		if err != nil {
			return
		}
		r.Learn(path)
		params, _, _ := r.For(path, header)
		r.findUnclear(path)
		r.Reread(Stored{Path: path, Params: params}, ByHand{}, true)
		seen := map[string]bool{}
		for _, p := range params {
			if seen[p.Name] || safeName(p.Name) != p.Name || p.Value == nil || strings.ContainsAny(p.Name, "/\x00") {
				t.Fatalf("unusable parameters: %s", show(params))
			}
			seen[p.Name] = true
		}
		r.NewTally().Add(path, params)
	})
}

func BenchmarkFor(b *testing.B) {
	for name, r := range map[string]*Rules{
		"no flags": rules(b, "", ""),
		"list":     rules(b, "", "L seed\n6 10064217\n8 1\n"),
		"pattern":  rules(b, "output_{L:int}_{seed}.dat", ""),
	} {
		b.Run(name, func(b *testing.B) {
			const path = "sweep/output_6_10064217.dat"
			for b.Loop() {
				if _, _, err := r.For(path, ""); err != nil {
					b.Fatal(err)
				}
			}
		})
	}
}
