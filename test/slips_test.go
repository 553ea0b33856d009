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

func TestSideOutputsOverwriteNothingOfValue(t *testing.T) {
	t.Parallel()
	texts := Union(TableSet(0, 3), map[string]string{"list": "0\n1\n2\n9\n"})
	dir := WriteFiles(t, t.TempDir(), texts)
	Run(t, dir, "-k", "--params=list", "output_0.dat").Expect(t, 0)
	for _, target := range []string{"output_0.dat", "collect.h5", "list"} {
		Run(t, dir, "--params=list", "--missing-out", target, "output_1.dat").Expect(t, 2, "would overwrite")
		Run(t, dir, "ls", "--params=list", "--missing-out", target, "collect.h5").Expect(t, 2, "would overwrite")
		Run(t, dir, "--cpuprofile", target, "output_1.dat").Expect(t, 2, "would overwrite")
	}
	for name, text := range texts {
		ExpectSame(t, ContentOf(t, dir, name), text)
	}
	Run(t, dir, "--missing-out=again.dat", "output_1.dat").Expect(t, 0)
	Run(t, dir, "--missing-out=again.dat", "*.dat").Expect(t, 0)
	ExpectSame(t, ContentOf(t, dir, "again.dat"), "9")
	ExpectSame(t, Run(t, dir, "--missing-out=/dev/stdout", "output_1.dat").Expect(t, 0).Stdout, "9")
}

func TestMissingRowsDoNotEmptyTheLog(t *testing.T) {
	t.Parallel()
	dir := WriteFiles(t, t.TempDir(), Union(TableSet(0, 1), map[string]string{"list": "0\n9\n"}))
	script := `{ echo earlier; "$0" --params=list --missing-out=/dev/stdout *.dat; "$0" ls --csv --params=list --missing-out=/dev/stdout collect.h5; } >log`
	NewProcess(dir, "sh", "-c", script, Binary(t)).Finish(t).Expect(t, 0)
	if log := ContentOf(t, dir, "log"); !strings.HasPrefix(log, "earlier\n9\nname,") || !strings.HasSuffix(log, "\n9\n") {
		t.Errorf("the log holds %q", log)
	}
}

func TestAGlobOfListsIsNoInput(t *testing.T) {
	t.Parallel()
	for _, names := range [][3]string{{"p.9", "p.10", "p.*"}, {"p_01.list", "p_02.list", "p_*.list"}, {"xaa", "xab", "x??"}, {"p_a.dat", "p_b.dat", "p_*"}} {
		dir := WriteFiles(t, t.TempDir(), Union(TableSet(0, 2), map[string]string{names[0]: "0\n", names[1]: "1\n9\n"}))
		Run(t, dir, "--params", names[0], names[1], "output_0.dat").Expect(t, 2, names[1]+" looks like more of the parameter list")
		Run(t, dir, "--params", names[2], "*.dat").Expect(t, 0, "no result for 1 row", names[1]+":2: 9")
		Run(t, dir, "ls", "--params", names[2], "collect.h5").Expect(t, 0, names[1]+":2: 9")
	}
	dir := WriteFiles(t, t.TempDir(), map[string]string{"run0.txt": "6 1\n", "run1.txt": TableText(1, 4)})
	Run(t, dir, "--params=run0.txt", "--pattern=run{#}.txt", "run1.txt").Expect(t, 0)
}

func TestRowsThatAreNotReadyToResubmit(t *testing.T) {
	t.Parallel()
	dir := WriteFiles(t, t.TempDir(), map[string]string{"list": "L T\n6 0.1\n8 0.2\n", "r1.dat": TableText(1, 4)})
	for _, c := range []struct{ args, want string }{
		{"--min-age=1h r1.dat", "may still be running"},
		{"--pattern=r{#}.dat r1.dat", "list:3: 8 0.2   ({#} = 2)"},
		{"ls collect.h5", "must keep these numbers"},
	} {
		if r := Run(t, dir, append(strings.Fields(c.args), "--params=list")...).Expect(t, 0, c.want); strings.Contains(r.Stderr, "ready") {
			t.Errorf("%s: %s", c.args, r.Stderr)
		}
	}
}

func TestGroupsAreNotDoubled(t *testing.T) {
	t.Parallel()
	dir := WriteFiles(t, t.TempDir(), TableSet(6, 7))
	Run(t, dir, "--group-by=p1", "*.dat").Expect(t, 0)
	Run(t, dir, "extract", "collect.h5").Expect(t, 0)
	Run(t, dir, "-r", ".").Expect(t, 0, "stored already")
	ExpectStored(t, dir, Under("p1=6", TableSet(6, 7)))
}

func TestPartsRefuseShortTablesThatComeEarly(t *testing.T) {
	t.Parallel()
	short := map[string]string{}
	for id := range 12 {
		short[fmt.Sprintf("output_%d.dat", id)] = TableText(id, 2)
	}
	dir := WriteFiles(t, t.TempDir(), Union(short, TableSet(12, 150)))
	ExpectSame(t, Run(t, dir, "--json", "--part-size=50K", "*.dat").Expect(t, 3, "unfinished").Outcome(t).Deleted, 138)
}

