package document

import (
	"fmt"
	"strings"
	"testing"
	"unicode/utf8"
)

func show(name, text string) string {
	contents, err := Read(name, []byte(text))
	if err != nil {
		return err.Error()
	}
	var parts []string
	for _, v := range contents.Values {
		if v.IsText {
			v.Text = "'" + v.Text + "'"
		}
		parts = append(parts, v.Key+"="+v.Text)
	}
	if contents.LeftOut > 0 {
		parts = append(parts, fmt.Sprint("less ", contents.LeftOut))
	}
	return strings.Join(parts, " ")
}

var samples = []struct{ name, text, want string }{
	{"a.json", `{"T": 1.50, "opt": {"lr": 1e-3, "name": "007"}, "l": [32, "a", {"b": null}], "on": true, "e": {}}`,
		`T=1.50 opt.lr=1e-3 opt.name='007' l='[32,"a",{"b":null}]' on=true e='{}'`},
	{"a.JSON", `{"loss": NaN, "top": -Infinity, "s": "a NaN", "a/b": 1}`, `loss='NaN' top='-Infinity' s='a NaN' a_b=1`},
	{"params", "{\n \"a\": 1, \"a\": 2, \"b\": 3, \"b\": 3}\n", "b=3"},
	{"a.yaml", "clip: null\nopt:\n  lr: 1e-3 # rate\n  on: True\nn: 10_000\ns: '1'\nl:\n- 1\n- x\n",
		`clip=null opt.lr=1e-3 opt.on=true n=10000 s='1' l='[1,"x"]'`},
	{"a.yml", "base: &b {x: 1, y: 2}\nrun:\n  <<: *b\n  y: 3\nt: !!python/tuple [1, 2]\n", `base.x=1 base.y=2 run.y=3 run.x=1 t='[1,2]'`},
	{"a.yaml", "# nothing\n", ""},
	{"a.toml", "T = 2.0\nn = 1_000\n[opt]\nname = 'a'\nl = [1, 2.5]\nday = 2024-01-02\n", `T=2.0 n=1000 opt.day='2024-01-02' opt.l='[1,2.5]' opt.name='a'`},
	{"a.ini", "; top\n[run]\nT = 1.5 ; K\nname: \"a # b\"\nurl = http://x/#y\nl = 1\n  2\n", `run.T=1.5 run.name='a # b' run.url=http://x/#y run.l=1 2`},
	{"md.mdp", "; run\ndt   = 0.002;ps\n  ref-t = 300   300 ; two\ndefine =\ninclude = ; none\n", "dt=0.002 ref-t=300 300 define= include="},
	{"params.txt", "% setup\nT = 0.5; % K\nL=8 ! size\nl = 1;2\nn = 3;;\n", "T=0.5 L=8 l=1;2 n=3"},
	{"a.nml", "title\n &run ! c = 1\n T=1.5d0, f = 'a/b''c  ', on=.TRUE.\n x(1, 2) = 3, l = 1, 2\n 3 p%q=(1,2) /\ncards 1 2\n$two n=1 $END\n&none\n/\n",
		`run.T=1.5d0 run.f='a/b'c' run.on=true run.x(1,2)=3 run.l='[1,2,3]' run.p.q=(1,2) two.n=1`},
	{"pw.in", "&control\n ecut = 30\n&end\n", "control.ecut=30"},
}

func TestLinesWithColons(t *testing.T) {
	got, err := Read("params.txt", []byte("L: 8\n"))
	if err != nil || len(got.Values) != 1 || got.Values[0] != (Value{Key: "L", Text: "8"}) {
		t.Errorf("got %v, %v", got, err)
	}
}

func TestFormats(t *testing.T) {
	utf16 := func(text string) string {
		return "\xff\xfe" + strings.Join(strings.Split(text, ""), "\x00") + "\x00"
	}
	for _, c := range samples {
		for _, text := range []string{c.text, "\ufeff" + c.text, utf16(c.text), strings.ReplaceAll(c.text, "\n", "\r\n"), strings.ReplaceAll(c.text, "\n", "\r")} {
			if got := show(c.name, text); got != c.want {
				t.Errorf("%s %q:\n got %s\nwant %s", c.name, text, got, c.want)
			}
		}
	}
}

