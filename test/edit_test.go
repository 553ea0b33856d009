package test

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/collecth5/collect-h5/internal/testenv"
	. "github.com/collecth5/collect-h5/test/harness"
)

// runsOf returns a table for each name of the form L_SEED.
func runsOf(names ...string) map[string]string {
	texts := map[string]string{}
	for _, name := range names {
		texts["out_"+name+".dat"] = "# model = xy\n" + TableText(len(name)+int(name[0])*int(name[len(name)-1]), 4)
	}
	return texts
}

// collectionOf is like collected, but takes only the *.dat among texts.
func collectionOf(t *testing.T, texts map[string]string, flags ...string) string {
	t.Helper()
	dir := WriteFiles(t, t.TempDir(), texts)
	Run(t, dir, append(flags, "*.dat")...).Expect(t, 0)
	return dir
}

// edit runs an edit of collect.h5, whose arguments hold no blanks.
func edit(t *testing.T, dir, args string) Result {
	t.Helper()
	return Run(t, dir, append([]string{"edit", "collect.h5"}, strings.Fields(args)...)...)
}

// parametersIn returns those of each run in the files that match glob, as a sorted line.
func parametersIn(t *testing.T, dir, glob string) string {
	t.Helper()
	return testenv.Python(t, dir, `
import glob
own = {"filename", "header", "columns", "data", "run", "row", "column"}
def show(name, pairs):
    texts = [(k, v.decode() if isinstance(v, bytes) else v if isinstance(v, str) else "%g" % v) for k, v in pairs if k not in own and not k.startswith("source_")]
    lines.append(" ".join([name] + sorted(k + "=" + v for k, v in texts if v not in ("", "nan"))))
lines = []
for path in glob.glob(sys.argv[1]):
    with h5py.File(path) as f:
        if "run" in f:
            for i, name in enumerate(f["source_name"]):
                show(name.decode(), [(k, f[k][i]) for k in f["run"].attrs["variables"]])
        else:
            f.visititems(lambda name, d: show(name, d.attrs.items()) if "filename" in d.attrs else None)
print("; ".join(sorted(lines)))`, glob)
}

func expectParameters(t *testing.T, dir, want string) {
	t.Helper()
	ExpectSame(t, parametersIn(t, dir, "collect*.h5"), want)
	if r := Run(t, dir, "verify", "collect.h5").Expect(t, 0); strings.Contains(r.Stdout+r.Stderr, "warning") {
		t.Fatalf("verify says:\n%s%s", r.Stdout, r.Stderr)
	}
}

func inLayoutsAndParts(t *testing.T, test func(t *testing.T, flag string)) {
	for _, flag := range []string{"--layout=tree", "--layout=stack", "--part-size=1"} {
		t.Run(flag, func(t *testing.T) {
			t.Parallel()
			test(t, flag)
		})
	}
}

func TestEditChangesParameters(t *testing.T) {
	t.Parallel()
	inLayoutsAndParts(t, func(t *testing.T, flag string) {
		texts := runsOf("6_1", "8_1")
		dir := collectionOf(t, texts, flag)
		edit(t, dir, "--rename p1=L --rename p2=run").Expect(t, 0, "Changed 2 tables")
		edit(t, dir, "--rename p1=L --rename p2=run").Expect(t, 0, "Nothing to change")
		edit(t, dir, "--rename run=seed").Expect(t, 0)
		edit(t, dir, "--where L=8 --set model=ising --set T=0.5").Expect(t, 0, "Changed 1 table")
		edit(t, dir, "out_6_1.dat --unset model").Expect(t, 0)
		expectParameters(t, dir, "out_6_1.dat L=6 seed=1; out_8_1.dat L=8 T=0.5 model=ising seed=1")

		Run(t, WriteFiles(t, dir, runsOf("9_2")), flag, "*.dat").Expect(t, 0)
		edit(t, dir, "--pattern out_{size}_{seed}.dat").Expect(t, 0)
		expectParameters(t, dir, "out_6_1.dat seed=1 size=6; out_8_1.dat T=0.5 model=ising seed=1 size=8; out_9_2.dat model=xy seed=2 size=9")

		edit(t, dir, "--unset model").Expect(t, 0)
		Run(t, WriteFiles(t, dir, runsOf("9_3")), flag, "*.dat").Expect(t, 0)
		expectParameters(t, dir, "out_6_1.dat seed=1 size=6; out_8_1.dat T=0.5 seed=1 size=8; out_9_2.dat seed=2 size=9; out_9_3.dat seed=3 size=9")
		ExpectSame(t, expectAllBack(t, dir, "", Union(texts, runsOf("9_2", "9_3"))), 4)
		testenv.Python(t, dir, `
import glob
assert "edited 1 in collect" in "".join(h5py.File(f).attrs["history"] for f in glob.glob("*.h5"))
assert ": --where L=8 --set model=ising --set T=0.5" in "".join(h5py.File(f).attrs["history"] for f in glob.glob("*.h5"))`)
	})
}

