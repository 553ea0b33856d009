package view

import (
	"cmp"
	"context"
	"errors"

	"github.com/zeebo/xxh3"

	"github.com/collecth5/collect-h5/internal/store/read"
	"github.com/collecth5/collect-h5/internal/store/rescue"
	"github.com/collecth5/collect-h5/internal/store/schema"
)

// A Search tells of a file that a walk had to search, since its indexes could not be followed.
type Search struct {
	Cause error // the first damage that was met; it names the file
	rescue.Gaps
}

// OnLoss has report called for each attribute that damage has taken from some
// entries of a file, once. Those entries are visited without it.
func (c *Collection) OnLoss(report func(path, attribute string)) { c.onLoss = report }

// SearchIfDamaged makes a walk that meets damage search the file, and go on with
// all else that is whole in it. It calls report before that, once for each file.
func (c *Collection) SearchIfDamaged(report func(Search)) { c.onSearch = report }

// noteLoss reports what e has lost, unless another entry of the file has lost that too.
func (c *Collection) noteLoss(f *file, e *schema.Entry) {
	for _, name := range e.Lost() {
		c.mu.Lock()
		isNew := !f.lost[name]
		if f.lost == nil {
			f.lost = map[string]bool{}
		}
		f.lost[name] = true
		c.mu.Unlock()
		if isNew && c.onLoss != nil {
			c.onLoss(f.path, name)
		}
	}
}

// walkOrSearch follows the indexes of a file as far as they lead, which for a
// sound file costs nothing extra, and then visits what only a search finds.
func (c *Collection) walkOrSearch(ctx context.Context, f *file, s *Selection, visit func(Entry, error) error) error {
	visited := map[uint64]struct{}{} // by the hash of the name, since there may be millions
	damage := c.checkCube(f)
	if damage == nil {
		err := c.walkFile(ctx, f, s, func(entry Entry, err error) error {
			switch {
			case err == nil:
				visited[xxh3.HashString(entry.Name)] = struct{}{}
			case read.IsDamaged(err):
				damage = cmp.Or(damage, err)
				return nil
			}
			return visit(entry, err)
		})
		if err != nil || damage == nil {
			return err
		}
	}

	searched, err := c.search(ctx, f, damage)
	switch {
	case ctx.Err() != nil:
		return ctx.Err()
	case err != nil:
		return visit(Entry{Entry: &schema.Entry{Name: f.path}}, err)
	case searched == nil:
		return nil
	}
	return c.walkFile(ctx, searched, s, func(entry Entry, err error) error {
		if _, isVisited := visited[xxh3.HashString(entry.Name)]; isVisited {
			return nil
		}
		return visit(entry, err)
	})
}

// checkCube returns the damage that a walk over f would meet only when it reads values.
func (c *Collection) checkCube(f *file) error {
	if err := c.use(f, (*read.Reader).CheckCube); read.IsDamaged(err) {
		return err
	}
	return nil
}

// search returns what is found in f as a file of its own, which stays open as long
// as the collection, or nil if nothing is. It searches each file only once.
func (c *Collection) search(ctx context.Context, f *file, damage error) (*file, error) {
	if f.isSearched {
		return f.searched, nil
	}
	found, err := rescue.Open(ctx, c.fs, f.path)
	if errors.Is(err, rescue.ErrNothing) {
		f.isSearched = true
		c.onSearch(Search{damage, rescue.Gaps{Unknown: true}})
		return nil, nil
	}
	if err != nil {
		return nil, err
	}
	f.isSearched = true
	f.searched = &file{path: f.path, reader: found.Reader, users: 1}
	c.mu.Lock()
	c.open = append(c.open, f.searched)
	c.mu.Unlock()
	c.onSearch(Search{damage, found.Gaps})
	return f.searched, nil
}
