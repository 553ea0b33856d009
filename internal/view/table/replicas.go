package table

import (
	"cmp"
	"context"
	"fmt"
	"math"
	"path"
	"regexp"
	"slices"
	"strings"

	"github.com/dustin/go-humanize/english"

	"github.com/collecth5/collect-h5/internal/view"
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

// A pooling is what keeps the runs of some groups from being replicas.
type pooling struct {
	params []*parameter
	path   bool

	group    *group
	examples [2]*run
	onlyText bool
}

func (p *pooling) note(g *group, a, b *run, onlyText bool) {
	if p.group == nil {
		p.group = g
		p.examples = [2]*run{a, b}
		p.onlyText = onlyText
	}
}

// replicaRule says which differences within a group are in order.
type replicaRule struct {
	counted     []*parameter // those that differ within some group, and may cause a refusal
	allowed     []*parameter // those that the user wants averaged over
	pathAllowed bool
}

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
	if slices.ContainsFunc(t.runs, func(r *run) bool { return len(r.tables) > 1 }) {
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

// apply finds all that is at fault, so that allowing it is enough. It reports the path even if that is allowed.
func (rule replicaRule) apply(groups []*group) pooling {
	var found pooling
	runsOf := make([][]*run, len(groups))
	for i, g := range groups {
		runsOf[i] = rule.onePerMember(g.runs)
	}
	for _, p := range rule.counted {
		for i, g := range groups {
			if slices.Contains(rule.allowed, p) || !differs(runsOf[i], p) || tellsApart(p, runsOf[i]) {
				continue
			}
			if a, b := sharing(runsOf[i], func(r *run) (valueID, bool) { return r.params.at(p), r.params.at(p) != absent }); a != nil {
				found.params = append(found.params, p)
				found.note(g, a, b, false)
				break
			}
		}
	}
	for i, g := range groups {
		if a, b := rule.sharingPath(runsOf[i]); a != nil {
			found.path = true
			found.note(g, a, b, false)
		}
	}
	for i, g := range groups {
		for rule.findText(g, runsOf[i], &found) {
		}
	}
	return found
}

// onePerMember takes runs that differ only in their bundles for one, since each bundle may number its members anew.
func (rule replicaRule) onePerMember(runs []*run) []*run {
	seen := map[string]bool{}
	return slices.DeleteFunc(slices.Clone(runs), func(r *run) bool {
		if r.bundle == "" {
			return false
		}
		key := string(r.params.appendKey(nil, rule.counted)) + r.withoutBundle(r.name)
		isAgain := seen[key]
		seen[key] = true
		return isAgain
	})
}

// sharingPath returns two runs that share a folder, a file's name or its kind, while others
// of the group have another, and no parameter stands for that. Otherwise it returns nil.
func (rule replicaRule) sharingPath(runs []*run) (first, second *run) {
	if liesInOneFolder(runs) || !slices.ContainsFunc(runs, func(r *run) bool { return r.file != runs[0].file }) {
		return nil, nil
	}
	parts := make(map[*run][]string, len(runs))
	most := 0
	for _, r := range runs {
		folder, file := path.Split(r.plainPath())
		parts[r] = append([]string{r.kind, file}, strings.Split(folder, "/")...)
		most = max(most, len(parts[r]))
	}
	for i := range most {
		partOf := func(r *run) (string, bool) {
			if i < len(parts[r]) {
				return parts[r][i], true
			}
			return "", true
		}
		if first, second = sharing(runs, partOf); first != nil && !rule.explains(runs, partOf) {
			return first, second
		}
	}
	return nil, nil
}

// liesInOneFolder finds the usual case quickly: whole files of one kind, side by side.
func liesInOneFolder(runs []*run) bool {
	folder, _ := path.Split(runs[0].name)
	return !slices.ContainsFunc(runs, func(r *run) bool {
		own, _ := path.Split(r.name)
		return own != folder || r.kind != runs[0].kind || r.name != r.file
	})
}

// explains reports whether the parameters that go with a part of the path tell all its values apart.
func (rule replicaRule) explains(runs []*run, partOf func(*run) (string, bool)) bool {
	firstWith := map[string]*run{}
	goWithIt := slices.Clone(rule.counted)
	var firsts []*run
	for _, r := range runs {
		part, _ := partOf(r)
		first := firstWith[part]
		if first == nil {
			firstWith[part] = r
			firsts = append(firsts, r)
			continue
		}
		goWithIt = slices.DeleteFunc(goWithIt, func(p *parameter) bool { return r.params.at(p) != first.params.at(p) })
	}
	same, _ := sharing(firsts, func(r *run) (string, bool) { return string(r.params.appendKey(nil, goWithIt)), true })
	return same == nil
}

// findText looks for two runs that no number tells apart, nor anything that is allowed or was found
// already. It reports whether it has found a further parameter.
func (rule replicaRule) findText(g *group, runs []*run, found *pooling) bool {
	if slices.ContainsFunc(rule.counted, func(p *parameter) bool { return p.kind != parse.Text && tellsApart(p, runs) }) {
		return false
	}
	firstWith := map[string]*run{}
	telling := slices.Concat(rule.allowed, found.params)
	for _, r := range runs {
		in := telling
		for _, p := range rule.counted {
			if isNumber(r.params.cell(p)) {
				in = append(in, p)
			}
		}
		key := string(r.params.appendKey(nil, in))
		first := firstWith[key]
		if first == nil {
			firstWith[key] = r
			continue
		}
		if i := slices.IndexFunc(rule.counted, func(p *parameter) bool { return r.params.at(p) != first.params.at(p) }); i >= 0 {
			found.params = append(found.params, rule.counted[i])
			found.note(g, first, r, true)
			return true
		}
		if r.file != first.file && withoutNumbers(r.plainPath()) != withoutNumbers(first.plainPath()) {
			found.path = true
			found.note(g, first, r, true)
		}
	}
	return false
}

func withoutNumbers(text string) string { return numeral.ReplaceAllString(text, "#") }

// isNumber is also true of one with too many digits to be stored as a number.
func isNumber(c view.Cell) bool {
	return c.Present && (c.Kind != parse.Text || c.Text != "" && numeral.FindString(c.Text) == c.Text)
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
