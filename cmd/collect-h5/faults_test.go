package main

import (
	"math/rand/v2"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"sync/atomic"
	"syscall"
	"testing"
	"time"

	"github.com/collecth5/collect-h5/internal/testenv"
	. "github.com/collecth5/collect-h5/test/harness"
)

// killed is the code of a [Result] when a signal has ended the process.
const killed = -1

// sweep runs try for each call, and names the one at which the test failed. try
// reports whether the job came to that call. Timing decides about a few, such as
// the lock's heartbeat, but a sweep that misses many has proved nothing.
func sweep(t *testing.T, calls []call, try func(call) (reached bool)) {
	var current call
	defer func() {
		if t.Failed() {
			t.Logf("the last fault was at call %+v", current)
		}
	}()
	var missed []call
	calls = Thinned(calls)
	for _, current = range calls {
		if !try(current) {
			missed = append(missed, current)
		}
	}
	if len(calls) == 0 || len(missed) > len(calls)/4 {
		t.Errorf("of %d calls, the job never came to these: %v", len(calls), missed)
	}
}

// changing returns the calls that can change a file or folder. A kill before
// any other call leaves the same as one before the next of these.
func changing(calls []call) []call {
	return slices.DeleteFunc(calls, func(c call) bool {
		return !slices.Contains([]string{"open", "write", "truncate", "link", "rename", "delete"}, c.Op)
	})
}

func TestEveryCallMayFail(t *testing.T) {
	onEachStage(t, func(t *testing.T, st *stage) {
		sweep(t, st.calls(), func(c call) bool {
			st.reset()
			sources := Glob(t, ".", "*.dat")
			var reached atomic.Bool
			r := runOn(c.hook(func() error {
				reached.Store(true)
				return syscall.EIO
			}), st.args...)

			// A job can do without some calls, but not without those that make its output.
			isHeartbeat := Matches("*.lock", c.Glob) // A job makes that sync only if it takes two seconds.
			needed := c.Op == "sync" && !isHeartbeat || c.Op == "write" && c.Glob == "*.tmp"
			switch {
			case !reached.Load():
				r.Expect(t, st.code)
			case needed || r.Code == exitFailure:
				r.Expect(t, exitFailure, "input/output error")
			case r.Code != st.code:
				r.Expect(t, exitPartial, "input/output error")
			}
			// Only a job that publishes several parts may have deleted anything before it fails.
			if r.Code == exitFailure && st.name != "parts" {
				ExpectSame(t, Glob(t, ".", "*.dat"), sources)
			}
			st.expectRecovery()
			return reached.Load()
		})
	})
}

func TestAKillBeforeEveryCall(t *testing.T) {
	onEachStage(t, func(t *testing.T, st *stage) {
		sweep(t, changing(st.calls()), func(c call) bool {
			st.reset()
			r := trappedProcess(t, st.dir, syscall.SIGKILL, c.N, c.Op, c.Glob, st.args...).Finish(t)
			if r.Code != killed {
				r.Expect(t, st.code)
			}
			st.expectRecovery()
			return r.Code == killed
		})
	})
}

func TestPackKilledAtEveryCall(t *testing.T) {
	tables := TableSet(0, 2)
	st := newStage(t, scenario{files: tables, command: "pack -o node.tar.gz output_0.dat output_1.dat"})
	sweep(t, changing(st.calls()), func(c call) bool {
		st.reset()
		r := trappedProcess(t, st.dir, syscall.SIGKILL, c.N, c.Op, c.Glob, st.args...).Finish(t)
		ExpectPacked(t, st.dir, tables)
		Run(t, st.dir, st.args...).Expect(t, 0)
		ExpectFiles(t, st.dir, "node.tar.gz")
		ExpectPacked(t, st.dir, tables)
		return r.Code == killed
	})
}

// The sweeps see only the calls that go through package fsys, and strace sees all.
func TestTheRealBinaryKilledAtEachStage(t *testing.T) {
	onEachStage(t, func(t *testing.T, st *stage) {
		for _, systemCalls := range []string{"^pwrite", "^f(data)?sync", "^(link|rename)", "^unlink"} {
			st.reset()
			args := append([]string{"-fo", os.DevNull, "-e", "inject=/" + systemCalls + ":signal=KILL", Binary(t)}, st.args...)
			NewProcess(st.dir, testenv.Tool(t, "strace"), args...).Finish(t).Expect(t, killed)
			st.expectRecovery()
		}
	}, "new", "existing")
}

// The moments are spread over the time that a whole job takes here, and the test passes at any of them.
func TestTheRealBinaryKilledAtRandom(t *testing.T) {
	tables := TableSet(0, 300)
	random := rand.New(rand.NewPCG(3, 0))
	for _, earlier := range [][]string{nil, {"output_1*.dat"}} {
		t.Run("", func(t *testing.T) {
			st := newStage(t, scenario{files: tables, earlier: earlier, command: "-j2 *.dat", tables: tables})
			st.reset()
			started := time.Now()
			Run(t, st.dir, st.args...).Expect(t, 0)
			wholeJob := time.Since(started)

			for range Thinned(make([]int, 8)) {
				st.reset()
				p := NewProcess(st.dir, Binary(t), st.args...)
				Check(t, p.Start())
				time.Sleep(time.Duration(random.Int64N(int64(wholeJob))))
				_ = p.Process.Kill() // it may have finished
				p.Finish(t)
				st.expectRecovery()
			}
		})
	}
}

func TestNothingIsUnlinkedBeforeTheOutputIsSynced(t *testing.T) {
	onEachStage(t, func(t *testing.T, st *stage) {
		st.reset()
		log := filepath.Join(t.TempDir(), "log")
		const traced = "trace=/^(f(data)?sync|fadvise|open|fcntl|link|rename|unlink|pread)"
		testenv.Run(t, st.dir, "strace", append([]string{"-fyo", log, "-e", traced, Binary(t)}, st.args...)...)

		whole := ContentOf(t, "", log)
		deletion := regexp.MustCompile(`unlink.*\.dat"`).FindStringIndex(whole)
		if deletion == nil {
			t.Fatalf("no source is deleted:\n%s", whole)
		}
		rest := whole[:deletion[0]]
		for _, step := range []struct{ what, pattern string }{
			{"sync the draft", `sync\(\d+<.*\.tmp>`},
			{"get past the page cache", `\.tmp.*(DONTNEED|O_DIRECT\b)`},
			{"read the draft back", `pread.*\.tmp>`},
			{"publish it", `(link|rename).*"collect.h5"`},
			{"remove the name of the draft", `unlink.*\.tmp"`},
			{"open the output by its name", `open.*"collect.h5"`},
			{"sync the output", `sync\(\d+<.*/collect.h5>`},
			{"sync the folder", `sync\(\d+<` + regexp.QuoteMeta(st.dir) + `>`},
		} {
			found := regexp.MustCompile(step.pattern).FindStringIndex(rest)
			if found == nil {
				t.Fatalf("the job does not %s in its turn, before it deletes:\n%s", step.what, whole)
			}
			rest = rest[found[1]:]
		}
	}, "new", "existing")
}
