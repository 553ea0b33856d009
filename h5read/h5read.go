// Package h5read reads the collections that collect-h5 writes, in either
// layout, and any other HDF5 file whose datasets are tables of numbers.
package h5read

import (
	"encoding/binary"
	"fmt"
	"math"

	"gonum.org/v1/gonum/mat"

	"github.com/collecth5/collect-h5/internal/store/read"
	"github.com/collecth5/collect-h5/internal/store/schema"
	"github.com/collecth5/collect-h5/internal/sys/fsys"
	"github.com/collecth5/collect-h5/internal/value/attr"
	"github.com/collecth5/collect-h5/internal/value/cast"
	"github.com/collecth5/collect-h5/internal/value/element"
)

// A File is an open collection. It is safe for concurrent use.
type File struct{ r *read.Reader }

// Open opens the collection at path. It takes no lock: a run that adds to the
// collection replaces the file, and this File goes on reading the old one.
func Open(path string) (*File, error) {
	r, err := read.Open(fsys.OS{}, path)
	if err != nil {
		return nil, err
	}
	return &File{r}, nil
}

// Close closes the file.
func (f *File) Close() error { return f.r.Close() }

// A Run describes one table.
type Run struct {
	Name           string // of its dataset in a tree, without the leading slash
	Rows, Cols     int
	Type           string // as numpy names it, such as "float64", or "records"
	Filename       string
	Header, Footer string
	Columns        []string       // nil unless the header named them
	Params         map[string]any // each an int64, a float64 or a string
}

// Runs lists the tables in the order in which they were stored, group by group.
func (f *File) Runs() ([]Run, error) {
	var runs []Run
	err := f.r.Walk(read.Filter{}, func(e *schema.Entry, err error) error {
		if err == nil && e.Kind == schema.Numbers {
			runs = append(runs, Run{
				Name: e.Name, Rows: e.Rows, Cols: e.Cols, Type: e.Type.String(), Filename: e.Filename,
				Header: e.Header, Footer: e.Footer, Columns: e.Columns, Params: scalars(e.Params),
			})
		}
		return err
	})
	return runs, err
}

func scalars(attrs []attr.Attr) map[string]any {
	values := make(map[string]any, len(attrs))
	for _, a := range attrs {
		switch a.Value.(type) {
		case int64, float64, string:
			values[a.Name] = a.Value
		}
	}
	return values
}

// Dense returns the values of the table called name, after checking them
// against their checksum. It fails for records, and if float64 would change an
// integer. If there is no such table, the error matches [io/fs.ErrNotExist].
func (f *File) Dense(name string) (*mat.Dense, error) {
	e, err := f.r.Lookup(name)
	if err != nil {
		return nil, err
	}
	if e.Kind != schema.Numbers || !e.Type.IsNumber() || e.Rows == 0 || e.Cols == 0 {
		return nil, fmt.Errorf("%s: %s is not a matrix of numbers", f.r.Path, name)
	}
	var values []float64 // grows with what is really there, whatever the shape claims
	var converted []byte
	err = f.r.Read(e, func(rows []byte) error {
		if !e.Type.Equal(element.Float64) {
			var exact bool
			converted, exact = cast.Exact(converted[:0], element.Float64, e.Type, rows)
			if !exact {
				return fmt.Errorf("%s: %s holds integers that float64 would change", f.r.Path, name)
			}
			rows = converted
		}
		for ; len(rows) > 0; rows = rows[8:] {
			values = append(values, math.Float64frombits(binary.LittleEndian.Uint64(rows)))
		}
		return nil
	})
	if err != nil {
		return nil, err
	}
	return mat.NewDense(e.Rows, e.Cols, values), nil
}
