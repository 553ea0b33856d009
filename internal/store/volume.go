package store

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/collecth5/collect-h5/internal/commit"
	"github.com/collecth5/collect-h5/internal/h5/libhdf5"
	"github.com/collecth5/collect-h5/internal/value/attr"
)

// volume is one file of a collection that is being added to. It is copied only
// when something in it is to change.
type volume struct {
	id      int32
	path    string
	root    Root
	entries int // that the next version will have

	old     *commit.Published // nil if there is none; closed while reader is nil
	reader  *Reader
	settled bool // old has been synced and dropped from the cache
	vouched bool // for some input, since the last commit

	lock  *commit.Lock
	draft *commit.Draft
	h5    *libhdf5.File
	tree  treeWriter
	cube  *cubeWriter // nil for a tree, and once it is complete

	added       int
	estimate    int64 // of the bytes added
	sealed      int64 // the final size
	rootChanged bool
	replacing   []Ticket
	amendments  map[Ticket][]attr.Attr
	carried     map[string]uint64 // the digests of objects from other collections
}

// The nodes of a chunk index have room for twice this many chunks. Most
// datasets have one chunk, but at 1 the index gains a level with each chunk.
const (
	treeIndexK = 2
	cubeIndexK = 32
)

func (v *volume) changed() bool {
	return v.added > 0 || len(v.amendments) > 0 || len(v.carried) > 0 || v.rootChanged && v.old != nil
}

func (v *volume) size() int64 {
	switch {
	case v.sealed > 0:
		return v.sealed
	case v.old != nil:
		return v.old.Info.Size + v.estimate
	}
	return v.estimate
}

// load opens the published version of v, if there is one. Of the old parts,
// which may be thousands, only one stays open.
func (w *Writer) load(v *volume) error {
	if w.reading != nil && w.reading.draft == nil {
		w.reading.closeOld()
	}
	w.reading = nil
	old, err := commit.Open(w.cfg.FS, v.path)
	if err != nil {
		return err
	}
	if v.old != nil && (old == nil || !old.Info.Same(v.old.Info)) {
		err = fmt.Errorf("%s was changed by another program during this run; run again", v.path)
	} else if old != nil {
		v.reader, err = NewReader(old, old.Info.Size, v.path)
	}
	switch {
	case old == nil:
		return err
	case err != nil:
		return errors.Join(err, old.Close())
	case v.old == nil:
		v.root = v.reader.Root
	}
	v.old, w.reading = old, v
	return nil
}

func (w *Writer) reader(v *volume) (*Reader, error) {
	if v.reader == nil {
		if err := w.load(v); err != nil {
			return nil, err
		}
	}
	return v.reader, nil
}

func (v *volume) closeOld() {
	if v.reader != nil {
		_, _ = v.reader.Close(), v.old.Close() // only read
		v.reader = nil
	}
}

// edit gives v a draft, if it has none.
func (w *Writer) edit(ctx context.Context, v *volume) (err error) {
	if !slices.Contains(w.edited, v) {
		w.edited = append(w.edited, v)
	}
	if v.draft != nil || w.cfg.DryRun {
		return nil
	}
	if v.lock == nil {
		if v.lock, err = w.acquire(ctx, v.path); err != nil {
			return err
		}
	}
	if v.old != nil {
		if _, err := w.reader(v); err != nil {
			return err
		}
	}
	if v.draft, err = v.lock.NewDraft(v.old); err != nil {
		return err
	}
	indexK := treeIndexK
	if w.options.Layout == Stack {
		indexK = cubeIndexK
	}
	if v.old == nil {
		v.h5, err = libhdf5.Create(v.draft, indexK)
	} else {
		v.h5, err = libhdf5.Edit(v.draft, v.draft.Size())
	}
	if err != nil {
		return v.fail(err)
	}
	v.tree = treeWriter{root: v.h5.Root(), groups: map[string]int{}}
	if w.options.Layout == Stack {
		v.cube, err = newCubeWriter(v.h5.Root(), w.cfg.Level)
	}
	return v.fail(err)
}

// fail names the file in an error from libhdf5. The draft's errors name it already.
func (v *volume) fail(err error) error {
	if isDamage(err) {
		return fmt.Errorf("cannot write %s: %w", v.path, err)
	}
	return err
}

