//go:build deploy

package deploy

import (
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"testing"

	"github.com/collecth5/collect-h5/internal/testenv"
	. "github.com/collecth5/collect-h5/test/harness"
)

// These mostly wait for Slurm, so they share one cluster and run side by side.
func TestSlurm(t *testing.T) {
	startSlurm(t)
	for name, test := range map[string]func(*sweep){
		"submit.sh":                         testSubmit("submit.sh"),
		"submit_parts.sh":                   testSubmit("submit_parts.sh"),
		"submit_scratch.sh":                 testSubmit("submit_scratch.sh"),
		"submit_shards.sh":                  testSubmit("submit_shards.sh", "3"),
		"submit_periodic.sh":                testPeriodic,
		"nanny.batch":                       testNanny,
		"nanny at the time limit":           testNannyAtTheTimeLimit,
		"scratch at the time limit":         testScratchCutShort((*sweep).nearTimeLimit),
		"scratch with a signal during pack": testScratchWithAStoppedPack,
		"scratch when pack fails":           testScratchWithAFailingPack,
		"scratch under scancel":             testScratchCutShort((*sweep).cancel),
		"collect at the time limit":         testCollectCutShort((*sweep).nearTimeLimit),
		"collect under scancel":             testCollectCutShort((*sweep).cancel),
		"periodic at the time limit":        testLastPassAtTheTimeLimit,
		"one shard again":                   testOneShardAgain,
		"salloc":                            testSalloc,
		"submitted from make":               testSubmittedFromMake,
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			test(example(t, "slurm"))
		})
	}
}

// startSlurm runs a cluster until the test ends.
func startSlurm(t *testing.T) {
	needRoot(t)
	script := inRepository("scripts/slurm-local.sh")
	dir, err := os.MkdirTemp("", "slurm") // short enough for a socket's name
	Check(t, err)
	t.Setenv("SLURM_CONF", filepath.Join(dir, "slurm.conf"))
	t.Setenv("LOCAL_SLURM_NODES", "8")
	t.Setenv("LOCAL_SLURM_CPUS", "2")
	t.Cleanup(func() {
		testenv.Run(t, "", script, "stop", dir)
		if t.Failed() {
			t.Log("Slurm's logs are in", dir)
			return
		}
		Check(t, os.RemoveAll(dir))
	})
	testenv.Run(t, "", script, "start", dir)
}

// unfinished returns the ids of this sweep's jobs that have not ended. It names no
// states, because a job that is just being signalled does not count as "running".
func (s *sweep) unfinished() []string { return s.listed() }

// jobs returns the ids of this sweep's jobs that are in one of the states.
func (s *sweep) jobs(states string, filters ...string) []string {
	return s.listed(append(filters, "--states", states)...)
}

func (s *sweep) listed(filters ...string) (ids []string) {
	for line := range strings.Lines(s.run("squeue", append(filters, "--noheader", "--format", "%i %Z")...)) {
		id, dir, _ := strings.Cut(strings.TrimSpace(line), " ")
		if dir == s.dir {
			ids = append(ids, id)
		}
	}
	return ids
}

// awaitEnd waits for a job, and returns its exit code and signal, as in "4:0".
func (s *sweep) awaitEnd(job string) string {
	s.Helper()
	s.await("job "+job, func() bool { return !slices.Contains(s.unfinished(), job) })
	_, rest, _ := strings.Cut(s.run("scontrol", "show", "job", job), " ExitCode=")
	return strings.Fields(rest)[0]
}

func (s *sweep) awaitAll() {
	s.Helper()
	s.await("the jobs to end", func() bool { return len(s.unfinished()) == 0 })
}

// finish waits for all jobs, which must succeed but for those that are excused.
func (s *sweep) finish(excused ...string) {
	s.Helper()
	s.awaitAll()
	for _, job := range s.jobs("failed,timeout,node_fail,out_of_memory") {
		if !slices.Contains(excused, job) {
			s.Fatalf("job %s failed\n%s", job, s.logs())
		}
	}
}

// nearTimeLimit leaves a running job four minutes. At its next round, Slurm sends the signal that the script asks for.
func (s *sweep) nearTimeLimit(job string) { s.run("scontrol", "update", "JobId="+job, "TimeLimit=4") }

func (s *sweep) cancel(job string) { s.run("scancel", job) }

// placeResults does without the sweep.
func (s *sweep) placeResults() { Check(s, os.CopyFS(s.dir, os.DirFS(s.originals))) }

func testSubmit(command ...string) func(*sweep) {
	return func(s *sweep) {
		s.run("bash", command...)
		s.finish()
		s.checkExample("slurm ")
	}
}