func TestEditNamesByAList(t *testing.T) {
	t.Parallel()
	inLayoutsAndParts(t, func(t *testing.T, flag string) {
		dir := collectionOf(t, runsOf("6_1", "8_1"), flag)
		WriteFiles(t, dir, map[string]string{"runs": "L seed T\n6 1 0.5\n8 1 7\n8 22 0.9\n"})
		edit(t, dir, "--params runs").Expect(t, 0)
		WriteFiles(t, dir, map[string]string{"runs": "L seed T\n6 1 0.5\n8 1 0.7\n8 2 0.9\n"})
		edit(t, dir, "--params runs").Expect(t, 0, "Changed 1 table")
		Check(t, os.Remove(filepath.Join(dir, "runs")))

		o := Run(t, WriteFiles(t, dir, runsOf("8_2")), flag, "--json", "*.dat").Expect(t, 0).Outcome(t)
		ExpectSame(t, len(o.Missing)+len(o.Warnings), 0)
		want := "out_6_1.dat L=6 T=0.5 model=xy seed=1; out_8_1.dat L=8 T=0.7 model=xy seed=1; out_8_2.dat L=8 T=0.9 model=xy seed=2"
		expectParameters(t, dir, want)

		// What only the old list said is not lost with it.
		WriteFiles(t, dir, map[string]string{"runs": "L seed T\n6 1 0.5\n"})
		edit(t, dir, "--params runs").Expect(t, 0)
		expectParameters(t, dir, want)
	})
}

func TestEditMovesRunsBetweenGroups(t *testing.T) {
	t.Parallel()
	dir := collectionOf(t, runsOf("6_1", "8_1"), "--group-by=p1")
	edit(t, dir, "--unset p1").Expect(t, 1, "by which the collection is grouped")
	edit(t, dir, "--rename p1=L").Expect(t, 0)
	o := Run(t, WriteFiles(t, dir, runsOf("6_1", "6_2")), "--json", "*.dat").Expect(t, 0).Outcome(t)
	ExpectSame(t, []int{o.Collected, o.AlreadyPresent}, []int{1, 1})
	edit(t, dir, "L=8 --set L=9").Expect(t, 0)
	expectParameters(t, dir, "L=6/out_6_1.dat L=6 model=xy p2=1; L=6/out_6_2.dat L=6 model=xy p2=2; L=9/out_8_1.dat L=9 model=xy p2=1")

	Run(t, WriteFiles(t, dir, runsOf("8_1")), "*.dat").Expect(t, 0, "stored already")
	Run(t, WriteFiles(t, dir, map[string]string{"out_8_1.dat": TableText(1, 4)}), "*.dat").Expect(t, 0)
	edit(t, dir, "L=8 --set L=9").Expect(t, 1, "two tables would be named L=9/out_8_1.dat")
}

func TestEditTakesTheOtherFilesOfARunAlong(t *testing.T) {
	t.Parallel()
	folder := func(name string) map[string]string {
		return Under("runs/"+name, map[string]string{"out_1.dat": TableText(1, 4), "log": "done\n"})
	}
	InBothLayouts(t, func(t *testing.T, layout string) {
		dir := WriteFiles(t, t.TempDir(), Union(folder("T0.5"), folder("T0.7")))
		Run(t, dir, layout, "--all", "runs").Expect(t, 0)
		edit(t, dir, "--rename T=temp --pattern out_{seed}.dat").Expect(t, 0)
		Run(t, WriteFiles(t, dir, folder("T0.9")), "--all", "runs").Expect(t, 0)
		edit(t, dir, "--where temp!=0.7 --remove --yes").Expect(t, 0, "Removed 2 tables and 4 other items")
		ExpectSame(t, expectAllBack(t, dir, "", folder("T0.7")), 2)
	})
}

