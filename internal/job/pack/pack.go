// Package pack moves files into a bundle, with the care that deleting them takes.
//
// A bundle is written once and never changed. A job that finds one in its place
// only compares the inputs with it, and so finishes what a killed job began.
package pack

import (
	"context"
	"errors"
	"fmt"
	"path/filepath"
	"slices"
	"syscall"
	"time"

	"github.com/collecth5/collect-h5/internal/commit"
	"github.com/collecth5/collect-h5/internal/flagname"
	"github.com/collecth5/collect-h5/internal/job"
	"github.com/collecth5/collect-h5/internal/job/report"
	"github.com/collecth5/collect-h5/internal/job/verdict"
	"github.com/collecth5/collect-h5/internal/source"
	"github.com/collecth5/collect-h5/internal/store"
	"github.com/collecth5/collect-h5/internal/sys/fsys"
	"github.com/collecth5/collect-h5/tarball"
)

// DefaultLevel is the effort of compressing, unless the user asks for another.
// On tables of numbers, gzip's levels 4 to 6 are slower and hardly better.
const DefaultLevel = 2

// Config describes a job. The name of the output says how it is compressed.
type Config struct {
	job.Settings
	MinAge time.Duration
	Level  int
}

func (c *Config) validate() error {
	if _, isBundle := source.CutBundleExt(c.Output); !isBundle || !tarball.CanWrite(c.Output) {
		return report.Usagef("a bundle's name ends in .tar.gz, .tgz, .tar.zst or .tar, and %q does not", c.Output)
	}
	if c.Level < 0 || c.Level > 9 {
		return report.Usagef("%v is from 0 to 9, not %d", flagname.Level, c.Level)
	}
	if err := c.Inputs.Filter.Validate(); err != nil {
		return report.Usagef("%w", err)
	}
	return nil
}

// state is what has become of an input.
type state int

const (
	unread state = iota
	packed
	repeated // it equals another input of its name
	present  // the bundle had it already
	refused
	young
	passedOver // its run may be going
	gone       // an earlier job packed and deleted it
	ours       // the bundle, or the list of inputs
)

// outcomes has the states of the inputs that the bundle holds.
var outcomes = map[state]store.Outcome{packed: store.Added, repeated: store.Repeated, present: store.Present}

// file is an input.
type file struct {
	source.Input
	stamp   source.Stamp
	state   state
	err     error // why it is refused
	length  int   // its lines if it is a small text, and otherwise its bytes
	verdict verdict.Verdict
}

func (f *file) refuse(err error) {
	f.state = refused
	f.err = fsys.Cause(err)
}

// mayPass reports whether err is a failure of the system, and not a fact about a file.
func mayPass(err error) bool {
	errno, isErrno := errors.AsType[syscall.Errno](err)
	lasting := []syscall.Errno{syscall.ENOENT, syscall.EACCES, syscall.EPERM, syscall.ELOOP, syscall.ENOTDIR, syscall.ENAMETOOLONG, syscall.ENXIO, syscall.EINVAL}
	return isErrno && !slices.Contains(lasting, errno)
}

// packer fills one bundle, or compares with it.
type packer struct {
	*job.Job
	minAge time.Duration
	level  int

	lock      *commit.Lock     // nil in a dry run
	own       map[fsys.ID]bool // files that are never inputs
	files     []file           // in natural order
	unmatched source.Unmatched
}

// Run packs the inputs and fills rep, whose Watcher must be set. If ctx ends it
// stops at once, with every file in its place or in the bundle.
func Run(ctx context.Context, cfg Config, rep *report.Report) error {
	if err := cfg.validate(); err != nil {
		return err
	}
	return job.Run(ctx, cfg.Settings, rep, func(j *job.Job) error {
		p := &packer{Job: j, minAge: cfg.MinAge, level: cfg.Level, own: map[fsys.ID]bool{}}
		return p.pack()
	})
}

func (p *packer) pack() (err error) {
	path := p.Output
	if !p.DryRun {
		waiting := func(holder string) { p.Watcher.Alert("waiting for %s, which is writing %s", holder, p.Output) }
		if p.lock, err = commit.Acquire(p.Stop, p.FS, p.Output, waiting); err != nil {
			return err
		}
		defer p.lock.Release()
		path = p.lock.Target()
	}
	old, err := commit.OpenOutput(p.FS, path)
	if err != nil {
		return err
	}
	if old != nil {
		defer old.Close() //nolint:errcheck // It is only read.
	}
	if err := p.find(path); err != nil {
		return err
	}

	var receipt commit.Receipt
	if old == nil {
		receipt, err = p.create()
	} else {
		receipt, err = p.compare(old)
	}
	if err != nil {
		return err
	}
	return p.Delete(receipt, p.count())
}

// find lists the inputs.
func (p *packer) find(bundle string) error {
	found, err := p.Search()
	if err != nil {
		return err
	}
	p.Left += len(p.Refused)
	p.unmatched = found.Unmatched
	for _, path := range []string{bundle, p.Inputs.FilesFrom} {
		if path == "" || path == "-" {
			continue
		}
		if info, err := p.FS.Stat(path); err == nil {
			p.own[info.ID] = true
		}
	}
	p.files = make([]file, 0, len(found.Inputs))
	for _, in := range found.Inputs {
		if !commit.Owns(bundle, filepath.Base(in.Path)) {
			p.files = append(p.files, file{Input: in})
		}
	}
	return nil
}

// review reports the inputs that stay out of the bundle. It comes before
// publishing, which --strict may forbid.
func (p *packer) review() error {
	// A bundle is never added to, so one that lacked such a file could not be finished.
	if i := slices.IndexFunc(p.files, func(f file) bool { return mayPass(f.err) }); i >= 0 {
		return fmt.Errorf("cannot read %s: %w; nothing was packed, so run the same command again, or %v that file", p.files[i].Path, p.files[i].err, flagname.Exclude)
	}
	p.ReportUnmatched(p.unmatched, "pack")
	for i := range p.files {
		f := &p.files[i]
		switch f.state {
		case passedOver:
			p.PassOver(f.Path, &f.stamp, f.verdict)
		case unread:
			p.Stopped = true
			p.Unread++
		case refused:
			p.Leave(f.Path, f.err.Error())
		case young:
			p.Young++
			p.Watcher.Detail("%s: passed over, as it was modified less than %v ago", f.Path, p.minAge)
		case gone:
			p.Gone++
		case ours:
			p.Watcher.Detail("%s: passed over, as it is one of this job's own files", f.Path)
		}
	}
	return p.CheckStrict()
}

// count adds the inputs that the published bundle holds to the report, and returns those that go.
func (p *packer) count() (going []job.Source) {
	for i := range p.files {
		f := &p.files[i]
		outcome, held := outcomes[f.state]
		if !held {
			continue
		}
		p.Count(f.Path, f.Name, outcome)
		p.Bytes += f.stamp.Size
		if f.verdict == verdict.Goes {
			going = append(going, job.Source{Path: f.Path, Stamp: &f.stamp, Needs: []commit.Key{keyOf(f.Name, f.content())}})
		} else {
			p.Kept++
		}
	}
	if p.Stopped && len(p.Files) > 0 && !p.DryRun {
		p.Watcher.Alert("%s is never added to, so pack the inputs that are left under another name", p.Output)
	}
	return going
}
