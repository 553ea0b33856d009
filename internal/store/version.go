package store

import (
	"cmp"
	"context"
	"path"
	"slices"
	"strings"

	"github.com/collecth5/collect-h5/internal/h5"
	"github.com/collecth5/collect-h5/internal/store/encode"
	"github.com/collecth5/collect-h5/internal/store/read"
	"github.com/collecth5/collect-h5/internal/store/schema"
)

// A source has one version in a collection, whether that is one table, several
// or its bytes. This file finds that version when the first table of a source
// arrives, gathers the facts for clash.go, and begins to carry out its ruling.

// content is equal for the entries of sources with the same bytes. Where those
// are unknown or of no account, it stands for the values.
type content uint64

func contentOf(e *schema.Entry) content {
	s := e.Source
	switch {
	case s == nil:
		return 0
	case !s.HasFile() || s.Rounded && !s.Piece:
		return content(schema.ShapeDigest(e.Type, e.Rows, e.Cols, int(s.Values)))
	}
	sum := schema.Mix(s.Sum, uint64(s.Size))
	if s.Link || s.Folder {
		sum++
	}
	return content(sum)
}

// arrival is a source whose tables are being added.
type arrival struct {
	origin
	source  string // its [schema.Options.SourceKey]
	content content
	number  int // of the latest table
	// first is the first slot that it has filled, or noTicket.
	first Ticket
	// add deals with each of its tables, as was decided at the first.
	add func(w *Writer, ctx context.Context, t *encode.Table) (Ticket, Outcome, error)

	held version // nil if the collection had none
	// original is the stored original of its tables, if it has one. That goes if they do.
	original version
	outcome  Outcome // of a table that takes the place of one of those
	growth   *growth // nil unless the source has still to show that it has grown
	// inherit, if set, gives a table the parameters of the one that it replaces.
	inherit func(t *encode.Table, old *schema.Entry)
	// refuseLoss is set if the source takes the place of the held version although the user has
	// not asked for that. It returns the refusal for when something stored would be lost by it.
	refuseLoss func(difference string) error
	// freed has the whole names that are free only once the held version is gone.
	freed map[string]bool
}

// origin is what a merge knows about a source beyond its tables.
type origin struct {
	isCopy    bool // it comes from another collection
	isPartial bool // that lacks some of its pieces
	// edited has all its tables if [Merge.IsEdited] is true of them, or if they are not the whole source.
	edited []*schema.Entry
}

func (o *origin) isEdited() bool { return o.edited != nil }

// wouldLoseParams reports whether t has parameters that would be known nowhere if holder, from this job, served for it.
func (a *arrival) wouldLoseParams(holder *slot, t *encode.Table) bool {
	return a.isEdited() && holder.reading != uint32(t.Reading())
}

// goesOnWith reports whether t is a further table of the source.
func (a *arrival) goesOnWith(t *encode.Table) bool {
	return t.PieceNumber() > a.number && contentOf(&t.Entry) == a.content
}

// A version is the entries that the collection has for one source, in order.
type version []heldEntry

type heldEntry struct {
	ticket Ticket
	// Entry is nil for one of this job, or one that cannot be read.
	*schema.Entry
	values uint64 // their checksum, once they have been read
}

func (v version) entries() (entries []*schema.Entry) {
	for _, held := range v {
		entries = append(entries, held.Entry)
	}
	return entries
}

// at returns the entry at the place that e has in its source, or nil. Some pieces may have been removed.
func (v version) at(e *schema.Entry) *heldEntry {
	for _, kind := range []schema.Kind{schema.Numbers, schema.Bytes, schema.Other} {
		i, found := slices.BinarySearchFunc(v, e.PieceNumber(), func(h heldEntry, number int) int {
			return cmp.Or(cmp.Compare(h.Kind, kind), cmp.Compare(h.PieceNumber(), number))
		})
		if found {
			return &v[i]
		}
	}
	return nil
}

// begin decides what becomes of the source whose first table is t.
func (w *Writer) begin(ctx context.Context, t *encode.Table) error {
	held := w.findVersion(t)
	if len(held) == 0 {
		return nil
	}
	ours := slices.DeleteFunc(slices.Clone(held), func(h heldEntry) bool { return w.index.slots[h.ticket].state == stored })
	if len(ours) > 0 {
		return w.meetOurs(ctx, t, ours)
	}
	return w.meetStored(ctx, t, held)
}

