package edit

import (
	"context"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/collecth5/collect-h5/internal/job/parameters"
	"github.com/collecth5/collect-h5/internal/job/report"
	"github.com/collecth5/collect-h5/internal/params"
	"github.com/collecth5/collect-h5/internal/store/rewrite"
	"github.com/collecth5/collect-h5/internal/store/schema"
	"github.com/collecth5/collect-h5/internal/view"
)

// This file looks at the whole collection, so that a mistake shows before any file is changed.

// shownChanges is how many changes are listed before the rest are only counted.
const shownChanges = 20

// scope is which runs an edit is about.
type scope struct {
	runs, selected int
	parameters     map[string]bool // that the selected runs have
	// allListed means that --params alone has a row for each of them.
	allListed bool
}

func (e *editor) findScope(history []string) error {
	e.scope = scope{parameters: map[string]bool{}, allListed: e.namer.given != nil}
	var listed *params.Rules
	if e.scope.allListed {
		var err error
		if listed, err = e.revisers[0].next.Naming([]params.Batch{e.namer.given}).Rules(); err != nil {
			return report.Usagef("%w", err)
		}
	}
	if err := e.learnSweep(listed, parameters.ByHand(history)); err != nil {
		return err
	}
	for _, r := range e.revisers {
		if e.cfg.settles { // It changes no option, so its scope does not matter.
			break
		}
		err := r.file.Walk(func(entry *schema.Entry, _ error) error {
			e.scope.add(r, entry, listed)
			return context.Cause(e.job.Stop)
		})
		if err != nil {
			return err
		}
	}
	return nil
}

func (s *scope) add(r *reviser, e *schema.Entry, listed *params.Rules) {
	isRun := r.file.IsRun(e)
	if isRun {
		s.runs++
	}
	if !r.selects(e) {
		return
	}
	for _, p := range e.Params {
		s.parameters[r.file.TreeName(p.Name)] = true
	}
	if isRun {
		s.selected++
		s.allListed = s.allListed && listed.IsListed(parameters.PathOf(e), e.Header)
	}
}

// checkNames fails for a name that fits nothing, since a typing mistake must not
// look like success. After an earlier try of the same edit, it may have gone.
func (e *editor) checkNames() error {
	for _, r := range e.revisers {
		if history := r.file.History; len(history) > 0 && strings.HasSuffix(history[len(history)-1], ": "+e.cfg.describe()) {
			return nil
		}
	}
	if err := e.selection.Err(); err != nil || e.cfg.namesAnew() || e.scope.selected == 0 {
		return err
	}
	for _, name := range slices.Sorted(maps.Keys(e.revisers[0].orders.renaming)) {
		if !e.scope.parameters[name] {
			return &view.UnknownParameterError{Name: name}
		}
	}
	return nil
}

func counting(c report.Edit, e *schema.Entry) report.Edit {
	if e.Kind == schema.Numbers {
		c.Tables++
	} else {
		c.Others++
	}
	return c
}

// preview plans the change of each entry, and returns for each file how many of them change.
// It tells show about the first changes, or about all if the user wants details.
func (e *editor) preview(show func(format string, args ...any)) (map[*reviser]report.Edit, error) {
	changes := map[*reviser]report.Edit{}
	moved := map[string]bool{} // for each name, if runs can move: whether it is a new one
	total := 0
	for _, r := range e.revisers {
		err := r.file.Walk(func(entry *schema.Entry, unreadable error) error {
			name := entry.Name
			v, err := r.plan(entry, unreadable)
			if err != nil {
				return err
			}
			if len(r.old.GroupBy) > 0 && !r.remove {
				if wasMoved, isTaken := moved[entry.Name]; isTaken && (wasMoved || entry.Name != name) {
					return fmt.Errorf("%s: two tables would be named %s", r.file.Path, entry.Name)
				}
				moved[entry.Name] = entry.Name != name
			}
			if v.caution != "" {
				e.job.Warn(report.Message{Path: r.file.Path, Member: name, Reason: v.caution})
			}
			if v.action == rewrite.Keep {
				return context.Cause(e.job.Stop)
			}
			changes[r] = counting(changes[r], entry)
			total++
			if total <= shownChanges || e.job.Verbose {
				show("%s: %s", name, v.change)
			}
			return context.Cause(e.job.Stop)
		})
		if err != nil {
			return nil, err
		}
	}
	if total > shownChanges && !e.job.Verbose {
		show("and %d more (-v lists all)", total-shownChanges)
	}
	return changes, nil
}
