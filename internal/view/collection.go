// Package view finds the entries that a user asks for in a collection. The packages
// below it do something with them: list, verify, extract, table and plot. None of
// them changes a collection, prints a message or knows the name of a flag.
package view

import (
	"context"
	"errors"
	"slices"
	"sync"

	"github.com/collecth5/collect-h5/internal/params"
	"github.com/collecth5/collect-h5/internal/store/read"
	"github.com/collecth5/collect-h5/internal/store/schema"
	"github.com/collecth5/collect-h5/internal/sys/fsys"
)

// maxOpen is how many idle files a Collection keeps open. It may have thousands.
const maxOpen = 32

// A Collection reads some HDF5 files as one. It opens them as they are needed,
// and is safe for concurrent use.
type Collection struct {
	fs    fsys.FS
	files []*file

	onLoss   func(path, attribute string) // see OnLoss
	onSearch func(Search)                 // see SearchIfDamaged

	mu   sync.Mutex
	open []*file // the least recently opened first
}

// A file is one of a Collection, whose mutex guards it.
type file struct {
	path   string
	reader *read.Reader // nil while it is closed
	users  int

	lost       map[string]bool // the attributes whose loss was reported
	isSearched bool
	searched   *file // what was found then, or nil
}

// Open returns the collection of these files. One that cannot be read gives its
// error in [Collection.Walk].
func Open(files fsys.FS, paths []string) *Collection {
	c := &Collection{fs: files}
	for _, path := range paths {
		c.files = append(c.files, &file{path: path})
	}
	return c
}

// Close closes the files that are open.
func (c *Collection) Close() error {
	c.mu.Lock()
	defer c.mu.Unlock()
	var err error
	for _, f := range c.open {
		err = errors.Join(err, f.reader.Close())
		f.reader = nil
	}
	c.open = nil
	return err
}

// use calls do with the reader of f, which stays open for that long.
func (c *Collection) use(f *file, do func(*read.Reader) error) error {
	reader, err := c.acquire(f)
	if err != nil {
		return err
	}
	defer c.release(f)
	return do(reader)
}

func (c *Collection) acquire(f *file) (*read.Reader, error) {
	c.mu.Lock()
	defer c.mu.Unlock()
	if f.reader == nil {
		c.makeRoom()
		reader, err := read.Open(c.fs, f.path)
		if err != nil {
			return nil, err
		}
		reader.AllowLoss()
		f.reader = reader
		c.open = append(c.open, f)
	}
	f.users++
	return f.reader, nil
}

func (c *Collection) release(f *file) {
	c.mu.Lock()
	defer c.mu.Unlock()
	f.users--
}

// makeRoom closes the oldest idle file if too many are open.
func (c *Collection) makeRoom() {
	idle := slices.IndexFunc(c.open, func(f *file) bool { return f.users == 0 })
	if len(c.open) < maxOpen || idle < 0 {
		return
	}
	_ = c.open[idle].reader.Close() // It was only read.
	c.open[idle].reader = nil
	c.open = slices.Delete(c.open, idle, idle+1)
}

// Files returns how many files there are.
func (c *Collection) Files() int { return len(c.files) }

// Audience returns who may read all of the files that exist.
func (c *Collection) Audience() (audience fsys.Audience) {
	for _, f := range c.files {
		audience = audience.And(fsys.AudienceOfAll(c.fs, f.path))
	}
	return audience
}

// Size returns the bytes in those of the files that exist.
func (c *Collection) Size() (size int64) {
	for _, f := range c.files {
		if info, err := c.fs.Stat(f.path); err == nil {
			size += info.Size
		}
	}
	return size
}

// Options returns those that the first file records, or the zero Options.
func (c *Collection) Options() (options schema.Options, err error) {
	err = c.use(c.files[0], func(r *read.Reader) error {
		options = optionsOf(r)
		return nil
	})
	return options, err
}

// Lists returns the parameter lists that the files store.
func (c *Collection) Lists() (all []params.Batch, err error) {
	for _, f := range c.files {
		err := c.use(f, func(r *read.Reader) error {
			lists, err := r.Lists(r.Path)
			all = params.Join(all, lists...)
			return err
		})
		if err != nil {
			return nil, err
		}
	}
	return all, nil
}

func optionsOf(r *read.Reader) schema.Options {
	if r.Options == nil {
		return schema.Options{}
	}
	return *r.Options
}

// Walk calls visit for the selected entries, file by file and in stored order.
// For an entry or a file that cannot be read, visit gets an Entry with only a name,
// and an error that names it. The walk ends with an error of visit or of ctx.
func (c *Collection) Walk(ctx context.Context, s *Selection, visit func(Entry, error) error) error {
	walk := c.walkFile
	if c.onSearch != nil {
		walk = c.walkOrSearch
	}
	for _, f := range c.files {
		if err := walk(ctx, f, s, visit); err != nil {
			return err
		}
	}
	return ctx.Err()
}

func (c *Collection) walkFile(ctx context.Context, f *file, s *Selection, visit func(Entry, error) error) error {
	reader, err := c.acquire(f)
	if err != nil {
		return visit(Entry{Entry: &schema.Entry{Name: f.path}}, err)
	}
	defer c.release(f)
	return s.walk(reader, func(e *schema.Entry, err error) error {
		if ctx.Err() != nil {
			return ctx.Err()
		}
		c.noteLoss(f, e)
		return visit(Entry{Entry: e, collection: c, file: f, foundBy: reader}, err)
	})
}

// ErrNoTable says that a selection is well formed, but has no table.
var ErrNoTable = errors.New("no table is selected")