// testPeriodic skips the hours between passes.
func testPeriodic(s *sweep) {
	h := s.holdLastRuns()
	// While this file is there, the jobs' squeue fails as it does when the controller is overloaded.
	outage := filepath.Join(s.TempDir(), "outage")
	s.env = append(s.env, s.standIn("squeue", `[[ ! -e '`+outage+`' ]] || { echo "Socket timed out" >&2; exit 1; }
exec '`+testenv.Tool(s, "squeue")+`' "$@"`))
	runPass := func() {
		pending := s.jobs("pending", "--name=collect")
		if len(pending) != 1 {
			s.Fatalf("the passes %v are pending\n%s", pending, s.logs())
		}
		s.run("scontrol", "update", "JobId="+pending[0], "StartTime=now")
		ExpectSame(s, s.awaitEnd(pending[0]), "0:0")
	}
	sources := func() int { return len(Glob(s, s.dir, "*.dat")) }

	// With this default of the user's, squeue would not list the sweep.
	s.run("env", "SQUEUE_NAMES=collect", "bash", "submit_periodic.sh")
	h.awaitFull(4)
	s.run("touch", "-d", "1 hour ago", Glob(s, s.dir, "*.dat")[0])
	runPass()
	ExpectSame(s, sources(), 7)

	s.run("touch", outage)
	runPass()
	ExpectSame(s, sources(), 7)
	s.run("rm", outage)

	sweepJob := s.jobs("running", "--name=sweep")[0]
	h.release()
	s.awaitEnd(sweepJob)
	runPass()
	s.finish()
	s.checkExample("slurm ")
}

func testLastPassAtTheTimeLimit(s *sweep) {
	const forgottenSweep = "999999" // Slurm forgets a job some minutes after its end
	s.placeResults()
	job := s.submitHeld("periodic.batch", forgottenSweep)
	s.nearTimeLimit(job)
	ExpectSame(s, s.awaitEnd(job), "4:0")
	s.awaitAll()

	// The merge that followed fails if the pass had published nothing.
	earlier := s.jobs("all")
	s.run("sbatch", "periodic.batch", forgottenSweep)
	s.finish(earlier...)
	s.checkExample("slurm ")
}

// submitHeld returns when the job's collect-h5 has come to the sixth table, where it waits for a signal.
func (s *sweep) submitHeld(script ...string) (job string) {
	job = s.run("env", append([]string{s.heldCollector("output_8_10000493.dat"), "sbatch", "--parsable"}, script...)...)
	s.await("the sixth table", func() bool { return strings.Contains(s.logs(), waitingForASignal) })
	return job
}

func testCollectCutShort(end func(s *sweep, job string)) func(*sweep) {
	return func(s *sweep) {
		s.placeResults()
		first := s.submitHeld("collect.batch")
		end(s, first)
		s.awaitEnd(first)
		published := len(StoredIn(s, s.dir, "collect.h5"))
		left := len(Glob(s, s.dir, "*.dat"))
		if published == 0 || left == 0 || published+left != 12 {
			s.Fatalf("%d tables are published and %d are left\n%s", published, left, s.logs())
		}
		second := s.run("sbatch", "--parsable", "collect.batch")
		s.finish(first)
		s.checkExample("slurm " + second)
	}
}

func testScratchCutShort(end func(s *sweep, job string)) func(*sweep) {
	return func(s *sweep) {
		scratch := s.TempDir()
		s.env = append(s.env, "TMPDIR="+scratch)
		h := s.holdLastRuns()
		s.run("bash", "submit_scratch.sh")
		h.awaitFull(4)
		end(s, s.jobs("running", "--name=sweep")[0])
		s.finish()
		h.checkCutShort("slurm ")
		ExpectSame(s, Glob(s, scratch, "tmp.*"), nil)
	}
}

func testScratchWithAStoppedPack(s *sweep) {
	s.env = append(s.env, s.stoppedPacker())
	testSubmit("submit_scratch.sh")(s)
}

func testScratchWithAFailingPack(s *sweep) {
	s.env = append(s.env, "TMPDIR="+s.TempDir(), s.failingPacker())
	s.run("bash", "submit_scratch.sh")
	s.awaitAll()
	ExpectSame(s, len(s.jobs("failed", "--name=sweep")), 1)
	s.checkExample("slurm ")
}

func testNanny(s *sweep) {
	job := s.run("sbatch", "--parsable", "nanny.batch")
	s.finish()
	s.checkExample("slurm " + job)
}

func testNannyAtTheTimeLimit(s *sweep) {
	h := s.holdLastRuns()
	job := s.run("sbatch", "--parsable", "nanny.batch")
	h.awaitFull(2)
	h.expireTimeout()
	s.finish()
	h.checkCutShort("slurm " + job)
}

func testOneShardAgain(s *sweep) {
	s.placeResults()
	s.run("sbatch", "--array=0,1,3", "shard.batch")
	s.finish()
	if len(Glob(s, s.dir, "*.dat")) == 0 {
		s.Fatal("shard 2 has no files, so this test shows nothing")
	}
	s.run("sbatch", "--array=2", "shard.batch")
	s.finish()
	s.run("sbatch", "merge.batch")
	s.finish()
	s.checkExample("slurm ")
}

func testSalloc(s *sweep) {
	s.placeResults()
	dryRun := func(launcher ...string) string {
		args := slices.Concat([]string{"--cpus-per-task=2"}, launcher, []string{"collect-h5", "-nv", "output_*.dat"})
		return s.process("salloc", args...).Finish(s).Expect(s, 0, "CPUs: ").Stderr
	}
	// With a single core, no limit is tighter than the affinity, and none is named.
	if said := dryRun(); runtime.NumCPU() > 1 && !strings.Contains(said, "login node") {
		s.Errorf("in the shell of salloc:\n%s", said)
	}
	if said := dryRun("srun", "--cpus-per-task=2"); strings.Contains(said, "login node") {
		s.Errorf("under srun:\n%s", said)
	}
}
