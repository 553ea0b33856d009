package main

import (
	"bytes"
	"compress/gzip"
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
	"github.com/collecth5/collect-h5/internal/sys/fsys"
	"github.com/collecth5/collect-h5/internal/testenv"
)

func TestWorkloadsAreWhatNumpyReads(t *testing.T) {
	files := 1000
	if testing.Short() {
		files = 30
	}
	for _, style := range workload.Styles {
		t.Run(style, func(t *testing.T) {
			dir, copies := t.TempDir(), t.TempDir()
			names, err := workload.Write(dir, style, files, 1, 1024)
			check(t, err)
			for _, name := range names {
				check(t, os.Link(filepath.Join(dir, name), filepath.Join(copies, name)))
			}
			o := run(t, dir, append([]string{"-j2", "--json", "-o", "collect.h5"}, names...)...).expect(t, 0).outcome(t)
			expectSame(t, []int{o.Collected, o.Deleted, len(o.Warnings)}, []int{files, files, 0})
			expectFiles(t, dir, "collect.h5", "params.list")

			expectSame(t, testenv.Python(t, dir, `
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
	dir := writeFiles(t, t.TempDir(), map[string]string{
		"scalar.dat": "1.5\n", "row.dat": "1 2 3\n", "column.dat": "1\n-0\n",
		"big.dat":          "9007199254740993 1\n2 3\n",
		"records.dat":      "# t site\n0.5 abc\n1.5 d\n",
		"a/L=4/T0.5_7.dat": "# ü\n# x y\n1 2 # first\n\n# middle\n3 nan\n# end\n",
	})
	run(t, dir, "-r", ".").expect(t, 0)
	expectSame(t, testenv.Python(t, dir, `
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
	for fractionAt, want := range map[int]string{99: "float64", 100: "int64"} {
		texts := map[string]string{}
		for i := range 120 {
			texts[fmt.Sprintf("%d.dat", i)] = "1 2\n3 4\n"
		}
		texts[fmt.Sprintf("%d.dat", fractionAt)] = "1 2\n3 4.5\n"
		dir := writeFiles(t, t.TempDir(), texts)
		run(t, dir, "-j2", "*.dat").expect(t, 0)
		run(t, writeFiles(t, dir, map[string]string{"200.dat": "1 2\n3 4\n"}), "*.dat").expect(t, 0)
		runs, _ := collection(t, filepath.Join(dir, "collect.h5"))
		expectSame(t, []string{runs[0].Type, runs[fractionAt].Type, runs[120].Type}, []string{want, "float64", want})
	}
}

func TestDtypeAndNdmin(t *testing.T) {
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
		dir := writeFiles(t, t.TempDir(), map[string]string{"a.dat": c.text})
		r := run(t, dir, append(strings.Fields(c.flags), "a.dat")...)
		if c.code != 0 {
			r.expect(t, c.code, c.want)
			expectFiles(t, dir, "a.dat")
			continue
		}
		r.expect(t, 0)
		expectSame(t, testenv.Python(t, dir, `d = h5py.File("collect.h5")["a.dat"]; print(d.shape, d.dtype, d[()].tolist())`), c.want)
	}
}

func TestTheResultDoesNotDependOnJobs(t *testing.T) {
	texts := tableSet(0, 700)
	dir := writeFiles(t, t.TempDir(), texts)
	var want []string
	for id := range 700 {
		want = append(want, fmt.Sprintf("output_%d.dat", id))
	}
	for i, flags := range []string{"-j1 --in-flight=1", "-j8 --in-flight=200"} {
		out := fmt.Sprintf("collect%d.h5", i)
		run(t, dir, slices.Concat(strings.Fields(flags), []string{"-k", "-o", out}, namesOf(texts))...).expect(t, 0)
		expectSame(t, storedOrder(t, filepath.Join(dir, out)), want)
		expectSame(t, testenv.Python(t, dir, `print(*h5py.File(sys.argv[1])["/"])`, out), strings.Join(want, " "))
	}
	testenv.Run(t, dir, "h5diff", "collect0.h5", "collect1.h5", "/output_7.dat")
	expectStored(t, dir, texts)
}

func TestBadInputStaysAndDoesNotStopTheRest(t *testing.T) {
	bad := map[string]string{"ragged.dat": "1 2 3\n4 5 6\n7\n", "word.dat": "1 2 3\n4 x 6\n7 8 9\n", "empty.dat": "", "dir.dat/x": "", "cut.dat.gz": "\x1f\x8b\x08"}
	dir := writeFiles(t, t.TempDir(), union(tableSet(0, 2), bad))
	check(t, syscall.Mkfifo(filepath.Join(dir, "pipe.dat"), 0o600))
	o := run(t, dir, "--json", "*.dat", "cut.dat.gz", "absent.dat", "none_*.dat").expect(t, 3,
		"ragged.dat:3: ", "word.dat:2: ", "empty.dat: ", "absent.dat: no such file", "none_*.dat: no file matches",
		"dir.dat: it is a folder; pass -r", "pipe.dat: it is not a regular file", "cut.dat.gz: the gzip file is cut short", "Left 6 inputs").outcome(t)
	expectSame(t, []int{o.Collected, o.Deleted, len(o.Refused)}, []int{2, 2, 8})
	expectFiles(t, dir, append(namesOf(bad), "collect.h5", "pipe.dat")...)
	expectStored(t, dir, tableSet(0, 2))

	run(t, dir, "-o", "other.h5", "ragged.dat").expect(t, 1, "every input was refused")
	expectFiles(t, dir, append(namesOf(bad), "collect.h5", "pipe.dat")...)
}

func TestEqualMessagesAreFolded(t *testing.T) {
	texts := tableSet(0, 1)
	for i := range 2000 {
		texts[fmt.Sprintf("bad\x1b_%d.dat", i)] = fmt.Sprintf("1 2 3\n%s4 x%d 6\n7 8 9\n", strings.Repeat("1 2 3\n", i%7), i)
	}
	r := run(t, writeFiles(t, t.TempDir(), texts), "--json", "*.dat").expect(t, 3, "and 1,997 more like it")
	if n := strings.Count(r.stderr, "\n"); n > 10 || strings.Contains(r.stderr, "\x1b") || len(r.outcome(t).Refused) != 2000 {
		t.Errorf("%d lines on standard error: %.1000q", n, r.stderr)
	}
}

func TestUnfinishedRunsAreRefusedWhereverTheyCome(t *testing.T) {
	inBothLayouts(t, func(t *testing.T, layout string) {
		whole := tableSet(1, 40)
		short := map[string]string{"output_0.dat": tableText(0, 3), "g/h/output_20.dat": tableText(0, 2), "output_99.dat": tableText(0, 3)}
		dir := writeFiles(t, t.TempDir(), union(whole, short))
		run(t, dir, layout, "-r", ".").expect(t, 3, "output_0.dat: ", "unfinished")
		expectFiles(t, dir, append(namesOf(short), "collect.h5")...)
		expectStored(t, dir, whole)
		if layout == "--layout=stack" {
			return
		}
		expectSame(t, testenv.Python(t, dir, `print("g" in h5py.File("collect.h5"))`), "False")
		run(t, dir, "-r", ".").expect(t, 1, "3 files are shorter than the other 39, which are 4×2; --accept-short")
		run(t, dir, "-r", ".", "--accept-short").expect(t, 0, "warning: output_0.dat: its shape is 3×2")
		expectStored(t, dir, union(whole, short))
	})
}

func TestAcceptShortTakesACutLastValue(t *testing.T) {
	dir := writeFiles(t, t.TempDir(), map[string]string{"a.dat": "1 4.125\n2 4.250\n3 4.375\n4 4.1"})
	run(t, dir, "a.dat").expect(t, 1, "a.dat:4: ", "--accept-short")
	run(t, dir, "--accept-short", "a.dat").expect(t, 0, "warning")
}

func TestOtherOddShapes(t *testing.T) {
	odd := map[string]string{"long.dat": tableText(0, 5)}
	dir := writeFiles(t, t.TempDir(), union(tableSet(0, 12), odd))
	run(t, dir, "--strict", "*.dat").expect(t, 1, "warning: long.dat: its shape is 5×2, while 12 of 13", "--strict")
	expectFiles(t, dir, namesOf(union(tableSet(0, 12), odd))...)
	run(t, dir, "-n", "--expect-shape", "*x2", "*.dat").expect(t, 0)
	run(t, dir, "--expect-shape", "4x*", "*.dat").expect(t, 3, "long.dat: its shape is 5×2, which --expect-shape")
	run(t, dir, "*.dat").expect(t, 0, "warning: long.dat")
	expectFiles(t, dir, "collect.h5")
}

func TestChoosingInputs(t *testing.T) {
	texts := map[string]string{}
	for i, name := range []string{"a.dat", "B.DAT", "c.txt", "d/e.dat", "d/old/f.dat", "d/.hidden/g.dat", "new\nline.dat", "[x].dat"} {
		texts[name] = tableText(i, 2)
	}
	dir := writeFiles(t, t.TempDir(), union(texts, map[string]string{"list": "a.dat\r\n\nd/e.dat\n", "nul": "new\nline.dat\x00c.txt\x00"}))
	check(t, os.Symlink("d", filepath.Join(dir, "alias")))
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
		o := run(t, dir, append(strings.Fields(args), "--json", "-ko", out)...).expect(t, 0).outcome(t)
		expectSame(t, strings.Join(storedOrder(t, out), " "), want)
		expectSame(t, o.AlreadyPresent, 0)
	}
}

func TestEachLinkGetsADatasetAndOnlyLinksGo(t *testing.T) {
	text := tableText(1, 3)
	dir := writeFiles(t, t.TempDir(), map[string]string{"a.dat": text, "kept.txt": text})
	check(t, os.Link(filepath.Join(dir, "a.dat"), filepath.Join(dir, "hard.dat")))
	for link, target := range map[string]string{"soft.dat": "a.dat", "twice.dat": "soft.dat", "out.dat": "kept.txt"} {
		check(t, os.Symlink(target, filepath.Join(dir, link)))
	}
	run(t, dir, "*.dat").expect(t, 0)
	expectFiles(t, dir, "collect.h5", "kept.txt")
	expectStored(t, dir, map[string]string{"a.dat": text, "hard.dat": text, "soft.dat": text, "twice.dat": text, "out.dat": text})
}

func TestFlatNamesThatCollide(t *testing.T) {
	dir := writeFiles(t, t.TempDir(), map[string]string{"a/x.dat": tableText(1, 2), "b/x.dat": tableText(1, 2), "c/x.dat": tableText(2, 2)})
	for range 2 { // were the first deleted, the next run would replace it
		run(t, dir, "--flat", "--replace", "-r", ".").expect(t, 3, "c/x.dat: another input", "a/x.dat: stored, but not deleted")
		expectFiles(t, dir, "a/x.dat", "b/x.dat", "c/x.dat", "collect.h5")
	}
	check(t, os.Remove(filepath.Join(dir, "collect.h5")))
	o := run(t, dir, "--flat", "--json", "-r", ".").expect(t, 3, "c/x.dat: another input").outcome(t)
	expectSame(t, []int{o.Collected, o.AlreadyPresent}, []int{1, 1})
	expectFiles(t, dir, "c/x.dat", "collect.h5")
}

func TestAStoppedRunKeepsWhatTheNextCouldReplace(t *testing.T) {
	dir := writeFiles(t, t.TempDir(), map[string]string{"a/x.dat": tableText(1, 2), "b/stop.dat": tableText(2, 2), "c/x.dat": tableText(3, 2)})
	args := []string{"--flat", "--replace", "--in-flight=1", "--dtype=float64", "-r", "."}
	expectSame(t, trappedProcess(t, dir, syscall.SIGTERM, 1, "open", "stop.dat", append(args, "--json")...).finish(t).expect(t, 4).outcome(t).Collected, 1)
	run(t, dir, args...).expect(t, 3)
	expectFiles(t, dir, "a/x.dat", "c/x.dat", "collect.h5")
}

func TestWhatALaterInputCouldReplaceStays(t *testing.T) {
	old := time.Now().Add(-time.Hour)
	for _, flag := range []string{"--min-age=10m", "--part-size=1"} {
		dir := writeFiles(t, t.TempDir(), map[string]string{"a/x.dat": tableText(1, 2), "a/y.dat": tableText(2, 2), "b/x.dat": tableText(3, 2)})
		check(t, errors.Join(os.Chtimes(filepath.Join(dir, "a/x.dat"), old, old), os.Chtimes(filepath.Join(dir, "a/y.dat"), old, old)))
		o := run(t, dir, "--json", "--flat", "--replace", flag, "-r", ".").expect(t, 3, "a/x.dat: stored, but not deleted").outcome(t)
		expectSame(t, o.Deleted, 1)
	}
	dir := writeFiles(t, t.TempDir(), map[string]string{"n.tar": oddBundle(t, "x.dat", tableText(1, 2)), "n.tgz": oddBundle(t, "x.dat", tableText(2, 2))})
	run(t, dir, "--from-tars", "--replace", "--part-size=1", "n.*").expect(t, 3, "n.tar: stored, but not deleted")
}

func TestAShortTableWithARivalIsRefusedOnce(t *testing.T) {
	texts := union(under("a", tableSet(0, 20)), map[string]string{"a/output_3.dat": tableText(3, 2), "b/output_3.dat": tableText(3, 4)})
	expectSame(t, len(run(t, writeFiles(t, t.TempDir(), texts), "--json", "--flat", "-r", ".").expect(t, 3).outcome(t).Refused), 2)
}

func TestMinAgeAndDryRun(t *testing.T) {
	dir := writeFiles(t, t.TempDir(), tableSet(0, 2))
	old := time.Now().Add(-time.Hour)
	check(t, os.Chtimes(filepath.Join(dir, "output_0.dat"), old, old))
	o := run(t, dir, "-n", "--json", "*.dat").expect(t, 0, "free space").outcome(t)
	if o.Collected != 2 || o.Deleted != 0 || o.SpaceNeeded == 0 {
		t.Errorf("a dry run reports %+v", o)
	}
	expectFiles(t, dir, "output_0.dat", "output_1.dat")
	run(t, dir, "--min-age=10m", "*.dat").expect(t, 0, "newer than --min-age")
	expectFiles(t, dir, "collect.h5", "output_1.dat")
}

func gzipped(t testing.TB, text string) string {
	var b bytes.Buffer
	z, _ := gzip.NewWriterLevel(&b, gzip.BestSpeed)
	_, err := z.Write([]byte(text))
	check(t, err)
	check(t, z.Close())
	return b.String()
}

func TestLargeAndGzippedTables(t *testing.T) {
	var large strings.Builder
	for row := range 700_001 {
		fmt.Fprintf(&large, "%d %d\n", row, uint32(row)*2654435761)
	}
	large.WriteString("1 0.5\n")
	dir := writeFiles(t, t.TempDir(), map[string]string{
		"large.dat": large.String(), "large.dat.gz": gzipped(t, large.String()), "small.dat.gz": gzipped(t, "1 2\n3 4\n"),
		"endless.dat.gz": gzipped(t, strings.Repeat("1", 100<<20)),
	})
	run(t, dir, "*.dat*").expect(t, 3, "endless.dat.gz:1: ")
	expectFiles(t, dir, "collect.h5", "endless.dat.gz")
	expectSame(t, testenv.Python(t, dir, `
f, rows = h5py.File("collect.h5"), np.arange(700001)
want = np.vstack([np.column_stack([rows, rows * 2654435761 % 2**32]), [1, 0.5]])
for name in "large.dat", "large.dat.gz":
    print(f[name].dtype, np.array_equal(f[name], want), 2**19 < np.prod(f[name].chunks) * 8 <= 2**20)
print(f["small.dat.gz"][...].tolist())`), "float64 True True\nfloat64 True True\n[[1.0, 2.0], [3.0, 4.0]]")
}

func TestUsageErrors(t *testing.T) {
	dir := writeFiles(t, t.TempDir(), tableSet(0, 1))
	run(t, dir).expect(t, 2, "no input given")
	for _, flags := range []string{
		"--nonsense", "-j0", "--level=10", "--dtype=float", "--ndmin=3", "--layout=cube", "--shard=2/2", "--part-size=big", "--min-age=5",
		"--precision=0", "--expect-shape=6", "--pattern={", "--attr=x", "--include=[", "--delimiter=ab", "--decimal=x", "--salvage",
		"--strict --part-size=1G", "--params=absent", "--missing-out=m", "--param-names=a", "--layout=stack --group-by=p1", "--output=",
		"--output=n.tar.gz", "pakc", "collect",
	} {
		run(t, dir, append(strings.Fields(flags), "output_0.dat")...).expect(t, 2, "--help")
	}
	expectFiles(t, dir, "output_0.dat")
	if help := run(t, dir, "--help").expect(t, 0).stdout; strings.Index(help, "Examples:") > strings.Index(help, "Flags:") {
		t.Errorf("the help does not lead with examples:\n%s", help)
	}
	if v := run(t, dir, "--version").expect(t, 0).stdout; !strings.Contains(v, "libhdf5") {
		t.Errorf("--version prints %q", v)
	}
}

func TestHistoryNamesTheJob(t *testing.T) {
	dir := writeFiles(t, t.TempDir(), tableSet(0, 1))
	t.Setenv("SLURM_JOB_ID", "4711")
	if r := run(t, dir, "-q", "--cpuprofile=cpu.prof", "--attr=model=ising", "*.dat").expect(t, 0); r.stderr != "" {
		t.Errorf("-q says %q", r.stderr)
	}
	expectFiles(t, dir, "collect.h5", "cpu.prof")
	expectSame(t, testenv.Python(t, dir, `a = h5py.File("collect.h5").attrs; print("4711" in a["history"], a["model"])`), "True ising")
}

// This one runs inside the test's process, where the race detector can see it.
func TestThePipelineUnderLoad(t *testing.T) {
	inBothLayouts(t, func(t *testing.T, layout string) {
		texts, members := tableSet(0, 300), tableSet(0, 100)
		dir := writeFiles(t, t.TempDir(), union(texts, map[string]string{"a.tgz": gnuBundle(t, members, "-z"), "b.tgz": gnuBundle(t, members, "-z")}))
		t.Chdir(dir)
		for _, args := range []string{"-k output_1*.dat " + layout, "*.dat", "-opart.h5 --from-tars *.tgz", "merge part.h5", "verify collect.h5"} {
			runOn(fsys.OS{}, append(strings.Fields(args), "-j4")...).expect(t, 0)
		}
		expectStored(t, dir, union(texts, under("a", members), under("b", members)))
	})
}
