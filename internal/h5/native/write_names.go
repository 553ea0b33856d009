package native

import (
	"cmp"
	"fmt"
	"hash/maphash"
	"iter"
	"slices"
	"strings"

	"github.com/collecth5/collect-h5/internal/h5"
	"github.com/collecth5/collect-h5/internal/h5/native/format"
	"github.com/collecth5/collect-h5/internal/hashtable"
)

// nameID numbers the groups and datasets in the order of their creation, so a
// group has a lower number than its members.
type nameID uint32

const rootName nameID = 0

// maxNameBytes keeps the links of any group within the 4 GB of its heap.
const maxNameBytes = 1 << 30

// names is the tree of groups and datasets. It holds no pointer for each name,
// so a million cost the garbage collector nothing, and about 25 MB beside their text.
type names struct {
	entries []entry
	text    []byte         // the last part of each name, one after the other
	members map[nameID]int // how many each group has; it holds no dataset

	byName *hashtable.Table // the entries that are not dropped, by parent and text
	seed   maphash.Seed

	// Names nearly always come folder by folder.
	lastFolder string
	lastGroup  nameID
}

type entry struct {
	address uint64 // of the object header; 0 until that is written, and Undefined once dropped
	parent  nameID
	textEnd uint32
}

func newNames() names {
	return names{entries: []entry{rootName: {}}, members: map[nameID]int{rootName: 0}, byName: hashtable.New(0), seed: maphash.MakeSeed()}
}

// count returns the number that the next name will get.
func (n *names) count() nameID { return nameID(len(n.entries)) }

func (n *names) address(id nameID) uint64             { return n.entries[id].address }
func (n *names) setAddress(id nameID, address uint64) { n.entries[id].address = address }
func (n *names) isDropped(id nameID) bool             { return n.address(id) == format.Undefined }

func (n *names) isGroup(id nameID) bool {
	_, is := n.members[id]
	return is
}

func (n *names) textOf(id nameID) []byte {
	return n.text[n.entries[id-1].textEnd:n.entries[id].textEnd]
}

// link returns the link to an object that is written, and has this place in its group.
func (n *names) link(id nameID, order int) format.Link {
	name := n.textOf(id)
	return format.Link{Name: name, UTF8: needsUTF8(name), Order: uint64(order), Address: n.address(id)}
}

// hashIn returns the hash of a member of a group.
func hashIn(parent nameID, textHash uint64) uint32 {
	const scatter = 0x9e3779b97f4a7c15
	return uint32((textHash + uint64(parent)*scatter) >> 32)
}

func (n *names) find(parent nameID, text string) (nameID, bool) {
	id, found := n.byName.Find(hashIn(parent, maphash.String(n.seed, text)), func(id uint32) bool {
		return n.entries[id].parent == parent && string(n.textOf(nameID(id))) == text
	})
	return nameID(id), found
}

// place is where a name is, or would be: the lowest of its groups that exists, and the path from there.
type place struct {
	group nameID
	rest  string
}

// descend follows name for as long as its groups exist.
func (n *names) descend(name string) place {
	folder := name[:strings.LastIndexByte(name, '/')+1]
	if folder == n.lastFolder {
		return place{n.lastGroup, name[len(folder):]}
	}
	p := place{rootName, name}
	for {
		first, rest, isFolder := strings.Cut(p.rest, "/")
		if !isFolder {
			n.lastFolder = folder
			n.lastGroup = p.group
			return p
		}
		id, found := n.find(p.group, first)
		if !found || !n.isGroup(id) {
			return p
		}
		p = place{id, rest}
	}
}

// placeFor returns the place of a new dataset, or says why it can have none.
func (n *names) placeFor(name string) (place, error) {
	p := n.descend(name)
	for part := range strings.SplitSeq(p.rest, "/") {
		if part == "" || part == "." || hasNUL(part) {
			return p, h5.Refusef("HDF5 does not allow the name %q", name)
		}
	}
	first, _, isFolder := strings.Cut(p.rest, "/")
	_, taken := n.find(p.group, first)
	switch {
	case taken && isFolder:
		group := name[:len(name)-len(p.rest)+len(first)]
		return p, h5.Refusef("the output has a dataset or a link named %q, so that cannot be a group", group)
	case taken:
		return p, h5.Refusef("the output has a group or link named %q", name)
	case len(n.text)+len(name) > maxNameBytes:
		return p, fmt.Errorf("the names in one file cannot exceed %d bytes", maxNameBytes)
	}
	return p, nil
}

// add adds a dataset at a place from placeFor, and the groups that it needs.
func (n *names) add(p place) nameID {
	for {
		first, rest, isFolder := strings.Cut(p.rest, "/")
		id := n.insert(p.group, first)
		if !isFolder {
			return id
		}
		p = place{id, rest}
	}
}

func (n *names) insert(parent nameID, text string) nameID {
	id := n.count()
	n.text = append(n.text, text...)
	n.entries = append(n.entries, entry{parent: parent, textEnd: uint32(len(n.text))})
	n.members[parent]++
	n.byName.Put(hashIn(parent, maphash.String(n.seed, text)), uint32(id), func(uint32) bool { return false })
	return id
}

// drop removes a dataset, and the groups that only it needed. If they were the
// latest, their numbers are given out again.
// It returns the address of the dataset's header, or 0 if that is not written yet.
func (n *names) drop(name string) (header uint64, err error) {
	p := n.descend(name)
	id, found := n.find(p.group, p.rest)
	if !found || n.isGroup(id) {
		return 0, fmt.Errorf("there is no dataset %q to drop", name)
	}
	header = n.address(id)
	for id != rootName && n.members[id] == 0 {
		delete(n.members, id)
		n.byName.Delete(hashIn(n.entries[id].parent, maphash.Bytes(n.seed, n.textOf(id))), uint32(id))
		n.setAddress(id, format.Undefined)
		id = n.entries[id].parent
		n.members[id]--
	}
	n.lastFolder = ""
	n.lastGroup = rootName

	for last := n.count() - 1; n.isDropped(last); last-- {
		n.entries = n.entries[:last]
		n.text = n.text[:n.entries[last-1].textEnd]
	}
	return header, nil
}

// groupsBottomUp yields each group with its members in the order of their
// creation. A group comes after those in it, and the root last. No name can be
// added or found afterwards.
func (n *names) groupsBottomUp() iter.Seq2[nameID, []nameID] {
	n.byName = nil
	all := make([]nameID, 0, n.count())
	for id := rootName + 1; id < n.count(); id++ {
		if !n.isDropped(id) {
			all = append(all, id)
		}
	}
	slices.SortFunc(all, func(a, b nameID) int {
		return cmp.Or(cmp.Compare(n.entries[b].parent, n.entries[a].parent), cmp.Compare(a, b))
	})
	return func(yield func(nameID, []nameID) bool) {
		for rest := all; len(rest) > n.members[rootName]; {
			group := n.entries[rest[0]].parent
			if !yield(group, rest[:n.members[group]]) {
				return
			}
			rest = rest[n.members[group]:]
		}
		yield(rootName, all[len(all)-n.members[rootName]:])
	}
}
