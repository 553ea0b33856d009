package store

import (
	"context"
	"fmt"
	"path"

	"github.com/collecth5/collect-h5/internal/h5/libhdf5"
	"github.com/collecth5/collect-h5/internal/job/report"
	"github.com/collecth5/collect-h5/internal/source"
	"github.com/collecth5/collect-h5/internal/value/element"
)

// Ticket stands for a table that a [Writer] has accepted.
type Ticket int32

// Refusal is why one table cannot be stored. The writer goes on working.
type Refusal struct{ Reason string }

func (r *Refusal) Error() string { return r.Reason }

func refuse(format string, args ...any) error { return &Refusal{fmt.Sprintf(format, args...)} }

// slot is the little that is remembered of each name, old or new.
type slot struct {
	name     string
	digest   uint64 // of the type, shape and attributes that it must be found with
	values   uint64 // the same for its values; unknown if only stored
	content  uint64 // of all that its source held
	rows     int    // 0 if it is not a run
	cols     int32
	run      int32
	volume   int32
	previous Ticket // the stored one that it matched or replaces
	state    state
}

type state uint8

const (
	stored state = iota // from an earlier run
	matched
	added
	replacing
	withdrawn
)

func newSlot(e *Entry, v *volume, s state) slot {
	n := slot{name: e.Name, run: int32(e.run), volume: v.id, state: s}
	if e.Kind == Numbers && e.Filename != "" {
		n.rows, n.cols = e.Rows, int32(e.Cols)
	}
	return n
}

// enter makes s speak for its name.
func (w *Writer) enter(s slot) Ticket {
	if s.state == matched || s.state == replacing {
		w.count(s.previous, -1)
	}
	ticket := Ticket(len(w.slots))
	w.slots, w.index[s.name] = append(w.slots, s), ticket
	w.count(ticket, 1)
	return ticket
}

func (w *Writer) count(t Ticket, n int) {
	if s := &w.slots[t]; s.rows > 0 {
		w.shapes[Shape{s.rows, int(s.cols)}] += n
	}
}

// Add accepts a table, or returns a [*Refusal]. A Repeated table shares the
// earlier one's ticket. Add is done with the table when it returns.
// Calls are cheaper in batches, inside [libhdf5.Do].
func (w *Writer) Add(ctx context.Context, t *Table) (Ticket, report.Outcome, error) {
	if err := w.prepare(t); err != nil {
		return 0, 0, err
	}
	earlier, taken := w.index[t.Name]
	if taken && w.yields(earlier, t) {
		if err := w.TakeBack(earlier); err != nil {
			return 0, 0, err
		}
		w.rivalled[earlier] = yielded
		earlier, taken = w.index[t.Name]
	}
	if !taken {
		ticket, err := w.put(ctx, t, w.target(), added, 0)
		return ticket, report.Added, err
	}
	if s := w.slots[earlier]; s.state != stored {
		// Not even --replace applies: the other source is about to be deleted.
		if s.content != t.contentSum() {
			w.rivalled[earlier] = prevailed
			return 0, 0, refuse("another input of this run is also named %q, and differs; to keep both, give this one another output", t.Name)
		}
		if _, salvaged := w.salvaged[earlier]; salvaged && !t.Source.Unchecked {
			return 0, 0, refuse("an earlier part of this run holds a salvaged copy of %q; run again to replace that", t.Name)
		}
		return earlier, report.Repeated, nil
	}
	return w.addAgain(ctx, t, earlier)
}

// yields reports whether a table that was salvaged in this run makes way for t.
func (w *Writer) yields(earlier Ticket, t *Table) bool {
	origin, salvaged := w.salvaged[earlier]
	return salvaged && earlier >= w.committed && !t.Source.Unchecked && (origin == t.origin() || w.slots[earlier].content == t.contentSum())
}

func (w *Writer) noteSalvaged(ticket Ticket, t *Table) {
	if t.Source.Unchecked {
		w.salvaged[ticket] = t.origin()
	}
}

// origin is the same for all copies of one source, whatever their datasets are called.
func (e *Entry) origin() string {
	folder, _ := source.CutBundleExt(path.Base(e.Bundle))
	return source.Clean(folder + "/" + source.Clean(e.Filename))
}

// prepare fits t to the layout.
func (w *Writer) prepare(t *Table) error {
	t.run, t.Source.Text = 0, t.textSum()
	switch {
	case t.Type.Class == element.Record && recordTypeSize(t.Type) > 60_000:
		return refuse("its %d columns are too many for a table of records", t.Cols)
	case w.options.Layout == Stack && t.Kind == Numbers:
		t.Shape = []int{t.Rows, t.Cols}
		return nameForCube(t)
	case t.Shape == nil:
		t.setShape(w.options.Ndmin)
	}
	return nil
}

// recordTypeSize bounds the description of a record type, for which HDF5 has 64 kB.
func recordTypeSize(t element.Type) (size int) {
	for _, f := range t.Fields {
		size += len(f.Name) + 1 + 4 + 20
	}
	return size
}

