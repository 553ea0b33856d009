package selection

import (
	"github.com/collecth5/collect-h5/internal/params"
	"github.com/collecth5/collect-h5/internal/store"
)

// Walk is [store.Reader.Walk] over the selected entries. One that another
// program stored gets the parameters that its name gives.
func (s *Selection) Walk(r *store.Reader, visit func(*store.Entry, error) error) error {
	var pattern string
	if r.Options != nil {
		pattern = r.Options.Pattern
	}
	rules, err := params.NewRules(pattern, nil)
	if err != nil {
		return err
	}
	filter := store.Filter{Name: s.Name}
	if len(s.conditions) > 0 {
		filter.Attrs = func(name string, get func(string) any) bool { return s.mayHold(name, get, rules) }
	}
	return r.Walk(filter, func(e *store.Entry, err error) error {
		if err != nil {
			return visit(e, err)
		}
		if e.Source == nil {
			e.Params = rules.Complete(e.Name, e.Params)
		}
		if !s.Params(e.Params) {
			return nil
		}
		return visit(e, nil)
	})
}

// mayHold rules out a run after reading as few attributes as possible.
func (s *Selection) mayHold(name string, get func(string) any, rules *params.Rules) bool {
	ok := true
	for i := range s.conditions {
		c := &s.conditions[i]
		if !ok && c.seen {
			continue
		}
		var v any
		for _, key := range params.StoredNames(c.key) {
			if v == nil {
				v = get(key)
			}
		}
		if v == nil && get("source_info") == nil { // another program stored it
			v = params.Lookup(rules.Complete(name, nil), c.key)
		}
		ok = c.holds(v) && ok
	}
	return ok
}
