package table

import (
	"context"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/dustin/go-humanize/english"
)

// checkReplicas fails with a [PoolError] if something that differs within a group has one value
// in several of its runs, or if only text tells two runs apart. Otherwise it sets t.over.
func (t *Table) checkReplicas(ctx context.Context) error {
	differing := slices.DeleteFunc(slices.Clone(t.params.all), func(p *parameter) bool { return !differsWithin(t.groups, p) })
	incidental, err := t.findIncidental(ctx, differing)
	if err != nil {
		return err
	}
	rule := replicaRule{pathAllowed: slices.Contains(t.query.Over, NameColumn)}
	rule.counted = t.withoutAliases(slices.DeleteFunc(differing, func(p *parameter) bool { return slices.Contains(incidental, p) }))
	if rule.allowed, err = t.allowedParameters(rule); err != nil {
		return err
	}

	found := rule.apply(t.groups)
	if len(found.params) > 0 || found.path && !rule.pathAllowed {
		return t.poolError(rule, found)
	}
	over := slices.Concat(rule.counted, incidental)
	t.over = namesOf(t.withoutAliases(over))
	if found.path || haveEqualRuns(t.groups, over) {
		t.over = append(t.over, NameColumn)
	}
	if slices.ContainsFunc(t.runs, (*run).hasSeveralTables) {
		t.over = append(t.over, BlockColumn)
	}
	return nil
}

// DescribeAverage says what the groups were averaged over.
func (t *Table) DescribeAverage() string {
	const shown = 6
	switch {
	case len(t.over) == 0:
		return "not averaged over anything"
	case len(t.over) > shown+1:
		return fmt.Sprintf("averaged over %s and %d more", strings.Join(t.over[:shown], ", "), len(t.over)-shown)
	}
	return "averaged over " + english.WordSeries(t.over, "and")
}

func namesOf(ps []*parameter) (names []string) {
	for _, p := range ps {
		names = append(names, p.name)
	}
	return names
}

func differsWithin(groups []*group, p *parameter) bool {
	return slices.ContainsFunc(groups, func(g *group) bool { return differs(g.runs, p) })
}

func differs(runs []*run, p *parameter) bool {
	return slices.ContainsFunc(runs, func(r *run) bool { return r.params.at(p) != runs[0].params.at(p) })
}

// haveEqualRuns reports whether two runs of a group agree in all of some parameters.
func haveEqualRuns(groups []*group, in []*parameter) bool {
	return slices.ContainsFunc(groups, func(g *group) bool {
		if slices.ContainsFunc(in, func(p *parameter) bool { return tellsApart(p, g.runs) }) {
			return false
		}
		first, _ := sharing(g.runs, func(r *run) (string, bool) { return string(r.params.appendKey(nil, in)), true })
		return first != nil
	})
}

// tellsApart reports whether no two runs agree in p. That is the usual case, and quick to see.
func tellsApart(p *parameter, runs []*run) bool {
	ids := make([]valueID, len(runs))
	for i, r := range runs {
		ids[i] = r.params.at(p)
	}
	slices.Sort(ids)
	return len(slices.Compact(ids)) == len(runs)
}

// sharing returns two runs that have the same value, or nil.
func sharing[V comparable](runs []*run, valueOf func(*run) (value V, has bool)) (first, second *run) {
	seen := map[V]*run{}
	for _, r := range runs {
		value, has := valueOf(r)
		if has && seen[value] != nil {
			return seen[value], r
		}
		if has {
			seen[value] = r
		}
	}
	return nil, nil
}

// allowedParameters returns those that the query names, those that go one to one with these, and if
// it names the path, those that stand there.
func (t *Table) allowedParameters(rule replicaRule) (allowed []*parameter, err error) {
	for _, name := range t.query.Over {
		if p := t.params.find(name); p != nil {
			allowed = append(allowed, p)
		} else if name != NameColumn && name != BlockColumn {
			return nil, t.unknownParameter(name)
		}
	}
	named := slices.Clip(allowed)
	for _, p := range rule.counted {
		isAlias := slices.ContainsFunc(named, func(other *parameter) bool { return t.areOneToOne(p, other) })
		if isAlias || rule.pathAllowed && t.standsInPath(p) {
			allowed = append(allowed, p)
		}
	}
	return allowed, nil
}

var positional = regexp.MustCompile(`^p\d+$`)

// withoutAliases drops p1, p2 and so on where a parameter with a name says the same.
func (t *Table) withoutAliases(ps []*parameter) []*parameter {
	return slices.DeleteFunc(slices.Clone(ps), func(p *parameter) bool {
		return positional.MatchString(p.name) && slices.ContainsFunc(ps, func(other *parameter) bool {
			return !positional.MatchString(other.name) && t.areOneToOne(p, other)
		})
	})
}

func (t *Table) areOneToOne(a, b *parameter) bool {
	ofA, ofB := map[valueID]valueID{}, map[valueID]valueID{}
	for _, r := range t.runs {
		x, y := r.params.at(a), r.params.at(b)
		if earlier, seen := ofA[x]; seen && earlier != y {
			return false
		}
		if earlier, seen := ofB[y]; seen && earlier != x {
			return false
		}
		ofA[x] = y
		ofB[y] = x
	}
	return true
}