func (t *Table) contentSum() uint64 {
	return digest(t.Type, []int{t.Rows, t.Cols, int(t.Source.Values)}, t.content(nil), false)
}

// put writes t into v.
func (w *Writer) put(ctx context.Context, t *Table, v *volume, as state, previous Ticket) (Ticket, error) {
	inCube := w.options.Layout == Stack && t.Kind == Numbers
	if inCube {
		if err := w.fitsCube(t); err != nil {
			return 0, err
		}
	}
	if err := w.edit(ctx, v); err != nil {
		return 0, err
	}
	name, attrs := t.Name, t.attrs()
	if as == replacing {
		name = standIn(Ticket(len(w.slots)))
	}
	err := libhdf5.Do(func() error {
		switch {
		case w.cfg.DryRun:
			return nil
		case inCube:
			return v.cube.put(t, attrs, w.writeChunks)
		}
		return v.tree.put(name, t, attrs, w.cfg.Level, w.writeChunks)
	})
	if err != nil {
		return 0, v.fail(err)
	}

	s := newSlot(&t.Entry, v, as)
	s.digest, s.values, s.content, s.previous = digest(t.Type, t.Shape, attrs, inCube), t.Source.Values, t.contentSum(), previous
	ticket := w.enter(s)
	w.noteSalvaged(ticket, t)
	v.added, v.estimate = v.added+1, v.estimate+t.Size()
	if as == replacing {
		v.replacing = append(v.replacing, ticket)
	} else {
		v.entries++
	}
	return ticket, nil
}

func (w *Writer) fitsCube(t *Table) error {
	switch c := w.cube; {
	case !t.Type.IsNumber():
		return refuse("a cube cannot hold records (a text column, or large integers beside fractions); use --layout tree")
	case c == nil:
		w.cube = &Cube{t.Type, t.Rows, t.Cols}
	case c.Rows != t.Rows || c.Cols != t.Cols:
		return refuse("its shape is %v, and the cube's is %v; use --layout tree", Shape{t.Rows, t.Cols}, Shape{c.Rows, c.Cols})
	case !c.Type.Equal(t.Type):
		return refuse("its values are %v, and the cube's are %v; use --layout tree", t.Type, c.Type)
	}
	return nil
}

func (w *Writer) writeChunks(dataset libhdf5.Object, t *Table) error {
	if t.chunkShape() == nil {
		return w.unpacker.readChunks(&t.Entry, t, func(value []byte) error { return dataset.Write(t.Type, nil, nil, value) })
	}
	for k := range t.chunks() {
		chunk, err := t.chunk(w.unpacker.buffer(), k)
		if err == nil {
			err = dataset.WriteChunk(t.chunkOffset(k), chunk)
		}
		if err != nil {
			return err
		}
	}
	return nil
}

// Holds reports whether a ticket is still good.
func (w *Writer) Holds(t Ticket) bool { return w.slots[t].state != withdrawn }

// rivalry is how a table fared against a later one of its name.
type rivalry uint8

const (
	prevailed rivalry = iota + 1
	yielded
)

// MayBeReplaced is why a source stays that running the same command again could cost its table.
const MayBeReplaced = "stored, but not deleted: another input may have a table of the same name, which --replace would put in its place next time"

// Objection says why a ticket's source must stay, although Add accepted it and
// nobody took it back, or returns "". It is known once all tables are added.
func (w *Writer) Objection(t Ticket) string {
	switch {
	case w.rivalled[t] == prevailed && w.Holds(t) && w.cfg.Replace:
		return MayBeReplaced
	case w.rivalled[t] == yielded && !w.Has(w.slots[t].name):
		return "not stored after all: it gave way to a copy that was then refused; run again without that copy"
	}
	return ""
}

// IsNew reports whether a ticket's table waits for its first Commit.
func (w *Writer) IsNew(t Ticket) bool {
	return t >= w.committed && (w.slots[t].state == added || w.slots[t].state == replacing)
}

// Describe returns the name and shape of a ticket's table. Bytes have no shape.
func (w *Writer) Describe(t Ticket) (name string, shape Shape) {
	s := &w.slots[t]
	return s.name, Shape{s.rows, int(s.cols)}
}

// TakeBack undoes the Add, since the last Commit, that gave the ticket, and any
// that repeated it. What it was to replace stays as it was.
func (w *Writer) TakeBack(t Ticket) error {
	s := w.slots[t]
	if s.state == withdrawn {
		return nil
	}
	v := w.volumes[s.volume]
	w.slots[t].state = withdrawn
	w.count(t, -1)
	name := s.name
	if s.state == added {
		delete(w.index, s.name)
		v.entries--
	} else {
		w.index[s.name], name = s.previous, standIn(t)
		w.count(s.previous, 1)
	}
	if s.state == matched {
		delete(v.amendments, t)
		return nil
	}
	v.estimate -= v.estimate / int64(v.added)
	v.added--
	switch {
	case w.cfg.DryRun:
		return nil
	case s.run > 0:
		v.cube.drop(int(s.run))
		return nil
	}
	return v.fail(v.tree.drop(name))
}
