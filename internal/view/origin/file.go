// Package origin puts the entries of a collection together as the files that they
// came from. Mostly that is one entry for each file, but a file may have been cut
// into pieces.
package origin

import (
	"context"
	"errors"
	"io"

	"github.com/collecth5/collect-h5/internal/store/read"
	"github.com/collecth5/collect-h5/internal/store/schema"
	"github.com/collecth5/collect-h5/internal/text/render"
	"github.com/collecth5/collect-h5/internal/text/reprint"
	"github.com/collecth5/collect-h5/internal/view"
)

// A File is one entry, or all the pieces of one source in order.
type File struct {
	Name    string // of the dataset, or of the group of pieces
	Entries []view.Entry

	// Partial marks a piece that stands alone, because the others are not at hand.
	Partial bool
}

// Source returns the bookkeeping, which is zero if another program stored the file.
func (f *File) Source() schema.Source {
	if f.Entries[0].Source == nil {
		return schema.Source{}
	}
	return *f.Entries[0].Source
}

// Footprint estimates the bytes that f takes in memory.
func (f *File) Footprint() int {
	bytes := 0
	for _, entry := range f.Entries {
		bytes += entry.Footprint()
	}
	return bytes
}

func (f *File) entries() []*schema.Entry {
	entries := make([]*schema.Entry, len(f.Entries))
	for i, entry := range f.Entries {
		entries[i] = entry.Entry
	}
	return entries
}

func (f *File) text(ctx context.Context) read.Text {
	return read.Text{
		Entries: f.entries(), Partial: f.Partial,
		Read: func(i int, emit func([]byte) error) error { return readValues(ctx, f.Entries[i], emit) },
	}
}

// WriteText prints the file's table, and reports whether that gave the source's bytes.
func (f *File) WriteText(ctx context.Context, w io.Writer, r *reprint.Restorer) (exact bool, err error) {
	return f.text(ctx).Write(w, r)
}

// CheckText returns nil if WriteText would be exact, [reprint.ErrMismatch] if not, or
// the error of reading.
func (f *File) CheckText(ctx context.Context, r *reprint.Restorer) error { return f.text(ctx).Check(r) }

// Rows gives the rows of all pieces, laid out as in parse.Table.Data.
func (f *File) Rows(ctx context.Context) render.Rows { return f.text(ctx).Rows }

// Last returns the last piece, which has what is known about the file as a whole.
func (f *File) Last() view.Entry { return f.Entries[len(f.Entries)-1] }

// IsPromised is [schema.ArePromised]. A block keeps its promise even if it stands alone.
func (f *File) IsPromised() bool {
	return (!f.Partial || isBlock(f.Last())) && schema.ArePromised(f.entries())
}

func isBlock(entry view.Entry) bool { return entry.Source != nil && entry.Source.IsBlock() }

// WriteStored writes the values as they are stored.
func (f *File) WriteStored(ctx context.Context, w io.Writer) error {
	for _, entry := range f.Entries {
		err := readValues(ctx, entry, func(data []byte) error {
			_, err := w.Write(data)
			return err
		})
		if err != nil {
			return err
		}
	}
	return nil
}

// readValues is [view.Entry.Read], but marks the errors that are the collection's.
func readValues(ctx context.Context, entry view.Entry, emit func([]byte) error) error {
	var emitErr error
	err := entry.Read(ctx, func(rows []byte) error {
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
	return nil
}

type readError struct{ error }

// IsReadError reports whether an error from one of File's methods is the fault of
// the collection, rather than of where the result was to go.
func IsReadError(err error) bool {
	_, is := errors.AsType[readError](err)
	return is
}

// Original returns the compressed file that the tables of f were in, or nil if the collection does not have that.
func (f *File) Original() *File {
	first := f.Entries[0]
	if source := f.Source(); !source.Gunzipped || source.Mode == 0 || f.Partial {
		return nil
	}
	original, found := first.Beside(first.Options().OriginalName(first.Entry))
	if !found || !original.IsOriginal() || original.Source.Inside != first.Source.Sum || original.CheckText() != nil {
		return nil
	}
	return Single(original)
}

func (e readError) Unwrap() error { return e.error }
