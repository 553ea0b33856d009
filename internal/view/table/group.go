package table

import (
	"encoding/binary"
	"math"
	"slices"

	"github.com/collecth5/collect-h5/internal/params"
	"github.com/collecth5/collect-h5/internal/view"
	"github.com/collecth5/collect-h5/parse"
)

// A grouping sorts runs by the values of some parameters. Runs that lack one of
// these have a group of their own, so that none is dropped.
type grouping struct {
	by    []string
	all   []*group
	index map[string]*group
}

// A group is the runs that share those values.
type group struct {
	keys  []view.Cell
	place int // in the sorted groups
	slots int // that a row-by-row average needs
}

func (g *grouping) keysOf(run view.Run) []view.Cell {
	keys := make([]view.Cell, len(g.by))
	for i, name := range g.by {
		keys[i] = view.ParamCell(params.Lookup(run.Params, name))
	}
	return keys
}

// add returns the group of a run, which it makes if need be.
func (g *grouping) add(run view.Run) *group {
	keys := g.keysOf(run)
	id := identify(keys)
	if g.index[id] == nil {
		if g.index == nil {
			g.index = map[string]*group{}
		}
		g.index[id] = &group{keys: keys}
		g.all = append(g.all, g.index[id])
	}
	return g.index[id]
}

// find returns the group of a run that was added.
func (g *grouping) find(run view.Run) (*group, error) {
	found := g.index[identify(g.keysOf(run))]
	if found == nil {
		return nil, view.ErrChanged
	}
	return found, nil
}

// identify returns the same string for keys that are equal, as 8 and 8.0 are.
func identify(keys []view.Cell) string {
	var id []byte
	for _, key := range keys {
		if x := key.Float(); key.Kind == parse.Float64 && x == math.Trunc(x) && math.Abs(x) < 1<<63 {
			key = view.IntCell(int64(x))
		}
		switch {
		case !key.Present:
			id = append(id, '-')
		case key.Kind == parse.Text:
			id = binary.AppendUvarint(append(id, 't'), uint64(len(key.Text)))
			id = append(id, key.Text...)
		default:
			id = key.AppendNumber(append(id, 'n'))
		}
		id = append(id, ' ')
	}
	return string(id)
}

func (g *grouping) sort() {
	slices.SortFunc(g.all, func(a, b *group) int { return slices.CompareFunc(a.keys, b.keys, compareKeys) })
	for i, group := range g.all {
		group.place = i
	}
}

// compareKeys puts numbers first, then texts, and last the runs without the parameter.
func compareKeys(a, b view.Cell) int {
	switch {
	case a.Present && b.Present:
		return params.Compare(a.Param(), b.Param())
	case a.Present:
		return -1
	case b.Present:
		return 1
	}
	return 0
}