func TestEditRefusesMistakes(t *testing.T) {
	t.Parallel()
	dir := collectionOf(t, runsOf("6_1", "8_1"))
	before := ContentOf(t, dir, "collect.h5")
	for _, c := range []struct {
		args   string
		code   int
		phrase string
	}{
		{"", 2, "say what to change"},
		{"--remove --yes", 2, "needs a selection"},
		{"--remove --where p1=6", 2, "--yes"},
		{"--remove --where p1=6 --set a=1 --yes", 2, "no other change"},
		{"--set T", 2, "KEY=VALUE"},
		{"--rename p1=a/b", 2, "holds /"},
		{"--rename p1=p2 --rename p2=p1", 2, "two changes"},
		{"--param-names L,seed", 2, "--params"},
		{"--rename p1=p2", 1, "has both p1=6 and p2=1"},
		{"--unset q", 1, `no run has a parameter "q"`},
		{"out_6_1.dat typo --remove --yes", 1, `no dataset is named like "typo"`},
		{"--pattern out_6_{seed}.dat", 1, "out_8_1.dat"},
		{"--where p1=7 --remove --yes", 0, "Nothing to change"},
		{"--where p1=6 --remove --dry-run", 0, "out_6_1.dat: is removed"},
		{"--set p2=2 --dry-run", 0, "out_8_1.dat: p2=1 → p2=2"},
	} {
		edit(t, dir, c.args).Expect(t, c.code, c.phrase)
		ExpectSame(t, ContentOf(t, dir, "collect.h5") == before, true)
	}
	Run(t, dir, "edit", "absent.h5", "--set", "a=1").Expect(t, 1, "no such file")
	ExpectFiles(t, dir, "collect.h5")
}

func TestEditRemovesRuns(t *testing.T) {
	t.Parallel()
	inLayoutsAndParts(t, func(t *testing.T, flag string) {
		size := func(dir string) (total int) {
			for _, path := range Glob(t, dir, "*.h5") {
				total += len(ContentOf(t, "", path))
			}
			return total
		}
		texts := map[string]string{}
		for id := range 3 {
			texts[fmt.Sprintf("output_%d.dat", id)] = TableText(id, 30_000)
		}
		dir := collectionOf(t, texts, flag)
		before := size(dir)
		for range 2 {
			edit(t, dir, "output_0.dat output_2.dat --remove --yes").Expect(t, 0)
		}
		ExpectStored(t, dir, map[string]string{"output_1.dat": texts["output_1.dat"]})
		if after := size(dir); after > before*2/3 {
			t.Errorf("a third of the runs take %d bytes, and all took %d", after, before)
		}

		edit(t, dir, "--where p1=1 --remove --yes").Expect(t, 0)
		Run(t, WriteFiles(t, dir, texts), flag, "*.dat").Expect(t, 0)
		ExpectStored(t, dir, texts)
	})
}

func TestEditGivesACubeItsNumbersBack(t *testing.T) {
	t.Parallel()
	dir := collectionOf(t, runsOf("6_1", "8_2", "big_3"), "--layout=stack", "--pattern=out_{L}_{tag:str}.dat")
	edit(t, dir, "--rename L=size").Expect(t, 0)
	edit(t, dir, "--where size=big --set size=99").Expect(t, 0)
	testenv.Python(t, dir, `
with h5py.File("collect.h5") as f:
    assert list(f["size"]) == [6, 8, 99] and list(f["tag"]) == [b"1", b"2", b"3"]`)
	expectParameters(t, dir, "out_6_1.dat model=xy size=6 tag=1; out_8_2.dat model=xy size=8 tag=2; out_big_3.dat model=xy size=99 tag=3")
}

