//go:build deploy

package deploy

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/collecth5/collect-h5/bench/workload"
	"github.com/collecth5/collect-h5/internal/testenv"
)

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// inRepository returns the absolute path of a file of the project.
func inRepository(t *testing.T, name string) string {
	t.Helper()
	path, err := filepath.Abs(filepath.Join("..", "..", name))
	must(t, err)
	return path
}

func needRoot(t *testing.T) {
	t.Helper()
	if os.Geteuid() != 0 {
		t.Fatal("this test needs root")
	}
}

func prependPath(t *testing.T, dir string) {
	t.Setenv("PATH", dir+string(os.PathListSeparator)+os.Getenv("PATH"))
}

func glob(t *testing.T, dir, pattern string) []string {
	t.Helper()
	names, err := filepath.Glob(filepath.Join(dir, pattern))
	must(t, err)
	return names
}

// A sweep is a folder in which collect-h5 is to work, and a second copy of
// the tables that must end up in its collect.h5.
type sweep struct {
	*testing.T
	dir, originals string
}

// generated returns a sweep whose tables are already there.
func generated(t *testing.T, dir string, files int) sweep {
	s := sweep{t, dir, t.TempDir()}
	_, err := workload.Write(s.originals, "savetxt", files, 1, 1024)
	must(t, err)
	must(t, os.CopyFS(s.dir, os.DirFS(s.originals)))
	return s
}

// example returns a sweep that has yet to run, with one scheduler's scripts.
func example(t *testing.T, scheduler string) sweep {
	s := sweep{t, filepath.Join(t.TempDir(), "my sweep"), t.TempDir()}
	must(t, os.CopyFS(s.dir, os.DirFS(inRepository(t, "examples/sweep"))))
	must(t, os.CopyFS(s.dir, os.DirFS(inRepository(t, "examples/"+scheduler))))
	testenv.Run(t, s.originals, "xargs", "-a", filepath.Join(s.dir, "params.list"), "-L1", filepath.Join(s.dir, "out.sh"))
	return s
}

func (s sweep) run(name string, args ...string) string {
	s.Helper()
	return strings.TrimSpace(testenv.Run(s.T, s.dir, name, args...))
}

// check asserts that collect.h5 holds exactly the original tables, and that
// no source, bundle, part, lock or temporary file is left.
func (s sweep) check() {
	s.Helper()
	testenv.Python(s.T, s.dir, `
import pathlib
originals = sorted(pathlib.Path(sys.argv[1]).glob("*.dat"))
with h5py.File("collect.h5") as f:
    assert originals and sorted(f) == [p.name for p in originals], list(f)
    for p in originals:
        want, got = np.loadtxt(p), f[p.name][...]
        assert (got.shape, got.tobytes()) == (want.shape, want.tobytes()), p.name
`, s.originals)
	for _, pattern := range []string{"output_*", "*.tar.gz*", "shard*.h5*", "collect.*.h5*", "collect.h5?*", ".*"} {
		if left := glob(s.T, s.dir, pattern); len(left) > 0 {
			s.Errorf("%d files are left, such as %s", len(left), left[0])
		}
	}
}

// checkExample also asserts what the example scripts ask for: named parameters,
// and no missing run. job is what the history must say of the job.
func (s sweep) checkExample(job string) {
	s.Helper()
	s.check()
	history := testenv.Python(s.T, s.dir, `
with h5py.File("collect.h5") as f:
    for name, d in f.items():
        assert name == "output_%d_%d.dat" % (d.attrs["L"], d.attrs["seed"]), name
    print(f.attrs["history"])
`)
	if !strings.Contains(history, job) {
		s.Errorf("the history does not name the job %q:\n%s", job, history)
	}
	if missing, _ := os.ReadFile(filepath.Join(s.dir, "missing.list")); len(missing) > 0 {
		s.Errorf("runs are said to be missing:\n%s", missing)
	}
}
