// Package store writes collections. docs/format.md describes the file.
//
// Writing goes through four types, each of which
// comes from the one before, so that no step can be taken out of turn:
//
//	Collection   holds the lock, and tells what is recorded
//	Stored       knows all names
//	Writer       takes tables, and decides what happens to a name that is taken
//	Drafts       are complete, and can be verified and published
//
// A source has one version in a collection: version.go finds it, clash.go decides
// what becomes of it, and add.go carries that out.
package store

import (
	"cmp"
	"context"
	"fmt"
	"os"
	"path/filepath"
	"slices"

	"github.com/collecth5/collect-h5/internal/commit"
	"github.com/collecth5/collect-h5/internal/store/read"
	"github.com/collecth5/collect-h5/internal/store/schema"
	"github.com/collecth5/collect-h5/internal/sys/fsys"
)

// Config says where and how a collection is written.
type Config struct {
	FS   fsys.FS
	Path string
	// NewParts makes each publication write a new numbered part beside Path.
	NewParts bool
	// IgnoreParts makes Path the whole collection, whatever lies beside it.
	IgnoreParts bool

	DryRun   bool // decide as usual, but lock and write nothing
	Replace  bool // a table may take the place of a different one that an earlier job stored
	Thorough bool // libhdf5 reads back every table, not only a sample
	Level    int  // the effort of compressing
	Jobs     int

	Creator string // program and version
	Host    string // where the job runs, for the history
	Command string // that started the job, for the history; may be empty
	Watcher Watcher
}

// Watcher hears how writing goes.
type Watcher interface {
	// Phase starts a step of total pieces, and Advance reports progress in it.
	Phase(name string, total int)
	Advance(pieces int, bytes int64)
	// Alert is for what a user should look at, and Note for what may interest them.
	Alert(format string, args ...any)
	Note(format string, args ...any)
}

// Collection is a collection that this job has to itself, until Close.
type Collection struct {
	cfg   Config
	lock  *commit.Lock // nil in a dry run
	shelf shelf

	// files begins with the main file, which need not exist, and goes on with the parts in order.
	files []*file
	// numbered holds the numbers of all files that are named like parts, and says whether each is one.
	numbered map[int]bool

	existed  bool
	recorded *schema.Options
	cube     *schema.Cube
}

// Lock takes the collection's lock, waiting if it must, and opens what is there.
func Lock(ctx context.Context, cfg Config) (*Collection, error) {
	c := &Collection{cfg: cfg, shelf: shelf{fs: cfg.FS}, numbered: map[int]bool{}}
	if err := c.open(ctx); err != nil {
		c.Close()
		return nil, err
	}
	return c, nil
}

func (c *Collection) open(ctx context.Context) (err error) {
	main := &file{path: c.cfg.Path}
	if c.cfg.DryRun {
		if _, err := c.cfg.FS.Stat(fsys.Dir(c.cfg.Path)); err != nil {
			return fmt.Errorf("cannot write %s: %w", c.cfg.Path, fsys.Cause(err))
		}
	} else {
		if c.lock, err = commit.Acquire(ctx, c.cfg.FS, c.cfg.Path, c.waitingFor(c.cfg.Path)); err != nil {
			return err
		}
		main.path = c.lock.Target()
	}
	if _, err := c.shelf.reader(main); err != nil {
		return err
	}
	if err := c.include(main); err != nil || c.cfg.IgnoreParts {
		return err
	}
	return c.openParts(ctx)
}

func (c *Collection) waitingFor(path string) func(holder string) {
	return func(holder string) { c.cfg.Watcher.Note("%s is being written by %s; waiting for it", path, holder) }
}

// include makes f the next file of the collection. The first that has options or a cube speaks for all.
func (c *Collection) include(f *file) error {
	f.id = int32(len(c.files))
	c.files = append(c.files, f)
	c.existed = c.existed || f.exists()
	c.recorded = cmp.Or(c.recorded, f.root.Options)
	c.cube = cmp.Or(c.cube, f.root.Cube)
	if f.root.OptionsChanged {
		return read.Damaged(f.path, schema.ErrOptionsChanged)
	}
	return nil
}

