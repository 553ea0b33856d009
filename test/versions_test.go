package test

import (
	"fmt"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/collecth5/collect-h5/internal/testenv"
	. "github.com/collecth5/collect-h5/test/harness"
)

// These tests give a collection another version of a source that it has.

func namesIn(t *testing.T, dir string) (names []string) {
	t.Helper()
	runs, _ := Collection(t, filepath.Join(dir, "collect.h5"))
	for _, run := range runs {
		names = append(names, run.Name)
	}
	return names
}

func TestALogIsReplacedWhateverItWasStoredAs(t *testing.T) {
	t.Parallel()
	texts := []string{"starting up\n", logOf(1), "1 0.5\n2 0.7\n", "crashed\n", logOf(2)}
	for _, way := range []string{"--all", "--flat", "--part-size=1", "merge"} {
		t.Run(way, func(t *testing.T) {
			t.Parallel()
			dir := t.TempDir()
			for i, text := range texts {
				WriteFiles(t, dir, map[string]string{"run/job.log": text, "run/out.dat": TableText(1, 4), "other/more.dat": TableText(2, 4)})
				command := []string{"--all", way, "run", "other"}
				if way == "merge" {
					Run(t, dir, "--all", "-o", "part.h5", "run", "other").Expect(t, 0)
					command = []string{"merge", "part.h5"}
				}
				if i > 0 {
					Run(t, dir, append(command, "--keep")...).Expect(t, 3, "job.log", "--replace")
				}
				Run(t, dir, append(command, "--replace")...).Expect(t, 0)

				out := t.TempDir()
				Run(t, dir, "extract", "collect.h5", "-C", out).Expect(t, 0)
				files := FilesIn(t, out)
				ExpectSame(t, len(files), 3)
				ExpectText(t, ContentOf(t, out, files[slices.IndexFunc(files, func(f string) bool { return path.Base(f) == "job.log" })]), text)
			}
		})
	}
}

func TestALogThatGainsASecondTable(t *testing.T) {
	t.Parallel()
	first, _, _ := strings.Cut(logOf(1), "\n\n")
	for _, flag := range []string{"--replace=false", "--replace"} {
		dir := WriteFiles(t, t.TempDir(), map[string]string{"run.log": first + "\n"})
		Run(t, dir, "--keep", "run.log").Expect(t, 0)
		Run(t, WriteFiles(t, dir, map[string]string{"run.log": logOf(1)}), flag, "run.log").Expect(t, 0)
		ExpectSame(t, namesIn(t, dir), []string{"run.log/0", "run.log/1"})
		expectExtracted(t, dir, map[string]string{"run.log": logOf(1)})
	}
}

func TestADumpThatGainsFramesKeepsThemInOrder(t *testing.T) {
	t.Parallel()
	InBothLayouts(t, func(t *testing.T, layout string) {
		dir := WriteFiles(t, t.TempDir(), map[string]string{"a.xyz": trajectory(3)})
		Run(t, dir, layout, "--keep", "a.xyz").Expect(t, 0)
		edit(t, dir, "--set model=lj").Expect(t, 0)
		Run(t, WriteFiles(t, dir, map[string]string{"a.xyz": trajectory(5)}), "a.xyz").Expect(t, 0)
		ExpectSame(t, namesIn(t, dir), strings.Fields("a.xyz/0 a.xyz/1 a.xyz/2 a.xyz/3 a.xyz/4"))
		ExpectSame(t, strings.Count(parametersIn(t, dir, "collect.h5"), "model=lj"), 3)

		Run(t, WriteFiles(t, dir, map[string]string{"a.xyz": trajectory(2)}), "a.xyz").Expect(t, 1, "--replace")
		expectExtracted(t, dir, map[string]string{"a.xyz": trajectory(5)})
		Run(t, dir, "--replace", "a.xyz").Expect(t, 0)
		expectExtracted(t, dir, map[string]string{"a.xyz": trajectory(2)})
	})
}

