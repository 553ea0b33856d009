package test

import (
	"fmt"
	"path/filepath"
	"strings"
	"testing"

	. "github.com/collecth5/collect-h5/test/harness"
)

// trajectory returns frames of two atoms, each with a heading of its own.
func trajectory(frames int) string {
	var text strings.Builder
	for i := range frames {
		fmt.Fprintf(&text, "2\nstep = %d\n1 %d.25 0.5\n2 %d.75 1.5\n", 100*i, i, i)
	}
	return text.String()
}

func logOf(seed int) string {
	return fmt.Sprintf("seed = %d\nStep E\n0 0.5\n10 0.25\nLoop time of %d.5\n\nStep E T\n10 0.25 1\n20 0.125 2\n30 0.5 3\nLoop time of 2.5\n", seed, seed)
}

// oddFiles has one file of each form that is more than a plain table.
var oddFiles = map[string]string{
	"frames.xyz":    trajectory(3),
	"run.log":       logOf(1),
	"counts.dat":    "# Row c\n100 2\n1 0.5\n2 0.7\n200 2\n1 0.9\n2 1.1\n",
	"restart.csv":   "t,x\n0,0.5\n1,0.6\nt,x\n2,0.7\n",
	"wrapped.dat":   strings.Repeat("1.5 2.5 3.5\r\n 4.5\r\n", 3),
	"complex.dat":   "# a b\n (1.5+2.5j)  (0.5-1.0j)\n (2.5+0.5j)  (1.0-0.0j)\n",
	"one_row.dat":   "1.5 - 2.5im\t0.5 + 1.0im\n",
	"beside.dat":    "# t psi\n0.1 (1.0,0.5)\n0.2 (0.5,-0.25)\n",
	"algebra.dat":   "1.\n0.5 - 0.25*I\n1.5*^-7 + I\n",
	"repeats.dat":   " 3*0.\n 0.5, 0.25, 0.1\n",
	"spellings.csv": "np.float64(0.5),n/a\nnp.float64(1.5),\u00a02\n,\n",
	"utf16.log":     "\xff\xfe" + strings.Join(strings.Split(logOf(2), ""), "\x00") + "\x00",
}

// expectBack extracts a collection, and compares the files.
func expectBack(t *testing.T, collection string, texts map[string]string) {
	t.Helper()
	dir := t.TempDir()
	Run(t, dir, "verify", collection).Expect(t, 0)
	Run(t, dir, "extract", collection).Expect(t, 0, "byte for byte")
	ExpectFiles(t, dir, NamesOf(texts)...)
	for name, text := range texts {
		ExpectSame(t, ContentOf(t, dir, name), text)
	}
}

func TestOddFormsComeBack(t *testing.T) {
	t.Parallel()
	dir := WriteFiles(t, t.TempDir(), oddFiles)
	names := NamesOf(oddFiles)
	Run(t, dir, append([]string{"--keep", "--strict", "--thorough"}, names...)...).Expect(t, 0)
	Run(t, dir, names...).Expect(t, 0)
	ExpectFiles(t, dir, "collect.h5")
	expectBack(t, filepath.Join(dir, "collect.h5"), oddFiles)

	listing := Run(t, dir, "ls", "collect.h5").Expect(t, 0).Stdout
	for _, want := range []string{"frames.xyz/2", "run.log/1", "complex128"} {
		if !strings.Contains(listing, want) {
			t.Errorf("ls does not show %s:\n%s", want, listing)
		}
	}
	Run(t, dir, "extract", "collect.h5", "beside.dat", "--format=csv").Expect(t, 0)
	ExpectSame(t, ContentOf(t, dir, "beside.csv"), "t,psi_re,psi_im\n0.1,1,0.5\n0.2,0.5,-0.25\n")
	for _, name := range []string{"beside.dat", "complex.dat", "frames.xyz"} {
		Run(t, dir, "plot", "collect.h5", name, "-o", name+".png").Expect(t, 0)
	}

	// Merging copies them, to a new file and to one that exists.
	WriteFiles(t, dir, map[string]string{"plain.dat": TableText(0, 3)})
	Run(t, dir, "-o", "old.h5", "plain.dat").Expect(t, 0)
	Run(t, dir, "merge", "--keep", "-o", "new.h5", "collect.h5").Expect(t, 0)
	Run(t, dir, "merge", "-o", "old.h5", "collect.h5").Expect(t, 0)
	expectBack(t, filepath.Join(dir, "new.h5"), oddFiles)
	expectBack(t, filepath.Join(dir, "old.h5"), Union(oddFiles, map[string]string{"plain.dat": TableText(0, 3)}))
}

