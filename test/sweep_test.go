package test

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/collecth5/collect-h5/bench/workload"
	"github.com/collecth5/collect-h5/internal/testenv"
	. "github.com/collecth5/collect-h5/test/harness"
)

const seedList = "L seed T\n6 1 0.5\n6 2 0.5\n8 3 1\n8 4 1\n8 5 1.50\n"

// seedSweep writes params.list and the results of all its rows but the last. A run's values are seed + row/2.
func seedSweep(t *testing.T) string {
	t.Helper()
	texts := map[string]string{"params.list": seedList}
	for seed, size := range []int{6, 6, 8, 8} {
		texts[fmt.Sprintf("output_%d_%d.dat", size, seed+1)] = fmt.Sprintf("# model = xy\n# t e\n0.0 %d.0\n1.0 %[1]d.5\n", seed+1)
	}
	return WriteFiles(t, t.TempDir(), texts)
}

func TestSweepAsTree(t *testing.T) {
	t.Parallel()
	dir := seedSweep(t)
	Run(t, dir, "--params", "params.list", "--group-by", "L,T", "--attr", "note=first try", "--attr", "steps=2", "output_*.dat").Expect(t, 0)
	ExpectText(t, testenv.Python(t, dir, `
import tables
with h5py.File("collect.h5") as f:
    print(list(f), f.attrs["note"], f.attrs["steps"].dtype)
    d = f["L=8/T=1/output_8_3.dat"]
    print([d.attrs[k].dtype.name for k in ("L", "seed", "T")], d.attrs["model"], list(d.attrs["columns"]))
    print(np.mean([d[:, 1] for d in f["L=8/T=1"].values()], axis=0))
with tables.open_file("collect.h5") as f:
    for leaf in f.walk_nodes("/L=6", "Leaf"):
        print(leaf.attrs.seed, leaf.attrs.T, leaf.attrs.filename, leaf.read()[:, 1])
`), `['L=6', 'L=8'] first try int64
['int64', 'int64', 'float64'] xy ['t', 'e']
[3.5 4. ]
1 0.5 output_6_1.dat [1.  1.5]
2 0.5 output_6_2.dat [2.  2.5]
`)
}

func TestSweepAsCube(t *testing.T) {
	t.Parallel()
	dir := seedSweep(t)
	Run(t, dir, "--layout", "stack", "--params", "params.list", "output_6_*.dat").Expect(t, 0)
	Run(t, dir, "output_8_*.dat").Expect(t, 0)
	ExpectText(t, testenv.Python(t, dir, `
import xarray
ds = xarray.open_dataset("collect.h5", engine="h5netcdf")
mean = ds["data"].groupby(ds["L"]).mean()
print(ds["data"].dims, mean["L"].values, mean.values.tolist(), ds["T"].values)
`), "('run', 'row', 'column') [6 8] [[[0.0, 1.5], [1.0, 2.0]], [[0.0, 3.5], [1.0, 4.0]]] [0.5 0.5 1.  1. ]\n")
	// netCDF-C up to 4.9.0 crashes on the values of any array of fixed-length strings.
	dump := testenv.Run(t, dir, "ncdump", "-v", "data,L,seed,T", "collect.h5")
	for _, want := range []string{"double data(run, row, column)", "L = 6, 6, 8, 8 ;", "string filename(run)", "1, 4.5 ;"} {
		if !strings.Contains(dump, want) {
			t.Errorf("ncdump lacks %q:\n%s", want, dump)
		}
	}
}

func TestSweepIsResubmitted(t *testing.T) {
	t.Parallel()
	InBothLayouts(t, func(t *testing.T, layout string) {
		dir := seedSweep(t)
		before := FilesIn(t, dir)
		Run(t, dir, layout, "--params", "params.list", "--strict", "output_*.dat").Expect(t, 1, "params.list:6")
		ExpectFiles(t, dir, before...)

		o := Run(t, dir, layout, "--params", "params.list", "--missing-out", "again.list", "--json", "*").Expect(t, 0, "params.list:6").Outcome(t)
		if len(o.Missing) != 1 || o.Missing[0].Text != "8 5 1.50" {
			t.Errorf("missing: %+v", o.Missing)
		}
		ExpectText(t, ContentOf(t, dir, "again.list"), "L seed T\n8 5 1.50\n")
		ExpectFiles(t, dir, "again.list", "collect.h5", "params.list")

		WriteFiles(t, dir, map[string]string{"output_8_5.dat": "0.0 5.0\n1.0 5.5\n"})
		Run(t, dir, "--strict", "--missing-out", "again.list", "output_*.dat").Expect(t, 0)
		ExpectText(t, ContentOf(t, dir, "again.list"), "")
		ExpectText(t, Run(t, dir, "ls", "collect.h5", "--csv", "--where", "T>1").Stdout, "name,shape,type,L,seed,T\noutput_8_5.dat,2x2,float64,8,5,1.5\n")
	})
}

