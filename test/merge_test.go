package test

import (
	"fmt"
	"os"
	"strings"
	"testing"

	"github.com/collecth5/collect-h5/internal/testenv"
	. "github.com/collecth5/collect-h5/test/harness"
)

func TestShardsThenMerge(t *testing.T) {
	t.Parallel()
	for _, layouts := range [][2]string{{"tree", "tree"}, {"stack", "stack"}, {"tree", "stack"}, {"stack", "tree"}} {
		dir := WriteFiles(t, t.TempDir(), Union(TableSet(0, 30), map[string]string{"list": "1\n99\n"}))
		total := 0
		for i := range 4 {
			o := Run(t, dir, "--json", "--layout", layouts[0], fmt.Sprintf("--shard=%d/4", i), fmt.Sprintf("-oshard%d.h5", i), "--params=list", "*.dat").Expect(t, 0).Outcome(t)
			if total += o.Collected; o.Collected == 0 || len(o.Missing) > 0 {
				t.Fatalf("shard %d: %+v", i, o)
			}
		}
		ExpectSame(t, total, 30)
		Run(t, dir, "--shard=0/2", "-oempty.h5", "*.dat").Expect(t, 0)

		Run(t, dir, "merge", "--layout", layouts[1], "shard[01].h5").Expect(t, 0)
		Run(t, dir, "merge", "--keep", "shard2.h5").Expect(t, 0)
		Run(t, dir, "merge", "*.h5").Expect(t, 0, "stored already")
		Run(t, dir, "merge", "shard0.h5", "shard*.h5").Expect(t, 0, "Already done")
		Run(t, dir, "merge", "typo/shard0.h5").Expect(t, 1, "no such file")
		ExpectFiles(t, dir, "collect.h5", "list")
		ExpectStored(t, dir, TableSet(0, 30))
		ExpectSame(t, testenv.Python(t, dir, `f = h5py.File("collect.h5"); print("data" in f, f.attrs["history"].count("into shard"))`),
			map[string]string{"tree": "False 4", "stack": "True 4"}[layouts[1]])
	}
}

func TestMergeCarriesWhatUsersAdded(t *testing.T) {
	t.Parallel()
	InBothLayouts(t, func(t *testing.T, layout string) {
		dir := WriteFiles(t, t.TempDir(), TableSet(0, 2))
		Run(t, dir, layout, "--attr=model=ising", "-opart.h5", "*.dat").Expect(t, 0)
		testenv.Python(t, dir, `
with h5py.File("part.h5", "a") as f:
    f["mean"], f["g/words"], f.attrs["flags"] = [1.5, 2], ["a", "bc"], [True, False]
    f["g"].attrs["why"], f.attrs["creator"] = "because", "me"
    f.create_group("empty")
    f["data" if "data" in f else "output_1.dat"].attrs["range"] = np.array([1, 2], "i2")`)
		Run(t, dir, "merge", "part.h5").Expect(t, 0)
		ExpectFiles(t, dir, "collect.h5")
		ExpectSame(t, testenv.Python(t, dir, `
f = h5py.File("collect.h5")
print(f["mean"][...], f["g/words"][1], f["g"].attrs["why"], "empty" in f, f.attrs["flags"], f.attrs["model"], f.attrs["original_creator"],
      repr(f["data" if "data" in f else "output_1.dat"].attrs["range"]))`), "[1.5 2. ] b'bc' because True [ True False] ising me array([1, 2], dtype=int16)")
	})
}

func TestValuesForTheFirstRunsOfAGrownCubeAreNotGivenToOthers(t *testing.T) {
	t.Parallel()
	dir := WriteFiles(t, t.TempDir(), TableSet(0, 4))
	Run(t, dir, "--layout=stack", "output_0.dat").Expect(t, 0)
	Run(t, dir, "--layout=stack", "-ogrown.h5", "output_1.dat", "output_2.dat").Expect(t, 0)
	testenv.Python(t, dir, `with h5py.File("grown.h5", "a") as f: f["weight"] = [10, 20]`)
	Run(t, dir, "-ogrown.h5", "output_3.dat").Expect(t, 0)

	Run(t, dir, "merge", "grown.h5").Expect(t, 3, `"weight" seems to have a value for each run`)
	Run(t, dir, "merge", "-o", "new.h5", "grown.h5").Expect(t, 0, "Deleted 1 source")
}

