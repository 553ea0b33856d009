package view

import (
	"context"
	"errors"
	"io/fs"

	"github.com/collecth5/collect-h5/internal/store/read"
	"github.com/collecth5/collect-h5/internal/store/schema"
)

// An Entry is a table or a file in a [Collection]. It can be read until that is closed.
type Entry struct {
	*schema.Entry

	collection *Collection
	file       *file
	foundBy    *read.Reader
}

// File returns the path of the HDF5 file that holds e.
func (e Entry) File() string { return e.file.path }

// Options returns those that e's file records, or the zero Options.
func (e Entry) Options() schema.Options { return optionsOf(e.foundBy) }

// Read is [read.Reader.Read], and also ends with ctx.
func (e Entry) Read(ctx context.Context, emit func(rows []byte) error) error {
	return e.use(func(reader *read.Reader, stored *schema.Entry) error {
		return reader.Read(stored, until(ctx, emit))
	})
}

// ReadTable is [read.Reader.ReadTable], and also ends with ctx.
func (e Entry) ReadTable(ctx context.Context, emit func(rows []byte) error) error {
	return e.use(func(reader *read.Reader, stored *schema.Entry) error {
		return reader.ReadTable(stored, until(ctx, emit))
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
func (e Entry) CheckText() error {
	return e.use((*read.Reader).CheckText)
}

// IsInOnlyFile reports whether e's collection has no file but e's.
func (e Entry) IsInOnlyFile() bool { return e.collection.Files() == 1 }

// FileLacks reports whether it is certain that e's file has no entry of that name.
func (e Entry) FileLacks(name string) bool {
	err := e.collection.use(e.file, func(reader *read.Reader) error {
		_, err := reader.Lookup(name)
		return err
	})
	return errors.Is(err, fs.ErrNotExist)
}

// use calls do with an open reader, and with e as that reader knows it.
func (e Entry) use(do func(*read.Reader, *schema.Entry) error) error {
	return e.collection.use(e.file, func(reader *read.Reader) error {
		if reader == e.foundBy {
			return do(reader, e.Entry)
		}
		stored, err := reader.Lookup(e.Name)
		if err != nil {
			return err
		}
		if !stored.Type.Equal(e.Type) || stored.Rows != e.Rows || stored.Cols != e.Cols {
			return ErrChanged
		}
		return do(reader, stored)
	})
}

// ErrChanged says that another job has published a file anew while it was being read.
var ErrChanged = errors.New("the collection has changed while it was read; try again")

// Footprint estimates the bytes that e takes in memory.
func (e Entry) Footprint() int {
	const perEntry, perItem = 512, 64
	items := len(e.Notes) + len(e.Columns) + len(e.Params)
	return perEntry + perItem*items + len(e.Header) + len(e.Footer) + len(e.Difference)
}

// A Bookmark finds an [Entry] again, and takes much less memory.
type Bookmark struct {
	Name string

	collection *Collection
	file       *file
}

// Bookmark returns that of e.
func (e Entry) Bookmark() Bookmark { return Bookmark{e.Name, e.collection, e.file} }

// Entry looks up the entry called b.Name in the bookmark's file.
func (b Bookmark) Entry() (Entry, error) {
	entry := Entry{collection: b.collection, file: b.file}
	err := b.collection.use(b.file, func(reader *read.Reader) (err error) {
		entry.foundBy = reader
		entry.Entry, err = reader.Lookup(b.Name)
		return err
	})
	return entry, err
}
