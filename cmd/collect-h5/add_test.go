package main

import (
	"bufio"
	"os"
	"path/filepath"
	"strings"
	"sync/atomic"
	"syscall"
	"testing"

	"github.com/collecth5/collect-h5/internal/sys/fsys"
	"github.com/collecth5/collect-h5/internal/sys/fsys/fsystest"
	"github.com/collecth5/collect-h5/internal/testenv"
)

const recipeScript = `
import glob
with h5py.File("collect.h5", "w", libver=sys.argv[2]) as f:
    for name in glob.glob("*.dat"):
        data = np.loadtxt(name).astype(sys.argv[1])
        f.create_dataset(name, data=data, compression="gzip", shuffle=True).attrs["filename"] = name
`

func TestAddingKeepsWhatWasThere(t *testing.T) {
	inBothLayouts(t, func(t *testing.T, layout string) {
		dir := writeFiles(t, t.TempDir(), tableSet(0, 3))
		check(t, os.Mkdir(filepath.Join(dir, "real"), 0o777))
		check(t, os.Symlink("real/target.h5", filepath.Join(dir, "collect.h5")))
		run(t, dir, layout, "*.dat").expect(t, 0)
		testenv.Python(t, dir, `
with h5py.File("collect.h5", "a") as f:
    f["mine/cube"] = np.arange(24).reshape(2, 3, 4)
    f["mine/words"] = ["a", "bc"]
    f.create_dataset("mine/lzf", data=np.zeros((9, 9, 9)), compression="lzf")
    f["mine/soft"], f["mine/loop"] = h5py.SoftLink("/nowhere"), f["mine"]
    f.attrs["note"] = [1.5, 2]
    f["p1" if "p1" in f else "output_1.dat"].attrs["units"] = "m"`)
		target := filepath.Join(dir, "real/target.h5")
		check(t, os.Chmod(target, 0o640))
		group := os.Getgid()
		if os.Chown(target, -1, 4711) == nil {
			group = 4711
		}

		run(t, writeFiles(t, dir, tableSet(3, 5)), "*").expect(t, 3, "real: it is a folder")
		expectFiles(t, dir, "collect.h5", "real/target.h5")
		expectStored(t, dir, tableSet(0, 5))
		info, err := fsys.OS{}.Stat(target)
		check(t, err)
		expectSame(t, []int{int(info.Mode & 0o777), int(info.GID)}, []int{0o640, group})
		expectSame(t, testenv.Python(t, dir, `
f = h5py.File("collect.h5")
print(f["mine/cube"][1, 2, 3], f["mine/words"][1], f["mine/lzf"][8, 8, 8], f.attrs["note"], sorted(f["mine"]),
      f["p1" if "p1" in f else "output_1.dat"].attrs["units"], len(f.attrs["history"].splitlines()))`),
			"23 b'bc' 0.0 [1.5 2. ] ['cube', 'loop', 'lzf', 'soft', 'words'] m 2")
	})
}

func TestRerunningAFinishedJob(t *testing.T) {
	inBothLayouts(t, func(t *testing.T, layout string) {
		dir := writeFiles(t, t.TempDir(), tableSet(0, 3))
		t.Chdir(dir)
		run(t, dir, layout, "--keep", "*.dat").expect(t, 0)
		var drafts atomic.Int32
		watch := fsystest.Hook(func(_, path string) error {
			if strings.HasSuffix(path, ".tmp") {
				drafts.Add(1)
			}
			return nil
		})
		o := runOn(watch, "--json", "*.dat").expect(t, 0).outcome(t)
		expectSame(t, []int{o.Collected, o.AlreadyPresent, o.Deleted, int(drafts.Load())}, []int{0, 3, 3, 0})
		run(t, dir, "output_0.dat", "./output_1.dat").expect(t, 0, "Already done: 2 inputs")
		run(t, dir, "output_*.dat").expect(t, 0, "nothing left to collect")
		run(t, dir, "output_0.dat", "output_9.dat").expect(t, 3, "output_9.dat: no such file")
		expectFiles(t, dir, "collect.h5")
	})
}

func TestOtherContentNeedsReplace(t *testing.T) {
	inBothLayouts(t, func(t *testing.T, layout string) {
		dir := writeFiles(t, t.TempDir(), union(tableSet(0, 4), map[string]string{"output_2.dat": "# old\n" + tableText(2, 4)}))
		run(t, dir, layout, "*.dat").expect(t, 0)
		again := map[string]string{"output_1.dat": tableText(7, 4), "output_2.dat": "# new\n" + tableText(2, 4), "output_5.dat": tableText(5, 4)}
		run(t, writeFiles(t, dir, again), "*.dat").expect(t, 3, "other values; --replace", "another header; --replace")
		expectFiles(t, dir, "collect.h5", "output_1.dat", "output_2.dat")

		o := run(t, writeFiles(t, dir, tableSet(6, 8)), "--json", "--replace", "*.dat").expect(t, 0).outcome(t)
		expectSame(t, []int{o.Collected, o.Replaced}, []int{4, 2})
		expectStored(t, dir, union(tableSet(0, 4), tableSet(5, 8), map[string]string{"output_1.dat": tableText(7, 4)}))
	})
}