func TestEditAsksOnATerminal(t *testing.T) {
	t.Parallel()
	dir := collectionOf(t, TableSet(0, 2))
	answer := func(text string) string {
		return testenv.Python(t, dir, `
import os, pty, subprocess
keyboard, terminal = pty.openpty()
os.write(keyboard, sys.argv[2].encode() + b"\n")
job = subprocess.run([sys.argv[1], "edit", "collect.h5", "output_1.dat", "--remove"], stdin=terminal, stderr=subprocess.PIPE, text=True)
assert "output_1.dat: is removed\nRemove this from collect.h5 for good? [y/N]" in job.stderr, job.stderr
print(job.returncode)`, Binary(t), text)
	}
	ExpectSame(t, answer(""), "1")
	ExpectStored(t, dir, TableSet(0, 2))
	ExpectSame(t, answer("y"), "0")
	ExpectStored(t, dir, TableSet(0, 1))
}

const (
	addUsersThings = `
with h5py.File("collect.h5", "a") as f:
    f.attrs["scale"] = np.float32(0.1)
    f.attrs["grid"] = np.arange(6).reshape(2, 3)
    f.create_group("analysis").attrs["by"] = np.bytes_("me")
    f["analysis/mean"] = np.arange(5, dtype=">i2")
    f["analysis/words"] = ["a", "bc"]
    f.create_group("empty")
    f["best"] = h5py.SoftLink("/analysis/mean")
    f["analysis/far"] = h5py.ExternalLink("other.h5", "/x")
    f["p1" if "run" in f else "output_1.dat"].attrs["units"] = "nm"
`
	expectUsersThings = `
with h5py.File("collect.h5") as f:
    assert f.attrs["scale"].dtype == np.float32 and f.attrs["grid"].tolist() == [[0, 1, 2], [3, 4, 5]]
    assert f["analysis"].attrs["by"] == b"me" and len(f["empty"]) == 0
    assert f["best"].dtype == ">i2" and list(f["best"]) == [0, 1, 2, 3, 4] and list(f["analysis/words"]) == [b"a", b"bc"]
    assert f.get("best", getlink=True).path == "/analysis/mean" and f.get("analysis/far", getlink=True).filename == "other.h5"
    assert f[sys.argv[1] if "run" in f else "output_1.dat"].attrs["units"] == "nm"
`
)

func TestEditKeepsWhatUsersAdded(t *testing.T) {
	t.Parallel()
	InBothLayouts(t, func(t *testing.T, layout string) {
		dir := collectionOf(t, TableSet(0, 3), layout)
		testenv.Python(t, dir, addUsersThings)
		Check(t, os.Chmod(filepath.Join(dir, "collect.h5"), 0o640))
		edit(t, dir, "--rename p1=L").Expect(t, 0)
		edit(t, dir, "--where rows>0 --where L!=1 --remove --yes").Expect(t, 0, "Removed 2 tables")
		edit(t, dir, "--where rows=5 --remove --yes").Expect(t, 0, "Nothing to change")
		testenv.Python(t, dir, expectUsersThings, "L")
		info, err := os.Stat(filepath.Join(dir, "collect.h5"))
		Check(t, err)
		ExpectSame(t, info.Mode(), 0o640)
	})
}

func TestEditRefusesToLoseAnything(t *testing.T) {
	t.Parallel()
	for _, c := range []struct{ flag, addition, cause string }{
		{"--layout=tree", `f.attrs["best"] = f["output_1.dat"].ref`, "refers to other objects"},
		{"--layout=tree", `f["output_1.dat"].attrs["twin"] = f["output_2.dat"].ref`, "refers to other objects"},
		{"--layout=tree", `f["type"] = np.dtype("i4")`, "named type"},
		{"--layout=tree", `f["again"] = f.create_group("g")`, "is a link"},
		{"--layout=stack", `f["weight"] = [1, 2, 3]`, "a value for each run"},
		{"--layout=stack", `f["column"][:] = [1, 2]`, "coordinates"},
		{"--part-size=1", `f["type"] = np.dtype("i4")`, "named type"},
	} {
		dir := collectionOf(t, TableSet(0, 3), c.flag)
		paths := Glob(t, dir, "*.h5")
		testenv.Python(t, dir, "with h5py.File(sys.argv[1], 'a') as f: "+c.addition, paths[len(paths)-1])
		before := ContentOf(t, "", paths[0])
		args := "--where p1!=1 --remove --yes"
		if c.flag == "--layout=tree" {
			args = "output_0.dat --remove --yes"
		}
		edit(t, dir, args).Expect(t, 1, "without loss", c.cause)
		ExpectSame(t, ContentOf(t, "", paths[0]) == before, true)
		ExpectSame(t, len(FilesIn(t, dir)), len(paths))
	}
}

