// Package params finds a run's parameters in its path, its configuration files, its
// header and the sweep's parameter list, and tells which rows of the list have no result.
package params

import (
	"fmt"
	"slices"
	"strings"

	"github.com/collecth5/collect-h5/internal/flagname"
	"github.com/collecth5/collect-h5/internal/value/attr"
)

// Rules say where parameters come from. Once they have learnt the sweep's paths
// and configurations, they are safe for concurrent use.
type Rules struct {
	pattern *pattern // or nil
	list    *matcher // or nil
	reading *reading
	configs configs

	renaming Renaming
	earlier  []*Rules // for the lists of earlier jobs, the latest first
	isJoined bool     // these are such rules, and {#} is one of the list's columns
}

// NewRules returns the rules for a pattern and a list, which may be "" and nil.
func NewRules(pattern string, list *List) (*Rules, error) {
	r := &Rules{reading: newReading(), configs: configs{}}
	if pattern != "" {
		compiled, err := compilePattern(pattern)
		if err != nil {
			return nil, fmt.Errorf("%v %q: %w", flagname.Pattern, pattern, err)
		}
		r.pattern = compiled
	}
	if list == nil {
		return r, nil
	}

	list, err := r.fitList(list)
	if err != nil {
		return nil, err
	}
	r.list = newMatcher(list)
	return r, nil
}

// fitList makes sure that the pattern's fields lead to a row, unless it has {#}.
func (r *Rules) fitList(list *List) (*List, error) {
	if r.pattern == nil || r.pattern.numbered {
		return list, nil
	}
	fields := r.pattern.fields
	if !list.named && !list.hasColumnFor(fields) {
		list = list.namedAfter(fields)
	}
	if !list.hasColumnFor(fields) {
		return nil, fmt.Errorf("%v %q has neither {#} nor a field named like a column of the parameter list (%s)",
			flagname.Pattern, r.pattern.text, strings.Join(list.names, ", "))
	}
	return list, nil
}

// byNumber reports whether files find their rows by {#}.
func (r *Rules) byNumber() bool { return r.pattern != nil && r.pattern.numbered && !r.isJoined }

// For returns the parameters of the file at path, a clean slash-separated path,
// whose table has the given lines above it. Their origins rank in this order: name,
// list, folders, configuration, header. An error is a reason to refuse the file.
func (r *Rules) For(path, header string) (params []attr.Attr, warnings []string, err error) {
	found, err := r.find(path, header)
	return found.params, found.warnings, err
}

// findings are the parameters of a file, and how they came about.
type findings struct {
	merger
	pathFacts
	fromConfig []attr.Attr
	// list has the row that the file fits, if there is one.
	list *matcher
	row  []attr.Attr
}

func (r *Rules) find(path, header string) (f findings, err error) {
	f.fromConfig = r.configFor(path)
	fromHeader := headerParams(header)
	contents := fromHeader
	if f.fromConfig != nil {
		contents = slices.Concat(f.fromConfig, fromHeader)
	}
	r = r.rulesFor(path, contents)
	if f.pathFacts, err = r.readPath(path, contents); err != nil {
		return findings{}, err
	}
	f.merger = newMerger(f.name)
	if r.list != nil {
		if err := r.addRow(&f.merger, f.rows); err != nil {
			return findings{}, err
		}
	}
	if f.rows != nil {
		f.list, f.row = r.list, r.list.rows[f.rows[0]].Params
	}
	f.reserve(len(f.folders) + len(contents) + len(f.bare))
	for i := range f.folders { // One by one, since two folders may disagree.
		f.add(f.folders[i:i+1], "a folder")
	}
	f.add(f.fromConfig, "the configuration")
	f.add(fromHeader, "the header")
	for _, p := range f.bare {
		f.params = appendIfNew(f.params, p)
	}
	r.widen(f.params)
	f.params = r.renaming.Apply(f.params)
	return f, nil
}

// widen makes floats of the integers among params whose likes are floats in other runs.
func (r *Rules) widen(params []attr.Attr) {
	if len(r.reading.floats) == 0 {
		return
	}
	for i, p := range params {
		if r.reading.floats[p.Name] && (r.pattern == nil || !r.pattern.statesTypeOf(p.Name)) {
			params[i].Value = asFloat(p.Value)
		}
	}
}

// ForOther returns the parameters of a file that is no table. A pattern or a list is
// made for tables, and no reason to refuse anything else.
func (r *Rules) ForOther(path string) []attr.Attr {
	found, _, err := r.For(path, "")
	if err != nil {
		found, _, _ = r.plain().For(path, "") // Only a pattern or a list can fail.
	}
	return found
}

// WithoutConfigs returns the rules for a folder's own entry, on which all those keys would only take room.
func (r *Rules) WithoutConfigs() *Rules {
	without := *r
	without.configs = nil
	return &without
}

