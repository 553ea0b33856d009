// Package merge joins collections, by the rules that collect has for files.
package merge

import (
	"cmp"
	"context"
	"errors"
	"io/fs"
	"slices"
	"time"

	"github.com/collecth5/collect-h5/internal/commit"
	"github.com/collecth5/collect-h5/internal/h5/codec"
	"github.com/collecth5/collect-h5/internal/job/report"
	"github.com/collecth5/collect-h5/internal/source"
	"github.com/collecth5/collect-h5/internal/store"
	"github.com/collecth5/collect-h5/internal/sys/fsys"
)

// Config describes a run. Most fields are the flags of the same names.
type Config struct {
	FS      fsys.FS
	Inputs  source.Query
	Output  string
	Creator string
	// Stop ends the copying after the current part; what was copied is still published.
	Stop context.Context

	Keep, DryRun, Strict, Replace bool
	Layout                        string
	Jobs                          int
}

type run struct {
	Config
	*report.Report
	ctx     context.Context
	w       *store.Writer
	options *store.Options // nil until the first part is open
	packer  store.Packer
	parts   []*part
	merged  []string // the parts that earlier runs took
	floats  bool     // some part stores its integers as float64
}

// part is an input whose tables have been copied.
type part struct {
	path     string
	info     fsys.Info // of the version that was read
	claims   []claim
	complete bool
}

type claim struct {
	ticket  store.Ticket
	outcome report.Outcome
}

// Run merges the inputs and fills rep, whose Watcher must be set. If ctx ends it stops at once.
func Run(ctx context.Context, cfg Config, rep *report.Report) error {
	if cfg.Layout != "" && cfg.Layout != store.Tree && cfg.Layout != store.Stack {
		return report.Usagef("--layout is tree or stack, not %q", cfg.Layout)
	}
	r := &run{Config: cfg, Report: rep, ctx: ctx}
	var err error
	r.w, err = store.OpenWriter(cfg.Stop, store.Config{
		FS: cfg.FS, Path: cfg.Output, DryRun: cfg.DryRun, Replace: cfg.Replace,
		Level: codec.DefaultLevel, Jobs: cfg.Jobs, Creator: cfg.Creator, Watcher: rep.Watcher,
	})
	if err != nil {
		return err
	}
	r.packer.Level, r.packer.Scratch = codec.DefaultLevel, r.w.Scratch
	err = r.merge()
	// The output's lock goes before any part's is taken, so two merges cannot wait for each other.
	r.w.Close()
	if err != nil {
		return err
	}
	for _, p := range r.parts {
		r.finish(p)
	}
	r.clearLocks()
	if len(r.Refused) > 0 && !r.Stored() && !r.Stopped {
		return errors.New("every input was refused, so nothing was written")
	}
	return context.Cause(ctx)
}

func (r *run) merge() error {
	if r.options = r.w.Recorded(); r.w.Exists() {
		if layout := (store.Root{Options: r.options}).Layout(); cmp.Or(r.Layout, layout) != layout {
			return report.Usagef("%s has the %s layout, so --layout %s cannot add to it", r.Output, layout, r.Layout)
		} else if r.Layout = layout; r.options != nil {
			_ = r.w.Configure(*r.options, nil) // only attributes can fail
		}
	}
	r.merged = slices.Clone(r.w.Merged())
	inputs, err := r.find()
	if err == nil {
		err = r.w.Scan(r.Stop, 0, func(*store.Entry) {})
	}
	if err != nil {
		return err
	}
	r.floats = r.options == nil && r.anyFloats(inputs)
	r.Watcher.Phase("copying", len(inputs))
	for i := range inputs {
		if r.Stop.Err() != nil {
			r.Stopped, r.Unread = true, len(inputs)-i
			break
		}
		if err := r.copyPart(inputs[i:]); err != nil {
			return err
		}
		r.Watcher.Advance(1, 0)
	}
	for _, p := range r.parts {
		if err := r.carry(p); err != nil {
			return err
		}
	}
	r.warnOfOddShapes()
	errStrict, until := errors.New("--strict allows no refusal, warning or signal; nothing was published or deleted"), r.ctx
	if r.Strict {
		if until = r.Stop; len(r.Refused)+len(r.Warnings) > 0 || r.Stopped {
			return errStrict
		}
	}
	if r.Files, err = r.w.Commit(until, "merged"); r.Strict && errors.Is(err, context.Canceled) {
		return errStrict
	} else if err != nil {
		return err
	}
	for _, p := range r.parts {
		collected := r.Collected
		for _, c := range p.claims {
			if name, _ := r.w.Describe(c.ticket); r.w.Holds(c.ticket) {
				r.Count(p.path, name, c.outcome)
				if reason := r.w.Objection(c.ticket); reason != "" && !r.Keep {
					r.leave(p, report.Message{Path: p.path, Member: name, Reason: reason})
				}
			} else {
				r.leave(p, report.Message{Path: p.path, Member: name, Reason: "it was salvaged, and another part has a good copy; delete this part if that will do"})
			}
		}
		if r.Collected > collected {
			r.Bytes += p.info.Size
		}
	}
	if !r.w.Exists() && len(r.Files) == 0 { // nothing holds even their history
		for _, p := range r.parts {
			if p.complete {
				r.leave(p, report.Message{Path: p.path, Reason: "it holds no table"})
			}
		}
	}
	return nil
}

