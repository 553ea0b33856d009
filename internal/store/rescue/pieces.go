package rescue

import (
	"cmp"
	"context"
	"errors"
	"path"
	"slices"
	"strconv"

	"github.com/collecth5/collect-h5/internal/h5"
	"github.com/collecth5/collect-h5/internal/h5/native"
	"github.com/collecth5/collect-h5/internal/store/read"
	"github.com/collecth5/collect-h5/internal/store/schema"
	"github.com/collecth5/collect-h5/internal/text/reprint"
)

// unplaced starts the name of a piece whose place in its source is not known.
const unplaced = "found-"

// numberPieces gives the pieces that have lost their numbers the free ones, in the
// order in which they were written. That is right only if none is missing, so
// the numbers stand only if the source then comes back with its checksum.
func (f *File) numberPieces(ctx context.Context) error {
	d := f.datasets
	d.wholeSources = map[string]bool{}
	var restorer reprint.Restorer
	for source, pieces := range d.unlistedSources() {
		numbered := deal(source, pieces)
		isWhole, err := f.isWhole(numbered, &restorer)
		if err := cmp.Or(err, ctx.Err()); err != nil {
			return err
		}
		d.wholeSources[source] = isWhole
		count := 0
		for _, p := range numbered {
			if p.lacksNumber && !isWhole {
				p.Name = source + "/" + unplaced + strconv.Itoa(count)
				count++
			}
		}
	}
	return nil
}

// unlistedSources returns the pieces of each source of which some piece is not listed.
func (d *datasets) unlistedSources() map[string][]*entry {
	sources := map[string][]*entry{}
	for _, e := range d.entries {
		if e.isPiece && e.Standing != native.Listed {
			sources[e.folder()] = nil
		}
	}
	for i := range d.entries {
		e := &d.entries[i]
		if pieces, isWanted := sources[e.folder()]; isWanted {
			sources[e.folder()] = append(pieces, e)
		}
	}
	return sources
}

// deal names the pieces that lack a number, and returns all in the order of their numbers.
func deal(source string, pieces []*entry) []*entry {
	numberOf := func(p *entry) int {
		number, _ := strconv.Atoi(path.Base(p.Name)) // One that has none comes first.
		return number
	}
	isTaken := map[int]bool{}
	for _, p := range pieces {
		if !p.lacksNumber {
			isTaken[numberOf(p)] = true
		}
	}
	next := 0
	for _, p := range pieces {
		if !p.lacksNumber {
			continue
		}
		for isTaken[next] {
			next++
		}
		p.Name = source + "/" + strconv.Itoa(next)
		next++
	}
	slices.SortStableFunc(pieces, func(a, b *entry) int { return numberOf(a) - numberOf(b) })
	return pieces
}

// isWhole reports whether the pieces give the bytes of their source.
func (f *File) isWhole(pieces []*entry, restorer *reprint.Restorer) (bool, error) {
	var entries []*schema.Entry
	for _, p := range pieces {
		d, err := f.datasets.describe(p)
		if err != nil {
			return false, unlessDamage(err)
		}
		e, err := schema.NewEntry(d)
		if err != nil || !e.IsPiece() || e.PieceNumber() != len(entries) {
			return false, nil
		}
		entries = append(entries, e)
		if first := entries[0]; e.Source.IsBlock() != first.Source.IsBlock() || !e.Source.IsBlock() && e.RowSize() != first.RowSize() {
			return false, nil
		}
	}
	err := read.Text{Entries: entries}.Check(restorer)
	if errors.Is(err, reprint.ErrMismatch) {
		return false, nil
	}
	return err == nil, unlessDamage(err)
}

func unlessDamage(err error) error {
	if h5.IsDamage(err) {
		return nil
	}
	return err
}
