package store

import (
	"cmp"
	"context"
	"slices"

	"github.com/collecth5/collect-h5/internal/h5"
	"github.com/collecth5/collect-h5/internal/params"
	"github.com/collecth5/collect-h5/internal/store/encode"
	"github.com/collecth5/collect-h5/internal/store/rewrite"
	"github.com/collecth5/collect-h5/internal/store/schema"
	"github.com/collecth5/collect-h5/internal/store/verify"
	"github.com/collecth5/collect-h5/internal/value/attr"
)

// This file has the ways in which the tables of a source are added. version.go chooses one for each source.

// addNew writes a table, after any earlier version of its source has been removed.
func (w *Writer) addNew(ctx context.Context, t *encode.Table) (Ticket, Outcome, error) {
	a := &w.arrival
	if holder, earlier := w.index.holder(t.Name); holder != nil && holder.state != stored {
		return 0, 0, w.refuseRival(earlier, t)
	} else if holder != nil {
		return 0, 0, h5.Refusef("%s holds %q from another source; another output keeps both", w.fileOf(earlier).path, t.Name)
	}
	if a.held == nil {
		ticket, err := w.put(ctx, t, w.target(), nil)
		return ticket, Added, err
	}

	if a.growth != nil {
		if err := a.growth.check(t); err != nil {
			return 0, 0, err
		}
	}
	old := a.held.at(&t.Entry)
	if lost := a.lostParam(t, old); lost != "" {
		return 0, 0, a.refuseLoss("another " + lost)
	}
	if old != nil && a.inherit != nil {
		a.inherit(t, old.Entry)
		t.Complete(w.plan.Options)
	}
	// The file with the lowest number is published first, so that no moment is without a version.
	first := slices.MinFunc(a.held, func(a, b heldEntry) int { return cmp.Compare(a.ticket, b.ticket) })
	ticket, err := w.put(ctx, t, w.fileOf(first.ticket), old)
	if old == nil && a.outcome == Replaced {
		return ticket, Added, err
	}
	return ticket, a.outcome, err
}

// lostParam returns the name of a parameter that would be lost, or land on another table,
// if t took the place of old unasked. It returns "" if there is none. old may be nil.
func (a *arrival) lostParam(t *encode.Table, old *heldEntry) string {
	if a.refuseLoss == nil {
		return ""
	}
	lost := ""
	switch {
	case old == nil:
	case a.growth == nil && old.IsPiece() && old.Source.Values != t.Source.Values: // It is another table.
		lost = paramNotAmong(t.Params, old)
	case a.isEdited() || old.WholeName() != t.WholeName(): // Its group goes by its parameters.
		lost = conflictingParam(old.Entry, t)
	}
	for i := 0; i < len(a.held) && !t.More; i++ {
		if h := &a.held[i]; h.PieceNumber() > t.PieceNumber() {
			lost = cmp.Or(lost, paramNotAmong(t.Params, h))
		}
	}
	if len(a.original) > 0 && t.PieceNumber() == 0 {
		lost = cmp.Or(lost, paramNotAmong(slices.Concat(t.Params, a.held[0].TreeParams()), &a.original[0]))
	}
	return lost
}

// paramNotAmong returns the name of a parameter of h that is not among these with its value, or "".
func paramNotAmong(known []attr.Attr, h *heldEntry) string {
	for _, p := range h.Params {
		if !slices.ContainsFunc(known, func(k attr.Attr) bool { return k.Name == p.Name && sameValue(p.Value, k.Value) }) {
			return p.Name
		}
	}
	return ""
}

// remove has stored entries go with the next publication, unless the arriving source is taken back.
func (w *Writer) remove(ctx context.Context, held version) error {
	a := &w.arrival
	a.freed = map[string]bool{}
	for _, h := range held {
		f := w.fileOf(h.ticket)
		d, err := w.edit(ctx, f)
		if err != nil {
			return err
		}
		ticket := w.enter(slot{name: h.Name, file: f.id, state: removing}, traits{})
		d.removals[ticket] = storedSize(h.Entry)
		f.entries--
		a.freed[h.WholeName()] = true
	}
	return nil
}

