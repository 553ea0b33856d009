// Package harness serves the tests that treat collect-h5 as a whole: it builds
// and starts the binary, lays out inputs, and looks at what a job has left.
//
// Test files import it with a dot. A function whose name starts with Expect
// fails the test unless things are as it is told.
package harness

import (
	"fmt"
	"io/fs"
	"os"
	"os/exec"
	"os/signal"
	"path/filepath"
	"sync"
	"syscall"
	"testing"
)

// Root is the top folder of the repository.
var Root = findRoot()

// findRoot climbs from the folder in which the test started to the one with go.mod.
func findRoot() string {
	dir, _ := os.Getwd()
	for dir != filepath.Dir(dir) {
		if _, err := os.Stat(filepath.Join(dir, "go.mod")); err == nil {
			break
		}
		dir = filepath.Dir(dir)
	}
	return dir
}

// buildDir holds the binary, once it is built.
var buildDir string

// Main runs the tests of a package, and then removes the binary.
func Main(m *testing.M) {
	// Under nohup the jobs would inherit the ignored signal. A handler is not inherited.
	if signal.Ignored(syscall.SIGHUP) {
		signal.Notify(make(chan os.Signal, 1), syscall.SIGHUP)
	}
	code := m.Run()
	if buildDir != "" {
		_ = os.RemoveAll(buildDir)
	}
	os.Exit(code)
}

// Binary returns the path of the program: $COLLECT_H5_BINARY, or else one
// build of the working tree that all tests of the package share.
func Binary(t testing.TB) string {
	t.Helper()
	if path := os.Getenv("COLLECT_H5_BINARY"); path != "" {
		return path
	}
	path, err := buildOnce()
	Check(t, err)
	return path
}

var buildOnce = sync.OnceValues(func() (string, error) {
	if err := dependOnSources(); err != nil {
		return "", err
	}
	var err error
	buildDir, err = os.MkdirTemp("", "collect-h5-test")
	if err != nil {
		return "", err
	}
	path := filepath.Join(buildDir, "collect-h5")
	return path, build(Root, path)
})

// build compiles the command of the source tree at root. It leaves out the
// debugging tables, which take most of the linker's time.
func build(root, binary string) error {
	command := []string{"go", "build", "-buildvcs=false", "-ldflags=-w", "-o", binary, "./cmd/collect-h5"}
	// Outside make, libhdf5 is still linked as make would do it: the program then starts in half the time.
	if os.Getenv("CGO_LDFLAGS") == "" {
		command = append([]string{filepath.Join(Root, "scripts/with.sh"), "build"}, command...)
	}
	cmd := exec.Command(command[0], command[1:]...)
	cmd.Dir = root
	if out, err := cmd.CombinedOutput(); err != nil {
		return fmt.Errorf("go build: %w\n%s", err, out)
	}
	return nil
}

// dependOnSources lists the folders of the program. `go test` reuses a result
// until a folder that the test has listed changes, and cannot see what the
// compiler reads for us.
func dependOnSources() error {
	for _, top := range []string{"go.mod", "cmd", "internal", "parse", "tarball", "h5read", "h5write"} {
		err := filepath.WalkDir(filepath.Join(Root, top), func(_ string, _ fs.DirEntry, err error) error { return err })
		if err != nil {
			return err
		}
	}
	return nil
}
