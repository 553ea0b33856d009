package params

import (
	"strings"
	"testing"
)

func showList(text string) string {
	l, err := LoadList(listFiles(text), nil)
	if err != nil {
		return err.Error()
	}
	var rows []string
	for _, row := range l.rows {
		rows = append(rows, show(row.Params))
	}
	return strings.Join(rows, "|")
}

func TestListsAsSpreadsheetsSaveThem(t *testing.T) {
	const want = `L=8 T=0.5f model="xy"|L=16 T=2f model="a b"`
	for way, text := range map[string]string{
		"clean":                     "L,T,model\n8,0.5,xy\n16,2,a b\n",
		"semicolons":                "L;T;model\n8;0.5;xy\n16;2;a b\n",
		"decimal commas":            "L;T;model\r\n8;0,5;xy\r\n16;2;a b\r\n",
		"decimal commas in quotes":  "L,T,model\n8,\"0,5\",xy\n16,2,a b\n",
		"decimal commas and tabs":   "L\tT\tmodel\n8\t0,5\txy\n16\t2\ta b\n",
		"all in quotes":             "\"L\",\"T\",\"model\"\n\"8\",\"0.5\",\"xy\"\n\"16\",\"2\",\"a b\"\n",
		"sep line":                  "sep=;\nL;T;model\n8;0,5;xy\n16;2;a b\n",
		"another sep":               "\ufeffsep=|\nL|T|model\n8|0.5|xy\n16|2|a b\n",
		"title":                     "My first sweep\nL,T,model\n8,0.5,xy\n16,2,a b\n",
		"title in a cell":           "Sweep of 2024;;\n;;\nL;T;model\n8;0,5;xy\n16;2;a b\n",
		"title with commas":         "A sweep of mine, March, Ann\nL,T,model\n8,0.5,xy\n16,2,a b\n",
		"title with a year":         "Sweep,2024,\nL,T,model\n8,0.5,xy\n16,2,a b\n",
		"title above blanks":        "My first sweep\nL T model\n8 0.5 xy\n16 2 \"a b\"\n",
		"units":                     "L,T,model\nsites,K,\n8,0.5,xy\n16,2,a b\n",
		"units in full":             "L,T,model\nsites,kelvin,name\n8,0.5,xy\n16,2,a b\n",
		"units of pure numbers":     "L,T,model\n1,K,-\n8,0.5,xy\n16,2,a b\n",
		"units between blanks":      "L T model\n[-] [K] [-]\n8 0.5 xy\n16 2 \"a b\"\n",
		"rows of separators":        ",,\nL,T,model\n8,0.5,xy\n,,\n16,2,a b\n,,\n",
		"separators at each end":    ";L;T;model;\n;8;0,5;xy;\n;16;2;a b;\n",
		"tabs at each end":          "\tL\tT\tmodel\t\n\t8\t0.5\txy\t\n\t16\t2\ta b\t\n",
		"separators after the rows": "L,T,model\n8,0.5,xy,\n16,2,a b,\n",
		"an empty column":           "L,,T,model\n8,,0.5,xy\n16,,2,a b\n",
		"an index":                  ",L,T,model\n0,8,0.5,xy\n1,16,2,a b\n",
		"all at once":               "sep=;\r\nSweep;;;;\r\n;;;;\r\n;L;T;model;\r\n;-;K;;\r\n;8;0,5;xy;\r\n;;;;\r\n;16;2;a b;\r\n",
	} {
		utf16 := "\xff\xfe" + strings.Join(strings.Split(strings.TrimPrefix(text, "\ufeff"), ""), "\x00") + "\x00"
		for _, text := range []string{text, utf16} {
			if got := showList(text); got != want {
				t.Errorf("%s, %q:\n got %s", way, text, got)
			}
		}
		// What is saved for resubmitting must read the same.
		if got := showList(string(rules(t, "", text).NewTally().MissingList())); got != want {
			t.Errorf("the missing rows of %s:\n got %s", way, got)
		}
	}
}

