package store

import (
	"cmp"
	"context"
	"slices"

	"github.com/collecth5/collect-h5/internal/h5"
	"github.com/collecth5/collect-h5/internal/store/read"
	"github.com/collecth5/collect-h5/internal/store/schema"
	"github.com/collecth5/collect-h5/internal/store/verify"
	"github.com/collecth5/collect-h5/internal/value/attr"
)

// This file gathers the facts about a name that is taken, and carries out the ruling of clash.go.

// addOverOurs adds a table whose name another table of this job has.
func (w *Writer) addOverOurs(ctx context.Context, t *Table, earlier Ticket) (Ticket, Outcome, error) {
	holder := &w.index.slots[earlier]
	origin, salvaged := w.index.salvaged[earlier]
	c := clash{
		same:              holder.identity == t.identity,
		holderIsOurs:      true,
		holderIsPublished: holder.fate == safe,
		holderIsSalvaged:  salvaged,
		newIsSalvaged:     t.Source.Unchecked,
		newIsCopy:         origin == t.Origin(),
		onlyNewIsExact:    t.Source.Exact && !holder.exact,
	}
	switch c.rule() {
	case repeat:
		return earlier, Repeated, nil
	case improve:
		return earlier, Repeated, w.improve(ctx, t, earlier)
	case displace:
		if err := w.takeBack(earlier, displaced); err != nil {
			return 0, 0, err
		}
		return w.Add(ctx, t)
	case refuseTooLate:
		return 0, 0, h5.Refusef("an earlier part of this job holds a salvaged copy of %q; run again to replace that", t.Name)
	}
	holder.contested = true
	return 0, 0, h5.Refusef("another input of this job is also named %q, and differs; to keep both, give this one another output", t.Name)
}

// improve puts t in the place of an equal table of this job, under that one's ticket.
func (w *Writer) improve(ctx context.Context, t *Table, earlier Ticket) error {
	if err := w.TakeBack(earlier); err != nil {
		return err
	}
	ticket, _, err := w.Add(ctx, t)
	if err == nil {
		w.index.swap(earlier, ticket)
	}
	return err
}

// addOverStored adds a table whose name an earlier job has stored.
func (w *Writer) addOverStored(ctx context.Context, t *Table, earlier Ticket) (Ticket, Outcome, error) {
	holder := w.index.slots[earlier]
	f := w.files[holder.file]
	r, err := w.consult(f)
	if err != nil {
		return 0, 0, err
	}
	old, err := read.Lookup(r.Datasets, holder.name, int(holder.layer))
	if old == nil {
		return 0, 0, r.Fail(t.Name, err)
	}
	var found comparison
	if err == nil {
		found, err = compare(old, t)
	}
	if err != nil && !h5.IsDamage(err) {
		return 0, 0, r.Fail(t.Name, err)
	}

	salvaged := old.Source != nil && old.Source.Unchecked
	c := clash{
		same:              err == nil && found.difference == "",
		holderIsSalvaged:  salvaged,
		holderIsDamaged:   err != nil,
		holderIsProtected: w.plan.Protects != nil && w.plan.Protects(old, &t.Entry),
		newIsSalvaged:     t.Source.Unchecked,
		newIsCopy:         salvaged && old.IsCopyOf(&t.Entry),
		otherPlace:        old.InCube() != t.inCube,
		mayReplace:        w.cfg.Replace,
	}
	next := slot{file: holder.file, layer: holder.layer, previous: earlier}
	switch ruling := c.rule(); ruling {
	case match:
		ticket, err := w.match(ctx, t, old, found, next)
		return ticket, Present, err
	case replace:
		if salvaged && (c.newIsCopy || c.same) {
			t.inheritParams(old, w.plan.Options)
		}
		next.fate = replacing
		ticket, err := w.put(ctx, t, next)
		return ticket, Replaced, err
	case failDamaged:
		return 0, 0, withRemedy(ReplaceDamaged, r.Fail(t.Name, err))
	default:
		return 0, 0, refuseOverStored(ruling, f.path, old, t, cmp.Or(found.difference, "damaged values"))
	}
}

func refuseOverStored(r ruling, path string, old *schema.Entry, t *Table, difference string) error {
	if r == refuseSalvaged {
		return h5.Refusef("%s holds %q with %s, which a salvaged table never replaces", path, t.Name, difference)
	}
	if r == refuseProtected {
		return withRemedy(ReplaceAlone, h5.Refusef("%s holds %q from %q, which is another input of this command, with %s",
			path, t.Name, old.Origin(), difference))
	}
	if old.Filename != "" && old.Origin() != t.Origin() {
		return withRemedy(ReplaceOrKeepBoth, h5.Refusef("%s already holds %q, from %q, with %s", path, t.Name, old.Origin(), difference))
	}
	return withRemedy(ReplaceTable, h5.Refusef("%s already holds %q with %s", path, t.Name, difference))
}

// consult returns the reader of an old file, once what it reads may justify a deletion.
func (w *Writer) consult(f *file) (*read.Reader, error) {
	r, err := w.shelf.reader(f)
	if err != nil || w.cfg.DryRun {
		return r, err
	}
	if !f.durable {
		if err := f.old.MakeDurable(); err != nil {
			return nil, err
		}
		f.durable = true
	}
	f.consulted = true
	return r, nil
}

// match enters t as s, for which the stored entry will do once it is amended.
func (w *Writer) match(ctx context.Context, t *Table, old *schema.Entry, found comparison, s slot) (Ticket, error) {
	f := w.files[s.file]
	s.values = found.values
	if len(found.amendment) == 0 {
		s.fate = matching
		s.digest = schema.DigestOf(old.Dataset)
		if err := w.confirmStored(ctx, f, &verify.Reading{Entry: old, Digest: s.digest, Values: s.values}); err != nil {
			return 0, f.reader.Fail(t.Name, err)
		}
		s.readBack = true
		return w.enter(t, s), nil
	}

	d, err := w.edit(ctx, f)
	if err != nil {
		return 0, err
	}
	if err := d.builder.Amend(t.Name, found.amendment); err != nil {
		return 0, f.writeError(err)
	}
	d.amendments[t.Name] = slices.Clone(found.amendment)
	amended := *old.Dataset
	amended.Attrs = schema.SetAttrs(amended.Attrs, found.amendment...)
	s.fate = amending
	s.digest = schema.DigestOf(&amended)
	return w.enter(t, s), nil
}

// confirmStored has libhdf5 confirm an entry of an old file, which may get no draft to be verified.
func (w *Writer) confirmStored(ctx context.Context, f *file, b *verify.Reading) (err error) {
	if f.library == nil {
		if f.library, err = verify.OpenLibrary(f.reader, w.cfg.Thorough); err != nil {
			return err
		}
	}
	return f.library.Confirm(ctx, b)
}

// inheritParams gives the good copy of a salvaged table what somebody has added to that.
func (t *Table) inheritParams(salvaged *schema.Entry, o schema.Options) {
	for _, a := range salvaged.Params {
		isNew := attr.Get(t.Params, a.Name) == nil && attr.Get(t.Guesses, a.Name) == nil
		if isNew && !isUncopyable(a) {
			t.Guesses = append(slices.Clip(t.Guesses), a)
		}
	}
	t.complete(o)
}
