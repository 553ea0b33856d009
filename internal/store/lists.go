package store

import (
	"slices"

	"github.com/collecth5/collect-h5/internal/params"
	"github.com/collecth5/collect-h5/internal/store/schema"
)

// Lists returns the parameter lists that the collection's files store, the latest last.
func (c *Collection) Lists() (all []params.Batch, err error) {
	for _, f := range c.files {
		lists, err := f.root.Lists(c.cfg.Path)
		if err != nil {
			return nil, err
		}
		all = params.Join(all, lists...)
	}
	return all, nil
}

// storeLists gives root those lists of the plan that no file has yet. So of many parts, only the first has them.
func (w *Writer) storeLists(root *schema.Root) error {
	if len(w.plan.Lists) == 0 {
		return nil
	}
	stored, err := w.collection.Lists()
	if err != nil {
		return err
	}
	own, err := root.Lists(w.cfg.Path)
	if err != nil {
		return err
	}
	for _, list := range w.plan.Lists {
		isStored := func(other params.Batch) bool {
			return other.Covers(list) && slices.EqualFunc(other, list, func(a, b params.ListFile) bool {
				return schema.PathFrom(w.cfg.Path, a.Path) == schema.PathFrom(w.cfg.Path, b.Path)
			})
		}
		if !slices.ContainsFunc(stored, isStored) {
			own = params.Join(own, list)
		}
	}
	root.SetLists(w.cfg.Path, own)
	w.plan.Lists = nil
	return nil
}
