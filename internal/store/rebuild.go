package store

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/collecth5/collect-h5/internal/commit"
	"github.com/collecth5/collect-h5/internal/h5"
	"github.com/collecth5/collect-h5/internal/h5/codec"
	"github.com/collecth5/collect-h5/internal/params"
	"github.com/collecth5/collect-h5/internal/store/read"
	"github.com/collecth5/collect-h5/internal/store/schema"
	"github.com/collecth5/collect-h5/internal/value/attr"
)

// A File is one of the files that a collection has: the main one or a part.
type File struct {
	schema.Root
	Path string

	collection *Collection
	file       *file
}

// Files returns the files of the collection, in order.
func (c *Collection) Files() (files []File) {
	for _, f := range c.files {
		if f.exists() {
			files = append(files, File{f.root, f.path, c, f})
		}
	}
	return files
}

// Walk is [Reader.Walk] over all entries.
func (f File) Walk(visit func(e *schema.Entry, err error) error) error {
	r, err := f.collection.shelf.reader(f.file)
	if err != nil {
		return err
	}
	return r.Walk(read.Filter{}, visit)
}

// An Action is what a rebuild does with an entry.
type Action uint8

// The actions.
const (
	Keep   Action = iota // it stays as it was, whatever has been done to the Entry
	Change               // it gets the Name and Params that the Entry has been given
	Omit
)

// A Revision says how the next version of a file differs from it. The zero Revision changes nothing.
type Revision struct {
	// Revise decides about each entry. It is told if that could not be read.
	Revise func(e *schema.Entry, err error) (Action, error)
	// Options and Lists, if set, take the places of the file's own.
	Options *schema.Options
	Lists   *[]params.Batch
	// Renamed tells where the attributes of a cube's variables go.
	Renamed params.Renaming
	// History, if set, is what the job did.
	History string
}

// A CannotKeepError says that a file holds something which a rebuild would lose.
type CannotKeepError struct{ Path, What string }

func (e *CannotKeepError) Error() string {
	return fmt.Sprintf("%s cannot be written anew without loss: %s", e.Path, e.What)
}

// Rebuild writes all of the file, as revised, into an empty draft, which it
// verifies and publishes in the file's place. So no dead space is left. Nothing
// else may be done with f afterwards.
func (f File) Rebuild(ctx context.Context, rev Revision) (Written, error) {
	return f.collection.rebuild(ctx, f.file, rev, f.collection.cfg.DryRun)
}

// Rehearse fails where Rebuild would, as far as that shows without reading or writing values.
func (f File) Rehearse(ctx context.Context, rev Revision) error {
	_, err := f.collection.rebuild(ctx, f.file, rev, true)
	return err
}

func (c *Collection) rebuild(ctx context.Context, f *file, rev Revision, dryRun bool) (Written, error) {
	lock := c.lock
	if f != c.files[0] && !dryRun {
		var err error
		if lock, err = commit.Acquire(ctx, c.cfg.FS, f.path, c.waitingFor(f.path)); err != nil {
			return Written{}, err
		}
		defer lock.Release()
	}
	old, err := c.shelf.reader(f)
	if err != nil {
		return Written{}, err
	}
	if old == nil {
		return Written{}, fmt.Errorf("%s was removed by another program during this job", f.path)
	}
	b := &rebuilder{ctx: ctx, rev: rev, old: old, done: map[string]bool{}}
	b.begin(c.cfg, lock, f, dryRun)
	defer b.w.current.dropDraft()

	drafts, err := b.fill()
	if err != nil {
		return Written{}, err
	}
	_, written, err := drafts.Publish(ctx, func() []commit.Source { return nil })
	if err != nil {
		return Written{}, err
	}
	if !dryRun {
		f.closeOld()
	}
	written[0].Before = old.Size
	return written[0], nil
}

// rebuilder merges one file into an empty collection that is to take its place.
type rebuilder struct {
	ctx context.Context
	rev Revision
	old *read.Reader

	w      *Writer
	packer Packer
	done   map[string]bool // the old names that have been copied as tables, or removed
}

