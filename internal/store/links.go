package store

import (
	"maps"
	"slices"

	"github.com/collecth5/collect-h5/internal/h5"
	"github.com/collecth5/collect-h5/internal/store/encode"
	"github.com/collecth5/collect-h5/internal/store/schema"
)

// The hard links of a file that is kept as bytes become hard links to one dataset.
// HDF5 counts those, so removing or replacing any of them never costs the others their bytes.

// A linkKey is equal for the names of one file.
type linkKey struct {
	inode    uint64
	content  content
	modified int64
}

// putOrLink is [file.put], unless the draft has the same file under another name.
// It returns the digest with which t must be found.
func (w *Writer) putOrLink(f *file, ticket Ticket, rename h5.Rename, t *encode.Table) (schema.Digest, error) {
	d := f.draft
	isShared := t.Kind == schema.Bytes && t.Source.Inode != 0 && !t.Source.Unchecked
	key := linkKey{t.Source.Inode, w.arrival.content, t.Source.Modified}
	if first, found := d.shared[key]; isShared && found && w.index.slots[first].state == adding {
		d.links[ticket] = first
		d.linked[first]++
		return w.index.slots[first].digest, nil
	}
	if err := f.put(rename.From, t); err != nil {
		return 0, err
	}
	if isShared {
		d.shared[key] = ticket
	}
	if rename.From != rename.To {
		d.renames[ticket] = rename
	}
	d.estimate += t.Size()
	return t.Digest(), nil
}

// linkChanges adds the links to the changes. A dataset that was taken back after
// it had got one has kept its name so far, and loses it only then.
func (d *draft) linkChanges(x *index, changes *h5.Changes) {
	for _, t := range slices.Sorted(maps.Keys(d.links)) {
		first := d.links[t]
		changes.Linked = append(changes.Linked, h5.Link{Name: x.slots[t].name, Target: d.nameNow(first, x.slots[first].name)})
	}
	for _, t := range slices.Sorted(maps.Keys(d.linked)) {
		if x.slots[t].state.isTakenBack() {
			changes.Unlinked = append(changes.Unlinked, d.nameNow(t, x.slots[t].name))
			delete(d.renames, t)
		}
	}
}
