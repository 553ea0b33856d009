// Package read reads the files of a collection, in either layout, and finds its parts.
package read

import (
	"errors"
	"fmt"
	"io"
	"strings"

	"github.com/collecth5/collect-h5/internal/h5"
	"github.com/collecth5/collect-h5/internal/h5/libhdf5"
	"github.com/collecth5/collect-h5/internal/h5/native"
	"github.com/collecth5/collect-h5/internal/store/cube"
	"github.com/collecth5/collect-h5/internal/store/schema"
	"github.com/collecth5/collect-h5/internal/sys/fsys"
)

// Reader reads one file of a collection, in either layout, or any other HDF5
// file as a tree. It is safe for concurrent use, and never writes or locks.
type Reader struct {
	schema.Root
	Path string
	Size int64 // of the file

	// These are for the packages that copy and verify a file.
	File     io.ReaderAt
	Datasets h5.Reader
	Layers   *cube.Reader // the same as Datasets, or nil for a tree
	// Searched means that Datasets is what was found in a damaged file, which libhdf5 must not be given.
	Searched bool

	owned io.Closer // nil if the caller closes File
}

// Filter lets a walk pass over entries before it has read much of them.
type Filter = h5.Filter

// Open opens the file at path. Its errors name the file.
func Open(files fsys.FS, path string) (*Reader, error) {
	f, info, err := fsys.OpenRead(files, path, 0)
	if err != nil {
		hint := ""
		if _, err := files.Stat(PartPath(path, 1)); err == nil {
			hint = fmt.Sprintf("; name its parts (%s, …), or join them with merge", PartPath(path, 1))
		}
		return nil, fmt.Errorf("cannot read %s: %w%s", path, fsys.Cause(err), hint)
	}
	r, err := NewReader(f, info.Size, path)
	if err != nil {
		return nil, errors.Join(err, f.Close())
	}
	r.owned = f
	return r, nil
}

// NewReader reads a file that is open already, and that the caller closes.
func NewReader(file io.ReaderAt, size int64, path string) (*Reader, error) {
	r := &Reader{Path: path, Size: size, File: file}
	var err error
	if r.Datasets, err = openFormat(file, size); err != nil {
		return nil, r.openError(err)
	}
	if err := r.readRoot(); err != nil {
		_ = r.Close() // It was only read.
		return nil, err
	}
	return r, nil
}

func (r *Reader) openError(err error) error {
	switch {
	case h5.IsDamage(err) && strings.Contains(err.Error(), "signature not found"):
		return r.notHDF5()
	case h5.IsDamage(err) && strings.Contains(err.Error(), "already open for write"):
		return fmt.Errorf("%s is open for writing in another program, or that program crashed (h5clear -s mends that)", r.Path)
	}
	return r.Fail("", err)
}

// Fail names the file and the entry in an error.
func (r *Reader) Fail(name string, err error) error {
	if err == nil {
		return nil
	}
	if name != "" {
		name += ": "
	}
	if h5.IsDamage(err) {
		return Damaged(r.Path, fmt.Errorf("%s%w", name, err))
	}
	return fmt.Errorf("cannot read %s: %s%w", r.Path, name, fsys.Cause(err))
}

func (r *Reader) readRoot() error {
	attrs, err := r.Datasets.Root()
	if err != nil {
		return r.openError(err)
	}
	r.Root, err = schema.ParseRoot(attrs)
	if h5.IsDamage(err) {
		return &DamageError{r.Path, fmt.Errorf("%s %w", r.Path, err)}
	}
	if err != nil {
		return fmt.Errorf("%s %w", r.Path, err)
	}
	if r.Layout() == schema.Tree {
		return nil
	}
	if r.Layers, err = cube.NewReader(r.Datasets); err != nil {
		return r.Fail("", err)
	}
	r.Datasets = r.Layers
	r.Cube = r.Layers.Layer()
	return nil
}

// Close closes the file.
func (r *Reader) Close() error {
	err := r.Datasets.Close()
	if r.owned != nil {
		err = errors.Join(err, r.owned.Close())
		r.owned = nil
	}
	return err
}

// Walk calls visit for the entries that pass f, in the order in which they were
// stored, group by group. For an entry or group that cannot be read, visit gets
// its name and an error that names it; the walk goes on if visit returns nil.
func (r *Reader) Walk(f Filter, visit func(e *schema.Entry, err error) error) error {
	if takes := f.Attrs; takes != nil {
		f.Attrs = func(name string, get func(string) any) bool {
			return takes(name, get) || schema.MayShareAttrs(name, get)
		}
	}
	return r.Datasets.Walk("", f, func(d *h5.Dataset, err error) error {
		if err != nil {
			return visit(&schema.Entry{Name: d.Name}, r.Fail(d.Name, err))
		}
		e, err := schema.NewEntry(d)
		return visit(e, r.Fail(d.Name, err))
	})
}

// Lookup returns the entry called name, or an error that matches [fs.ErrNotExist].
func (r *Reader) Lookup(name string) (*schema.Entry, error) {
	name = strings.TrimPrefix(name, "/")
	e, err := Lookup(r.Datasets, name, 0)
	return e, r.Fail(name, err)
}

// Lookup finds an entry by its name, or if it is known to be a layer of a cube, more quickly by that.
func Lookup(datasets h5.Reader, name string, layer int) (*schema.Entry, error) {
	var d *h5.Dataset
	var err error
	if layers, isCube := datasets.(*cube.Reader); isCube && layer > 0 {
		d, err = layers.At(layer)
	} else {
		d, err = datasets.Lookup(name)
	}
	if err != nil {
		return nil, err
	}
	return schema.NewEntry(d)
}

// Read passes the values of e to emit: whole rows of e.Type, in pieces of about
// a megabyte that are valid during the call. After the last piece it fails if
// they are not what was stored.
func (r *Reader) Read(e *schema.Entry, emit func(rows []byte) error) error {
	var emitErr error
	sum, err := Values(e, func(rows []byte) error {
		emitErr = emit(rows)
		return emitErr
	})
	if emitErr != nil {
		return emitErr
	}
	if err == nil && e.Source != nil && sum != e.Source.Values {
		err = schema.ErrValues
	}
	return r.Fail(e.Name, err)
}

// CheckText fails if the text around the values of e is not what was stored.
func (r *Reader) CheckText(e *schema.Entry) error { return r.Fail(e.Name, e.CheckText()) }

// openFormat returns the reader of a file as it is, whatever its layout. That
// is the native one, which passes what it does not know to libhdf5.
func openFormat(file io.ReaderAt, size int64) (h5.Reader, error) {
	return native.Open(file, size, func() (h5.Reader, error) { return libhdf5.NewReader(file, size) })
}
