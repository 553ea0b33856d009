package params

import (
	"slices"

	"github.com/collecth5/collect-h5/internal/value/attr"
)

// Tally tells which rows of a list have no result. It is not safe for concurrent use.
type Tally struct {
	rules *Rules
	done  []bool
}

// NewTally returns a tally in which every row is missing. Without a list none ever is.
func (r *Rules) NewTally() *Tally {
	t := &Tally{rules: r}
	if r.list != nil {
		t.done = make([]bool, len(r.list.rows))
	}
	return t
}

// Add counts a stored run, given its cleaned filename and its stored
// parameters. It may have been stored under other rules, or by another program.
func (t *Tally) Add(path string, params []attr.Attr) {
	if t.rules.list == nil {
		return
	}
	rows := t.rows(path, params)
	if rows == nil || t.rules.list.unique(rows) != nil {
		return
	}
	for _, i := range rows {
		t.done[i] = true
	}
}

func (t *Tally) rows(path string, params []attr.Attr) []int {
	r := t.rules
	if r.pattern != nil && r.pattern.numbered {
		if rows, _ := r.numberedRow(params); rows != nil {
			return rows
		}
	} else if q := r.list.query(params); !slices.Contains(q, nil) {
		// Names of the user's mean the same everywhere; p1 and p2 may not.
		if rows := r.list.find(q); rows != nil || r.list.named {
			return rows
		}
	}
	f, _ := r.read(path, params) // a path that would be refused has no rows
	return f.rows
}

// Missing returns the rows without a result, in the list's order.
func (t *Tally) Missing() []Row {
	var rows []Row
	for i, done := range t.done {
		if !done {
			row := t.rules.list.rows[i]
			row.Number, row.Numbered = i+1, t.rules.pattern != nil && t.rules.pattern.numbered
			rows = append(rows, row)
		}
	}
	return rows
}

// MissingList returns the contents of --missing-out: the missing rows' lines as
// they were. A header line that is no comment comes first, because the script
// that reads the list skips it. If nothing is missing the result is empty.
func (t *Tally) MissingList() []byte {
	var text []byte
	for i, row := range t.Missing() {
		if i == 0 {
			text = append(text, t.rules.list.header...)
		}
		text = append(append(text, row.Text...), row.end()...)
	}
	return text
}
