package native

import (
	"bytes"
	"cmp"
	"io/fs"
	"slices"

	"github.com/collecth5/collect-h5/internal/h5"
	"github.com/collecth5/collect-h5/internal/h5/native/format"
)

// group is an open group. Its links are either compact, in its header, or dense, in a heap.
type group struct {
	format.LinkInfo
	compact []format.Link // in the order of a walk
	heap    *heap
	byName  format.TreeHeader
}

// groupAt opens the group at an address, or returns nil if the object there is not one.
func (s *scanner) groupAt(address uint64) (*group, error) {
	if g, found := s.groups.get(address); found {
		return g, nil
	}
	o, err := s.readObject(address)
	if err != nil || !o.isGroup() {
		return nil, err
	}
	g, err := s.openGroup(o)
	if err == nil {
		// It may keep a page or a direct block from being freed.
		s.groups.put(address, g, pageSize)
	}
	return g, err
}

func (s *scanner) openGroup(o *object) (g *group, err error) {
	g = new(group)
	g.LinkInfo, err = format.DecodeLinkInfo(o.linkInfo)
	if err != nil {
		return nil, err
	}
	if err := format.CheckGroupInfo(o.groupInfo); err != nil {
		return nil, err
	}
	if g.Heap == format.Undefined {
		g.compact = make([]format.Link, len(o.links))
		for i, message := range o.links {
			g.compact[i], err = format.DecodeLink(message)
			if err != nil {
				return nil, err
			}
		}
		return g, g.sort(g.compact)
	}

	g.heap, err = s.openHeap(g.Heap, format.LinkHeap)
	if err != nil {
		return nil, err
	}
	g.byName, err = s.openTree(g.NameIndex, format.LinkNames)
	if err != nil {
		return nil, err
	}
	if len(o.links) > 0 || g.byName.Root.Total != g.heap.count() {
		return nil, h5.Damagef("a group's heap and index disagree about the number of its links")
	}
	return g, nil
}

// sort puts all the links of the group into the order of a walk, and checks that they are distinct.
func (g *group) sort(links []format.Link) error {
	slices.SortFunc(links, func(a, b format.Link) int { return bytes.Compare(a.Name, b.Name) })
	for i := 1; i < len(links); i++ {
		if bytes.Equal(links[i-1].Name, links[i].Name) {
			return h5.Damagef("a group has two links named %q", links[i].Name)
		}
	}
	if !g.Tracked {
		return nil
	}
	slices.SortFunc(links, func(a, b format.Link) int { return cmp.Compare(a.Order, b.Order) })
	for i, l := range links {
		if l.Order >= g.NextOrder || i > 0 && l.Order == links[i-1].Order {
			return errLinkOrder
		}
	}
	return nil
}

var errLinkOrder = h5.Damagef("a group's links have a wrong order of creation")

// findLink returns the address that the link called name holds.
func (s *scanner) findLink(g *group, name string) (uint64, error) {
	wanted := []byte(name)
	if g.heap == nil {
		i := slices.IndexFunc(g.compact, func(l format.Link) bool { return bytes.Equal(l.Name, wanted) })
		if i < 0 {
			return 0, fs.ErrNotExist
		}
		return g.compact[i].Address, nil
	}

	hash := uint64(format.Checksum(wanted))
	var link format.Link
	found, err := s.findRecord(g.byName, func(b []byte) (order int, err error) {
		record := format.DecodeIndexRecord(b, format.LinkNames)
		if record.Key != hash {
			return cmp.Compare(record.Key, hash), nil
		}
		link, err = s.denseLink(g, record.ID)
		return bytes.Compare(link.Name, wanted), err
	})
	if err == nil && found == nil {
		err = fs.ErrNotExist
	}
	return link.Address, err
}

func (s *scanner) denseLink(g *group, id format.HeapID) (format.Link, error) {
	message, err := s.heapObject(g.heap, id)
	if err != nil {
		return format.Link{}, err
	}
	return format.DecodeLink(message)
}
