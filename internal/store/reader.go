package store

import (
	"errors"
	"fmt"
	"io"
	"strings"

	"github.com/collecth5/collect-h5/internal/h5"
	"github.com/collecth5/collect-h5/internal/store/cube"
	"github.com/collecth5/collect-h5/internal/sys/fsys"
)

// Reader reads one file of a collection, in either layout, or any other HDF5
// file as a tree. It is safe for concurrent use, and never writes or locks.
type Reader struct {
	Root
	Path string
	Size int64 // of the file

	bytes    io.ReaderAt
	owned    io.Closer // nil if the caller closes bytes
	datasets h5.Reader
	cube     *cube.Reader // the same as datasets, or nil for a tree
}

// Filter lets a walk pass over entries before it has read much of them.
type Filter = h5.Filter

// Open opens the file at path. Its errors name the file.
func Open(files fsys.FS, path string) (*Reader, error) {
	f, info, err := fsys.OpenRead(files, path, 0)
	if err != nil {
		hint := ""
		if _, err := files.Stat(partPath(path, 1)); err == nil {
			hint = fmt.Sprintf("; name its parts (%s, …), or join them with merge", partPath(path, 1))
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
	r := &Reader{Path: path, Size: size, bytes: file}
	var err error
	if r.datasets, err = openFormat(file, size); err != nil {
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
		return fmt.Errorf("%s is not an HDF5 file", r.Path)
	case h5.IsDamage(err) && strings.Contains(err.Error(), "already open for write"):
		return fmt.Errorf("%s is open for writing in another program, or that program crashed (h5clear -s mends that)", r.Path)
	}
	return r.fail("", err)
}

// fail names the file and the entry in an error.
func (r *Reader) fail(name string, err error) error {
	if err == nil {
		return nil
	}
	if name != "" {
		name += ": "
	}
	if h5.IsDamage(err) {
		return fmt.Errorf("%s is damaged: %s%w", r.Path, name, err)
	}
	return fmt.Errorf("cannot read %s: %s%w", r.Path, name, fsys.Cause(err))
}

func (r *Reader) readRoot() error {
	attrs, err := r.datasets.Root()
	if err != nil {
		return r.openError(err)
	}
	if r.Root, err = parseRoot(attrs); err != nil {
		return fmt.Errorf("%s %w", r.Path, err)
	}
	if r.Layout() == Tree {
		return nil
	}
	if r.cube, err = cube.NewReader(r.datasets); err != nil {
		return r.fail("", err)
	}
	r.datasets = r.cube
	r.Cube = r.cube.Layer()
	return nil
}

// Close closes the file.
func (r *Reader) Close() error {
	err := r.datasets.Close()
	if r.owned != nil {
		err = errors.Join(err, r.owned.Close())
		r.owned = nil
	}
	return err
}

// Walk calls visit for the entries that pass f, in the order in which they were
// stored, group by group. For an entry or group that cannot be read, visit gets
// its name and an error that names it; the walk goes on if visit returns nil.
func (r *Reader) Walk(f Filter, visit func(e *Entry, err error) error) error {
	return r.datasets.Walk("", f, func(d *h5.Dataset, err error) error {
		if err != nil {
			return visit(&Entry{Name: d.Name}, r.fail(d.Name, err))
		}
		e, err := newEntry(d)
		return visit(e, r.fail(d.Name, err))
	})
}

// Lookup returns the entry called name, or an error that matches [fs.ErrNotExist].
func (r *Reader) Lookup(name string) (*Entry, error) {
	name = strings.TrimPrefix(name, "/")
	e, err := lookup(r.datasets, name, 0)
	return e, r.fail(name, err)
}

// lookup finds an entry by its name, or if it is known to be a layer of a cube, more quickly by that.
func lookup(datasets h5.Reader, name string, layer int) (*Entry, error) {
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
	return newEntry(d)
}

// Read passes the values of e to emit: whole rows of e.Type, in pieces of about
// a megabyte that are valid during the call. After the last piece it fails if
// they are not what was stored.
func (r *Reader) Read(e *Entry, emit func(rows []byte) error) error {
	u := unpackers.Get()
	defer unpackers.Put(u)
	var emitErr error
	sum, err := u.read(e, func(rows []byte) error {
		emitErr = emit(rows)
		return emitErr
	})
	if emitErr != nil {
		return emitErr
	}
	if err == nil && e.Source != nil && sum != e.Source.Values {
		err = errValues
	}
	return r.fail(e.Name, err)
}

// CheckText fails if the text around the values of e is not what was stored.
func (r *Reader) CheckText(e *Entry) error { return r.fail(e.Name, e.checkText()) }
