// Package origin puts the entries of a collection together as the files that they
// came from. Mostly that is one entry for each file, but a file may have been cut
// into pieces.
package origin

import (
	"context"
	"errors"
	"io"
	"slices"

	"github.com/collecth5/collect-h5/internal/store/schema"
	"github.com/collecth5/collect-h5/internal/text/render"
	"github.com/collecth5/collect-h5/internal/text/reprint"
	"github.com/collecth5/collect-h5/internal/value/cast"
	"github.com/collecth5/collect-h5/internal/value/element"
	"github.com/collecth5/collect-h5/internal/view"
	"github.com/collecth5/collect-h5/parse"
)

// A File is one entry, or all the pieces of one source in order.
type File struct {
	Name string // of the dataset, or of the group of pieces
	Runs []view.Run

	// Partial marks a piece that stands alone, because the others are not at hand.
	Partial bool
}

// Source returns the bookkeeping, which is zero if another program stored the file.
func (f *File) Source() schema.Source {
	if f.Runs[0].Source == nil {
		return schema.Source{}
	}
	return *f.Runs[0].Source
}

// Footprint estimates the bytes that f takes in memory.
func (f *File) Footprint() int {
	bytes := 0
	for _, run := range f.Runs {
		bytes += run.Footprint()
	}
	return bytes
}

// WriteText prints the file's table, and reports whether that gave the source's bytes.
func (f *File) WriteText(ctx context.Context, w io.Writer, r *reprint.Restorer) (exact bool, err error) {
	if isBlock(f.Runs[0]) {
		return f.writeBlocks(ctx, w, r)
	}
	return r.Write(w, f.table(), f.Rows(ctx), f.original())
}

// CheckText returns nil if WriteText would be exact, [reprint.ErrMismatch] if not, or
// the error of reading.
func (f *File) CheckText(ctx context.Context, r *reprint.Restorer) error {
	if isBlock(f.Runs[0]) {
		return f.checkBlocks(ctx, r)
	}
	return r.Check(f.table(), f.Rows(ctx), f.original())
}

func (f *File) original() reprint.Original {
	if f.Partial {
		return reprint.Original{}
	}
	source := f.Source()
	return reprint.Original{Size: source.Size, XXH3: source.Sum, Difference: f.Last().Difference}
}

// Last returns the last piece, which has what is known about the file as a whole.
func (f *File) Last() view.Run { return f.Runs[len(f.Runs)-1] }

// IsPromised reports whether the job that stored the file has shown that it comes back
// byte for byte. Others often do too, but it is no damage if they do not.
func (f *File) IsPromised() bool {
	if isBlock(f.Runs[0]) {
		return !slices.ContainsFunc(f.Runs, func(run view.Run) bool { return !run.Source.Exact || run.Source.Rounded })
	}
	source := f.Last().Source
	return !f.Partial && source != nil && source.Exact && !source.Rounded
}

// model returns a piece with the type of the source's values; see [areAlike].
func (f *File) model() view.Run {
	first := slices.IndexFunc(f.Runs, func(run view.Run) bool { return run.Type.Equal(element.Int64) })
	return f.Runs[max(first, 0)]
}

// table describes all the pieces as one table.
func (f *File) table() *parse.Table {
	t := f.model().Table()
	t.Header = f.Runs[0].Header
	t.Format = f.Last().Table().Format // The difference is from this one.
	t.Footer = f.Last().Footer
	t.Rows = 0
	t.Notes = nil
	for _, piece := range f.Runs {
		for _, note := range piece.Notes {
			note.Row += t.Rows
			t.Notes = append(t.Notes, note)
		}
		t.Rows += piece.Rows
	}
	return t
}

// Rows gives the rows of all pieces, laid out as in parse.Table.Data.
func (f *File) Rows(ctx context.Context) render.Rows {
	isIntegral := f.model().Type.Equal(element.Int64)
	read := func(run view.Run, ctx context.Context, emit func([]byte) error) error {
		if !isIntegral || !run.Type.Equal(element.Float64) {
			return run.ReadTable(ctx, emit)
		}
		var narrowed []byte
		return run.Read(ctx, func(rows []byte) error {
			narrowed, _ = cast.Exact(narrowed[:0], element.Int64, element.Float64, rows) // The source's checksum will tell.
			return emit(narrowed)
		})
	}
	return func(emit func([]byte) error) error { return f.read(ctx, read, emit) }
}

// WriteStored writes the values as they are stored.
func (f *File) WriteStored(ctx context.Context, w io.Writer) error {
	return f.read(ctx, view.Run.Read, func(data []byte) error {
		_, err := w.Write(data)
		return err
	})
}

type readFunc = func(view.Run, context.Context, func([]byte) error) error

// read passes the values of all pieces to emit, and marks the errors that are the
// collection's.
func (f *File) read(ctx context.Context, read readFunc, emit func([]byte) error) error {
	for _, run := range f.Runs {
		var emitErr error
		err := read(run, ctx, func(rows []byte) error {
			emitErr = emit(rows)
			return emitErr
		})
		switch {
		case emitErr != nil:
			return emitErr
		case ctx.Err() != nil:
			return ctx.Err()
		case err != nil:
			return readError{err}
		}
	}
	return nil
}

type readError struct{ error }

// IsReadError reports whether an error from one of File's methods is the fault of
// the collection, rather than of where the result was to go.
func IsReadError(err error) bool {
	_, is := errors.AsType[readError](err)
	return is
}
