package store

import (
	"cmp"
	"context"
	"strconv"

	"github.com/collecth5/collect-h5/internal/h5"
	"github.com/collecth5/collect-h5/internal/store/encode"
	"github.com/collecth5/collect-h5/internal/store/schema"
)

// Outcome says what became of a table that a [Writer] accepted.
type Outcome uint8

// The outcomes.
const (
	Added    Outcome = iota
	Replaced         // it takes the place of a stored one
	Present          // the collection had its source already
	Repeated         // its source equals one that came earlier in this job, whose ticket it shares
)

// Writer adds tables to a collection. It is for one goroutine at a time. After
// an error that is no [h5.Refusal], all that is left is to close the collection.
type Writer struct {
	collection *Collection
	cfg        Config
	index      *index
	plan       Plan

	current       *file   // where new tables go; nil until a new part is needed
	edited        []*file // those with a draft
	rootsToChange []*file // those that need a draft even if none of their tables changes
	firstPending  Ticket  // no table before it waits for publication
	latest        Ticket  // no table after it is new in a draft

	packer encode.Packer // for the tables of other collections

	arrival  arrival
	isOpen   bool              // further tables of that source are to come
	replaces map[Ticket]Ticket // the stored table whose place each new one takes

	sampler       *sampler // of the stored tables that are kept
	printsAll     bool     // each new table is printed back, not only a sample
	otherReadings int
}

func newWriter(c *Collection, cfg Config, x *index, plan Plan) *Writer {
	return &Writer{
		collection: c, cfg: cfg, index: x, plan: plan,
		replaces: map[Ticket]Ticket{}, sampler: newSampler(cfg.Thorough), printsAll: cfg.Thorough,
	}
}

// Packing returns the settings for the packers of this writer's tables.
func (w *Writer) Packing() encode.Packing {
	p := encode.Packing{Options: w.plan.Options, Level: w.cfg.Level}
	if !w.cfg.DryRun {
		p.Scratch = w.collection.Scratch
	}
	return p
}

// Has reports whether something is stored, or about to be, under name.
func (w *Writer) Has(name string) bool {
	holder, _ := w.index.holder(name)
	return holder != nil
}

// Exists is [Collection.Exists].
func (w *Writer) Exists() bool { return w.collection.Exists() }

// Status says where the table of a ticket stands.
func (w *Writer) Status(t Ticket) Status { return w.index.status(t) }

// Earlier returns the ticket that [Collection.Scan] gave the stored table which t replaces.
func (w *Writer) Earlier(t Ticket) Ticket {
	if earlier, replaces := w.replaces[t]; replaces {
		return earlier
	}
	return noTicket
}

// Pending returns about the size of the files that would be written now.
func (w *Writer) Pending() (size int64) {
	for _, f := range w.edited {
		if f.draft.isChanged() {
			size += f.draftSize()
		}
	}
	return size
}

// Add accepts a packed table, or returns an [h5.Refusal]. It is done with the
// table when it returns. The tables of one source must come one after the other,
// and are taken all or not at all: a refusal also takes back those before it.
func (w *Writer) Add(ctx context.Context, t *encode.Table) (Ticket, Outcome, error) {
	return w.add(ctx, t, origin{})
}

func (w *Writer) add(ctx context.Context, t *encode.Table, from origin) (ticket Ticket, outcome Outcome, err error) {
	if w.isOpen && !w.arrival.goesOnWith(t) {
		if err := w.abandon(); err != nil {
			return 0, 0, err
		}
	}
	err = t.Refusal()
	if !w.isOpen {
		w.open(t, from)
		if err == nil {
			err = w.begin(ctx, t)
		}
	}
	if err == nil {
		ticket, outcome, err = w.arrival.add(w, ctx, t)
	}
	if h5.IsRefusal(err) {
		return 0, 0, cmp.Or(w.abandon(), err)
	}
	w.arrival.number = t.PieceNumber()
	w.isOpen = t.More
	return ticket, outcome, err
}

// open starts on the source whose first table is t. The original of a compressed
// file is compared by itself, but stands or falls with the tables that came before it.
func (w *Writer) open(t *encode.Table, from origin) {
	source := w.plan.Options.SourceKey(&t.Entry)
	first := noTicket
	if last := w.arrival; t.IsOriginal() && last.source == source && last.first != noTicket && w.index.slots[last.first].state.isPending() {
		first = last.first
	}
	w.arrival = arrival{origin: from, source: source, content: contentOf(&t.Entry), first: first, add: (*Writer).addNew}
	w.isOpen = true
}

