package verdict

import (
	"slices"

	"github.com/collecth5/collect-h5/internal/sweep"
)

// A Cause is why a set of files is in trouble.
type Cause uint8

// The causes.
const (
	HasFault   Cause = iota + 1 // one of its files stays
	InUse                       // a program works in its folder, or has put something there
	Unread                      // the job was stopped before it had read all of it
	NotStarted                  // it has no result, and its job may be in the queue
)

// trouble knows which sets must stay.
type trouble struct {
	known, found map[*sweep.Set]Cause
	// below has the shared sets under which some run stays.
	below map[*sweep.Set]bool
}

func findTrouble(f *Facts) *trouble {
	t := &trouble{known: f.Trouble, found: map[*sweep.Set]Cause{}, below: map[*sweep.Set]bool{}}
	for _, s := range f.Sources {
		if s.troublesItsRun(f) {
			t.add(s.Set, HasFault)
		}
	}
	for _, s := range f.Sources {
		if f.WholeRuns && !f.AcceptShort && s.Set != nil && s.Set.NotStarted && !t.holds(s.Set) {
			t.add(s.Set, NotStarted)
		}
	}
	for _, sets := range []map[*sweep.Set]Cause{t.known, t.found} {
		for set, cause := range sets {
			if Spreads(set, cause) {
				t.noteBelow(set.Above)
			}
		}
	}
	for _, set := range f.Elsewhere {
		t.noteBelow(set.Above)
	}
	return t
}

func (s Source) troublesItsRun(f *Facts) bool {
	if !f.WholeRuns {
		return s.showsLife()
	}
	isRivalled := s.IsContested || s.MayBeContested && !f.MoreToCome
	return s.ownVerdict() != Goes || isRivalled && !f.Keep
}

// ShowsLife reports whether some source shows that its run is going. If none does,
// a job that does not take whole runs needs no sets.
func (f *Facts) ShowsLife() bool { return slices.ContainsFunc(f.Sources, Source.showsLife) }

func (s Source) showsLife() bool {
	own := s.ownVerdict()
	return s.State == Open || own == Going || own == UnusualLength
}

func (t *trouble) add(set *sweep.Set, cause Cause) {
	if set != nil && t.known[set] == 0 && Spreads(set, cause) {
		t.found[set] = cause
	}
}

// Spreads reports whether trouble in a set keeps all that is in its folder. That
// of a shared file does only among folders of a like, since the top of a sweep
// has logs and notes that are no run's concern.
func Spreads(set *sweep.Set, cause Cause) bool {
	return set.IsRun || set.IsRepeated || cause == NotStarted
}

func (t *trouble) noteBelow(set *sweep.Set) {
	for ; set != nil && !t.below[set]; set = set.Above {
		t.below[set] = true
	}
}

// holds reports whether there is trouble in a set or in one above it.
func (t *trouble) holds(set *sweep.Set) bool {
	if len(t.known)+len(t.found) == 0 {
		return false
	}
	for ; set != nil; set = set.Above {
		if cause := max(t.known[set], t.found[set]); cause != 0 && Spreads(set, cause) {
			return true
		}
	}
	return false
}

// needs reports whether a run that stays may need a file of a set, which the given sets have links to.
func (t *trouble) needs(set *sweep.Set, linkedFrom []*sweep.Set) bool {
	return t.isNeeded(set) || slices.ContainsFunc(linkedFrom, func(from *sweep.Set) bool { return t.holds(from) || t.isNeeded(from) })
}

func (t *trouble) isNeeded(set *sweep.Set) bool {
	if set != nil && set.IsAside {
		set = set.Above
	}
	return t.below[set]
}

// isShared reports whether other runs have a say in whether the files of a set stay.
func isShared(set *sweep.Set) bool { return set != nil && (!set.IsRun || set.IsAside) }