// findVersion returns the tables that came from the source of t, or from another that has its name.
func (w *Writer) findVersion(t *encode.Table) (held version) {
	x, a := w.index, &w.arrival
	var tickets []Ticket
	// In groups, files of one path whose parameters differ are different sources.
	isGrouped := len(w.plan.Options.GroupBy) > 0
	addListed := func(key sourceKey, like content, orAny bool) {
		for _, ticket := range x.listedUnder(key) {
			if s := &x.slots[ticket]; !isGrouped || orAny || s.content == like || strings.HasPrefix(s.name, schema.FilesGroup+"/") {
				tickets = append(tickets, ticket)
			}
		}
	}
	addHolder := func(name string, mustBeListed bool) {
		if s, ticket := x.holder(name); s != nil && (x.traits[ticket].key != 0 || !mustBeListed) {
			tickets = append(tickets, ticket)
			addListed(x.traits[ticket].key, s.content, false)
		}
	}

	if t.IsOriginal() {
		if s, ticket := x.holder(t.Name); s != nil {
			return version{{ticket: ticket}}
		}
		return nil
	}
	addHolder(t.Name, false)
	addHolder(schema.FilesGroup+"/"+a.source, false)
	if t.Name != a.source {
		addHolder(t.WholeName(), false)
		if s, ticket := x.holder(a.source); s != nil && x.isFrom(ticket, a.source) {
			tickets = append(tickets, ticket)
		}
	}
	if len(x.listed) > 0 && t.PieceNumber() >= 0 {
		addHolder(t.WholeName()+"/0", true)
		addListed(keyOf(a.source), a.content, t.Kind == schema.Bytes)
		if isGrouped { // A piece whose parameters no longer fit its group goes by its name.
			addListed(keyOf(t.WholeName()), a.content, false)
		}
	}
	slices.Sort(tickets)
	for _, ticket := range slices.Compact(tickets) {
		if t.Kind == schema.Bytes || !x.traits[ticket].isOriginal {
			held = append(held, heldEntry{ticket: ticket})
		} else if x.slots[ticket].state == stored {
			a.original = version{{ticket: ticket}}
		}
	}
	return held
}

// mayBeSameFile reports whether t counts as the file that a held table came from if
// it has the same bytes, whatever its parameters. It does if both have one path. A
// collection without folders also takes node1/a.dat and node2/a.dat for copies of
// one file, unless the user has assigned the parameters, as in T=1/a.dat or by a list.
// Copies that two collections hold are each known by their parameters already.
func (w *Writer) mayBeSameFile(held Ticket, t *encode.Table) bool {
	o, a := w.plan.Options, &w.arrival
	areAssigned := strings.Contains(path.Dir(t.Path()), "=") || o.Pattern != "" || len(o.Params) > 0
	return !a.isEdited() && (w.index.isFrom(held, a.source) || o.Flat && !areAssigned && !a.isCopy)
}

// meetOurs begins a source of which another input of this job has given a version.
func (w *Writer) meetOurs(ctx context.Context, t *encode.Table, held version) error {
	a := &w.arrival
	earlier := held[0].ticket
	if _, namesake := w.index.holder(t.Name); slices.ContainsFunc(held, func(h heldEntry) bool { return h.ticket == namesake }) {
		earlier = namesake
	}
	holder := &w.index.slots[earlier]
	origin, salvaged := w.index.salvaged[earlier]
	readsAlike := holder.reading == uint32(t.Reading())
	isSibling := w.index.isFrom(earlier, a.source) || t.IsPiece() && path.Dir(holder.name) == t.WholeName()
	isOtherPiece := w.index.traits[earlier].isPartial && holder.name != t.Name && isSibling
	isSameFile := t.Source.HasFile() && (isOtherPiece || w.mayBeSameFile(earlier, t))
	// A table that gives the source back can stand in only for one with its values.
	losesExactness := t.Source.Exact && !holder.exact && holder.values != t.Source.Values
	c := clash{
		same:              holder.content == a.content && (readsAlike || isSameFile && !losesExactness),
		holderIsOurs:      true,
		holderIsPublished: holder.state == safe,
		holderIsSalvaged:  salvaged,
		newIsSalvaged:     t.Source.Unchecked,
		newIsCopy:         origin == t.Origin(),
	}
	switch c.rule() {
	case repeat:
		a.held = version{{ticket: earlier}}
		a.add = (*Writer).addRepeated
		if w.index.traits[earlier].isPartial {
			a.add = (*Writer).addByName
		} else if !readsAlike && holder.name == t.Name && w.index.isFrom(earlier, a.source) {
			w.warnOfOtherReading("%s comes twice with the same bytes but other attributes, and keeps the first", t.Name)
		}
		return nil
	case displace:
		if err := w.takeBack(earlier, displaced); err != nil {
			return err
		}
		return w.begin(ctx, t)
	case refuseTooLate:
		return h5.Refusef("an earlier part of this job holds a salvaged copy of %q; run again to replace that", t.Name)
	}
	return w.refuseRival(earlier, t)
}