// takeStoredParams keeps the parameters that a source has in the collection, where a user may have chosen them.
func takeStoredParams(t *encode.Table, old *schema.Entry) {
	t.Params = schema.SetAttrs(slices.Clone(t.Params), old.Params...)
	t.Source.ParamSums = nil
}

// takeAddedParams gives the good copy of a salvaged table what somebody has added to that.
func takeAddedParams(t *encode.Table, salvaged *schema.Entry) {
	for _, a := range salvaged.Params {
		isNew := attr.Get(t.Params, a.Name) == nil
		if isNew && !rewrite.IsUncopyable(a) {
			t.Params = append(slices.Clip(t.Params), a)
		}
	}
}

// keepVersion lets the stored entries that give the source back serve for all its tables.
func (w *Writer) keepVersion(ctx context.Context, t *encode.Table, v version) error {
	a := &w.arrival
	a.add = (*Writer).addKept
	for i, h := range v {
		ticket, err := w.keepEntry(ctx, t, h)
		if err != nil {
			return err
		}
		w.index.slots[ticket].exact = h.Source.Exact || h.Kind == schema.Bytes
		v[i].ticket = ticket
		if err := w.amend(ctx, ticket, h.Entry, newerStamp(h.Entry, t, a.isCopy)); err != nil {
			return err
		}
	}
	a.held = v
	return nil
}

// addKept gives a stored entry any parameters that it lacks.
func (w *Writer) addKept(ctx context.Context, t *encode.Table) (Ticket, Outcome, error) {
	a := &w.arrival
	h := a.held.at(&t.Entry)
	if h == nil {
		return a.held[0].ticket, Present, nil
	}
	conflict := conflictingParam(h.Entry, t)
	// Another reading of the same name is mended when the job ends.
	if conflict != "" && !params.Spells(t.Path(), attr.Attr{Name: conflict, Value: attr.Get(h.Params, conflict)}) {
		stored, now := attr.Format(attr.Get(h.Params, conflict)), attr.Format(attr.Get(t.Params, conflict))
		w.warnOfOtherReading("%s is stored already with %s=%s, and keeps that instead of %s (edit can change it)", t.Name, conflict, stored, now)
	}
	// Two readings of a name are not mixed, but nothing is dropped that another collection has.
	lacks := lackingParams(h.Entry, t)
	if len(lacks) == 0 || h.Name != t.Name || t.Source.Unchecked || conflict != "" && !a.isCopy {
		return h.ticket, Present, nil
	}
	return h.ticket, Present, w.amend(ctx, h.ticket, h.Entry, append(lacks, newerStamp(h.Entry, t, a.isCopy)...))
}

func (w *Writer) warnOfOtherReading(format string, args ...any) {
	const shown = 3
	w.otherReadings++
	if w.otherReadings <= shown {
		w.cfg.Watcher.Alert("warning: "+format, args...)
	}
}

// addRepeated lets the tables that another input of this job has given serve for t.
func (w *Writer) addRepeated(ctx context.Context, t *encode.Table) (Ticket, Outcome, error) {
	holder, ticket := w.index.holder(t.Name)
	if holder == nil || holder.state == stored || holder.content != w.arrival.content {
		return w.arrival.held[0].ticket, Repeated, nil
	}
	if w.arrival.wouldLoseParams(holder, t) {
		return 0, 0, w.refuseRival(ticket, t)
	}
	if holder.values != t.Source.Values {
		return ticket, Repeated, nil
	}
	return ticket, Repeated, w.improve(ctx, t, ticket)
}

