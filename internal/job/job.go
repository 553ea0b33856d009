// Package job holds what every job that stores and then deletes has in common:
// signals, --strict, the ledger of what each source needs, and the one function
// that deletes.
package job

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"sync"
	"syscall"
	"time"

	"github.com/collecth5/collect-h5/internal/flagname"
	"github.com/collecth5/collect-h5/internal/job/report"
	"github.com/collecth5/collect-h5/internal/source"
	"github.com/collecth5/collect-h5/internal/store"
	"github.com/collecth5/collect-h5/internal/sys/fsys"
	"github.com/collecth5/collect-h5/internal/sys/parallel"
	"github.com/collecth5/collect-h5/internal/sys/sched"
)

// Settings are what every job is told. Most are the flags of the same names.
type Settings struct {
	FS      fsys.FS
	Inputs  source.Query
	Output  string
	Creator string // program and version
	Command string // as it was typed, in one line
	// Stop ends the reading when it is done. What was read is still published. It may be nil.
	Stop context.Context

	// SlurmJobs asks Slurm for the user's other running jobs. It is nil if the user
	// has said how to tell a finished run, which replaces the signs of one that is going.
	SlurmJobs func(context.Context) (jobs []sched.SlurmJob, answered bool)

	Keep, DryRun, Strict bool
	Jobs                 int
}

// Job is one execution of a command.
type Job struct {
	Settings
	*report.Report
	// Abort ends the job at once, with everything in its source or in the output. Stop ends with it.
	Abort context.Context
	Signs *Signs
	// Audience is who may read all that goes into the output besides the sources, such as their folders.
	Audience fsys.Audience
}

// ErrStopped is the error of work that [Settings.Stop] has ended.
var ErrStopped = errors.New("stopped")

// Run does work as a job that fills rep, and decides how the job has come out.
func Run(ctx context.Context, s Settings, rep *report.Report, work func(*Job) error) error {
	stop, release := parallel.Either(ctx, cmp.Or(s.Stop, ctx))
	defer release()
	s.Stop = stop
	s.Inputs.InFlight = withinOpenFiles(s.Inputs.InFlight)
	j := &Job{Settings: s, Report: rep, Abort: ctx}
	if s.SlurmJobs != nil {
		j.Signs = newSigns(time.Now(), func() ([]sched.SlurmJob, bool) { return s.SlurmJobs(ctx) })
	}

	err := parallel.Serially(func() error { return work(j) })
	wasStopped := stop.Err() != nil && (errors.Is(err, ErrStopped) || errors.Is(err, context.Canceled) || errors.Is(err, context.Cause(stop)))
	switch {
	case ctx.Err() != nil:
		return context.Cause(ctx)
	case wasStopped:
		j.Stopped = true
		return j.CheckStrict()
	case err != nil:
		return withAdvice(err)
	case len(j.Refused) > 0 && !j.Stored() && !j.Stopped && j.Busy == 0:
		return errors.New("every input was refused, so nothing was written")
	}
	return nil
}

// withinOpenFiles lowers a number of calls in flight to what the limit on open
// files allows. Each may hold three, and the output needs some too.
func withinOpenFiles(inFlight int) int {
	var limit syscall.Rlimit
	if err := syscall.Getrlimit(syscall.RLIMIT_NOFILE, &limit); err != nil {
		return inFlight
	}
	return int(min(uint64(inFlight), max(limit.Cur/5, 1)))
}

// CheckStrict fails if --strict forbids publishing.
func (j *Job) CheckStrict() error {
	if !j.Strict {
		return nil
	}
	if j.Stopped || j.Stop.Err() != nil {
		j.Stopped = true
		return fmt.Errorf("stopped by a signal, so under %v nothing was published or deleted", flagname.Strict)
	}
	if n := len(j.Refused) + len(j.Warnings) + len(j.Missing); n > 0 {
		return fmt.Errorf("%v allows no refusal, warning or missing run, and there are %d; nothing was published or deleted", flagname.Strict, n)
	}
	return nil
}

// Publishing returns the context for verifying and publishing. Only under
// --strict does a signal to stop end that too.
func (j *Job) Publishing() context.Context {
	if j.Strict {
		return j.Stop
	}
	return j.Abort
}

// Search lists the inputs. Call it under the output's lock, so that a job which
// had to wait does not see what the other has deleted. The patterns and folders
// that gave none are left to [Job.ReportUnmatched].
func (j *Job) Search() (source.Found, error) {
	found, err := source.Search(j.Stop, j.FS, j.Inputs)
	for _, p := range found.Problems {
		j.Refuse(report.Message{Path: p.Path, Reason: p.Reason})
	}
	j.Audience = j.Audience.And(j.audienceOfFolders(found.Folders))
	return found, err
}

// audienceOfFolders leaves out the folder of the output, which hides that as well as it hides the sources.
func (j *Job) audienceOfFolders(folders []string) (all fsys.Audience) {
	if len(folders) == 0 {
		return all
	}
	home, _ := j.FS.Stat(fsys.Dir(j.Output)) // Without that folder there will be no output.
	var mu sync.Mutex
	_ = parallel.Each(len(folders), j.Inputs.InFlight, func(i int) error { // The caller notices an abort by itself.
		if info, err := j.FS.Stat(folders[i]); err == nil && info.ID != home.ID {
			audience := fsys.AudienceOf(folders[i], info)
			mu.Lock()
			defer mu.Unlock()
			all = all.And(audience)
		}
		return j.Abort.Err()
	})
	return all
}

// ReportUnmatched refuses the patterns and folders that gave no input, but for those
// that an earlier job has emptied. verb says what there is none left to do.
func (j *Job) ReportUnmatched(unmatched source.Unmatched, verb string) {
	for _, u := range unmatched {
		if u.IsDone {
			j.Watcher.Note("%s: nothing left to %s: %s", u.Path, verb, u.Reason)
		} else {
			j.Refuse(report.Message{Path: u.Path, Reason: u.Reason})
		}
	}
}

// StoreConfig returns what the settings say about the collection that the job writes.
func (j *Job) StoreConfig() store.Config {
	return store.Config{FS: j.FS, Path: j.Output, DryRun: j.DryRun, Jobs: j.Jobs, Creator: j.Creator, Command: j.Command, Host: Host(), Watcher: j.Watcher}
}

// Host says where this process runs, for the history of a collection.
func Host() string {
	host, _ := os.Hostname() // The history can do without.
	if id := sched.JobID(); id != "" {
		return host + " (" + id + ")"
	}
	return host
}

// Waiting returns the function that tells the user who has the lock of path.
func (j *Job) Waiting(path string) func(holder string) {
	return func(holder string) { j.Watcher.Note("%s is being written by %s; waiting for it", path, holder) }
}
