package table

import (
	"cmp"
	"fmt"
	"math"
	"slices"
	"strings"

	"github.com/dustin/go-humanize/english"

	"github.com/collecth5/collect-h5/parse"
)

// A PoolError says that the runs of a group are not just replicas of each other.
type PoolError struct {
	Group    string    // as in "T=2"
	Examples [2]string // two of its runs that show it
	Differ   []string  // the parameters at fault, and NameColumn for the path
	OnlyText bool      // nothing but text tells the two apart

	// Either of these, added to those of the query, makes it pass. By is empty if no parameter can.
	By, Over []string
}

func (e *PoolError) Error() string {
	names := english.WordSeries(e.Differ, "and")
	if e.OnlyText {
		return fmt.Sprintf("the runs with %s may be no replicas: only the text of %s tells %s from %s", e.Group, names, e.Examples[0], e.Examples[1])
	}
	return fmt.Sprintf("the runs with %s are no replicas: they differ in %s, yet some share a value, as %s and %s do",
		e.Group, names, e.Examples[0], e.Examples[1])
}

func (t *Table) poolError(rule replicaRule, found pooling) *PoolError {
	e := &PoolError{Group: t.describe(found.group), Differ: namesOf(found.params), OnlyText: found.onlyText}
	e.Examples = [2]string{found.examples[0].name, found.examples[1].name}
	if !found.path || rule.pathAllowed {
		e.By = namesOf(t.separating(rule, found.params))
		e.Over = e.Differ
		return e
	}
	e.Differ = append(e.Differ, NameColumn)
	e.Over = append(namesOf(slices.DeleteFunc(found.params, t.standsInPath)), NameColumn)
	return e
}

// separating returns the parameters at fault, less the likeliest to number the replicas if
// nothing else does. It returns nil if grouping by them too is not enough.
func (t *Table) separating(rule replicaRule, atFault []*parameter) []*parameter {
	try := func(more []*parameter) (passes, averages bool) {
		groups := groupsOf(t.runs, slices.Concat(t.keys, more))
		found := rule.apply(groups)
		return len(found.params) == 0 && (!found.path || rule.pathAllowed), len(groups) < len(t.runs)
	}
	passes, averages := try(atFault)
	if passes && averages {
		return atFault
	}
	likelihood := func(p *parameter) int {
		switch {
		case p.kind == parse.Text:
			return 0
		case strings.Contains(strings.ToLower(p.name), "seed"):
			return math.MaxInt
		}
		return len(p.values)
	}
	replica := slices.MaxFunc(atFault, func(a, b *parameter) int {
		return cmp.Or(cmp.Compare(likelihood(a), likelihood(b)), cmp.Compare(a.place, b.place))
	})
	others := slices.DeleteFunc(slices.Clone(atFault), func(p *parameter) bool { return p == replica })
	if passesWithout, _ := try(others); passesWithout {
		return others
	}
	if passes {
		return atFault
	}
	return nil
}
