package store

import (
	"errors"
	"fmt"
	"io"
	"io/fs"
	"strings"

	"github.com/collecth5/collect-h5/internal/h5/libhdf5"
	"github.com/collecth5/collect-h5/internal/sys/fsys"
	"github.com/collecth5/collect-h5/internal/sys/parallel"
	"github.com/collecth5/collect-h5/internal/value/attr"
	"github.com/collecth5/collect-h5/internal/value/element"
)

// Reader reads a collection of either layout, or any other HDF5 file as a tree.
// It is safe for concurrent use, and never writes or locks.
type Reader struct {
	Root
	Path string
	Size int64 // of the file

	file      fsys.File // nil if borrowed
	bytes     io.ReaderAt
	h5        *libhdf5.File
	cube      *cubeReader // nil for a tree
	rootSum   uint64
	unpackers parallel.Pool[unpacker]
}

// Open opens the collection at path. Its errors name the file.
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
	r.file = f
	return r, nil
}

// NewReader reads a file that is open already, and that the caller closes.
func NewReader(f fsys.File, size int64, path string) (*Reader, error) {
	r := &Reader{Path: path, Size: size, bytes: f}
	var err error
	if r.h5, err = libhdf5.Open(f, size); err != nil {
		return nil, r.openError(err)
	}
	if err := r.readRoot(); err != nil {
		_ = r.Close()
		return nil, err
	}
	return r, nil
}

func (r *Reader) openError(err error) error {
	switch text := err.Error(); {
	case !isDamage(err):
	case strings.Contains(text, "signature not found"):
		return fmt.Errorf("%s is not an HDF5 file", r.Path)
	case strings.Contains(text, "already open for write"):
		return fmt.Errorf("%s is open for writing in another program, or that program crashed (h5clear -s mends that)", r.Path)
	}
	return r.fail("", err)
}

// fail names the file and the entry in an error.
func (r *Reader) fail(name string, err error) error {
	if name != "" {
		name += ": "
	}
	switch {
	case err == nil:
		return nil
	case isDamage(err):
		return fmt.Errorf("%s is damaged: %s%w", r.Path, name, err)
	}
	return fmt.Errorf("cannot read %s: %s%w", r.Path, name, fsys.Cause(err))
}

func (r *Reader) readRoot() error {
	attrs, err := r.h5.Root().Attrs()
	if err != nil {
		return r.fail("", err)
	}
	r.rootSum = digest(element.Type{}, nil, attrs, false)
	if r.Root, err = parseRoot(attrs); err != nil {
		return fmt.Errorf("%s %w", r.Path, err)
	}
	if r.Layout() == Stack {
		if r.cube, err = openCube(r.h5.Root()); err != nil {
			return r.fail("", err)
		}
		r.Cube = r.cube.layer
	}
	return nil
}

// Close closes the file.
func (r *Reader) Close() error {
	err := r.h5.Close()
	if r.file != nil {
		err = errors.Join(err, r.file.Close())
		r.file = nil
	}
	return err
}

// Filter lets a walk pass over entries before it has read much of them. Its
// functions run on libhdf5's thread, and must not wait for other goroutines.
type Filter struct {
	// Name, if set, must accept the entry's name.
	Name func(name string) bool
	// Attrs, if set, must accept the entry. It may ask for any attribute by
	// name, and gets nil for one that is absent.
	Attrs func(name string, get func(attr string) any) bool
}

func (f Filter) takesName(name string) bool { return f.Name == nil || f.Name(name) }

// cursor returns the next entry with its dataset open, or nil at the end. With
// an error the cell has at least a name, and the walk can go on. It is called
// on the library's thread.
type cursor func() (*cell, error)

func (r *Reader) cursor(f Filter) cursor {
	if r.cube == nil {
		return treeCursor(r.h5.Root(), "", f)
	}
	runs, files := r.cube.cursor(f), treeCursor(r.h5.Root(), FilesGroup, f)
	return func() (*cell, error) {
		if c, err := runs(); c != nil {
			return c, err
		}
		return files()
	}
}

