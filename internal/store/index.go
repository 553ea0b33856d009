package store

import (
	"strings"

	"github.com/zeebo/xxh3"

	"github.com/collecth5/collect-h5/internal/hashtable"
	"github.com/collecth5/collect-h5/internal/store/schema"
)

// Ticket stands for a table that a [Writer] has accepted.
type Ticket int32

const noTicket Ticket = -1

// state is where a table stands.
type state uint8

const (
	stored state = iota // an earlier job stored it, and this one has not met it

	// These wait for the next publication, and can be taken back.
	adding   // it is new in a draft
	keeping  // a stored one has been read back and serves for it, perhaps with further attributes
	removing // it stands for no table, but for the end of a stored one

	safe    // it has been read back from what was published
	removed // the end of a stored one has been published

	withdrawn // it was taken back
	displaced // it was salvaged, and taken back for a good copy
)

func (s state) isPending() bool   { return adding <= s && s <= removing }
func (s state) isTakenBack() bool { return s == withdrawn || s == displaced }
func (s state) hasTable() bool    { return s != removing && s != removed && !s.isTakenBack() }

// slot is the little that is remembered of each table, old or new. There may be millions.
type slot struct {
	name   string
	digest schema.Digest // with which it must be found
	// values is the checksum with which its values must be found. It is 0 for one
	// that is only stored, unless that has been copied into a new file.
	values  uint64
	content content
	reading uint32 // see [encode.Table.Reading]; unknown if it is only stored

	file     int32  // its place among the files of the collection
	previous Ticket // the one that had its name before, or noTicket
	state    state

	continues bool // it came with the same source as the slot before it
	exact     bool // it is known to give its source back
	readBack  bool // it has been found in the file that is to be published
}

// traits are what only a few tables have, and is therefore not in their slots.
type traits struct {
	// key is that of its source if its name does not show that, and otherwise 0.
	key        sourceKey
	isOriginal bool // see [schema.Entry.IsOriginal]
	isPartial  bool // some pieces of its source did not come with it
	contested  bool // another input of this job has other content under its name
}

// A sourceKey is a hash of [schema.Options.SourceKey].
type sourceKey uint64

func keyOf(source string) sourceKey { return sourceKey(xxh3.HashString(source)) }

// index knows all names of a collection, and which table has each. Its slots
// are also the journal of a job: each says what is to happen under one name.
type index struct {
	slots   []slot
	holders *hashtable.Table // the tickets that had the names last
	traits  map[Ticket]traits
	// listed has the tables of those sources that are stored under another name than
	// their path: as pieces, in groups for their parameters, or without their folders.
	listed map[sourceKey][]Ticket
	// salvaged holds the origins of the tables of this job that come from a cut bundle.
	salvaged map[Ticket]string
}

func newIndex(expected int) *index {
	return &index{
		slots: make([]slot, 0, expected), holders: hashtable.New(expected),
		traits: map[Ticket]traits{}, listed: map[sourceKey][]Ticket{}, salvaged: map[Ticket]string{},
	}
}

func hashOf(name string) uint32 { return uint32(xxh3.HashString(name)) }

// traitsOf returns those of e, whose [schema.Options.SourceKey] is given.
func traitsOf(e *schema.Entry, source string) traits {
	t := traits{isOriginal: e.IsOriginal()}
	if strings.TrimPrefix(e.Name, schema.FilesGroup+"/") != source {
		t.key = keyOf(source)
	}
	return t
}

// isFrom reports whether the table of a ticket came from the source with this [schema.Options.SourceKey].
func (x *index) isFrom(t Ticket, source string) bool {
	if key := x.traits[t].key; key != 0 {
		return key == keyOf(source)
	}
	return strings.TrimPrefix(x.slots[t].name, schema.FilesGroup+"/") == source
}

// enter makes s the holder of its name.
func (x *index) enter(s slot, with traits) Ticket {
	ticket := Ticket(len(x.slots))
	x.slots = append(x.slots, s)
	x.slots[ticket].previous = x.giveName(ticket)
	if with != (traits{}) {
		x.traits[ticket] = with
	}
	if with.key != 0 {
		x.listed[with.key] = append(x.listed[with.key], ticket)
	}
	return ticket
}

// giveName makes t the holder of the name in its slot, and returns the one before, or noTicket.
func (x *index) giveName(t Ticket) Ticket {
	name := x.slots[t].name
	previous, found := x.holders.Put(hashOf(name), uint32(t), func(other uint32) bool { return x.slots[other].name == name })
	if !found {
		return noTicket
	}
	return Ticket(previous)
}

// lastWith returns the ticket that had a name last.
func (x *index) lastWith(name string) (t Ticket, found bool) {
	number, found := x.holders.Find(hashOf(name), func(t uint32) bool { return x.slots[t].name == name })
	return Ticket(number), found
}

// holder returns the table that has a name, or nil. The slot is valid until the next call of enter.
func (x *index) holder(name string) (*slot, Ticket) {
	ticket, taken := x.lastWith(name)
	if !taken || !x.slots[ticket].state.hasTable() {
		return nil, noTicket
	}
	return &x.slots[ticket], ticket
}

// contest notes that another input has other content under the name of t.
func (x *index) contest(t Ticket) {
	with := x.traits[t]
	with.contested = true
	x.traits[t] = with
}

// isBeingRemoved reports whether a name is free only once the drafts are finished.
func (x *index) isBeingRemoved(name string) bool {
	ticket, taken := x.lastWith(name)
	return taken && x.slots[ticket].state == removing
}

// listedUnder returns those listed tables of a source that have their names now.
func (x *index) listedUnder(key sourceKey) (tickets []Ticket) {
	for _, t := range x.listed[key] {
		if _, holder := x.holder(x.slots[t].name); holder == t {
			tickets = append(tickets, t)
		}
	}
	return tickets
}

// cameWith returns the first and the last of the slots that the source of t has filled.
func (x *index) cameWith(t Ticket) (first, last Ticket) {
	first, last = t, t
	for x.slots[first].continues {
		first--
	}
	for int(last+1) < len(x.slots) && x.slots[last+1].continues {
		last++
	}
	return first, last
}

// withdraw gives a pending slot's name back to the one that had it before, if any.
func (x *index) withdraw(t Ticket, as state) {
	s := &x.slots[t]
	if _, holder := x.holder(s.name); s.previous != noTicket && (holder == t || holder == noTicket) {
		x.giveName(s.previous)
	}
	s.state = as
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
	held := !s.state.isTakenBack()
	status := Status{
		Name:      s.name,
		Held:      held,
		New:       s.state == adding,
		Verified:  held && s.readBack,
		Contested: held && x.traits[t].contested,
	}
	if s.state == displaced {
		holder, _ := x.holder(s.name)
		status.Orphaned = holder == nil
	}
	return status
}
