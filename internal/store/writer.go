package store

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"time"

	"github.com/collecth5/collect-h5/internal/commit"
	"github.com/collecth5/collect-h5/internal/job/report"
	"github.com/collecth5/collect-h5/internal/sys/fsys"
	"github.com/collecth5/collect-h5/internal/sys/sched"
	"github.com/collecth5/collect-h5/internal/value/attr"
)

// Config says where and how a [Writer] writes.
type Config struct {
	FS   fsys.FS
	Path string
	// Parts makes each Commit write a new numbered file beside Path. Those and
	// Path itself then count as one collection.
	Parts bool
	// WithParts makes them count, if there is a first one, even without Parts.
	WithParts bool
	DryRun    bool // decide as usual, but lock and write nothing
	Replace   bool
	Level     int // the deflate level to record
	Jobs      int
	Creator   string // program and version
	Watcher   report.Watcher
}

// Writer adds to a collection, which it has to itself until Close. Nothing is
// visible before Commit. It is for one goroutine at a time. After an error
// that is no [Refusal], all that is left to do is Close.
type Writer struct {
	cfg     Config
	lock    *commit.Lock // nil in a dry run
	options Options
	attrs   []attr.Attr
	cube    *Cube

	volumes  []*volume
	current  *volume   // where new tables go; nil until one comes
	reading  *volume   // the old part that is open
	edited   []*volume // since the last commit
	lastPart int
	existed  bool
	recorded *Options

	slots     []slot
	index     map[string]Ticket // the slot that speaks for each name
	shapes    map[Shape]int
	salvaged  map[Ticket]string  // their origins
	rivalled  map[Ticket]rivalry // see Objection
	committed Ticket             // those below it cannot be taken back

	unpacker unpacker
	buf      []byte
}

// OpenWriter takes the collection's lock, waiting if it must, and opens what is there.
func OpenWriter(ctx context.Context, cfg Config) (*Writer, error) {
	w := &Writer{cfg: cfg, index: map[string]Ticket{}, shapes: map[Shape]int{}, salvaged: map[Ticket]string{}, rivalled: map[Ticket]rivalry{}}
	if err := w.open(ctx); err != nil {
		w.Close()
		return nil, err
	}
	return w, nil
}

func (w *Writer) open(ctx context.Context) (err error) {
	paths := []string{w.cfg.Path}
	if w.cfg.DryRun {
		if _, err := w.cfg.FS.Stat(fsys.Dir(w.cfg.Path)); err != nil {
			return fmt.Errorf("cannot write %s: %w", w.cfg.Path, fsys.Cause(err))
		}
	} else {
		if w.lock, err = w.acquire(ctx, w.cfg.Path); err != nil {
			return err
		}
		paths[0] = w.lock.Target()
	}
	if w.cfg.WithParts && !w.cfg.Parts {
		_, err := w.cfg.FS.Stat(w.partPath(1))
		if w.cfg.WithParts = err == nil; err != nil && !errors.Is(err, fs.ErrNotExist) {
			return fmt.Errorf("cannot look for the parts of %s: %w", w.cfg.Path, fsys.Cause(err))
		}
	}
	if w.cfg.Parts || w.cfg.WithParts {
		parts, err := w.findParts(ctx)
		if err != nil {
			return err
		}
		paths = append(paths, parts...)
	}
	for i, path := range paths {
		v := &volume{path: path, id: int32(len(w.volumes))}
		if i == 0 {
			v.lock = w.lock
		}
		if err := w.load(v); err != nil {
			return err
		}
		if v.old != nil || !w.cfg.Parts {
			w.volumes = append(w.volumes, v)
		}
		if w.existed = w.existed || v.old != nil; w.recorded == nil {
			w.recorded = v.root.Options
		}
		if w.cube == nil {
			w.cube = v.root.Cube
		}
	}
	if !w.cfg.Parts {
		w.current = w.volumes[0]
	}
	return nil
}

func (w *Writer) acquire(ctx context.Context, path string) (*commit.Lock, error) {
	return commit.Acquire(ctx, w.cfg.FS, path, func(holder string) {
		w.cfg.Watcher.Note("%s is being written by %s; waiting for it", path, holder)
	})
}

// Exists reports whether there was a collection before.
func (w *Writer) Exists() bool { return w.existed }

// Is reports whether id is the collection's file.
func (w *Writer) Is(id fsys.ID) bool { return w.target().old != nil && w.target().old.Info.ID == id }

// Merged returns the parts that earlier runs merged into the collection.
func (w *Writer) Merged() []string { return w.target().root.Merged }

// Recorded returns the options of the collection, or nil if it is new or another program's.
func (w *Writer) Recorded() *Options { return w.recorded }

// Cube returns the layers of the stack layout, or nil before there is one.
func (w *Writer) Cube() *Cube { return w.cube }

// PlanCube decides the layers of a new cube, which the first table would do otherwise.
func (w *Writer) PlanCube(c Cube) { w.cube = &c }

// Shapes counts the tables of each shape, old and new. The map is the writer's own.
func (w *Writer) Shapes() map[Shape]int { return w.shapes }

// Has reports whether something is stored, or about to be, under name.
func (w *Writer) Has(name string) bool {
	_, has := w.index[name]
	return has
}