func TestFramesThatWereRemovedAreStoredAgain(t *testing.T) {
	t.Parallel()
	for _, frame := range []string{"1", "2", "3"} {
		texts := map[string]string{"a.dat": frames(1, 2, 3)}
		dir := collectionOf(t, texts, "--keep")
		edit(t, dir, "--remove --yes --where k="+frame).Expect(t, 0)
		Run(t, dir, "a.dat").Expect(t, 0)
		expectExtracted(t, dir, texts)
	}
}

func TestTheSameBytesArePresentHoweverTheyAreRead(t *testing.T) {
	t.Parallel()
	texts := map[string]string{"a.dat": "# T = 2\n" + TableText(1, 4)}
	for _, flags := range [][]string{{"--split-rows=2"}, {"--skip-rows=2"}, {"--all", "--include=none"}} {
		dir := collectionOf(t, Union(texts), "--keep")
		edit(t, dir, "--set T=3").Expect(t, 0)
		before := parametersIn(t, dir, "collect.h5")
		Run(t, dir, append(flags, "a.dat")...).Expect(t, 0, "stored already")
		ExpectFiles(t, dir, "collect.h5")
		ExpectSame(t, parametersIn(t, dir, "collect.h5"), before)
		expectExtracted(t, dir, texts)
	}
}

func TestMergeKeepsAPartWhoseParametersWereEdited(t *testing.T) {
	t.Parallel()
	dir := collectionOf(t, TableSet(1, 2), "--keep")
	Run(t, dir, "-o", "part.h5", "output_1.dat").Expect(t, 0)
	Run(t, dir, "edit", "part.h5", "--set", "p1=5").Expect(t, 0)
	Run(t, dir, "merge", "part.h5").Expect(t, 1, "another p1")
	Run(t, dir, "merge", "-o", "new.h5", "--keep", "collect.h5", "part.h5").Expect(t, 3, "differs")
	ExpectFiles(t, dir, "collect.h5", "new.h5", "part.h5")
}

func TestMergeKeepsACopyWhoseParametersAreKnownNowhereElse(t *testing.T) {
	t.Parallel()
	for name, change := range map[string]func(dir string){
		"a note":  func(dir string) { changed(t, dir, `f["output_1.dat"].attrs["note"] = "diverged"`) },
		"a value": func(dir string) { changed(t, dir, `f["output_1.dat"].attrs["p1"] = 5`) },
		"a list": func(dir string) {
			WriteFiles(t, dir, map[string]string{"list.csv": "n,T\n1,0.5\n2,0.7\n"})
			Run(t, dir, "edit", "collect.h5", "--params", "list.csv").Expect(t, 0)
		},
	} {
		dir := collectionOf(t, TableSet(1, 2))
		WriteFiles(t, dir, map[string]string{"a.h5": ContentOf(t, dir, "collect.h5")})
		change(dir)
		own := ContentOf(t, dir, "collect.h5")
		Run(t, dir, "merge", "-o", "new.h5", "a.h5", "collect.h5").Expect(t, 3, "differs")
		if ContentOf(t, dir, "collect.h5") != own {
			t.Errorf("the copy with %s has changed", name)
		}
	}
	dir := collectionOf(t, TableSet(1, 2))
	WriteFiles(t, dir, map[string]string{"a.h5": ContentOf(t, dir, "collect.h5")})
	changed(t, dir, `f["output_1.dat"].attrs["p1"] = 5`)
	Run(t, dir, "merge", "-o", "a.h5", "collect.h5").Expect(t, 1, "another p1")
	ExpectFiles(t, dir, "a.h5", "collect.h5")
}

func TestMergeKeepsACopyWhoseLaterBlockWasChanged(t *testing.T) {
	t.Parallel()
	dir := collectionOf(t, map[string]string{"a.dat": frames(1, 2, 3)})
	WriteFiles(t, dir, map[string]string{"a.h5": ContentOf(t, dir, "collect.h5")})
	changed(t, dir, `f["a.dat/2"].attrs["k"] = 30`)
	Run(t, dir, "merge", "-o", "new.h5", "a.h5", "collect.h5").Expect(t, 3, "differs")
	Run(t, dir, "merge", "-o", "new.h5", "collect.h5").Expect(t, 1, "another k")
	ExpectFiles(t, dir, "collect.h5", "new.h5")
	Run(t, dir, "merge", "-o", "new.h5", "--replace", "collect.h5").Expect(t, 0)
	ExpectSame(t, testenv.Python(t, dir, `print(h5py.File("new.h5")["a.dat/2"].attrs["k"])`), "30")
}

