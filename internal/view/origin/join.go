package origin

import (
	"cmp"
	"context"
	"path"
	"slices"
	"strconv"
	"strings"

	"github.com/collecth5/collect-h5/internal/store/schema"
	"github.com/collecth5/collect-h5/internal/text/reprint"
	"github.com/collecth5/collect-h5/internal/value/element"
	"github.com/collecth5/collect-h5/internal/view"
)

// Single returns the file of one entry, taken by itself.
func Single(entry view.Entry) *File {
	f := &File{Name: entry.Name, Entries: []view.Entry{entry}}
	f.Partial = entry.IsPiece()
	return f
}

// A Joiner is given entries in stored order, and passes files to Visit.
//
// The pieces of a file mostly follow each other. But they may lie in several groups,
// and a later job may have added or replaced some. Those are joined only by Flush.
type Joiner struct {
	Visit func(*File) error

	pieces    []view.Entry // neighbours from one source
	scattered map[sourceID][]view.Entry
	order     []sourceID // of scattered
	restorer  reprint.Restorer
}

// A sourceID is what the pieces of one source have in common.
type sourceID struct {
	name string // without the groups for parameters
	sum  uint64
}

func idOf(piece view.Entry) sourceID {
	name := path.Dir(piece.Name)
	for range piece.Options().GroupBy {
		if _, below, found := strings.Cut(name, "/"); found {
			name = below
		}
	}
	return sourceID{name, piece.Source.Sum}
}

// Add takes the next entry.
func (j *Joiner) Add(ctx context.Context, entry view.Entry) error {
	if len(j.pieces) > 0 && !areNeighbours(j.pieces[0], entry) {
		if err := j.endNeighbours(ctx); err != nil {
			return err
		}
	}
	if !entry.IsPiece() {
		return j.Visit(Single(entry))
	}
	j.pieces = append(j.pieces, entry)
	return nil
}

func areNeighbours(piece, entry view.Entry) bool {
	return entry.IsPiece() && path.Dir(entry.Name) == path.Dir(piece.Name) && entry.Source.Sum == piece.Source.Sum
}

// endNeighbours passes on the pieces that have followed each other, or puts them by.
func (j *Joiner) endNeighbours(ctx context.Context) error {
	pieces := j.pieces
	j.pieces = nil
	if len(pieces) == 0 {
		return nil
	}
	sortByNumber(pieces)
	if f := fileOf(pieces); j.isWhole(ctx, f, pieces[0].IsInOnlyFile()) {
		return j.Visit(f)
	}
	id := idOf(pieces[0])
	if j.scattered == nil {
		j.scattered = map[sourceID][]view.Entry{}
	}
	if j.scattered[id] == nil {
		j.order = append(j.order, id)
	}
	j.scattered[id] = append(j.scattered[id], pieces...)
	return nil
}

// Flush passes on all that still waits. It must follow the last Add.
func (j *Joiner) Flush(ctx context.Context) error {
	if err := j.endNeighbours(ctx); err != nil {
		return err
	}
	for _, id := range j.order {
		for _, pieces := range dealOut(j.scattered[id]) {
			var err error
			if f := fileOf(pieces); j.isWhole(ctx, f, true) {
				err = j.Visit(f)
			} else {
				err = j.visitSingly(pieces)
			}
			if err != nil {
				return err
			}
		}
	}
	return nil
}

func sortByNumber(pieces []view.Entry) {
	slices.SortStableFunc(pieces, func(a, b view.Entry) int { return cmp.Compare(a.PieceNumber(), b.PieceNumber()) })
}

// dealOut gives each file one piece of each number. There are several files if
// equal ones of one name went into different groups.
func dealOut(pieces []view.Entry) (files [][]view.Entry) {
	sortByNumber(pieces)
	place := 0
	for i, piece := range pieces {
		place++
		if i == 0 || piece.PieceNumber() != pieces[i-1].PieceNumber() {
			place = 0
		}
		if place == len(files) {
			files = append(files, nil)
		}
		files[place] = append(files[place], piece)
	}
	return files
}

// fileOf names pieces after their group. If they lie in several, it takes their
// source's path, or where that has no folders, the groups that they share.
func fileOf(pieces []view.Entry) *File {
	first := pieces[0]
	shared := path.Dir(first.Name)
	for _, piece := range pieces {
		for shared != "." && !strings.HasPrefix(piece.Name, shared+"/") {
			shared = path.Dir(shared)
		}
	}
	switch {
	case shared == path.Dir(first.Name):
		return &File{Name: shared, Entries: pieces}
	case first.Options().Flat:
		return &File{Name: path.Join(shared, idOf(first).name), Entries: pieces}
	}
	return &File{Name: idOf(first).name, Entries: pieces}
}

// isWhole reports whether f has all the pieces of its source. noneElsewhere
// means that no further file of the collection is still to bring any.
func (j *Joiner) isWhole(ctx context.Context, f *File, noneElsewhere bool) bool {
	last := f.Last()
	switch {
	case !fitTogether(f.Entries):
		return false
	case isBlock(last) || last.Source.Exact: // Only the last piece of --split-rows says so.
		return true
	case len(last.Options().GroupBy) > 0: // Any other group may hold later pieces.
		return f.CheckText(ctx, &j.restorer) == nil
	}
	return noneElsewhere && last.FileLacks(f.Name+"/"+strconv.Itoa(len(f.Entries)))
}

func (j *Joiner) visitSingly(pieces []view.Entry) error {
	for _, piece := range pieces {
		if err := j.Visit(Single(piece)); err != nil {
			return err
		}
	}
	return nil
}

// fitTogether reports whether the pieces count up from 0, and have rows of one type or are blocks.
func fitTogether(pieces []view.Entry) bool {
	first := pieces[0]
	if isBlock(first) {
		return schema.AreWhole((&File{Entries: pieces}).entries())
	}
	for i, piece := range pieces {
		if piece.PieceNumber() != i || piece.Cols != first.Cols || !areAlike(piece.Type, first.Type) {
			return false
		}
	}
	return true
}

// areAlike allows for merge, which widens whole numbers in each piece where that changes none.
func areAlike(a, b element.Type) bool {
	isWide := func(t element.Type) bool { return t.Equal(element.Int64) || t.Equal(element.Float64) }
	return a.Equal(b) || isWide(a) && isWide(b)
}
