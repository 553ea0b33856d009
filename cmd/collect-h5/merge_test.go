package main

import (
	"fmt"
	"os"
	"strings"
	"syscall"
	"testing"

	"github.com/collecth5/collect-h5/internal/sys/fsys/fsystest"
	"github.com/collecth5/collect-h5/internal/testenv"
)

func TestShardsThenMerge(t *testing.T) {
	for _, layouts := range [][2]string{{"tree", "tree"}, {"stack", "stack"}, {"tree", "stack"}, {"stack", "tree"}} {
		dir := writeFiles(t, t.TempDir(), union(tableSet(0, 30), map[string]string{"list": "1\n99\n"}))
		total := 0
		for i := range 4 {
			o := run(t, dir, "--json", "--layout", layouts[0], fmt.Sprintf("--shard=%d/4", i), fmt.Sprintf("-oshard%d.h5", i), "--params=list", "*.dat").expect(t, 0).outcome(t)
			if total += o.Collected; o.Collected == 0 || len(o.Missing) > 0 {
				t.Fatalf("shard %d: %+v", i, o)
			}
		}
		expectSame(t, total, 30)
		run(t, dir, "--shard=0/2", "-oempty.h5", "*.dat").expect(t, 0)

		run(t, dir, "merge", "--layout", layouts[1], "shard[01].h5").expect(t, 0)
		run(t, dir, "merge", "--keep", "shard2.h5").expect(t, 0)
		run(t, dir, "merge", "*.h5").expect(t, 0, "stored already")
		run(t, dir, "merge", "shard0.h5", "shard*.h5").expect(t, 0, "Already done")
		run(t, dir, "merge", "typo/shard0.h5").expect(t, 1, "no such file")
		expectFiles(t, dir, "collect.h5", "list")
		expectStored(t, dir, tableSet(0, 30))
		expectSame(t, testenv.Python(t, dir, `f = h5py.File("collect.h5"); print("data" in f, f.attrs["history"].count("into shard"))`),
			map[string]string{"tree": "False 4", "stack": "True 4"}[layouts[1]])
	}
}

func TestMergeCarriesWhatUsersAdded(t *testing.T) {
	inBothLayouts(t, func(t *testing.T, layout string) {
		dir := writeFiles(t, t.TempDir(), tableSet(0, 2))
		run(t, dir, layout, "--attr=model=ising", "-opart.h5", "*.dat").expect(t, 0)
		testenv.Python(t, dir, `
with h5py.File("part.h5", "a") as f:
    f["mean"], f["g/words"], f.attrs["flags"] = [1.5, 2], ["a", "bc"], [True, False]
    f["g"].attrs["why"], f.attrs["creator"] = "because", "me"
    f.create_group("empty")
    f["data" if "data" in f else "output_1.dat"].attrs["range"] = np.array([1, 2], "i2")`)
		run(t, dir, "merge", "part.h5").expect(t, 0)
		expectFiles(t, dir, "collect.h5")
		expectSame(t, testenv.Python(t, dir, `
f = h5py.File("collect.h5")
print(f["mean"][...], f["g/words"][1], f["g"].attrs["why"], "empty" in f, f.attrs["flags"], f.attrs["model"], f.attrs["original_creator"],
      repr(f["data" if "data" in f else "output_1.dat"].attrs["range"]))`), "[1.5 2. ] b'bc' because True [ True False] ising me array([1, 2], dtype=int16)")
	})
}

func TestAPartStaysUnlessAllOfItIsMerged(t *testing.T) {
	for _, c := range []struct{ flags, script, want string }{
		{"--attr=a=2", "", `another value for the attribute "a"`},
		{"--precision=3", "", "it was made with --precision 3"},
		{"", `f["output_0.dat"] = f["output_1.dat"]`, "other values; --replace"},
		{"", `f["link"] = h5py.SoftLink("/output_1.dat")`, `"link" is a link`},
		{"", `f["output_1.dat"].attrs["ref"] = f.ref`, "refers to other objects"},
		{"", `f.close(); h5py.File("bad.h5", "a", libver="latest").create_dataset("m", data=np.ones(9), compression="gzip")`, "the 1.8 format"},
		{"--layout=stack", `f["row"][:] = 0.5`, `"row" has been given coordinates`},
		{"--layout=stack", `del f["run"]`, "it lacks /run"},
		{"--layout=stack", `f["energy"] = [30.]`, `"energy" seems to have a value for each run`},
		{"--layout=stack", `[f[n].resize(2, axis=0) for n in [*f["run"].attrs["variables"], "data", "run"]]; f["data"][1] = 7`, "has no filename"},
		{"", `f.close(); h5py.File("bad.h5", "w", userblock_size=512).close()`, "has a user block"},
		{"", `f["output_1.dat"][0, 0] = 7`, "it is damaged: output_1.dat"},
	} {
		dir := writeFiles(t, t.TempDir(), tableSet(0, 3))
		run(t, dir, "--attr=a=1", "output_0.dat").expect(t, 0)
		run(t, dir, append(strings.Fields(c.flags), "-obad.h5", "output_1.dat")...).expect(t, 0)
		run(t, dir, "-ogood.h5", "output_2.dat").expect(t, 0)
		testenv.Python(t, dir, "f = h5py.File('bad.h5', 'a')\n"+c.script)
		run(t, dir, "merge", "--strict", "bad.h5", "good.h5").expect(t, 1, c.want)
		expectFiles(t, dir, "bad.h5", "collect.h5", "good.h5")
		run(t, dir, "merge", "bad.h5", "good.h5").expect(t, 3, c.want)
		expectFiles(t, dir, "bad.h5", "collect.h5")
	}
}

