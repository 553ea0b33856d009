package store

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/collecth5/collect-h5/internal/params"
	"github.com/collecth5/collect-h5/internal/store/rewrite"
	"github.com/collecth5/collect-h5/internal/store/schema"
)

// An Input is a file that is merged into a collection.
type Input struct {
	Path string
	Root schema.Root
	// Deleting means that the file is to go afterwards.
	Deleting bool
	// InPart means that only some of its tables are taken, so that it does not count as merged.
	InPart bool
}

// TakeRoots gives the collection's root group the histories, attributes and
// parameter lists of other files. It calls left for each attribute that one of them has to keep.
func (w *Writer) TakeRoots(inputs []Input, left func(i int, what string)) {
	f := w.target()
	root := &f.root
	size := func() int { return len(root.History) + len(root.Merged) + len(root.Attrs) + len(w.plan.Lists) }
	before := size()
	ownHistory := len(root.History)
	deleting := false
	stored, damage := w.collection.Lists()
	for i, in := range inputs {
		root.History = append(root.History, in.Root.History...)
		lacks := rewrite.LackingAttrs("/", root.Attrs, in.Root.Attrs, func(what string) { left(i, what) })
		root.Attrs = append(root.Attrs, lacks...)
		if in.InPart {
			continue
		}
		root.Merged = append(root.Merged, schema.PathFrom(w.cfg.Path, in.Path))
		if err := cmp.Or(damage, w.takeLists(in, stored)); err != nil {
			left(i, fmt.Sprintf("its parameter list has no place in the output (%v)", err))
		}
		deleting = deleting || in.Deleting
	}
	root.History = withoutRepeats(root.History, ownHistory)
	root.Merged = withoutRepeats(root.Merged, 0)
	// Before a deletion the output changes even if all was there, so that a merge
	// the other way round does not take it for what it read, and delete it too.
	if f.exists() && (deleting || size() > before) {
		w.rootsToChange = append(w.rootsToChange, f)
	}
}

// takeLists adds to the plan those lists of a file that are new to the collection.
func (w *Writer) takeLists(in Input, stored []params.Batch) error {
	theirs, err := in.Root.Lists(in.Path)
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
