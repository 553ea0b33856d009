package test

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/collecth5/collect-h5/internal/testenv"
	. "github.com/collecth5/collect-h5/test/harness"
)

// These tests are about files that a job meets but has not made.

func TestLastYearsCollectionIsNoPart(t *testing.T) {
	t.Parallel()
	for _, run := range []func(testing.TB, string, ...string) Result{Run, RunReleased} {
		dir := WriteFiles(t, t.TempDir(), TableSet(0, 2))
		run(t, dir, "--precision=2", "-o", "collect.2025.h5", "*.dat").Expect(t, 0)
		before := ContentOf(t, dir, "collect.2025.h5")
		texts := map[string]string{"output_0.dat": TableText(7, 4)}
		out := Run(t, WriteFiles(t, dir, texts), "--replace", "--json", "*.dat").Expect(t, 0).Outcome(t)
		ExpectSame(t, out.Replaced, 0)
		ExpectTables(t, "libhdf5", StoredIn(t, dir, "collect.h5"), texts)
		ExpectText(t, ContentOf(t, dir, "collect.2025.h5"), before)
	}
}

func TestPartsCountAcrossAGap(t *testing.T) {
	t.Parallel()
	for _, run := range []func(testing.TB, string, ...string) Result{Run, RunReleased} {
		dir := WriteFiles(t, t.TempDir(), TableSet(0, 3))
		run(t, dir, "--part-size=1", "--keep", "*.dat").Expect(t, 0)
		Check(t, os.Remove(filepath.Join(dir, "collect.0002.h5")))
		out := Run(t, dir, "--json", "*.dat").Expect(t, 0, "the part collect.0002.h5 is missing").Outcome(t)
		ExpectSame(t, [2]int{out.Collected, out.AlreadyPresent}, [2]int{1, 2})
	}
}

func TestAnExistingFileAdoptsNoRounding(t *testing.T) {
	t.Parallel()
	dir := WriteFiles(t, t.TempDir(), map[string]string{"a.dat": "1.23456789 2.5\n", "b.dat": "1.23456789 2.5\n", "c.dat": "1.23456789 2.5\n"})
	testenv.Python(t, dir, `h5py.File("collect.h5", "w")["mine"] = [1., 2.]`)
	Run(t, dir, "--precision=2", "-o", "part.h5", "a.dat").Expect(t, 0, "Values are rounded (--precision 2)")
	Run(t, dir, "merge", "part.h5").Expect(t, 0, "Values are rounded (--precision 2)")
	if said := Run(t, dir, "b.dat").Expect(t, 0).Stderr; strings.Contains(said, "rounded") {
		t.Errorf("a plain job says %q", said)
	}
	rounded := Run(t, dir, "--precision=2", "--json", "c.dat").Expect(t, 0, "Values are rounded")
	if !strings.Contains(rounded.Stdout, `"rounded":"--precision 2"`) {
		t.Errorf("the JSON does not tell of rounding: %s", rounded.Stdout)
	}
	ExpectSame(t, testenv.Python(t, dir, `print(*(h5py.File("collect.h5")[n + ".dat"][0] for n in "abc"))`), "1.25 1.23456789 1.25")
}

func TestInheritedRoundingIsSaid(t *testing.T) {
	t.Parallel()
	dir := WriteFiles(t, t.TempDir(), TableSet(0, 2))
	Run(t, dir, "--dtype=float32", "output_0.dat").Expect(t, 0)
	Run(t, dir, "output_1.dat").Expect(t, 0, "Values are rounded (--dtype float32)")
}

func TestDatasetsWithoutAFilenameBecomeLayers(t *testing.T) {
	t.Parallel()
	dir := t.TempDir()
	testenv.Python(t, dir, `
f = h5py.File("mine.h5", "w")
for i in range(3):
    f[f"run_{i}"] = np.full((4, 2), i + 0.5)`)
	Run(t, dir, "merge", "--layout=stack", "mine.h5").Expect(t, 0, "Merged 3 tables")
	ExpectFiles(t, dir, "collect.h5")
	ExpectSame(t, testenv.Python(t, dir, `f = h5py.File("collect.h5"); print(f["data"][:, 0, 0], "run_0" in f)`), "[0.5 1.5 2.5] False")
}

func TestAMemberWithAnAppleNameIsNotDropped(t *testing.T) {
	t.Parallel()
	dir := WriteFiles(t, t.TempDir(), map[string]string{"n.tar": OddBundle(t, "._notes.txt", "only words\n", "a.dat", TableText(0, 4))})
	Run(t, dir, "--from-tars", "n.tar").Expect(t, 3, "n.tar: ._notes.txt: ")
	ExpectFiles(t, dir, "collect.h5", "n.tar")
}

func TestChangedTextIsNoticed(t *testing.T) {
	t.Parallel()
	InBothLayouts(t, func(t *testing.T, layout string) {
		text := "# model = ising\n1.500 2.250\n3.500 4.250\n"
		dir := WriteFiles(t, t.TempDir(), map[string]string{"a.dat": text, "b.dat": text})
		Run(t, dir, layout, "--precision=9", "a.dat").Expect(t, 0)
		sound := ContentOf(t, dir, "collect.h5")
		change := func(from, to string) {
			if !strings.Contains(sound, from) {
				t.Fatalf("the file has no %q", from)
			}
			WriteFiles(t, dir, map[string]string{"collect.h5": strings.ReplaceAll(sound, from, to)})
		}

		change(`"precision":"9"`, `"precision":"1"`)
		Run(t, dir, "verify", "collect.h5").Expect(t, 1, "collect_options")
		Run(t, dir, "b.dat").Expect(t, 1, "collect_options")
		ExpectFiles(t, dir, "b.dat", "collect.h5")

		change("%.3f", "%.7f")
		Run(t, dir, "verify", "collect.h5").Expect(t, 1, "a.dat")

		if layout == "--layout=stack" { // A cube's parameters are in chunks, which have checksums.
			return
		}
		change("\x00ising", "\x00isinf")
		Run(t, dir, "verify", "collect.h5").Expect(t, 0, "warning", "a.dat")
		Run(t, dir, "b.dat").Expect(t, 0, "warning", "a.dat")
	})
}

func TestTheSummaryTellsWhatTextPrecisionWouldSave(t *testing.T) {
	t.Parallel()
	dir := t.TempDir()
	testenv.Python(t, dir, `
values = np.random.default_rng(1).normal(size=(1024, 6))
np.savetxt("short.dat", values, "%g")
np.savetxt("long.dat", values)`)
	Run(t, dir, "-k", "-o", "exact.h5", "short.dat").Expect(t, 0, "--precision text would make the tables about")
	Run(t, dir, "-k", "-o", "text.h5", "--precision=text", "short.dat").Expect(t, 0)
	if exact, text := len(ContentOf(t, dir, "exact.h5")), len(ContentOf(t, dir, "text.h5")); 3*text > 2*exact {
		t.Errorf("it takes %d bytes instead of %d", text, exact)
	}
	if said := Run(t, dir, "long.dat").Expect(t, 0).Stderr; strings.Contains(said, "--precision") {
		t.Errorf("for values with all their digits, the summary is %q", said)
	}
}
