package sched

import (
	"context"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"time"
)

// A SlurmJob is a job of this user that has started and not yet ended.
type SlurmJob struct {
	ID      string // as squeue and scancel spell it, such as "123_4"
	Started time.Time
	Dir     string // its working folder: absolute, and with symbolic links followed where this host can
}

// squeuePatience is Slurm's own default for the answer to one message.
const squeuePatience = 10 * time.Second

// OtherSlurmJobs asks Slurm for this user's running jobs, apart from the one that
// this process is part of. The other elements of a job array count. Slurm has not
// answered if there is no squeue, or if it fails or takes more than ten seconds.
// Each call is a request to a controller that the whole cluster shares.
func OtherSlurmJobs(ctx context.Context) (jobs []SlurmJob, answered bool) {
	ctx, cancel := context.WithTimeout(ctx, squeuePatience)
	defer cancel()
	// %A is the number that SLURM_JOB_ID holds, also in an array. --all includes hidden partitions.
	squeue := exec.CommandContext(ctx, "squeue", "--all", "--noheader", "--user="+strconv.Itoa(os.Getuid()), "--format=%A %i %T %S %Z")
	squeue.Env = squeueEnvironment(os.Environ())
	squeue.Dir = "/"               // It must not look like a process that works in a run's folder.
	squeue.WaitDelay = time.Second // A site's wrapper may leave a child that holds the pipe.
	listing, err := squeue.Output()
	if err != nil {
		return nil, false
	}
	jobs, answered = parseSqueue(string(listing), os.Getenv("SLURM_JOB_ID"))
	followLinks(jobs)
	return jobs, answered
}

// squeueEnvironment drops the user's defaults, which could hide jobs, and asks
// for times in seconds since 1970, which need no time zone.
func squeueEnvironment(inherited []string) []string {
	isDefault := func(variable string) bool { return strings.HasPrefix(variable, "SQUEUE_") }
	return append(slices.DeleteFunc(inherited, isDefault), "SLURM_TIME_FORMAT=%s")
}

// startedStates are those in which a job may have processes. A cancelled job is
// completing for as long as its runs take to write their last rows.
var startedStates = []string{"RUNNING", "SUSPENDED", "STOPPED", "SIGNALING", "RESIZING", "CONFIGURING", "COMPLETING", "STAGE_OUT"}

// parseSqueue reports false for a listing that it does not understand in full.
func parseSqueue(listing, ownNumber string) (jobs []SlurmJob, ok bool) {
	for line := range strings.Lines(listing) {
		if strings.HasPrefix(line, "CLUSTER: ") { // SLURM_CLUSTERS brings this heading.
			continue
		}
		fields := strings.SplitN(strings.TrimSuffix(line, "\n"), " ", 5)
		if len(fields) < 5 {
			return nil, false
		}
		number, id, state, start, dir := fields[0], fields[1], fields[2], fields[3], fields[4]
		if _, err := strconv.ParseUint(number, 10, 64); err != nil {
			return nil, false
		}
		if number == ownNumber || !slices.Contains(startedStates, state) {
			continue
		}
		seconds, _ := strconv.ParseInt(start, 10, 64) // A job without a start time counts as older than any file.
		jobs = append(jobs, SlurmJob{ID: id, Started: time.Unix(seconds, 0), Dir: filepath.Clean(dir)})
	}
	return jobs, true
}

// followLinks looks at each folder once, since the elements of an array share theirs.
func followLinks(jobs []SlurmJob) {
	resolved := map[string]string{}
	for i, job := range jobs {
		dir, known := resolved[job.Dir]
		if !known {
			var err error
			if dir, err = filepath.EvalSymlinks(job.Dir); err != nil {
				dir = job.Dir
			}
			resolved[job.Dir] = dir
		}
		jobs[i].Dir = dir
	}
}
