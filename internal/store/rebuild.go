package store

import (
	"cmp"
	"context"
	"errors"
	"syscall"

	"github.com/collecth5/collect-h5/internal/h5"
	"github.com/collecth5/collect-h5/internal/h5/codec"
	"github.com/collecth5/collect-h5/internal/params"
	"github.com/collecth5/collect-h5/internal/store/encode"
	"github.com/collecth5/collect-h5/internal/store/read"
	"github.com/collecth5/collect-h5/internal/store/rewrite"
	"github.com/collecth5/collect-h5/internal/store/schema"
	"github.com/collecth5/collect-h5/internal/sys/fsys"
	"github.com/collecth5/collect-h5/internal/value/attr"
)

// This file has the three occasions on which a file is written anew: an edit,
// adding much to little, and dead space. Package rewrite does the copying.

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

// Reader returns the reader of the file. It is valid until another file is read.
func (f File) Reader() (*read.Reader, error) { return f.collection.shelf.reader(f.file) }

// Walk is [read.Reader.Walk] over all entries.
func (f File) Walk(visit func(e *schema.Entry, err error) error) error {
	r, err := f.Reader()
	if err != nil {
		return err
	}
	return r.Walk(read.Filter{}, visit)
}

// A Revision says how the next version of a file differs from it. The zero Revision changes nothing.
type Revision struct {
	rewrite.Revision
	// Options and Lists, if set, take the places of the file's own.
	Options *schema.Options
	Lists   *[]params.Batch
	// Audience is who may read the files that those lists come from.
	Audience fsys.Audience
	// Attrs are set on the root group. One whose value is nil is removed.
	Attrs []attr.Attr
	// History, if set, is what the job did.
	History string
}

// Rebuild writes all of the file, as revised, into an empty draft, which it
// verifies and publishes in the file's place. Nothing else may be done with f afterwards.
func (f File) Rebuild(ctx context.Context, rev Revision) (Written, error) {
	return f.rebuild(ctx, rev, f.collection.cfg)
}

// Rehearse fails where Rebuild would, as far as that shows without reading or writing values.
func (f File) Rehearse(ctx context.Context, rev Revision) error {
	cfg := f.collection.cfg
	cfg.DryRun = true
	_, err := f.rebuild(ctx, rev, cfg)
	return err
}

func (f File) rebuild(ctx context.Context, rev Revision, cfg Config) (Written, error) {
	cfg.NewParts = false
	cfg.Level = cmp.Or(cfg.Level, codec.DefaultLevel)
	options := cmp.Or(rev.Options, new(f.OptionsOrDefault()))
	w := newWriter(f.collection, cfg, newIndex(0), Plan{Options: *options, Attrs: rev.Attrs})
	d, err := w.lockDraft(ctx, f.file)
	defer f.file.dropDraft()
	if err != nil {
		return Written{}, err
	}
	old, err := f.Reader()
	if err != nil {
		return Written{}, err
	}
	if !cfg.DryRun {
		cfg.Watcher.Phase("rewriting", 0)
		if err := w.startFresh(f.file, d); err != nil {
			return Written{}, err
		}
	}

	root := f.Root
	if rev.Lists != nil {
		root.SetLists(cfg.Path, *rev.Lists)
	}
	attrs := w.nextRoot(root, rev.History).AllAttrs()
	f.file.entries = 0
	err = w.copyWhole(ctx, f.file, d, old, rev.Revision, attrs, func(t *encode.Table) (*slot, error) {
		if w.Has(t.Name) {
			return nil, h5.Refusef("another table is also named %q", t.Name)
		}
		f.file.entries++
		d.estimate += t.Size()
		cfg.Watcher.Advance(1, int64(t.Rows*t.RowSize()))
		return &w.index.slots[w.index.enter(slot{name: t.Name, file: f.file.id, digest: t.Digest()}, traits{})], nil
	})
	if err != nil {
		return Written{}, err
	}
	if cfg.DryRun {
		return Written{Path: f.Path, Size: d.estimate, Before: old.Size}, nil
	}
	_, written, err := (&Drafts{w: w, Audience: rev.Audience}).Publish(ctx)
	if err != nil {
		return Written{}, err
	}
	return written[0], nil
}

