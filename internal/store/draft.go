package store

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"

	"github.com/collecth5/collect-h5/internal/commit"
	"github.com/collecth5/collect-h5/internal/h5"
	"github.com/collecth5/collect-h5/internal/h5/libhdf5"
	"github.com/collecth5/collect-h5/internal/h5/native"
	"github.com/collecth5/collect-h5/internal/store/cube"
	"github.com/collecth5/collect-h5/internal/store/encode"
	"github.com/collecth5/collect-h5/internal/store/read"
	"github.com/collecth5/collect-h5/internal/store/rewrite"
	"github.com/collecth5/collect-h5/internal/store/schema"
	"github.com/collecth5/collect-h5/internal/value/attr"
)

// draft is the next version of a file.
type draft struct {
	lock    *commit.Lock
	ownLock bool          // that is a part's, and goes with the draft
	storage *commit.Draft // nil in a dry run
	builder h5.Builder
	layers  *cube.Builder // the same as builder, or nil for a tree
	// isFresh means that it did not begin as a copy of the old version's bytes.
	isFresh bool

	tables   int   // that it adds or replaces
	estimate int64 // of the bytes that it adds
	dead     int64 // about the bytes of the tables that were taken back, and are still in it

	// What is to happen to old entries waits for the end, so that it is easy to take back.
	removals   map[Ticket]int64 // with the size of each
	renames    map[Ticket]h5.Rename
	amendments map[Ticket][]attr.Attr

	// These are about the hard links among new files; see links.go.
	shared map[linkKey]Ticket
	links  map[Ticket]Ticket // from each further name to the first
	linked map[Ticket]int    // how many each first one has

	root schema.Digest   // with which the root group must be found, once finished
	rest *rewrite.Output // the users' objects that were copied into it; nil if there are none
	size int64           // when it was verified
}

func newDraft() *draft {
	return &draft{
		builder:  h5.Null{},
		removals: map[Ticket]int64{}, renames: map[Ticket]h5.Rename{}, amendments: map[Ticket][]attr.Attr{},
		shared: map[linkKey]Ticket{}, links: map[Ticket]Ticket{}, linked: map[Ticket]int{},
	}
}

// isChanged reports whether the draft differs from the old version in its tables.
func (d *draft) isChanged() bool { return d != nil && d.tables+len(d.removals)+len(d.amendments) > 0 }

// draftSize returns the size of the next version of f, or an estimate.
func (f *file) draftSize() int64 {
	switch {
	case f.draft.size > 0:
		return f.draft.size
	case f.exists():
		return f.old.Info.Size + f.draft.estimate
	}
	return f.draft.estimate
}

// edit gives f a draft, if it has none. An old file is copied only now.
func (w *Writer) edit(ctx context.Context, f *file) (*draft, error) {
	if f.draft != nil {
		return f.draft, nil
	}
	d, err := w.lockDraft(ctx, f)
	switch {
	case err != nil || w.cfg.DryRun:
		return d, err
	case !f.exists():
		return d, w.startFresh(f, d)
	}
	old, err := w.collection.shelf.reader(f)
	if err != nil {
		return nil, err
	}
	if w.isQuickerAnew(f) {
		if done, err := w.startAnew(ctx, f, old); done || err != nil {
			return d, err
		}
	}
	if d.storage, err = d.lock.NewDraft(f.old); err != nil {
		return nil, err
	}
	return d, f.writeError(d.openBuilder(old, w.plan.Options, w.cfg.Level))
}

// lockDraft gives f a draft without storage. A part has a lock of its own, since it can be written or merged under its own name too.
func (w *Writer) lockDraft(ctx context.Context, f *file) (d *draft, err error) {
	if f.exists() {
		if err := f.old.CheckWritable(); err != nil { // A dry run should say so too.
			return nil, err
		}
	}
	d = newDraft()
	d.lock = w.collection.lock
	f.draft = d
	w.edited = append(w.edited, f)
	if w.cfg.DryRun || f == w.collection.files[0] {
		return d, nil
	}
	acquire := commit.AcquireNew
	if f.exists() {
		acquire = commit.Acquire
	}
	d.lock, err = acquire(ctx, w.cfg.FS, f.path, w.collection.waitingFor(f.path))
	d.ownLock = err == nil
	return d, err
}

// startFresh gives a draft of f empty storage.
func (w *Writer) startFresh(f *file, d *draft) (err error) {
	d.isFresh = true
	if d.storage, err = d.lock.NewEmptyDraft(f.old); err != nil {
		return err
	}
	return f.writeError(d.openBuilder(nil, w.plan.Options, w.cfg.Level))
}