// Walk calls visit for the entries that pass f, in the order in which they were
// stored, group by group. For an entry or group that cannot be read, visit gets
// its name and an error that names it; the walk goes on if visit returns nil.
func (r *Reader) Walk(f Filter, visit func(e *Entry, err error) error) error {
	return r.walk(f, func(c *cell, err error) error { return visit(c.Entry, r.fail(c.Name, err)) })
}

// walk gives cells whose datasets are closed.
func (r *Reader) walk(f Filter, visit func(*cell, error) error) error {
	next := r.cursor(f)
	for {
		var batch []*cell
		var errs []error
		_ = libhdf5.Do(func() error {
			for size := 0; len(batch) < 256 && size < 1<<20; {
				c, err := next()
				if c == nil {
					break
				}
				c.close()
				batch, errs, size = append(batch, c), append(errs, err), size+c.textSize()
			}
			return nil
		})
		if len(batch) == 0 {
			return nil
		}
		for i, c := range batch {
			if err := visit(c, errs[i]); err != nil {
				return err
			}
		}
	}
}

func (e *Entry) textSize() int {
	return len(e.Header) + len(e.Footer) + 64*(len(e.Notes)+len(e.Columns))
}

// Lookup returns the entry called name, or an error that matches [fs.ErrNotExist].
func (r *Reader) Lookup(name string) (e *Entry, err error) {
	name = strings.TrimPrefix(name, "/")
	err = libhdf5.Do(func() error {
		run, err := r.find(name)
		if err != nil {
			return err
		}
		c, err := r.open(name, run)
		c.close()
		e = c.Entry
		return err
	})
	return e, r.fail(name, err)
}

// find returns the place of name in the cube, or 0 if it is a dataset of its own.
func (r *Reader) find(name string) (run int, err error) {
	if r.cube != nil {
		if run, err = r.cube.find(name); run > 0 || err != nil {
			return run, err
		}
		if !strings.HasPrefix(name, FilesGroup+"/") {
			return 0, fs.ErrNotExist
		}
	}
	if has, err := exists(r.h5.Root(), name); has || err != nil {
		return 0, err
	}
	return 0, fs.ErrNotExist
}

// open returns a cell to close, even with an error.
func (r *Reader) open(name string, run int) (*cell, error) {
	if run > 0 {
		return r.cube.open(run)
	}
	dataset, err := r.h5.Root().Open(name)
	if err != nil {
		return &cell{Entry: &Entry{Name: name}}, err
	}
	return describeDataset(dataset, name)
}

// Read passes the values of e to emit: whole rows of e.Type, in pieces of about
// a megabyte that are valid during the call. After the last piece it fails if
// they are not what was stored.
func (r *Reader) Read(e *Entry, emit func(rows []byte) error) error {
	var emitErr error
	sum, err := r.readSum(e, func(rows []byte) error {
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

// readSum is Read that returns the checksum instead of judging it.
func (r *Reader) readSum(e *Entry, emit func(rows []byte) error) (uint64, error) {
	c, err := r.reopen(e)
	defer c.close()
	if err != nil {
		return 0, err
	}
	u := r.unpackers.Get()
	defer r.unpackers.Put(u)
	u.hash.Reset()
	err = u.read(c, func(rows []byte) error {
		_, _ = u.hash.Write(rows)
		return emit(rows)
	})
	return u.hash.Sum64(), err
}

// reopen is open for an entry whose attributes have been read.
func (r *Reader) reopen(e *Entry) (c *cell, err error) {
	if e.run > 0 {
		return r.cube.cell(e), nil
	}
	c = &cell{Entry: e}
	return c, libhdf5.Do(func() error {
		dataset, err := r.h5.Root().Open(e.Name)
		if err != nil {
			return err
		}
		c.dataset = dataset
		contents, err := dataset.Contents()
		if c.exact = contents.Exact; err != nil {
			return err
		}
		return c.loadLayout()
	})
}

// fill completes a cell from what is stored.
func (c *cell) fill(contents libhdf5.Contents, attrs []attr.Attr) error {
	c.exact, c.stored = contents.Exact, attrs
	if err := c.describe(contents, attrs); err != nil {
		return &damage{err}
	}
	return nil
}
