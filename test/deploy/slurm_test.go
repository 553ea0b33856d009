//go:build deploy

package deploy

import (
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/collecth5/collect-h5/internal/testenv"
)

// startSlurm runs a two-node cluster until the test ends.
func startSlurm(t *testing.T) {
	needRoot(t)
	script := inRepository(t, "scripts/slurm-local.sh")
	dir, err := os.MkdirTemp("", "slurm") // short enough for a socket's name
	must(t, err)
	t.Setenv("SLURM_CONF", filepath.Join(dir, "slurm.conf"))
	t.Setenv("LOCAL_SLURM_CPUS", "2")
	t.Cleanup(func() {
		testenv.Run(t, "", script, "stop", dir)
		if t.Failed() {
			t.Log("Slurm's logs are in", dir)
			return
		}
		must(t, os.RemoveAll(dir))
	})
	testenv.Run(t, "", script, "start", dir)
}

func (s sweep) await(what string, done func() bool) {
	s.Helper()
	for deadline := time.Now().Add(2 * time.Minute); !done(); time.Sleep(5 * time.Millisecond) {
		if time.Now().After(deadline) {
			s.Fatalf("gave up waiting for %s\n%s\n%s", what, s.run("squeue"), s.logs())
		}
	}
}

func (s sweep) logs() string { return s.run("sh", "-c", "tail -n 30 slurm-*.out || true") }

// jobs returns the given squeue field of this sweep's jobs that are in one of the states.
func (s sweep) jobs(field, states string) (found []string) {
	for line := range strings.Lines(s.run("squeue", "--noheader", "--states", states, "--format", field+" %Z")) {
		if value, dir, _ := strings.Cut(strings.TrimSpace(line), " "); dir == s.dir {
			found = append(found, value)
		}
	}
	return found
}

func (s sweep) awaitNone(states string) {
	s.Helper()
	s.await("the jobs to end", func() bool {
		time.Sleep(100 * time.Millisecond)
		return len(s.jobs("%i", states)) == 0
	})
}

// finish waits for all jobs, which must succeed.
func (s sweep) finish() {
	s.Helper()
	s.awaitNone("pending,configuring,running,completing")
	if failed := s.jobs("%j", "failed,timeout,node_fail,out_of_memory"); len(failed) > 0 {
		s.Fatalf("jobs failed: %v\n%s", failed, s.logs())
	}
}

func TestSlurm(t *testing.T) {
	prependPath(t, inRepository(t, "bin"))
	startSlurm(t)

	for _, script := range []string{"submit.sh", "submit_parts.sh", "submit_scratch.sh", "submit_shards.sh"} {
		t.Run(script, func(t *testing.T) {
			s := example(t, "slurm")
			s.run("bash", script)
			s.finish()
			s.checkExample("slurm ")
		})
	}
	t.Run("submit_periodic.sh", testPeriodic)
	t.Run("nanny.batch", func(t *testing.T) {
		prependPath(t, inRepository(t, "test/deploy/testdata"))
		s := example(t, "slurm")
		job := s.run("sbatch", "--parsable", "nanny.batch")
		s.finish()
		s.checkExample("slurm " + job)
	})
	t.Run("scancel", func(t *testing.T) { testInterrupted(t) })
	t.Run("signal before the time limit", func(t *testing.T) { testInterrupted(t, "--batch", "--signal=USR1") })
}

// testPeriodic holds the sweep back for one pass, and skips the hours between passes.
func testPeriodic(t *testing.T) {
	s := example(t, "slurm")
	startPass := func() {
		pending := s.jobs("%i", "pending")
		names := s.jobs("%j", "pending")
		for i, job := range pending {
			if names[i] == "collect" {
				s.run("scontrol", "update", "JobId="+job, "StartTime=now")
				s.await("the pass", func() bool { return s.run("squeue", "--noheader", "--jobs", job) == "" })
				return
			}
		}
		t.Fatalf("no pass is pending\n%s", s.logs())
	}

	s.run("scontrol", "update", "PartitionName=local", "State=DOWN")
	s.run("bash", "submit_periodic.sh")
	sweepJob := s.run("squeue", "--noheader", "--name=sweep", "--format=%i")
	s.run("scontrol", "hold", sweepJob)
	s.run("scontrol", "update", "PartitionName=local", "State=UP")

	// One run finished an hour ago, and one just now.
	tables := glob(t, s.originals, "*.dat")
	s.run("cp", tables[0], tables[1], ".")
	s.run("touch", "-d", "1 hour ago", filepath.Base(tables[0]))
	startPass()
	if left := glob(t, s.dir, "*.dat"); len(left) != 1 || filepath.Base(left[0]) != filepath.Base(tables[1]) {
		t.Fatalf("the first pass left %v, not just the young file\n%s", left, s.logs())
	}

	s.run("scontrol", "release", sweepJob)
	s.await("the sweep", func() bool { return s.run("squeue", "--noheader", "--jobs", sweepJob) == "" })
	startPass()
	s.finish()
	s.checkExample("slurm ")
}

// testInterrupted signals collect.batch while it reads, and submits it again.
func testInterrupted(t *testing.T, how ...string) {
	const files = 600
	s := generated(t, t.TempDir(), files)
	s.run("cp", inRepository(t, "examples/slurm/collect.batch"), ".")

	// The job would be over before a signal could arrive, so its collect-h5
	// runs under strace, which makes each open slow and keeps the process id.
	slow := t.TempDir()
	must(t, os.WriteFile(filepath.Join(slow, "collect-h5"), []byte(`#!/bin/sh
exec strace -DDD -f --seccomp-bpf -o '`+slow+`/opens' -e trace=openat -e inject=openat:delay_enter=50ms:when=1+ '`+
		inRepository(t, "bin/collect-h5")+`' "$@"
`), 0o755))
	job := s.run("env", "PATH="+slow+":"+os.Getenv("PATH"), "sbatch", "--parsable", "collect.batch")
	s.await("the first tables to be read", func() bool {
		opens, _ := os.ReadFile(filepath.Join(slow, "opens"))
		return strings.Count(string(opens), ".dat") >= files/4
	})
	s.run("scancel", append(how, job)...)
	s.awaitNone("running,completing")

	left := len(glob(t, s.dir, "*.dat"))
	if left == 0 || left == files {
		t.Fatalf("%d of %d sources are left; the job should have published some and left the rest\n%s", left, files, s.logs())
	}
	job = s.run("sbatch", "--parsable", "collect.batch")
	s.awaitNone("pending,configuring,running,completing")
	if state := s.run("squeue", "--noheader", "--states=all", "--format=%T", "--jobs", job); state != "COMPLETED" {
		t.Fatalf("the second job is %s\n%s", state, s.logs())
	}
	s.checkExample("slurm " + job)
}
