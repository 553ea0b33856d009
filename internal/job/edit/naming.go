package edit

import (
	"cmp"
	"fmt"
	"maps"
	"slices"

	"github.com/collecth5/collect-h5/internal/flagname"
	"github.com/collecth5/collect-h5/internal/job"
	"github.com/collecth5/collect-h5/internal/job/report"
	"github.com/collecth5/collect-h5/internal/params"
	"github.com/collecth5/collect-h5/internal/store"
	"github.com/collecth5/collect-h5/internal/store/schema"
)

// namer works out the rules and options before and after an edit. Each file goes
// by its own options, since a job that was killed may have edited only some.
type namer struct {
	cfg    *Config
	stored []params.Batch
	given  params.Batch // by --params

	known map[string]namings // by the options; thousands of parts have the same
}

// namings is what the edit makes of one set of options.
type namings struct {
	before, after *params.Rules
	options       schema.Options
	lists         []params.Batch // that after goes by
}

func newNamer(cfg *Config, collection *store.Collection) (*namer, error) {
	n := &namer{cfg: cfg, known: map[string]namings{}}
	var err error
	if n.given, err = params.ReadLists(params.ExpandLists(cfg.Params)); err != nil {
		return nil, report.Usagef("%w", err)
	}
	if n.stored, err = collection.Lists(); err != nil && n.given == nil && cfg.namesAnew() {
		return nil, err
	}
	return n, nil
}

func (n *namer) namingsFor(old schema.Options) (found namings, err error) {
	key := fmt.Sprint(old)
	found, isKnown := n.known[key]
	if isKnown {
		return found, nil
	}
	if n.cfg.namesAnew() {
		found, err = n.nameAnew(old)
	} else {
		found.options = old
		found.before, err = params.NewRules(old.Pattern, nil)
	}
	n.known[key] = found
	return found, err
}

func (n *namer) nameAnew(old schema.Options) (next namings, err error) {
	lists := n.stored
	if len(old.Params) > 0 {
		current, _ := job.RecordedList(n.cfg.Output, old, lists, false) // Without it, what it gave counts as the user's.
		if current != nil {
			lists = params.Join(lists, current)
		} else if n.given == nil {
			return next, report.Usagef("%s was made with %s, which it does not store and which cannot be read; name the list with %v",
				n.cfg.Output, old.Params[0], flagname.Params)
		}
	}
	before := old.Naming(lists)
	if len(lists) == 0 {
		before.Columns = nil
	}
	if next.before, err = before.Rules(); err != nil {
		return next, err
	}

	next.options = n.optionsAfter(old)
	next.lists = lists
	if n.given != nil {
		// The same files again are a correction.
		if last := len(lists) - 1; last >= 0 && slices.Equal(lists[last].Paths(), schema.PathsBeside(n.cfg.Output, next.options.Params)) {
			lists = lists[:last]
		}
		next.lists = params.Join(lists, n.given)
	}
	if next.after, err = next.options.Naming(next.lists).Rules(); err != nil {
		return next, report.Usagef("%w", err)
	}
	return next, nil
}

// optionsAfter puts --pattern, --params and --param-names in the places of the recorded ones.
func (n *namer) optionsAfter(o schema.Options) schema.Options {
	o.Pattern = cmp.Or(n.cfg.Pattern, o.Pattern)
	o.Config = o.Config.With(n.cfg.Configs)
	if len(n.cfg.ParamNames) > 0 {
		o.ParamNames = n.cfg.ParamNames
	}
	if n.given != nil {
		o.Params = nil
		for _, path := range n.given.Paths() {
			o.Params = append(o.Params, schema.PathFrom(n.cfg.Output, path))
		}
	}
	// A name that the user has just typed is meant as it stands.
	pattern, _ := params.NewRules(n.cfg.Pattern, nil) // It has been validated.
	o.Renamed = maps.Clone(o.Renamed)
	for _, name := range append(pattern.Fields(), n.cfg.ParamNames...) {
		delete(o.Renamed, name)
	}
	return o
}

// withRenaming returns options under which later runs get the new names.
func withRenaming(o schema.Options, renaming params.Renaming) schema.Options {
	o.Renamed = o.Renamed.Then(renaming)
	o.GroupBy = slices.Clone(o.GroupBy)
	for i, key := range o.GroupBy {
		name, _ := params.ParseName(key) // Collecting has accepted it.
		o.GroupBy[i] = cmp.Or(renaming[name], key)
	}
	return o
}