// plain returns the rules without their pattern and lists.
func (r *Rules) plain() *Rules {
	return &Rules{reading: r.reading, configs: r.configs, renaming: r.renaming}
}

// Complete adds to the parameters of a dataset that another program stored those that its name gives.
func (r *Rules) Complete(name string, params []attr.Attr) []attr.Attr {
	fromName, _, _ := r.For(name, "") // a name that does not fit has none
	for _, p := range fromName {
		params = appendIfNew(params, p)
	}
	return params
}

// appendIfNew appends p unless there is a parameter of its name.
func appendIfNew(params []attr.Attr, p attr.Attr) []attr.Attr {
	if attr.Get(params, p.Name) != nil {
		return params
	}
	return append(params, p)
}

// pathFacts is what a path says.
type pathFacts struct {
	name    []attr.Attr // from the pattern, or else from the file's name
	folders []attr.Attr // innermost first
	bare    []attr.Attr // the numbers of folders that have no key
	rows    []int       // the rows of the list that fit

	// decided names the parameters for which the other paths of the kind had to be asked.
	decided []string
	// isPlaced means that those have shown which columns of the list its numbers belong to.
	isPlaced bool
}

// readPath needs the parameters of configuration and header only to choose among the list's rows.
func (r *Rules) readPath(path string, contents []attr.Attr) (facts pathFacts, err error) {
	dir, base := splitPath(path)
	if r.pattern != nil {
		if facts.name, dir, base, err = r.readPattern(path); err != nil {
			return pathFacts{}, err
		}
	}
	base = stem(base)
	name := r.appendValues(make([]nameValue, 0, 4), pathName{text: base})
	folders := r.folderValues(dir)
	nameBareValues(folders, nameBareValues(name, 0))
	numberRepeatedKeys(name)
	facts.folders = keyedParams(folders)

	switch {
	case r.list == nil:
	case r.pattern == nil:
		name = r.findRows(&facts, dir, base, slices.Clone(name), folders, contents)
	case r.byNumber():
		facts.rows, err = r.list.matchNumber(facts.name)
	default:
		facts.rows = r.list.matchFields(facts.name, slices.Concat(facts.folders, contents))
	}

	facts.name = slices.Grow(facts.name, len(name))
	for _, v := range name {
		facts.name = appendIfNew(facts.name, v.Attr)
		facts.noteDoubt(v)
	}
	for _, v := range folders {
		if v.isBare {
			facts.bare = append(facts.bare, v.Attr)
		}
		facts.noteDoubt(v)
	}
	return facts, err
}

func (f *pathFacts) noteDoubt(v nameValue) {
	if v.wasInDoubt {
		f.decided = append(f.decided, v.Name)
	}
}

// readPattern returns the pattern's fields, and what it leaves of the path to be read as usual.
func (r *Rules) readPattern(path string) (fields []attr.Attr, dir, base string, err error) {
	written, rest, err := r.pattern.match(path)
	for i, p := range written {
		text, _ := p.Value.(string)
		if f := r.pattern.field(p.Name); f.valueType != "" || !r.reading.texts[p.Name] {
			written[i].Value = f.value(text)
		}
	}
	dir, base = splitPath(rest)
	return written, dir, base, err
}

// findRows returns the name's values, with the bare numbers called after their columns.
func (r *Rules) findRows(facts *pathFacts, dir, stem string, name, folders []nameValue, contents []attr.Attr) []nameValue {
	s := r.list.newSearch(stem, name, folders)
	facts.rows, facts.isPlaced = s.find(r.reading.votes[s.kind], dir, facts.folders, contents)
	// The ising of out_ising_8 is no key, if it is a value in the list.
	return slices.DeleteFunc(name, func(v nameValue) bool {
		return !v.isBare && slices.Contains(s.keyed, any(v.Name)) && !slices.Contains(r.list.names, v.Name)
	})
}

// addRow adds the parameters of the list's row, given all rows that fit the file.
func (r *Rules) addRow(m *merger, rows []int) error {
	if rows == nil {
		m.warn("fits no row of the parameter list")
		return nil
	}
	if err := r.list.checkAlike(rows); err != nil {
		return err
	}
	row := r.list.rows[rows[0]]
	if r.byNumber() && row.displaced {
		m.warn("{#} was counted without the comments and blank lines between the parameter list's rows")
	}

	// The list knows a column's type better than one name does, unless the pattern states it.
	for i, p := range m.params {
		listed := attr.Get(row.Params, p.Name)
		typeIsStated := r.pattern != nil && r.pattern.statesTypeOf(p.Name)
		if attr.Equal(listed, p.Value) && !typeIsStated {
			m.params[i].Value = listed
		}
	}
	m.add(row.Params, "the parameter list")
	return nil
}