func TestMergeKeepsACopyWhoseParametersAHardLinkCannotGain(t *testing.T) {
	t.Parallel()
	texts := map[string]string{"runs/a.txt": "some words\n", "runs/b.txt": "some words\n"}
	dir := WriteFiles(t, t.TempDir(), texts)
	Run(t, dir, "--all", "-o", "copy.h5", "runs").Expect(t, 0)
	testenv.Python(t, dir, `with h5py.File("copy.h5", "a") as f: f["_files/runs/b.txt"].attrs["note"] = "mine"`)

	WriteFiles(t, dir, map[string]string{"runs/a.txt": texts["runs/a.txt"]})
	ExpectSame(t, os.Link(filepath.Join(dir, "runs/a.txt"), filepath.Join(dir, "runs/b.txt")), nil)
	Run(t, dir, "--all", "runs").Expect(t, 0)
	Run(t, dir, "merge", "copy.h5").Expect(t, 3, "another note")
	ExpectFiles(t, dir, "collect.h5", "copy.h5")
}

func TestMergeKeepsAGoodCopyOfACubeThatHasLostAParameter(t *testing.T) {
	t.Parallel()
	dir, _ := cubeOfRuns(t, 3)
	sound := ContentOf(t, dir, "collect.h5")
	dir = WriteFiles(t, t.TempDir(), map[string]string{"damaged.h5": Flipped(sound, placeIn(t, dir, "L", firstChunk)+5, 1), "good.h5": sound})
	Run(t, dir, "merge", "-o", "new.h5", "damaged.h5", "good.h5").Expect(t, 3, "without their L")
	ExpectFiles(t, dir, "damaged.h5", "good.h5", "new.h5")
}

func TestEqualFilesOfOneFlatNameAreOneTable(t *testing.T) {
	t.Parallel()
	for folders, code := range map[[3]string]int{{"node1", "node2", "node3"}: 0, {"T=1", "T=2", "T=3"}: 3} {
		dir := t.TempDir()
		for _, folder := range folders {
			WriteFiles(t, dir, map[string]string{folder + "/a.dat": TableText(1, 4)})
		}
		Run(t, dir, "--flat", folders[0]+"/a.dat", folders[1]+"/a.dat").Expect(t, code)
		Run(t, dir, "--flat", folders[2]+"/a.dat").Expect(t, min(code, 1))
		ExpectSame(t, namesIn(t, dir), []string{"a.dat"})
	}
}

func TestFramesKeepTheirParametersWhenAnEarlierOneComesBack(t *testing.T) {
	t.Parallel()
	InBothLayouts(t, func(t *testing.T, layout string) {
		for _, way := range [][]string{{"a.dat"}, {"merge", "a.h5"}} {
			texts := map[string]string{"a.dat": frames(1, 2, 3)}
			dir := collectionOf(t, texts, "--keep", layout)
			WriteFiles(t, dir, map[string]string{"a.h5": ContentOf(t, dir, "collect.h5")})
			edit(t, dir, "--remove --yes --where k=1").Expect(t, 0)
			edit(t, dir, "--where k=2 --set mark=7").Expect(t, 0)
			Run(t, dir, way...).Expect(t, 0)
			for where, name := range map[string]string{"k=1": "a.dat/0", "k=2": "a.dat/1", "k=3": "a.dat/2", "mark=7": "a.dat/1"} {
				if list := Run(t, dir, "ls", "collect.h5", "--csv", "--where", where).Expect(t, 0).Stdout; !strings.Contains(list, name) {
					t.Errorf("%s is not true of %s:\n%s", where, name, list)
				}
			}
			expectExtracted(t, dir, texts)
		}
	})
}

