package store

import (
	"context"

	"github.com/collecth5/collect-h5/internal/h5"
	"github.com/collecth5/collect-h5/internal/store/schema"
)

// Outcome says what became of a table that a [Writer] accepted.
type Outcome uint8

// The outcomes.
const (
	Added    Outcome = iota
	Replaced         // it takes the place of a stored one
	Present          // the stored one was read back, and holds all of it
	Repeated         // it equals one that came earlier in this job, and shares its ticket
)

// Writer adds tables to a collection. It is for one goroutine at a time. After
// an error that is no [h5.Refusal], all that is left is to close the collection.
type Writer struct {
	*Stored
	plan Plan

	current       *file   // where new tables go; nil until a new part is needed
	edited        []*file // those with a draft
	rootsToChange []*file // those that need a draft even if none of their tables changes
	firstPending  Ticket  // no table before it waits for publication
}

// Packing returns the settings for the packers of this writer's tables.
func (w *Writer) Packing() Packing {
	p := Packing{options: w.plan.Options, level: w.cfg.Level}
	if !w.cfg.DryRun {
		p.scratch = w.Scratch
	}
	return p
}

// Status says where the table of a ticket stands.
func (w *Writer) Status(t Ticket) Status { return w.index.status(t) }

// Earlier returns the ticket that [Collection.Scan] gave the stored table which t matches or replaces.
func (w *Writer) Earlier(t Ticket) Ticket { return w.index.slots[t].previous }

// Pending returns about the size of the files that would be written now.
func (w *Writer) Pending() (size int64) {
	for _, f := range w.edited {
		if f.draft.isChanged() {
			size += f.draftSize()
		}
	}
	return size
}

// Add accepts a packed table, or returns an [h5.Refusal]. It is done with the table when it returns.
func (w *Writer) Add(ctx context.Context, t *Table) (Ticket, Outcome, error) {
	if t.refusal != nil {
		return 0, 0, t.refusal
	}
	holder, earlier := w.index.holder(t.Name)
	switch {
	case holder == nil:
		ticket, err := w.put(ctx, t, slot{fate: adding, file: w.target().id})
		return ticket, Added, err
	case holder.fate == stored:
		return w.addOverStored(ctx, t, earlier)
	}
	return w.addOverOurs(ctx, t, earlier)
}

// target returns the file for new tables.
func (w *Writer) target() *file {
	if w.current == nil {
		w.current = w.newPart()
	}
	return w.current
}

// put writes t into a draft, and enters it as s, whose fate and file say how and where.
func (w *Writer) put(ctx context.Context, t *Table, s slot) (Ticket, error) {
	if err := w.checkLayer(t); err != nil {
		return 0, err
	}
	contents, err := t.forBuilder()
	if err != nil {
		return 0, err
	}
	f := w.files[s.file]
	d, err := w.edit(ctx, f)
	if err != nil {
		return 0, err
	}
	if s.fate == replacing {
		err = d.builder.Replace(t.Name, contents)
	} else {
		err = d.builder.Put(t.Name, contents)
	}
	if err != nil {
		return 0, f.writeError(err)
	}
	d.tables++
	d.estimate += t.Size()
	if s.fate == adding {
		f.entries++
	}
	s.digest = t.digest
	s.values = t.Source.Values
	return w.enter(t, s), nil
}

// enter makes t the holder of its name.
func (w *Writer) enter(t *Table, s slot) Ticket {
	s.name = t.Name
	s.identity = t.identity
	s.exact = t.Source.Exact
	ticket := w.index.enter(s)
	if t.Source.Unchecked {
		w.index.salvaged[ticket] = t.Origin()
	}
	return ticket
}

// checkLayer refuses a table that differs from the layers of the cube. The first one decides them.
func (w *Writer) checkLayer(t *Table) error {
	switch {
	case !t.inCube:
	case w.cube == nil:
		w.cube = &schema.Cube{Type: t.Type, Rows: t.Rows, Cols: t.Cols}
	case w.cube.Rows != t.Rows || w.cube.Cols != t.Cols:
		return withRemedy(UseTree, h5.Refusef("its shape is %v, and the cube's is %v", schema.Shape{t.Rows, t.Cols}, schema.Shape{w.cube.Rows, w.cube.Cols}))
	case !w.cube.Type.Equal(t.Type):
		return withRemedy(UseTree, h5.Refusef("its values are %v, and the cube's are %v", t.Type, w.cube.Type))
	}
	return nil
}

// TakeBack undoes the Add that gave the ticket, and any that repeated it, unless
// that has been published. What it was to replace stays as it was. Taking back
// the latest tables, last first, frees their space.
func (w *Writer) TakeBack(t Ticket) error { return w.takeBack(t, withdrawn) }

func (w *Writer) takeBack(t Ticket, as fate) error {
	s := w.index.slots[t]
	if !s.fate.isPending() {
		return nil
	}
	w.index.withdraw(t, as)
	f := w.files[s.file]
	switch s.fate {
	case matching:
		return nil
	case amending:
		delete(f.draft.amendments, s.name)
	default:
		f.draft.estimate -= f.draft.estimate / int64(f.draft.tables)
		f.draft.tables--
	}
	if s.fate == adding {
		f.entries--
	}
	return f.writeError(f.draft.builder.Drop(s.name))
}
