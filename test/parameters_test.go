package test

import (
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/collecth5/collect-h5/internal/testenv"

	. "github.com/collecth5/collect-h5/test/harness"
)

// expectParameter compares the values of a key, with their types, in the order of the tables' names.
func expectParameter(t *testing.T, dir, key, want string) {
	t.Helper()
	runs, _ := Collection(t, filepath.Join(dir, "collect.h5"))
	byName := map[string]string{}
	for _, run := range runs {
		switch value := run.Params[key].(type) {
		case nil:
			byName[run.Name] = "-"
		case float64:
			byName[run.Name] = fmt.Sprintf("%vf", value)
		default:
			byName[run.Name] = fmt.Sprintf("%#v", value)
		}
	}
	var got []string
	for _, name := range slices.Sorted(maps.Keys(byName)) {
		got = append(got, byName[name])
	}
	ExpectText(t, key+": "+strings.Join(got, " "), key+": "+want)
}

func tablesNamed(names ...string) map[string]string {
	texts := map[string]string{}
	for i, name := range names {
		texts[name] = TableText(i, 3)
	}
	return texts
}

func configuredRuns() map[string]string {
	return Union(tablesNamed("runs/a/out.dat", "runs/b/out.dat", "runs/c/deep/out.dat"), map[string]string{
		"runs/settings.toml":        "L = 8\nT = 9\n",
		"runs/a/.hydra/config.yaml": "T: 1\nclip: null\nn: 3\n",
		"runs/b/config.json":        "{\n \"T\": 1.5,\n \"clip\": 2,\n \"n\": 3\n}\n",
		"runs/c/params.txt":         "T = 2\nclip = 3\nn = 3\n",
		"runs/c/data.xml":           "<?xml version='1.0'?>\n<a>\n1 2\n3 4\n</a>\n",
	})
}

func TestConfigurationsGiveParameters(t *testing.T) {
	t.Parallel()
	expect := func(t *testing.T, dir string) {
		expectParameter(t, dir, "T", "1f 1.5f 2f")
		expectParameter(t, dir, "L", "8 8 8")
		Run(t, dir, "verify", "collect.h5").Expect(t, 0)
	}
	InBothLayouts(t, func(t *testing.T, layout string) {
		dir := WriteFiles(t, t.TempDir(), configuredRuns())
		Run(t, dir, "--strict", "--all", layout, "runs").Expect(t, 0)
		ExpectFiles(t, dir, "collect.h5")
		expect(t, dir)
		_, constants, _ := strings.Cut(Run(t, dir, "ls", "collect.h5").Expect(t, 0).Stdout, "same in all:")
		ExpectSame(t, slices.Sorted(strings.FieldsSeq(constants)), []string{"L=8", "n=3"})
	})
	t.Run("in a bundle", func(t *testing.T) {
		for flags, want := range map[string]string{"": "1f 1.5f 2f", "--group-by T": "1.5f 1f 2f"} {
			dir := WriteFiles(t, t.TempDir(), map[string]string{"node.tar": GnuBundle(t, configuredRuns())})
			Run(t, dir, strings.Fields("--strict --all --from-tars node.tar "+flags)...).Expect(t, 0)
			expectParameter(t, dir, "L", "8 8 8")
			expectParameter(t, dir, "T", want)
		}
	})
	t.Run("in a bundle, below one that is stored", func(t *testing.T) {
		bundle := GnuBundle(t, Union(tablesNamed("a/out.dat"), map[string]string{"a/config.yaml": "T: 2\n"}))
		dir := WriteFiles(t, t.TempDir(), Union(tablesNamed("b/out.dat"), map[string]string{"config.yaml": "T: 1\n", "node.tar": bundle}))
		Run(t, dir, "--all", "config.yaml", "b").Expect(t, 0)
		Run(t, dir, "--all", "--from-tars", "node.tar").Expect(t, 0)
		expectParameter(t, dir, "T", "1 2")
	})
	t.Run("named, and left in place", func(t *testing.T) {
		dir := WriteFiles(t, t.TempDir(), configuredRuns())
		Run(t, dir, "--strict", "-r", "--config", "config.*", "--config", "runs/*.toml", "--config", "*.txt", "runs").Expect(t, 0)
		expect(t, dir)
		ExpectSame(t, len(FilesIn(t, dir)), 6)

		WriteFiles(t, dir, Union(tablesNamed("runs/d/out.dat"), map[string]string{"runs/d/config.ini": "T = 4\n"}))
		Run(t, dir, "-r", "runs").Expect(t, 0)
		expectParameter(t, dir, "T", "1f 1.5f 2f 4f")
		Run(t, dir, "-r", "--config", "typo.json", "--keep", "runs/c/data.xml").Expect(t, 1, "no file matches", "not a table")
	})
	t.Run("stored after the tables", func(t *testing.T) {
		dir := WriteFiles(t, t.TempDir(), configuredRuns())
		Run(t, dir, "-r", "runs").Expect(t, 0)
		Run(t, dir, "--all", "runs").Expect(t, 0)
		expect(t, dir)

		WriteFiles(t, dir, tablesNamed("runs/d/out.dat"))
		Run(t, dir, "--all", "runs").Expect(t, 0)
		expectParameter(t, dir, "T", "1f 1.5f 2f 9f")
	})
	t.Run("by edit", func(t *testing.T) {
		dir := WriteFiles(t, t.TempDir(), Union(tablesNamed("runs/a/out.dat", "runs/b/out.dat"),
			map[string]string{"runs/a/deck.json": `{"T": 1, "n": 1}`, "runs/b/deck.json": `{"T": 2, "n": 2}`}))
		Run(t, dir, "--all", "runs").Expect(t, 0)
		expectParameter(t, dir, "T", "- -")
		edit(t, dir, "runs/a/out.dat --set n=7").Expect(t, 0)
		edit(t, dir, "--config deck.json").Expect(t, 0)
		expectParameter(t, dir, "T", "1 2")
		expectParameter(t, dir, "n", "7 2")
	})
}

