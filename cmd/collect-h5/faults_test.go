package main

import (
	"math/rand/v2"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"sync/atomic"
	"syscall"
	"testing"
	"time"

	"golang.org/x/sys/unix"

	"github.com/collecth5/collect-h5/internal/sys/fsys"
	"github.com/collecth5/collect-h5/internal/sys/fsys/fsystest"
	"github.com/collecth5/collect-h5/internal/testenv"
	. "github.com/collecth5/collect-h5/test/harness"
)

// scenario is a job that must survive any fault.
type scenario struct {
	name string
	args string
	// earlier are run first, over the tables 0 to 2, and leave table 2 in place.
	earlier []string
}

var scenarios = []scenario{
	{"new", "*.dat", nil},
	{"existing", "*.dat", []string{"output_[01].dat", "-k output_2.dat"}},
	{"stack", "*.dat", []string{"--layout=stack output_[01].dat", "-k output_2.dat"}},
	{"parts", "--part-size=1k *.dat", []string{"--part-size=1k output_[01].dat", "-k output_2.dat"}},
	{"merge", "merge part*.h5", []string{"output_0.dat", "-o part1.h5 output_[12].dat", "-o part2.h5 output_[34].dat"}},
}

// start returns a function that lays out the scenario afresh.
func (s scenario) start(t *testing.T) func() string {
	inMemory(t)
	model := WriteFiles(t, t.TempDir(), TableSet(0, 5))
	for _, args := range s.earlier {
		Run(t, model, strings.Fields(args)...).Expect(t, 0)
	}
	t.Setenv("COLLECT_H5_LOCK_TIMEOUT", "3s") // for a lock that was never signed
	dir := t.TempDir()
	return func() string {
		Check(t, os.RemoveAll(dir))
		Check(t, os.CopyFS(dir, os.DirFS(model)))
		return dir
	}
}

// inMemory puts the test's folders where a thousand runs need not wait for their syncs.
func inMemory(t *testing.T) {
	Binary(t) // programs may not be allowed to run from there
	if unix.Access("/dev/shm", unix.W_OK) == nil {
		t.Setenv("TMPDIR", "/dev/shm")
	}
}

// recover checks what a fault left, and that the same command finishes the job.
func (s scenario) recover(t *testing.T, dir string) {
	t.Helper()
	ExpectNothingLost(t, dir, TableSet(0, 5))
	t.Chdir(dir)
	runOn(fsys.OS{}, strings.Fields(s.args)...).Expect(t, 0)
	ExpectStored(t, dir, TableSet(0, 5))
	for _, name := range FilesIn(t, dir) {
		if !Matches("collect*.h5", name) {
			t.Fatalf("%s is left", name)
		}
	}
}

// callStep thins the sweeps over calls in the short runs that repeat the full one.
func callStep() int {
	if testing.Short() {
		return 9
	}
	return 1
}

func TestEveryCallMayFail(t *testing.T) {
	for _, s := range scenarios {
		t.Run(s.name, func(t *testing.T) {
			layOut, failures := s.start(t), 0
			for n, reached := int64(1), true; reached; n += int64(callStep()) {
				dir := layOut()
				t.Chdir(dir)
				var calls atomic.Int64
				r := runOn(fsystest.Hook(func(_, _ string) error {
					if calls.Add(1) == n {
						return syscall.EIO
					}
					return nil
				}), append(strings.Fields(s.args), "--in-flight=1", "-j1")...)
				if reached = calls.Load() >= n; !reached {
					r.Expect(t, 0)
				} else if r.Code != 0 {
					failures++
					if r.Code != 1 && r.Code != 3 || !strings.Contains(r.Stderr, "input/output error") {
						t.Fatalf("call %d failed, and the run ended with %d:\n%s", n, r.Code, r.Stderr)
					}
				}
				if sources, _ := filepath.Glob("*.dat"); r.Code == 1 && s.name == "new" && len(sources) != 5 {
					t.Fatalf("call %d failed the run, but only %q are left", n, sources)
				}
				s.recover(t, dir)
			}
			if failures < 30/callStep() {
				t.Errorf("only %d faults were felt", failures)
			}
		})
	}
}

