package params

import (
	"slices"
	"strings"

	"github.com/collecth5/collect-h5/internal/value/attr"
)

// A search holds what a path offers for finding its row without a pattern. A value
// whose key is a column's name belongs to that column, and a word to the column that holds it.
type search struct {
	*matcher
	keyed query
	// inName has the other numbers of the file's name, and bare those among them that have no key.
	inName, bare []*nameValue
	// numbers has those of the folders too, before them, or is nil if they are too many.
	numbers []*nameValue
	kind    pathKind
}

func (m *matcher) newSearch(stem string, name, folders []nameValue) search {
	s := search{matcher: m, keyed: make(query, len(m.names))}
	s.inName, s.bare = make([]*nameValue, 0, len(name)), make([]*nameValue, 0, len(name))
	for i := range name {
		v := &name[i]
		column := slices.Index(m.names, v.Name)
		isRepeated := i+1 < len(name) && name[i+1].isRepeat
		switch {
		case v.isBare:
			if !v.isRepeat || !slices.Contains(m.names, name[i-1].Name) {
				s.inName = append(s.inName, v)
				s.bare = append(s.bare, v)
			}
		case column >= 0:
			s.keyed[column] = v.Value
		case v.isNumber && !isRepeated:
			s.inName = append(s.inName, v)
		}
	}
	for column, words := range m.words {
		if s.keyed[column] == nil && len(words) > 0 {
			s.keyed[column] = longestWord(stem, words, s.keyed)
		}
	}
	if len(s.inName) > maxPlaces {
		return s
	}

	var kind uint64 // Names without values have nothing to place, and are alike in that.
	if len(name) > 0 {
		kind = name[0].kind
	}

	// In a folder's name, a number with another key than the list's is about something else.
	for i, v := range folders {
		if !v.isRepeat && (v.isBare || v.isNumber && !m.named) {
			s.numbers = append(s.numbers, &folders[i])
		}
	}
	s.numbers = append(s.numbers, s.inName...)
	s.numbers = s.numbers[max(0, len(s.numbers)-maxPlaces):]
	s.kind = pathKind{m, kind, len(s.numbers) - len(s.inName), len(s.inName)}
	return s
}

// fillWords takes the words that name folders, as in ising/out_8.dat.
func (s *search) fillWords(dir string) {
	for column, words := range s.words {
		if s.keyed[column] != nil || len(words) == 0 {
			continue
		}
		for folder := range strings.SplitSeq(dir, "/") {
			if word := longestWord(folder, words, s.keyed); word != nil && word != "" {
				s.keyed[column] = word
			}
		}
	}
}

// find returns the rows that fit, given the parameters of the folders, and those of
// configuration and header. It calls bare numbers after their columns. isPlaced
// means that the other paths of the kind have shown which those are.
func (s *search) find(v *votes, dir string, folders, contents []attr.Attr) (rows []int, isPlaced bool) {
	context := slices.Concat(folders, contents)
	if v == nil { // The path was never seen, so it has only its own vote.
		v = &votes{}
		v.add(s.matcher, s.numbers, s.keyed)
	}
	p := v.decide(s)
	if !p.overrulesOrder {
		rows, numbers, columns := s.findInOrder(context, folders)
		if rows != nil && s.checkAlike(rows) == nil {
			s.rename(numbers, columns)
			return rows, false
		}
	}

	inName := slices.Clone(s.keyed)
	s.fillWords(dir)
	if rows, fits := s.findPlaced(p.columns, context); rows != nil || fits && p.overrulesOrder {
		s.rename(s.numbers, p.columns)
		return rows, true
	}
	for _, keyed := range []query{s.keyed, inName} {
		s.keyed = keyed
		if rows, numbers, columns := s.findInOrder(context, folders); rows != nil {
			s.rename(numbers, columns)
			return rows, false
		}
	}
	// A run that is not listed is named like its siblings, if its numbers fill the columns exactly.
	if columns := s.placeNumbers(s.keyed, s.inName); len(columns) == len(s.inName) && s.keyed.isComplete() {
		s.rename(s.inName, columns)
	}
	return nil, false
}

// findPlaced puts the numbers in the given columns. They do not fit if the context says otherwise.
func (s *search) findPlaced(columns []int, context []attr.Attr) (rows []int, fits bool) {
	if columns == nil {
		return nil, false
	}
	q := slices.Clone(s.keyed)
	for place, column := range columns {
		if column >= 0 {
			q[column] = s.numbers[place].Value
		}
	}
	if s.contradicts(q, context) {
		return nil, false
	}
	s.fill(q, context)
	return s.matcher.find(q), true
}

// findInOrder puts the name's numbers in the open columns from the left. The name may
// repeat what its folders or header say (L=6/out_6_1.dat), or leave it out
// (L=6/out_1.dat), and may hold numbers that are no parameters (v2_6_1.dat).
func (s *search) findInOrder(whole, folders []attr.Attr) (rows []int, numbers []*nameValue, columns []int) {
	for _, context := range [][]attr.Attr{whole, folders} {
		for _, leftOut := range [][]attr.Attr{nil, context} {
			for _, numbers := range [][]*nameValue{s.inName, s.bare} {
				q := slices.Clone(s.keyed)
				s.fill(q, leftOut)
				columns := s.placeNumbers(q, numbers)
				if s.contradicts(q, context) {
					continue
				}
				s.fill(q, context)
				if rows := s.matcher.find(q); rows != nil {
					return rows, numbers, columns
				}
			}
		}
	}
	return nil, nil, nil
}

// placeNumbers gives numbers to the open columns of q in order, and returns those columns.
func (m *matcher) placeNumbers(q query, numbers []*nameValue) (columns []int) {
	for column := range q {
		if q[column] == nil && m.hasNumbers[column] && len(columns) < len(numbers) {
			q[column] = numbers[len(columns)].Value
			columns = append(columns, column)
		}
	}
	return columns
}

// rename calls bare numbers after the columns that they were placed in.
func (m *matcher) rename(numbers []*nameValue, columns []int) {
	unplaced := 0
	for i, v := range numbers {
		switch {
		case i < len(columns) && columns[i] >= 0:
			if v.isBare {
				v.Name = m.names[columns[i]]
			}
		default: // A number beyond the list's columns must not pass for one of them.
			unplaced++
			if v.isBare && slices.Contains(m.names, v.Name) {
				v.Name = positional(len(m.names) + unplaced)
			}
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
