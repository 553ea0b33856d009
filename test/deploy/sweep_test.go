//go:build deploy

package deploy

import (
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/collecth5/collect-h5/bench/workload"
	"github.com/collecth5/collect-h5/internal/testenv"
	. "github.com/collecth5/collect-h5/test/harness"
)

// inRepository returns the absolute path of a file of the project.
func inRepository(name string) string { return filepath.Join(Root, name) }

func needRoot(t *testing.T) {
	t.Helper()
	if os.Geteuid() != 0 {
		t.Fatal("this test needs root")
	}
}

// A sweep is a folder in which collect-h5 is to work, and a second copy of
// the tables that must end up in its collect.h5.
type sweep struct {
	*testing.T
	dir, originals string
	// env is added to the environment of its commands, and so to that of its jobs.
	env []string
}

// generated returns a sweep whose tables are already there.
func generated(t *testing.T, dir string, files int) *sweep {
	s := &sweep{T: t, dir: dir, originals: t.TempDir()}
	_, err := workload.Write(s.originals, "savetxt", files, 1, 1024)
	Check(t, err)
	Check(t, os.CopyFS(s.dir, os.DirFS(s.originals)))
	return s
}

// example returns a sweep that has yet to run, with one scheduler's scripts.
func example(t *testing.T, scheduler string) *sweep {
	s := &sweep{T: t, dir: filepath.Join(t.TempDir(), "my sweep"), originals: t.TempDir()}
	Check(t, os.CopyFS(s.dir, os.DirFS(inRepository("examples/sweep"))))
	Check(t, os.CopyFS(s.dir, os.DirFS(inRepository("examples/"+scheduler))))
	testenv.Run(t, s.originals, "xargs", "-a", filepath.Join(s.dir, "params.list"), "-L1", filepath.Join(s.dir, "out.sh"))
	s.env = []string{"PATH=" + examplePath()}
	return s
}

// examplePath has the built program and the stand-ins for qsub, bsub and job-nanny.
func examplePath() string {
	return inRepository("bin") + ":" + inRepository("test/deploy/testdata") + ":" + os.Getenv("PATH")
}

// standIn returns the PATH=... under which a shell script takes the place of a command.
func (s *sweep) standIn(command, script string) string {
	dir := s.TempDir()
	Check(s, os.WriteFile(filepath.Join(dir, command), []byte("#!/bin/bash\n"+script+"\n"), 0o755))
	return "PATH=" + dir + ":" + examplePath()
}

func (s *sweep) process(name string, args ...string) *Process {
	return NewProcess(s.dir, name, args...).With(s.env...)
}

// run runs a command that must succeed, and returns what it prints.
func (s *sweep) run(name string, args ...string) string {
	s.Helper()
	return strings.TrimSpace(s.process(name, args...).Finish(s).Expect(s, 0).Stdout)
}

// await polls until done. Its time limit serves only to end a test that has failed.
func (s *sweep) await(what string, done func() bool) {
	s.Helper()
	deadline := time.Now().Add(5 * time.Minute)
	for !done() {
		if time.Now().After(deadline) {
			s.Fatalf("gave up waiting for %s\n%s", what, s.logs())
		}
		time.Sleep(250 * time.Millisecond)
	}
}

func (s *sweep) logs() string { return s.run("sh", "-c", "tail -n 30 slurm-*.out || true") }

// check asserts that collect.h5 holds exactly the original tables, and that
// no source, bundle, part, lock or temporary file is left.
func (s *sweep) check() {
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
		if left := Glob(s, s.dir, pattern); len(left) > 0 {
			s.Errorf("%d files are left, such as %s", len(left), left[0])
		}
	}
}

// checkExample also asserts what the example scripts ask for: named parameters,
// and the list of missing runs. job is what the history must say of the job.
func (s *sweep) checkExample(job string, missing ...string) {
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
	listed, _ := os.ReadFile(filepath.Join(s.dir, "missing.list")) // it need not exist if it would be empty
	ExpectSame(s, string(listed), strings.Join(missing, "\n"))
}
