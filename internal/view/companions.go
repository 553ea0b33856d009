package view

import (
	"context"

	"github.com/collecth5/collect-h5/internal/store/schema"
	"github.com/collecth5/collect-h5/internal/sweep"
	"github.com/collecth5/collect-h5/internal/value/attr"
)

// Companions returns the selection of the other files of the runs that s selects, with
// those that they share. A condition may be about a table's header, of which the log
// beside it knows nothing. So these are the files that contradict no condition, but lack
// the parameter of some. It returns nil if there are none.
func (c *Collection) Companions(ctx context.Context, s *Selection) (*Selection, error) {
	if !s.hasConditions() {
		return nil, nil
	}
	var selected []string
	var candidates []candidate
	runs, err := c.findRuns(ctx, func(e *schema.Entry) {
		switch met := s.countMet(e); {
		case met == len(s.conditions) && !e.IsFolder():
			selected = append(selected, SourcePath(e))
		case met >= 0 && met < len(s.conditions):
			candidates = append(candidates, candidate{e.Name, SourcePath(e), e.IsFolder(), met > 0})
		}
	})
	if err != nil || len(selected) == 0 || len(candidates) == 0 {
		return nil, err
	}
	names := companionsAmong(candidates, selected, runs.find())
	if len(names) == 0 {
		return nil, nil
	}
	return &Selection{names: s.names, conditions: s.conditions, companionsIn: names}, nil
}

// countMet returns how many conditions an entry meets, or -1 if it contradicts one.
func (s *Selection) countMet(e *schema.Entry) (met int) {
	for _, c := range s.conditions {
		value := c.valueIn(e)
		if value != nil && !c.holds(value) {
			return -1
		}
		if value != nil {
			met++
		}
	}
	return met
}

// A candidate is an entry that goes with the selected ones if it is of their runs.
type candidate struct {
	name, path string
	isFolder   bool
	meetsSome  bool
}

// nameSet has names of entries.
type nameSet map[string]bool

func (n nameSet) has(name string) bool { return n[name] }

// companionsAmong returns the candidates that are part of the runs of the selected paths, or lie right above them.
func companionsAmong(candidates []candidate, selected []string, runs *sweep.Sweep) nameSet {
	wanted := map[*sweep.Set]bool{}
	for _, path := range selected {
		for set := runs.Of(path); set != nil && !wanted[set]; set = set.Above {
			wanted[set] = true
		}
	}
	// Shared files of one kind, such as the scheduler's logs, are each for some other run.
	likes := map[[2]string]int{}
	likeOf := func(c candidate) [2]string { return [2]string{sweep.FolderOf(c.path), sweep.Kind(c.path)} }
	for i, c := range candidates {
		if isNewFile := i == 0 || c.path != candidates[i-1].path; isNewFile && !c.isFolder {
			likes[likeOf(c)]++
		}
	}

	names := nameSet{}
	for _, c := range candidates {
		set := runs.Of(c.path)
		if c.isFolder {
			set = runs.OfFolder(c.path)
		}
		switch {
		case !wanted[set]:
		case set.IsRun, c.isFolder && c.path == set.Name:
			names[c.name] = true
		case !c.isFolder && set.IsAbove(c.path) && (c.meetsSome || likes[likeOf(c)] == 1):
			names[c.name] = true
		}
	}
	return names
}

// isCompanion reports whether e is among those that [Collection.Companions] has found.
func (s *Selection) isCompanion(e *schema.Entry) bool { return s.companionsIn.has(e.Name) }

// valueIn returns what the condition is about for an entry, or nil.
func (c *condition) valueIn(e *schema.Entry) any {
	if value := c.lookup(func(name string) any { return attr.Get(e.Params, name) }); value != nil {
		return value
	}
	return extent(e, c.key)
}
