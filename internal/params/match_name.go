package params

import (
	"slices"
	"strings"

	"github.com/collecth5/collect-h5/internal/value/attr"
)

// matchName returns the rows that a name fits without a pattern. A value whose
// key is a column's name belongs to that column, a word to the column that holds
// it, and the other numbers to the other columns in order. It renames the bare
// numbers among tokens after their columns.
func (m *matcher) matchName(stem string, tokens []token, folders, header []attr.Attr) []int {
	keyed, numbers, bareNumbers := m.sortTokens(tokens)
	for column, words := range m.words {
		if keyed[column] == nil && len(words) > 0 {
			keyed[column] = longestWord(stem, words, keyed)
		}
	}

	// The name may repeat what its folders or header say (L=6/out_6_1.dat), or
	// leave it out (L=6/out_1.dat), and may hold numbers that are no parameters (v2_6_1.dat).
	for _, context := range [][]attr.Attr{slices.Concat(folders, header), folders} {
		for _, leftOut := range [][]attr.Attr{nil, context} {
			for _, candidates := range [][]*token{numbers, bareNumbers} {
				q := slices.Clone(keyed)
				m.fill(q, leftOut)
				columns := m.placeNumbers(q, candidates)
				if m.contradicts(q, context) {
					continue
				}
				m.fill(q, context)
				if rows := m.find(q); rows != nil {
					m.rename(candidates, columns)
					return rows
				}
			}
		}
	}

	// A run that is not listed is named like its siblings, if its numbers fill the columns exactly.
	columns := m.placeNumbers(keyed, numbers)
	if len(columns) == len(numbers) && keyed.isComplete() {
		m.rename(numbers, columns)
	}
	return nil
}

// sortTokens returns the values whose keys name columns, the other numbers, and the bare ones among those.
func (m *matcher) sortTokens(tokens []token) (keyed query, numbers, bareNumbers []*token) {
	keyed = make(query, len(m.names))
	for i := range tokens {
		t := &tokens[i]
		column := slices.Index(m.names, t.Name)
		switch {
		case t.bare:
			numbers = append(numbers, t)
			bareNumbers = append(bareNumbers, t)
		case column >= 0:
			keyed[column] = t.Value
		case t.number:
			numbers = append(numbers, t)
		}
	}
	return keyed, numbers, bareNumbers
}

// placeNumbers gives numbers to the open columns of q in order, and returns those columns.
func (m *matcher) placeNumbers(q query, numbers []*token) (columns []int) {
	for column := range q {
		if q[column] == nil && m.hasNumbers[column] && len(columns) < len(numbers) {
			q[column] = numbers[len(columns)].Value
			columns = append(columns, column)
		}
	}
	return columns
}

// rename calls bare numbers after the columns that they were placed in.
func (m *matcher) rename(numbers []*token, columns []int) {
	for i, column := range columns {
		if numbers[i].bare {
			numbers[i].Name = m.names[column]
		}
	}
	// A number beyond the list's columns must not pass for one of them.
	for i, t := range numbers[len(columns):] {
		if t.bare && slices.Contains(m.names, t.Name) {
			t.Name = positional(len(m.names) + i + 1)
		}
	}
}

// longestWord returns the first of words that the stem holds between
// underscores, or nil. One that no other column has used is preferred.
func longestWord(stem string, words map[string]bool, used query) any {
	var alreadyUsed any
	for parts := strings.Split(stem, "_"); len(parts) > 0; {
		word, length := wordAtStart(parts, words)
		if length > 0 && !slices.Contains(used, any(word)) {
			return word
		}
		if length > 0 {
			alreadyUsed = word
		}
		parts = parts[max(length, 1):]
	}
	return alreadyUsed
}

// wordAtStart returns the longest of words that the first parts spell, and the number of those parts.
func wordAtStart(parts []string, words map[string]bool) (word string, length int) {
	for length = len(parts); length > 0; length-- {
		word = strings.Join(parts[:length], "_")
		if words[word] {
			return word, length
		}
	}
	return "", 0
}
