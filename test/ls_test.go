package test

import (
	"encoding/json"
	"fmt"
	"strings"
	"testing"

	"github.com/collecth5/collect-h5/internal/testenv"
	. "github.com/collecth5/collect-h5/test/harness"
)

// fourRuns returns the files of a sweep over L and T.
func fourRuns() map[string]string {
	texts := map[string]string{}
	for i, name := range []string{"o_L6_T0.5.dat", "o_L6_T1.5.dat", "o_L8_T0.5.dat", "o_L8_T1.5.dat"} {
		texts[name] = fmt.Sprintf("# time energy spin\n1.0 %d.25 -1.0\n2.0 %[1]d.50 nan\n3.0 %[1]d.75 1.0\n", i)
	}
	return texts
}

// inEachKind runs a test on fourRuns as a tree, as a cube, and as the recipe stores them.
func inEachKind(t *testing.T, test func(t *testing.T, dir string)) {
	t.Helper()
	InBothLayouts(t, func(t *testing.T, layout string) { test(t, collected(t, fourRuns(), layout)) })
	t.Run("recipe", func(t *testing.T) { test(t, collectedByRecipe(t, fourRuns())) })
}

func TestLsSelects(t *testing.T) {
	t.Parallel()
	inEachKind(t, func(t *testing.T, dir string) {
		ls := func(code int, args ...string) Result {
			t.Helper()
			return Run(t, dir, append([]string{"ls", "collect.h5"}, args...)...).Expect(t, code)
		}
		ExpectText(t, ls(0, "--where", "L=8").Stdout, `name           shape  type     L    T
o_L8_T0.5.dat  3x3    float64  8  0.5
o_L8_T1.5.dat  3x3    float64  8  1.5
`)
		const csv = "name,shape,type,L,T\no_L6_T1.5.dat,3x3,float64,6,1.5\n"
		ExpectText(t, ls(0, "--csv", "--where", "T>0.5", "--where", "L!=8").Stdout, csv)
		ExpectText(t, ls(0, "--csv", "*_L6_*", "--where", "T>=1").Stdout, csv)

		var listed struct {
			Runs []struct {
				Name       string
				Shape      []int
				Parameters map[string]float64
			}
		}
		Check(t, json.Unmarshal([]byte(ls(0, "collect.h5", "--json", "o_L8_T0.5.dat").Stdout), &listed))
		ExpectText(t, fmt.Sprint(listed.Runs), "[{o_L8_T0.5.dat [3 3] map[L:8 T:0.5]} {o_L8_T0.5.dat [3 3] map[L:8 T:0.5]}]")
		if summary := ls(0, "--summary").Stdout; !strings.Contains(summary, "3x3 (4)") || !strings.Contains(summary, "0.5 (2), 1.5 (2)") {
			t.Errorf("the summary is\n%s", summary)
		}

		ExpectText(t, ls(0, "--where", "L=7").Expect(t, 0, "No run").Stdout, "")
		ls(1, "--where", "L=7", "--where", "t=1").Expect(t, 1, `no run has a parameter "t"`)
		ls(1, "nope*").Expect(t, 1, `"nope*"`)
		ls(2, "--where", "T").Expect(t, 2, "in quotes")
	})
}

func TestLsNamesMissingRuns(t *testing.T) {
	t.Parallel()
	inEachKind(t, func(t *testing.T, dir string) {
		const list = "6 0.50\n8 1.5\n10  0.5\n"
		WriteFiles(t, dir, map[string]string{"list": list})
		args := []string{"ls", "collect.h5", "--where", "L=6", "--json", "--params", "list", "--missing-out"}
		o := Run(t, dir, append(args, "again")...).Expect(t, 0, "list:3: 10 0.5").Outcome(t)
		if len(o.Missing) != 1 || o.Missing[0].Line != 3 {
			t.Errorf("missing: %+v", o.Missing)
		}
		ExpectText(t, ContentOf(t, dir, "again"), "10  0.5\n")

		before := ContentOf(t, dir, "collect.h5")
		Run(t, dir, append(args, "./collect.h5")...).Expect(t, 2, "would overwrite")
		Run(t, dir, append(args, "list")...).Expect(t, 2, "would overwrite")
		if ContentOf(t, dir, "collect.h5") != before || ContentOf(t, dir, "list") != list {
			t.Error("--missing-out overwrote an input")
		}
	})
}

