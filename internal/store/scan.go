package store

import (
	"cmp"
	"context"
	"fmt"
	"slices"

	"github.com/collecth5/collect-h5/internal/params"
	"github.com/collecth5/collect-h5/internal/store/read"
	"github.com/collecth5/collect-h5/internal/store/schema"
	"github.com/collecth5/collect-h5/internal/sys/fsys"
	"github.com/collecth5/collect-h5/internal/value/attr"
)

// Stored is a collection whose names have all been read.
type Stored struct {
	collection *Collection
	index      *index
	expected   int
}

// Scan learns what is stored, and shows each entry to visit with its ticket.
// Of a name that several files have, the first counts. more is about how many
// tables will be added.
func (c *Collection) Scan(ctx context.Context, more int, visit func(*schema.Entry, Ticket)) (*Stored, error) {
	s := &Stored{collection: c, index: newIndex(more), expected: more}
	options := cmp.Or(c.recorded, &schema.Options{})
	for _, f := range c.files {
		if !f.exists() {
			continue
		}
		r, err := c.shelf.reader(f)
		if err != nil {
			return nil, err
		}
		err = r.Walk(read.Filter{}, func(e *schema.Entry, err error) error {
			if err != nil {
				return err
			}
			f.entries++
			if !s.Has(e.Name) {
				held := slot{name: e.Name, digest: schema.DigestOf(e.Dataset), content: contentOf(e), file: f.id}
				visit(e, s.index.enter(held, traitsOf(e, options.SourceKey(e))))
			}
			return context.Cause(ctx)
		})
		if err != nil {
			return nil, err
		}
	}
	s.index.slots = slices.Grow(s.index.slots, more)
	return s, nil
}

// Has reports whether something is stored, or about to be, under name.
func (s *Stored) Has(name string) bool {
	holder, _ := s.index.holder(name)
	return holder != nil
}

// Cube is [Collection.Cube].
func (s *Stored) Cube() *schema.Cube { return s.collection.Cube() }

// Exists is [Collection.Exists].
func (s *Stored) Exists() bool { return s.collection.Exists() }

// Is is [Collection.Is].
func (s *Stored) Is(id fsys.ID) bool { return s.collection.Is(id) }

// Plan is what must be decided before the first table is added.
type Plan struct {
	Options schema.Options
	// Attrs are for the root group.
	Attrs []attr.Attr
	// Lists are the parameter lists that the collection is to have, if it changes.
	Lists []params.Batch
	// Cube is the layers of a new cube. If it is nil, the first table decides.
	Cube *schema.Cube
	// Expected is about how many tables will be added, if that is more than Scan was told.
	Expected int
	// Protects, if set, reports whether a stored entry came from another input
	// of the same command than the table that would replace it.
	Protects func(stored, table *schema.Entry) bool
}

// Begin starts adding. It fails only if the root group has another value for one of the attributes.
func (s *Stored) Begin(plan Plan) (*Writer, error) {
	c := s.collection
	c.cube = cmp.Or(c.cube, plan.Cube)
	plan.Expected = max(plan.Expected, s.expected)
	w := newWriter(c, c.cfg, s.index, plan)
	if !c.cfg.NewParts {
		w.current = c.files[0]
	}
	for _, a := range plan.Attrs {
		files, err := c.filesToGet(a)
		if err != nil {
			return nil, err
		}
		w.rootsToChange = append(w.rootsToChange, files...)
	}
	return w, nil
}

// filesToGet returns the old files whose root group must get a, even if no table is added to them.
func (c *Collection) filesToGet(a attr.Attr) (files []*file, err error) {
	var last *file
	found := false
	for _, f := range c.files {
		if f.exists() {
			last = f
		}
		old := attr.Get(f.root.Attrs, a.Name)
		found = found || old != nil
		if old == nil || attr.Equal(old, a.Value) {
			continue
		}
		if !c.cfg.Replace {
			return nil, withRemedy(ReplaceAttr, fmt.Errorf("%s has %s=%s already", f.path, a.Name, attr.Format(old)))
		}
		files = append(files, f)
	}
	if !found && last != nil {
		files = append(files, last)
	}
	return files, nil
}