func TestAShortTableReplacesNothing(t *testing.T) {
	dir := writeFiles(t, t.TempDir(), tableSet(0, 20))
	run(t, dir, "*.dat").expect(t, 0)
	writeFiles(t, dir, union(tableSet(20, 21), map[string]string{"output_3.dat": tableText(3, 2)}))
	run(t, dir, "--replace", "*.dat").expect(t, 3, "unfinished")
	expectStored(t, dir, tableSet(0, 21))
}

func TestAddingToTheRecipesFile(t *testing.T) {
	for _, libver := range []string{"earliest", "latest"} {
		old := map[string]string{"headed.dat": "# T = 2\n" + tableText(1, 4), "row.dat": "1 2 3\n", "long.dat": tableText(2, 3000)}
		dir := writeFiles(t, t.TempDir(), old)
		testenv.Python(t, dir, recipeScript, "float64", libver)
		superblock := contentOf(t, dir, "collect.h5")[8]
		run(t, dir, "--layout=stack", "*.dat").expect(t, 2, "has the tree layout")
		o := run(t, writeFiles(t, dir, tableSet(0, 1)), "--json", "*.dat").expect(t, 0).outcome(t)
		expectSame(t, []int{o.Collected, o.AlreadyPresent, o.Deleted}, []int{1, 3, 4})
		expectStored(t, dir, union(old, tableSet(0, 1), map[string]string{"headed.dat": tableText(1, 4)}))
		expectSame(t, testenv.Python(t, dir, `a = h5py.File("collect.h5")["headed.dat"].attrs; print(a["header"], a["T"])`), "# T = 2 2")
		expectSame(t, contentOf(t, dir, "collect.h5")[8], superblock)
	}
}

func TestPoorerValuesAreNoCopy(t *testing.T) {
	for _, dtype := range []string{"i", "float32"} {
		dir := writeFiles(t, t.TempDir(), map[string]string{"whole.dat": "1 2\n3 4\n", "fraction.dat": "1 2\n3 4.1\n"})
		testenv.Python(t, dir, recipeScript, dtype, "earliest")
		run(t, dir, "*.dat").expect(t, 3, "fraction.dat: ", "other values (stored as", "--replace")
		expectFiles(t, dir, "collect.h5", "fraction.dat")
	}
}

func TestAMatchingChecksumIsNotEnough(t *testing.T) {
	dir := writeFiles(t, t.TempDir(), tableSet(0, 1))
	run(t, dir, "-k", "*.dat").expect(t, 0)
	testenv.Python(t, dir, `h5py.File("collect.h5", "a")["output_0.dat"][0, 0] = 9`)
	run(t, dir, "*.dat").expect(t, 1, "other values")
	expectFiles(t, dir, "collect.h5", "output_0.dat")
}

func TestAnOutputThatCannotBeAddedTo(t *testing.T) {
	const flipChunk = `
at = h5py.File("collect.h5")["output_0.dat"].id.get_chunk_info(0).byte_offset + 9
b = bytearray(open("collect.h5", "rb").read()); b[at] ^= 0xff; open("collect.h5", "wb").write(b)`
	for _, c := range []struct{ spoil, want string }{
		{`open("collect.h5", "w").write("1 2 3")`, "is not an HDF5 file"},
		{`open("collect.h5", "w")`, "is not an HDF5 file"},
		{`import os; os.truncate("collect.h5", 900)`, "is damaged"},
		{`h5py.File("collect.h5", "a").attrs["format_version"] = 2`, "format_version 2"},
		{flipChunk, "is damaged: output_0.dat"},
	} {
		dir := writeFiles(t, t.TempDir(), tableSet(0, 1))
		run(t, dir, "*.dat").expect(t, 0)
		testenv.Python(t, dir, c.spoil)
		before := contentOf(t, dir, "collect.h5")
		r := run(t, writeFiles(t, dir, tableSet(1, 2)), "*.dat").expect(t, 1, c.want)
		if strings.Contains(r.stderr, "HDF5-DIAG") || contentOf(t, dir, "collect.h5") != before {
			t.Errorf("libhdf5 printed, or the output changed:\n%s", r.stderr)
		}
		expectFiles(t, dir, "collect.h5", "output_1.dat")
		if c.spoil == flipChunk {
			run(t, writeFiles(t, dir, tableSet(0, 1)), "*.dat").expect(t, 1, "--replace mends")
			run(t, dir, "--replace", "*.dat").expect(t, 0)
			expectStored(t, dir, tableSet(0, 2))
		}
	}
}