// abandon takes back the tables of a source whose last one has not been accepted.
func (w *Writer) abandon() error {
	wasOpen := w.isOpen
	w.isOpen = false
	if !wasOpen || w.arrival.first == noTicket {
		return nil
	}
	return w.TakeBack(w.arrival.first)
}

func (w *Writer) fileOf(t Ticket) *file { return w.collection.files[w.index.slots[t].file] }

// target returns the file for new tables.
func (w *Writer) target() *file {
	if w.current == nil {
		w.current = w.collection.newPart()
	}
	return w.current
}

// put writes a table of the arriving source into the draft of f. old is the one whose place it takes, or nil.
func (w *Writer) put(ctx context.Context, t *encode.Table, f *file, old *heldEntry) (Ticket, error) {
	if err := w.checkLayer(t); err != nil {
		return 0, err
	}
	d, err := w.edit(ctx, f)
	if err != nil {
		return 0, err
	}
	ticket := Ticket(len(w.index.slots))
	rename := h5.Rename{From: t.Name, To: t.Name}
	if w.arrival.freed[t.WholeName()] || w.index.isBeingRemoved(t.Name) {
		rename.From = h5.StandInPrefix + strconv.Itoa(int(ticket))
	}
	if old != nil {
		rename.Replaces = old.Name
	}
	digest, err := w.putOrLink(f, ticket, rename, t)
	if err != nil {
		return 0, err
	}
	if old != nil {
		w.replaces[ticket] = old.ticket
	}
	d.tables++
	w.latest = ticket
	f.entries++

	s := slot{name: t.Name, digest: digest, values: t.Source.Values, content: w.arrival.content, file: f.id, state: adding}
	return w.enterTable(t, s, traitsOf(&t.Entry, w.arrival.source)), nil
}

// enterTable makes s, which serves for t, the holder of its name.
func (w *Writer) enterTable(t *encode.Table, s slot, with traits) Ticket {
	s.reading = uint32(t.Reading())
	s.exact = t.Source.Exact || t.Kind == schema.Bytes
	with.isPartial = w.arrival.isPartial
	ticket := w.enter(s, with)
	if t.Source.Unchecked {
		w.index.salvaged[ticket] = t.Origin()
	}
	return ticket
}

// enter adds a slot to those of the arriving source.
func (w *Writer) enter(s slot, with traits) Ticket {
	s.continues = w.arrival.first != noTicket
	ticket := w.index.enter(s, with)
	if !s.continues {
		w.arrival.first = ticket
	}
	return ticket
}

// checkLayer refuses a table that differs from the layers of the cube. The first one decides them.
func (w *Writer) checkLayer(t *encode.Table) error {
	cube := w.collection.cube
	switch {
	case !t.IsLayer():
	case cube == nil:
		w.collection.cube = &schema.Cube{Type: t.Type, Rows: t.Rows, Cols: t.Cols}
	case cube.Rows != t.Rows || cube.Cols != t.Cols:
		return encode.RefuseForCube("its shape is %v, and the cube's is %v", schema.Shape{Rows: t.Rows, Cols: t.Cols}, schema.Shape{Rows: cube.Rows, Cols: cube.Cols})
	case !cube.Type.Equal(t.Type):
		return encode.RefuseForCube("its values are %v, and the cube's are %v", t.Type, cube.Type)
	}
	return nil
}

// TakeBack undoes the adding of the source that the ticket is for, with all its
// tables and any that repeated them, unless that has been published. What it was
// to replace stays as it was. Taking back the latest sources, last first, frees their space.
func (w *Writer) TakeBack(t Ticket) error { return w.takeBack(t, withdrawn) }

func (w *Writer) takeBack(t Ticket, as state) error {
	if !w.index.slots[t].state.isPending() {
		return nil
	}
	first, last := w.index.cameWith(t)
	for t := last; t >= first; t-- {
		if err := w.undo(t, as); err != nil {
			return err
		}
	}
	return nil
}

func (w *Writer) undo(t Ticket, as state) error {
	s := w.index.slots[t]
	w.index.withdraw(t, as)
	f := w.fileOf(t)
	switch {
	case s.state == adding:
		f.entries--
		delete(w.replaces, t)
		return f.drop(t, s.name, w.isLatest(t))
	case s.state == removing:
		f.entries++
		delete(f.draft.removals, t)
	case f.draft != nil:
		delete(f.draft.amendments, t)
	}
	return nil
}

// isLatest reports whether all tables that were written after that of t have been taken back.
func (w *Writer) isLatest(t Ticket) bool {
	for w.latest > t && w.index.slots[w.latest].state != adding {
		w.latest--
	}
	return w.latest <= t
}
