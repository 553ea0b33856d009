package native

import (
	"maps"
	"slices"

	"github.com/collecth5/collect-h5/internal/h5/native/format"
)

// findNames fills in the finds, starting from the root and then from each group that nothing leads to.
func (r *Remains) findNames(s *scanner) error {
	groups, heaps, err := r.readMembers(s)
	if err != nil {
		return err
	}
	n := namer{remains: r, groups: groups, linked: map[uint64]bool{}, entered: map[entrance]bool{}}
	if root := groups[s.file.root]; root != nil {
		r.Counted = true
		n.linked[s.file.root] = true
		n.enter(root, Listed)
	}

	isMember := map[uint64]bool{}
	for _, m := range slices.Concat(heaps, slices.Collect(maps.Values(groups))) {
		for _, link := range m.links {
			isMember[link.address] = true
		}
	}
	for _, m := range heaps {
		n.enterStray(m)
	}
	for _, address := range r.structures.groups {
		if m := groups[address]; m != nil && !isMember[address] && !n.linked[address] {
			n.enterStray(m)
		}
	}
	for _, address := range r.structures.datasets {
		if !n.linked[address] {
			r.Finds = append(r.Finds, Find{Standing: Nameless, Address: address})
		}
	}
	return nil
}

// readMembers returns the members of each group by its address, and those in the heaps that no group has.
func (r *Remains) readMembers(s *scanner) (groups map[uint64]*members, heaps []*members, err error) {
	groups = map[uint64]*members{}
	isOwned := map[uint64]bool{}
	strays := maps.Clone(r.structures.linkBlocks)
	for _, address := range r.structures.groups {
		m, err := s.membersOfGroup(r.structures, address)
		if isFault(err) {
			continue
		}
		if err != nil {
			return nil, nil, err
		}
		groups[address] = m
		delete(strays, m.info.Heap)
		isOwned[m.info.NameIndex] = true
	}
	for _, heap := range slices.Sorted(maps.Keys(strays)) {
		m, err := s.membersInHeap(strays[heap])
		if err != nil {
			return nil, nil, err
		}
		heaps = append(heaps, m)
	}
	// Groups often have members of the same names, so the index of one could be taken for that of another.
	indexes := slices.DeleteFunc(slices.Clone(r.structures.nameIndexes), func(address uint64) bool { return isOwned[address] })
	if len(heaps) == 1 && len(indexes) == 1 {
		err = s.applyStrayIndex(heaps[0], indexes[0])
	}
	return groups, heaps, err
}

// namer walks the groups, and makes a find of each link.
type namer struct {
	remains *Remains
	groups  map[uint64]*members
	linked  map[uint64]bool // the addresses that a link has led to
	entered map[entrance]bool
	path    []byte
	depth   int
}

// entrance is a way into a group. One that was renamed is met under its old name too.
type entrance struct {
	group    *members
	standing Standing
}

func (n *namer) isDataset(address uint64) bool {
	_, is := slices.BinarySearch(n.remains.structures.datasets, address)
	return is
}

// enterStray passes over a group none of whose links leads anywhere: that is part of a file that is kept inside this one.
func (n *namer) enterStray(m *members) {
	if slices.ContainsFunc(m.links, func(l member) bool { return n.isDataset(l.address) || n.groups[l.address] != nil }) {
		n.enter(m, Named)
	}
}

// enter takes the members of a group. None is surer than the way to the group.
func (n *namer) enter(m *members, standing Standing) {
	if n.entered[entrance{m, standing}] || n.depth == deepestWalk {
		return
	}
	n.entered[entrance{m, standing}] = true
	r := n.remains
	if standing == Listed {
		r.Groups[string(n.path)] = m.isWhole()
		r.Missing += m.missing
		r.Counted = r.Counted && m.counted
	}

	n.depth++
	length := len(n.path)
	for _, link := range m.links {
		if link.address == format.Undefined {
			continue
		}
		if length > 0 {
			n.path = append(n.path, '/')
		}
		n.path = append(n.path, link.name...)
		n.linked[link.address] = true
		if group := n.groups[link.address]; group != nil {
			n.enter(group, max(standing, link.standing))
		} else {
			r.Finds = append(r.Finds, Find{string(n.path), max(standing, link.standing), link.address, !n.isDataset(link.address)})
		}
		n.path = n.path[:length]
	}
	n.depth--
}