func (c *Collection) openParts(ctx context.Context) error {
	numbers, littered, err := read.ListNumbered(c.cfg.FS, c.cfg.Path)
	if err != nil {
		return err
	}
	for _, n := range littered {
		if err := c.clearLitter(ctx, read.PartPath(c.cfg.Path, n)); err != nil {
			return err
		}
	}
	if len(littered) > 0 { // Clearing may have put a part back.
		if numbers, _, err = read.ListNumbered(c.cfg.FS, c.cfg.Path); err != nil {
			return err
		}
	}
	for _, n := range numbers {
		if err := c.openNumbered(n, numbers); err != nil {
			return err
		}
	}
	return nil
}

// clearLitter removes what a killed job left beside a part, which taking its lock does.
func (c *Collection) clearLitter(ctx context.Context, path string) error {
	if c.cfg.DryRun {
		return nil
	}
	lock, err := commit.Acquire(ctx, c.cfg.FS, path, c.waitingFor(path))
	if err == nil {
		lock.Release()
	}
	return err
}

// openNumbered includes the file with the number n, which is one of the numbers in use, if it is a part.
func (c *Collection) openNumbered(n int, numbers []int) error {
	f := &file{path: read.PartPath(c.cfg.Path, n)}
	_, err := c.shelf.reader(f)
	if err == nil && !f.exists() { // A merge has just deleted it.
		return nil
	}
	previous := c.lastPart()
	c.numbered[n] = read.IsPart(f.path, n, previous, f.reader)
	if !c.numbered[n] {
		f.closeOld()
		return nil
	}
	if err != nil {
		return err
	}
	if missing := read.MissingBetween(c.cfg.Path, previous, n, numbers, c.files[0].root, f.root); len(missing) > 0 {
		c.cfg.Watcher.Alert("warning: %v, so what was in that does not count as stored", missing)
	}
	f.root.Part = n
	return c.include(f)
}

// lastPart returns the number of the last part so far, or 0.
func (c *Collection) lastPart() int {
	if len(c.files) == 1 {
		return 0
	}
	return c.files[len(c.files)-1].root.Part
}

// newPart adds the next part, which does not exist yet.
func (c *Collection) newPart() *file {
	n := c.lastPart() + 1
	for c.isNumberTaken(n) {
		n++
	}
	f := &file{id: int32(len(c.files)), path: read.PartPath(c.cfg.Path, n), root: schema.Root{Part: n}}
	c.numbered[n] = true
	c.files = append(c.files, f)
	return f
}

func (c *Collection) isNumberTaken(n int) bool {
	_, taken := c.numbered[n]
	return taken
}

// Exists reports whether there was a collection before this job.
func (c *Collection) Exists() bool { return c.existed }

// Is reports whether id is that of the collection's main file.
func (c *Collection) Is(id fsys.ID) bool { return c.files[0].exists() && c.files[0].old.Info.ID == id }

// Merged returns the parts that were merged into the main file, as [PathFrom] gives them.
func (c *Collection) Merged() []string { return c.files[0].root.Merged }

// History returns the lines of the history of all files.
func (c *Collection) History() (lines []string) {
	for _, f := range c.files {
		lines = append(lines, f.root.History...)
	}
	return lines
}

// Recorded returns the options of the collection, or nil if it is new or another program's.
func (c *Collection) Recorded() *schema.Options { return c.recorded }

// Layout returns that of the collection, which is a tree if it has recorded none.
func (c *Collection) Layout() string { return schema.Root{Options: c.recorded}.Layout() }

// Cube returns the layers of the stack layout, or nil before there is one.
func (c *Collection) Cube() *schema.Cube { return c.cube }

// Owns reports whether a file name, in the collection's folder, is the
// collection's, a part's, or that of one of their locks or drafts.
func (c *Collection) Owns(name string) bool {
	if c.lock != nil && commit.Owns(c.lock.Target(), name) {
		return true
	}
	return name == filepath.Base(c.cfg.Path) || c.numbered[read.PartNumber(c.cfg.Path, name)]
}

// Scratch opens a nameless file beside the collection, or in a dry run in the
// system's temporary folder. It may be called from any goroutine.
func (c *Collection) Scratch() (fsys.File, error) {
	if c.lock != nil {
		return commit.Scratch(c.cfg.FS, c.lock.Target())
	}
	return commit.Scratch(c.cfg.FS, filepath.Join(os.TempDir(), filepath.Base(c.cfg.Path)))
}

// Close drops what was not published, and releases the lock. It may be called again.
func (c *Collection) Close() {
	for _, f := range slices.Concat(c.files, c.shelf.open) {
		f.dropDraft()
		f.closeOld()
	}
	if c.lock != nil {
		c.lock.Release()
		c.lock = nil
	}
}
