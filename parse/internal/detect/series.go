package detect

import (
	"slices"

	"github.com/collecth5/collect-h5/parse/internal/lines"
	"github.com/collecth5/collect-h5/parse/internal/literal"
	"github.com/collecth5/collect-h5/parse/internal/split"
)

// A series is a number of lines that could be rows of one table. Comments and
// blank lines do not end it.
type series struct {
	start    lines.Position
	dialect  split.Dialect
	first    split.Census // of its first row
	roles    []split.Role // one per field
	rows     int
	hasText  bool // in a column
	hasFloat bool
	openEnd  bool // every row ends with a separator
}

// How many rows show that a series is the table.
const (
	enoughRows    = 8
	enoughOpen    = 32     // to tell a trailing separator from a column that starts empty
	enoughNamed   = 10_000 // the same, when the user has named the separator
	enoughRecords = 200    // lines like "steps 100" may yet turn out to be a header
)

func (r *series) reset(start lines.Position, d split.Dialect, first split.Census, fields int) {
	roles := slices.Grow(r.roles[:0], fields)[:fields]
	clear(roles)
	*r = series{start: start, dialect: d, first: first, roles: roles, openEnd: d.Separator != split.ByWidths}
}

// admits reports whether each field can stand in its column.
func (r *series) admits(fields []split.Field) bool { return split.Admits(r.roles, fields) }

func (r *series) add(fields []split.Field) {
	for i := range fields {
		r.roles[i], _ = r.roles[i].Next(&fields[i])
		r.hasText = r.hasText || r.roles[i] == split.Textual
		r.hasFloat = r.hasFloat || fields[i].Traits.Has(literal.Float)
	}
	r.openEnd = r.openEnd && r.roles[len(r.roles)-1] == split.Undecided
	r.rows++
}

func (r *series) isAllNumeric() bool {
	return !slices.ContainsFunc(r.roles, func(role split.Role) bool { return role != split.Numeric })
}

// isSettled reports whether r is long enough to be the table, whatever follows.
func (r *series) isSettled(separatorIsNamed bool) bool {
	switch {
	case r.hasText && r.dialect.Separator == split.Blanks && (r.first.Labels || r.first.Words > r.first.Values()):
		return false // a header of "n = 100" or "this is line 7" can be long
	case r.openEnd && separatorIsNamed:
		return r.rows >= enoughNamed
	case r.hasText:
		return r.rows >= enoughRecords
	case r.openEnd:
		return r.rows >= enoughOpen
	}
	return r.rows >= enoughRows
}

// A rank says how sure it is that a series is a table.
type rank int

const (
	noRows rank = iota
	settingsOrProse
	oneRecord
	oneRow
	wordyRows
	numericRows
)

func (r *series) rank() rank {
	switch {
	case r.rows == 0:
		return noRows
	case r.hasText && (r.first.Labels || r.rows < 3 && !r.first.MostlyValues()):
		return settingsOrProse
	case r.rows == 1 && r.hasText:
		return oneRecord
	case r.rows == 1:
		return oneRow
	case !r.first.MostlyValues():
		return wordyRows
	}
	return numericRows
}

// outranks reports whether r is more like a table than an earlier series. Within
// a rank the one with more values wins, but of two single lines the earlier.
func (r *series) outranks(earlier *series) bool {
	if r.rank() != earlier.rank() {
		return r.rank() > earlier.rank()
	}
	if r.rows == 1 && earlier.rows == 1 {
		return false
	}
	return r.rows*r.first.Values() > earlier.rows*earlier.first.Values()
}

// resemblesRecord reports whether a line could be a record of r that lost or gained a field.
func (r *series) resemblesRecord(c split.Census, fields int) bool {
	difference := max(fields-len(r.roles), len(r.roles)-fields)
	return r.hasText && c.Values() > 0 && c.Labels == r.first.Labels && difference <= 2
}