func (b *rebuilder) begin(cfg Config, lock *commit.Lock, f *file, dryRun bool) {
	cfg.DryRun = dryRun
	cfg.NewParts = false
	cfg.Level = cmp.Or(cfg.Level, codec.DefaultLevel)
	next := &file{path: f.path, root: b.old.Root, supplants: f.old}
	next.root.Stored = nil
	if b.rev.Lists != nil {
		next.root.SetLists(cfg.Path, *b.rev.Lists)
	}
	options := cmp.Or(b.rev.Options, b.old.Options, &schema.Options{Layout: schema.Tree})
	c := &Collection{cfg: cfg, lock: lock, files: []*file{next}, existed: true, recorded: b.old.Options, cube: b.old.Cube}
	b.w = &Writer{Stored: &Stored{Collection: c, index: newIndex(0)}, plan: Plan{Options: *options}, current: next}
	b.w.rootsToChange = c.files
	b.packer.Packing = b.w.Packing()
}

func (b *rebuilder) cannotKeep(what string) error { return &CannotKeepError{b.old.Path, what} }

// fill writes the draft: first the tables, and then what users have added.
func (b *rebuilder) fill() (*Drafts, error) {
	var lost error
	leave := func(what string) { lost = cmp.Or(lost, b.cannotKeep(what)) }
	lackingAttrs("/", nil, b.old.Attrs, leave)
	if lost != nil {
		return nil, lost
	}
	if !b.w.cfg.DryRun {
		b.w.cfg.Watcher.Phase("rewriting", 0)
	}
	if err := b.old.Walk(read.Filter{}, b.entry); err != nil {
		return nil, err
	}
	drafts, err := b.w.finish(b.ctx, func(*file) string { return b.rev.History })
	if err != nil {
		return nil, err
	}
	carrier := &carrier{ctx: b.ctx, drafts: drafts, from: b.old, left: leave, done: b.done, renamed: b.rev.Renamed, isRebuild: true}
	if err := carrier.carry(); err != nil {
		return nil, err
	}
	return drafts, lost
}

func (b *rebuilder) entry(e *schema.Entry, unreadable error) error {
	next, action, err := b.revise(e, unreadable)
	switch {
	case err != nil:
		return err
	case action == Omit:
	case unreadable != nil:
		return unreadable
	case action == Change || e.InCube() || e.Source != nil && e.HasSource():
		err = b.table(next)
	default:
		return nil // It is not ours, and so is carried just as it is.
	}
	if refusal, is := errors.AsType[*h5.Refusal](err); is {
		return b.cannotKeep(fmt.Sprintf("%q: %s", e.Name, refusal.Reason))
	}
	b.done[e.Name] = true
	return cmp.Or(err, context.Cause(b.ctx))
}

// revise returns what is to take the place of e.
func (b *rebuilder) revise(e *schema.Entry, unreadable error) (*schema.Entry, Action, error) {
	if b.rev.Revise == nil {
		return e, Keep, nil
	}
	next := *e
	next.Params = slices.Clone(e.Params)
	action, err := b.rev.Revise(&next, unreadable)
	if action != Change {
		next = *e
	}
	// The run that made these text may be gone. If it is not, they are widened again.
	for _, number := range e.WidenedNumbers() {
		widened := attr.Attr{Name: number.Name, Value: schema.CubeText(number.Value)}
		for i, a := range next.Params {
			if (a.Name == widened.Name || a.Name == b.rev.Renamed[widened.Name]) && a.Value == widened.Value {
				next.Params[i].Value = number.Value
			}
		}
	}
	if action == Change && next.Source != nil {
		next.Source.ParamSums = nil // They are taken anew.
	}
	return &next, action, err
}

// table copies a table with the checksums that it has. If somebody has edited
// it, or it is damaged, verify must go on saying so.
func (b *rebuilder) table(e *schema.Entry) error {
	if e.Source != nil && e.Source.Garbled {
		return b.old.Fail(e.Name, schema.ErrInfo)
	}
	if b.w.Has(e.Name) {
		return h5.Refusef("another table is also named %q", e.Name)
	}
	t, err := b.w.tableFrom(b.old, e, &b.packer)
	defer t.Reset()
	if err != nil {
		return err
	}
	if e.Source != nil && t.Source.Text != e.Source.Text {
		t.Source.Text = e.Source.Text
		t.listAttrs()
	}
	ticket, _, err := b.w.Add(b.ctx, t)
	if err != nil || b.w.cfg.DryRun {
		return err
	}
	b.w.index.slots[ticket].values, err = read.Values(e, func([]byte) error { return context.Cause(b.ctx) })
	b.w.cfg.Watcher.Advance(1, int64(e.Rows*e.RowSize()))
	return b.old.Fail(e.Name, err)
}
