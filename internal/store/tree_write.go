package store

import (
	"errors"
	"slices"
	"strconv"

	"github.com/collecth5/collect-h5/internal/h5/libhdf5"
	"github.com/collecth5/collect-h5/internal/value/attr"
)

// treeWriter writes a dataset for each table.
type treeWriter struct {
	root libhdf5.Object
	// groups counts the new datasets below each group known to exist, plus one
	// if the group was there before, so that none is left behind empty.
	groups map[string]int
}

// standIn is the name of a replacement until it is certain.
func standIn(t Ticket) string { return ".replacement " + strconv.Itoa(int(t)) }

type chunkWriter func(dataset libhdf5.Object, t *Table) error

func (w *treeWriter) put(name string, t *Table, attrs []attr.Attr, level int, writeChunks chunkWriter) error {
	if err := w.makeGroups(name); err != nil {
		return err
	}
	dataset, err := w.root.CreateDataset(name, libhdf5.Spec{Type: t.Type, Shape: t.Shape, Chunk: t.chunkShape(), Level: level})
	if err != nil {
		if taken, _ := w.root.Has(name); taken {
			return errors.Join(refuse("the output has a group or link named %q", name), w.release(name))
		}
		return err
	}
	if err = dataset.AddAttrs(attrs); err == nil {
		err = writeChunks(dataset, t)
	}
	if err != nil {
		return err
	}
	return dataset.Close()
}

// makeGroups creates the groups above name.
func (w *treeWriter) makeGroups(name string) error {
	for group := range groupsOf(name) {
		if _, known := w.groups[group]; known {
			continue
		}
		has, err := w.root.Has(group)
		if err != nil {
			return err
		}
		if !has {
			if err := w.root.CreateGroup(group); err != nil {
				return err
			}
			w.groups[group] = 0
			continue
		}
		if is, err := w.isPlainGroup(group); err != nil {
			return err
		} else if !is {
			return refuse("the output has a dataset or a link named %q, so that cannot be a group", group)
		}
		w.groups[group] = 1
	}
	for group := range groupsOf(name) {
		w.groups[group]++
	}
	return nil
}

// isPlainGroup reports whether what is put under name will be found under that name alone.
func (w *treeWriter) isPlainGroup(name string) (bool, error) {
	if hard, err := w.root.IsHard(name); !hard {
		return false, err
	}
	if id, err := w.root.Identify(name); err != nil || id.Names > 1 {
		return false, err
	}
	return isGroup(w.root, name)
}

// release undoes makeGroups.
func (w *treeWriter) release(name string) error {
	for _, group := range slices.Backward(slices.Collect(groupsOf(name))) {
		if w.groups[group]--; w.groups[group] == 0 {
			delete(w.groups, group)
			if err := w.root.Delete(group); err != nil {
				return err
			}
		}
	}
	return nil
}

func (w *treeWriter) drop(name string) error {
	if err := w.root.Delete(name); err != nil {
		return err
	}
	return w.release(name)
}

func (w *treeWriter) replace(name, standIn string) error {
	if err := w.root.Delete(name); err != nil {
		return err
	}
	return w.root.Move(standIn, name)
}

func (w *treeWriter) amend(name string, attrs []attr.Attr) error {
	o, err := w.root.Open(name)
	if err != nil {
		return err
	}
	return errors.Join(o.SetAttrs(attrs...), o.Close())
}
