package libhdf5

import (
	"errors"
	"io"
	"io/fs"
	"path"
	"strings"

	"github.com/collecth5/collect-h5/internal/h5"
	"github.com/collecth5/collect-h5/internal/value/attr"
)

// Reader is the [h5.Reader] that reads through libhdf5, and so reads any file.
type Reader struct {
	file *File
	// open holds the objects that were used lately, by name. Opening a dataset
	// costs more than reading a chunk of it.
	open map[string]Object
}

const mostOpenObjects = 32

// NewReader reads the file of the given size in r.
func NewReader(r io.ReaderAt, size int64) (*Reader, error) {
	f, err := Open(r, size)
	if err != nil {
		return nil, err
	}
	return ReaderOf(f), nil
}

// ReaderOf reads a file that is open already. Closing either closes both.
func ReaderOf(f *File) *Reader { return &Reader{file: f, open: map[string]Object{}} }

// Root implements [h5.Reader].
func (r *Reader) Root() ([]attr.Attr, error) { return r.file.Root().Attrs() }

// Close implements [h5.Reader].
func (r *Reader) Close() error { return r.file.Close() }

// with calls use with the object called name open.
func (r *Reader) with(name string, use func(Object) error) error {
	return exclusively(func() error {
		if o, isOpen := r.open[name]; isOpen {
			return use(o)
		}
		o, err := r.openNearby(name)
		if err != nil {
			return err
		}
		if len(r.open) == mostOpenObjects {
			for _, o := range r.open {
				_ = o.Close() // It was only read.
			}
			clear(r.open)
		}
		r.open[name] = o
		return use(o)
	})
}

// openNearby starts from the group above name if that is open, since the library takes a step for each group on the way.
func (r *Reader) openNearby(name string) (Object, error) {
	above, member := path.Split(name)
	if group, isOpen := r.open[strings.TrimSuffix(above, "/")]; isOpen && member != "" {
		return group.Open(member)
	}
	return r.file.Root().Open(name)
}

// Lookup implements [h5.Reader].
func (r *Reader) Lookup(name string) (d *h5.Dataset, err error) {
	exists, err := r.file.Root().Exists(name)
	if err != nil {
		return nil, err
	}
	if !exists {
		return nil, fs.ErrNotExist
	}
	err = r.with(name, func(o Object) error {
		d, err = r.describe(o, name)
		return err
	})
	return d, err
}

func (r *Reader) describe(o Object, name string) (*h5.Dataset, error) {
	if !o.IsDataset() {
		return nil, errors.New("it is not a dataset")
	}
	d, err := o.Describe()
	if err != nil {
		return nil, err
	}
	d.Name = name
	d.Values = values{r, name, d.Spec}
	return d, nil
}

// Walk implements [h5.Reader].
func (r *Reader) Walk(top string, f h5.Filter, visit func(*h5.Dataset, error) error) error {
	var walker Walker
	first, err := r.beginWalk(&walker, top)
	if err != nil {
		if err := visit(&h5.Dataset{Name: top + "/"}, err); err != nil {
			return err
		}
	}
	for name := first; name != ""; name = walker.Next() {
		d, err := r.step(&walker, name, f)
		if err != nil {
			d = &h5.Dataset{Name: name}
		}
		if d == nil {
			continue
		}
		if err := visit(d, err); err != nil {
			return err
		}
	}
	return nil
}

// beginWalk returns the name of the first object at or below top, or "".
func (r *Reader) beginWalk(walker *Walker, top string) (string, error) {
	if top == "" {
		_, err := walker.Enter(r.file.Root(), "")
		return walker.Next(), err
	}
	if exists, err := r.file.Root().Exists(top); !exists {
		return "", err
	}
	return top, nil
}

// step enters name if it is a group, and describes it if it is a dataset that passes f.
func (r *Reader) step(walker *Walker, name string, f h5.Filter) (d *h5.Dataset, err error) {
	if rejected, err := r.rejects(name, f); rejected || err != nil {
		return nil, err
	}
	err = r.with(name, func(o Object) error {
		switch {
		case o.IsDataset():
			d, err = r.describe(o, name)
		case o.IsGroup():
			_, err = walker.Enter(o, name)
		}
		return err
	})
	return d, err
}

// rejects reports whether name is a dataset that f passes over. It does not open it, since that is the costly part.
func (r *Reader) rejects(name string, f h5.Filter) (bool, error) {
	if f.Name == nil && f.Attrs == nil {
		return false, nil
	}
	root := r.file.Root()
	id, err := root.Identify(name)
	if err != nil || !id.IsDataset {
		return false, err
	}
	get := func(attrName string) (value any) {
		if err == nil {
			value, err = root.AttrOf(name, attrName)
		}
		return value
	}
	takes := f.TakesName(name) && (f.Attrs == nil || f.Attrs(name, get))
	return !takes, err
}

// values implements [h5.Values].
type values struct {
	reader *Reader
	name   string
	spec   h5.Spec
}

func (v values) Chunk(buf []byte, k int) (chunk []byte, err error) {
	rawSize := v.spec.Type.Size
	for _, side := range v.spec.Chunk {
		rawSize *= side
	}
	err = v.reader.with(v.name, func(o Object) error {
		chunk, err = o.ReadChunk(buf[:0], v.spec.ChunkOffset(k), 2*rawSize+1<<16)
		return err
	})
	return chunk, err
}

func (v values) Read(start, count []int, dst []byte) error {
	return v.reader.with(v.name, func(o Object) error { return o.Read(v.spec.Type, start, count, dst) })
}

func (v values) Dump(emit func([]byte)) (ok bool, err error) {
	err = v.reader.with(v.name, func(o Object) error {
		ok, err = o.Dump(emit)
		return err
	})
	return ok, err
}
