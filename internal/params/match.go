package params

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"
	"sync"

	"github.com/collecth5/collect-h5/internal/flagname"
	"github.com/collecth5/collect-h5/internal/value/attr"
)

// A matcher finds the rows of a list that a file belongs to.
type matcher struct {
	*List
	hasNumbers []bool            // for each column
	negatives  []bool            // for each column, whether it holds a number below zero
	words      []map[string]bool // for each column, the values that are no numbers
	// wordsToNumberSigns replaces each of those words by #.
	wordsToNumberSigns *strings.Replacer

	mu      sync.Mutex
	indexes map[string]rowIndex // by [query.knownColumns]
	holders map[string]uint64   // see [matcher.columnsHolding]
}

// A rowIndex lists the rows for each [query.key] of one set of columns.
type rowIndex map[string][]int

func newMatcher(l *List) *matcher {
	m := &matcher{
		List:       l,
		hasNumbers: make([]bool, len(l.names)),
		negatives:  make([]bool, len(l.names)),
		words:      make([]map[string]bool, len(l.names)),
		indexes:    map[string]rowIndex{},
	}
	for column := range l.names {
		m.words[column] = map[string]bool{}
		for _, row := range l.rows {
			text, isText := row.Params[column].Value.(string)
			if isText && !isNumber(text) {
				m.words[column][text] = true
			} else {
				m.hasNumbers[column] = true
				m.negatives[column] = m.negatives[column] || Float(row.Params[column].Value) < 0
			}
		}
	}
	m.wordsToNumberSigns = numberSignReplacer(m.words)
	return m
}

func numberSignReplacer(columns []map[string]bool) *strings.Replacer {
	var words []string
	for _, column := range columns {
		words = slices.AppendSeq(words, maps.Keys(column))
	}
	// A replacer prefers the earlier word, and xy_2d must be preferred to xy.
	slices.SortFunc(words, func(a, b string) int { return cmp.Compare(len(b), len(a)) })
	var pairs []string
	for _, word := range words {
		if word != "" {
			pairs = append(pairs, word, "#")
		}
	}
	return strings.NewReplacer(pairs...)
}

// A query holds the value of each column, or nil where it is not known.
type query []any

func (q query) isComplete() bool { return !slices.Contains(q, nil) }

// knownColumns has a 1 for each column whose value is known, and a 0 for each other.
func (q query) knownColumns() string {
	known := make([]byte, len(q))
	for column, value := range q {
		known[column] = '0'
		if value != nil {
			known[column] = '1'
		}
	}
	return string(known)
}

// key joins the values that valueOf gives for the columns that q knows.
func (q query) key(valueOf func(column int) any) string {
	key := make([]byte, 0, 64)
	for column, value := range q {
		if value != nil {
			key = append(key, matchKey(valueOf(column))...)
			key = append(key, 0)
		}
	}
	return string(key)
}

func (m *matcher) newQuery(params []attr.Attr) query {
	q := make(query, len(m.names))
	m.fill(q, params)
	return q
}

// fill takes the columns that q does not know from params.
func (m *matcher) fill(q query, params []attr.Attr) {
	for column, name := range m.names {
		if q[column] == nil {
			q[column] = Lookup(params, name)
		}
	}
}

// contradicts reports whether params have another value for a column that q knows.
func (m *matcher) contradicts(q query, params []attr.Attr) bool {
	for column, name := range m.names {
		value := Lookup(params, name)
		if value != nil && q[column] != nil && !sameValue(value, q[column]) {
			return true
		}
	}
	return false
}

// find returns the rows that agree with q. A query that knows nothing finds none.
func (m *matcher) find(q query) []int {
	key := q.key(func(column int) any { return q[column] })
	if key == "" {
		return nil
	}
	return m.indexFor(q)[key]
}

// indexFor returns the index of the columns that q knows, which it builds at first need.
func (m *matcher) indexFor(q query) rowIndex {
	columns := q.knownColumns()
	m.mu.Lock()
	defer m.mu.Unlock()
	if index, built := m.indexes[columns]; built {
		return index
	}
	index := make(rowIndex, len(m.rows))
	for i, row := range m.rows {
		key := q.key(func(column int) any { return row.Params[column].Value })
		index[key] = append(index[key], i)
	}
	m.indexes[columns] = index
	return index
}

// dropIndexes frees the indexes until they are needed again.
func (m *matcher) dropIndexes() {
	m.mu.Lock()
	defer m.mu.Unlock()
	clear(m.indexes)
	m.holders = nil
}

// columnsHolding returns a bit for each of the first columns that holds a number.
func (m *matcher) columnsHolding(number any) uint64 {
	m.mu.Lock()
	defer m.mu.Unlock()
	if m.holders == nil {
		m.holders = map[string]uint64{}
		for _, row := range m.rows {
			for column, p := range row.Params[:min(len(row.Params), maxColumns)] {
				m.holders[matchKey(p.Value)] |= 1 << column
			}
		}
	}
	return m.holders[matchKey(number)]
}

// hasNegative reports whether the column that a key names holds a number below zero, and whether there is such a column.
func (m *matcher) hasNegative(key string) (has, isColumn bool) {
	column := slices.Index(m.names, safeName(key))
	return column >= 0 && m.negatives[column], column >= 0
}

// checkAlike returns an error unless the rows all have the same values.
func (m *matcher) checkAlike(rows []int) error {
	equalValues := func(a, b attr.Attr) bool { return attr.Equal(a.Value, b.Value) }
	first := m.rows[rows[0]]
	for _, i := range rows[1:] {
		if other := m.rows[i]; !slices.EqualFunc(first.Params, other.Params, equalValues) {
			return fmt.Errorf("fits several different rows of the parameter list (%s and %s); a %v with more fields, or with {#}, would tell which",
				first.place(), other.place(), flagname.Pattern)
		}
	}
	return nil
}

// matchNumber returns the row that the field {#} names, if the list is that long.
func (m *matcher) matchNumber(fields []attr.Attr) ([]int, error) {
	number, ok := attr.Get(fields, lineParam).(int64)
	if !ok || number < 1 || number > int64(len(m.rows)) {
		return nil, nil
	}
	index := int(number - 1)
	row := m.rows[index]
	for _, listed := range row.Params {
		if named := attr.Get(fields, listed.Name); named != nil && !sameValue(named, listed.Value) {
			return nil, fmt.Errorf("has %s=%s in its name, but row %d of the parameter list (%s) has %s",
				listed.Name, spelling(named), number, row.place(), spelling(listed.Value))
		}
	}
	return []int{index}, nil
}

// matchFields matches a pattern's values. The context, what folders, configuration and
// header say, only chooses among several rows.
func (m *matcher) matchFields(fields, context []attr.Attr) []int {
	q := m.newQuery(fields)
	rows := m.find(q)
	if len(rows) > 1 {
		m.fill(q, context)
		if fewer := m.find(q); fewer != nil {
			return fewer
		}
	}
	return rows
}
