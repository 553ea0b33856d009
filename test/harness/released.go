package harness

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"sync"
	"testing"
)

// releasedCommit is the first release, which wrote the files of testdata/v1.
const releasedCommit = "da6e082decbc7798af9b2b2c8197ddeabd80f263"

// ReleasedBinary returns the path of the first release's program. It is built
// from the history once, and kept in .tools/. Without that history, as in a
// shallow clone, the test is skipped.
func ReleasedBinary(t testing.TB) string {
	t.Helper()
	if exec.Command("git", "-C", Root, "cat-file", "-e", releasedCommit).Run() != nil {
		t.Skip("this test needs the git history, to build the released program")
	}
	path, err := buildReleasedOnce()
	Check(t, err)
	return path
}

// RunReleased is [Run] with the program of the first release.
func RunReleased(t testing.TB, dir string, args ...string) Result {
	t.Helper()
	return NewProcess(dir, ReleasedBinary(t), args...).Finish(t)
}

var buildReleasedOnce = sync.OnceValues(func() (string, error) {
	cache := filepath.Join(Root, ".tools", "released")
	path := filepath.Join(cache, "collect-h5-"+releasedCommit[:7]+"-"+runtime.GOARCH)
	// A kept program is of no use if its libraries have gone.
	if exec.Command(path, "--version").Run() == nil {
		return path, nil
	}
	if err := os.MkdirAll(cache, 0o777); err != nil {
		return "", err
	}
	tree, err := os.MkdirTemp(cache, "source")
	if err != nil {
		return "", err
	}
	defer func() { _ = os.RemoveAll(tree) }()
	unpack := exec.Command("sh", "-c", `git -C "$0" archive "$1" | tar -xf - -C "$2"`, Root, releasedCommit, tree)
	if out, err := unpack.CombinedOutput(); err != nil {
		return "", fmt.Errorf("git archive: %w\n%s", err, out)
	}
	// The tests of another package may want it at the same time, so it appears in one step.
	built := filepath.Join(tree, "collect-h5")
	if err := build(tree, built); err != nil {
		return "", err
	}
	return path, os.Rename(built, path)
})
