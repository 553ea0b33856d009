package params

import (
	"fmt"
	"slices"
	"strings"
	"sync"

	"github.com/collecth5/collect-h5/internal/value/attr"
)

// A matcher finds the rows of a list that a file belongs to.
type matcher struct {
	*List
	numeric []bool            // per column: some value is a number
	words   []map[string]bool // per column: the values that are not

	mu      sync.Mutex
	indexes map[string]map[string][]int // by which columns are known, then by their values
}

// A query holds what is known of each column, or nil.
type query []any

func newMatcher(l *List) *matcher {
	m := &matcher{
		List:    l,
		numeric: make([]bool, len(l.names)),
		words:   make([]map[string]bool, len(l.names)),
		indexes: map[string]map[string][]int{},
	}
	for _, row := range l.rows {
		for c, p := range row.Params {
			s, isText := p.Value.(string)
			if !isText || isNumber(s) {
				m.numeric[c] = true
				continue
			}
			if m.words[c] == nil {
				m.words[c] = map[string]bool{}
			}
			m.words[c][s] = true
		}
	}
	return m
}

// find returns the rows that agree with q. A query that knows nothing finds none.
func (m *matcher) find(q query) []int {
	known := make([]byte, len(q))
	for c, v := range q {
		if v != nil {
			known[c] = 1
		}
	}
	if !slices.Contains(known, 1) {
		return nil
	}
	key := func(value func(c int) any) string {
		var b strings.Builder
		for c := range known {
			if known[c] == 1 {
				b.WriteString(matchKey(value(c)))
				b.WriteByte(0)
			}
		}
		return b.String()
	}
	m.mu.Lock()
	index := m.indexes[string(known)]
	if index == nil {
		index = make(map[string][]int, len(m.rows))
		for i, row := range m.rows {
			k := key(func(c int) any { return row.Params[c].Value })
			index[k] = append(index[k], i)
		}
		m.indexes[string(known)] = index
	}
	m.mu.Unlock()
	return index[key(func(c int) any { return q[c] })]
}

// fill completes q from params, and reports whether they agree with what it held.
func (m *matcher) fill(q query, params []attr.Attr) bool {
	agree := true
	for c, name := range m.names {
		switch v := Lookup(params, name); {
		case q[c] == nil:
			q[c] = v
		case v != nil && !sameValue(v, q[c]):
			agree = false
		}
	}
	return agree
}

func (m *matcher) query(params []attr.Attr) query {
	q := make(query, len(m.names))
	m.fill(q, params)
	return q
}

// unique returns an error if rows are not all alike.
func (m *matcher) unique(rows []int) error {
	first := m.rows[rows[0]]
	for _, i := range rows[1:] {
		if !slices.EqualFunc(first.Params, m.rows[i].Params, func(a, b attr.Attr) bool { return attr.Equal(a.Value, b.Value) }) {
			return fmt.Errorf("fits several different rows of the parameter list (%s and %s); a --pattern with more fields, or with {#}, would tell which",
				first.place(), m.rows[i].place())
		}
	}
	return nil
}

// byFields matches a pattern's values. The context, what folders and header
// say, only chooses among several rows.
func (m *matcher) byFields(fields, context []attr.Attr) []int {
	q := m.query(fields)
	rows := m.find(q)
	if len(rows) > 1 {
		m.fill(q, context)
		if fewer := m.find(q); fewer != nil {
			return fewer
		}
	}
	return rows
}

// byName matches a name without a pattern. A value whose key is a column's name
// belongs to that column, a word to the column that holds it, and the other
// numbers to the other columns in order. Bare numbers take their column's name.
func (m *matcher) byName(stem string, tokens []token, folders, header []attr.Attr) []int {
	keyed := make(query, len(m.names))
	var numbers, bare []*token
	for i := range tokens {
		t := &tokens[i]
		if c := slices.Index(m.names, t.Name); c >= 0 && !t.bare {
			keyed[c] = t.Value
		} else if t.number {
			numbers = append(numbers, t)
			if t.bare {
				bare = append(bare, t)
			}
		}
	}
	for c, words := range m.words {
		if keyed[c] == nil && words != nil {
			keyed[c] = longestWord(stem, words, keyed)
		}
	}
	// The name may repeat what its folders or header say (L=6/out_6_1.dat), or
	// leave it out (L=6/out_1.dat), and may hold numbers that are no parameters (v2_6_1.dat).
	for _, context := range [][]attr.Attr{slices.Concat(folders, header), folders} {
		for _, leftOut := range [][]attr.Attr{nil, context} {
			for _, candidates := range [][]*token{numbers, bare} {
				q := slices.Clone(keyed)
				m.fill(q, leftOut)
				columns := m.assign(q, candidates)
				if !m.fill(q, context) {
					continue
				}
				if rows := m.find(q); rows != nil {
					m.rename(candidates, columns)
					return rows
				}
			}
		}
	}
	// A run that is not listed is named like its siblings, if its numbers fill the columns exactly.
	if columns := m.assign(keyed, numbers); len(columns) == len(numbers) && !slices.Contains(keyed, nil) {
		m.rename(numbers, columns)
	}
	return nil
}

// assign gives numbers to the open columns of q in order, and returns those columns.
func (m *matcher) assign(q query, numbers []*token) (columns []int) {
	for c := range q {
		if q[c] == nil && m.numeric[c] && len(columns) < len(numbers) {
			q[c] = numbers[len(columns)].Value
			columns = append(columns, c)
		}
	}
	return columns
}

func (m *matcher) rename(numbers []*token, columns []int) {
	for i, c := range columns {
		if numbers[i].bare {
			numbers[i].Name = m.names[c]
		}
	}
	// A number beyond the list's columns must not pass for one of them.
	for i, t := range numbers[len(columns):] {
		if t.bare && slices.Contains(m.names, t.Name) {
			t.Name = positional(len(m.names) + i + 1)
		}
	}
}

// longestWord returns the first and longest run of a stem's parts that is among
// words, or nil. One that no other column has used is preferred.
func longestWord(stem string, words map[string]bool, used query) any {
	var fallback any
	parts := strings.Split(stem, "_")
	for i := 0; i < len(parts); i++ {
		for j := len(parts); j > i; j-- {
			s := strings.Join(parts[i:j], "_")
			if !words[s] {
				continue
			}
			if !slices.Contains(used, any(s)) {
				return s
			}
			fallback, i = s, j-1
			break
		}
	}
	return fallback
}