func (r *run) find() ([]source.Input, error) {
	inputs, problems, err := source.Find(r.Stop, r.FS, r.Inputs)
	for _, p := range problems {
		if p.Empty && r.w.Exists() {
			r.Watcher.Note("%s: nothing left to merge: %s", p.Path, p.Reason)
		} else {
			r.Refuse(report.Message{Path: p.Path, Reason: p.Reason})
		}
	}
	return inputs, err
}

func (r *run) wasMerged(path string) bool {
	return slices.Contains(r.merged, store.PathFrom(r.Output, path))
}

// warnOfOddShapes tells what a shard could not, if it had too few tables.
func (r *run) warnOfOddShapes() {
	usual, count, total := store.Usual(r.w.Shapes())
	for _, p := range r.parts {
		for _, c := range p.claims {
			if name, shape := r.w.Describe(c.ticket); 2*count > total && r.w.IsNew(c.ticket) && shape.Rows > 0 && shape != usual {
				r.Warn(report.Message{Path: p.path, Member: name, Reason: store.OddShape(shape, usual, count, total)})
			}
		}
	}
}

func (r *run) leave(p *part, m report.Message) {
	p.complete = false
	r.Refuse(m)
}

// finish deletes a part that is wholly in the published output.
func (r *run) finish(p *part) {
	switch {
	case r.ctx.Err() != nil:
	case !p.complete:
		r.Left++
	case r.Keep || r.DryRun:
		r.Kept++
	case r.Stopped && r.Replace: // by a part that was not reached
		r.Left++
		r.Refuse(report.Message{Path: p.path, Reason: store.MayBeReplaced})
	default:
		if err := r.delete(p); err == nil {
			r.Deleted++
		} else if !errors.Is(err, fs.ErrNotExist) {
			r.Left++
			r.Refuse(report.Message{Path: p.path, Reason: "merged, but not deleted: " + fsys.Cause(err).Error()})
		}
	}
}

// delete takes the part's lock, or a collector could add to it between the check and the removal.
func (r *run) delete(p *part) error {
	lock, err := commit.Acquire(r.Stop, r.FS, p.path, func(holder string) {
		r.Watcher.Note("%s is being written by %s; waiting for it", p.path, holder)
	})
	if err != nil {
		return err
	}
	defer lock.Release()
	now, err := commit.Open(r.FS, p.path)
	if now == nil {
		return cmp.Or(err, fs.ErrNotExist)
	}
	defer now.Close() //nolint:errcheck // only read
	if !now.Info.Same(p.info) {
		return errChanged
	}
	if err := lock.Check(); err != nil {
		return err
	}
	return r.FS.Remove(p.path)
}

// clearLocks removes the locks of parts that a killed run had just deleted.
func (r *run) clearLocks() {
	var globs []string
	for _, arg := range r.Inputs.Args {
		globs = append(globs, commit.LockPath(arg))
	}
	locks, _, _ := source.Find(r.Stop, r.FS, source.Query{Args: globs})
	for _, in := range locks {
		path := commit.LockTarget(in.Path)
		if _, err := r.FS.Stat(in.Path); err != nil || r.DryRun || !r.wasMerged(path) {
			continue
		}
		patience, cancel := context.WithTimeout(r.Stop, 5*time.Second)
		if lock, err := commit.Acquire(patience, r.FS, path, nil); err == nil {
			lock.Release()
		}
		cancel()
	}
}

var errChanged = errors.New("it changed after it was read; run again")