// complete makes the changes that waited in case their tables were taken back.
func (w *Writer) complete(v *volume) error {
	return v.fail(libhdf5.Do(func() error {
		for ticket, attrs := range v.amendments {
			if s := w.slots[ticket]; s.run > 0 {
				v.cube.set(int(s.run), attrs)
			} else if err := v.tree.amend(s.name, attrs); err != nil {
				return err
			}
		}
		for _, ticket := range v.replacing {
			var err error
			switch s := w.slots[ticket]; {
			case s.state != replacing:
			case s.run > 0:
				err = v.cube.replace(int(w.slots[s.previous].run), int(s.run))
			default:
				err = v.tree.replace(s.name, standIn(ticket))
			}
			if err != nil {
				return err
			}
		}
		cube := v.cube
		v.cube, v.replacing, v.rootChanged, v.amendments = nil, nil, v.changed(), nil
		if cube != nil {
			return cube.complete()
		}
		return nil
	}))
}

// seal finishes the draft of v and checks it, as it comes back from storage.
func (w *Writer) seal(ctx context.Context, v *volume, verb string) error {
	if err := w.edit(ctx, v); err != nil {
		return err
	}
	if err := w.complete(v); err != nil {
		return err
	}
	root := v.root
	root.Options = &w.options
	root.History = append(root.History, w.historyLine(v, verb))
	for _, a := range w.attrs {
		root.Attrs = setAttr(root.Attrs, a)
	}
	rootSum, err := root.write(v.h5.Root(), w.cfg.Creator)
	if err == nil {
		err = v.h5.Close()
	}
	if err != nil {
		return v.fail(err)
	}

	w.cfg.Watcher.Phase("syncing", 0)
	file, size, err := v.draft.Seal()
	if err != nil {
		return err
	}
	v.sealed = size
	r, err := NewReader(file, size, "the new "+v.path)
	if err != nil {
		return fmt.Errorf("verification failed: %w", err)
	}
	defer r.Close() //nolint:errcheck // only read
	if r.rootSum != rootSum {
		return fmt.Errorf("verification failed: %w", r.fail("/", errAttrs))
	}
	return w.check(ctx, v, r)
}

var errAttrs = &damage{errors.New("its type, shape or attributes are not those that were written")}

// check compares every entry of the sealed draft with what the writer knows of it.
func (w *Writer) check(ctx context.Context, v *volume, r *Reader) error {
	slotOf := func(name string) *slot {
		if ticket, ok := w.index[name]; ok && w.slots[ticket].volume == v.id {
			return &w.slots[ticket]
		}
		return nil // carried, or one that another part has too
	}
	fresh := func(c *cell) bool {
		s := slotOf(c.Name)
		return s != nil && (s.state == added || s.state == replacing)
	}
	seen, edited := 0, 0
	w.cfg.Watcher.Phase("verifying", v.entries)
	err := r.readBack(ctx, w.cfg.Jobs, fresh, func(b *readBack) error {
		s, err := slotOf(b.Name), b.err
		switch _, carried := v.carried[b.Name]; {
		case s == nil && carried:
			return nil
		case !w.Has(b.Name):
			err = cmp.Or(err, errors.New("it was not written under this name"))
		case s == nil || err != nil:
		case b.digest() != s.digest:
			err = errAttrs
		case s.state != stored && (b.skipped || b.values != s.values):
			err = errValues
		case s.state == stored && b.mismatch() != nil: // it decompresses, so somebody may have edited it
			if edited++; edited <= 3 {
				w.cfg.Watcher.Alert("warning: %s: %s: %v; it was edited or is damaged (collect-h5 verify lists all such)", v.path, b.Name, b.mismatch())
			}
		}
		if err != nil && s != nil && s.state == stored && isDamage(err) {
			return fmt.Errorf("%s is damaged: %s: %w; collecting its source again with --replace mends that", v.path, b.Name, err)
		} else if err != nil {
			return fmt.Errorf("verification failed: %w", r.fail(b.Name, err))
		}
		seen++
		w.cfg.Watcher.Advance(1, int64(b.Rows*b.RowSize()))
		return nil
	})
	if err == nil && seen != v.entries {
		err = fmt.Errorf("verification failed: %s has %d entries instead of %d", r.Path, seen, v.entries)
	}
	if err == nil {
		err = v.checkCarried(r)
	}
	return err
}

// dropDraft closes the draft, published or not, and gives up a part's lock.
func (w *Writer) dropDraft(v *volume) {
	if v.h5 != nil {
		_ = v.h5.Close() // sealed already, or of no interest
	}
	if v.draft != nil {
		v.draft.Close()
	}
	if v.lock != nil && v.lock != w.lock {
		v.lock.Release()
		v.lock = nil
	}
	v.h5, v.draft, v.cube, v.replacing = nil, nil, nil, nil
}

// retire turns a volume that was just published into an old one.
func (w *Writer) retire(v *volume) error {
	w.dropDraft(v)
	v.closeOld()
	again := v.old != nil && w.cfg.Parts // a later part may need more of its entries
	*v = volume{id: v.id, path: v.path, entries: v.entries, lock: v.lock}
	if again {
		return w.load(v)
	}
	return nil
}
