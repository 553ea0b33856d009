package collect

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"path/filepath"
	"slices"
	"syscall"

	"github.com/zeebo/xxh3"

	"github.com/collecth5/collect-h5/internal/job/report"
	"github.com/collecth5/collect-h5/internal/params"
	"github.com/collecth5/collect-h5/internal/source"
	"github.com/collecth5/collect-h5/internal/store"
	"github.com/collecth5/collect-h5/internal/sys/fsys"
	"github.com/collecth5/collect-h5/internal/sys/parallel"
	"github.com/collecth5/collect-h5/internal/value/element"
)

// run is the state of one call of Run. Readers use only what is fixed before they start.
type run struct {
	Config
	*report.Report
	ctx context.Context
	w   *store.Writer

	options store.Options
	lists   []string // the parameter lists
	rules   *params.Rules
	plan    plan
	first   sample

	inputs     []source.Input
	spool      string // holds standard input
	emptySpool bool
	own        map[fsys.ID]bool // files that are never inputs
	known      nameSet          // of the sources that earlier runs stored
	tally      *params.Tally    // nil if nobody asks for missing runs

	ledger
}

// Run collects the inputs and fills rep, whose Watcher must be set. If ctx ends
// it stops at once, with every table in its source or in the output.
func Run(ctx context.Context, cfg Config, rep *report.Report) error {
	if err := cfg.validate(); err != nil {
		return err
	}
	stop, cancel := parallel.Either(ctx, cmp.Or(cfg.Stop, ctx))
	defer cancel()
	cfg.Stop = stop

	r := &run{Config: cfg, Report: rep, ctx: ctx}
	err := r.collect()
	if r.w != nil {
		r.w.Close()
	}
	r.leaveSpool()
	switch {
	case ctx.Err() != nil:
		return context.Cause(ctx)
	case r.Stopped && r.Strict:
		return errors.New("stopped by a signal, so under --strict nothing was published")
	case err != nil && stop.Err() != nil && (errors.Is(err, context.Canceled) || errors.Is(err, errStopped)):
		r.Stopped = true
		return nil
	case errors.Is(err, syscall.ENOSPC) || errors.Is(err, syscall.EDQUOT) || errors.Is(err, syscall.EFBIG):
		return fmt.Errorf("%w; --part-size (such as 500M) writes smaller files, and frees the sources of each before the next", err)
	}
	return err
}

func (r *run) collect() (err error) {
	if r.Inputs.Args, r.spool, err = r.takeStdin(r.Inputs.Args); err != nil {
		return err
	}
	r.w, err = store.OpenWriter(r.Stop, store.Config{
		FS: r.FS, Path: r.Output, Parts: r.PartSize > 0, WithParts: true, DryRun: r.DryRun, Replace: r.Replace,
		Level: r.Level, Jobs: r.Jobs, Creator: r.Creator, Watcher: r.Watcher,
	})
	if err != nil {
		return err
	}
	for _, step := range []func() error{r.settleOptions, r.loadRules, r.find, r.prepare, r.readAll} {
		if err := step(); err != nil {
			return err
		}
	}
	if err := r.settle(true); err != nil {
		return err
	}
	if len(r.Refused) > 0 && !r.Stored() && !r.Stopped {
		return errors.New("every input was refused, so nothing was written")
	}
	return nil
}

func (r *run) takeStdin(args []string) (rest []string, spool string, err error) {
	rest = slices.DeleteFunc(slices.Clone(args), func(arg string) bool { return arg == "-" })
	switch {
	case len(rest) == len(args):
		return args, "", nil
	case r.Inputs.FilesFrom == "-":
		return nil, "", report.Usagef("standard input cannot be both a table and the list for --files-from")
	}
	spool, err = r.spoolStdin()
	return rest, spool, err
}