func TestAFullerVersionCostsNoChangeUnasked(t *testing.T) {
	t.Parallel()
	for _, c := range []struct{ flag, change, next string }{
		{"--keep", `f["a.dat/1"].attrs["columns"] = ["t", "E"]`, frames(1, 2, 3, 4)},
		{"--keep", `del f["a.dat/0"]; f.move("a.dat/1", "a.dat/0")`, frames(1, 2, 3)},
		{"--split-rows=2", `del f["a.dat/0"]; f["a.dat/2"].attrs["note"] = 1`, TableText(1, 6)},
	} {
		first := strings.TrimSuffix(c.next, "k = 4\n1  5\n2 4\n")
		dir := collectionOf(t, map[string]string{"a.dat": first}, c.flag)
		changed(t, dir, c.change)
		before := ContentOf(t, dir, "collect.h5")
		texts := map[string]string{"a.dat": c.next}
		Run(t, WriteFiles(t, dir, texts), "a.dat").Expect(t, 1, "--replace")
		if ContentOf(t, dir, "collect.h5") != before {
			t.Errorf("the collection has changed after %s", c.change)
		}
		Run(t, dir, "--replace", "a.dat").Expect(t, 0)
		expectExtracted(t, dir, texts)
	}
}

func TestMergeKeepsAGrownCopyWithOtherParameters(t *testing.T) {
	t.Parallel()
	dir := collectionOf(t, map[string]string{"a.dat": frames(1, 2, 3, 4)})
	Run(t, WriteFiles(t, dir, map[string]string{"a.dat": frames(1, 2, 3)}), "-o", "a.h5", "a.dat").Expect(t, 0)
	changed(t, dir, `f["a.dat/1"].attrs["k"] = 20`)
	Run(t, dir, "merge", "-o", "a.h5", "collect.h5").Expect(t, 1, "another k")
	Run(t, dir, "merge", "-o", "a.h5", "--replace", "collect.h5").Expect(t, 0)
	ExpectSame(t, testenv.Python(t, dir, `print(h5py.File("a.h5")["a.dat/1"].attrs["k"])`), "20")
}

func TestMergeKeepsACopyWhoseOwnValueResemblesItsName(t *testing.T) {
	t.Parallel()
	for name, change := range map[string]string{"o_1_7.dat": `["p1"] = 7`, "o_h-1.dat": `["h"] = -1`, "o_B1.5T.dat": `["B"] = 1`} {
		dir := collectionOf(t, map[string]string{name: TableText(1, 4)})
		WriteFiles(t, dir, map[string]string{"a.h5": ContentOf(t, dir, "collect.h5")})
		changed(t, dir, `f["`+name+`"].attrs`+change)
		Run(t, dir, "merge", "-o", "new.h5", "a.h5", "collect.h5").Expect(t, 3, "differs")
		ExpectFiles(t, dir, "collect.h5", "new.h5")
	}
}

func TestMergeKeepsEqualFlatTablesWithOtherParameters(t *testing.T) {
	t.Parallel()
	dir := WriteFiles(t, t.TempDir(), map[string]string{"T1/a.dat": TableText(1, 4), "T2/a.dat": TableText(1, 4)})
	Run(t, dir, "--flat", "-o", "a.h5", "T1/a.dat").Expect(t, 0)
	Run(t, dir, "--flat", "-o", "b.h5", "T2/a.dat").Expect(t, 0)
	Run(t, dir, "merge", "a.h5", "b.h5").Expect(t, 3, "differs")
	Run(t, dir, "merge", "b.h5").Expect(t, 1, "another T")
}

