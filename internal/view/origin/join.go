package origin

import (
	"cmp"
	"context"
	"path"
	"slices"
	"strconv"
	"strings"

	"github.com/collecth5/collect-h5/internal/text/reprint"
	"github.com/collecth5/collect-h5/internal/view"
)

// Single returns the file of one entry, taken by itself.
func Single(run view.Run) *File {
	f := &File{Name: run.Name, Runs: []view.Run{run}}
	f.Partial = view.IsPiece(run.Entry)
	return f
}

// A Joiner is given entries in stored order, and passes files to Visit.
//
// The pieces of a file mostly follow each other. But where runs are grouped by their
// parameters, they may lie in several groups, and are joined only by Flush.
type Joiner struct {
	Visit func(*File) error

	pieces    []view.Run // neighbours from one source
	scattered map[sourceID][]view.Run
	order     []sourceID // of scattered
	restorer  reprint.Restorer
}

// A sourceID is what the pieces of one source have in common.
type sourceID struct {
	name string // without the groups for parameters
	sum  uint64
}

func idOf(piece view.Run) sourceID {
	name := path.Dir(piece.Name)
	for range piece.Options().GroupBy {
		if _, below, found := strings.Cut(name, "/"); found {
			name = below
		}
	}
	return sourceID{name, piece.Source.Sum}
}

// Add takes the next entry.
func (j *Joiner) Add(ctx context.Context, run view.Run) error {
	if len(j.pieces) > 0 && !areNeighbours(j.pieces[0], run) {
		if err := j.endNeighbours(ctx); err != nil {
			return err
		}
	}
	if !view.IsPiece(run.Entry) {
		return j.Visit(Single(run))
	}
	j.pieces = append(j.pieces, run)
	return nil
}

func areNeighbours(piece, run view.Run) bool {
	return view.IsPiece(run.Entry) && path.Dir(run.Name) == path.Dir(piece.Name) && run.Source.Sum == piece.Source.Sum
}

// endNeighbours passes on the pieces that have followed each other, or puts them by.
func (j *Joiner) endNeighbours(ctx context.Context) error {
	pieces := j.pieces
	j.pieces = nil
	if len(pieces) == 0 {
		return nil
	}
	f := &File{Name: path.Dir(pieces[0].Name), Runs: pieces}
	if len(pieces[0].Options().GroupBy) == 0 {
		next := f.Name + "/" + strconv.Itoa(len(pieces))
		if fitTogether(pieces) && pieces[len(pieces)-1].FileLacks(next) {
			return j.Visit(f)
		}
		return j.visitSingly(pieces)
	}

	if j.isWhole(ctx, f) {
		return j.Visit(f)
	}
	id := idOf(pieces[0])
	if j.scattered == nil {
		j.scattered = map[sourceID][]view.Run{}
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
		pieces := j.scattered[id]
		slices.SortStableFunc(pieces, func(a, b view.Run) int { return cmp.Compare(numberOf(a), numberOf(b)) })
		var err error
		if f := (&File{Name: id.name, Runs: pieces}); j.isWhole(ctx, f) {
			err = j.Visit(f)
		} else {
			err = j.visitSingly(pieces)
		}
		if err != nil {
			return err
		}
	}
	return nil
}

// isWhole asks the source's checksum, since any other group may hold later pieces.
func (j *Joiner) isWhole(ctx context.Context, f *File) bool {
	return fitTogether(f.Runs) && f.CheckText(ctx, &j.restorer) == nil
}

func (j *Joiner) visitSingly(pieces []view.Run) error {
	for _, piece := range pieces {
		if err := j.Visit(Single(piece)); err != nil {
			return err
		}
	}
	return nil
}

// fitTogether reports whether the pieces count up from 0, and have rows of one type or are blocks.
func fitTogether(pieces []view.Run) bool {
	first := pieces[0]
	if isBlock(first) {
		return areAllBlocks(pieces)
	}
	for i, piece := range pieces {
		if numberOf(piece) != i || piece.Cols != first.Cols || !piece.Type.Equal(first.Type) {
			return false
		}
	}
	return true
}

// numberOf returns the place of a piece in its file, or -1 if it was renamed.
func numberOf(piece view.Run) int {
	number, err := strconv.Atoi(path.Base(piece.Name))
	if err != nil {
		return -1
	}
	return number
}
