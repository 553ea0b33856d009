package native

import (
	"bytes"
	"cmp"
	"encoding/binary"
	"slices"

	"github.com/zeebo/xxh3"

	"github.com/collecth5/collect-h5/internal/h5"
	"github.com/collecth5/collect-h5/internal/h5/native/format"
)

var errLinkIndexes = h5.Damagef("a group's index by name does not match its links")

// eachLink calls visit for the links of a group, in the order of a walk, until
// it fails. It also checks every structure that holds them.
func (s *scanner) eachLink(g *group, visit func(format.Link) error) error {
	links := g.compact
	if g.heap != nil && g.Tracked && g.Indexed {
		return s.eachIndexedLink(g, visit)
	}
	if g.heap != nil {
		var err error
		links, err = s.sortedLinks(g)
		if err != nil {
			return err
		}
	}
	for _, link := range links {
		if err := visit(link); err != nil {
			return err
		}
	}
	return nil
}

// eachIndexedLink follows the index by order of creation, and so reads the heap
// from start to end. Following the index by name too would jump all over it.
// Instead a fingerprint of its records is compared with one of the links.
func (s *scanner) eachIndexedLink(g *group, visit func(format.Link) error) error {
	byOrder, err := s.openTree(g.OrderIndex, format.LinkOrders)
	if err != nil {
		return err
	}
	if byOrder.Root.Total != g.byName.Root.Total {
		return errLinkIndexes
	}
	var ofLinks, ofIndex fingerprint
	nextOrder := uint64(0)
	err = s.eachRecord(byOrder, func(b []byte) error {
		record := format.DecodeIndexRecord(b, format.LinkOrders)
		link, err := s.denseLink(g, record.ID)
		if err != nil {
			return err
		}
		if link.Order != record.Key || link.Order < nextOrder || link.Order >= g.NextOrder {
			return errLinkOrder
		}
		nextOrder = link.Order + 1
		ofLinks.add(format.IndexRecord{Key: uint64(format.Checksum(link.Name)), ID: record.ID})
		return visit(link)
	})
	if err != nil {
		return err
	}
	if err := s.eachNameRecord(g, ofIndex.add); err != nil {
		return err
	}
	if ofLinks != ofIndex {
		return errLinkIndexes
	}
	return nil
}

// fingerprint stands for a set of records, whatever their order.
type fingerprint uint64

func (f *fingerprint) add(r format.IndexRecord) {
	var b [16]byte
	binary.LittleEndian.PutUint64(b[:], r.Key)
	binary.LittleEndian.PutUint64(b[8:], uint64(r.ID))
	*f += fingerprint(xxh3.Hash(b[:]))
}

// eachNameRecord calls visit for the records of a group's index by name, and checks their order.
func (s *scanner) eachNameRecord(g *group, visit func(format.IndexRecord)) error {
	var last format.IndexRecord
	isFirst := true
	return s.eachRecord(g.byName, func(b []byte) error {
		record := format.DecodeIndexRecord(b, format.LinkNames)
		if !isFirst {
			if err := s.checkNameOrder(g, last, record); err != nil {
				return err
			}
		}
		isFirst = false
		last = record
		visit(record)
		return nil
	})
}

func (s *scanner) checkNameOrder(g *group, first, second format.IndexRecord) error {
	order := cmp.Compare(first.Key, second.Key)
	if order == 0 {
		a, errA := s.denseLink(g, first.ID)
		b, errB := s.denseLink(g, second.ID)
		if err := cmp.Or(errA, errB); err != nil {
			return err
		}
		order = bytes.Compare(a.Name, b.Name)
	}
	if order >= 0 {
		return h5.Damagef("a group's index by name is out of order")
	}
	return nil
}

// sortedLinks returns all links of a dense group that has no index by order.
// Only other programs make such groups.
func (s *scanner) sortedLinks(g *group) ([]format.Link, error) {
	var records []format.IndexRecord
	err := s.eachNameRecord(g, func(r format.IndexRecord) { records = append(records, r) })
	if err != nil {
		return nil, err
	}
	// Taking the links as they lie in the heap reads each block once.
	slices.SortFunc(records, func(a, b format.IndexRecord) int {
		offsetA, _, _ := format.LinkHeap.Managed(a.ID)
		offsetB, _, _ := format.LinkHeap.Managed(b.ID)
		return cmp.Compare(offsetA, offsetB)
	})
	links := make([]format.Link, len(records))
	room := s.file.end
	for i, record := range records {
		links[i], err = s.denseLink(g, record.ID)
		if err != nil {
			return nil, err
		}
		name := links[i].Name
		if uint64(format.Checksum(name)) != record.Key || uint64(len(name)) > room {
			return nil, errLinkIndexes
		}
		room -= uint64(len(name))
		links[i].Name = bytes.Clone(name)
	}
	return links, g.sort(links)
}
