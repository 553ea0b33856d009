// Package list says which runs a collection holds.
package list

import (
	"cmp"
	"context"
	"strings"

	"github.com/collecth5/collect-h5/internal/params"
	"github.com/collecth5/collect-h5/internal/source"
	"github.com/collecth5/collect-h5/internal/store/schema"
	"github.com/collecth5/collect-h5/internal/value/attr"
	"github.com/collecth5/collect-h5/internal/view"
)

// Bytes is the Type of a file that was kept as it was, and that is no run of the sweep.
const Bytes = "bytes"

// A Line describes one run.
type Line struct {
	File       string // the HDF5 file
	Name       string
	Shape      []int
	Type       string
	Params     []attr.Attr
	SourceSize int64 // negative if it is not known
}

// A Lister lists a collection.
type Lister struct {
	Selection *view.Selection
	Tally     *params.Tally    // if set, it hears of every run, selected or not
	Add       func(Line) error // an error ends the listing
	Complain  func(error)      // about a file or an entry that cannot be read; the listing goes on
}

// List passes the selected runs to Add, and returns how many they were.
func (l *Lister) List(ctx context.Context, c *view.Collection) (listed int, err error) {
	walked := l.Selection
	if l.Tally != nil {
		walked = &view.Selection{}
	}
	err = c.Walk(ctx, walked, func(run view.Run, err error) error {
		if err != nil {
			l.Complain(err)
			return nil
		}
		if run.IsFolder() {
			return nil
		}
		if l.Tally != nil {
			l.count(run)
			if !l.Selection.Takes(run.Entry) {
				return nil
			}
		}
		listed++
		return l.Add(describe(run))
	})
	return listed, err
}

func (l *Lister) count(run view.Run) {
	if run.Kind == schema.Numbers {
		l.Tally.Add(source.Clean(cmp.Or(run.Filename, run.Name)), run.Params)
	}
}

func describe(run view.Run) Line {
	line := Line{
		File:       run.File(),
		Name:       run.Name,
		Shape:      run.Shape,
		Type:       run.Type.String(),
		Params:     run.Params,
		SourceSize: sourceSize(run.Entry),
	}
	if run.Kind == schema.Bytes {
		line.Type = Bytes
	}
	return line
}

func sourceSize(e *schema.Entry) int64 {
	switch {
	case view.IsPiece(e) && !strings.HasSuffix(e.Name, "/0"):
		return 0 // The first piece has counted the whole.
	case e.Source != nil && (e.Source.Size > 0 || e.Kind == schema.Bytes):
		return e.Source.Size
	}
	return -1
}
