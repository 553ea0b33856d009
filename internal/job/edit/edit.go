// Package edit mends a collection: it changes the parameters of runs, or
// removes runs. Each file that this concerns is written anew, verified and
// published, one after another, so that running the job again finishes it.
package edit

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"path/filepath"
	"slices"

	"github.com/dustin/go-humanize/english"

	"github.com/collecth5/collect-h5/internal/flagname"
	"github.com/collecth5/collect-h5/internal/job"
	"github.com/collecth5/collect-h5/internal/job/report"
	"github.com/collecth5/collect-h5/internal/params"
	"github.com/collecth5/collect-h5/internal/store"
	"github.com/collecth5/collect-h5/internal/store/rewrite"
	"github.com/collecth5/collect-h5/internal/sys/fsys"
	"github.com/collecth5/collect-h5/internal/view"
)

// editor is one job.
type editor struct {
	job       *job.Job
	cfg       *Config
	selection *view.Selection
	namer     *namer
	revisers  []*reviser // one for each file
	scope     scope
	// lists, if set, are those that the collection is to store from now on.
	lists []params.Batch
}

// A step is a file to be written anew.
type step struct {
	file     store.File
	revision store.Revision
	changes  report.Edit
}

// Run edits the collection and fills rep, whose Watcher must be set. If ctx ends it stops at once.
func Run(ctx context.Context, cfg Config, rep *report.Report) error {
	rep.Edit = &report.Edit{Removes: cfg.Removes}
	if err := cfg.Validate(); err != nil {
		return report.Usagef("%w", err)
	}
	selection, err := view.Select(cfg.Names, cfg.Where)
	if err != nil {
		return report.Usagef("%v %w", flagname.Where, err)
	}
	return job.Run(ctx, cfg.Settings, rep, func(j *job.Job) error {
		storeConfig := j.StoreConfig()
		storeConfig.Thorough = cfg.Thorough
		collection, err := store.Lock(j.Stop, storeConfig)
		if err != nil {
			return err
		}
		defer collection.Close()
		if !collection.Exists() {
			return fmt.Errorf("cannot read %s: no such file or directory", j.Output)
		}
		e := &editor{job: j, cfg: &cfg, selection: selection}
		steps, err := e.plan(collection)
		if err != nil {
			return err
		}
		return e.carryOut(steps)
	})
}

// plan returns the files to write anew, in order.
func (e *editor) plan(collection *store.Collection) (steps []step, err error) {
	if e.namer, err = newNamer(e.cfg, collection); err != nil {
		return nil, err
	}
	for _, file := range collection.Files() {
		if err := e.addReviser(file); err != nil {
			return nil, err
		}
	}
	if err := e.findScope(collection.History()); err != nil {
		return nil, err
	}
	if err := e.checkNames(); err != nil {
		return nil, err
	}
	e.decideRecord()

	show := e.job.Watcher.Detail
	if e.job.DryRun || e.cfg.Confirm != nil {
		show = e.job.Watcher.Alert
	}
	changes, err := e.preview(show)
	if err != nil {
		return nil, err
	}
	return e.stepsFor(changes), nil
}

func (e *editor) addReviser(file store.File) (err error) {
	r := &reviser{file: file, selection: e.selection, remove: e.cfg.Removes}
	r.old = file.OptionsOrDefault()
	if r.orders, err = e.cfg.orders(file.Root); err != nil {
		return report.Usagef("%w", err)
	}
	namings, err := e.namer.namingsFor(r.old)
	if err != nil {
		return err
	}
	r.before, r.after = namings.before, namings.after
	lasting := maps.Clone(r.orders.renaming)
	if e.cfg.selects() { // Later runs may not be meant, even if all that are there now are selected.
		maps.DeleteFunc(lasting, func(_, next string) bool { return next == "" })
	}
	r.next = withRenaming(namings.options, lasting)
	if e.lists == nil {
		e.lists = namings.lists
	}
	e.revisers = append(e.revisers, r)
	return nil
}