// openBuilder chooses the builder. old is the file that the storage is a copy of, or nil if that is empty.
func (d *draft) openBuilder(old *read.Reader, o schema.Options, level int) error {
	if old == nil && !o.IsCube() {
		d.builder = native.NewBuilder(d.storage, level)
		return nil
	}
	var file *libhdf5.File
	var oldCube *cube.Reader
	var err error
	if old == nil {
		file, err = libhdf5.Create(d.storage, cube.IndexK)
	} else {
		file, err = libhdf5.Edit(d.storage, old.Size)
		oldCube = old.Layers
	}
	if err != nil {
		return err
	}
	if !o.IsCube() {
		d.builder = libhdf5.NewBuilder(file, level)
		return nil
	}
	if d.layers, err = cube.NewBuilder(file, oldCube, level); err != nil {
		_ = file.Close() // The draft is of no interest.
		return err
	}
	d.builder = d.layers
	return nil
}

// put writes t into the draft of f, under this name.
func (f *file) put(name string, t *encode.Table) error { return f.writeError(f.draft.put(name, t)) }

func (d *draft) put(name string, t *encode.Table) error {
	contents, err := t.Contents()
	if err != nil {
		return err
	}
	return d.builder.Put(name, contents)
}

// nameNow returns the name that the new table of a ticket has until the draft is finished.
func (d *draft) nameNow(t Ticket, name string) string { return cmp.Or(d.renames[t].From, name) }

// putAgain writes t in the place of the new table of a ticket.
func (f *file) putAgain(ticket Ticket, t *encode.Table) error {
	name := f.draft.nameNow(ticket, t.Name)
	f.draft.dead += t.Size()
	if err := f.draft.builder.Drop(name); err != nil {
		return f.writeError(err)
	}
	return f.put(name, t)
}

// drop takes the new table of a ticket out of the draft. Only the native builder gets the space back, and only that of its latest.
func (f *file) drop(t Ticket, name string, isLatest bool) error {
	d := f.draft
	size := d.estimate / int64(d.tables)
	d.tables--
	if first, isLink := d.links[t]; isLink {
		delete(d.links, t)
		d.linked[first]--
		return nil
	}
	if d.linked[t] > 0 {
		return nil
	}
	delete(d.linked, t)
	name = d.nameNow(t, name)
	delete(d.renames, t)
	d.estimate -= size
	if !d.isFresh || !isLatest {
		d.dead += size
	}
	return f.writeError(d.builder.Drop(name))
}

// complete makes the changes that have waited, and gives the root group these attributes.
func (d *draft) complete(x *index, root []attr.Attr) (err error) {
	var changes h5.Changes
	d.linkChanges(x, &changes)
	for _, t := range slices.Sorted(maps.Keys(d.removals)) {
		changes.Removed = append(changes.Removed, x.slots[t].name)
		d.dead += d.removals[t]
	}
	for _, t := range slices.Sorted(maps.Keys(d.renames)) {
		changes.Renamed = append(changes.Renamed, d.renames[t])
	}
	for _, t := range slices.Sorted(maps.Keys(d.amendments)) {
		changes.Amended = append(changes.Amended, h5.Amendment{Name: x.slots[t].name, Attrs: d.amendments[t]})
	}
	if d.layers != nil {
		if changes, err = d.layers.Apply(changes); err != nil {
			return err
		}
	}
	if err := d.builder.Finish(root); err != nil || changes.IsEmpty() || d.storage == nil {
		return err
	}
	file, err := libhdf5.Edit(d.storage, d.storage.Size())
	if err != nil {
		return err
	}
	return errors.Join(file.Apply(changes), file.Close())
}

// output returns the finished draft, for [rewrite.Copied.CopyRest].
func (d *draft) output() (*rewrite.Output, error) {
	if d.rest == nil {
		d.rest = rewrite.NewOutput(d.storage)
	}
	return d.rest, nil
}

// writeError names the file in an error of a builder. The errors of its storage name it already.
func (f *file) writeError(err error) error {
	if h5.IsDamage(err) {
		return fmt.Errorf("cannot write %s: %w", f.path, err)
	}
	return err
}

// discard closes the builder and the storage, published or not.
func (d *draft) discard() {
	d.builder.Close()
	if d.storage != nil {
		d.storage.Close()
	}
}

// dropDraft closes the draft, published or not, and gives up a part's lock.
func (f *file) dropDraft() {
	d := f.draft
	if d == nil {
		return
	}
	f.draft = nil
	d.discard()
	if d.ownLock {
		d.lock.Release()
	}
}
