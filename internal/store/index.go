package store

import "github.com/collecth5/collect-h5/internal/store/schema"

// Ticket stands for a table that a [Writer] has accepted.
type Ticket int32

// fate is where a table stands. It is the one field that tells.
type fate uint8

const (
	stored fate = iota // an earlier job stored it, and this one has not met it

	// These wait for the next publication, and can be taken back.
	adding    // it is new in a draft
	replacing // it is in a draft, in the place of a stored one
	matching  // a stored one has been read back and serves for it
	amending  // the same, and a draft gives that further attributes

	safe // it has been read back from what was published

	withdrawn // it was taken back
	displaced // it was salvaged, and taken back for a good copy
)

// isPending reports whether the table waits for the next publication.
func (f fate) isPending() bool { return adding <= f && f <= amending }

func (f fate) isTakenBack() bool { return f == withdrawn || f == displaced }

// slot is the little that is remembered of each table, old or new. There may be millions.
type slot struct {
	name     string
	digest   schema.Digest // with which it must be found
	values   uint64        // the checksum with which its values must be found; unknown if it is only stored
	identity schema.Digest // of all that its source held; likewise

	file     int32  // its place among the files of the collection
	layer    int32  // in a cube, where an earlier job stored it
	previous Ticket // the stored one that it matches or replaces
	fate     fate

	contested bool // another input of this job has other content under its name
	exact     bool // it is known to give its source back
	readBack  bool // it has been found in the file that is to be published
}

// index knows all names of a collection, and which table has each.
type index struct {
	slots   []slot
	holders holders
	// salvaged holds the origins of the tables of this job that come from a cut bundle.
	salvaged map[Ticket]string
}

func newIndex(expected int) *index {
	return &index{slots: make([]slot, 0, expected), holders: newHolders(expected), salvaged: map[Ticket]string{}}
}

// enter makes s the holder of its name.
func (x *index) enter(s slot) Ticket {
	ticket := Ticket(len(x.slots))
	x.slots = append(x.slots, s)
	x.holders.set(x.slots, ticket)
	return ticket
}

// holder returns the table that has a name, or nil. The slot is valid until the next call of enter.
func (x *index) holder(name string) (*slot, Ticket) {
	ticket, taken := x.holders.get(x.slots, name)
	if !taken || x.slots[ticket].fate.isTakenBack() {
		return nil, 0
	}
	return &x.slots[ticket], ticket
}

// swap exchanges the tables of two tickets of one name, so that the first holds that.
func (x *index) swap(first, second Ticket) {
	x.slots[first], x.slots[second] = x.slots[second], x.slots[first]
	x.slots[first].contested = x.slots[second].contested
	x.holders.set(x.slots, first)
}

// withdraw gives a pending table's name back to the one that had it before, if any.
func (x *index) withdraw(t Ticket, as fate) {
	s := &x.slots[t]
	if s.fate != adding {
		x.holders.set(x.slots, s.previous)
	}
	s.fate = as
}

// Status is where the table of a ticket stands.
type Status struct {
	Name string
	// Held means that it has not been taken back.
	Held bool
	// New means that it will be written, and is not yet published.
	New bool
	// Verified means that it has been read back from the file that holds it.
	Verified bool
	// Contested means that another input of this job has other content under its name.
	Contested bool
	// Orphaned means that it gave way to a copy which was then taken back itself.
	Orphaned bool
}

func (x *index) status(t Ticket) Status {
	s := &x.slots[t]
	held := !s.fate.isTakenBack()
	status := Status{
		Name:      s.name,
		Held:      held,
		New:       s.fate == adding || s.fate == replacing,
		Verified:  held && s.readBack,
		Contested: held && s.contested,
	}
	if s.fate == displaced {
		holder, _ := x.holder(s.name)
		status.Orphaned = holder == nil
	}
	return status
}