func TestRefusals(t *testing.T) {
	laughs := "a0: &a0 [x, x, x, x, x, x, x, x, x, x]\n"
	for i := 1; i < 12; i++ {
		laughs += fmt.Sprintf("a%d: &a%[1]d [%s]\n", i, strings.Repeat(fmt.Sprintf("*a%d,", i-1), 10))
	}
	for _, c := range []struct{ name, text, want string }{
		{"a.json", "{\"a\": 1,\n \"b\": }", "JSON: line 2: invalid character"},
		{"a.json", `{"a": 1`, "unexpected EOF"},
		{"a.json", "{}\n{}", "more follows"},
		{"a.json", "[1]", "no keys"},
		{"a.json", strings.Repeat("[", MaxSize), "32 levels"},
		{"a.json", strings.Repeat(" ", MaxSize+1), "larger than 1 MiB"},
		{"a.yaml", "a: 1\n b: [\n", "YAML: line 2"},
		{"a.yaml", laughs, "aliases"},
		{"a.yaml", "a: &a [*a]", "32 levels"},
		{"a.toml", "a = 1\nb = \n", "TOML: line 2"},
		{"a.toml", "a = " + strings.Repeat("[", MaxSize/2), "brackets"},
		{"a.toml", strings.Repeat("a.", 100_000) + "a = 1", "32 levels"},
		{"a.ini", "[a]\nb = 1\noops\n", `line 3: key-value delimiter not found: "oops"`},
		{"config.dat", "# x = 1\n1 2\n3 4\n", "line 2"},
		{"params.txt", "--lr=0.1\n", "line 1: this is no key"},
		{"a.nml", "&run\n a = 'b\n/\n", "line 2: in &run: a quotation mark"},
		{"a.nml", "&run\n a = 1\n", "not closed"},
		{"a.nml", "a = 1\n", "no line starts with &name"},
	} {
		if got := show(c.name, c.text); !strings.HasPrefix(got, "it ") || !strings.Contains(got, c.want) {
			t.Errorf("%s %.40q gives %.200s, want %s", c.name, c.text, got, c.want)
		}
	}
}

func TestValuesPastALimitAreCounted(t *testing.T) {
	var text strings.Builder
	fmt.Fprintf(&text, "long: &l %s\nlonger: [%s]\n%s: 1\n", strings.Repeat("x", MaxText+1), strings.Repeat("*l,", 1000), strings.Repeat("k", MaxKey+1))
	for i := range MaxValues + 2 {
		fmt.Fprintf(&text, "k%d: 1\n", i)
	}
	contents, err := Read("a.yaml", []byte(text.String()))
	if err != nil || len(contents.Values) != MaxValues || contents.LeftOut != 5 {
		t.Errorf("%d values, %d left out, %v", len(contents.Values), contents.LeftOut, err)
	}
}

func TestAliasesDoNotSwellTheValues(t *testing.T) {
	text := "a: &a " + strings.Repeat("x", MaxText) + "\n"
	for i := range 100 {
		text += fmt.Sprintf("k%d: *a\n", i)
	}
	contents, err := Read("a.yaml", []byte(text))
	if want := MaxTotal / MaxText; err != nil || len(contents.Values) != want || contents.LeftOut != 101-want {
		t.Errorf("%d values, %d left out, %v", len(contents.Values), contents.LeftOut, err)
	}
}

func TestWhatIsADocument(t *testing.T) {
	for _, c := range []struct {
		name, text string
		want       bool
	}{
		{"a.YAML", "1 2\n", true},
		{"a.upf", "<UPF version=\"2\">\n1 2\n", true},
		{"a.upf", "<PP_INFO>\n1 2\n</PP_INFO>\n", true},
		{"a.out", "\ufeff<?xml version='1.0'?>", true},
		{"state", "{\n \"a\": 1,\n \"b\": 2\n}\n", true},
		{"a.cfg", "# c\n[run]\na = 1\n", true},
		{"a.ini", "a = 1\nb = 2\n", true},
		{"pos.ini", "n = 2\n1 2\n3 4\n", false},
		{"a.dat", "<E> <M>\n1 2\n", false},
		{"a.dat", "{\"T\": 1}\n1 2\n", false},
		{"a.dat", "{{1, 2}, {3, 4}}\n", false},
	} {
		if Is(c.name, []byte(c.text)) != c.want {
			t.Errorf("%s %q is a document: %v", c.name, c.text, !c.want)
		}
	}
}

func FuzzRead(f *testing.F) {
	for _, c := range samples {
		f.Add(c.name, c.text)
	}
	f.Fuzz(func(t *testing.T, name, text string) {
		contents, _ := Read(name, []byte(text))
		for _, v := range contents.Values {
			if v.Key == "" || strings.ContainsAny(v.Key, "/\x00") || !utf8.ValidString(v.Key) || len(v.Text) > MaxText {
				t.Errorf("unusable value %q = %q", v.Key, v.Text)
			}
		}
	})
}