func TestABadConfigurationIsKeptWithAWarning(t *testing.T) {
	t.Parallel()
	files := Union(tablesNamed("runs/a/out.dat", "runs/a/config.dat"), map[string]string{"runs/a/config.json": "{\n\"a\": 1,\n\"b\": 2,\n"})
	dir := WriteFiles(t, t.TempDir(), files)
	Run(t, dir, "--all", "runs").Expect(t, 0, "runs/a/config.json: this configuration gives no parameters", "line 3")
	expectParameter(t, dir, "a", "- -")
	Run(t, dir, "extract", "collect.h5").Expect(t, 0)
	ExpectText(t, ContentOf(t, dir, "runs/a/config.json"), files["runs/a/config.json"])
}

// However the names reach a collection, it ends with one reading for each kind.
func TestAKindEndsWithOneReading(t *testing.T) {
	t.Parallel()
	const first, second = "h-1_P500MPa_T2_c=1234e8.dat", "h1_P1GPa_T1.5_c=9f3cab.dat"
	const alone, beside = "Re-1/o.dat", "Re1/o.dat"
	files := tablesNamed(first, second)
	files[first], files[second] = "# dt = 1\n"+files[first], "# dt = 0.5\n"+files[second]
	ways := map[string][][]string{
		"at once": {{first, second}},
		"added":   {{first}, {second}},
		"merged":  {{"-o", "a.h5", first}, {"-o", "b.h5", second}, {"merge", "-o", "collect.h5", "a.h5", "b.h5"}},
		"bundled": {{"pack", "-o", "b.tar", first, second}, {"--from-tars", "b.tar"}},
	}
	InBothLayouts(t, func(t *testing.T, layout string) {
		for way, commands := range ways {
			dir := WriteFiles(t, t.TempDir(), files)
			for _, args := range commands {
				if args[0] != "pack" {
					args = append(slices.Clip(args), layout)
				}
				Run(t, dir, append(args, "--strict")...).Expect(t, 0)
			}
			t.Log(way)
			for key, want := range map[string]string{"h": "-1 1", "P": `"500MPa" "1GPa"`, "T": "2f 1.5f", "c": `"1234e8" "9f3cab"`, "dt": "1f 0.5f"} {
				expectParameter(t, dir, key, want)
			}
			ExpectFiles(t, dir, "collect.h5")
			Run(t, dir, "verify", "collect.h5").Expect(t, 0)
		}
	})

	dir := WriteFiles(t, t.TempDir(), tablesNamed(alone, beside))
	Run(t, dir, alone).Expect(t, 0)
	expectParameter(t, dir, "Re", "-")
	Run(t, dir, beside).Expect(t, 0, "of 1 table were read anew")
	expectParameter(t, dir, "Re", "-1 1")
}

func TestAnEarlierReadingIsMendedAndNeverRefused(t *testing.T) {
	t.Parallel()
	files := tablesNamed("iv_B0.1T.dat", "iv_B0.2T.dat")
	dir := collected(t, files)
	// This gives the values that commit 627055e read, without a history that says the user wanted them.
	edit(t, dir, "--set B=0").Expect(t, 0)
	testenv.Python(t, dir, `
with h5py.File("collect.h5", "r+") as f:
    f.attrs["history"] = f.attrs["history"].splitlines()[0]`)
	Run(t, WriteFiles(t, dir, files), "--strict", "iv_B0.1T.dat", "iv_B0.2T.dat").Expect(t, 0)
	ExpectFiles(t, dir, "collect.h5")
	expectParameter(t, dir, "B", "0.1f 0.2f")
}

