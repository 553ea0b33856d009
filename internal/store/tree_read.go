package store

import (
	"errors"
	"strings"

	"github.com/collecth5/collect-h5/internal/h5/libhdf5"
)

// treeWalk visits the objects below a group, depth first. It follows only hard
// links, and enters no group twice.
type treeWalk struct {
	root    libhdf5.Object
	pending []level
	seen    map[uint64]bool
	// skipped, if set, hears of the links that are not followed.
	skipped func(name string)
}

// level holds the members of a group that are still to visit. A million take
// far less room as one string.
type level struct {
	prefix  string
	members string // each ends with a NUL
}

// enter queues the members of a group.
func (w *treeWalk) enter(group libhdf5.Object, name string) error {
	id, err := group.Identify(".")
	if err != nil {
		return err
	}
	if w.seen[id.Address] {
		w.skip(name)
		return nil
	}
	if w.seen == nil {
		w.seen = map[uint64]bool{}
	}
	w.seen[id.Address] = true
	if name != "" {
		name += "/"
	}
	var members strings.Builder
	err = group.Links(func(member string, hard bool) {
		if hard {
			members.WriteString(member + "\x00")
		} else {
			w.skip(name + member)
		}
	})
	w.pending = append(w.pending, level{name, members.String()})
	return err
}

func (w *treeWalk) skip(name string) {
	if w.skipped != nil {
		w.skipped(name)
	}
}

// next returns the path of the next object, or "".
func (w *treeWalk) next() string {
	for n := len(w.pending); n > 0; n-- {
		if l := &w.pending[n-1]; l.members != "" {
			var name string
			name, l.members, _ = strings.Cut(l.members, "\x00")
			return l.prefix + name
		}
		w.pending = w.pending[:n-1]
	}
	return ""
}

// treeCursor goes through the datasets below top, which need not exist.
func treeCursor(root libhdf5.Object, top string, f Filter) cursor {
	w := &treeWalk{root: root}
	start := func() error {
		if top == "" {
			return w.enter(root, "")
		}
		has, err := root.Has(top)
		if has {
			w.pending = []level{{members: top + "\x00"}}
		}
		return err
	}
	return func() (*cell, error) {
		if first := start; first != nil {
			start = nil
			if err := first(); err != nil {
				return &cell{Entry: &Entry{Name: top + "/"}}, err
			}
		}
		for name := w.next(); name != ""; name = w.next() {
			if c, err := w.visit(name, f); c != nil {
				return c, err
			} else if err != nil {
				return &cell{Entry: &Entry{Name: name}}, err
			}
		}
		return nil, nil
	}
}

// visit returns a cell if name is a dataset that passes f.
func (w *treeWalk) visit(name string, f Filter) (*cell, error) {
	if skip, err := w.rejects(name, f); skip || err != nil {
		return nil, err
	}
	o, err := w.root.Open(name)
	switch {
	case err != nil:
		return nil, err
	case o.IsDataset():
		return describeDataset(o, name)
	case o.IsGroup():
		err = w.enter(o, name)
	}
	return nil, errors.Join(err, o.Close())
}

// rejects reports whether name is a dataset that f passes over. It opens nothing, which is what costs.
func (w *treeWalk) rejects(name string, f Filter) (bool, error) {
	if f.Name == nil && f.Attrs == nil {
		return false, nil
	}
	id, err := w.root.Identify(name)
	takes := !id.IsDataset || f.takesName(name) && (f.Attrs == nil || f.Attrs(name, func(attr string) (value any) {
		if err == nil {
			value, err = w.root.AttrOf(name, attr)
		}
		return value
	}))
	return !takes, err
}

// describeDataset returns a cell to close, even with an error.
func describeDataset(dataset libhdf5.Object, name string) (*cell, error) {
	c := &cell{Entry: &Entry{Name: name}, dataset: dataset}
	if !dataset.IsDataset() {
		return c, errors.New("it is not a dataset")
	}
	contents, err := dataset.Contents()
	if err != nil {
		return c, err
	}
	attrs, err := dataset.Attrs()
	if err != nil {
		return c, err
	}
	return c, c.fill(contents, attrs)
}

// exists is Has for a path whose groups need not exist.
func exists(root libhdf5.Object, name string) (bool, error) {
	if name == "" {
		return false, nil
	}
	for group := range groupsOf(name) {
		if is, err := isGroup(root, group); !is {
			return false, err
		}
	}
	return root.Has(name)
}

// isGroup needs the groups above name to exist.
func isGroup(root libhdf5.Object, name string) (bool, error) {
	if has, err := root.Has(name); !has {
		return false, err
	}
	o, err := root.Open(name)
	if isDamage(err) { // such as a link that leads nowhere
		return false, nil
	} else if err != nil {
		return false, err
	}
	return o.IsGroup(), o.Close()
}

// groupsOf yields the groups above name, from the top.
func groupsOf(name string) func(yield func(string) bool) {
	return func(yield func(string) bool) {
		for end := 0; ; end++ {
			i := strings.IndexByte(name[end:], '/')
			if end += i; i < 0 || !yield(name[:end]) {
				return
			}
		}
	}
}