func TestSweepByPattern(t *testing.T) {
	t.Parallel()
	const table = "1.5 2\n3 4\n"
	InBothLayouts(t, func(t *testing.T, layout string) {
		dir := WriteFiles(t, t.TempDir(), map[string]string{"T1/x_007-3.dat": table, "T2/y_008-4.dat": table, "T2/other.dat": table})
		Run(t, dir, layout, "-r", "--pattern", "T{T:float}/*_{tag:str}-{run:int}.dat", ".").Expect(t, 3, "other.dat", "does not fit")
		ExpectFiles(t, dir, "T2/other.dat", "collect.h5")
		out := Run(t, dir, "ls", "collect.h5", "--json", "--where", "run=3").Expect(t, 0).Stdout
		if !strings.Contains(out, `"T":1.0,"tag":"007",`) || strings.Contains(out, "008") {
			t.Errorf("ls gives %s", out)
		}

		dir = WriteFiles(t, t.TempDir(), map[string]string{"params.01": "6 a/b\n8 c\n", "params.02": "8 d\n", "job1.dat": table, "job3.dat": table})
		lists := []string{layout, "--params", "params.01", "--params", "params.02", "--param-names", "L,model", "job*.dat"}
		Run(t, dir, append(lists, "--pattern", "job{#}.dat")...).Expect(t, 0, "params.01:2: 8 c")
		ExpectText(t, Run(t, dir, "ls", "collect.h5", "--csv").Stdout,
			"name,shape,type,line,L,model\njob1.dat,2x2,float64,1,6,a/b\njob3.dat,2x2,float64,3,8,d\n")
		Run(t, dir, "ls", "collect.h5", "--params", "params.01", "--params", "params.02").Expect(t, 0, "1 row", "params.01:2: 8 c")
	})
}

func TestSweepGroupsByAwkwardValues(t *testing.T) {
	t.Parallel()
	dir := WriteFiles(t, t.TempDir(), map[string]string{"a.dat": "# in = '../a b'\n1 2\n", "b.dat": "# in = '..%2Fa b'\n1 2\n", "c.dat": "1 2\n"})
	Run(t, dir, "--group-by", "in", "*.dat").Expect(t, 3, "c.dat", `no parameter "in"`)
	ExpectText(t, testenv.Python(t, dir, `print(sorted((name, list(g)) for name, g in h5py.File("collect.h5").items()))`),
		"[('in=..%252Fa b', ['b.dat']), ('in=..%2Fa b', ['a.dat'])]\n")
}

func TestSweepRefusesAFileThatFitsSeveralRows(t *testing.T) {
	t.Parallel()
	dir := WriteFiles(t, seedSweep(t), map[string]string{"output_8.dat": "0.0 1.0\n1.0 1.5\n"})
	Run(t, dir, "--params", "params.list", "output_*.dat").Expect(t, 3, "output_8.dat", "several different rows")
	ExpectFiles(t, dir, "collect.h5", "output_8.dat", "params.list")
}

func TestPrecisionTextBeatsTarGz(t *testing.T) {
	t.Parallel()
	for _, style := range []string{"general", "fortran", "fixed"} {
		dir := t.TempDir()
		names, err := workload.Write(dir, style, 30, 1, 1024)
		Check(t, err)
		testenv.Run(t, dir, "tar", append([]string{"czf", "all.tar.gz"}, names...)...)
		Run(t, dir, append([]string{"-k", "--precision", "text"}, names...)...).Expect(t, 0)
		if ours, tar := len(ContentOf(t, dir, "collect.h5")), len(ContentOf(t, dir, "all.tar.gz")); ours >= tar {
			t.Errorf("%s: %d bytes, against %d as tar.gz", style, ours, tar)
		}
		// Every stored value must print as the source's digits.
		Run(t, dir, "extract", "collect.h5", "-C", "back").Expect(t, 0)
		for _, name := range names {
			if ContentOf(t, dir, "back/"+name) != ContentOf(t, dir, name) {
				t.Errorf("%s: %s has other digits", style, name)
			}
		}
	}
}

func TestPrecisionKeepsItsBound(t *testing.T) {
	t.Parallel()
	dir := WriteFiles(t, t.TempDir(), map[string]string{"a.dat": string(workload.Text("savetxt", 1, 1024))})
	Run(t, dir, "-k", "--precision", "4", "a.dat").Expect(t, 0)
	testenv.Python(t, dir, `
f = h5py.File("collect.h5")
exact, stored = np.loadtxt("a.dat"), f["a.dat"][...]
assert (abs(stored - exact) <= 5e-4 * abs(exact)).all() and (stored != exact).any()
assert '"precision":"4"' in f.attrs["collect_options"]
`)
	Check(t, os.Remove(filepath.Join(dir, "a.dat")))
	Run(t, dir, "extract", "collect.h5").Expect(t, 0, "--precision")
}
