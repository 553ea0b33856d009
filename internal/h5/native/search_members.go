package native

import (
	"cmp"
	"slices"

	"github.com/collecth5/collect-h5/internal/h5/native/format"
)

// A large group has its links in a heap, and two indexes of them. The heap has
// the names, and also keeps those that were removed. Either index tells which count.

// members is what is left of the links of a group.
type members struct {
	info    format.LinkInfo // zero if the group's header is lost
	links   []member        // in the order of creation
	counted bool            // it is known how many links the group has
	missing int             // how many of those are lost
}

// isWhole reports whether the group has no link but those that are listed.
func (m *members) isWhole() bool { return m.counted && m.missing == 0 }

type member struct {
	name           string
	order, address uint64
	standing       Standing

	offset uint64 // in the heap
}

// membersOfGroup returns the members of the group whose header is at an address.
func (s *scanner) membersOfGroup(found *structures, address uint64) (m *members, err error) {
	o, err := s.readObject(address)
	if err != nil {
		return nil, err
	}
	info, err := format.DecodeLinkInfo(o.linkInfo)
	if err != nil {
		return nil, err
	}
	if info.Heap != format.Undefined {
		if m, err = s.membersInHeap(found.linkBlocks[info.Heap]); err != nil {
			return nil, err
		}
		err = s.applyIndex(m, info.NameIndex, format.LinkNames)
		if isFault(err) {
			err = s.applyIndex(m, info.OrderIndex, format.LinkOrders)
		}
		m.info = info
		return m, unlessFault(err)
	}

	m = &members{info: info, counted: !o.partial}
	for _, message := range o.links {
		link, err := format.DecodeLink(message)
		if err != nil {
			return nil, err
		}
		m.links = append(m.links, member{name: string(link.Name), order: link.Order, address: link.Address, standing: Listed})
	}
	m.sort()
	return m, nil
}

// membersInHeap returns the links in the blocks of one heap, as far as those alone can tell.
func (s *scanner) membersInHeap(blocks []heapBlockKey) (*members, error) {
	m := new(members)
	for _, block := range blocks {
		decoded, err := s.directBlock(block)
		if err != nil {
			return nil, err
		}
		for at, link := range format.LinksIn(decoded) {
			m.links = append(m.links, member{
				name: string(link.Name), order: link.Order, address: link.Address,
				standing: Named, offset: block.Offset + uint64(at),
			})
		}
	}
	m.sort()

	// A name is given again only after its link was removed.
	given := make(map[string]bool, len(m.links))
	for i, link := range slices.Backward(m.links) {
		if given[link.name] {
			m.links[i].standing = Replaced
		}
		given[link.name] = true
	}
	return m, nil
}

func (m *members) sort() {
	slices.SortStableFunc(m.links, func(a, b member) int { return cmp.Compare(a.order, b.order) })
}

// indexedLink is what an index says about a link: its offset in the heap, and its key.
type indexedLink struct{ offset, key uint64 }

func indexedBy(record []byte, t format.RecordType) indexedLink {
	r := format.DecodeIndexRecord(record, t)
	offset, _, _ := format.LinkHeap.Managed(r.ID)
	return indexedLink{offset, r.Key}
}

func (l *member) indexed(t format.RecordType) indexedLink {
	if t == format.LinkOrders {
		return indexedLink{l.offset, l.order}
	}
	return indexedLink{l.offset, uint64(format.Checksum([]byte(l.name)))}
}

// applyIndex tells the links that count from those that were removed. It leaves m alone if the index is damaged.
func (s *scanner) applyIndex(m *members, address uint64, t format.RecordType) error {
	tree, err := s.openTree(address, t)
	if err != nil {
		return err
	}
	unmatched := map[indexedLink]bool{}
	err = s.eachRecord(tree, func(record []byte) error {
		unmatched[indexedBy(record, t)] = true
		return nil
	})
	if err != nil {
		return err
	}
	for i := range m.links {
		link := &m.links[i]
		if key := link.indexed(t); unmatched[key] {
			delete(unmatched, key)
			link.standing = Listed
		} else if link.standing != Replaced {
			link.standing = Removed
		}
	}
	m.counted = true
	m.missing = len(unmatched)
	return nil
}

// applyStrayIndex is applyIndex for an index by name that may be another group's. It counts if it has no link but those of m.
func (s *scanner) applyStrayIndex(m *members, address uint64) error {
	trial := members{links: slices.Clone(m.links)}
	err := s.applyIndex(&trial, address, format.LinkNames)
	if trial.isWhole() {
		*m = trial
	}
	return unlessFault(err)
}
