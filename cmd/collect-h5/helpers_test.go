package main

import (
	"bytes"
	"context"
	"fmt"
	"os"
	"os/signal"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"sync/atomic"
	"syscall"
	"testing"
	"time"

	"github.com/collecth5/collect-h5/internal/sys/fsys"
	"github.com/collecth5/collect-h5/internal/sys/fsys/fsystest"
	. "github.com/collecth5/collect-h5/test/harness"
)

// trapVariable makes the test binary act as collect-h5, and send itself a
// signal before one call to the file system. Its value is "SIGNAL N OP GLOB":
// the Nth call of those operations (with commas, or *) on a matching base name.
const trapVariable = "COLLECT_H5_TEST_TRAP"

func TestMain(m *testing.M) {
	if trap := strings.Fields(os.Getenv(trapVariable)); len(trap) > 0 {
		a := startProcess()
		a.fs = a.trapped(trap)
		os.Exit(a.run(os.Args[1:]))
	}
	Main(m)
}

func (a *app) trapped(trap []string) fsys.FS {
	number, _ := strconv.Atoi(trap[0])
	n, _ := strconv.Atoi(trap[1])
	var calls atomic.Int64
	return fsystest.Hook(func(op, path string) error {
		if (trap[2] == "*" || slices.Contains(strings.Split(trap[2], ","), op)) && Matches(trap[3], filepath.Base(path)) && calls.Add(1) == int64(n) {
			a.raise(syscall.Signal(number))
		}
		return nil
	})
}

// trappedProcess is a run that sends itself a signal; see trapVariable.
func trappedProcess(t testing.TB, dir string, signal syscall.Signal, n int, op, glob string, args ...string) *Process {
	t.Helper()
	self, err := os.Executable()
	Check(t, err)
	p := NewProcess(dir, self, args...)
	p.Env = append(p.Env, fmt.Sprintf("%s=%d %d %s %s", trapVariable, signal, n, op, glob), "GORACE=atexit_sleep_ms=0")
	return p
}

// runOn runs the command inside this process, in its working directory, on the given file system.
func runOn(files fsys.FS, args ...string) Result {
	var stdout, stderr bytes.Buffer
	a := &app{fs: files, stdin: strings.NewReader(""), stdout: &stdout, stderr: &stderr, ctx: context.Background(), stop: context.Background()}
	code := a.run(args)
	return Result{Code: code, Stdout: stdout.String(), Stderr: stderr.String()}
}

// raise signals this process, and returns when that has taken effect.
func (a *app) raise(sent syscall.Signal) {
	_ = syscall.Kill(os.Getpid(), sent)
	if sent != syscall.SIGSTOP && !signal.Ignored(sent) {
		<-a.stop.Done()
	}
	time.Sleep(100 * time.Millisecond) // for other threads, and the contexts that follow from this one
}