func TestEditHidesNoDamage(t *testing.T) {
	t.Parallel()
	dir := collectionOf(t, TableSet(0, 4))
	testenv.Python(t, dir, `
with h5py.File("collect.h5", "a") as f:
    f["output_0.dat"][0, 0] = 7
    f["output_1.dat"].attrs["header"] = "# mine"
    f["output_2.dat"].id.write_direct_chunk((0, 0), b"rubbish")`)
	edit(t, dir, "--set T=1").Expect(t, 1, "collect.h5 is damaged: output_2.dat")
	edit(t, dir, "output_2.dat --remove --yes").Expect(t, 0)
	edit(t, dir, "--set T=1").Expect(t, 0)
	Run(t, dir, "verify", "collect.h5").Expect(t, 1, "output_0.dat is damaged: its values", "output_1.dat is damaged: its filename, header")
}

func TestEditAnotherProgramsFile(t *testing.T) {
	t.Parallel()
	dir := t.TempDir()
	testenv.Python(t, dir, `
with h5py.File("collect.h5", "w") as f:
    for L in 6, 8:
        f["out_%d.dat" % L] = np.full((3, 2), L)
    f["notes"] = "text"`)
	edit(t, dir, "--where p1=8 --rename p1=L").Expect(t, 0, "Changed 1 table")
	testenv.Python(t, dir, `
with h5py.File("collect.h5") as f:
    assert f["out_8.dat"].attrs["L"] == 8 and not f["out_6.dat"].attrs and f["notes"][()] == b"text"
    assert (f["out_8.dat"][:] == 8).all() and (f["out_6.dat"][:] == 6).all()`)
}

func TestMergeWhere(t *testing.T) {
	t.Parallel()
	inLayoutsAndParts(t, func(t *testing.T, flag string) {
		dir := collectionOf(t, runsOf("6_1", "8_1", "8_2"), flag, "--attr=project=x")
		inputs := FilesIn(t, dir)
		Run(t, dir, "merge", "--where=p1=8", "collect.h5").Expect(t, 2, "needs -o")
		Run(t, dir, "merge", "--where=q=8", "-o", "some.h5", "collect.h5").Expect(t, 1, `no run has a parameter "q"`)
		Run(t, dir, "merge", "--where=p1=7", "-o", "some.h5", "collect.h5").Expect(t, 1, "no table is selected")
		ExpectFiles(t, dir, inputs...)

		Run(t, dir, "merge", "--where=p1=8", "-o", "some.h5", "collect.h5").Expect(t, 0, "Merged 2 tables")
		ExpectSame(t, parametersIn(t, dir, "some.h5"), "out_8_1.dat model=xy p1=8 p2=1; out_8_2.dat model=xy p1=8 p2=2")
		Run(t, dir, "merge", "--where=p1>0", "-o", "some.h5", "collect.h5").Expect(t, 0, "Merged 1 table")
		ExpectFiles(t, dir, append(inputs, "some.h5")...)
		testenv.Python(t, dir, `assert h5py.File("some.h5").attrs["project"] == "x"`)
	})
}

func TestAUsersHardLinkStaysALink(t *testing.T) {
	t.Parallel()
	const expectLinks = `
with h5py.File(sys.argv[1]) as f:
    assert f["best"] == f["output_1.dat"] == f["g/best"] and f["best"].attrs["T"] == 2 and f["mean"] == f["g/mean"]`
	dir := collectionOf(t, TableSet(0, 3))
	testenv.Python(t, dir, `
with h5py.File("collect.h5", "a") as f:
    f["mean"] = [1.5, 2]
    f["best"], f["g/best"], f["g/mean"] = f["output_1.dat"], f["output_1.dat"], f["mean"]`)
	edit(t, dir, "output_1.dat --set T=2").Expect(t, 0)
	edit(t, dir, "output_0.dat --remove --yes").Expect(t, 0)
	testenv.Python(t, dir, expectLinks, "collect.h5")
	Run(t, dir, "merge", "--keep", "-o", "all.h5", "collect.h5").Expect(t, 0)
	testenv.Python(t, dir, expectLinks, "all.h5")
}
