// Package inspect looks into collections, for ls, verify and plot. It never changes one.
package inspect

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"github.com/collecth5/collect-h5/internal/job/report"
	"github.com/collecth5/collect-h5/internal/params"
	"github.com/collecth5/collect-h5/internal/source"
	"github.com/collecth5/collect-h5/internal/store"
	"github.com/collecth5/collect-h5/internal/sys/fsys"
	"github.com/collecth5/collect-h5/internal/ui/listing"
	"github.com/collecth5/collect-h5/internal/view/selection"
)

// SplitArgs tells the collections among the arguments of ls from the names of
// datasets. The first is one, and so is any that is named or begins like an HDF5 file.
func SplitArgs(files fsys.FS, args []string) (collections, names []string) {
	for i, arg := range args {
		if i == 0 || slices.Contains([]string{".h5", ".hdf5"}, strings.ToLower(filepath.Ext(arg))) || isHDF5(files, arg) {
			collections = append(collections, arg)
		} else {
			names = append(names, arg)
		}
	}
	return collections, names
}

func isHDF5(files fsys.FS, path string) bool {
	f, _, err := fsys.OpenRead(files, path, 0)
	if err != nil {
		return false
	}
	defer func() { _ = f.Close() }()
	var start [8]byte
	_, err = f.ReadAt(start[:], 0)
	return err == nil && string(start[:]) == "\x89HDF\r\n\x1a\n"
}

// Save writes a result that a later command may replace, such as a figure. No
// slip of the hand makes it replace a collection or one of the inputs.
func Save(files fsys.FS, path string, content []byte, inputs []string) error {
	if info, err := files.Stat(path); err == nil && info.IsRegular() {
		isIt := func(input string) bool { other, err := files.Stat(input); return err == nil && other.ID == info.ID }
		if isHDF5(files, path) || slices.ContainsFunc(inputs, isIt) {
			return report.Usagef("%s is a collection or an input, and is not overwritten", path)
		}
	}
	if err := fsys.WriteAside(path, content); err != nil {
		return fmt.Errorf("cannot write %s: %w", path, fsys.Cause(err))
	}
	return nil
}

// Sweep says which runs there should be.
type Sweep struct {
	Params, ParamNames []string
	Pattern            string
}

// Tally reads the parameter lists. The names and the pattern default to those
// that the collection at path records.
func (s Sweep) Tally(files fsys.FS, path string) (*params.Tally, error) {
	r, err := store.Open(files, path)
	if err != nil {
		return nil, err
	}
	recorded := *cmp.Or(r.Options, &store.Options{})
	if err := r.Close(); err != nil {
		return nil, err
	}
	lists, err := params.ReadLists(s.Params)
	if err != nil {
		return nil, report.Usagef("%w", err)
	}
	if len(s.ParamNames) == 0 {
		s.ParamNames = recorded.ParamNames
	}
	list, err := params.LoadList(lists, s.ParamNames)
	if err != nil {
		return nil, report.Usagef("%w", err)
	}
	rules, err := params.NewRules(cmp.Or(s.Pattern, recorded.Pattern), list)
	if err != nil {
		return nil, report.Usagef("%w", err)
	}
	return rules.NewTally(), nil
}

// Lister lists collections.
type Lister struct {
	Selection *selection.Selection
	Printer   listing.Printer
	Tally     *params.Tally // if set, it hears of every run, selected or not
	Complain  func(error)   // about a file or an entry that cannot be read; the listing goes on

	Listed int // runs so far
}

// List adds the selected runs of the collection at path to the printer.
func (l *Lister) List(ctx context.Context, files fsys.FS, path string) error {
	r, err := store.Open(files, path)
	if err != nil {
		l.Complain(err)
		return nil
	}
	walked := l.Selection
	if l.Tally != nil {
		walked = &selection.Selection{}
	}
	err = walked.Walk(r, func(e *store.Entry, err error) error {
		if err != nil {
			l.Complain(err)
			return ctx.Err()
		}
		if l.Tally != nil {
			if e.Kind == store.Numbers {
				l.Tally.Add(source.Clean(cmp.Or(e.Filename, e.Name)), e.Params)
			}
			if !l.Selection.Name(e.Name) || !l.Selection.Params(e.Params) {
				return ctx.Err()
			}
		}
		l.Listed++
		return cmp.Or(l.Printer.Add(describe(path, e)), ctx.Err())
	})
	return errors.Join(err, r.Close())
}

func describe(path string, e *store.Entry) listing.Run {
	run := listing.Run{File: path, Name: e.Name, Shape: e.Shape, Type: e.Type.String(), Params: e.Params, SourceSize: -1}
	if e.Kind == store.Bytes {
		run.Type = listing.Bytes
	}
	if s := e.Source; s != nil && s.Piece && !strings.HasSuffix(e.Name, "/0") {
		run.SourceSize = 0 // the first piece has counted the whole
	} else if s != nil && (s.Size > 0 || e.Kind == store.Bytes) {
		run.SourceSize = s.Size
	}
	return run
}
