package main

import (
	"bytes"
	"context"
	"encoding/json"
	"os"
	"os/signal"
	"path/filepath"
	"strings"
	"sync/atomic"
	"syscall"
	"testing"

	"github.com/collecth5/collect-h5/internal/sys/fsys"
	"github.com/collecth5/collect-h5/internal/sys/fsys/fsystest"
	. "github.com/collecth5/collect-h5/test/harness"
)

// trapVariable holds a [trap] as JSON. With it, the test binary acts as collect-h5.
const trapVariable = "COLLECT_H5_TEST_TRAP"

func TestMain(m *testing.M) {
	if text := os.Getenv(trapVariable); text != "" {
		var tr trap
		if err := json.Unmarshal([]byte(text), &tr); err != nil {
			panic(err)
		}
		a := startProcess()
		a.fs = tr.Call.hook(func() error {
			a.raise(tr.Signal)
			return nil
		})
		os.Exit(a.run(os.Args[1:]))
	}
	Main(m)
}

// A call is one call to the file system: the Nth with that operation, as
// [fsystest.Hook] names them, on a file whose base name matches Glob.
type call struct {
	N        int
	Op, Glob string
}

// hook returns a file system that runs action before the call. If that returns an error, so does the call.
func (c call) hook(action func() error) fsys.FS {
	var seen atomic.Int64
	return fsystest.Hook(func(op, path string) error {
		if op != c.Op || !Matches(c.Glob, filepath.Base(path)) {
			return nil
		}
		if seen.Add(1) != int64(c.N) {
			return nil
		}
		return action()
	})
}

// A trap makes a job send itself a signal before one call. Without a signal, the
// job waits there for one from outside; the tests of the job scripts use that.
type trap struct {
	Signal syscall.Signal
	Call   call
}

// raise signals this process, and returns when that has taken effect.
func (a *app) raise(sent syscall.Signal) {
	continued := make(chan os.Signal, 1)
	signal.Notify(continued, syscall.SIGCONT)
	if sent == 0 {
		a.complain("waiting for a signal")
	} else {
		_ = syscall.Kill(os.Getpid(), sent)
	}
	switch {
	case sent == syscall.SIGSTOP:
		<-continued
	case !signal.Ignored(sent):
		<-a.stop.Done()
		// A context is locked until it has ended all that derive from it, and Cause waits for that lock.
		_ = context.Cause(a.stop)
	}
}

// trappedProcess is a job that sends itself a signal before the nth call of op on a file that matches glob.
func trappedProcess(t testing.TB, dir string, signal syscall.Signal, n int, op, glob string, args ...string) *Process {
	t.Helper()
	self, err := os.Executable()
	Check(t, err)
	text, err := json.Marshal(trap{signal, call{n, op, glob}})
	Check(t, err)
	return NewProcess(dir, self, args...).With(trapVariable+"="+string(text), "GORACE=atexit_sleep_ms=0")
}

// suspended starts a job, and returns when it has stopped itself before the given call. SIGCONT wakes it.
func suspended(t *testing.T, dir, op, glob string, args ...string) *Process {
	t.Helper()
	p := trappedProcess(t, dir, syscall.SIGSTOP, 1, op, glob, args...)
	Check(t, p.Start())
	t.Cleanup(func() { _ = p.Process.Kill() })
	var status syscall.WaitStatus
	_, err := syscall.Wait4(p.Process.Pid, &status, syscall.WUNTRACED, nil)
	Check(t, err)
	if !status.Stopped() {
		t.Fatalf("the job did not reach %s %s", op, glob)
	}
	return p
}

// runOn runs the command inside this process, in its working directory, on the given file system.
func runOn(files fsys.FS, args ...string) Result {
	var stdout, stderr bytes.Buffer
	a := &app{fs: files, stdin: strings.NewReader(""), stdout: &stdout, stderr: &stderr, ctx: context.Background(), stop: context.Background()}
	code := a.run(args)
	return Result{Code: code, Stdout: stdout.String(), Stderr: stderr.String()}
}
