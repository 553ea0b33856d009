package view

import (
	"context"
	"errors"
	"io/fs"

	"github.com/collecth5/collect-h5/internal/store/read"
	"github.com/collecth5/collect-h5/internal/store/schema"
)

// A Run is an entry of a [Collection]. It can be read until that is closed.
type Run struct {
	*schema.Entry

	collection *Collection
	file       *file
	foundBy    *read.Reader
}

// File returns the path of the HDF5 file that holds r.
func (r Run) File() string { return r.file.path }

// Options returns those that r's file records, or the zero Options.
func (r Run) Options() schema.Options { return optionsOf(r.foundBy) }

// Read is [read.Reader.Read], and also ends with ctx.
func (r Run) Read(ctx context.Context, emit func(rows []byte) error) error {
	return r.use(func(reader *read.Reader, e *schema.Entry) error {
		return reader.Read(e, until(ctx, emit))
	})
}

// ReadTable is [read.Reader.ReadTable], and also ends with ctx.
func (r Run) ReadTable(ctx context.Context, emit func(rows []byte) error) error {
	return r.use(func(reader *read.Reader, e *schema.Entry) error {
		return reader.ReadTable(e, until(ctx, emit))
	})
}

func until(ctx context.Context, emit func([]byte) error) func([]byte) error {
	return func(rows []byte) error {
		if err := ctx.Err(); err != nil {
			return err
		}
		return emit(rows)
	}
}

// CheckText is [read.Reader.CheckText].
func (r Run) CheckText() error {
	return r.use((*read.Reader).CheckText)
}

// IsInOnlyFile reports whether r's collection has no file but r's.
func (r Run) IsInOnlyFile() bool { return r.collection.Files() == 1 }

// FileLacks reports whether it is certain that r's file has no entry of that name.
func (r Run) FileLacks(name string) bool {
	err := r.collection.use(r.file, func(reader *read.Reader) error {
		_, err := reader.Lookup(name)
		return err
	})
	return errors.Is(err, fs.ErrNotExist)
}

// use calls do with an open reader, and with r as that reader knows it.
func (r Run) use(do func(*read.Reader, *schema.Entry) error) error {
	return r.collection.use(r.file, func(reader *read.Reader) error {
		if reader == r.foundBy {
			return do(reader, r.Entry)
		}
		e, err := reader.Lookup(r.Name)
		if err != nil {
			return err
		}
		if !e.Type.Equal(r.Type) || e.Rows != r.Rows || e.Cols != r.Cols {
			return ErrChanged
		}
		return do(reader, e)
	})
}

// ErrChanged says that another job has published a file anew while it was being read.
var ErrChanged = errors.New("the collection has changed while it was read; try again")

// Footprint estimates the bytes that r takes in memory.
func (r Run) Footprint() int {
	const perEntry, perItem = 512, 64
	items := len(r.Notes) + len(r.Columns) + len(r.Params)
	return perEntry + perItem*items + len(r.Header) + len(r.Footer) + len(r.Difference)
}

// A Bookmark finds a [Run] again, and takes much less memory.
type Bookmark struct {
	Name string

	collection *Collection
	file       *file
}

// Bookmark returns that of r.
func (r Run) Bookmark() Bookmark { return Bookmark{r.Name, r.collection, r.file} }

// Run looks up the entry called b.Name in the bookmark's file.
func (b Bookmark) Run() (Run, error) {
	run := Run{collection: b.collection, file: b.file}
	err := b.collection.use(b.file, func(reader *read.Reader) (err error) {
		run.foundBy = reader
		run.Entry, err = reader.Lookup(b.Name)
		return err
	})
	return run, err
}