func TestMergingTheRecipesFiles(t *testing.T) {
	inBothLayouts(t, func(t *testing.T, layout string) {
		texts := map[string]string{"a.dat": tableText(1, 3000), "b.dat": tableText(2, 3000)}
		dir := writeFiles(t, t.TempDir(), texts)
		testenv.Python(t, dir, recipeScript, "float64", "earliest")
		check(t, os.Rename(dir+"/collect.h5", dir+"/old.h5"))
		run(t, dir, "merge", layout, "old.h5").expect(t, 0)
		expectStored(t, dir, texts)
	})
}

func TestAConvertedRecipeFileHasParameters(t *testing.T) {
	dir := writeFiles(t, t.TempDir(), tableSet(3, 5))
	testenv.Python(t, dir, recipeScript, "float64", "earliest")
	run(t, dir, "merge", "--layout=stack", "-ocube.h5", "collect.h5").expect(t, 0)
	expectSame(t, testenv.Python(t, dir, `print(sorted(h5py.File("cube.h5")["p1"][...].tolist()))`), "[3, 4]")

	testenv.Python(t, writeFiles(t, dir, tableSet(3, 5)), recipeScript, "float64", "earliest")
	run(t, writeFiles(t, dir, tableSet(5, 6)), "--pattern=output_{L}.dat", "-otree.h5", "output_5.dat").expect(t, 0)
	run(t, dir, "merge", "-otree.h5", "collect.h5").expect(t, 0)
	expectSame(t, testenv.Python(t, dir, `print(h5py.File("tree.h5")["output_3.dat"].attrs["L"])`), "3")
}

func TestTheFirstTableDoesNotDecideACube(t *testing.T) {
	dir := writeFiles(t, t.TempDir(), union(tableSet(2, 5), map[string]string{"output_0.dat": "1 2\n3 4\n", "output_1.dat": "1 2\n3 4\n5 6\n7 8\n"}))
	run(t, dir, "-oa.h5", "output_[01].dat").expect(t, 0)
	run(t, dir, "-oa.h5", "*.dat").expect(t, 0)
	for id := range 9 {
		writeFiles(t, dir, map[string]string{fmt.Sprintf("other_%d.dat", id): tableText(id, 3)})
	}
	run(t, dir, "-ob.h5", "--precision=3", "*.dat").expect(t, 0)
	run(t, dir, "merge", "--layout=stack", "a.h5", "b.h5").expect(t, 3, "output_0.dat: its shape is 2×2", "b.h5: it was made with")
	expectSame(t, testenv.Python(t, dir, `d = h5py.File("collect.h5")["data"]; print(d.shape, d.dtype)`), "(4, 4, 2) float64")
}

func TestMergeCarriesACubeThatIsNotOurs(t *testing.T) {
	dir := writeFiles(t, t.TempDir(), tableSet(0, 2))
	run(t, dir, "--layout=stack", "-oa.h5", "*.dat").expect(t, 0)
	testenv.Python(t, dir, `
with h5py.File("a.h5") as f, h5py.File("subset.h5", "w") as g:
    g.attrs.update(f.attrs)
    g["data"] = f["data"][1:]`)
	run(t, dir, "merge", "subset.h5").expect(t, 0)
	expectSame(t, testenv.Python(t, dir, `print(h5py.File("collect.h5")["data"].shape)`), "(1, 4, 2)")
}

func TestMergeWithReplaceKeepsRivalParts(t *testing.T) {
	dir := t.TempDir()
	for i, part := range []string{"p1.h5", "p2.h5"} {
		run(t, writeFiles(t, dir, map[string]string{"x_1.dat": tableText(i, 4)}), "-o", part, "x_1.dat").expect(t, 0)
	}
	for range 2 {
		run(t, dir, "merge", "--replace", "p?.h5").expect(t, 3, "p1.h5: x_1.dat: stored, but not deleted")
		expectFiles(t, dir, "collect.h5", "p1.h5", "p2.h5")
	}
}