func TestAKillBeforeEveryCall(t *testing.T) {
	// A kill before any other call leaves the same files as one before the next of these.
	const changing = "open,write,truncate,link,rename,delete"
	for _, s := range scenarios {
		t.Run(s.name, func(t *testing.T) {
			layOut := s.start(t)
			for n, killed := 1, true; killed; n += callStep() {
				dir := layOut()
				r := trappedProcess(t, dir, syscall.SIGKILL, n, changing, "*", strings.Fields(s.args)...).Finish(t)
				if killed = r.Code == -1; !killed && (r.Code != 0 || n < 15) {
					t.Fatalf("at call %d the run ended with %d:\n%s", n, r.Code, r.Stderr)
				}
				s.recover(t, dir)
			}
		})
	}
}

func TestTheRealBinaryKilledAtEachStage(t *testing.T) {
	for _, s := range scenarios[:2] {
		layOut := s.start(t)
		for _, call := range []string{"pwrite64", "fsync", "/fadvise", "/^(link|rename)", "/^unlink"} {
			dir := layOut()
			r := NewProcess(dir, testenv.Tool(t, "strace"), "-fo", os.DevNull, "-e", "inject="+call+":signal=KILL", Binary(t), s.args).Finish(t)
			r.Expect(t, -1)
			s.recover(t, dir)
		}
	}
}

func TestTheRealBinaryKilledAtRandom(t *testing.T) {
	texts := TableSet(0, 300)
	t.Setenv("COLLECT_H5_LOCK_TIMEOUT", "3s")
	dir, started := WriteFiles(t, t.TempDir(), texts), time.Now()
	Run(t, dir, "*.dat").Expect(t, 0)
	span, random := time.Since(started), rand.New(rand.NewPCG(3, 0))
	for trial := range 12 {
		dir := WriteFiles(t, t.TempDir(), texts)
		if trial%2 == 1 {
			Run(t, dir, "output_1*.dat").Expect(t, 0)
		}
		p := NewProcess(dir, Binary(t), "-j2", "*.dat")
		Check(t, p.Start())
		time.Sleep(time.Duration(random.Int64N(int64(span))))
		_ = p.Process.Kill() // it may have finished
		p.Finish(t)
		ExpectNothingLost(t, dir, texts)
		Run(t, dir, "*.dat").Expect(t, 0)
		ExpectStored(t, dir, texts)
		ExpectFiles(t, dir, "collect.h5")
	}
}

func TestNothingIsUnlinkedBeforeTheOutputIsSynced(t *testing.T) {
	for _, s := range scenarios[:2] {
		dir, log := s.start(t)(), filepath.Join(t.TempDir(), "log")
		testenv.Run(t, dir, "strace", "-fyo", log, "-e", "trace=/^(fsync|fadvise|link|rename|unlink|pread)", Binary(t), s.args)
		lines, at := strings.Split(ContentOf(t, "", log), "\n"), 0
		for _, step := range []string{
			`fsync\(\d+<.*\.tmp>`, `fadvise.*\.tmp>.*DONTNEED`, `pread.*\.tmp>`, `(link|rename).*"collect.h5"`, `fsync\(\d+<` + regexp.QuoteMeta(dir) + `>`,
		} {
			next := slices.IndexFunc(lines[at:], regexp.MustCompile(step).MatchString)
			if at += next + 1; next < 0 {
				t.Fatalf("no %s in its place:\n%s", step, strings.Join(lines, "\n"))
			}
		}
		if first := slices.IndexFunc(lines, regexp.MustCompile(`unlink`).MatchString); first < at {
			t.Fatalf("the first unlink is call %d, and the output is safe after call %d:\n%s", first, at, strings.Join(lines, "\n"))
		}
	}
}

func TestPackKilledAtEveryCall(t *testing.T) {
	t.Setenv("COLLECT_H5_LOCK_TIMEOUT", "300ms")
	args := []string{"pack", "--in-flight", "1", "-o", "node.tar.gz", "output_0.dat", "output_1.dat"}
	n := 1
	for killed := true; killed; n++ {
		dir, texts := NodeScratch(t, 2)
		killed = trappedProcess(t, dir, syscall.SIGKILL, n, "*", "*", args...).Finish(t).Code != exitOK
		ExpectPacked(t, dir, texts)
		Run(t, dir, args...).Expect(t, exitOK)
		ExpectFiles(t, dir, "node.tar.gz")
		ExpectPacked(t, dir, texts)
	}
	if n < 30 {
		t.Errorf("a whole run was only %d calls", n)
	}
}
