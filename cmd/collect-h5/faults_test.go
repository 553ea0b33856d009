package main

import (
	"bytes"
	"fmt"
	"math/rand/v2"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"sync/atomic"
	"syscall"
	"testing"
	"time"

	"golang.org/x/sys/unix"

	"github.com/collecth5/collect-h5/bench/workload"
	"github.com/collecth5/collect-h5/internal/sys/fsys"
	"github.com/collecth5/collect-h5/internal/sys/fsys/fsystest"
	"github.com/collecth5/collect-h5/internal/testenv"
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
	model := writeFiles(t, t.TempDir(), tableSet(0, 5))
	for _, args := range s.earlier {
		run(t, model, strings.Fields(args)...).expect(t, 0)
	}
	t.Setenv("COLLECT_H5_LOCK_TIMEOUT", "3s") // for a lock that was never signed
	dir := t.TempDir()
	return func() string {
		check(t, os.RemoveAll(dir))
		check(t, os.CopyFS(dir, os.DirFS(model)))
		return dir
	}
}

// inMemory puts the test's folders where a thousand runs need not wait for their syncs.
func inMemory(t *testing.T) {
	binary(t) // programs may not be allowed to run from there
	if unix.Access("/dev/shm", unix.W_OK) == nil {
		t.Setenv("TMPDIR", "/dev/shm")
	}
}

