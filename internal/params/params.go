// Package params finds a run's parameters in its path, its header and the
// sweep's parameter list, and tells which rows of the list have no result.
package params

import (
	"fmt"
	"slices"
	"strings"

	"github.com/collecth5/collect-h5/internal/value/attr"
)

// Rules say where parameters come from. They are safe for concurrent use.
type Rules struct {
	pattern *pattern // or nil
	list    *matcher // or nil

	renaming Renaming
	earlier  []*Rules // for the lists of earlier jobs, the latest first
	isJoined bool     // these are such rules, and {#} is one of the list's columns
}

// NewRules returns the rules for a --pattern and a list, which may be "" and nil.
func NewRules(pattern string, list *List) (*Rules, error) {
	r := &Rules{}
	if pattern != "" {
		compiled, err := compilePattern(pattern)
		if err != nil {
			return nil, fmt.Errorf("--pattern %q: %w", pattern, err)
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
		return nil, fmt.Errorf("--pattern %q has neither {#} nor a field named like a column of the parameter list (%s)",
			r.pattern.text, strings.Join(list.names, ", "))
	}
	return list, nil
}

// byNumber reports whether files find their rows by {#}.
func (r *Rules) byNumber() bool { return r.pattern != nil && r.pattern.numbered && !r.isJoined }

// For returns the parameters of the file at path, a clean slash-separated path,
// whose table has the given lines above it. The name outranks the list, the
// list the folders, and the folders the header. An error is a reason to refuse the file.
func (r *Rules) For(path, header string) (params []attr.Attr, warnings []string, err error) {
	fromHeader := headerParams(header)
	r = r.rulesFor(path, fromHeader)
	fromPath, err := r.readPath(path, fromHeader)
	if err != nil {
		return nil, nil, err
	}
	m := newMerger(fromPath.name)
	if r.list != nil {
		if err := r.addRow(&m, fromPath.rows); err != nil {
			return nil, nil, err
		}
	}
	m.add(fromPath.folders, "a folder")
	m.add(fromHeader, "the header")
	return r.renaming.Apply(m.params), m.warnings, nil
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
	rows    []int       // the rows of the list that fit
}

// readPath needs the header's parameters only to choose among the list's rows.
func (r *Rules) readPath(path string, header []attr.Attr) (pathFacts, error) {
	if r.pattern != nil {
		return r.readByPattern(path, header)
	}
	dir, base := splitPath(path)
	name := stem(base)
	tokens := appendTokens(make([]token, 0, 4), name)

	facts := pathFacts{folders: folderParams(dir)}
	if r.list != nil {
		facts.rows = r.list.matchName(name, tokens, facts.folders, header)
	}
	facts.name = slices.Grow(facts.name, len(tokens))
	for _, t := range tokens {
		facts.name = appendIfNew(facts.name, t.Attr)
	}
	return facts, nil
}

func (r *Rules) readByPattern(path string, header []attr.Attr) (pathFacts, error) {
	above, spanned := r.pattern.split(path)
	fields, err := r.pattern.match(spanned)
	if err != nil {
		return pathFacts{}, err
	}
	facts := pathFacts{name: fields, folders: folderParams(above)}
	switch {
	case r.list == nil:
	case r.byNumber():
		facts.rows, err = r.list.matchNumber(fields)
	default:
		facts.rows = r.list.matchFields(fields, slices.Concat(facts.folders, header))
	}
	return facts, err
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
