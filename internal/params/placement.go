package params

import (
	"slices"
	"sync/atomic"
)

// This file finds the columns of a list that the numbers of a path belong to, if
// their order does not tell: out_8_1.dat beside a list of T, L and seed. One path
// may fit by chance, so all of its kind have a vote.

// Further numbers of a path, and further columns, are placed only by their order.
const (
	maxPlaces  = 6
	maxColumns = 64
)

// pathKind stands for the paths whose numbers are placed alike.
type pathKind struct {
	list              *matcher
	name              uint64 // see [kindKey]
	inFolders, inName int    // how many numbers they have there
}

// mayVote asks only one in sixteen of a long series of paths that are alike.
func (r *reading) mayVote(path string) bool {
	r.alike++
	if !differsOnlyInDigits(path, r.latestVoter) {
		r.latestVoter, r.alike = path, 0
	}
	return r.alike < 256 || r.alike%16 == 0
}

// votes counts, for each number of a kind's paths, how often each column holds its value.
type votes struct {
	paths    int
	byColumn [maxPlaces][]int
	outcome  atomic.Pointer[placement] // nil until it is asked for
}

func (v *votes) clone() *votes {
	c := &votes{paths: v.paths}
	for place, counts := range v.byColumn {
		c.byColumn[place] = slices.Clone(counts)
	}
	return c
}

// A placement has a column for each number of a path, those of its folders first, or -1.
type placement struct {
	columns []int // nil if the votes leave a doubt
	// overrulesOrder means that the name's numbers fit these columns better than the first ones.
	overrulesOrder bool
}

// add counts the numbers of one path. They cannot belong to the columns that its keys have taken.
func (v *votes) add(m *matcher, numbers []*nameValue, keyed query) {
	v.paths++
	v.outcome.Store(nil)
	for place, number := range numbers {
		if v.byColumn[place] == nil {
			v.byColumn[place] = make([]int, min(len(keyed), maxColumns))
		}
		holders := m.columnsHolding(number.Value)
		for column := range v.byColumn[place] {
			if holders>>column&1 == 1 && keyed[column] == nil {
				v.byColumn[place][column]++
			}
		}
	}
}

// decide returns the outcome of the votes, for the search of any path of their kind.
func (v *votes) decide(of *search) *placement {
	if known := v.outcome.Load(); known != nil {
		return known
	}
	kind, inOrder := of.kind, of.placeNumbers(slices.Clone(of.keyed), of.inName)
	// The bare numbers must find columns, or the 7 of a run that is not listed would just be passed over.
	needed := min(len(of.bare), len(inOrder))
	s := placementSearch{votes: v, kind: kind}
	s.extend(nil, 0)
	p := &placement{}
	isConvincing := v.paths*countPlaced(s.best) >= 2 // One number may well fit by chance.
	if s.ties == 0 && isConvincing && countPlaced(s.best[kind.inFolders:]) >= needed {
		p.columns = s.best
		p.overrulesOrder = v.overrules(s.best, kind.inFolders, inOrder)
	}
	v.outcome.Store(p)
	return p
}

func countPlaced(columns []int) (placed int) {
	for _, column := range columns {
		if column >= 0 {
			placed++
		}
	}
	return placed
}

// overrules asks for much, since a run that is not listed costs the right column a vote too.
func (v *votes) overrules(columns []int, first int, inOrder []int) bool {
	for i, column := range columns[first:] {
		counts := v.byColumn[first+i]
		if column < 0 || i >= len(inOrder) || inOrder[i] >= len(counts) {
			continue
		}
		byOrder := counts[inOrder[i]]
		if byOrder < counts[column] && (counts[column] == v.paths || 2*byOrder < counts[column]) {
			return true
		}
	}
	return false
}

// A placementSearch tries each number in the columns that most votes have gone to.
type placementSearch struct {
	*votes
	kind  pathKind
	best  []int
	score int
	ties  int
	tried int
}

// maxTries ends a search among many columns with the same values, which is in doubt anyway.
const maxTries = 100_000

// extend tries all ways to place the remaining numbers. The best places most of the
// name's numbers, then most of the folders', and then keeps the order of the columns.
func (s *placementSearch) extend(columns []int, score int) {
	place := len(columns)
	if s.tried++; s.tried > maxTries {
		s.ties++
		return
	}
	if place == s.kind.inFolders+s.kind.inName {
		s.consider(columns, score)
		return
	}
	gain := 2
	if place >= s.kind.inFolders {
		gain = 2 * (maxPlaces + 1)
	}
	most := slices.Max(s.byColumn[place])
	for column, count := range s.byColumn[place] {
		if count == most && 2*count > s.paths && !slices.Contains(columns, column) {
			s.extend(append(columns, column), score+gain)
		}
	}
	s.extend(append(columns, -1), score)
}

func (s *placementSearch) consider(columns []int, score int) {
	placed := slices.DeleteFunc(slices.Clone(columns), func(column int) bool { return column < 0 })
	if slices.IsSorted(placed) {
		score++
	}
	switch {
	case score > s.score:
		s.best, s.score, s.ties = slices.Clone(columns), score, 0
	case score == s.score:
		s.ties++
	}
}
