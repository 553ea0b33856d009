package main

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"os/signal"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"sync"
	"sync/atomic"
	"syscall"
	"testing"
	"time"

	"github.com/collecth5/collect-h5/internal/sys/fsys"
	"github.com/collecth5/collect-h5/internal/sys/fsys/fsystest"
)

// trapVariable makes the test binary act as collect-h5, and send itself a
// signal before one call to the file system. Its value is "SIGNAL N OP GLOB":
// the Nth call of those operations (with commas, or *) on a matching base name.
const trapVariable = "COLLECT_H5_TEST_TRAP"

var binaryDir string

func TestMain(m *testing.M) {
	if trap := strings.Fields(os.Getenv(trapVariable)); len(trap) > 0 {
		a := startProcess()
		a.fs = a.trapped(trap)
		os.Exit(a.run(os.Args[1:]))
	}
	if signal.Ignored(syscall.SIGHUP) { // under nohup; children inherit that, but not a handler
		signal.Notify(make(chan os.Signal, 1), syscall.SIGHUP)
	}
	code := m.Run()
	if binaryDir != "" {
		_ = os.RemoveAll(binaryDir)
	}
	os.Exit(code)
}

func (a *app) trapped(trap []string) fsys.FS {
	number, _ := strconv.Atoi(trap[0])
	n, _ := strconv.Atoi(trap[1])
	var calls atomic.Int64
	return fsystest.Hook(func(op, path string) error {
		if (trap[2] == "*" || slices.Contains(strings.Split(trap[2], ","), op)) && matches(trap[3], filepath.Base(path)) && calls.Add(1) == int64(n) {
			a.raise(syscall.Signal(number))
		}
		return nil
	})
}

func matches(glob, name string) bool {
	ok, _ := filepath.Match(glob, name)
	return ok
}

var buildBinary = sync.OnceValues(func() (path string, err error) {
	if binaryDir, err = os.MkdirTemp("", "collect-h5-test"); err != nil {
		return "", err
	}
	path = filepath.Join(binaryDir, "collect-h5")
	build := exec.Command("go", "build", "-o", path, ".")
	build.Dir = packageDir
	if out, err := build.CombinedOutput(); err != nil {
		return "", fmt.Errorf("go build: %w\n%s", err, out)
	}
	return path, nil
})

var packageDir, _ = os.Getwd()

// binary returns the path of the real program.
func binary(t testing.TB) string {
	t.Helper()
	path, err := buildBinary()
	if err != nil {
		t.Fatal(err)
	}
	return path
}

// result is how a run ended. The code is -1 if it was killed.
type result struct {
	code           int
	stdout, stderr string
}

// process is a run of the real program.
type process struct {
	*exec.Cmd
	stdout, stderr bytes.Buffer
}

func newProcess(dir, program string, args ...string) *process {
	p := &process{Cmd: exec.Command(program, args...)}
	p.Dir, p.Stdout, p.Stderr, p.Env = dir, &p.stdout, &p.stderr, os.Environ()
	return p
}

// trappedProcess is a run that sends itself a signal; see trapVariable.
func trappedProcess(t testing.TB, dir string, signal syscall.Signal, n int, op, glob string, args ...string) *process {
	t.Helper()
	self, err := os.Executable()
	check(t, err)
	p := newProcess(dir, self, args...)
	p.Env = append(p.Env, fmt.Sprintf("%s=%d %d %s %s", trapVariable, signal, n, op, glob), "GORACE=atexit_sleep_ms=0")
	return p
}

// finish waits for the process, after starting it if nobody has.
func (p *process) finish(t testing.TB) result {
	t.Helper()
	if p.Process == nil {
		check(t, p.Start())
	}
	if err := p.Wait(); err != nil {
		if _, exited := errors.AsType[*exec.ExitError](err); !exited {
			t.Fatal(err)
		}
	}
	return result{p.ProcessState.ExitCode(), p.stdout.String(), p.stderr.String()}
}

// run runs the real program in dir.
func run(t testing.TB, dir string, args ...string) result {
	t.Helper()
	return newProcess(dir, binary(t), args...).finish(t)
}

// runOn runs the command inside this process, in its working directory, on the given file system.
func runOn(files fsys.FS, args ...string) result {
	var stdout, stderr bytes.Buffer
	a := &app{fs: files, stdin: strings.NewReader(""), stdout: &stdout, stderr: &stderr, ctx: context.Background(), stop: context.Background()}
	return result{a.run(args), stdout.String(), stderr.String()}
}

// expect ends the test unless the run had that exit code and said each of the phrases.
func (r result) expect(t testing.TB, code int, phrases ...string) result {
	t.Helper()
	if r.code != code {
		t.Fatalf("exit code %d, want %d\n%s%s", r.code, code, r.stdout, r.stderr)
	}
	for _, phrase := range phrases {
		if !strings.Contains(r.stderr, phrase) {
			t.Fatalf("standard error lacks %q:\n%s", phrase, r.stderr)
		}
	}
	return r
}

// outcome is the object of --json.
type outcome struct {
	Output                       string
	Written                      []string
	Collected, Replaced, Deleted int
	AlreadyPresent               int `json:"already_present"`
	SpaceNeeded                  int `json:"space_needed"`
	Gone, Unread                 int
	Refused, Warnings, Missing   []struct {
		Path, Member, Reason, Text string
		Line                       int
	}
}

func (r result) outcome(t testing.TB) (o outcome) {
	t.Helper()
	if err := json.Unmarshal([]byte(r.stdout), &o); err != nil {
		t.Fatalf("%v in %q", err, r.stdout)
	}
	return o
}

func check(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// writeFiles writes texts, by their paths from dir, and returns dir.
func writeFiles(t testing.TB, dir string, texts map[string]string) string {
	t.Helper()
	for name, text := range texts {
		path := filepath.Join(dir, name)
		check(t, os.MkdirAll(filepath.Dir(path), 0o777))
		check(t, os.WriteFile(path, []byte(text), 0o666))
	}
	return dir
}

// filesIn returns the paths of all but the folders below dir, hidden ones too.
func filesIn(t testing.TB, dir string) (paths []string) {
	t.Helper()
	check(t, filepath.WalkDir(dir, func(path string, d os.DirEntry, err error) error {
		if err == nil && !d.IsDir() {
			paths = append(paths, strings.TrimPrefix(path, dir+"/"))
		}
		return err
	}))
	slices.Sort(paths)
	return paths
}

// expectFiles ends the test unless dir holds exactly these files.
func expectFiles(t testing.TB, dir string, want ...string) {
	t.Helper()
	if got := filesIn(t, dir); !slices.Equal(got, slices.Sorted(slices.Values(want))) {
		t.Fatalf("the folder holds %q, want %q", got, want)
	}
}

// raise signals this process, and returns when that has taken effect.
func (a *app) raise(sent syscall.Signal) {
	_ = syscall.Kill(os.Getpid(), sent)
	if sent != syscall.SIGSTOP && !signal.Ignored(sent) {
		<-a.stop.Done()
	}
	time.Sleep(100 * time.Millisecond) // for other threads, and the contexts that follow from this one
}
