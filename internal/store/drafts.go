package store

import (
	"cmp"
	"context"
	"fmt"
	"path/filepath"
	"slices"
	"time"

	"github.com/collecth5/collect-h5/internal/commit"
	"github.com/collecth5/collect-h5/internal/store/schema"
	"github.com/collecth5/collect-h5/internal/sys/fsys"
)

// Drafts are the next versions of a collection's files, with all their tables
// in place. Nothing is visible before Publish. After that the writer may go on
// with the next part.
type Drafts struct {
	// Audience is who may read all that they gain. Nobody else gets to read them.
	Audience fsys.Audience

	w    *Writer
	verb string // for the history: what this job did with its tables
}

// Written is a file that was published, or in a dry run would be.
type Written struct {
	Path         string
	Size, Before int64
}

// LeaveRoots keeps the attributes of the plan from causing a draft by themselves.
func (w *Writer) LeaveRoots() { w.rootsToChange = nil }

// Finish completes the drafts that have a change. verb is for the history: what this job did with its tables.
func (w *Writer) Finish(ctx context.Context, verb string) (*Drafts, error) {
	if err := w.abandon(); err != nil {
		return nil, err
	}
	for _, f := range w.edited {
		if !f.draft.isChanged() && !slices.Contains(w.rootsToChange, f) {
			f.dropDraft()
		}
	}
	w.edited = slices.DeleteFunc(w.edited, func(f *file) bool { return f.draft == nil })
	for _, f := range w.rootsToChange {
		if _, err := w.edit(ctx, f); err != nil {
			return nil, err
		}
	}
	w.rootsToChange = nil
	slices.SortFunc(w.edited, func(a, b *file) int { return cmp.Compare(a.id, b.id) })

	d := &Drafts{w: w, verb: verb}
	for _, f := range w.edited {
		if err := d.finish(ctx, f); err != nil {
			return nil, err
		}
	}
	return d, nil
}

// IsEmpty reports whether there is no file to publish.
func (d *Drafts) IsEmpty() bool { return len(d.w.edited) == 0 }

// finish writes the root group of one draft, and completes it.
func (d *Drafts) finish(ctx context.Context, f *file) error {
	w := d.w
	done := fmt.Sprintf("%s %d into %s", d.verb, f.draft.tables, filepath.Base(f.path))
	root := w.nextRoot(f.root, schema.WithCommand(done, w.cfg.Command))
	if err := w.storeLists(&root); err != nil {
		return err
	}
	attrs := root.AllAttrs()
	f.draft.root = schema.AttrsDigest(attrs, false)
	if !f.draft.isFresh {
		attrs = root.ChangedAttrs(attrs)
	}
	if err := f.draft.complete(w.index, attrs); err != nil {
		return f.writeError(err)
	}
	return w.removeDeadSpace(ctx, f)
}

// nextRoot returns a file's root group as this job leaves it. done is for the history, and may be "".
func (w *Writer) nextRoot(root schema.Root, done string) schema.Root {
	root.Options = new(w.optionsToRecord())
	root.Attrs = schema.SetAttrs(root.Attrs, w.plan.Attrs...)
	root.Creator = cmp.Or(root.Creator, w.cfg.Creator)
	if done != "" {
		now := time.Now().UTC().Format(time.RFC3339)
		root.History = append(slices.Clip(root.History), fmt.Sprintf("%s %s: %s %s", now, w.cfg.Host, w.cfg.Creator, done))
	}
	return root
}

// optionsToRecord never lets a lossy option into a file that was made without one, or later jobs would round unasked.
func (w *Writer) optionsToRecord() schema.Options {
	o := w.plan.Options
	if c := w.collection; c.existed && (c.recorded == nil || c.recorded.Adopted) {
		o = o.WithoutRounding()
		o.Adopted = true
		return o
	}
	o.Adopted = false
	return o
}

// Publish verifies and publishes the drafts. The receipt covers the tables that
// are [Status.Verified]. In a dry run it only measures, and the receipt is empty.
func (d *Drafts) Publish(ctx context.Context) (commit.Receipt, []Written, error) {
	w := d.w
	var receipt commit.Receipt
	if !w.cfg.DryRun {
		if len(w.edited) > 0 {
			w.cfg.Watcher.Phase("syncing", 0)
		}
		var err error
		if receipt, err = d.publication().Publish(ctx, verifier{w}); err != nil {
			return commit.Receipt{}, nil, err
		}
	}
	for t := w.firstPending; int(t) < len(w.index.slots); t++ {
		if s := &w.index.slots[t]; s.state == removing {
			s.state = removed
		} else if s.state.isPending() {
			s.state = safe
		}
	}
	w.firstPending = Ticket(len(w.index.slots))
	written, err := d.retire()
	return receipt, written, err
}

func (d *Drafts) publication() commit.Publication {
	p := commit.Publication{Lock: d.w.collection.lock, Audience: d.Audience}
	p.Narrowed = func(n commit.Narrowing) { d.w.cfg.Watcher.Alert("%v", n) }
	for _, f := range d.w.collection.files {
		if f.draft != nil {
			p.Drafts = append(p.Drafts, f.draft.storage)
		} else if f.consulted {
			p.Consulted = append(p.Consulted, f.old)
		}
		f.consulted = false
	}
	return p
}

// retire turns the files that were just published into old ones.
func (d *Drafts) retire() (written []Written, err error) {
	w := d.w
	for _, f := range w.edited {
		done := Written{Path: f.path, Size: f.draftSize()}
		hadOldTables := f.exists()
		if hadOldTables {
			done.Before = f.old.Info.Size
		}
		f.dropDraft()
		f.closeOld()
		*f = file{id: f.id, path: f.path, entries: f.entries, root: schema.Root{Part: f.root.Part}}
		written = append(written, done)
		if f == w.current && w.cfg.NewParts {
			w.current = nil
		}
		if hadOldTables && w.cfg.NewParts { // A later part may need more of them.
			err = cmp.Or(err, w.reload(f))
		}
	}
	w.edited = nil
	return written, err
}

func (w *Writer) reload(f *file) error {
	part := f.root.Part
	_, err := w.collection.shelf.reader(f)
	f.root.Part = part
	return err
}
