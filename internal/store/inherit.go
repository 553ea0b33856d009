package store

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/collecth5/collect-h5/internal/params"
	"github.com/collecth5/collect-h5/internal/store/schema"
	"github.com/collecth5/collect-h5/internal/value/attr"
)

// A Bequest is the root group of a file that is merged into a collection.
type Bequest struct {
	Path string
	Root schema.Root
	// Deleting means that the file is to go afterwards.
	Deleting bool
	// InPart means that only some of its tables are taken, so that it does not count as merged.
	InPart bool
}

// Inherit gives the collection's root group the histories, attributes and
// parameter lists of other files. It calls left for each attribute that one of them has to keep.
func (w *Writer) Inherit(bequests []Bequest, left func(i int, what string)) {
	f := w.target()
	root := &f.root
	size := func() int { return len(root.History) + len(root.Merged) + len(root.Attrs) + len(w.plan.Lists) }
	before := size()
	ownHistory := len(root.History)
	deleting := false
	stored, damage := w.Lists()
	for i, b := range bequests {
		root.History = append(root.History, b.Root.History...)
		lacks := lackingAttrs("/", root.Attrs, b.Root.Attrs, func(what string) { left(i, what) })
		root.Attrs = append(root.Attrs, lacks...)
		if b.InPart {
			continue
		}
		root.Merged = append(root.Merged, schema.PathFrom(w.cfg.Path, b.Path))
		if err := cmp.Or(damage, w.inheritLists(b, stored)); err != nil {
			left(i, fmt.Sprintf("its parameter list has no place in the output (%v)", err))
		}
		deleting = deleting || b.Deleting
	}
	root.History = withoutRepeats(root.History, ownHistory)
	root.Merged = withoutRepeats(root.Merged, 0)
	// Before a deletion the output changes even if all was there, so that a merge
	// the other way round does not take it for what it read, and delete it too.
	if f.exists() && (deleting || size() > before) {
		w.rootsToChange = append(w.rootsToChange, f)
	}
}

// inheritLists adds to the plan those lists of a file that are new to the collection.
func (w *Writer) inheritLists(b Bequest, stored []params.Batch) error {
	theirs, err := b.Root.Lists(b.Path)
	if err != nil {
		return err
	}
	known := slices.Concat(stored, w.plan.Lists)
	theirs = slices.DeleteFunc(theirs, func(list params.Batch) bool {
		return slices.ContainsFunc(known, func(ours params.Batch) bool { return ours.Covers(list) })
	})
	if len(theirs) == 0 {
		return nil
	}
	if err := params.CheckSize(params.Join(known, theirs...)...); err != nil {
		return err
	}
	w.plan.Lists = params.Join(w.plan.Lists, theirs...)
	return nil
}

// withoutRepeats drops each line that has come before, except among the first keep.
func withoutRepeats(lines []string, keep int) (distinct []string) {
	seen := map[string]bool{}
	for i, line := range lines {
		if i < keep || !seen[line] {
			distinct = append(distinct, line)
		}
		seen[line] = true
	}
	return distinct
}

// lackingAttrs returns the attributes among theirs that ours lacks, on the
// object called name, and tells left about those that cannot be added.
func lackingAttrs(name string, ours, theirs []attr.Attr, left func(what string)) (lacks []attr.Attr) {
	for _, a := range theirs {
		has := attr.Get(ours, a.Name)
		switch {
		case isUncopyable(a):
			left(fmt.Sprintf("%q has an attribute, %q, that refers to other objects", name, a.Name))
		case has == nil:
			lacks = append(lacks, a)
		case !attr.Equal(has, a.Value):
			left(fmt.Sprintf("%q has another value for the attribute %q than the output (h5py can change or delete either)", name, a.Name))
		}
	}
	return lacks
}
