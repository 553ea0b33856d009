package table

import (
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/collecth5/collect-h5/internal/view"
	"github.com/collecth5/collect-h5/parse"
)

// A layout says where the columns of some tables lie in their rows.
type layout struct {
	fields  []view.Field
	rowSize int

	// columns is the same for tables that have the same columns, in any order and of any type.
	columns string
	byName  bool // its columns are told by their names, rather than by their places
	// mayLack is set for named numbers, which fit together even if some lack a name.
	mayLack bool

	// These two are set by Table.joinColumns.
	ordered   []*view.Field // for each field of the Table; nil for one that is lacking
	allFloats bool          // the rows hold just the fields of the Table, in order and as float64
}

// noColumns is the layout of a run of which only the text is used. It has one row.
func noColumns() *layout { return &layout{rowSize: 1} }

// layouts holds each layout once.
type layouts struct {
	all map[string]*layout

	// Neighbours are mostly alike, so the last answer is tried first.
	lastEntry view.Entry
	last      *layout
}

func (ls *layouts) of(entry view.Entry) *layout {
	previous := ls.lastEntry
	if ls.last == nil || entry.Cols != previous.Cols || !entry.Type.Equal(previous.Type) || !slices.Equal(entry.Columns, previous.Columns) {
		fields, rowSize := entry.Fields()
		ls.last = ls.with(fields, rowSize, false)
		ls.lastEntry = entry
	}
	return ls.last
}

func (ls *layouts) with(fields []view.Field, rowSize int, mayLack bool) *layout {
	key := fmt.Sprintf("%#v %v", fields, mayLack)
	if l := ls.all[key]; l != nil {
		return l
	}
	var names []string
	for i, f := range fields {
		if f.Name == "f"+strconv.Itoa(i) { // Records without names are stored with these.
			f.Name = ""
		}
		names = append(names, f.Name)
	}
	l := &layout{fields: fields, rowSize: rowSize, mayLack: mayLack}
	sorted := slices.Compact(slices.Sorted(slices.Values(names)))
	if l.byName = len(sorted) == len(names) && !slices.Contains(names, ""); l.byName {
		names = sorted
	}
	l.columns = strings.Join(names, "\x00") + "\x00"
	if mayLack {
		l.columns = "named numbers"
	}
	if ls.all == nil {
		ls.all = map[string]*layout{}
	}
	ls.all[key] = l
	return l
}

// joinColumns finds the fields of t, in the order of its first run, and where each layout has them.
func (t *Table) joinColumns() {
	placeOf := map[string]int{}
	seen := map[*layout]bool{}
	for _, in := range tablesOf(t.runs) {
		l := in.layout
		if seen[l] {
			continue
		}
		seen[l] = true
		l.ordered = nil
		for i := range l.fields {
			f := &l.fields[i]
			key := strconv.Itoa(i)
			if l.byName {
				key = f.Name
			}
			place, known := placeOf[key]
			if !known {
				place = len(t.fields)
				placeOf[key] = place
				t.fields = append(t.fields, *f)
			}
			t.fields[place].Kind = widest(t.fields[place].Kind, f.Kind)
			l.ordered = append(l.ordered, make([]*view.Field, max(place+1-len(l.ordered), 0))...)
			l.ordered[place] = f
		}
	}
	for l := range seen {
		l.ordered = append(l.ordered, make([]*view.Field, len(t.fields)-len(l.ordered))...)
		l.allFloats = len(t.fields) > 0
		for i, f := range l.ordered {
			l.allFloats = l.allFloats && f != nil && f == &l.fields[i] && f.Kind == parse.Float64
			if f == nil {
				t.fields[i].Kind = widest(t.fields[i].Kind, parse.Float64) // It is NaN there.
			}
		}
	}
	if t.query.Averages() {
		t.remarkOnText(seen)
	}
}

// remarkOnText notes the columns that have no mean only because some tables hold text there.
func (t *Table) remarkOnText(layouts map[*layout]bool) {
	for i, f := range t.fields {
		hasNumbers := false
		for l := range layouts {
			hasNumbers = hasNumbers || l.ordered[i] != nil && l.ordered[i].Kind != parse.Text
		}
		if f.Kind != parse.Text || !hasNumbers {
			continue
		}
		for _, in := range tablesOf(t.runs) {
			if own := in.layout.ordered[i]; own != nil && own.Kind == parse.Text {
				tallyFor(&t.Remarks.Text, t.fieldName(i)).add(in.Name)
			}
		}
	}
}

// splitByColumns sorts the tables of the runs into those that have the same columns.
func splitByColumns(runs []*run) (sets [][]*run) {
	setOf := map[string]int{}
	for _, r := range runs {
		for _, part := range r.split(func(in *input) string { return in.layout.columns }) {
			columns := part.tables[0].layout.columns
			if _, known := setOf[columns]; !known {
				setOf[columns] = len(sets)
				sets = append(sets, nil)
			}
			sets[setOf[columns]] = append(sets[setOf[columns]], part)
		}
	}
	return sets
}
