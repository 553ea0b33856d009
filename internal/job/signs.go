package job

import (
	"fmt"
	"path/filepath"
	"strings"
	"sync"
	"time"

	"github.com/collecth5/collect-h5/internal/flagname"
	"github.com/collecth5/collect-h5/internal/job/verdict"
	"github.com/collecth5/collect-h5/internal/source"
	"github.com/collecth5/collect-h5/internal/sys/fsys"
	"github.com/collecth5/collect-h5/internal/sys/sched"
)

// Signs finds the signs that a source's run is still going, for file systems on
// which its writer cannot be seen. The nil Signs finds none.
type Signs struct {
	since     time.Time // a later change is recent
	slurmJobs func() ([]sched.SlurmJob, bool)
	// oldest has, for each folder, the first of the jobs that work there or above, or nil.
	oldest map[string]*sched.SlurmJob
}

const recently = 10 * time.Minute

// newSigns takes the question to Slurm, which is asked at most once.
func newSigns(now time.Time, slurmJobs func() (jobs []sched.SlurmJob, answered bool)) *Signs {
	return &Signs{since: now.Add(-recently), slurmJobs: sync.OnceValues(slurmJobs), oldest: map[string]*sched.SlurmJob{}}
}

// Count returns the number of signs for a source.
func (s *Signs) Count(path string, stamp *source.Stamp) (signs uint8) {
	isRecent, job := s.find(path, stamp)
	if isRecent {
		signs++
	}
	if job != nil {
		signs++
	}
	return signs
}

// find reports whether the source has changed recently, and returns a job that may have changed it.
func (s *Signs) find(path string, stamp *source.Stamp) (isRecent bool, job *sched.SlurmJob) {
	if s == nil || !stamp.HidesWriters() {
		return false, nil
	}
	jobs, answered := s.slurmJobs()
	if answered && len(jobs) == 0 {
		return false, nil
	}
	modified := time.Unix(0, stamp.Modified)
	job = s.oldestOver(fsys.Dir(path), jobs)
	if job != nil && modified.Before(job.Started) {
		job = nil
	}
	return modified.After(s.since), job
}

func (s *Signs) oldestOver(folder string, jobs []sched.SlurmJob) *sched.SlurmJob {
	oldest, known := s.oldest[folder]
	if known || len(jobs) == 0 {
		return oldest
	}
	location := source.RealPath(folder)
	for i, job := range jobs {
		isOver := strings.HasPrefix(location+"/", strings.TrimSuffix(filepath.Clean(job.Dir), "/")+"/")
		if isOver && (oldest == nil || job.Started.Before(oldest.Started)) {
			oldest = &jobs[i]
		}
	}
	s.oldest[folder] = oldest
	return oldest
}

// PassOver reports a source if its verdict is that its run may be going.
func (j *Job) PassOver(path string, stamp *source.Stamp, v verdict.Verdict) {
	if v != verdict.Going && v != verdict.UnusualLength {
		return
	}
	var signs []string
	isRecent, job := j.Signs.find(path, stamp)
	if isRecent {
		signs = append(signs, "it changed in the last ten minutes")
	}
	if job != nil {
		signs = append(signs, "it changed since the start of Slurm job "+job.ID+", which is running")
	}
	if v == verdict.UnusualLength {
		signs = append(signs, "its length is not the usual one of its kind")
	}
	j.Busy++
	j.Leave(path, fmt.Sprintf("passed over, since a writer cannot be seen here and its run may be going: %s; "+
		"run again later, or if all runs have ended with %s", strings.Join(signs, ", and "), flagname.MinAge.With("0")))
}