// leaveSpool tells where standard input is, unless it has been stored.
func (r *run) leaveSpool() {
	if r.spool == "" {
		return
	}
	if r.DryRun || r.emptySpool {
		_ = r.FS.Remove(r.spool)
	} else if _, err := r.FS.Stat(r.spool); err == nil {
		r.Watcher.Alert("standard input is saved in %s; to go on, name that file as INPUT instead of -", r.spool)
	}
}

// find lists the inputs. It runs under the lock, so that a run which had to
// wait does not see what the other has deleted.
func (r *run) find() error {
	inputs, problems, err := source.Find(r.Stop, r.FS, r.Inputs)
	if err != nil {
		return err
	}
	for _, p := range problems {
		if p.Empty && (r.w.Exists() || r.Shard.Of > 0) {
			r.Watcher.Note("%s: nothing left to collect: %s", p.Path, p.Reason)
		} else {
			r.Refuse(report.Message{Path: p.Path, Reason: p.Reason})
		}
	}

	r.own = map[fsys.ID]bool{}
	for _, path := range append([]string{r.Output, r.Inputs.FilesFrom, r.MissingOut}, r.lists...) {
		if path == "" || path == "-" {
			continue
		}
		if info, err := r.FS.Stat(path); err == nil {
			r.own[info.ID] = true
		} else if slices.Contains(r.lists, path) {
			return fmt.Errorf("cannot read the parameter list %s: %w", path, fsys.Cause(err))
		}
	}
	r.inputs = slices.DeleteFunc(inputs, func(in source.Input) bool {
		base := filepath.Base(in.Path)
		return !r.Shard.has(r.plainName(in.Name)) || r.w.Owns(base) && r.besideOutput(in.Path) || r.spool != "" && base == filepath.Base(r.spool)
	})
	return nil
}

func (r *run) besideOutput(path string) bool {
	a, errA := r.FS.Stat(fsys.Dir(path))
	b, errB := r.FS.Stat(fsys.Dir(r.Output))
	return errA == nil && errB == nil && a.ID == b.ID
}

// prepare learns what is stored, and decides how to store the rest.
func (r *run) prepare() error {
	var stored sample
	r.known = nameSet{}
	err := r.w.Scan(r.Stop, len(r.inputs), func(e *store.Entry) {
		if !e.IsRun() {
			return
		}
		r.known.add(cmp.Or(e.Bundle, source.Clean(e.Filename)))
		if e.Kind != store.Numbers {
			return
		}
		if stored.tables < store.FirstTables {
			stored.add(0, store.Shape{}, e.Type.Class == element.Int || e.Type.Class == element.Uint)
		}
		if r.tally != nil {
			r.tally.Add(source.Clean(e.Filename), e.Params)
		}
	})
	if err != nil {
		return err
	}
	if r.spool != "" {
		r.inputs = append(r.inputs, source.Input{Path: r.spool, Name: r.stdinName()})
	}
	r.makePlan(&stored)
	if err := r.w.Configure(r.options, r.Attrs); err != nil {
		return report.Usagef("%w", err)
	}
	return nil
}

func (r *run) readAll() error {
	r.records, r.claims = make([]record, 0, len(r.inputs)), make([]claim, 0, len(r.inputs))
	r.Watcher.Phase("reading", len(r.inputs))
	readers := &reader{run: r}
	err := stream(r.Stop, len(r.inputs), readers.limits(), readers.read, r.consume)
	if errors.Is(err, errStopped) {
		r.Stopped, r.Unread, err = true, len(r.inputs)-r.finished, nil
	}
	return cmp.Or(context.Cause(r.ctx), err)
}

func (r *run) scratch() (fsys.File, error) { return r.w.Scratch() }

// nameSet holds names by their hashes, since there may be millions. It decides
// only whether an absent file is worth a complaint.
type nameSet map[uint64]struct{}

func (s nameSet) add(name string) { s[xxh3.HashString(name)] = struct{}{} }

func (s nameSet) has(name string) bool {
	_, has := s[xxh3.HashString(name)]
	return has
}
