package edit

import (
	"context"
	"slices"

	"github.com/collecth5/collect-h5/internal/job/parameters"
	"github.com/collecth5/collect-h5/internal/job/report"
	"github.com/collecth5/collect-h5/internal/params"
	"github.com/collecth5/collect-h5/internal/store/schema"
)

// learnSweep shows all stored paths and configurations to the rules that are to name runs anew, listed among them.
func (e *editor) learnSweep(listed *params.Rules, hand params.ByHand) error {
	if !e.cfg.namesAnew() {
		return e.learnForeignNames()
	}
	var rules []*params.Rules
	var globs params.ConfigGlobs
	for _, r := range e.revisers {
		r.byHand, r.settles = hand, e.cfg.settles
		r.anew = e.cfg.Reread || len(e.cfg.Configs) > 0
		globs = globs.With(r.next.Config)
		if !slices.Contains(rules, r.after) {
			rules = append(rules, r.before, r.after)
		}
	}
	if listed != nil {
		rules = append(rules, listed)
	}

	configs := parameters.NewConfigs(e.job, globs)
	configs.StoredWins = true
	var paths []string
	folders := parameters.Folders{"": true}
	for _, r := range e.revisers {
		err := r.file.Walk(func(entry *schema.Entry, unreadable error) error {
			if unreadable != nil {
				return nil
			}
			s, _ := parameters.StoredOf(entry)
			for _, each := range rules {
				each.Learn(s.Path)
				each.LearnTypes(s.Params)
			}
			paths = append(paths, s.Path)
			where := report.Message{}
			if r.anew {
				where = report.Message{Path: r.file.Path, Member: entry.Name}
				folders.Add(s.Path)
			}
			configs.AddStored(s.Path, entry, where)
			return context.Cause(e.job.Stop)
		})
		if err != nil {
			return err
		}
	}

	if len(e.cfg.Configs) > 0 || e.cfg.Reread && len(globs) > 0 { // They may have been left in place.
		if err := configs.Search(folders); err != nil {
			return err
		}
		configs.WarnOfUnused(e.cfg.Configs)
	}
	_, err := configs.Load(slices.Values(paths), rules...)
	return err
}

// learnForeignNames is all that it takes to select among the datasets that another program stored.
func (e *editor) learnForeignNames() error {
	for _, r := range e.revisers {
		reader, err := r.file.Reader()
		if err != nil {
			return err
		}
		reader.TeachNames(r.before)
	}
	return nil
}
