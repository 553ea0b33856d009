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
}

// NewRules returns the rules for a --pattern and a list, which may be "" and nil.
func NewRules(pattern string, list *List) (*Rules, error) {
	r := &Rules{}
	if pattern != "" {
		var err error
		if r.pattern, err = compilePattern(pattern); err != nil {
			return nil, fmt.Errorf("--pattern %q: %w", pattern, err)
		}
	}
	if list == nil {
		return r, nil
	}
	if p := r.pattern; p != nil && !p.numbered {
		isColumn := func(f field) bool { return slices.Contains(list.names, f.name) }
		if !list.named && !slices.ContainsFunc(p.fields, isColumn) {
			list = list.namedAfter(p.fields)
		}
		if !slices.ContainsFunc(p.fields, isColumn) {
			return nil, fmt.Errorf("--pattern %q has neither {#} nor a field named like a column of the parameter list (%s)",
				pattern, strings.Join(list.names, ", "))
		}
	}
	r.list = newMatcher(list)
	return r, nil
}

// namedAfter returns a copy of l whose first columns have the fields' names.
func (l *List) namedAfter(fields []field) *List {
	named := *l
	named.names = slices.Clone(l.names)
	c := 0
	for _, f := range fields {
		if c < len(named.names) && !slices.Contains(named.names, f.name) {
			named.names[c] = f.name
			c++
		}
	}
	named.rows = slices.Clone(l.rows)
	for i := range named.rows {
		params := slices.Clone(l.rows[i].Params)
		for c := range params {
			params[c].Name = named.names[c]
		}
		named.rows[i].Params = params
	}
	return &named
}

// For returns the parameters of the file at path, a clean slash-separated path,
// whose table has the given lines above it. The name outranks the list, the
// list the folders, and the folders the header. An error is a reason to refuse the file.
func (r *Rules) For(path, header string) (params []attr.Attr, warnings []string, err error) {
	fromHeader := headerParams(header)
	f, err := r.read(path, fromHeader)
	if err != nil {
		return nil, nil, err
	}
	m := merger{params: f.name, named: len(f.name)}
	if r.list != nil {
		if err := r.addRow(&m, f.rows); err != nil {
			return nil, nil, err
		}
	}
	m.add(f.folders, "a folder")
	m.add(fromHeader, "the header")
	return m.params, m.warnings, nil
}

// Complete adds to the parameters of a dataset that another program stored those that its name gives.
func (r *Rules) Complete(name string, params []attr.Attr) []attr.Attr {
	more, _, _ := r.For(name, "") // a name that does not fit has none
	return append(params, slices.DeleteFunc(more, func(p attr.Attr) bool { return attr.Get(params, p.Name) != nil })...)
}

// A reading is what a path says.
type reading struct {
	name    []attr.Attr // from the pattern, or else the file's name
	folders []attr.Attr // innermost first
	rows    []int       // of the list, that fit
}

func (r *Rules) read(path string, header []attr.Attr) (reading, error) {
	var f reading
	if r.pattern != nil {
		fields, above, err := r.pattern.match(path)
		if err != nil {
			return f, err
		}
		f.name, f.folders = fields, folderParams(above)
		slices.Reverse(f.folders)
		if r.pattern.numbered && r.list != nil {
			f.rows, err = r.numberedRow(fields)
		} else if r.list != nil {
			f.rows = r.list.byFields(fields, slices.Concat(f.folders, header))
		}
		return f, err
	}
	slash := strings.LastIndexByte(path, '/')
	name := stem(path[slash+1:])
	tokens := appendTokens(make([]token, 0, 4), name)
	f.folders = folderParams(path[:slash+1])
	slices.Reverse(f.folders)
	if r.list != nil {
		f.rows = r.list.byName(name, tokens, f.folders, header)
	}
	f.name = slices.Grow(f.name, len(tokens))
	for _, t := range tokens {
		if attr.Get(f.name, t.Name) == nil {
			f.name = append(f.name, t.Attr)
		}
	}
	return f, nil
}

// numberedRow returns the row that {#} names, if the list is that long.
func (r *Rules) numberedRow(params []attr.Attr) ([]int, error) {
	n, ok := attr.Get(params, lineParam).(int64)
	if !ok || n < 1 || n > int64(len(r.list.rows)) {
		return nil, nil
	}
	row := r.list.rows[n-1]
	for _, p := range row.Params {
		if v := attr.Get(params, p.Name); v != nil && !sameValue(v, p.Value) {
			return nil, fmt.Errorf("has %s=%s in its name, but row %d of the parameter list (%s) has %s",
				p.Name, spelling(v), n, row.place(), spelling(p.Value))
		}
	}
	return []int{int(n - 1)}, nil
}

func (r *Rules) addRow(m *merger, rows []int) error {
	if rows == nil {
		m.warnings = append(m.warnings, "fits no row of the parameter list")
		return nil
	}
	if err := r.list.unique(rows); err != nil {
		return err
	}
	row := r.list.rows[rows[0]]
	if r.pattern != nil && r.pattern.numbered && row.displaced {
		m.warnings = append(m.warnings, "{#} was counted without the comments and blank lines between the parameter list's rows")
	}
	// The list knows a column's type better than one name does.
	for i, p := range m.params {
		if v := attr.Get(row.Params, p.Name); attr.Equal(v, p.Value) && (r.pattern == nil || !r.pattern.isTyped(p.Name)) {
			m.params[i].Value = v
		}
	}
	m.add(row.Params, "the parameter list")
	return nil
}

// A merger joins parameters from sources of falling rank.
type merger struct {
	params   []attr.Attr
	named    int      // how many of them the name gave
	origins  []string // of the others
	warnings []string
}

func (m *merger) add(params []attr.Attr, origin string) {
	for _, p := range params {
		i := slices.IndexFunc(m.params, func(q attr.Attr) bool { return q.Name == p.Name })
		if i < 0 {
			m.params, m.origins = append(m.params, p), append(m.origins, origin)
		} else if kept := m.params[i].Value; !sameValue(kept, p.Value) {
			winner := "the name"
			if i >= m.named {
				winner = m.origins[i-m.named]
			}
			m.warnings = append(m.warnings, fmt.Sprintf("%s is %s in %s but %s in %s; %[2]s is stored",
				p.Name, spelling(kept), winner, spelling(p.Value), origin))
		}
	}
}
