// Package pack moves files into a bundle, with the care that deleting them takes.
//
// A bundle is written once and never changed. A run that finds one in its place
// only compares the inputs with it, and so finishes what a killed run began.
package pack

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"path/filepath"
	"time"

	"github.com/collecth5/collect-h5/internal/commit"
	"github.com/collecth5/collect-h5/internal/job/report"
	"github.com/collecth5/collect-h5/internal/source"
	"github.com/collecth5/collect-h5/internal/sys/fsys"
	"github.com/collecth5/collect-h5/internal/sys/parallel"
)

// DefaultLevel is the gzip effort, unless the user asks for another. On tables
// of numbers, levels 4 to 6 are slower and hardly better.
const DefaultLevel = 2

// Config describes a run. Most fields are the flags of the same names.
type Config struct {
	FS     fsys.FS
	Inputs source.Query
	Output string // gzipped unless it ends in .tar
	// Stop ends the reading when it is done; what was read is still published.
	Stop context.Context

	Keep, DryRun, Strict bool
	MinAge               time.Duration
	Level, Jobs          int
}

func (c *Config) validate() error {
	if _, ok := source.CutBundleExt(c.Output); !ok {
		return report.Usagef("a bundle's name ends in .tar.gz, .tgz or .tar, and %q does not", c.Output)
	}
	if c.Level < 0 || c.Level > 9 {
		return report.Usagef("--level is from 0 to 9, not %d", c.Level)
	}
	if err := c.Inputs.Filter.Validate(); err != nil {
		return report.Usagef("%w", err)
	}
	return nil
}

// fate is what has become of an input.
type fate int

const (
	unread fate = iota
	packed
	repeated // it equals another input of its name
	present  // the bundle had it already
	refused
	young
	gone // an earlier run packed and deleted it
	ours // the bundle, or the list of inputs
)

type file struct {
	source.Input
	stamp source.Stamp
	fate  fate
	err   error // why it is refused
}

func (f *file) refuse(err error) { f.fate, f.err = refused, fsys.Cause(err) }

type run struct {
	Config
	*report.Report
	ctx context.Context

	lock  *commit.Lock      // nil in a dry run
	old   *commit.Published // nil if there is no bundle yet
	own   map[fsys.ID]bool  // files that are never inputs
	files []file            // in natural order
}

// Run packs the inputs and fills rep, whose Watcher must be set. If ctx ends it
// stops at once, with every file in its place or in the bundle.
func Run(ctx context.Context, cfg Config, rep *report.Report) error {
	if err := cfg.validate(); err != nil {
		return err
	}
	stop, cancel := parallel.Either(ctx, cmp.Or(cfg.Stop, ctx))
	defer cancel()
	cfg.Stop = stop

	r := &run{Config: cfg, Report: rep, ctx: ctx, own: map[fsys.ID]bool{}}
	err := r.pack()
	if ctx.Err() == nil && stop.Err() != nil && errors.Is(err, context.Cause(stop)) { // before any input was read
		r.Stopped, err = true, r.checkStrict()
	}
	return cmp.Or(context.Cause(ctx), err)
}

func (r *run) pack() (err error) {
	path := r.Output
	if !r.DryRun {
		waiting := func(holder string) { r.Watcher.Alert("waiting for %s, which is writing %s", holder, r.Output) }
		if r.lock, err = commit.Acquire(r.Stop, r.FS, r.Output, waiting); err != nil {
			return err
		}
		defer r.lock.Release()
		path = r.lock.Target()
	}
	if r.old, err = commit.Open(r.FS, path); err != nil {
		return err
	}
	store := r.create
	if r.old != nil {
		defer r.old.Close() //nolint:errcheck // only read
		r.own[r.old.Info.ID], store = true, r.compare
	}
	if err := r.find(path); err != nil {
		return err
	}
	if err := store(); err != nil {
		return err
	}
	return r.settle()
}

// find lists the inputs. It runs under the lock, so that a run which had to
// wait does not see what the other has deleted.
func (r *run) find(bundle string) error {
	inputs, problems, err := source.Find(r.Stop, r.FS, r.Inputs)
	if err != nil {
		return err
	}
	for _, p := range problems {
		if p.Empty && r.old != nil {
			r.Watcher.Note("%s: nothing left to pack: %s", p.Path, p.Reason)
		} else {
			r.leave(p.Path, p.Reason)
		}
	}
	if list := r.Inputs.FilesFrom; list != "" && list != "-" {
		if info, err := r.FS.Stat(list); err == nil {
			r.own[info.ID] = true
		}
	}
	r.files = make([]file, 0, len(inputs))
	for _, in := range inputs {
		if !commit.Owns(bundle, filepath.Base(in.Path)) {
			r.files = append(r.files, file{Input: in})
		}
	}
	return nil
}

func (r *run) leave(path, reason string) {
	r.Left++
	r.Refuse(report.Message{Path: path, Reason: reason})
}

// judge reports the inputs that stay out of the bundle. It comes before
// publishing, which --strict may forbid.
func (r *run) judge() error {
	for i := range r.files {
		switch f := &r.files[i]; f.fate {
		case unread:
			r.Stopped = true
			r.Unread++
		case refused:
			r.leave(f.Path, f.err.Error())
		case young:
			r.Young++
			r.Watcher.Detail("%s: passed over, as it was modified less than %v ago", f.Path, r.MinAge)
		case gone:
			r.Gone++
		case ours:
			r.Watcher.Detail("%s: passed over, as it is one of this run's own files", f.Path)
		}
	}
	return r.checkStrict()
}

func (r *run) checkStrict() error {
	if r.Strict && r.Stop.Err() != nil {
		r.Stopped = true
		return errors.New("stopped by a signal, so under --strict nothing was published or deleted")
	}
	if r.Strict && len(r.Refused) > 0 {
		return fmt.Errorf("--strict allows no refusal, and there are %d; nothing was published or deleted", len(r.Refused))
	}
	return nil
}

// settle counts and deletes the inputs that the published bundle holds. This
// is the only place where pack deletes.
func (r *run) settle() error {
	outcomes := map[fate]report.Outcome{packed: report.Added, repeated: report.Repeated, present: report.Present}
	var safe []source.Stored
	for i := range r.files {
		f := &r.files[i]
		outcome, held := outcomes[f.fate]
		if !held {
			continue
		}
		r.Count(f.Path, f.Name, outcome)
		if r.Bytes += f.stamp.Size; r.Keep || r.DryRun {
			r.Kept++
		} else {
			safe = append(safe, source.Stored{Path: f.Path, Stamp: &f.stamp})
		}
	}
	if r.Stopped && len(r.Files) > 0 && !r.DryRun {
		r.Watcher.Alert("%s is never added to, so pack the inputs that are left under another name", r.Output)
	}
	if len(r.Refused) > 0 && !r.Stored() && !r.Stopped {
		return errors.New("every input was refused, so nothing was written")
	}
	return r.Delete(r.ctx, r.FS, safe, r.Inputs.InFlight)
}
