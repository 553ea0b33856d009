package params

import (
	"slices"
	"strings"

	"github.com/collecth5/collect-h5/internal/value/attr"
)

// Naming is all that decides the parameters of a collection's runs.
type Naming struct {
	Pattern string
	// Lists ends with the current one. A file that fits no row of that may find one in the others.
	Lists    []Batch
	Columns  []string // the names of the lists' columns, if the user gave them
	Renaming Renaming
	Configs  ConfigGlobs
}

// Rules returns the rules of the naming.
func (n Naming) Rules() (*Rules, error) {
	if err := CheckSize(n.Lists...); err != nil {
		return nil, err
	}
	var current Batch
	if len(n.Lists) > 0 {
		current = n.Lists[len(n.Lists)-1]
	}
	list, err := LoadList(current, n.Columns)
	if err != nil {
		return nil, err
	}
	r, err := NewRules(n.Pattern, list)
	if err != nil {
		return nil, err
	}
	r.renaming = n.Renaming
	if len(n.Lists) > 1 {
		r.earlier, err = r.joinEarlier(n)
	}
	return r, err
}

// joinEarlier returns rules for the lists before the current one. Lists with the
// same columns become one, since there may be thousands. A row that a later
// list repeats is left out.
func (r *Rules) joinEarlier(n Naming) ([]*Rules, error) {
	seen := map[string]bool{}
	for _, row := range r.numbered(r.list.List).rows {
		seen[row.key()] = true
	}
	paths := map[string]bool{}
	for _, file := range n.Lists[len(n.Lists)-1] {
		paths[file.Path] = true
	}

	var joined []*List
	for _, batch := range slices.Backward(n.Lists[:len(n.Lists)-1]) {
		list, err := LoadList(batch.markingOverwritten(paths), n.Columns)
		if err != nil {
			return nil, err
		}
		if list, err = r.fitList(list); err != nil {
			return nil, err
		}
		list = r.numbered(list)
		list.rows = slices.DeleteFunc(list.rows, func(row Row) bool { return seen[row.key()] })
		for _, row := range list.rows {
			seen[row.key()] = true
		}
		slices.Reverse(list.rows) // All are turned round again below.
		if i := slices.IndexFunc(joined, func(l *List) bool { return slices.Equal(l.names, list.names) }); i >= 0 {
			joined[i].rows = append(joined[i].rows, list.rows...)
		} else if len(list.rows) > 0 {
			joined = append(joined, list)
		}
	}

	var earlier []*Rules
	for _, list := range joined {
		slices.Reverse(list.rows)
		earlier = append(earlier, &Rules{pattern: r.pattern, list: newMatcher(list), reading: r.reading, renaming: r.renaming, isJoined: true})
	}
	return earlier, nil
}

// markingOverwritten tells the user which files have had other contents since.
// paths holds those of all later lists, and gets those of b.
func (b Batch) markingOverwritten(paths map[string]bool) Batch {
	marked := slices.Clone(b)
	for i, file := range b {
		if paths[file.Path] {
			marked[i].Path += " (as it was)"
		}
		paths[file.Path] = true
	}
	return marked
}

// numbered returns a copy of l whose rows know their numbers, so that it can be
// joined with others. If files find their rows by {#}, that is a further column.
func (r *Rules) numbered(l *List) *List {
	numbered := *l
	numbered.rows = slices.Clone(l.rows)
	if r.byNumber() {
		numbered.names = append(slices.Clip(l.names), lineParam)
		numbered.named = true
	}
	for i := range numbered.rows {
		row := &numbered.rows[i]
		row.Number = i + 1
		row.Numbered = r.byNumber()
		if row.Numbered {
			row.Params = append(slices.Clip(row.Params), attr.Attr{Name: lineParam, Value: int64(row.Number)})
		}
	}
	return &numbered
}

// key is equal for rows with the same names and values.
func (r Row) key() string {
	var key strings.Builder
	for _, p := range r.Params {
		key.WriteString(p.Name + "=" + matchKey(p.Value) + "\x00")
	}
	return key.String()
}

// rulesFor returns r, unless a file fits only a row of an earlier list. A number
// alone does not tell whose list it counts in, so {#} means the current one.
func (r *Rules) rulesFor(path string, contents []attr.Attr) *Rules {
	if len(r.earlier) == 0 || r.byNumber() || r.hasRow(path, contents) {
		return r
	}
	for _, earlier := range r.earlier {
		if earlier.hasRow(path, contents) {
			return earlier
		}
	}
	return r
}

func (r *Rules) hasRow(path string, contents []attr.Attr) bool {
	facts, _ := r.readPath(path, contents) // A path that would be refused has no rows.
	return facts.rows != nil
}

// IsListed reports whether a file, as for [Rules.For], fits a row of some list.
func (r *Rules) IsListed(path, header string) bool {
	contents := append(slices.Clip(r.configFor(path)), headerParams(header)...)
	return r.rulesFor(path, contents).hasRow(path, contents)
}

// Fields returns the names of the pattern's fields.
func (r *Rules) Fields() (names []string) {
	if r.pattern != nil {
		for _, f := range r.pattern.fields {
			names = append(names, f.name)
		}
	}
	return names
}