func TestWhatTheUserHasSetIsNotReadAnew(t *testing.T) {
	t.Parallel()
	dir := collected(t, tablesNamed("Re-1.dat", "Re-2.dat"))
	edit(t, dir, "Re-1.dat --set Re=-1").Expect(t, 0)
	Run(t, WriteFiles(t, dir, tablesNamed("Re-3.dat")), "Re-3.dat").Expect(t, 0)
	edit(t, dir, "--reread").Expect(t, 0)
	expectParameter(t, dir, "Re", "-1 - -")
}

func TestALaterListLeavesEarlierRunsAlone(t *testing.T) {
	t.Parallel()
	lists := map[string]string{"a.csv": "T,L,seed\n1,8,3\n2,16,4\n", "b.csv": "T,L,seed\n5,8,3\n6,16,4\n"}
	dir := WriteFiles(t, t.TempDir(), Union(lists, tablesNamed("a/o_16_4.dat", "a/o_8_3.dat", "b/o_16_4.dat", "b/o_8_3.dat")))
	Run(t, dir, "--params", "a.csv", "a/o_8_3.dat", "a/o_16_4.dat").Expect(t, 0)
	Run(t, dir, "--params", "b.csv", "b/o_8_3.dat", "b/o_16_4.dat").Expect(t, 0)
	expectParameter(t, dir, "T", "2 1 6 5")
	edit(t, dir, "--reread").Expect(t, 0)
	expectParameter(t, dir, "T", "2 1 6 5")
}

func TestTheNamesOfAnotherProgramsFileAreReadAcrossTheirKind(t *testing.T) {
	t.Parallel()
	dir := collectedByRecipe(t, tablesNamed("o_h-1.dat", "o_h1.dat"))
	const want = "name,shape,type,h\no_h-1.dat,3x2,float64,-1\n"
	ExpectText(t, Run(t, dir, "ls", "collect.h5", "--csv", "--where", "h<0").Expect(t, 0).Stdout, want)
	Run(t, dir, "merge", "-k", "-o", "merged.h5", "collect.h5").Expect(t, 0)
	ExpectText(t, Run(t, dir, "ls", "merged.h5", "--csv", "--where", "h<0").Expect(t, 0).Stdout, want)
	edit(t, dir, "--where h=-1 --set T=2").Expect(t, 0)
	expectParameter(t, dir, "T", "2 -")
}

func TestAnUnclearNameOffersCommandsThatWork(t *testing.T) {
	t.Parallel()
	for i, want := range []string{"100 200", "-100 -200"} {
		dir := WriteFiles(t, t.TempDir(), tablesNamed("Re-100/out_1.dat", "Re-200/out_1.dat"))
		said := Run(t, dir, "--strict", "-r", ".").Expect(t, 0).Stderr
		expectParameter(t, dir, "Re", "- -")
		patterns := regexp.MustCompile(`collect-h5 edit collect.h5 --pattern '(.*)'`).FindAllStringSubmatch(said, -1)
		if len(patterns) != 2 {
			t.Fatal(said)
		}
		edit(t, dir, "--pattern "+patterns[i][1]).Expect(t, 0)
		expectParameter(t, dir, "Re", want)
		expectParameter(t, dir, "p1", "1 1")
	}
}

// The parameters of a source that was named from the root must not change when more is added from elsewhere.
func TestPathsFromTheRootAreReadAsTheyWere(t *testing.T) {
	t.Parallel()
	dir := WriteFiles(t, t.TempDir(), tablesNamed("7/out.dat", "8/out.dat"))
	Run(t, dir, filepath.Join(dir, "7/out.dat")).Expect(t, 0)
	Run(t, dir, "8/out.dat").Expect(t, 0)
	Run(t, os.TempDir(), "edit", filepath.Join(dir, "collect.h5"), "--reread").Expect(t, 0)
	expectParameter(t, dir, "p1", "7 8")
	expectParameter(t, dir, "p2", "- -")
}

func TestFoldersFindTheirRowsInASpreadsheetsList(t *testing.T) {
	t.Parallel()
	dir := WriteFiles(t, t.TempDir(), Union(tablesNamed("runs/L8/seed1/out.dat", "runs/L8/seed2/out.dat"),
		map[string]string{"list.csv": "sep=;\r\nT;L;seed\r\n0,5;8;1\r\n1;8;2\r\n2;16;1\r\n"}))
	Run(t, dir, "--all", "runs", "--params", "list.csv", "--missing-out", "again.csv").Expect(t, 0)
	expectParameter(t, dir, "T", "0.5f 1f")
	ExpectText(t, ContentOf(t, dir, "again.csv"), "sep=;\r\nT;L;seed\r\n2;16;1\r\n")
}
