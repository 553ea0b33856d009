package libhdf5

import (
	"errors"
	"fmt"
	"maps"
	"slices"

	"github.com/collecth5/collect-h5/internal/h5"
)

// Apply makes the changes. A group that they leave without members or attributes goes too.
func (f *File) Apply(c h5.Changes) error {
	root := f.Root()
	if err := root.deleteAll(c.Removed); err != nil {
		return err
	}
	groups := NewGroups(root)
	for _, link := range c.Linked {
		if err := groups.makeRoomFor(link.Name); err != nil {
			return err
		}
		if err := root.CreateHardLink(link.Name, link.Target); err != nil {
			return err
		}
	}
	if err := root.deleteAll(c.Unlinked); err != nil {
		return err
	}
	for _, group := range groupsLeftBehind(c) {
		if err := root.deleteIfEmpty(group); err != nil {
			return err
		}
	}
	for _, r := range c.Renamed {
		if err := groups.makeRoomFor(r.To); err != nil {
			return err
		}
		if err := root.Move(r.From, r.To); err != nil {
			return err
		}
	}
	for _, a := range c.Amended {
		dataset, err := root.Open(a.Name)
		if err != nil {
			return err
		}
		if err := errors.Join(dataset.SetAttrs(a.Attrs...), dataset.Close()); err != nil {
			return err
		}
	}
	return nil
}

func (o Object) deleteAll(names []string) error {
	for _, name := range names {
		if err := o.Delete(name); err != nil {
			return err
		}
	}
	return nil
}

// makeRoomFor makes the groups above name, and fails if that is taken.
func (g *Groups) makeRoomFor(name string) error {
	if err := g.MakeAbove(name); err != nil {
		return err
	}
	taken, err := g.root.Has(name)
	if taken {
		return fmt.Errorf("something in the output stands in the way of %q (h5py can move it)", name)
	}
	return err
}

// groupsLeftBehind returns the groups that lose a dataset and gain none, each before the one that holds it.
func groupsLeftBehind(c h5.Changes) []string {
	groups := map[string]bool{}
	for _, name := range slices.Concat(c.Removed, c.Unlinked) {
		for group := parentOf(name); group != ""; group = parentOf(group) {
			groups[group] = true
		}
	}
	for _, r := range c.Renamed {
		for group := parentOf(r.To); group != ""; group = parentOf(group) {
			delete(groups, group)
		}
	}
	names := slices.Sorted(maps.Keys(groups))
	slices.Reverse(names)
	return names
}

func (o Object) deleteIfEmpty(name string) error {
	isEmpty := false
	err := o.withGroup(name, func(group Object) error {
		attrs, err := group.Attrs()
		isEmpty = len(attrs) == 0
		return errors.Join(err, group.Links(func(string, bool) { isEmpty = false }))
	})
	if err != nil || !isEmpty {
		return err
	}
	return o.Delete(name)
}