// decideRecord lets later runs follow the edit only if it is about all runs.
func (e *editor) decideRecord() {
	if e.scope.allListed { // Then the earlier lists were mistakes, or are repeated.
		e.lists = []params.Batch{e.namer.given}
	}
	if e.namer.given == nil || e.scope.selected < e.scope.runs {
		e.lists = nil
	}
	if e.scope.selected == e.scope.runs && !e.cfg.Removes {
		return
	}
	for _, r := range e.revisers {
		r.next = r.old
	}
	if e.scope.selected > 0 && (e.cfg.namesAnew() || len(e.cfg.Renames) > 0) {
		e.job.Watcher.Note("Not all runs are selected, so those that are added later will be named as before.")
	}
}

// stepsFor puts the files with parameter lists last. Until then, another try still knows what the old lists gave.
func (e *editor) stepsFor(changes map[*reviser]report.Edit) (steps []step) {
	listsChange := e.lists != nil && !slices.EqualFunc(e.lists, e.namer.stored, func(a, b params.Batch) bool { return a.Covers(b) && b.Covers(a) })
	audience := e.job.Audience.And(fsys.AudienceOfAll(e.cfg.FS, e.namer.given.Paths()...))
	var last []step
	for i, r := range e.revisers {
		s := step{file: r.file, changes: changes[r]}
		s.revision = store.Revision{Revision: rewrite.Revision{Revise: r.revise, Renamed: params.Renaming{}}, Options: &r.next}
		s.revision.Audience = audience
		s.revision.Attrs = r.file.ChangedAttrs(e.cfg.Attrs)
		s.revision.History = fmt.Sprintf("edited %d in %s: %s", s.changes.Total(), filepath.Base(r.file.Path), e.cfg.describe())
		for old, next := range r.orders.renaming {
			s.revision.Renamed[params.CubeName(old)] = params.CubeName(next)
		}
		optionsChange := fmt.Sprint(r.next) != fmt.Sprint(r.old)
		mustTakeLists := last == nil && i == len(e.revisers)-1
		switch {
		case e.lists != nil && (listsChange || optionsChange) && (r.file.HasLists() || mustTakeLists):
			s.revision.Lists = new([]params.Batch)
			last = append(last, s)
		case s.changes.Total() > 0 || optionsChange || len(s.revision.Attrs) > 0:
			steps = append(steps, s)
		}
	}
	if last != nil {
		last[len(last)-1].revision.Lists = &e.lists
	}
	return append(steps, last...)
}

var errDeclined = errors.New("nothing was removed")

func (e *editor) carryOut(steps []step) error {
	j := e.job
	total := 0
	for _, s := range steps {
		total += s.changes.Total()
		if len(steps) == 1 || j.DryRun {
			continue
		}
		if err := s.file.Rehearse(j.Stop, s.revision); err != nil {
			return explain(err)
		}
	}
	if e.cfg.Confirm != nil && total > 0 {
		question := fmt.Sprintf("Remove %s from %s for good?", english.PluralWord(total, "this", "these"), j.Output)
		if !e.cfg.Confirm(question) {
			return cmp.Or(context.Cause(j.Stop), errDeclined)
		}
	}

	for _, s := range steps {
		written, err := s.file.Rebuild(j.Stop, s.revision)
		if err != nil {
			return explain(err)
		}
		j.Files = append(j.Files, report.File(written))
		j.Edit.Tables += s.changes.Tables
		j.Edit.Others += s.changes.Others
		j.Edit.RootAttrs = j.Edit.RootAttrs || len(s.revision.Attrs) > 0
	}
	return nil
}

func explain(err error) error {
	if _, is := errors.AsType[*rewrite.CannotKeepError](err); is {
		return fmt.Errorf("%w; so it is left as it was (h5py can move that out of the way)", err)
	}
	return err
}
