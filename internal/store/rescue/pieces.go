package rescue

import (
	"context"
	"path"
	"strconv"

	"github.com/collecth5/collect-h5/internal/h5/native"
)

// unplaced starts the name of a piece whose place in its source is not known.
const unplaced = "found-"

// numberPieces names the pieces that have lost their numbers.
func (f *File) numberPieces(ctx context.Context) error {
	for source, pieces := range f.datasets.unlistedSources() {
		for i, p := range pieces {
			if p.lacksNumber {
				p.Name = source + "/" + unplaced + strconv.Itoa(i)
			}
		}
	}
	return ctx.Err()
}

// unlistedSources returns the pieces of each source of which some piece is not listed.
func (d *datasets) unlistedSources() map[string][]*entry {
	sourceOf := func(e *entry) string {
		if e.lacksNumber {
			return e.Name
		}
		return path.Dir(e.Name)
	}
	sources := map[string][]*entry{}
	for _, e := range d.entries {
		if e.isPiece && e.Standing != native.Listed {
			sources[sourceOf(&e)] = nil
		}
	}
	for i := range d.entries {
		e := &d.entries[i]
		if pieces, isWanted := sources[sourceOf(e)]; isWanted {
			sources[sourceOf(e)] = append(pieces, e)
		}
	}
	return sources
}