func TestAPartStaysUnlessAllOfItIsMerged(t *testing.T) {
	t.Parallel()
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
		{"", `f.close(); h5py.File("bad.h5", "w", userblock_size=512).close()`, "has a user block"},
		{"", `f["output_1.dat"][0, 0] = 7`, "it is damaged: output_1.dat"},
	} {
		dir := WriteFiles(t, t.TempDir(), TableSet(0, 3))
		Run(t, dir, "--attr=a=1", "output_0.dat").Expect(t, 0)
		Run(t, dir, append(strings.Fields(c.flags), "-obad.h5", "output_1.dat")...).Expect(t, 0)
		Run(t, dir, "-ogood.h5", "output_2.dat").Expect(t, 0)
		testenv.Python(t, dir, "f = h5py.File('bad.h5', 'a')\n"+c.script)
		Run(t, dir, "merge", "--strict", "bad.h5", "good.h5").Expect(t, 1, c.want)
		ExpectFiles(t, dir, "bad.h5", "collect.h5", "good.h5")
		Run(t, dir, "merge", "bad.h5", "good.h5").Expect(t, 3, c.want)
		ExpectFiles(t, dir, "bad.h5", "collect.h5")
	}
}

func TestALayerAddedByHandIsMerged(t *testing.T) {
	t.Parallel()
	dir := WriteFiles(t, t.TempDir(), TableSet(0, 1))
	Run(t, dir, "--layout=stack", "-opart.h5", "output_0.dat").Expect(t, 0)
	testenv.Python(t, dir, `
f = h5py.File("part.h5", "a")
for n in [*f["run"].attrs["variables"], "data", "run"]:
    f[n].resize(2, axis=0)
f["data"][1] = 7`)
	Run(t, dir, "merge", "part.h5").Expect(t, 0, "Merged 2 tables")
	ExpectFiles(t, dir, "collect.h5")
	ExpectSame(t, testenv.Python(t, dir, `print(sum((layer == 7).all() for layer in h5py.File("collect.h5")["data"]))`), "1")
}

func TestMergingTheRecipesFiles(t *testing.T) {
	t.Parallel()
	InBothLayouts(t, func(t *testing.T, layout string) {
		texts := map[string]string{"a.dat": TableText(1, 3000), "b.dat": TableText(2, 3000)}
		dir := WriteFiles(t, t.TempDir(), texts)
		testenv.Python(t, dir, recipeScript, "float64", "earliest")
		Check(t, os.Rename(dir+"/collect.h5", dir+"/old.h5"))
		Run(t, dir, "merge", layout, "old.h5").Expect(t, 0)
		ExpectStored(t, dir, texts)
	})
}

func TestAConvertedRecipeFileHasParameters(t *testing.T) {
	t.Parallel()
	dir := WriteFiles(t, t.TempDir(), TableSet(3, 5))
	testenv.Python(t, dir, recipeScript, "float64", "earliest")
	Run(t, dir, "merge", "--layout=stack", "-ocube.h5", "collect.h5").Expect(t, 0)
	ExpectSame(t, testenv.Python(t, dir, `print(sorted(h5py.File("cube.h5")["p1"][...].tolist()))`), "[3, 4]")

	testenv.Python(t, WriteFiles(t, dir, TableSet(3, 5)), recipeScript, "float64", "earliest")
	Run(t, WriteFiles(t, dir, TableSet(5, 6)), "--pattern=output_{L}.dat", "-otree.h5", "output_5.dat").Expect(t, 0)
	Run(t, dir, "merge", "-otree.h5", "collect.h5").Expect(t, 0)
	ExpectSame(t, testenv.Python(t, dir, `print(h5py.File("tree.h5")["output_3.dat"].attrs["L"])`), "3")
}

func TestTheFirstTableDoesNotDecideACube(t *testing.T) {
	t.Parallel()
	dir := WriteFiles(t, t.TempDir(), Union(TableSet(2, 5), map[string]string{"output_0.dat": "1 2\n3 4\n", "output_1.dat": "1 2\n3 4\n5 6\n7 8\n"}))
	Run(t, dir, "-oa.h5", "output_[01].dat").Expect(t, 0)
	Run(t, dir, "-oa.h5", "*.dat").Expect(t, 0)
	for id := range 9 {
		WriteFiles(t, dir, map[string]string{fmt.Sprintf("other_%d.dat", id): TableText(id, 3)})
	}
	Run(t, dir, "-ob.h5", "--precision=3", "*.dat").Expect(t, 0)
	Run(t, dir, "merge", "--layout=stack", "a.h5", "b.h5").Expect(t, 3, "output_0.dat: its shape is 2×2", "b.h5: it was made with")
	ExpectSame(t, testenv.Python(t, dir, `d = h5py.File("collect.h5")["data"]; print(d.shape, d.dtype)`), "(4, 4, 2) float64")
}