func TestMergeDoesNotMixThePiecesOfTwoFiles(t *testing.T) {
	inBothLayouts(t, func(t *testing.T, layout string) {
		dir := t.TempDir()
		for i, part := range []string{"a.h5", "long.h5", "short.h5"} {
			writeFiles(t, dir, map[string]string{"x.dat": tableText(i, []int{4, 6, 2}[i])})
			run(t, dir, layout, "--split-rows=2", "-o", part, "x.dat").expect(t, 0)
		}
		want := storedIn(t, dir, "a.h5")
		run(t, dir, "merge", "a.h5", "long.h5").expect(t, 3, "long.h5: x.dat/0: ")
		run(t, dir, "merge", "--replace", "short.h5").expect(t, 1, "holds more tables")
		expectStored(t, dir, want)
		want = storedIn(t, dir, "long.h5")
		run(t, dir, "merge", "--replace", "long.h5").expect(t, 0)
		expectStored(t, dir, want)
	})
}

func TestAPartIsDeletedOnlyUnderItsLock(t *testing.T) {
	dir := writeFiles(t, t.TempDir(), tableSet(0, 2))
	t.Chdir(dir)
	run(t, dir, "-opart.h5", "output_0.dat").expect(t, 0)
	adder := suspended(t, dir, "rename", "part.h5", "-opart.h5", "output_1.dat")
	runOn(fsystest.Hook(func(op, path string) error {
		if op == "read" && path == ".part.h5.lock" {
			return adder.Process.Signal(syscall.SIGCONT)
		}
		return nil
	}), "merge", "part.h5").expect(t, 3, "changed after it was read")
	adder.finish(t).expect(t, 0)
	run(t, dir, "merge", "part.h5").expect(t, 0)
	expectStored(t, dir, tableSet(0, 2))
}

func TestTwoMergesDoNotDeleteEachOthersOutput(t *testing.T) {
	dir := writeFiles(t, t.TempDir(), tableSet(0, 2))
	run(t, dir, "-oa.h5", "*.dat").expect(t, 0)
	run(t, dir, "merge", "-kob.h5", "a.h5").expect(t, 0)
	run(t, dir, "merge", "-koa.h5", "b.h5").expect(t, 0)
	run(t, dir, "merge", "-kob.h5", "a.h5").expect(t, 0)
	first := suspended(t, dir, "open", ".b.h5.lock", "merge", "-oa.h5", "b.h5")
	run(t, dir, "merge", "-ob.h5", "a.h5").expect(t, 0)
	check(t, first.Process.Signal(syscall.SIGCONT))
	first.finish(t).expect(t, 3, "changed after it was read")
	expectNothingLost(t, dir, tableSet(0, 2))
}

func TestMergingShardsThatSawTooLittle(t *testing.T) {
	inBothLayouts(t, func(t *testing.T, layout string) {
		texts := union(tableSet(0, 2), map[string]string{"whole.dat": "1 2\n3 4\n5 6\n7 8\n"})
		dir := writeFiles(t, t.TempDir(), union(texts, map[string]string{"short.dat": tableText(1, 2)}))
		run(t, dir, layout, "-opart1.h5", "whole.dat").expect(t, 0)
		run(t, dir, layout, "-opart2.h5", "output_*.dat").expect(t, 0)
		run(t, dir, "merge", "part*.h5").expect(t, 0)
		expectStored(t, dir, texts)
		runs, _ := collection(t, dir+"/collect.h5")
		expectSame(t, runs[0].Type, "float64")

		run(t, dir, "-opart3.h5", "short.dat").expect(t, 0)
		run(t, dir, "merge", "--strict", "part3.h5").expect(t, 1, "short.dat: its shape is 2×2")
	})
}

func TestMergeKeepsStoredFilesThatWereMoved(t *testing.T) {
	dir := writeFiles(t, t.TempDir(), map[string]string{"n.tar": oddBundle(t, "a.dat", tableText(1, 4), "log", "done")})
	run(t, dir, "-opart.h5", "--layout=stack", "--from-tars", "--store-other", "n.tar").expect(t, 0)
	testenv.Python(t, dir, `h5py.File("part.h5", "a").move("_files", "logs")`)
	run(t, dir, "merge", "part.h5").expect(t, 0)
	expectSame(t, testenv.Python(t, dir, `print(h5py.File("collect.h5")["logs/n/log"][...].tobytes())`), "b'done'")
}
