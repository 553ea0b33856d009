package test

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/collecth5/collect-h5/bench/workload"
	"github.com/collecth5/collect-h5/internal/testenv"
	. "github.com/collecth5/collect-h5/test/harness"
)

func TestWorkloadsAreWhatNumpyReads(t *testing.T) {
	t.Parallel()
	files := 1000
	if testing.Short() {
		files = 30
	}
	for _, style := range workload.Styles {
		t.Run(style, func(t *testing.T) {
			dir, copies := t.TempDir(), t.TempDir()
			names, err := workload.Write(dir, style, files, 1, 1024)
			Check(t, err)
			for _, name := range names {
				Check(t, os.Link(filepath.Join(dir, name), filepath.Join(copies, name)))
			}
			o := Run(t, dir, append([]string{"-j2", "--json", "-o", "collect.h5"}, names...)...).Expect(t, 0).Outcome(t)
			ExpectSame(t, []int{o.Collected, o.Deleted, len(o.Warnings)}, []int{files, files, 0})
			ExpectFiles(t, dir, "collect.h5", "params.list")

			ExpectSame(t, testenv.Python(t, dir, `
f, n = h5py.File("collect.h5"), 0
for name in f:
    d = f[name]
    want = np.loadtxt(sys.argv[1] + "/" + name, delimiter="," if sys.argv[2] == "repr" else None)
    assert d.dtype == (np.int64 if sys.argv[2] == "integer" else np.float64) and d.shape == want.shape
    assert d[...].astype(float).tobytes() == want.tobytes(), name
    assert (d.compression, d.shuffle) == ("gzip", True)
    assert d.attrs["filename"] == name == "output_%d_%d.dat" % (d.attrs["p1"], d.attrs["p2"])
    n += 1
print(n)`, copies, style), fmt.Sprint(files))
			// Binary output makes h5dump read every value without the time that printing takes.
			testenv.Run(t, dir, "h5dump", "--enable-error-stack", "-b", "NATIVE", "-o", os.DevNull, "collect.h5")
		})
	}
}

func TestShapesTypesAndAttributes(t *testing.T) {
	t.Parallel()
	dir := WriteFiles(t, t.TempDir(), map[string]string{
		"scalar.dat": "1.5\n", "row.dat": "1 2 3\n", "column.dat": "1\n-0\n",
		"big.dat":          "9007199254740993 1\n2 3\n",
		"records.dat":      "# t site\n0.5 abc\n1.5 d\n",
		"a/L=4/T0.5_7.dat": "# ü\n# x y\n1 2 # first\n\n# middle\n3 nan\n# end\n",
	})
	Run(t, dir, "-r", ".").Expect(t, 0)
	ExpectSame(t, testenv.Python(t, dir, `
f = h5py.File("collect.h5")
for name in "scalar", "row", "column", "big", "records":
    d = f[name + ".dat"]
    print(d.shape, d.dtype.names or d.dtype, d[()].tolist())
a = f["a/L=4/T0.5_7.dat"].attrs
print([(k, np.asarray(a[k]).tolist()) for k in sorted(a) if k != "source_info"])
print(f.attrs["format_version"], len(f.attrs["history"].splitlines()))`), `
() float64 1.5
(3,) float64 [1.0, 2.0, 3.0]
(2,) float64 [1.0, -0.0]
(2, 2) int64 [[9007199254740993, 1], [2, 3]]
(2,) ('t', 'site') [(0.5, b'abc'), (1.5, b'd')]
[('L', 4), ('T', 0.5), ('columns', ['x', 'y']), ('filename', 'a/L=4/T0.5_7.dat'), ('footer', '# end'), ('header', '# ü\n# x y'), ('p1', 7), ('source_notes', '0+ # first\n1:\n1:# middle\n')]
1 1`)
}

func TestTheFirstHundredTablesDecideTheTypeOfIntegers(t *testing.T) {
	t.Parallel()
	for fractionAt, want := range map[int]string{99: "float64", 100: "int64"} {
		texts := map[string]string{}
		for i := range 120 {
			texts[fmt.Sprintf("%d.dat", i)] = "1 2\n3 4\n"
		}
		texts[fmt.Sprintf("%d.dat", fractionAt)] = "1 2\n3 4.5\n"
		dir := WriteFiles(t, t.TempDir(), texts)
		Run(t, dir, "-j2", "*.dat").Expect(t, 0)
		Run(t, WriteFiles(t, dir, map[string]string{"200.dat": "1 2\n3 4\n"}), "*.dat").Expect(t, 0)
		runs, _ := Collection(t, filepath.Join(dir, "collect.h5"))
		ExpectSame(t, []string{runs[0].Type, runs[fractionAt].Type, runs[120].Type}, []string{want, "float64", want})
	}
}

