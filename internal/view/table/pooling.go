package table

import (
	"path"
	"slices"
	"strings"

	"github.com/collecth5/collect-h5/internal/view"
	"github.com/collecth5/collect-h5/parse"
)

// This file holds the rule that tells replicas from runs that are only pooled. It reads nothing.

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