func TestEachBlockHasItsOwnParameters(t *testing.T) {
	t.Parallel()
	dir := WriteFiles(t, t.TempDir(), map[string]string{"frames.xyz": trajectory(3)})
	Run(t, dir, "frames.xyz").Expect(t, 0)
	runs, tables := Collection(t, filepath.Join(dir, "collect.h5"))
	ExpectSame(t, len(tables), 3)
	ExpectSame(t, []any{runs[0].Params["step"], runs[2].Params["step"]}, []any{0, 200})

	Run(t, dir, "extract", "collect.h5", "--where", "step=100").Expect(t, 0, "byte for byte")
	ExpectSame(t, ContentOf(t, dir, "frames.xyz/1"), strings.TrimPrefix(trajectory(2), trajectory(1)))
}

func TestLargeTrajectory(t *testing.T) {
	t.Parallel()
	var text strings.Builder
	for i := range 5 {
		fmt.Fprintf(&text, "120000\nstep = %d\n%s", i, strings.Repeat(fmt.Sprintf("1 %d.250000 0.500000 1.50000000 2.5000000000\n", i), 120000))
	}
	dir := WriteFiles(t, t.TempDir(), map[string]string{"a.xyz": text.String(), "b.xyz.gz": Gzipped(t, text.String())})
	Run(t, dir, "--strict", "a.xyz", "b.xyz.gz").Expect(t, 0, "10 tables")
	expectBack(t, filepath.Join(dir, "collect.h5"), map[string]string{"a.xyz": text.String(), "b.xyz": text.String()})
}

func TestAFileOfBlocksIsJudgedAsAWhole(t *testing.T) {
	t.Parallel()
	texts := map[string]string{}
	for i := range 11 {
		texts[fmt.Sprintf("t_%d.xyz", i)] = trajectory(3)
		texts[fmt.Sprintf("r_%d.log", i)] = logOf(i)
	}
	dir := WriteFiles(t, t.TempDir(), Union(texts, map[string]string{"t_11.xyz": trajectory(2)}))
	r := Run(t, dir, "*.xyz", "*.log").Expect(t, 3, "t_11.xyz", "unfinished")
	ExpectSame(t, strings.Contains(r.Stderr, "warning"), false)
	ExpectFiles(t, dir, "collect.h5", "t_11.xyz")
	expectBack(t, filepath.Join(dir, "collect.h5"), texts)
}

func TestACubeTakesNoFileThatLacksBlocks(t *testing.T) {
	t.Parallel()
	const frame = "2\nframe\n0.5 1.5 2.5\n1.5 2.5 3.5\n"
	texts := map[string]string{}
	for i := range 11 {
		texts[fmt.Sprintf("t_%d.dat", i)] = strings.Repeat(frame, 6)
	}
	cut := map[string]string{"t_11.dat": strings.Repeat(frame, 3)}
	for _, flags := range [][]string{nil, {"--part-size", "1k"}} {
		dir := WriteFiles(t, t.TempDir(), Union(texts, cut))
		Run(t, dir, append(flags, "--layout", "stack", "*.dat")...).Expect(t, 3, "t_11.dat", "unfinished")
		// The stored files show the usual length too.
		Run(t, dir, append(flags, "*.dat")...).Expect(t, 1, "t_11.dat", "unfinished")
		left, err := filepath.Glob(filepath.Join(dir, "*.dat"))
		ExpectSame(t, err, nil)
		ExpectSame(t, strings.Join(left, " "), filepath.Join(dir, "t_11.dat"))
	}
}