func TestAUsersCopyOfATableIsNoVersionOfItsSource(t *testing.T) {
	t.Parallel()
	for _, c := range []struct{ flag, original, copied string }{
		{"--keep", "L1.dat/1", "L1.dat/best"},
		{"--group-by=L", "L=1/L1.dat", "L=1/old/L1.dat"},
		{"--group-by=L", "L=1", "L=1_old"},
	} {
		dir := collectionOf(t, map[string]string{"L1.dat": frames(1, 2, 3)}, c.flag)
		WriteFiles(t, dir, map[string]string{"a.h5": ContentOf(t, dir, "collect.h5")})
		changed(t, dir, `f.copy("`+c.original+`", "`+c.copied+`")`)
		const listCopy = `
names = []
h5py.File("%s").visit(names.append)
print([name for name in names if name.startswith("%s")])`
		want := testenv.Python(t, dir, fmt.Sprintf(listCopy, "collect.h5", c.copied))
		Run(t, dir, "merge", "-o", "a.h5", "collect.h5").Expect(t, 0)
		ExpectSame(t, testenv.Python(t, dir, fmt.Sprintf(listCopy, "a.h5", c.copied)), want)
		WriteFiles(t, dir, map[string]string{"L1.dat": frames(4, 5, 6)})
		Run(t, dir, "-o", "a.h5", "--replace", "L1.dat").Expect(t, 0)
		ExpectSame(t, testenv.Python(t, dir, fmt.Sprintf(listCopy, "a.h5", c.copied)), want)
	}
}

func TestReplaceMendsALaterFrame(t *testing.T) {
	t.Parallel()
	for _, change := range []string{`[0, 0] = 77`, `.attrs["L"] = 3`} {
		texts := map[string]string{"L1.dat": frames(1, 2, 3)}
		dir := collectionOf(t, texts, "--keep", "--group-by=L")
		changed(t, dir, `f["L=1/L1.dat/1"]`+change)
		Run(t, dir, "L1.dat").Expect(t, 1, "--replace")
		Run(t, dir, "--replace", "L1.dat").Expect(t, 0)
		expectExtracted(t, dir, map[string]string{"L=1/L1.dat": texts["L1.dat"]})
	}
}

func TestMergeTakesAFrameThatNoLongerFitsItsGroup(t *testing.T) {
	t.Parallel()
	dir := collectionOf(t, map[string]string{"L1.dat": frames(1, 2, 3)}, "--group-by=L")
	changed(t, dir, `f["L=1/L1.dat/1"].attrs["L"] = 3`)
	Run(t, dir, "merge", "-o", "new.h5", "collect.h5").Expect(t, 0, "3 tables")
}

func TestFramesStayInTheGroupThatAnEditGaveThem(t *testing.T) {
	t.Parallel()
	dir := collectionOf(t, map[string]string{"L1.dat": frames(1, 2, 3)}, "--keep", "--group-by=L")
	edit(t, dir, "--set L=7").Expect(t, 0)
	edit(t, dir, "--remove --yes --where k=2").Expect(t, 0)
	Run(t, dir, "L1.dat").Expect(t, 1, "another L")
	ExpectSame(t, namesIn(t, dir), []string{"L=7/L1.dat/0", "L=7/L1.dat/2"})
}

func TestMergeKeepsAnInputWithAFrameTooMany(t *testing.T) {
	t.Parallel()
	dir := collectionOf(t, map[string]string{"a.dat": frames(1, 2, 3)})
	changed(t, dir, `f.copy("a.dat/1", "a.dat/7")`)
	Run(t, dir, "merge", "-o", "new.h5", "collect.h5").Expect(t, 3, "a.dat/7")
	ExpectFiles(t, dir, "collect.h5", "new.h5")
}

func TestAGrownCompressedFileCostsNoNoteOnItsBytes(t *testing.T) {
	t.Parallel()
	dir := t.TempDir()
	collect := func(code int, values ...int) {
		WriteFiles(t, dir, map[string]string{"run/a.dat": frames(values...)})
		testenv.Run(t, dir, "gzip", "run/a.dat")
		Run(t, dir, "--all", "run").Expect(t, code)
	}
	collect(0, 1, 2, 3)
	edit(t, dir, "--set model=lj").Expect(t, 0)
	collect(0, 1, 2, 3, 4)
	changed(t, dir, `f["_files/run/a.dat.gz"].attrs["note"] = 1`)
	collect(3, 1, 2, 3, 4, 5)
}