func (w *Writer) refuseRival(earlier Ticket, t *encode.Table) error {
	w.index.contest(earlier)
	return h5.Refusef("another input of this job is also named %q, and differs; to keep both, give this one another output", t.Name)
}

// meetStored begins a source of which an earlier job has stored a version.
func (w *Writer) meetStored(ctx context.Context, t *encode.Table, held version) error {
	a := &w.arrival
	damage := w.lookUp(held)
	var found finding
	if damage == nil {
		found, damage = w.examine(ctx, t, held)
	}
	if damage != nil && !h5.IsDamage(damage) || held[0].Entry == nil {
		return damage
	}
	old := held[0].Entry
	salvaged := old.Source != nil && old.Source.Unchecked
	c := found.clash
	c.holderIsSalvaged = salvaged
	c.holderIsDamaged = damage != nil
	c.holderIsProtected = w.plan.Protects != nil && w.plan.Protects(old, &t.Entry)
	c.newIsSalvaged = t.Source.Unchecked
	c.newIsCopy = salvaged && old.IsCopyOf(&t.Entry)
	c.mayReplace = w.cfg.Replace

	a.outcome = Replaced
	output := w.fileOf(held[0].ticket).path
	ruling := c.rule()
	difference := cmp.Or(found.difference, "damaged values")
	if ruling == renew || ruling == grow {
		a.inherit = takeStoredParams
		a.refuseLoss = func(difference string) error { return refuseOverStored(refuseDifferent, output, old, t, difference) }
	}
	switch ruling {
	case keep:
		if found.givesBack == nil {
			a.add = (*Writer).addByName
			return nil
		}
		return w.keepVersion(ctx, t, found.givesBack)
	case renew:
		a.outcome = Present
	case grow:
		growth, err := w.startGrowth(held, a.refuseLoss(difference))
		if err != nil {
			return err
		}
		a.growth = growth
	case replace:
		if salvaged && (c.newIsCopy || c.same) {
			a.inherit = takeAddedParams
		}
	case failDamaged:
		return withRemedy(ReplaceDamaged, damage)
	default:
		return refuseOverStored(ruling, output, old, t, difference)
	}
	if err := w.lookUp(a.original); err != nil && (!h5.IsDamage(err) || a.original[0].Entry == nil) {
		return err
	}
	a.held = held
	return w.remove(ctx, slices.Concat(held, a.original))
}

// lookUp reads the entries of a stored version, and puts them in order. Of a damaged one it gives what it can.
func (w *Writer) lookUp(held version) (damage error) {
	for i := range held {
		s := w.index.slots[held[i].ticket]
		r, err := w.consult(w.fileOf(held[i].ticket))
		if err != nil {
			held[0].Entry = nil
			return err
		}
		held[i].Entry, err = read.Lookup(r.Datasets, s.name, 0)
		if held[i].Entry == nil {
			held[0].Entry = nil
			return r.Fail(s.name, err)
		}
		damage = cmp.Or(damage, r.Fail(s.name, cmp.Or(err, held[i].CheckNothingLost())))
	}
	slices.SortStableFunc(held, func(a, b heldEntry) int {
		return cmp.Or(cmp.Compare(a.Kind, b.Kind), cmp.Compare(a.PieceNumber(), b.PieceNumber()))
	})
	return damage
}

func refuseOverStored(r ruling, output string, old *schema.Entry, t *encode.Table, difference string) error {
	name := old.WholeName()
	switch {
	case r == refuseSalvaged:
		return h5.Refusef("%s holds %q with %s, which a salvaged table never replaces", output, name, difference)
	case r == refuseProtected:
		return withRemedy(ReplaceAlone, h5.Refusef("%s holds %q from %q, which is another input of this command, with %s",
			output, name, old.Origin(), difference))
	case old.Filename != "" && old.Origin() != t.Origin():
		return withRemedy(ReplaceOrKeepBoth, h5.Refusef("%s already holds %q, from %q, with %s", output, name, old.Origin(), difference))
	}
	return withRemedy(ReplaceTable, h5.Refusef("%s already holds %q with %s", output, name, difference))
}

// consult returns the reader of an old file, once what it reads may justify a deletion.
func (w *Writer) consult(f *file) (*read.Reader, error) {
	r, err := w.collection.shelf.reader(f)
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