func TestDtypeAndNdmin(t *testing.T) {
	t.Parallel()
	for _, c := range []struct {
		flags, text string
		code        int
		want        string
	}{
		{"--dtype=float32", "0.1 2\n", 0, "(2,) float32 [0.10000000149011612, 2.0]"},
		{"--dtype=int32 --ndmin=2", "1.0 -2147483648\n", 0, "(1, 2) int32 [[1, -2147483648]]"},
		{"--dtype=float64 --ndmin=1", "7\n", 0, "(1,) float64 [7.0]"},
		{"--dtype=float32 --strict", "1 2\n3 1e-60\n", 1, "warning: a.dat:2: 1e-60 in column 2 is too small"},
		{"--dtype=float32", "# h\n1 2\n\n3 1e60\n", 1, "a.dat:4: --dtype float32 cannot hold 1e+60 in column 2"},
		{"--dtype=float32", "0.5 55066713\n", 1, "would change the integer 55066713"},
		{"--dtype=float64", "9007199254740993\n", 1, "would change the integer"},
		{"--dtype=int64", "1 2.5\n", 1, "cannot hold 2.5 in column 2, which is no integer"},
		{"--dtype=int64", "9007199254740993.0\n", 1, "would change the integer"},
		{"--dtype=int32", "2147483648\n", 1, "too large"},
		{"--dtype=int64", "1 a\n2 b\n3 c\n", 1, "text column"},
	} {
		dir := WriteFiles(t, t.TempDir(), map[string]string{"a.dat": c.text})
		r := Run(t, dir, append(strings.Fields(c.flags), "a.dat")...)
		if c.code != 0 {
			r.Expect(t, c.code, c.want)
			ExpectFiles(t, dir, "a.dat")
			continue
		}
		r.Expect(t, 0)
		ExpectSame(t, testenv.Python(t, dir, `d = h5py.File("collect.h5")["a.dat"]; print(d.shape, d.dtype, d[()].tolist())`), c.want)
	}
}

func TestTheResultDoesNotDependOnJobs(t *testing.T) {
	t.Parallel()
	texts := TableSet(0, 700)
	dir := WriteFiles(t, t.TempDir(), texts)
	var want []string
	for id := range 700 {
		want = append(want, fmt.Sprintf("output_%d.dat", id))
	}
	for i, flags := range []string{"-j1 --in-flight=1", "-j8 --in-flight=200"} {
		out := fmt.Sprintf("collect%d.h5", i)
		Run(t, dir, slices.Concat(strings.Fields(flags), []string{"-k", "-o", out}, NamesOf(texts))...).Expect(t, 0)
		ExpectSame(t, StoredOrder(t, filepath.Join(dir, out)), want)
		ExpectSame(t, testenv.Python(t, dir, `print(*h5py.File(sys.argv[1])["/"])`, out), strings.Join(want, " "))
	}
	testenv.Run(t, dir, "h5diff", "collect0.h5", "collect1.h5", "/output_7.dat")
	ExpectStored(t, dir, texts)
}

func TestBadInputStaysAndDoesNotStopTheRest(t *testing.T) {
	t.Parallel()
	bad := map[string]string{"ragged.dat": "1 2 3\n4 5 6\n7\n", "word.dat": "1 2 3\n4 x 6\n7 8 9\n", "empty.dat": "", "dir.dat/x": "", "cut.dat.gz": "\x1f\x8b\x08"}
	dir := WriteFiles(t, t.TempDir(), Union(TableSet(0, 2), bad))
	Check(t, syscall.Mkfifo(filepath.Join(dir, "pipe.dat"), 0o600))
	o := Run(t, dir, "--json", "*.dat", "cut.dat.gz", "absent.dat", "none_*.dat").Expect(t, 3,
		"ragged.dat:3: ", "word.dat:2: ", "empty.dat: ", "absent.dat: no such file", "none_*.dat: no file matches",
		"dir.dat: it is a folder; pass -r", "pipe.dat: it is not a regular file", "cut.dat.gz: the gzip file is cut short", "Left 6 inputs").Outcome(t)
	ExpectSame(t, []int{o.Collected, o.Deleted, len(o.Refused)}, []int{2, 2, 8})
	ExpectFiles(t, dir, append(NamesOf(bad), "collect.h5", "pipe.dat")...)
	ExpectStored(t, dir, TableSet(0, 2))

	Run(t, dir, "-o", "other.h5", "ragged.dat").Expect(t, 1, "every input was refused")
	ExpectFiles(t, dir, append(NamesOf(bad), "collect.h5", "pipe.dat")...)
}

