package test

import (
	"bufio"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/collecth5/collect-h5/internal/sys/fsys"
	"github.com/collecth5/collect-h5/internal/testenv"
	. "github.com/collecth5/collect-h5/test/harness"
)

func TestAddingKeepsWhatWasThere(t *testing.T) {
	t.Parallel()
	InBothLayouts(t, func(t *testing.T, layout string) {
		dir := WriteFiles(t, t.TempDir(), TableSet(0, 3))
		Check(t, os.Mkdir(filepath.Join(dir, "real"), 0o777))
		Check(t, os.Symlink("real/target.h5", filepath.Join(dir, "collect.h5")))
		Run(t, dir, layout, "*.dat").Expect(t, 0)
		testenv.Python(t, dir, `
with h5py.File("collect.h5", "a") as f:
    f["mine/cube"] = np.arange(24).reshape(2, 3, 4)
    f["mine/words"] = ["a", "bc"]
    f.create_dataset("mine/lzf", data=np.zeros((9, 9, 9)), compression="lzf")
    f["mine/soft"], f["mine/loop"] = h5py.SoftLink("/nowhere"), f["mine"]
    f.attrs["note"] = [1.5, 2]
    f["p1" if "p1" in f else "output_1.dat"].attrs["units"] = "m"`)
		target := filepath.Join(dir, "real/target.h5")
		Check(t, os.Chmod(target, 0o640))
		group := os.Getgid()
		if os.Chown(target, -1, 4711) == nil {
			group = 4711
		}

		Run(t, WriteFiles(t, dir, TableSet(3, 5)), "*").Expect(t, 3, "real: it is a folder")
		ExpectFiles(t, dir, "collect.h5", "real/target.h5")
		ExpectStored(t, dir, TableSet(0, 5))
		info, err := fsys.OS{}.Stat(target)
		Check(t, err)
		ExpectSame(t, []int{int(info.Mode & 0o777), int(info.GID)}, []int{0o640, group})
		ExpectSame(t, testenv.Python(t, dir, `
f = h5py.File("collect.h5")
print(f["mine/cube"][1, 2, 3], f["mine/words"][1], f["mine/lzf"][8, 8, 8], f.attrs["note"], sorted(f["mine"]),
      f["p1" if "p1" in f else "output_1.dat"].attrs["units"], len(f.attrs["history"].splitlines()))`),
			"23 b'bc' 0.0 [1.5 2. ] ['cube', 'loop', 'lzf', 'soft', 'words'] m 2")
	})
}

func TestOtherContentNeedsReplace(t *testing.T) {
	t.Parallel()
	InBothLayouts(t, func(t *testing.T, layout string) {
		dir := WriteFiles(t, t.TempDir(), Union(TableSet(0, 4), map[string]string{"output_2.dat": "# old\n" + TableText(2, 4)}))
		Run(t, dir, layout, "*.dat").Expect(t, 0)
		again := map[string]string{"output_1.dat": TableText(7, 4), "output_2.dat": "# new\n" + TableText(2, 4), "output_5.dat": TableText(5, 4)}
		Run(t, WriteFiles(t, dir, again), "*.dat").Expect(t, 3, "other values; --replace", "another header; --replace")
		ExpectFiles(t, dir, "collect.h5", "output_1.dat", "output_2.dat")

		o := Run(t, WriteFiles(t, dir, TableSet(6, 8)), "--json", "--replace", "*.dat").Expect(t, 0).Outcome(t)
		ExpectSame(t, []int{o.Collected, o.Replaced}, []int{4, 2})
		ExpectStored(t, dir, Union(TableSet(0, 4), TableSet(5, 8), map[string]string{"output_1.dat": TableText(7, 4)}))
	})
}

func TestAShortTableReplacesNothing(t *testing.T) {
	t.Parallel()
	dir := WriteFiles(t, t.TempDir(), TableSet(0, 20))
	Run(t, dir, "*.dat").Expect(t, 0)
	WriteFiles(t, dir, Union(TableSet(20, 21), map[string]string{"output_3.dat": TableText(3, 2)}))
	Run(t, dir, "--replace", "*.dat").Expect(t, 3, "unfinished")
	ExpectStored(t, dir, TableSet(0, 21))
}

func TestAddingToTheRecipesFile(t *testing.T) {
	t.Parallel()
	for _, libver := range []string{"earliest", "latest"} {
		old := map[string]string{"headed.dat": "# T = 2\n" + TableText(1, 4), "row.dat": "1 2 3\n", "long.dat": TableText(2, 3000)}
		dir := WriteFiles(t, t.TempDir(), old)
		testenv.Python(t, dir, recipeScript, "float64", libver)
		superblock := ContentOf(t, dir, "collect.h5")[8]
		Run(t, dir, "--layout=stack", "*.dat").Expect(t, 2, "has the tree layout")
		o := Run(t, WriteFiles(t, dir, TableSet(0, 1)), "--json", "*.dat").Expect(t, 0).Outcome(t)
		ExpectSame(t, []int{o.Collected, o.AlreadyPresent, o.Deleted}, []int{1, 3, 4})
		ExpectStored(t, dir, Union(old, TableSet(0, 1), map[string]string{"headed.dat": TableText(1, 4)}))
		ExpectSame(t, testenv.Python(t, dir, `a = h5py.File("collect.h5")["headed.dat"].attrs; print(a["header"], a["T"])`), "# T = 2 2")
		ExpectSame(t, ContentOf(t, dir, "collect.h5")[8], superblock)
	}
}

