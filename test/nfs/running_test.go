//go:build deploy

package nfs

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/collecth5/collect-h5/internal/testenv"
	. "github.com/collecth5/collect-h5/test/harness"
)

const fullLength = 9

// runs are four that write their tables on client b, and keep them open.
type runs struct {
	share
	files []*os.File
}

// startRuns lets each run write so many of its rows.
func startRuns(s share, rows ...int) runs {
	r := runs{share: s}
	for i, n := range rows {
		f, err := os.Create(filepath.Join(s.b.dir, fmt.Sprintf("o_%d.dat", i)))
		Check(s, err)
		s.Cleanup(func() { _ = f.Close() })
		_, err = f.WriteString(TableText(i, n))
		Check(s, err)
		Check(s, f.Sync())
		r.files = append(r.files, f)
	}
	return r
}

// finish lets each run write all rows, and returns the tables.
func (r runs) finish() texts {
	tables := texts{}
	for i, f := range r.files {
		text := TableText(i, fullLength)
		_, err := f.WriteAt([]byte(text), 0)
		Check(r, err)
		Check(r, f.Close())
		tables[filepath.Base(f.Name())] = text
	}
	return tables
}

func (s share) expectAllFourLeft(r Result, phrases ...string) {
	s.Helper()
	r.Expect(s, 3, append(phrases, "--min-age")...)
	ExpectFiles(s, s.dir, "o_0.dat", "o_1.dat", "o_2.dat", "o_3.dat")
}

// Runs that started in turn have lengths that fall steadily with their number.
func TestWritersOfUnequalLengthsWithoutSlurm(t *testing.T) {
	onBothVersions(t, func(s share) {
		r := startRuns(s, 6, 5, 4, 3)
		s.expectAllFourLeft(s.a.run("o_*.dat"))
		s.expectAllFourLeft(s.a.run("pack", "-o", "all.tar", "o_*.dat"))
		tables := r.finish()
		s.a.run("o_*.dat").Expect(s, 0)
		s.expectOnly(tables)
	})
}

func TestWritersInASlurmJob(t *testing.T) {
	startSlurm(t)
	withSlurm := func(c client, args ...string) Result {
		return c.job(args...).With("PATH=" + os.Getenv("PATH")).Finish(c)
	}
	for name, rows := range map[string][]int{"equal": {3, 3, 3, 3}, "unequal": {6, 5, 4, 3}} {
		t.Run(name, func(t *testing.T) {
			s := newShare(t, "/mnt/nfs4.2/a", "/mnt/nfs4.2/b")
			// On a cluster, both clients would have the folder under one path.
			job := startJob(t, s.a.dir)
			r := startRuns(s, rows...)
			s.expectAllFourLeft(withSlurm(s.a, "o_*.dat"), job)

			// Once the job has ended, no length is a sign.
			tables := r.finish()
			tables["o_4.dat"] = TableText(4, 2*fullLength)
			WriteFiles(s, s.b.dir, texts{"o_4.dat": tables["o_4.dat"]})
			testenv.Run(t, "", "scancel", job)
			awaitJobs(t, "")
			withSlurm(s.a, "o_*.dat").Expect(s, 0)
			s.expectOnly(tables)
		})
	}
}

// startSlurm runs a cluster of one node inside the guest, until the test ends.
func startSlurm(t *testing.T) {
	script, dir := filepath.Join(Root, "scripts/slurm-local.sh"), "/run/slurm-test"
	Check(t, os.WriteFile("/proc/sys/kernel/hostname", []byte("localhost"), 0))
	// Without an address besides 127.0.0.1, the C library resolves no name.
	testenv.Run(t, "", "ip", "address", "add", "127.0.0.9/32", "dev", "lo")
	t.Setenv("SLURM_CONF", filepath.Join(dir, "slurm.conf"))
	t.Setenv("LOCAL_SLURM_NODES", "1")
	t.Cleanup(func() { testenv.Run(t, "", script, "stop", dir) })
	testenv.Run(t, "", script, "start", dir)
}

// startJob returns once a job is running that works in dir.
func startJob(t *testing.T, dir string) (id string) {
	id = strings.TrimSpace(testenv.Run(t, dir, "sbatch", "--parsable", "--output=/dev/null", "--wrap=exec sleep 600"))
	awaitJobs(t, "RUNNING")
	return id
}

func awaitJobs(t *testing.T, states string) {
	deadline := time.Now().Add(2 * time.Minute)
	for strings.TrimSpace(testenv.Run(t, "", "squeue", "--noheader", "--format=%T")) != states {
		if time.Now().After(deadline) {
			t.Fatalf("the jobs do not come to the states %q", states)
		}
		time.Sleep(200 * time.Millisecond)
	}
}