// recover checks what a fault left, and that the same command finishes the job.
func (s scenario) recover(t *testing.T, dir string) {
	t.Helper()
	expectNothingLost(t, dir, tableSet(0, 5))
	t.Chdir(dir)
	runOn(fsys.OS{}, strings.Fields(s.args)...).expect(t, 0)
	expectStored(t, dir, tableSet(0, 5))
	for _, name := range filesIn(t, dir) {
		if !matches("collect*.h5", name) {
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
					r.expect(t, 0)
				} else if r.code != 0 {
					failures++
					if r.code != 1 && r.code != 3 || !strings.Contains(r.stderr, "input/output error") {
						t.Fatalf("call %d failed, and the run ended with %d:\n%s", n, r.code, r.stderr)
					}
				}
				if sources, _ := filepath.Glob("*.dat"); r.code == 1 && s.name == "new" && len(sources) != 5 {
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
				r := trappedProcess(t, dir, syscall.SIGKILL, n, changing, "*", strings.Fields(s.args)...).finish(t)
				if killed = r.code == -1; !killed && (r.code != 0 || n < 15) {
					t.Fatalf("at call %d the run ended with %d:\n%s", n, r.code, r.stderr)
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
			r := newProcess(dir, testenv.Tool(t, "strace"), "-fo", os.DevNull, "-e", "inject="+call+":signal=KILL", binary(t), s.args).finish(t)
			r.expect(t, -1)
			s.recover(t, dir)
		}
	}
}

func TestTheRealBinaryKilledAtRandom(t *testing.T) {
	texts := tableSet(0, 300)
	t.Setenv("COLLECT_H5_LOCK_TIMEOUT", "3s")
	dir, started := writeFiles(t, t.TempDir(), texts), time.Now()
	run(t, dir, "*.dat").expect(t, 0)
	span, random := time.Since(started), rand.New(rand.NewPCG(3, 0))
	for trial := range 12 {
		dir := writeFiles(t, t.TempDir(), texts)
		if trial%2 == 1 {
			run(t, dir, "output_1*.dat").expect(t, 0)
		}
		p := newProcess(dir, binary(t), "-j2", "*.dat")
		check(t, p.Start())
		time.Sleep(time.Duration(random.Int64N(int64(span))))
		_ = p.Process.Kill() // it may have finished
		p.finish(t)
		expectNothingLost(t, dir, texts)
		run(t, dir, "*.dat").expect(t, 0)
		expectStored(t, dir, texts)
		expectFiles(t, dir, "collect.h5")
	}
}

// corruptDraft changes the draft when it has been written and is about to be synced.
func corruptDraft(t *testing.T, change func(file []byte)) fsys.FS {
	return fsystest.Hook(func(op, path string) error {
		if op == "sync" && strings.HasSuffix(path, ".tmp") {
			file := []byte(contentOf(t, "", path))
			change(file)
			return os.WriteFile(path, file, 0)
		}
		return nil
	})
}

func TestACorruptedByteFailsTheRun(t *testing.T) {
	inBothLayouts(t, func(t *testing.T, layout string) {
		dir := t.TempDir()
		t.Chdir(dir)
		_, err := workload.Write(dir, "fixed", 8, 1, 1024)
		check(t, err)
		before, random := filesIn(t, dir), rand.New(rand.NewPCG(1, 0))
		// The places are in each chunk, since the values are mostly stored as they are.
		chunks := regexp.MustCompile(`(?m)^\d+$`)
		runOn(fsys.OS{}, layout, "-k", "*.dat").expect(t, 0)
		offsets := chunks.FindAllString(testenv.Python(t, dir, `
f = h5py.File("collect.h5")
for d in [f["data"]] if "data" in f else f.values():
    for i in range(d.id.get_num_chunks()):
        print(d.id.get_chunk_info(i).byte_offset)`), -1)
		check(t, os.Remove("collect.h5"))
		expectSame(t, len(offsets), 8)

		changes := []func([]byte){func(file []byte) { file[bytes.LastIndex(file, []byte("collected"))] ^= 1 }}
		if layout == "--layout=tree" {
			changes = append(changes, func(file []byte) { file[bytes.LastIndex(file, []byte("mtime="))+8] ^= 1 })
		}
		for _, text := range offsets {
			var at int
			_, _ = fmt.Sscan(text, &at)
			changes = append(changes, func(file []byte) { file[at+random.IntN(40_000)] ^= 0xff })
		}
		for _, change := range changes {
			runOn(corruptDraft(t, change), layout, "*.dat").expect(t, 1, "verification failed")
			expectFiles(t, dir, before...)
		}
	})
}

// A large file is read back past the page cache, by other code.
func TestACorruptedLargeFileIsNotPublished(t *testing.T) {
	inBothLayouts(t, func(t *testing.T, layout string) {
		dir := t.TempDir()
		t.Chdir(dir)
		_, err := workload.Write(dir, "fixed", 170, 1, 1024) // any more, and a second sync would flip the bit back
		check(t, err)
		before := filesIn(t, dir)
		runOn(fsys.OS{}, layout, "-k", "*.dat").expect(t, 0)
		offsets := strings.Fields(testenv.Python(t, dir, `
f = h5py.File("collect.h5")
for d, i in [(f["data"], 80), (f["data"], 169)] if "data" in f else [(d, 0) for d in list(f["/"].values())[80::89]]:
    print(d.id.get_chunk_info(i).byte_offset)`))
		check(t, os.Remove("collect.h5"))
		expectSame(t, len(offsets), 2)
		for _, text := range offsets {
			at, err := strconv.Atoi(text)
			check(t, err)
			runOn(corruptDraft(t, func(file []byte) { file[at+1000] ^= 1 }), layout, "*.dat").expect(t, 1, "verification failed")
			expectFiles(t, dir, before...)
		}
	})
}

func TestACorruptedCopyIsNotPublished(t *testing.T) {
	dir := writeFiles(t, t.TempDir(), tableSet(0, 2))
	t.Chdir(dir)
	run(t, dir, "output_0.dat").expect(t, 0)
	testenv.Python(t, dir, `h5py.File("collect.h5", "a")["mine"] = np.frombuffer(b"no checksum covers this", "u1")`)
	runOn(corruptDraft(t, func(file []byte) { file[bytes.Index(file, []byte("no checksum"))] ^= 1 }), "*.dat").expect(t, 1, "verification failed")
	expectFiles(t, dir, "collect.h5", "output_1.dat")
}

func TestAFileSizeLimit(t *testing.T) {
	inBothLayouts(t, func(t *testing.T, layout string) {
		dir := t.TempDir()
		names, err := workload.Write(dir, "fixed", 60, 1, 1024)
		check(t, err)
		for _, existing := range []bool{false, true} {
			if existing {
				run(t, dir, layout, names[0], names[1]).expect(t, 0)
			}
			before := filesIn(t, dir)
			for _, blocks := range []string{"2", "400", "2500"} {
				newProcess(dir, "sh", "-c", `ulimit -f $0 && exec "$@"`, blocks, binary(t), layout, "*.dat").finish(t).
					expect(t, 1, "cannot write collect.h5: file too large", "--part-size")
				expectFiles(t, dir, before...)
			}
		}
		expectSame(t, len(storedIn(t, dir, "collect.h5")), 2)
	})
}

func TestAFullDisk(t *testing.T) {
	dir, disk := t.TempDir(), t.TempDir()
	if exec.Command("mount", "-t", "tmpfs", "-o", "size=1m", "tmpfs", disk).Run() != nil {
		t.Skip("mounting a tmpfs needs root")
	}
	defer func() { check(t, exec.Command("umount", disk).Run()) }()
	names, err := workload.Write(dir, "fixed", 40, 1, 1024)
	check(t, err)
	out := filepath.Join(disk, "collect.h5")
	run(t, dir, "-o", out, "*.dat").expect(t, 1, "cannot write "+out+": no space left", "--part-size")
	expectFiles(t, disk)
	run(t, dir, append([]string{"-o", out}, names[:15]...)...).expect(t, 0)
	before := contentOf(t, disk, "collect.h5")
	run(t, dir, "-o", out, "*.dat").expect(t, 1, "takes a copy of", "are free")
	expectFiles(t, disk, "collect.h5")
	expectFiles(t, dir, append(names[15:], "params.list")...)
	expectSame(t, contentOf(t, disk, "collect.h5") == before, true)
}

func TestNothingIsUnlinkedBeforeTheOutputIsSynced(t *testing.T) {
	for _, s := range scenarios[:2] {
		dir, log := s.start(t)(), filepath.Join(t.TempDir(), "log")
		testenv.Run(t, dir, "strace", "-fyo", log, "-e", "trace=/^(fsync|fadvise|link|rename|unlink|pread)", binary(t), s.args)
		lines, at := strings.Split(contentOf(t, "", log), "\n"), 0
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

func TestSignals(t *testing.T) {
	texts := tableSet(0, 60)
	for _, signal := range []syscall.Signal{syscall.SIGTERM, syscall.SIGHUP, syscall.SIGUSR1, syscall.SIGUSR2} {
		dir := writeFiles(t, t.TempDir(), texts)
		o := trappedProcess(t, dir, signal, 1, "open", "output_30.dat", "--in-flight=1", "--json", "*.dat").finish(t).expect(t, 4, "again").outcome(t)
		expectSame(t, []int{o.Collected, o.Deleted, o.Unread}, []int{30, 30, 30})
		expectFiles(t, dir, append(namesOf(tableSet(30, 60)), "collect.h5")...)
		run(t, dir, "*.dat").expect(t, 0)
		expectStored(t, dir, texts)
	}
	dir := writeFiles(t, t.TempDir(), texts)
	trappedProcess(t, dir, syscall.SIGTERM, 1, "open", "output_30.dat", "--strict", "*.dat").finish(t).expect(t, 1, "--strict")
	trappedProcess(t, dir, syscall.SIGINT, 1, "open", "output_30.dat", "*.dat").finish(t).expect(t, 130)
	trappedProcess(t, dir, syscall.SIGINT, 1, "sync", "*.tmp", "*.dat").finish(t).expect(t, 130)
	expectFiles(t, dir, namesOf(texts)...)
	trappedProcess(t, dir, syscall.SIGINT, 5, "delete", "*.dat", "--in-flight=1", "*.dat").finish(t).expect(t, 130)
	expectNothingLost(t, dir, texts)
}

func TestNohupOutlivesAHangup(t *testing.T) {
	dir := writeFiles(t, t.TempDir(), tableSet(0, 3))
	trapped := trappedProcess(t, dir, syscall.SIGHUP, 1, "open", "output_1.dat", "--in-flight=1", "*.dat")
	p := newProcess(dir, "nohup", trapped.Args...)
	p.Env = trapped.Env
	p.finish(t).expect(t, 0)
	expectFiles(t, dir, "collect.h5")
}

func TestAClosedStandardErrorDoesNotEndTheRun(t *testing.T) {
	dir := writeFiles(t, t.TempDir(), tableSet(0, 3))
	r, w, err := os.Pipe()
	check(t, err)
	check(t, r.Close())
	p := newProcess(dir, binary(t), "-v", "*.dat")
	p.Stderr = w
	p.finish(t).expect(t, 0)
	check(t, w.Close())
	expectFiles(t, dir, "collect.h5")
}