func TestNamesThatUsersLinked(t *testing.T) {
	t.Parallel()
	texts := map[string]string{"a.dat": "# h\n" + TableText(1, 4), "b.dat": TableText(2, 4)}
	dir := WriteFiles(t, t.TempDir(), texts)
	testenv.Python(t, dir, recipeScript+`
    f["best"], f["soft"], f["hard"] = f["a.dat"], h5py.SoftLink("/g"), f.create_group("g")
    f.create_dataset("vast", (1, 2**24, 2**24), "f8", chunks=(1, 100, 100))
    f.attrs["history"] = "one\n\ntwo"`, "float64", "earliest")
	Run(t, WriteFiles(t, dir, Union(Under("soft", TableSet(0, 1)), Under("hard", TableSet(0, 1)))), "-r", ".").
		Expect(t, 3, "a.dat: collect.h5 already holds", "second name", `link named "soft"`, `link named "hard"`)
	ExpectFiles(t, dir, "a.dat", "collect.h5", "hard/output_0.dat", "soft/output_0.dat")
	Run(t, dir, "verify", "collect.h5").Expect(t, 0)
	ExpectSame(t, testenv.Python(t, dir, `print(h5py.File("collect.h5").attrs["history"][:8] == "one\n\ntwo")`), "True")
}

func TestAnEditedTableGivesAWarning(t *testing.T) {
	t.Parallel()
	dir := WriteFiles(t, t.TempDir(), map[string]string{"a.dat": "# t x\n" + TableText(0, 4)})
	Run(t, dir, "*.dat").Expect(t, 0)
	testenv.Python(t, dir, `h5py.File("collect.h5", "a")["a.dat"].attrs["columns"] = ["t", "y"]`)
	Run(t, WriteFiles(t, dir, TableSet(1, 2)), "*.dat").Expect(t, 0, "warning: collect.h5: a.dat: ", "edited or is damaged")
}

func TestPartsStayOneCollection(t *testing.T) {
	t.Parallel()
	dir := WriteFiles(t, t.TempDir(), TableSet(0, 70))
	Check(t, os.Symlink("output_0.dat", filepath.Join(dir, "z.dat")))
	Run(t, dir, "--part-size=1", "--ndmin=2", "--attr=a=1", "--in-flight=1", "*.dat").Expect(t, 0, "Deleted 71")
	for _, files := range [][]string{{"collect.h5"}, {"collect.h5", "./collect.0002.h5"}} {
		listing := Run(t, dir, append([]string{"ls"}, files...)...).Expect(t, 0).Stdout
		ExpectSame(t, strings.Count(listing, ".dat"), 71)
	}
	Run(t, dir, "verify", "collect.h5").Expect(t, 0, "collect.0001.h5: ", "collect.0002.h5: ")
	Run(t, dir, "extract", "collect.h5", "-C", t.TempDir()).Expect(t, 0, "71 files byte for byte")
	Run(t, dir, "extract", "collect.0001.h5", "collect.0002.h5").Expect(t, 1, "one collection at a time")
	Run(t, dir, "*.dat").Expect(t, 0, "nothing left")
	Run(t, dir, "--ndmin=1", "*.dat").Expect(t, 2, "--ndmin 2")
	Run(t, dir, "--part-size=1", "--attr=a=2", "*.dat").Expect(t, 2, "a=1 already")
	Run(t, dir, "--part-size=1", "--attr=b=2", "*.dat").Expect(t, 0, "attributes were added")

	other := map[string]string{}
	for id := range 70 {
		other[fmt.Sprintf("output_%d.dat", id)] = TableText(id+100, 4)
	}
	Run(t, WriteFiles(t, dir, other), "output_1.dat").Expect(t, 1, "collect.0002.h5 already holds")
	NewProcess(dir, "sh", "-c", `ulimit -n 64 && exec "$0" "$@"`, Binary(t), "--part-size=1", "--replace", "*.dat").Finish(t).Expect(t, 0)
	ExpectStored(t, dir, Union(other, map[string]string{"z.dat": TableText(0, 4)}))
}

// libhdf5 trusts the sizes in the heap that holds strings, and has crashed on them.
func TestDamagedStringsEndInAMessage(t *testing.T) {
	t.Parallel()
	dir := WriteFiles(t, t.TempDir(), TableSet(0, 2))
	Run(t, dir, "*.dat").Expect(t, 0)
	whole := ContentOf(t, dir, "collect.h5")
	heap := strings.Index(whole, "GCOL")
	for _, at := range []int{0, 17, 27, 28, 30} { // its signature, and the first string's index and size
		damaged := []byte(whole)
		damaged[heap+at] ^= 0x40
		Check(t, os.WriteFile(filepath.Join(dir, "collect.h5"), damaged, 0o666))
		if r := Run(t, dir, "verify", "collect.h5").Expect(t, 1); !strings.Contains(r.Stdout+r.Stderr, "damaged") {
			t.Errorf("with byte %d changed: %s%s", at, r.Stdout, r.Stderr)
		}
	}
}
