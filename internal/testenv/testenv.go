// Package testenv gives tests the real programs that they check against.
//
// A test that needs a missing program is skipped, unless
// COLLECT_H5_REQUIRE_TOOLS is set, as `make test` does: then it fails.
package testenv

import (
	"bytes"
	"os"
	"os/exec"
	"testing"
)

// Tool returns the path of the named program.
func Tool(t testing.TB, name string) string {
	t.Helper()
	path, err := exec.LookPath(name)
	if err != nil {
		missing(t, name)
	}
	return path
}

// Run runs the named program in dir and returns its standard output. The test
// fails if the program does.
func Run(t testing.TB, dir, name string, args ...string) string {
	t.Helper()
	var stderr bytes.Buffer
	cmd := exec.Command(Tool(t, name), args...)
	cmd.Dir, cmd.Stderr = dir, &stderr
	out, err := cmd.Output()
	if err != nil {
		t.Fatalf("%s: %v\n%s%s", name, err, out, &stderr)
	}
	return string(out)
}

func missing(t testing.TB, what string) {
	t.Helper()
	if os.Getenv("COLLECT_H5_REQUIRE_TOOLS") != "" {
		t.Fatalf("this test needs %s", what)
	}
	t.Skipf("this test needs %s; `make test` installs it", what)
}
