//go:build deploy

package deploy

import (
	"path/filepath"
	"testing"
)

// No PBS or LSF can be installed for a test. Their examples run with the qsub
// and bsub of testdata/, which set a job's variables and run it at once.
func TestByHand(t *testing.T) {
	prependPath(t, inRepository(t, "bin"))
	prependPath(t, inRepository(t, "test/deploy/testdata"))
	scratch := t.TempDir()
	t.Setenv("SCRATCH_ROOT", scratch)

	for _, scheduler := range []string{"pbs", "lsf"} {
		t.Run(scheduler, func(t *testing.T) {
			s := example(t, scheduler)
			s.run(filepath.Join(s.dir, "submit.sh"))
			s.checkExample(scheduler + " 42")
			if left := glob(t, scratch, "*"); len(left) > 0 {
				t.Errorf("left on the node's disk: %v", left)
			}
		})
	}
}