func TestEqualMessagesAreFolded(t *testing.T) {
	t.Parallel()
	texts := TableSet(0, 1)
	for i := range 2000 {
		texts[fmt.Sprintf("bad\x1b_%d.dat", i)] = fmt.Sprintf("1 2 3\n%s4 x%d 6\n7 8 9\n", strings.Repeat("1 2 3\n", i%7), i)
	}
	r := Run(t, WriteFiles(t, t.TempDir(), texts), "--json", "*.dat").Expect(t, 3, "and 1,997 more like it")
	if n := strings.Count(r.Stderr, "\n"); n > 10 || strings.Contains(r.Stderr, "\x1b") || len(r.Outcome(t).Refused) != 2000 {
		t.Errorf("%d lines on standard error: %.1000q", n, r.Stderr)
	}
}

func TestUnfinishedRunsAreRefusedWhereverTheyCome(t *testing.T) {
	t.Parallel()
	InBothLayouts(t, func(t *testing.T, layout string) {
		whole := TableSet(1, 40)
		short := map[string]string{"output_0.dat": TableText(0, 3), "g/h/output_20.dat": TableText(0, 2), "output_99.dat": TableText(0, 3)}
		dir := WriteFiles(t, t.TempDir(), Union(whole, short))
		Run(t, dir, layout, "-r", ".").Expect(t, 3, "output_0.dat: ", "unfinished")
		ExpectFiles(t, dir, append(NamesOf(short), "collect.h5")...)
		ExpectStored(t, dir, whole)
		if layout == "--layout=stack" {
			return
		}
		ExpectSame(t, testenv.Python(t, dir, `print("g" in h5py.File("collect.h5"))`), "False")
		Run(t, dir, "-r", ".").Expect(t, 1, "3 files are shorter than the other 39, which are 4×2; --accept-short")
		Run(t, dir, "-r", ".", "--accept-short").Expect(t, 0, "warning: output_0.dat: its shape is 3×2")
		ExpectStored(t, dir, Union(whole, short))
	})
}

func TestAcceptShortTakesACutLastValue(t *testing.T) {
	t.Parallel()
	dir := WriteFiles(t, t.TempDir(), map[string]string{"a.dat": "1 4.125\n2 4.250\n3 4.375\n4 4.1"})
	Run(t, dir, "a.dat").Expect(t, 1, "a.dat:4: ", "--accept-short")
	Run(t, dir, "--accept-short", "a.dat").Expect(t, 0, "warning")
}

func TestOtherOddShapes(t *testing.T) {
	t.Parallel()
	odd := map[string]string{"long.dat": TableText(0, 5)}
	dir := WriteFiles(t, t.TempDir(), Union(TableSet(0, 12), odd))
	Run(t, dir, "--strict", "*.dat").Expect(t, 1, "warning: long.dat: its shape is 5×2, while 12 of 13", "--strict")
	ExpectFiles(t, dir, NamesOf(Union(TableSet(0, 12), odd))...)
	Run(t, dir, "-n", "--expect-shape", "*x2", "*.dat").Expect(t, 0)
	Run(t, dir, "--expect-shape", "4x*", "*.dat").Expect(t, 3, "long.dat: its shape is 5×2, which --expect-shape")
	Run(t, dir, "*.dat").Expect(t, 0, "warning: long.dat")
	ExpectFiles(t, dir, "collect.h5")
}