// Owns reports whether a file name, in the collection's folder, is the writer's:
// the collection's, a part's, or that of a lock or a temporary file.
func (w *Writer) Owns(name string) bool {
	if w.lock != nil && commit.Owns(w.lock.Target(), name) {
		return true
	}
	_, isPart := w.partNumber(name)
	return isPart || name == filepath.Base(w.cfg.Path)
}

// Scratch opens a nameless file beside the collection, or in a dry run in the
// system's temporary folder. It may be called from any goroutine.
func (w *Writer) Scratch() (fsys.File, error) {
	if w.lock != nil {
		return commit.Scratch(w.cfg.FS, w.lock.Target())
	}
	return commit.Scratch(w.cfg.FS, filepath.Join(os.TempDir(), filepath.Base(w.cfg.Path)))
}

// Scan learns what is stored, and shows each entry to visit. It must be called
// once, before Add. more is about how many tables will be added.
func (w *Writer) Scan(ctx context.Context, more int, visit func(*Entry)) error {
	for _, v := range w.volumes {
		if v.old == nil {
			continue
		}
		r, err := w.reader(v)
		if err != nil {
			return err
		}
		err = r.walk(Filter{}, func(c *cell, err error) error {
			if err != nil {
				return r.fail(c.Name, err)
			}
			v.entries++
			if !w.Has(c.Name) {
				s := newSlot(c.Entry, v, stored)
				s.digest = c.digest()
				w.enter(s)
				visit(c.Entry)
			}
			return context.Cause(ctx)
		})
		if err != nil {
			return err
		}
	}
	w.slots = slices.Grow(w.slots, more)
	return nil
}

// Configure sets the options to record and the attributes for the root group.
// It must be called before Add, and fails if an attribute has another value already.
func (w *Writer) Configure(options Options, attrs []attr.Attr) error {
	w.options, w.attrs = options, attrs
	for _, a := range attrs {
		found := false
		for _, v := range w.volumes {
			old := attr.Get(v.root.Attrs, a.Name)
			if found = found || old != nil; old == nil || attr.Equal(old, a.Value) {
				continue
			} else if !w.cfg.Replace {
				return fmt.Errorf("%s has %s=%s already; --replace changes it", v.path, a.Name, attr.Format(old))
			}
			v.rootChanged = true
		}
		for _, v := range slices.Backward(w.volumes) {
			if !found && v.old != nil { // in case no table is new
				v.rootChanged, found = true, true
			}
		}
	}
	return nil
}

// Pending returns about the size of the files that Commit would write.
func (w *Writer) Pending() (size int64) {
	for _, v := range w.edited {
		if v.changed() {
			size += v.size()
		}
	}
	return size
}

// Commit writes, syncs, verifies and publishes all that was added. Once it has
// returned nil, every table that the writer [Writer.Holds] is safe: it has been
// read back from a durable, published file. With Parts, adding may then go on.
// verb is for the history: what this run did with its tables.
func (w *Writer) Commit(ctx context.Context, verb string) (published []report.File, err error) {
	var changed []*volume
	for _, v := range w.volumes {
		if v.changed() {
			changed = append(changed, v)
		} else {
			w.dropDraft(v)
		}
	}
	if !w.cfg.DryRun {
		if err := w.publish(ctx, changed, verb); err != nil {
			return nil, err
		}
	}
	for _, v := range changed {
		p := report.File{Path: v.path, Size: v.size()}
		if v.old != nil {
			p.Before = v.old.Info.Size
		}
		published = append(published, p)
		if err := w.retire(v); err != nil {
			return nil, err
		}
	}
	if w.cfg.Parts && slices.Contains(changed, w.current) {
		w.current = nil
	}
	w.committed, w.edited = Ticket(len(w.slots)), nil
	return published, nil
}

func (w *Writer) publish(ctx context.Context, changed []*volume, verb string) error {
	for _, v := range changed {
		if err := w.seal(ctx, v, verb); err != nil {
			return err
		}
	}
	// What was only read back must still be there.
	for _, v := range w.volumes {
		if v.vouched && !slices.Contains(changed, v) {
			if err := v.old.Check(); err != nil {
				return err
			}
			v.vouched = false
		}
	}
	if err := w.lock.Check(); err != nil {
		return err
	}
	for _, v := range changed {
		if err := context.Cause(ctx); err != nil {
			return err
		}
		if err := v.draft.Publish(); err != nil {
			return err
		}
	}
	return nil
}

func (w *Writer) historyLine(v *volume, verb string) string {
	host, _ := os.Hostname()
	if job := sched.JobID(); job != "" {
		host += " (" + job + ")"
	}
	return fmt.Sprintf("%s %s: %s %s %d into %s", time.Now().UTC().Format(time.RFC3339), host, w.cfg.Creator, verb, v.added, filepath.Base(v.path))
}

// Close drops what was not committed, and releases the lock.
func (w *Writer) Close() {
	for _, v := range w.volumes {
		w.dropDraft(v)
		v.closeOld()
	}
	if w.reading != nil {
		w.reading.closeOld()
	}
	if w.lock != nil {
		w.lock.Release()
	}
	w.volumes, w.reading, w.lock = nil, nil, nil
}
