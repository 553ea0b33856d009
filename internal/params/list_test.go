package params

import (
	"fmt"
	"os"
	"strings"
	"testing"

	"github.com/collecth5/collect-h5/internal/value/attr"
)

func listFiles(texts ...string) []ListFile {
	var files []ListFile
	for i, text := range texts {
		files = append(files, ListFile{fmt.Sprint("list", i+1), []byte(text)})
	}
	return files
}

func TestListForms(t *testing.T) {
	for _, c := range []struct {
		files []string
		names []string
		want  string
	}{
		{[]string{"6 1\n 8\t 2 # slow\n"}, nil, "p1=6 p2=1|p1=8 p2=2"},
		{[]string{"\ufeffL,T\r\n6, 1\r\n\r\n# x\r\n8,0.5"}, nil, "L=6 T=1f|L=8 T=0.5f"},
		{[]string{"# a sweep of mine\n# L seed\n6 1\n"}, nil, "L=6 seed=1"},
		{[]string{"L seed\n6 1\n", "", "8 2\n", "L seed\n"}, nil, "L=6 seed=1|L=8 seed=2"},
		{[]string{"L seed\n6 1\n"}, []string{"a", "header"}, "a=6 param_header=1"},
		{[]string{"a b\t1\n"}, nil, `p1="a b" p2=1`},
		{[]string{"\"a, b\"  1\n"}, nil, `p1="a, b" p2=1`},
		{[]string{"8 1,2\r6 3,4\r"}, nil, `p1=8 p2="1,2"|p1=6 p2="3,4"`},
		{[]string{"ising\npotts\n"}, nil, `p1="ising"|p1="potts"`},
		{[]string{"model\npotts\n"}, []string{"model"}, `model="potts"`},
		{[]string{"inf\n1\n"}, nil, `p1="inf"|p1=1`},
		{[]string{"6 1\n\n8\n"}, nil, "list1:3: 1 values, but the list has 2 columns (p1, p2)"},
		{[]string{"6 1\n"}, []string{"L"}, "list1:1: 2 values, but the list has 1 columns (L)"},
		{[]string{"6 1\n"}, []string{"L", "L"}, `--param-names: two columns are called "L"`},
		{[]string{"L s\n6 1\n", "s L\n1 6\n"}, nil, `list2:1: the columns are ["s" "L"] here, but ["L" "s"] in the list before`},
		{[]string{"# nothing here\n"}, nil, "list1: the parameter list has no rows"},
		{[]string{"1\n\"a\n"}, nil, "list1:2: a quotation mark is not closed"},
		{[]string{"1\n\x00"}, nil, "list1:2: NUL bytes: a binary file, a file damaged by a crash, or UTF-16 without a byte order mark"},
	} {
		var got []string
		l, err := LoadList(listFiles(c.files...), c.names)
		if err != nil {
			got = []string{err.Error()}
		} else {
			for _, row := range l.rows {
				got = append(got, show(row.Params))
			}
		}
		if strings.Join(got, "|") != c.want {
			t.Errorf("%q:\n got %q\nwant %s", c.files, got, c.want)
		}
	}
}

func TestMatching(t *testing.T) {
	const sweep = "L T note\n6 0.5 cold\n8 1 warm\n8 2 hot\n8 2 hot\n2 7 odd\n"
	const unlisted = " ! fits no row of the parameter list"
	for _, c := range []struct{ pattern, list, path, header, want string }{
		{"", sweep, "o_6_0.50.dat", "", `L=6 T=0.5f note="cold"`},
		{"", sweep, "o_8_2.dat", "", `L=8 T=2f note="hot"`},
		{"", sweep, "o_T1_L8.dat", "", `T=1f L=8 note="warm"`},
		{"", sweep, "v3_8_1_99.dat", "", `v=3 L=8 T=1f p3=99 note="warm"`},
		{"", sweep, "o_6.dat", "", `L=6 T=0.5f note="cold"`},
		{"", sweep, "o_8.dat", "", "refused: fits several different rows of the parameter list (list:3 and list:4)"},
		{"", sweep, "o_8.dat", "# T = 1", `L=8 T=1f note="warm"`},
		{"", sweep, "L=8/o_2.dat", "", `T=2f L=8 note="hot"`},
		{"", sweep, "L=8/o_8_2.dat", "", `L=8 T=2f note="hot"`},
		{"", sweep, "o_6.dat", "# T = 3", `L=6 T=0.5f note="cold" ! T is 0.5 in the parameter list but 3 in the header; 0.5 is stored`},
		{"", sweep, "o_hot_6_0.5.dat", "", "L=6 T=0.5f" + unlisted},
		{"", sweep, "o.dat", "", unlisted},
		{"", "L s\n6 1\n", "o_7_1.dat", "", "L=7 s=1" + unlisted},
		{"", "L s\n6 1\n", "o_1.dat", "", "p1=1" + unlisted},
		{"", "xy_2d 6\nxy 6\n", "o_xy_2d_6_5.dat", "", `p2=6 p3=5 p1="xy_2d"`},
		{"", "a b 1\nb a 1\na a 1\n", "o_b_a_1.dat", "", `p3=1 p1="b" p2="a"`},
		{"o_{T}.dat", sweep, "o_1.dat", "", `T=1f L=8 note="warm"`},
		{"o_{L:str}.dat", sweep, "o_06.dat", "", `L="06" T=0.5f note="cold"`},
		{"o_{L}_{s}.dat", "6 1 x\n", "o_6_1.dat", "", `L=6 s=1 p3="x"`},
		{"o_{#}.dat", sweep, "o_02.dat", "", `line=2 L=8 T=1f note="warm"`},
		{"o_{#}.dat", sweep, "o_0.dat", "", "line=0" + unlisted},
		{"o_{#}_{L}.dat", sweep, "o_2_6.dat", "", "refused: has L=6 in its name, but row 2 of the parameter list (list:3) has 8"},
		{"o_{#}.dat", "5\n\n6\n", "o_2.dat", "", "line=2 p1=6 ! {#} was counted without the comments and blank lines between the parameter list's rows"},
	} {
		check(t, rules(t, c.pattern, c.list), c.path, c.header, c.want)
	}
	l, _ := LoadList(listFiles(sweep), nil)
	if _, err := NewRules("o_{x}.dat", l); err == nil {
		t.Error("a pattern that shares no name with the list was accepted")
	}
}

