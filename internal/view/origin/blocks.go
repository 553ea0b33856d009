package origin

import (
	"context"
	"io"

	"github.com/zeebo/xxh3"

	"github.com/collecth5/collect-h5/internal/text/reprint"
	"github.com/collecth5/collect-h5/internal/view"
)

// Unlike the pieces of --split-rows, the blocks of a file each have a header, a
// format and a checksum of their own. The file is their texts in turn.

func isBlock(run view.Run) bool { return run.Source != nil && run.Source.IsBlock() }

// writeBlocks prints each block, and reports whether that gave the source's
// bytes, or for a block that stands alone its part of them.
func (f *File) writeBlocks(ctx context.Context, w io.Writer, r *reprint.Restorer) (exact bool, err error) {
	var whole xxh3.Hasher
	w = io.MultiWriter(w, &whole)
	exact = true
	for _, run := range f.Runs {
		block := run.Source.Block
		original := reprint.Original{Size: block.Size, XXH3: block.Sum, Difference: run.Difference}
		isExact, err := r.Write(w, run.Table(), Single(run).Rows(ctx), original)
		if err != nil {
			return false, err
		}
		exact = exact && isExact
	}
	return exact && (f.Partial || whole.Sum64() == f.Source().Sum), nil
}

// checkBlocks is [File.CheckText] for blocks.
func (f *File) checkBlocks(ctx context.Context, r *reprint.Restorer) error {
	exact, err := f.writeBlocks(ctx, io.Discard, r)
	if err == nil && !exact {
		return reprint.ErrMismatch
	}
	return err
}

// areAllBlocks reports whether the pieces, which count up from 0, are all the blocks of one file.
func areAllBlocks(pieces []view.Run) bool {
	var size int64
	for i, piece := range pieces {
		if numberOf(piece) != i || !isBlock(piece) {
			return false
		}
		size += piece.Source.Block.Size
	}
	return size == pieces[0].Source.Size
}
