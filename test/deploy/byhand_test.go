//go:build deploy

package deploy

import (
	"syscall"
	"testing"

	. "github.com/collecth5/collect-h5/test/harness"
)

// No PBS or LSF can be installed for a test. Their examples run with the qsub
// and bsub of testdata/, which set a job's variables and run it at once.
func TestByHand(t *testing.T) {
	t.Parallel()
	for _, scheduler := range []string{"pbs", "lsf"} {
		t.Run(scheduler, func(t *testing.T) {
			s, scratch := example(t, scheduler), t.TempDir()
			s.env = append(s.env, "SCRATCH_ROOT="+scratch)
			s.run("bash", "submit.sh")
			s.checkExample(scheduler + " 42")
			ExpectSame(t, Glob(t, scratch, "*"), nil)
		})
	}
}

func TestByHandPBSFallsBackOnTar(t *testing.T) {
	t.Parallel()
	s := example(t, "pbs")
	s.env = append(s.env, "SCRATCH_ROOT="+t.TempDir(), s.failingPacker())
	s.process("bash", "sweep.pbs").With("PBS_JOBID=41.server", "PBS_O_WORKDIR="+s.dir, "NCPUS=2").Finish(t).Expect(t, 1)
	s.run("sh", "-c", "qsub collect.pbs")
	s.checkExample("pbs 42")
}

func TestByHandPBSPacksBeforeItsEnd(t *testing.T) {
	t.Parallel()
	for name, end := range map[string]func(hold, *Process){
		"walltime": func(h hold, _ *Process) { h.expireTimeout() },
		"qdel":     func(h hold, job *Process) { Check(h, job.Process.Signal(syscall.SIGTERM)) },
	} {
		t.Run(name, func(t *testing.T) {
			s, scratch := example(t, "pbs"), t.TempDir()
			s.env = append(s.env, "SCRATCH_ROOT="+scratch, s.stoppedPacker())
			h := s.holdLastRuns()
			job := s.process("bash", "sweep.pbs").With("PBS_JOBID=41.server", "PBS_O_WORKDIR="+s.dir, "NCPUS=2")
			Check(t, job.Start())
			h.awaitFull(2)
			end(h, job)
			job.Finish(t).Expect(t, 0)
			ExpectSame(t, Glob(t, scratch, "*"), nil)

			s.run("sh", "-c", "qsub collect.pbs")
			h.checkCutShort("pbs 42")
		})
	}
}