func TestTally(t *testing.T) {
	const list = "L seed\r\n6  1\r\n8 2\r\n8 2\r\n 8 3 # late\r\n"
	// However the runs were stored, and whether or not the list names its columns, the same row is missing.
	for name, stored := range map[string]*Rules{
		"recipe": nil, "no flags": rules(t, "", ""), "pattern": rules(t, "o_{L}_{seed}.dat", ""), "list": rules(t, "", list),
	} {
		for text, want := range map[string]string{list: "L seed\r\n 8 3 # late\r\n", "6 1\n8 2\n8 3": "8 3\n"} {
			tally := rules(t, "", text).NewTally()
			for _, path := range []string{"o_6_1.dat", "o_8_2.dat", "o_9_9.dat"} {
				var params []attr.Attr
				if stored != nil {
					params, _, _ = stored.For(path, "")
				}
				tally.Add(path, params)
			}
			if got := string(tally.MissingList()); got != want {
				t.Errorf("%s: missing %q, want %q", name, got, want)
			}
		}
	}

	tally := rules(t, "o_{#}.dat", "5\n5\n5\n").NewTally()
	tally.Add("o_1.dat", nil)
	tally.Add("o_99.dat", []attr.Attr{{Name: "line", Value: int64(3)}})
	if rows := tally.Missing(); len(rows) != 1 || rows[0].Line != 2 {
		t.Errorf("by number, missing %v", rows)
	}
	tally.Add("o_2.dat", nil)
	if text := tally.MissingList(); len(text) != 0 {
		t.Errorf("with every run done, missing %q", text)
	}
}

func TestListsAreFoundLikeInputs(t *testing.T) {
	t.Chdir(t.TempDir())
	for _, name := range []string{"p.1", "p.2", "p.10", "p.[1]", "._p.1"} {
		if err := os.WriteFile(name, nil, 0o666); err != nil {
			t.Fatal(err)
		}
	}
	for pattern, want := range map[string]string{
		"*.[0-9]*": "p.1 p.2 p.10", "./p.[!1]": "p.2", "p.[1]": "p.[1]", "q.*": "q.*", "./p.1": "./p.1",
	} {
		if got := strings.Join(ExpandLists([]string{pattern}), " "); got != want {
			t.Errorf("%s gives %s, want %s", pattern, got, want)
		}
	}
}

func TestRowNeedsEveryUsualKind(t *testing.T) {
	for _, c := range []struct{ name, list, paths, want string }{
		{"a summary hides nothing", "1\n2\n3\n4\n", "o_1.dat o_2.dat.gz s_1.dat s_2.dat s_3.dat", "list:3: 3   (no o_#.dat)|list:4: 4"},
		{"rows that have not run do not vote", "1\n2\n3\n4\n5\n", "o_1.dat o_2.dat s_1.dat s_2.dat s_3.dat", "list:3: 3   (no o_#.dat)|list:4: 4|list:5: 5"},
		{"a rare kind is not needed", "1\n2\n3\n4\n", "o_1.dat o_2.dat o_3.dat o_4.dat x_1.dat x_2.dat a/x_2.dat", ""},
		{"signs and points make no kind", "-1\n0.5\n2\n3\n4\n", "o_-1.dat o_0.5.dat o_2.dat o_3.dat o_4.dat", ""},
		{"the list's words make no kind", "xy 1\nxy 2\nxy_2d 1\n", "o_xy_1.dat o_xy_2.dat o_xy_2d_1.dat", ""},
		{"nor do they hide one", "xy 1\nxy 2\nz 1\n", "o_xy_1.dat o_z_1.dat s_xy_1.dat s_xy_2.dat s_z_1.dat", "list:2: xy 2   (no o_#_#.dat)"},
	} {
		tally := rules(t, "", c.list).NewTally()
		for path := range strings.FieldsSeq(c.paths) {
			tally.Add(path, nil)
		}
		var got []string
		for _, row := range tally.Missing() {
			got = append(got, row.String())
		}
		if strings.Join(got, "|") != c.want {
			t.Errorf("%s: missing %q, want %s", c.name, got, c.want)
		}
	}
}
