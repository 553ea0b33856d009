package harness

import (
	"bytes"
	"encoding/json"
	"errors"
	"os"
	"os/exec"
	"strings"
	"testing"
)

// Result is how a job ended. The code is -1 if it was killed.
type Result struct {
	Code           int
	Stdout, Stderr string
}

// Process is a program whose output is kept for its [Result].
type Process struct {
	*exec.Cmd
	stdout, stderr bytes.Buffer
}

// NewProcess prepares a program to run in dir.
func NewProcess(dir, program string, args ...string) *Process {
	p := &Process{Cmd: exec.Command(program, args...)}
	p.Dir = dir
	p.Env = os.Environ()
	p.Stdout, p.Stderr = &p.stdout, &p.stderr
	return p
}

// With adds variables, each as NAME=VALUE, to the environment of the process.
func (p *Process) With(variables ...string) *Process {
	p.Env = append(p.Env, variables...)
	return p
}

// Finish waits for the process, after starting it if nobody has.
func (p *Process) Finish(t testing.TB) Result {
	t.Helper()
	if p.Process == nil {
		Check(t, p.Start())
	}
	err := p.Wait()
	if _, exited := errors.AsType[*exec.ExitError](err); !exited {
		Check(t, err)
	}
	return Result{p.ProcessState.ExitCode(), p.stdout.String(), p.stderr.String()}
}

// Run runs collect-h5 in dir.
func Run(t testing.TB, dir string, args ...string) Result {
	t.Helper()
	return NewProcess(dir, Binary(t), args...).Finish(t)
}

// Expect ends the test unless the job had that exit code, and said each of the phrases on standard error.
func (r Result) Expect(t testing.TB, code int, phrases ...string) Result {
	t.Helper()
	if r.Code != code {
		t.Fatalf("exit code %d, want %d\n%s%s", r.Code, code, r.Stdout, r.Stderr)
	}
	for _, phrase := range phrases {
		if !strings.Contains(r.Stderr, phrase) {
			t.Fatalf("standard error lacks %q:\n%s", phrase, r.Stderr)
		}
	}
	return r
}

// Outcome is the object of --json.
type Outcome struct {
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

// Outcome decodes what a job with --json has printed.
func (r Result) Outcome(t testing.TB) (o Outcome) {
	t.Helper()
	if err := json.Unmarshal([]byte(r.Stdout), &o); err != nil {
		t.Fatalf("%v in %q", err, r.Stdout)
	}
	return o
}

// PipeInto runs the program in dir on its standard input, which holds text.
func PipeInto(t *testing.T, dir, text string, args ...string) Result {
	p := NewProcess(dir, Binary(t), append(args, "-")...)
	p.Stdin = strings.NewReader(text)
	return p.Finish(t)
}
