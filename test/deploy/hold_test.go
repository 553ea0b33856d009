//go:build deploy

package deploy

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"syscall"
	"time"

	"github.com/collecth5/collect-h5/internal/testenv"
	. "github.com/collecth5/collect-h5/test/harness"
)

// A hold keeps the last four runs of the example, those with L = 10, from finishing.
type hold struct {
	*sweep
	markers string // the folder in which each held run leaves a file
}

func (s *sweep) holdLastRuns() hold {
	h := hold{s, s.TempDir()}
	s.run("cp", inRepository("test/deploy/testdata/held-out.sh"), "out.sh")
	s.env = append(s.env, "HOLD="+h.markers, "REAL_OUT="+inRepository("examples/sweep/out.sh"))
	return h
}

// awaitFull returns when each of the sweep's CPUs has a held run. All other runs have finished then.
func (h hold) awaitFull(cpus int) {
	h.await("the last runs to start", func() bool { return len(Glob(h, h.markers, "*.run")) == cpus })
}

func (h hold) release() { Check(h, os.RemoveAll(h.markers)) }

// expireTimeout makes the timeout(1) around parallel run out at once, after
// checking that it would have left time to pack in a job of twelve hours.
func (h hold) expireTimeout() {
	parallel := strings.TrimSpace(ContentOf(h, "", Glob(h, h.markers, "*.run")[0]))
	var command, state string
	var pid, timeout int
	_, err := fmt.Sscan(ContentOf(h, "/proc", parallel+"/stat"), &pid, &command, &state, &timeout)
	Check(h, err)
	args := strings.Split(ContentOf(h, "/proc", fmt.Sprint(timeout, "/cmdline")), "\x00")
	ExpectSame(h, args[0], "timeout")

	limit := args[slices.Index(args, "parallel")-1]
	if !strings.ContainsAny(limit, "smh") {
		limit += "s"
	}
	duration, err := time.ParseDuration(limit)
	Check(h, err)
	if duration < 11*time.Hour || duration > 12*time.Hour-10*time.Minute {
		h.Errorf("the runs get %v of twelve hours", duration)
	}
	Check(h, syscall.Kill(timeout, syscall.SIGALRM))
}

// checkCutShort is checkExample for a sweep whose held runs were ended: all others are there, and they are missing.
func (h hold) checkCutShort(job string) {
	h.Helper()
	for _, path := range Glob(h, h.originals, "output_10_*") {
		Check(h, os.Remove(path))
	}
	h.checkExample(job, h.run("grep", "^10 ", "params.list"))
}

// waitingForASignal begins the line that a held collect-h5 prints.
const waitingForASignal = "waiting for a signal"

// heldCollector returns the PATH=... of a collect-h5 that waits for a signal
// before it opens a source. It is the test binary of the command, with a trap.
func (s *sweep) heldCollector(source string) string {
	program := filepath.Join(s.TempDir(), "held")
	testenv.Run(s, Root, "go", "test", "-c", "-ldflags=-w", "-o", program, "./cmd/collect-h5")
	trap := fmt.Sprintf(`{"Call": {"N": 1, "Op": "open", "Glob": %q}}`, source)
	// With a given type nothing is read twice, and with one call at a time all earlier sources are read by then.
	return s.standIn("collect-h5", fmt.Sprintf(`[[ $1 == merge ]] || set -- "$@" --dtype=float64 --in-flight=1
COLLECT_H5_TEST_TRAP='%s' exec '%s' "$@"`, trap, program))
}

// stoppedPacker returns the PATH=... of a collect-h5 whose first pack on each
// disk ends as it does after a signal: with some sources left, and exit code 4.
func (s *sweep) stoppedPacker() string {
	return s.standIn("collect-h5", fmt.Sprintf(`if [[ $1 == pack && $3 == *_1.tar.gz ]]; then
	'%[1]s' pack -o "$3" 'output_6_*.dat' && exit 4
fi
exec '%[1]s' "$@"`, inRepository("bin/collect-h5")))
}

// failingPacker returns the PATH=... of a collect-h5 whose pack always fails.
func (s *sweep) failingPacker() string {
	return s.standIn("collect-h5", fmt.Sprintf(`[[ $1 != pack ]] && exec '%s' "$@"`, inRepository("bin/collect-h5")))
}