func TestPoorerValuesAreNoCopy(t *testing.T) {
	t.Parallel()
	for _, dtype := range []string{"i", "float32"} {
		dir := WriteFiles(t, t.TempDir(), map[string]string{"whole.dat": "1 2\n3 4\n", "fraction.dat": "1 2\n3 4.1\n"})
		testenv.Python(t, dir, recipeScript, dtype, "earliest")
		Run(t, dir, "*.dat").Expect(t, 3, "fraction.dat: ", "other values (stored as", "--replace")
		ExpectFiles(t, dir, "collect.h5", "fraction.dat")
	}
}

func TestAMatchingChecksumIsNotEnough(t *testing.T) {
	t.Parallel()
	dir := WriteFiles(t, t.TempDir(), TableSet(0, 1))
	Run(t, dir, "-k", "*.dat").Expect(t, 0)
	testenv.Python(t, dir, `h5py.File("collect.h5", "a")["output_0.dat"][0, 0] = 9`)
	Run(t, dir, "*.dat").Expect(t, 1, "other values")
	ExpectFiles(t, dir, "collect.h5", "output_0.dat")
}

func TestAnOutputThatCannotBeAddedTo(t *testing.T) {
	t.Parallel()
	const flipChunk = `
at = h5py.File("collect.h5")["output_0.dat"].id.get_chunk_info(0).byte_offset + 9
b = bytearray(open("collect.h5", "rb").read()); b[at] ^= 0xff; open("collect.h5", "wb").write(b)`
	for _, c := range []struct{ spoil, want string }{
		{`open("collect.h5", "w").write("1 2 3")`, "is not an HDF5 file"},
		{`import os; os.truncate("collect.h5", 900)`, "is damaged"},
		{`h5py.File("collect.h5", "a").attrs["format_version"] = 2`, "format_version 2"},
		{flipChunk, "is damaged: output_0.dat"},
	} {
		dir := WriteFiles(t, t.TempDir(), TableSet(0, 1))
		Run(t, dir, "*.dat").Expect(t, 0)
		testenv.Python(t, dir, c.spoil)
		before := ContentOf(t, dir, "collect.h5")
		r := Run(t, WriteFiles(t, dir, TableSet(1, 2)), "*.dat").Expect(t, 1, c.want)
		if strings.Contains(r.Stderr, "HDF5-DIAG") || ContentOf(t, dir, "collect.h5") != before {
			t.Errorf("libhdf5 printed, or the output changed:\n%s", r.Stderr)
		}
		ExpectFiles(t, dir, "collect.h5", "output_1.dat")
		if c.spoil == flipChunk {
			Run(t, WriteFiles(t, dir, TableSet(0, 1)), "*.dat").Expect(t, 1, "--replace mends")
			Run(t, dir, "--replace", "*.dat").Expect(t, 0)
			ExpectStored(t, dir, TableSet(0, 2))
		}
	}
}

func TestAnOutputThatH5pyIsWriting(t *testing.T) {
	t.Parallel()
	dir := WriteFiles(t, t.TempDir(), TableSet(0, 1))
	Run(t, dir, "*.dat").Expect(t, 0)
	python := strings.TrimSpace(testenv.Python(t, dir, "print(sys.executable)"))
	writer := NewProcess(dir, python, "-uc", `import h5py; f = h5py.File("collect.h5", "a"); print(); input()`)
	writer.Stdout, writer.Env = nil, append(writer.Env, "HDF5_USE_FILE_LOCKING=TRUE")
	in, err := writer.StdinPipe()
	Check(t, err)
	out, err := writer.StdoutPipe()
	Check(t, err)
	Check(t, writer.Start())
	_, err = bufio.NewReader(out).ReadByte()
	Check(t, err)
	Run(t, WriteFiles(t, dir, TableSet(1, 2)), "*.dat").Expect(t, 1, "open for writing in another program")
	_, err = in.Write([]byte("\n"))
	Check(t, err)
	writer.Finish(t).Expect(t, 0)
	Run(t, dir, "*.dat").Expect(t, 0)
}

func TestRecordedOptionsHold(t *testing.T) {
	t.Parallel()
	dir := WriteFiles(t, t.TempDir(), map[string]string{"a/run_1.dat": "1 2\n", "list": "1\n2\n"})
	Run(t, dir, "--flat", "--ndmin=2", "--dtype=float32", "--params=list", "--param-names=L", "--attr=a=1", "a/run_1.dat").Expect(t, 0)
	WriteFiles(t, dir, map[string]string{"b/run_2.dat": "3 4\n"})
	for _, flag := range []string{"--flat=false", "--ndmin=0", "--dtype=auto", "--precision=text", "--layout=stack", "--group-by=L", "--attr=a=2"} {
		Run(t, dir, flag, "b/run_2.dat").Expect(t, 2, "collect.h5")
	}
	Run(t, filepath.Join(dir, "b"), "-o", "../collect.h5", "--ndmin=2", "run_2.dat").Expect(t, 0)
	ExpectSame(t, testenv.Python(t, dir, `d = h5py.File("collect.h5")["run_2.dat"]; print(d.shape, d.dtype, d.attrs["L"])`), "(1, 2) float32 2")
}
