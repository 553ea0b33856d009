package harness

import (
	"os"
	"path/filepath"
	"testing"
)

// WithoutSlurm returns a PATH, as NAME=VALUE, on which no Slurm answers. The
// result of a test must not depend on the jobs of whoever runs it.
func WithoutSlurm(t testing.TB) string {
	t.Helper()
	dir := t.TempDir()
	Check(t, os.Symlink("/bin/false", filepath.Join(dir, "squeue")))
	return "PATH=" + dir + ":" + os.Getenv("PATH")
}