func TestLsKeepsTextAsText(t *testing.T) {
	t.Parallel()
	dir := collected(t, map[string]string{"=1+1\x1b[2J\n_m=@x\a.dat": "1 2\n3 4\n"})
	for _, flags := range [][]string{nil, {"--csv"}, {"--json"}, {"--summary"}} {
		out := Run(t, dir, append([]string{"ls", "collect.h5"}, flags...)...).Expect(t, 0).Stdout
		if strings.ContainsAny(out, "\x1b\a") || !strings.Contains(out, "@x") {
			t.Errorf("%v: %q", flags, out)
		}
	}
	ExpectText(t, Run(t, dir, "ls", "collect.h5", "--csv").Stdout, "name,shape,type,m\n"+`'=1+1\x1b[2J\n_m=@x\a.dat,2x2,int64,'@x\a`+"\n")
}

func TestInspectingBadFiles(t *testing.T) {
	t.Parallel()
	dir := collected(t, fourRuns())
	whole := ContentOf(t, dir, "collect.h5")
	WriteFiles(t, dir, map[string]string{"text.h5": "1 2 3\n", "cut.h5": whole[:len(whole)/2]})
	for _, command := range [][]string{{"ls"}, {"verify"}, {"extract", "-C", "out"}, {"plot", "-o", "f.png"}} {
		for name, phrase := range map[string]string{"text.h5": "not an HDF5 file", "cut.h5": "damaged", "none.h5": "no such file"} {
			Run(t, dir, append(command, name)...).Expect(t, 1, name, phrase)
		}
		Run(t, dir, command...).Expect(t, 2, "no collection")
	}
	ExpectFiles(t, dir, "collect.h5", "cut.h5", "text.h5")
}

func TestInspectingForeignFiles(t *testing.T) {
	t.Parallel()
	dir := t.TempDir()
	testenv.Python(t, dir, `
with h5py.File("collect.h5", "w") as f:
    f["cube"] = np.zeros((2, 2, 2))
    f["empty"] = np.zeros((0, 2))
    f["g/big"] = np.array([[1, 2], [3, 4]], ">i2")
    f["g/big"].attrs.update(array=[1, 2], words=["a", "b"], nan=np.nan)
    f["g/loop"] = f["g"]
    f["nowhere"] = h5py.SoftLink("/none")
    f["scalar"] = np.float32(0.5)
    f["words"] = ["a", "b"]
`)
	before := ContentOf(t, dir, "collect.h5")
	for _, flags := range [][]string{{"--json"}, {"--json", "--summary"}} {
		if out := Run(t, dir, append([]string{"ls", "collect.h5"}, flags...)...).Expect(t, 0).Stdout; !json.Valid([]byte(out)) {
			t.Errorf("not JSON: %s", out)
		}
	}
	Run(t, dir, "verify", "collect.h5").Expect(t, 0, "without a checksum")
	Run(t, dir, "extract", "collect.h5", "-C", "out").Expect(t, 0, "cube: passed over", "words: passed over")
	ExpectText(t, ContentOf(t, dir, "out/g/big")+ContentOf(t, dir, "out/scalar"), "1 2\n3 4\n0.5\n")
	Run(t, dir, "plot", "collect.h5", "g", "-o", "f.svg").Expect(t, 0)
	if ContentOf(t, dir, "collect.h5") != before {
		t.Error("the collection has changed")
	}
}
