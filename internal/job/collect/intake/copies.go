package intake

import (
	"errors"
	"fmt"
	"io"
	"slices"

	"github.com/collecth5/collect-h5/internal/source"
	"github.com/collecth5/collect-h5/tarball"
)

// This file is for bundles that tar -r has updated. As for tar itself, the last
// copy of a member is the one that counts.

var errRepeatedName = errors.New("a name comes twice in the bundle")

// copies holds the files of a bundle by their clean names, in order.
type copies map[string][]memberCopy

type memberCopy struct {
	position int
	content  tally
}

// outdated reports whether a later copy takes the place of a member. number
// counts the copies from 1, and is 0 if the last one has the same bytes.
func (c copies) outdated(name string, position int) (number int, isOutdated bool) {
	all := c[name]
	i, found := slices.BinarySearchFunc(all, position, func(m memberCopy, position int) int { return m.position - position })
	switch {
	case !found || i == len(all)-1:
		return 0, false
	case all[i].content == all[len(all)-1].content:
		return 0, true
	}
	return i + 1, true
}

// startOver drops what the bundle has given, and reads it again in the knowledge of all its copies.
func (b *bundle) startOver() (tally, error) {
	b.lane.retract(WholeInput)
	b.copies = copies{}
	b.renamed = map[*tarball.Member]bool{}
	first, err := b.pass(b.noteCopy)
	if !b.isGoodEnd(err) {
		return first, err
	}
	second, err := b.readMembers()
	if err == nil && second != first {
		return first, errGrowing
	}
	return second, err
}

func (b *bundle) noteCopy(position int, m *tarball.Member, content io.Reader) (err error) {
	found := memberCopy{position: position}
	linked := b.copies[source.Clean(m.Link)]
	switch {
	case m.Kind == tarball.File:
		found.content, err = (&tallier{ctx: b.ctx, from: content}).drain()
	case m.Kind == tarball.HardLink && len(linked) > 0:
		found.content = linked[len(linked)-1].content
	default:
		return nil
	}
	if err == nil {
		name := source.Clean(m.Name)
		b.copies[name] = append(b.copies[name], found)
	}
	return err
}

// renameOutdated names an outdated copy as tar --backup=numbered would, and
// reports whether it is to be kept.
func (b *bundle) renameOutdated(m *tarball.Member, number int) bool {
	if number == 0 {
		return false
	}
	if !b.StoreOther {
		b.leave(m, "is an older copy of one that was added later")
		return false
	}
	m.Name = fmt.Sprintf("%s.~%d~", m.Name, number)
	b.renamed[m] = true
	return true
}