// expectation returns the slot by which the copy t of an entry is to be verified, or nil if it has none.
type expectation func(t *encode.Table) (*slot, error)

// copyTables copies the tables of a file into an empty draft of f.
func (w *Writer) copyTables(ctx context.Context, f *file, d *draft, from *read.Reader, rev rewrite.Revision, expect expectation) (*rewrite.Copied, error) {
	copier := rewrite.NewCopier(from, &encode.Packer{Packing: w.Packing()})
	defer copier.Close()
	return copier.All(rev, func(t *encode.Table, old *schema.Entry) error {
		s, err := expect(t)
		if err != nil || w.cfg.DryRun {
			return cmp.Or(err, context.Cause(ctx))
		}
		// The values must be as they were, even if somebody has made them differ from their checksum.
		if s != nil && s.state == stored {
			if s.values, err = read.Values(old, func([]byte) error { return context.Cause(ctx) }); err != nil {
				return from.Fail(old.Name, err)
			}
		}
		return cmp.Or(f.writeError(d.put(t.Name, t)), context.Cause(ctx))
	})
}

// copyWhole is copyTables, and then finishes the draft with these attributes of the root group and all else that the file has.
func (w *Writer) copyWhole(ctx context.Context, f *file, d *draft, from *read.Reader, rev rewrite.Revision, root []attr.Attr, expect expectation) error {
	copied, err := w.copyTables(ctx, f, d, from, rev, expect)
	if err != nil {
		return err
	}
	d.root = schema.AttrsDigest(root, false)
	if err := d.builder.Finish(root); err != nil {
		return f.writeError(err)
	}
	if w.cfg.DryRun {
		return copied.CopyAllRest(from, nil)
	}
	return copied.CopyAllRest(from, d.output)
}

// expectUnchanged is the expectation for a copy of f, or of its draft, whose entries the index knows.
func (w *Writer) expectUnchanged(f *file) expectation {
	return func(t *encode.Table) (*slot, error) {
		s, _ := w.index.holder(t.Name)
		switch {
		case s == nil || s.file != f.id:
			return nil, nil
		case t.Digest() != s.digest:
			return nil, h5.Refusef("its copy would differ")
		}
		return s, nil
	}
}

// isObstacle reports whether an error only says that a file cannot be written anew, which a job that adds can do without.
func isObstacle(err error) bool {
	_, cannotKeep := errors.AsType[*rewrite.CannotKeepError](err)
	return cannotKeep || h5.IsDamage(err) || errors.Is(err, syscall.ENOSPC) || errors.Is(err, syscall.EDQUOT)
}

// isAllOurs reports whether we have made f. Another program's file keeps its own format.
func (f *file) isAllOurs() bool {
	return !f.exists() || f.root.Options != nil && !f.root.Options.Adopted
}

// isQuickerAnew reports whether the tables that are expected outweigh those of an
// old tree. libhdf5 takes as long to add one as the native builder takes to copy
// several, or 100 kB of values.
func (w *Writer) isQuickerAnew(f *file) bool {
	outweighs := f.entries < w.plan.Expected && f.old.Info.Size < int64(w.plan.Expected)*100_000
	return outweighs && f == w.current && f.isAllOurs() && !w.plan.Options.IsCube()
}

// startAnew begins the draft of f with copies of its tables, in the native
// builder. It reports false if the file holds anything else, or is damaged.
func (w *Writer) startAnew(ctx context.Context, f *file, old *read.Reader) (done bool, err error) {
	d := f.draft
	if err := w.startFresh(f, d); err != nil {
		return false, err
	}
	copied, err := w.copyTables(ctx, f, d, old, rewrite.Revision{}, w.expectUnchanged(f))
	if err == nil {
		err = copied.CopyAllRest(old, func() (*rewrite.Output, error) { return nil, &rewrite.CannotKeepError{} })
	}
	if !isObstacle(err) {
		return true, err
	}
	d.discard()
	d.builder = h5.Null{}
	d.isFresh = false
	return false, nil
}