// improve puts t in the place of an equal table of this job, if only t is known to give its source back.
func (w *Writer) improve(ctx context.Context, t *encode.Table, earlier Ticket) error {
	s := &w.index.slots[earlier]
	if s.exact || !t.Source.Exact || t.Source.Unchecked || !s.state.isPending() {
		return nil
	}
	s.exact = true
	if s.state == adding {
		s.digest = t.Digest()
		return w.fileOf(earlier).putAgain(earlier, t)
	}
	held := version{{ticket: earlier}}
	if err := w.lookUp(held); err != nil {
		return err
	}
	found, err := w.compareStored(held[0], t)
	if err != nil || found.difference != "" {
		return cmp.Or(err, w.refuseRival(earlier, t))
	}
	return w.amend(ctx, earlier, held[0].Entry, found.amendment)
}

// addByName compares each table with the one of its name, and adds it if there is
// none. That is for a version that is not known to be whole, or to come from a file.
func (w *Writer) addByName(ctx context.Context, t *encode.Table) (Ticket, Outcome, error) {
	holder, earlier := w.index.holder(t.Name)
	switch {
	case holder == nil:
		ticket, err := w.put(ctx, t, w.target(), nil)
		return ticket, Added, err
	case holder.state == stored:
		return w.addEqual(ctx, t, earlier)
	case holder.content != w.arrival.content || holder.values != t.Source.Values || w.arrival.wouldLoseParams(holder, t):
		return 0, 0, w.refuseRival(earlier, t)
	}
	return earlier, Repeated, w.improve(ctx, t, earlier)
}

// addEqual lets a stored entry serve for t, if that has its values and attributes.
func (w *Writer) addEqual(ctx context.Context, t *encode.Table, earlier Ticket) (Ticket, Outcome, error) {
	held := version{{ticket: earlier}}
	if err := w.lookUp(held); err != nil {
		return 0, 0, err
	}
	h := held[0]
	found, err := w.compareStored(h, t)
	if err != nil {
		return 0, 0, err
	}
	if found.difference != "" {
		return 0, 0, refuseOverStored(refuseDifferent, w.fileOf(earlier).path, h.Entry, t, found.difference)
	}
	h.values = found.values
	ticket, err := w.keepEntry(ctx, t, h)
	if err != nil {
		return 0, 0, err
	}
	return ticket, Present, w.amend(ctx, ticket, h.Entry, found.amendment)
}

// keepEntry enters a stored entry, whose values have been read, as serving for t.
// Its file may get no draft to be verified, so libhdf5 confirms it now.
func (w *Writer) keepEntry(ctx context.Context, t *encode.Table, h heldEntry) (Ticket, error) {
	r, old, err := w.reopen(h)
	if err != nil {
		return 0, err
	}
	s := w.index.slots[h.ticket]
	f := w.fileOf(h.ticket)
	if f.library == nil {
		if f.library, err = verify.OpenLibrary(r, w.cfg.Thorough); err != nil {
			return 0, r.Fail(old.Name, err)
		}
	}
	s.digest = schema.DigestOf(old.Dataset)
	s.values = h.values
	if err := f.library.Confirm(ctx, &verify.Reading{Entry: old, Digest: s.digest, Values: s.values}); err != nil {
		return 0, r.Fail(old.Name, err)
	}
	s.state = keeping
	if h.Kind == t.Kind { // Bytes that serve for the tables in a compressed file have another checksum.
		s.content = w.arrival.content
	}
	s.readBack = true
	return w.enterTable(t, s, w.index.traits[h.ticket]), nil
}

// amend has the next version of a kept entry's file give it these attributes, in place of any that it was to get.
func (w *Writer) amend(ctx context.Context, t Ticket, old *schema.Entry, attrs []attr.Attr) error {
	if len(attrs) == 0 || old.IsFurtherName() { // The attributes are those of the first name.
		return nil
	}
	d, err := w.edit(ctx, w.fileOf(t))
	if err != nil {
		return err
	}
	d.amendments[t] = slices.Clone(attrs)
	amended := *old.Dataset
	amended.Attrs = schema.SetAttrs(amended.Attrs, attrs...)
	s := &w.index.slots[t]
	s.digest = schema.DigestOf(&amended)
	s.readBack = false
	return nil
}