func TestAnOutputThatH5pyIsWriting(t *testing.T) {
	dir := writeFiles(t, t.TempDir(), tableSet(0, 1))
	run(t, dir, "*.dat").expect(t, 0)
	python := strings.TrimSpace(testenv.Python(t, dir, "print(sys.executable)"))
	writer := newProcess(dir, python, "-uc", `import h5py; f = h5py.File("collect.h5", "a"); print(); input()`)
	writer.Stdout, writer.Env = nil, append(writer.Env, "HDF5_USE_FILE_LOCKING=TRUE")
	in, err := writer.StdinPipe()
	check(t, err)
	out, err := writer.StdoutPipe()
	check(t, err)
	check(t, writer.Start())
	_, err = bufio.NewReader(out).ReadByte()
	check(t, err)
	run(t, writeFiles(t, dir, tableSet(1, 2)), "*.dat").expect(t, 1, "open for writing in another program")
	_, err = in.Write([]byte("\n"))
	check(t, err)
	writer.finish(t).expect(t, 0)
	run(t, dir, "*.dat").expect(t, 0)
}

func TestRecordedOptionsHold(t *testing.T) {
	dir := writeFiles(t, t.TempDir(), map[string]string{"a/run_1.dat": "1 2\n", "list": "1\n2\n"})
	run(t, dir, "--flat", "--ndmin=2", "--dtype=float32", "--params=list", "--param-names=L", "--attr=a=1", "a/run_1.dat").expect(t, 0)
	writeFiles(t, dir, map[string]string{"b/run_2.dat": "3 4\n"})
	for _, flag := range []string{"--flat=false", "--ndmin=0", "--dtype=auto", "--precision=text", "--layout=stack", "--group-by=L", "--attr=a=2"} {
		run(t, dir, flag, "b/run_2.dat").expect(t, 2, "collect.h5")
	}
	run(t, filepath.Join(dir, "b"), "-o", "../collect.h5", "--ndmin=2", "run_2.dat").expect(t, 0)
	expectSame(t, testenv.Python(t, dir, `d = h5py.File("collect.h5")["run_2.dat"]; print(d.shape, d.dtype, d.attrs["L"])`), "(1, 2) float32 2")
}

func TestParts(t *testing.T) {
	inBothLayouts(t, func(t *testing.T, layout string) {
		short := map[string]string{"output_0.dat": tableText(0, 2)}
		dir := writeFiles(t, t.TempDir(), union(tableSet(1, 60), short))
		t.Chdir(dir)
		var freedEarly atomic.Bool
		watch := fsystest.Hook(func(op, path string) error {
			if op == "open" && strings.HasPrefix(path, ".collect.0002.h5") {
				_, err := os.Stat("output_1.dat")
				freedEarly.Store(err != nil)
			}
			return nil
		})
		args := []string{layout, "--json", "--part-size=30k", "*"}
		parts := runOn(watch, args...).expect(t, 3, "output_0.dat: ").outcome(t).Written
		if len(parts) < 2 || !freedEarly.Load() {
			t.Fatalf("parts %q; the first one's sources were deleted before the second began: %v", parts, freedEarly.Load())
		}
		expectFiles(t, dir, append(parts, "output_0.dat")...)

		first := contentOf(t, dir, "collect.0001.h5")
		o := run(t, writeFiles(t, dir, union(tableSet(0, 3), tableSet(58, 61))), args...).expect(t, 0).outcome(t)
		expectSame(t, []int{o.Collected, o.AlreadyPresent, len(o.Written)}, []int{2, 4, 1})
		expectSame(t, contentOf(t, dir, "collect.0001.h5") == first, true)

		other := map[string]string{"output_1.dat": tableText(99, 4)}
		run(t, writeFiles(t, dir, other), append(args, "--replace")...).expect(t, 0)
		expectFiles(t, dir, append(parts, o.Written...)...)
		expectStored(t, dir, union(tableSet(0, 61), other))
	})
}

func TestAChangedSourceIsNotDeleted(t *testing.T) {
	for name, change := range map[string]func(){
		"appended": func() { writeFiles(t, ".", map[string]string{"output_1.dat": tableText(1, 5)}) },
		"same size and time": func() {
			info, err := os.Stat("output_1.dat")
			check(t, err)
			writeFiles(t, ".", map[string]string{"output_1.dat": tableText(2, 4)})
			check(t, os.Chtimes("output_1.dat", info.ModTime(), info.ModTime()))
		},
		"now a pipe": func() {
			check(t, os.Remove("output_1.dat"))
			check(t, syscall.Mkfifo("output_1.dat", 0o600))
		},
	} {
		t.Run(name, func(t *testing.T) {
			dir := writeFiles(t, t.TempDir(), tableSet(0, 3))
			t.Chdir(dir)
			runOn(fsystest.Hook(func(op, _ string) error {
				if op == "link" {
					change()
				}
				return nil
			}), "*.dat").expect(t, 3, "output_1.dat: stored, but not deleted: it changed")
			expectFiles(t, dir, "collect.h5", "output_1.dat")
		})
	}
}