func TestAUsualFooterGetsNoWarning(t *testing.T) {
	t.Parallel()
	texts := map[string]string{}
	for i := range 4 {
		texts[fmt.Sprintf("r_%d.dat", i)] = fmt.Sprintf("%sLoop time of %d.5 on 1 procs\n99.%d%% CPU use\n", TableText(i, 3), 10*i, i)
	}
	dir := WriteFiles(t, t.TempDir(), texts)
	Run(t, dir, "--strict", "r_*.dat").Expect(t, 0)

	// The stored files have a say too, and a crash is never usual.
	WriteFiles(t, dir, map[string]string{"r_4.dat": texts["r_1.dat"], "r_5.dat": TableText(5, 3) + "out of memory\n"})
	Run(t, dir, "--strict", "r_4.dat").Expect(t, 0)
	Run(t, dir, "r_5.dat").Expect(t, 0, "r_5.dat:4", "footer")
	crashed := TableText(6, 3) + "Segmentation fault\n"
	WriteFiles(t, dir, map[string]string{"c_1.dat": crashed, "c_2.dat": crashed, "c_3.dat": crashed})
	Run(t, dir, "c_*.dat").Expect(t, 0, "footer")
}

func TestACubeSaysWhatItCannotTake(t *testing.T) {
	t.Parallel()
	dir := WriteFiles(t, t.TempDir(), oddFiles)
	Run(t, dir, "--layout=stack", "counts.dat").Expect(t, 0, "2 tables")
	Run(t, dir, "complex.dat", "beside.dat", "run.log").Expect(t, 1, "cannot hold its complex numbers", "table 2 of its 2", "--layout tree")
	expectBack(t, filepath.Join(dir, "collect.h5"), map[string]string{"counts.dat": oddFiles["counts.dat"]})

	Run(t, dir, "-o", "tree.h5", "complex.dat").Expect(t, 0)
	Run(t, dir, "merge", "-o", "collect.h5", "tree.h5").Expect(t, 1, "a cube cannot hold complex numbers")
}

func TestWrapJoinsLines(t *testing.T) {
	t.Parallel()
	texts := map[string]string{"w.dat": "# t x y u v w\n1 2 3\n4 5 6\n7 8 9\n1 2 3\n"}
	dir := WriteFiles(t, t.TempDir(), texts)
	Run(t, dir, "--dry-run", "w.dat").Expect(t, 0, "--wrap 2")
	Run(t, dir, "--strict", "--wrap", "2", "w.dat").Expect(t, 0)
	ExpectStored(t, dir, map[string]string{"w.dat": "1 2 3 4 5 6\n7 8 9 1 2 3\n"})
	expectBack(t, filepath.Join(dir, "collect.h5"), texts)
}

func TestWrongNamesOfTheFirstReleaseAreNoConflict(t *testing.T) {
	t.Parallel()
	texts := map[string]string{
		"a.dat": "# Generated by mysim\n1.5 2 3\n4 5 6\n",
		"b.dat": "# step pos kind\n# restarted from checkpoint\n1 2.5 up\n2 3.5 down\n3 4.5 up\n",
		"c.dat": "step pos vel # in SI\n1.5 2 3\n4 5 6\n",
	}
	dir := WriteFiles(t, t.TempDir(), texts)
	RunReleased(t, dir, "--keep", "a.dat", "b.dat", "c.dat").Expect(t, 0)
	Run(t, dir, "a.dat", "b.dat", "c.dat").Expect(t, 0)
	ExpectFiles(t, dir, "collect.h5")
	expectBack(t, filepath.Join(dir, "collect.h5"), texts)
}
