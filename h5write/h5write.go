// Package h5write puts matrices from a Go program into a collection, with the
// care that collect-h5 takes: the file is written under another name, synced,
// read back and compared, and only then published. An existing file is added to.
package h5write

import (
	"cmp"
	"context"
	"encoding/binary"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"math"
	"runtime"
	"slices"
	"strings"

	"gonum.org/v1/gonum/mat"

	"github.com/collecth5/collect-h5/internal/h5"
	"github.com/collecth5/collect-h5/internal/h5/codec"
	"github.com/collecth5/collect-h5/internal/job"
	"github.com/collecth5/collect-h5/internal/job/convert"
	"github.com/collecth5/collect-h5/internal/job/report"
	"github.com/collecth5/collect-h5/internal/params"
	"github.com/collecth5/collect-h5/internal/source"
	"github.com/collecth5/collect-h5/internal/store"
	"github.com/collecth5/collect-h5/internal/store/encode"
	"github.com/collecth5/collect-h5/internal/store/schema"
	"github.com/collecth5/collect-h5/internal/sys/fsys"
	"github.com/collecth5/collect-h5/internal/value/attr"
	"github.com/collecth5/collect-h5/parse"
)

// ErrRefused marks the errors of [Writer.Add] that concern only that matrix.
// After any other error, all that is left to do is Close.
var ErrRefused = errors.New("refused")

// Options are the choices for [Open]. The zero value gives a tree.
type Options struct {
	// Stack makes a new collection one cube. An existing one keeps its layout.
	Stack bool
	// Replace lets a matrix take the place of a different one that an earlier Writer stored.
	Replace bool
}

// Info is what is stored beside a matrix. All of it is optional.
type Info struct {
	Header  string
	Columns []string       // one name for each column
	Params  map[string]any // each an int, an int64, a float64 or a string
}

// A Writer has a collection to itself until it is closed. It is for one goroutine at a time.
type Writer struct {
	collection *store.Collection
	writer     *store.Writer
	options    schema.Options
	err        error // why no further call can work

	converter convert.Converter
	packer    encode.Packer
	table     encode.Table
	row       []byte
}

// Open starts writing the collection at path, which need not exist. While
// another Writer or collect-h5 is at work on it, Open waits, until ctx ends.
// What the collection's numbered parts hold counts as stored.
func Open(ctx context.Context, path string, o Options) (*Writer, error) {
	collection, err := store.Lock(ctx, store.Config{
		FS: fsys.OS{}, Path: path, Replace: o.Replace, Level: codec.DefaultLevel,
		Jobs: runtime.GOMAXPROCS(0), Creator: "collect-h5 (h5write)", Host: job.Host(), Watcher: report.Silent{},
	})
	if err != nil {
		return nil, err
	}
	options := *cmp.Or(collection.Recorded(), &schema.Options{Layout: schema.Tree})
	if o.Stack && !collection.Exists() {
		options.Layout = schema.Stack
	}
	writer, err := begin(ctx, collection, options)
	if err != nil {
		collection.Close()
		return nil, err
	}
	return &Writer{collection: collection, writer: writer, options: options, packer: encode.Packer{Packing: writer.Packing()}}, nil
}

func begin(ctx context.Context, collection *store.Collection, options schema.Options) (*store.Writer, error) {
	stored, err := collection.Scan(ctx, 0, func(*schema.Entry, store.Ticket) {})
	if err != nil {
		return nil, err
	}
	return stored.Begin(store.Plan{Options: options})
}

// Add stores m under name, in which slashes make groups. The values are float64,
// unless the collection was made with another type or precision. In a tree, a
// single row or column is a 1-D dataset, as from numpy.loadtxt. Adding a matrix
// that is stored already does nothing.
func (w *Writer) Add(name string, m mat.Matrix, info Info) error {
	if w.err != nil {
		return w.err
	}
	t := &w.table
	defer t.Reset()
	rows, cols := m.Dims()
	t.Entry = schema.Entry{Name: source.Clean(name), Rows: rows, Cols: cols, Filename: name, Header: info.Header, Columns: info.Columns}
	if err := describe(t, info); err != nil {
		return fmt.Errorf("%s: %w: %w", name, ErrRefused, err)
	}
	err := w.pack(t, m)
	if err == nil {
		_, _, err = w.writer.Add(context.Background(), t)
	}
	if misfit, ok := errors.AsType[*parse.Error](err); ok {
		return fmt.Errorf("%s: %w: %s", name, ErrRefused, misfit.Reason)
	}
	if _, refused := errors.AsType[*h5.Refusal](err); refused {
		return fmt.Errorf("%s: %w: %w", name, ErrRefused, err)
	}
	w.err = err
	return err
}

func describe(t *encode.Table, info Info) error {
	texts := append([]string{t.Filename, t.Header}, t.Columns...)
	for _, key := range slices.Sorted(maps.Keys(info.Params)) {
		a, err := params.ParseAttr(key + "=") // A name that is taken gets a prefix.
		if err != nil || strings.Contains(key, "=") || attr.Get(t.Params, a.Name) != nil {
			return fmt.Errorf("a parameter cannot be called %q", key)
		}
		switch v := info.Params[key].(type) {
		case int:
			a.Value = int64(v)
		case int64, float64:
			a.Value = v
		case string:
			a.Value = v
			texts = append(texts, v)
		default:
			return fmt.Errorf("the parameter %s is a %T", key, v)
		}
		t.Params = append(t.Params, a)
	}
	switch {
	case t.Name == "":
		return errors.New("it has no name")
	case t.Rows == 0 || t.Cols == 0:
		return errors.New("the matrix is empty")
	case t.Columns != nil && len(t.Columns) != t.Cols:
		return fmt.Errorf("there are %d names for %d columns", len(t.Columns), t.Cols)
	case slices.ContainsFunc(texts, func(s string) bool { return strings.Contains(s, "\x00") }):
		return errors.New("HDF5 cannot store text with a NUL byte")
	}
	return nil
}

// pack converts and compresses the values of m.
func (w *Writer) pack(t *encode.Table, m mat.Matrix) error {
	target := convert.TargetOf(w.options, w.collection.Cube())
	if err := w.converter.Start(&target, &parse.Table{Rows: t.Rows, Cols: t.Cols, Kind: parse.Float64}); err != nil {
		return err
	}
	t.Type = w.converter.To
	t.SetSource(schema.Source{Rounded: target.LosesDigits})
	w.packer.Start(t)
	floats := make([]float64, t.Cols)
	for i := range t.Rows {
		w.row = w.row[:0]
		for _, v := range mat.Row(floats, i, m) {
			w.row = binary.LittleEndian.AppendUint64(w.row, math.Float64bits(v))
		}
		values, err := w.converter.Rows(w.row)
		if err != nil {
			return err
		}
		if _, err := w.packer.Write(values); err != nil {
			return err
		}
	}
	if _, err := w.converter.Finish(); err != nil {
		return err
	}
	return w.packer.Finish()
}

// Commit verifies and publishes what was added, and closes the Writer. Until it
// has returned nil, the matrices are not safe.
func (w *Writer) Commit(ctx context.Context) error {
	defer w.Close()
	if w.err != nil {
		return w.err
	}
	drafts, err := w.writer.Finish(ctx, "added")
	if err != nil {
		return err
	}
	_, _, err = drafts.Publish(ctx)
	return err
}

// Close drops what was not committed, leaving the collection as it was. It may be called again.
func (w *Writer) Close() {
	w.collection.Close()
	w.err = fs.ErrClosed
}
