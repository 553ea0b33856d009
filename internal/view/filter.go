package view

import (
	"slices"

	"github.com/collecth5/collect-h5/internal/h5"
	"github.com/collecth5/collect-h5/internal/params"
	"github.com/collecth5/collect-h5/internal/store/read"
	"github.com/collecth5/collect-h5/internal/store/schema"
)

// walk is [read.Reader.Walk] over the selected entries. One that another program
// stored gets the parameters that its name gives.
func (s *Selection) walk(r *read.Reader, visit func(*schema.Entry, error) error) error {
	rules, err := params.NewRules(optionsOf(r).Pattern, nil)
	if err != nil {
		return err
	}
	r.TeachNames(rules)
	var filter read.Filter
	if len(s.names) > 0 {
		filter.Name = s.takesName
	}
	if s.companionsIn != nil {
		filter.Name = func(name string) bool { return s.companionsIn.has(name) && s.takesName(name) }
	}
	if len(s.conditions) > 0 {
		filter.Attrs = func(_ string, get func(string) any) bool { return s.mayMeetConditions(get) }
	}
	return r.Walk(filter, func(e *schema.Entry, err error) error {
		if err != nil {
			return visit(e, err)
		}
		if e.Source == nil {
			e.Params = rules.Complete(e.Name, e.Params)
		}
		if key := s.lostKey(e); key != "" {
			return visit(e, r.Fail(e.Name, h5.Damagef("its %s is lost, so it cannot be told whether it is selected", key)))
		}
		if !s.meetsConditions(e) {
			return nil
		}
		return visit(e, nil)
	})
}

// lostKey returns a parameter that a condition asks for and that damage may have taken from e, or "".
func (s *Selection) lostKey(e *schema.Entry) string {
	if !slices.ContainsFunc(e.Lost(), func(name string) bool { return !schema.IsOwnText(name) }) {
		return ""
	}
	for _, c := range s.conditions {
		if c.valueIn(e) == nil {
			c.seen.Store(true)
			return c.key
		}
	}
	return ""
}

// meetsConditions tries them all, so that each learns whether its parameter exists.
func (s *Selection) meetsConditions(e *schema.Entry) bool {
	if s.companionsIn != nil {
		return s.isCompanion(e)
	}
	meets := true
	for _, c := range s.conditions {
		if !c.holds(c.valueIn(e)) {
			meets = false
		}
	}
	return meets
}

// extent returns the size of a table for the keys "rows" and "columns", the names of its
// columns for "column", or else nil.
func extent(e *schema.Entry, key string) any {
	switch {
	case e.Kind != schema.Numbers:
		return nil
	case key == "rows":
		return int64(e.Rows)
	case key == "columns":
		return int64(e.Cols)
	case key == "column":
		return e.Columns
	}
	return nil
}

// mayMeetConditions rules out an entry after reading as few attributes as possible.
// A value that is no attribute may still come from the entry's name or its shape, so
// that is left to meetsConditions.
func (s *Selection) mayMeetConditions(get func(string) any) bool {
	for _, c := range s.conditions {
		if value := c.lookup(get); value != nil && !c.holds(value) {
			// The other conditions may yet have to learn that their parameters exist.
			return !s.allSeen()
		}
	}
	return true
}

func (s *Selection) allSeen() bool {
	for _, c := range s.conditions {
		if !c.seen.Load() {
			return false
		}
	}
	return true
}
