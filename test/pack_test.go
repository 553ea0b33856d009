package test

import (
	"maps"
	"slices"
	"testing"

	"github.com/collecth5/collect-h5/internal/testenv"
	. "github.com/collecth5/collect-h5/test/harness"
)

func TestPackThenCollect(t *testing.T) {
	t.Parallel()
	dir, texts := NodeScratch(t, 12)
	dry := Run(t, dir, "pack", "-n", "--json", "-o", "node01.tar.gz", "*.dat").Expect(t, 0).Outcome(t)
	ExpectFiles(t, dir, slices.Collect(maps.Keys(texts))...)

	got := Run(t, dir, "pack", "--json", "-j", "2", "-o", "node01.tar.gz", "*.dat").Expect(t, 0).Outcome(t)
	if got.Output != "node01.tar.gz" || got.Collected != 12 || got.Deleted != 12 || dry.Collected != 12 || dry.Deleted != 0 {
		t.Errorf("a dry run reports %+v, and a real one %+v", dry, got)
	}
	ExpectFiles(t, dir, "node01.tar.gz")
	ExpectPacked(t, dir, texts)
	Run(t, dir, "pack", "-o", "node01.tar.gz", "*.dat").Expect(t, 0, "nothing left to pack")

	Run(t, dir, "--from-tars", "node01.tar.gz").Expect(t, 0)
	ExpectFiles(t, dir, "collect.h5")
	testenv.Python(t, dir, `
values = h5py.File("collect.h5")["node01/output_11.dat"][...]
assert np.array_equal(values, np.loadtxt(sys.argv[1].splitlines()))`, texts["output_11.dat"])
}

func TestPackExitCodes(t *testing.T) {
	t.Parallel()
	dir, texts := NodeScratch(t, 2)
	Run(t, dir, "pack", "*.dat").Expect(t, 2, "-o needs")
	Run(t, dir, "pack", "-o", "output_0.dat", "output_1.dat").Expect(t, 2, ".tar.gz")
	Run(t, dir, "pack", "-o", "a.tar.gz").Expect(t, 2, "no input")
	Run(t, dir, "pack", "-o", "a.tar.gz", "*.txt").Expect(t, 1, "no file matches")
	Run(t, dir, "pack", "-o", "a.tar.gz", "--strict", "*.dat", "absent").Expect(t, 1, "--strict")
	Run(t, dir, "pack", "-o", "a.tar.gz", "--min-age", "1h", "*.dat").Expect(t, 0)
	ExpectFiles(t, dir, "output_0.dat", "output_1.dat")

	if r := Run(t, dir, "pack", "-qk", "-o", "a.tar.gz", "output_0.dat").Expect(t, 0); r.Stdout+r.Stderr != "" {
		t.Errorf("a quiet run says %q", r.Stdout+r.Stderr)
	}
	Run(t, dir, "pack", "-v", "-o", "a.tar.gz", "*.dat").Expect(t, 3, "output_0.dat: already in", "output_1.dat: the bundle exists without it")
	Run(t, dir, "pack", "-o", "a.tar.gz", "*.dat").Expect(t, 1, "under another name")
	ExpectFiles(t, dir, "a.tar.gz", "output_1.dat")
	ExpectPacked(t, dir, texts)
}