func TestCellsStayAsTheyAreWritten(t *testing.T) {
	for text, want := range map[string]string{
		"id,l\n1,\"32,64\"\n2,\"[1,2]\"\n":   `id=1 l="32,64"|id=2 l="[1,2]"`,
		"id\tN\n1\t1,000\n":                  `id=1 N="1,000"`,
		"m,clip\nsgd,off\nsgd,1\n":           `m="sgd" clip="off"|m="sgd" clip="1"`,
		"c,m\nab,x\ncd,y\n12,z\n":            `c="ab" m="x"|c="cd" m="y"|c="12" m="z"`,
		"c n i\n1234e8 2*3 1\n9f3cab 5% 2\n": `c="1234e8" n="2*3" i=1|c="9f3cab" n="5%" i=2`,
		"L,T\nauto,none\n8,1\n":              `L="auto" T="none"|L=8 T=1`,
		"n,el\n1,K\n2,Na\n":                  `n=1 el="K"|n=2 el="Na"`,
		"L,T\n8,\n16,1\n":                    `L=8 T=""|L=16 T=1`,
		"a;b\n1.250,5;1 000\n":               "a=1250.5f b=1000",
		"a,b\n\"1,250.5\",1.250\n":           "a=1250.5f b=1.25f",
		"a;b\n0,5;1.250\n":                   "list1:2: the list has decimal commas, so the point of 1.250 may separate thousands; write it without one",
		"T\n0.5\n":                           "T=0.5f",
		"a;b\nc;d\n":                         `p1="a" p2="b"|p1="c" p2="d"`,
		"L,T \xb0C\n8,1\n":                   "L=8 T °C=1",
		"6,1\n8,2\n":                         "p1=6 p2=1|p1=8 p2=2",
		"x 1\nfast 2\n":                      `p1="x" p2=1|p1="fast" p2=2`,
	} {
		if got := showList(text); got != want {
			t.Errorf("%q:\n got %s\nwant %s", text, got, want)
		}
	}
}

func TestTheKindDecidesWhichColumnsItsNumbersAre(t *testing.T) {
	const list = "T,L,seed\n0.5,8,1\n1,8,2\n2,16,1\n"
	for _, c := range []struct{ list, paths, want string }{
		{list, "out_8_1.dat", "L=8 seed=1 T=0.5f"},
		{list, "out_8_0.5.dat out_16_2.dat", "L=8 T=0.5f seed=1"},
		{list, "out_32_1.dat out_8_1.dat out_8_2.dat", "L=32 seed=1 ! fits no row of the parameter list"},
		// 1 and 2 would fit the columns in their order, but the other names do not.
		{"a,b\n1,2\n2,1\n3,1\n", "o_1_2.dat o_2_1.dat o_1_3.dat", "b=1 a=2"},
		{list, "runs/L8/seed2/out.dat", "T=1f L=8 seed=2"},
		{list, "runs/8/2/out.dat runs/16/1/out.dat", "T=1f L=8 seed=2"},
		{list, "batch1/out_8.dat batch2/out_8.dat", "refused: fits several"},
		{"8 1\n8 2\n", "L8/seed2/out.dat L8/seed1/out.dat", "p1=8 p2=2 seed=2 L=8"},
		{"m,L,T\nxy,8,1\nising,8,2\n", "ising/out_8.dat", `L=8 m="ising" T=2`},
		{"beta,L,n\n0.44,16,3\n", "beta_0.44_L_16.dat", "beta=0.44f p1=0.44f L=16 p2=16 n=3"},
		{"Re,T\n100,1\n", "Re-100/out.dat", "Re=100 T=1"},
		{"h,T\n-1,1\n", "h-1.dat", "h=-1 T=1"},
	} {
		paths := strings.Fields(c.paths)
		check(t, learnt(t, "", c.list, paths...), paths[0], "", c.want)
	}
}