func TestMergeCarriesACubeThatIsNotOurs(t *testing.T) {
	t.Parallel()
	dir := WriteFiles(t, t.TempDir(), TableSet(0, 2))
	Run(t, dir, "--layout=stack", "-oa.h5", "*.dat").Expect(t, 0)
	testenv.Python(t, dir, `
with h5py.File("a.h5") as f, h5py.File("subset.h5", "w") as g:
    g.attrs.update(f.attrs)
    g["data"] = f["data"][1:]`)
	Run(t, dir, "merge", "subset.h5").Expect(t, 0)
	ExpectSame(t, testenv.Python(t, dir, `print(h5py.File("collect.h5")["data"].shape)`), "(1, 4, 2)")
}

func TestMergeWithReplaceKeepsRivalParts(t *testing.T) {
	t.Parallel()
	dir := t.TempDir()
	for i, part := range []string{"p1.h5", "p2.h5"} {
		Run(t, WriteFiles(t, dir, map[string]string{"x_1.dat": TableText(i, 4)}), "-o", part, "x_1.dat").Expect(t, 0)
	}
	for range 2 {
		Run(t, dir, "merge", "--replace", "p?.h5").Expect(t, 3, "p1.h5: x_1.dat: stored, but not deleted")
		ExpectFiles(t, dir, "collect.h5", "p1.h5", "p2.h5")
	}
}

func TestMergeDoesNotMixThePiecesOfTwoFiles(t *testing.T) {
	t.Parallel()
	InBothLayouts(t, func(t *testing.T, layout string) {
		dir := t.TempDir()
		for i, part := range []string{"a.h5", "long.h5", "short.h5"} {
			WriteFiles(t, dir, map[string]string{"x.dat": TableText(i, []int{4, 6, 2}[i])})
			Run(t, dir, layout, "--split-rows=2", "-o", part, "x.dat").Expect(t, 0)
		}
		want := StoredIn(t, dir, "a.h5")
		Run(t, dir, "merge", "a.h5", "long.h5").Expect(t, 3, "long.h5: x.dat/0: ")
		ExpectStored(t, dir, want)
		for _, part := range []string{"long.h5", "short.h5"} {
			want = StoredIn(t, dir, part)
			Run(t, dir, "merge", "--replace", part).Expect(t, 0)
			ExpectStored(t, dir, want)
		}
	})
}

func TestMergingShardsThatSawTooLittle(t *testing.T) {
	t.Parallel()
	InBothLayouts(t, func(t *testing.T, layout string) {
		texts := Union(TableSet(0, 2), map[string]string{"whole.dat": "1 2\n3 4\n5 6\n7 8\n"})
		dir := WriteFiles(t, t.TempDir(), Union(texts, map[string]string{"short.dat": TableText(1, 2)}))
		Run(t, dir, layout, "-opart1.h5", "whole.dat").Expect(t, 0)
		Run(t, dir, layout, "-opart2.h5", "output_*.dat").Expect(t, 0)
		Run(t, dir, "merge", "part*.h5").Expect(t, 0)
		ExpectStored(t, dir, texts)
		runs, _ := Collection(t, dir+"/collect.h5")
		ExpectSame(t, runs[0].Type, "float64")

		Run(t, dir, "-opart3.h5", "short.dat").Expect(t, 0)
		Run(t, dir, "merge", "--strict", "part3.h5").Expect(t, 1, "short.dat: its shape is 2×2")
	})
}

func TestMergeKeepsStoredFilesThatWereMoved(t *testing.T) {
	t.Parallel()
	dir := WriteFiles(t, t.TempDir(), map[string]string{"n.tar": OddBundle(t, "a.dat", TableText(1, 4), "log", "done")})
	Run(t, dir, "-opart.h5", "--layout=stack", "--from-tars", "--store-other", "n.tar").Expect(t, 0)
	testenv.Python(t, dir, `h5py.File("part.h5", "a").move("_files", "logs")`)
	Run(t, dir, "merge", "part.h5").Expect(t, 0)
	ExpectSame(t, testenv.Python(t, dir, `print(h5py.File("collect.h5")["logs/n/log"][...].tobytes())`), "b'done'")
}

func TestAnOutputWhoseNameEndsLikeThePartsIsNamedInFull(t *testing.T) {
	t.Parallel()
	dir := WriteFiles(t, t.TempDir(), Union(TableSet(0, 2), map[string]string{"all/readme": ""}))
	Run(t, dir, "-o", "all/collect.h5", "output_0.dat").Expect(t, 0)
	Run(t, dir, "--flat", "output_1.dat").Expect(t, 0)
	Run(t, dir, "merge", "-o", "all/collect.h5", "collect.h5").Expect(t, 1, "collect.h5: it was made with --flat, and all/collect.h5 without --flat")
}
