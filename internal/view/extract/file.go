package extract

import (
	"context"
	"errors"
	"io"
	"io/fs"
	"path"
	"strconv"
	"strings"

	"github.com/collecth5/collect-h5/internal/source"
	"github.com/collecth5/collect-h5/internal/store"
	"github.com/collecth5/collect-h5/internal/text/reprint"
)

// A file is what one entry gives back, or all that --split-rows cut from one source.
type file struct {
	*Extractor
	ctx     context.Context
	path    string // has no ".." and no leading slash
	entries []*store.Entry
	source  store.Source // zero if another program stored it
}

func (x *Extractor) newFile(ctx context.Context, entries []*store.Entry) *file {
	e := entries[0]
	f := &file{Extractor: x, ctx: ctx, entries: entries}
	if e.Source != nil {
		f.source = *e.Source
	}
	f.rename(e.Name)
	return f
}

func (f *file) rename(name string) {
	if f.source.Gunzipped {
		name = trimExtension(name, ".gz")
	}
	if f.entries[0].Kind == store.Bytes {
		name = strings.TrimPrefix(name, store.FilesGroup+"/")
	} else if f.Format != Text {
		// Other extensions stay, so that run.out and run.err do not become one name.
		name = trimExtension(trimExtension(name, ".dat"), "."+f.Format) + "." + f.Format
	}
	f.path = source.Clean(name)
}

func trimExtension(name, ext string) string {
	if strings.EqualFold(path.Ext(name), ext) && len(path.Base(name)) > len(ext) {
		return name[:len(name)-len(ext)]
	}
	return name
}

func isPiece(e *store.Entry) bool { return e.Source != nil && e.Source.Piece }

func samePieces(a, b *store.Entry) bool {
	return isPiece(b) && path.Dir(a.Name) == path.Dir(b.Name) && a.Source.Sum == b.Source.Sum && a.Type.Equal(b.Type) && a.Cols == b.Cols
}

// joined returns the file that pieces were cut from, or nil unless they are all there.
func (x *Extractor) joined(ctx context.Context, pieces []*store.Entry) *file {
	if len(pieces) == 0 {
		return nil
	}
	dir := path.Dir(pieces[0].Name)
	for i, e := range pieces {
		if path.Base(e.Name) != strconv.Itoa(i) {
			return nil
		}
	}
	if _, err := x.Reader.Lookup(dir + "/" + strconv.Itoa(len(pieces))); !errors.Is(err, fs.ErrNotExist) {
		return nil
	}
	f := x.newFile(ctx, pieces)
	f.rename(dir)
	// Other groups may hold later pieces, so only the checksum can tell.
	if o := x.Reader.Options; o != nil && len(o.GroupBy) > 0 {
		if outcome, err := f.write(io.Discard); err != nil || outcome != Exact {
			return nil
		}
	}
	return f
}

func (f *file) result(outcome Outcome) Result {
	r := Result{Path: f.path, Outcome: outcome}
	if f.source.Unchecked {
		r.Note = "it was salvaged from a bundle that was cut short, and may hold wrong values"
	}
	return r
}

// write writes the file's contents.
func (f *file) write(w io.Writer) (Outcome, error) {
	e := f.entries[0]
	stored := func() error {
		return f.read(f.Reader.Read, func(data []byte) error {
			_, err := w.Write(data)
			return err
		})
	}
	rows := func(emit func([]byte) error) error { return f.read(f.Reader.ReadTable, emit) }
	switch {
	case e.Kind == store.Bytes:
		return Exact, stored()
	case f.Format == CSV:
		return Exported, writeCSV(w, e.Table(), rows)
	case f.Format == NPY:
		if _, err := w.Write(npyHeader(e.Type, e.Shape)); err != nil {
			return Failed, err
		}
		return Exported, stored()
	}

	t := e.Table()
	t.Rows, t.Notes = 0, nil
	for _, piece := range f.entries {
		for _, note := range piece.Notes {
			note.Row += t.Rows
			t.Notes = append(t.Notes, note)
		}
		t.Rows, t.Footer = t.Rows+piece.Rows, piece.Footer
	}
	exact, err := new(reprint.Restorer).Write(w, t, rows, reprint.Original{Size: f.source.Size, XXH3: f.source.Sum})
	if exact {
		return Exact, err
	}
	return Reprinted, err
}

// read passes the values of all entries to emit, and marks the errors that are not emit's.
func (f *file) read(read func(*store.Entry, func([]byte) error) error, emit func([]byte) error) error {
	for _, e := range f.entries {
		var stopped error
		err := read(e, func(rows []byte) error {
			if stopped = f.ctx.Err(); stopped == nil {
				stopped = emit(rows)
			}
			return stopped
		})
		if stopped != nil {
			return stopped
		} else if err != nil {
			return readError{err}
		}
	}
	return nil
}