func TestChoosingInputs(t *testing.T) {
	t.Parallel()
	texts := map[string]string{}
	for i, name := range []string{"a.dat", "B.DAT", "c.txt", "d/e.dat", "d/old/f.dat", "d/.hidden/g.dat", "new\nline.dat", "[x].dat"} {
		texts[name] = TableText(i, 2)
	}
	dir := WriteFiles(t, t.TempDir(), Union(texts, map[string]string{"list": "a.dat\r\n\nd/e.dat\n", "nul": "new\nline.dat\x00c.txt\x00"}))
	Check(t, os.Symlink("d", filepath.Join(dir, "alias")))
	for args, want := range map[string]string{
		"-r .":                                 "B.DAT [x].dat a.dat d/e.dat d/old/f.dat new\nline.dat",
		"-r . --exclude=old --exclude=[!e]*.*": "d/e.dat",
		"-r . --include=*.txt --include=d/*":   "c.txt d/e.dat",
		"-r d/ --flat":                         "e.dat f.dat",
		"-T list":                              "a.dat d/e.dat",
		"-T nul --null":                        "c.txt new\nline.dat",
		"d/**/*.dat [x].dat":                   "[x].dat d/e.dat d/old/f.dat",
		"a.dat ./a.dat d/../a.dat " + dir + "/a.dat": "a.dat",
		"alias/e.dat d/e.dat":                        "alias/e.dat",
	} {
		out := filepath.Join(t.TempDir(), "c.h5")
		o := Run(t, dir, append(strings.Fields(args), "--json", "-ko", out)...).Expect(t, 0).Outcome(t)
		ExpectSame(t, strings.Join(StoredOrder(t, out), " "), want)
		ExpectSame(t, o.AlreadyPresent, 0)
	}
}

func TestEachLinkGetsADatasetAndOnlyLinksGo(t *testing.T) {
	t.Parallel()
	text := TableText(1, 3)
	dir := WriteFiles(t, t.TempDir(), map[string]string{"a.dat": text, "kept.txt": text})
	Check(t, os.Link(filepath.Join(dir, "a.dat"), filepath.Join(dir, "hard.dat")))
	for link, target := range map[string]string{"soft.dat": "a.dat", "twice.dat": "soft.dat", "out.dat": "kept.txt"} {
		Check(t, os.Symlink(target, filepath.Join(dir, link)))
	}
	Run(t, dir, "*.dat").Expect(t, 0)
	ExpectFiles(t, dir, "collect.h5", "kept.txt")
	ExpectStored(t, dir, map[string]string{"a.dat": text, "hard.dat": text, "soft.dat": text, "twice.dat": text, "out.dat": text})
}

func TestFlatNamesThatCollide(t *testing.T) {
	t.Parallel()
	dir := WriteFiles(t, t.TempDir(), map[string]string{"a/x.dat": TableText(1, 2), "b/x.dat": TableText(1, 2), "c/x.dat": TableText(2, 2)})
	for range 2 { // were the first deleted, the next run would replace it
		Run(t, dir, "--flat", "--replace", "-r", ".").Expect(t, 3, "c/x.dat: another input", "a/x.dat: stored, but not deleted")
		ExpectFiles(t, dir, "a/x.dat", "b/x.dat", "c/x.dat", "collect.h5")
	}
	Check(t, os.Remove(filepath.Join(dir, "collect.h5")))
	o := Run(t, dir, "--flat", "--json", "-r", ".").Expect(t, 3, "c/x.dat: another input").Outcome(t)
	ExpectSame(t, []int{o.Collected, o.AlreadyPresent}, []int{1, 1})
	ExpectFiles(t, dir, "c/x.dat", "collect.h5")
}

func TestWhatALaterInputCouldReplaceStays(t *testing.T) {
	t.Parallel()
	old := time.Now().Add(-time.Hour)
	for _, flag := range []string{"--min-age=10m", "--part-size=1"} {
		dir := WriteFiles(t, t.TempDir(), map[string]string{"a/x.dat": TableText(1, 2), "a/y.dat": TableText(2, 2), "b/x.dat": TableText(3, 2)})
		Check(t, errors.Join(os.Chtimes(filepath.Join(dir, "a/x.dat"), old, old), os.Chtimes(filepath.Join(dir, "a/y.dat"), old, old)))
		o := Run(t, dir, "--json", "--flat", "--replace", flag, "-r", ".").Expect(t, 3, "a/x.dat: stored, but not deleted").Outcome(t)
		ExpectSame(t, o.Deleted, 1)
	}
	dir := WriteFiles(t, t.TempDir(), map[string]string{"n.tar": OddBundle(t, "x.dat", TableText(1, 2)), "n.tgz": OddBundle(t, "x.dat", TableText(2, 2))})
	Run(t, dir, "--from-tars", "--replace", "--part-size=1", "n.*").Expect(t, 3, "n.tar: n/x.dat: stored, but not deleted")
}

func TestAShortTableWithARivalIsRefusedOnce(t *testing.T) {
	t.Parallel()
	texts := Union(Under("a", TableSet(0, 20)), map[string]string{"a/output_3.dat": TableText(3, 2), "b/output_3.dat": TableText(3, 4)})
	ExpectSame(t, len(Run(t, WriteFiles(t, t.TempDir(), texts), "--json", "--flat", "-r", ".").Expect(t, 3).Outcome(t).Refused), 2)
}

