package params

import (
	"slices"

	"github.com/collecth5/collect-h5/internal/value/attr"
)

// Tally tells which rows of a list are not done. A row is done if it has a
// table, and one of every kind that more than half of the rows with tables
// have. So a run's summary does not hide that its output is missing. A Tally is
// not safe for concurrent use.
type Tally struct {
	rules    *Rules
	hasTable []bool // for each row
	kinds    map[string]*kindTally
	earlier  []*Tally // for the lists of earlier jobs, the oldest first
}

// kindTally holds the rows that have a table of one kind.
type kindTally struct {
	name string // for the user
	rows []int  // in any order, and some more than once
}

// NewTally returns a tally in which every row is missing. Without a list none ever is.
func (r *Rules) NewTally() *Tally {
	t := &Tally{rules: r, kinds: map[string]*kindTally{}}
	if r.list != nil {
		t.hasTable = make([]bool, len(r.list.rows))
	}
	for _, earlier := range slices.Backward(r.earlier) {
		t.earlier = append(t.earlier, earlier.NewTally())
	}
	return t
}

// Add counts a stored table, given its cleaned filename and its stored
// parameters. It may have been stored under other rules, or by another program.
func (t *Tally) Add(path string, params []attr.Attr) {
	if t.rules.list == nil {
		return
	}
	for _, earlier := range t.earlier {
		earlier.Add(path, params)
	}
	rows := t.rowsOf(path, t.rules.asFound(params))
	if rows == nil || t.rules.list.checkAlike(rows) != nil {
		return
	}
	for _, row := range rows {
		t.hasTable[row] = true
	}
	kind := t.kindOf(path)
	kind.rows = append(kind.rows, rows...)
}

// asFound gives the list's columns among stored parameters the names that they have in the list.
func (r *Rules) asFound(stored []attr.Attr) []attr.Attr {
	if len(r.renaming) == 0 {
		return stored
	}
	var found []attr.Attr
	for _, name := range append([]string{lineParam}, r.list.names...) {
		if value := Lookup(stored, r.renaming.Of(name)); value != nil {
			found = appendIfNew(found, attr.Attr{Name: name, Value: value})
		}
	}
	return found
}

// rowsOf goes by the stored parameters if they tell the row, and otherwise by the path.
func (t *Tally) rowsOf(path string, params []attr.Attr) []int {
	list := t.rules.list
	if t.rules.byNumber() {
		// A run that contradicts the row of its number may be that of another list.
		if rows, err := list.matchNumber(params); rows != nil || err != nil && len(t.earlier) > 0 {
			return rows
		}
	} else if q := list.newQuery(params); q.isComplete() {
		// Names of the user's mean the same everywhere; p1 and p2 may not.
		if rows := list.find(q); rows != nil || list.named {
			return rows
		}
	}
	facts, _ := t.rules.readPath(path, params) // a path that would be refused has no rows
	return facts.rows
}

// kindOf treats the list's words like numbers: out_ising_6.dat and out_potts_6.dat are of one kind.
func (t *Tally) kindOf(path string) *kindTally {
	_, base := splitPath(trimCompression(path))
	key := Kind(t.rules.list.wordsToNumberSigns.Replace(base))
	name := Kind(base)
	kind := t.kinds[key]
	if kind == nil {
		kind = &kindTally{name: name}
		t.kinds[key] = kind
	} else if kind.name != name {
		kind.name = key
	}
	return kind
}

// usualKinds returns the kinds that most rows with tables have, each with its rows sorted.
func (t *Tally) usualKinds() []*kindTally {
	rowsWithTables := 0
	for _, has := range t.hasTable {
		if has {
			rowsWithTables++
		}
	}
	var usual []*kindTally
	for _, kind := range t.kinds {
		slices.Sort(kind.rows)
		kind.rows = slices.Compact(kind.rows)
		if 2*len(kind.rows) > rowsWithTables {
			usual = append(usual, kind)
		}
	}
	return usual
}

// Missing returns the rows that are not done, in the order of the lists.
func (t *Tally) Missing() []Row {
	if t.rules.list != nil {
		t.rules.list.dropIndexes() // The caller has matched its files, and now needs the room.
	}
	count := 0
	for range t.missing {
		count++
	}
	missing := slices.Grow([]Row(nil), count) // A million rows would take twice their room while they grew.
	for _, row := range t.missing {
		missing = append(missing, row)
	}
	return missing
}

// missing yields the rows that are not done, each with its list.
func (t *Tally) missing(yield func(*List, Row) bool) {
	for _, each := range append(slices.Clip(t.earlier), t) {
		usual := each.usualKinds()
		for i, hasTable := range each.hasTable {
			var lacks []string
			if hasTable {
				lacks = kindsWithout(i, usual)
			}
			isDone := hasTable && lacks == nil
			if !isDone && !yield(each.rules.list.List, each.describe(i, lacks)) {
				return
			}
		}
	}
}

func (t *Tally) describe(i int, lacks []string) Row {
	row := t.rules.list.rows[i]
	row.Lacks = lacks
	if !t.rules.isJoined {
		row.Number = i + 1
		row.Numbered = t.rules.byNumber()
	} else if row.Numbered { // Its last column is that number.
		row.Params = row.Params[:len(row.Params)-1]
	}
	return row
}

// kindsWithout returns the names of those kinds of which the row has no table.
func kindsWithout(row int, kinds []*kindTally) []string {
	var names []string
	for _, kind := range kinds {
		if _, has := slices.BinarySearch(kind.rows, row); !has {
			names = append(names, kind.name)
		}
	}
	slices.Sort(names)
	return names
}

// MissingList returns the contents of --missing-out: the missing rows' lines as
// they were. A header line that is no comment comes first, because the script
// that reads the list skips it. If nothing is missing the result is empty.
func (t *Tally) MissingList() (text []byte) {
	header := ""
	for list, row := range t.missing {
		if list.header != header {
			header = list.header
			text = append(text, header...)
		}
		text = append(text, row.lineWithEnd()...)
	}
	return text
}
