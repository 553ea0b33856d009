package libhdf5

import (
	"strings"

	"github.com/collecth5/collect-h5/internal/h5"
)

// Groups makes the groups above new objects, and removes those that end up empty.
type Groups struct {
	root Object
	// members counts the new objects and groups directly in each group that is
	// known to exist, plus one if the group was there before.
	members map[string]int
}

// NewGroups returns the Groups of the file that has this root.
func NewGroups(root Object) *Groups { return &Groups{root: root, members: map[string]int{}} }

// parentOf returns the group that holds name, which is "" for the root.
func parentOf(name string) string { return name[:max(0, strings.LastIndexByte(name, '/'))] }

// MakeAbove creates the groups above name. It returns an [h5.Refusal] if something else stands in the way.
func (g *Groups) MakeAbove(name string) error {
	group := parentOf(name)
	if group == "" {
		return nil
	}
	if _, known := g.members[group]; !known {
		if err := g.make(group); err != nil {
			return err
		}
	}
	g.members[group]++
	return nil
}

func (g *Groups) make(group string) error {
	if err := g.MakeAbove(group); err != nil {
		return err
	}
	exists, err := g.root.Has(group)
	if err != nil {
		return err
	}
	if !exists {
		return g.root.CreateGroup(group)
	}
	plain, err := g.isPlain(group)
	if err != nil {
		return err
	}
	if !plain {
		return h5.Refusef("the output has a dataset or a link named %q, so that cannot be a group", group)
	}
	g.members[group] = 1
	return nil
}

// isPlain reports whether name is a group whose members are found under that name alone.
func (g *Groups) isPlain(name string) (bool, error) {
	address, err := g.root.LinkAddress(name)
	if err != nil || address == 0 {
		return false, err
	}
	id, err := g.root.Identify(name)
	if err != nil || id.Names > 1 {
		return false, err
	}
	return g.root.hasGroup(name)
}

// release undoes MakeAbove.
func (g *Groups) release(name string) error {
	for group := parentOf(name); group != ""; group = parentOf(group) {
		g.members[group]--
		if g.members[group] > 0 {
			return nil
		}
		delete(g.members, group)
		if err := g.root.Delete(group); err != nil {
			return err
		}
	}
	return nil
}