func TestMinAgeAndDryRun(t *testing.T) {
	t.Parallel()
	dir := WriteFiles(t, t.TempDir(), TableSet(0, 2))
	old := time.Now().Add(-time.Hour)
	Check(t, os.Chtimes(filepath.Join(dir, "output_0.dat"), old, old))
	o := Run(t, dir, "-n", "--json", "*.dat").Expect(t, 0, "free space").Outcome(t)
	if o.Collected != 2 || o.Deleted != 0 || o.SpaceNeeded == 0 {
		t.Errorf("a dry run reports %+v", o)
	}
	ExpectFiles(t, dir, "output_0.dat", "output_1.dat")
	Run(t, dir, "--min-age=10m", "*.dat").Expect(t, 0, "newer than --min-age")
	ExpectFiles(t, dir, "collect.h5", "output_1.dat")
}

func TestLargeAndGzippedTables(t *testing.T) {
	t.Parallel()
	var large strings.Builder
	for row := range 700_001 {
		fmt.Fprintf(&large, "%d %d\n", row, uint32(row)*2654435761)
	}
	large.WriteString("1 0.5\n")
	dir := WriteFiles(t, t.TempDir(), map[string]string{
		"large.dat": large.String(), "large.dat.gz": Gzipped(t, large.String()), "small.dat.gz": Gzipped(t, "1 2\n3 4\n"),
		"endless.dat.gz": Gzipped(t, strings.Repeat("1", 100<<20)),
	})
	Run(t, dir, "*.dat*").Expect(t, 3, "endless.dat.gz:1: ")
	ExpectFiles(t, dir, "collect.h5", "endless.dat.gz")
	ExpectSame(t, testenv.Python(t, dir, `
f, rows = h5py.File("collect.h5"), np.arange(700001)
want = np.vstack([np.column_stack([rows, rows * 2654435761 % 2**32]), [1, 0.5]])
for name in "large.dat", "large.dat.gz":
    print(f[name].dtype, np.array_equal(f[name], want), 2**19 < np.prod(f[name].chunks) * 8 <= 2**20)
print(f["small.dat.gz"][...].tolist())`), "float64 True True\nfloat64 True True\n[[1.0, 2.0], [3.0, 4.0]]")
}

func TestUsageErrors(t *testing.T) {
	t.Parallel()
	dir := WriteFiles(t, t.TempDir(), TableSet(0, 1))
	Run(t, dir).Expect(t, 2, "no input given")
	for _, flags := range []string{
		"--nonsense", "-j0", "--level=10", "--dtype=float", "--ndmin=3", "--layout=cube", "--shard=2/2", "--part-size=big", "--min-age=5",
		"--precision=0", "--expect-shape=6", "--pattern={", "--attr=x", "--include=[", "--delimiter=ab", "--decimal=x", "--salvage",
		"--strict --part-size=1G", "--params=absent", "--missing-out=m", "--param-names=a", "--layout=stack --group-by=p1", "--output=",
		"--output=n.tar.gz", "pakc", "collect",
	} {
		Run(t, dir, append(strings.Fields(flags), "output_0.dat")...).Expect(t, 2, "--help")
	}
	ExpectFiles(t, dir, "output_0.dat")
	if help := Run(t, dir, "--help").Expect(t, 0).Stdout; strings.Index(help, "Examples:") > strings.Index(help, "Everyday flags:") {
		t.Errorf("the help does not lead with examples:\n%s", help)
	}
	if v := Run(t, dir, "--version").Expect(t, 0).Stdout; !strings.Contains(v, "libhdf5") {
		t.Errorf("--version prints %q", v)
	}
}

func TestHistoryNamesTheJob(t *testing.T) {
	t.Parallel()
	dir := WriteFiles(t, t.TempDir(), TableSet(0, 1))
	job := NewProcess(dir, Binary(t), "-q", "--cpuprofile=cpu.prof", "--attr=model=ising", "*.dat").With("SLURM_JOB_ID=4711")
	ExpectText(t, job.Finish(t).Expect(t, 0).Stderr, "")
	ExpectFiles(t, dir, "collect.h5", "cpu.prof")
	ExpectSame(t, testenv.Python(t, dir, `a = h5py.File("collect.h5").attrs; print("4711" in a["history"], a["model"])`), "True ising")
}
