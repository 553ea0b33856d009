// Package list says which entries a collection holds.
package list

import (
	"cmp"
	"context"
	"strings"

	"github.com/zeebo/xxh3"

	"github.com/collecth5/collect-h5/internal/params"
	"github.com/collecth5/collect-h5/internal/source"
	"github.com/collecth5/collect-h5/internal/store/schema"
	"github.com/collecth5/collect-h5/internal/sweep"
	"github.com/collecth5/collect-h5/internal/value/attr"
	"github.com/collecth5/collect-h5/internal/view"
)

// Bytes is the Type of a file that was kept as it was, and that is no run of the sweep.
const Bytes = "bytes"

// A Line describes one table, or a file that is kept as bytes.
type Line struct {
	File       string // the HDF5 file
	Name       string
	Shape      []int
	Type       string
	Params     []attr.Attr
	SourceSize int64 // negative if it is not known

	// These are set only for a [Lister] that has Runs.
	Run     RunID // zero for what runs share
	Kind    string
	Cols    int
	Columns []string
}

// A RunID is the same for the tables of one run, and for no others.
type RunID struct {
	Set *sweep.Set
	// Copy tells apart the runs of several collections that had the same paths, and the pieces that were cut by rows.
	Copy int
}

// A Lister lists a collection.
type Lister struct {
	Selection *view.Selection
	Runs      *view.Runs       // may be nil
	Tally     *params.Tally    // if set, it hears of every table, selected or not
	Add       func(Line) error // an error ends the listing
	Complain  func(error)      // about a file or an entry that cannot be read; the listing goes on

	copies map[uint64]int // by the hash of a source's path
}

// List passes the selected entries to Add, and returns how many they were.
func (l *Lister) List(ctx context.Context, c *view.Collection) (listed int, err error) {
	walked := l.Selection
	if l.Tally != nil {
		walked = &view.Selection{}
	}
	err = c.Walk(ctx, walked, func(entry view.Entry, err error) error {
		if err != nil {
			l.Complain(err)
			return nil
		}
		if entry.IsFolder() {
			return nil
		}
		if l.Tally != nil {
			l.count(entry)
			if !l.Selection.Takes(entry.Entry) {
				return nil
			}
		}
		listed++
		line := describe(entry)
		if l.Runs != nil && (entry.Kind != schema.Bytes || !l.Runs.HasTables()) {
			l.addRun(&line, entry.Entry)
		}
		return l.Add(line)
	})
	return listed, err
}

func (l *Lister) addRun(line *Line, e *schema.Entry) {
	path := view.SourcePath(e)
	line.Kind = sweep.Kind(path)
	line.Cols = e.Cols
	line.Columns = e.Columns
	if l.copies == nil {
		l.copies = map[uint64]int{}
	}
	key := xxh3.HashString(path)
	if e.PieceNumber() == 0 || !e.Source.IsBlock() {
		l.copies[key]++
	}
	if set := l.Runs.Of(path); set != nil && set.IsRun {
		line.Run = RunID{set, l.copies[key]}
	}
}

func (l *Lister) count(entry view.Entry) {
	if entry.Kind == schema.Numbers {
		l.Tally.Add(source.Clean(cmp.Or(entry.Filename, entry.Name)), entry.Params)
	}
}

func describe(entry view.Entry) Line {
	line := Line{
		File:       entry.File(),
		Name:       entry.Name,
		Shape:      entry.Shape,
		Type:       entry.Type.String(),
		Params:     entry.Params,
		SourceSize: sourceSize(entry.Entry),
	}
	if entry.Kind == schema.Bytes {
		line.Type = Bytes
	}
	return line
}

func sourceSize(e *schema.Entry) int64 {
	switch {
	case e.IsPiece() && !strings.HasSuffix(e.Name, "/0"):
		return 0 // The first piece has counted the whole.
	case e.Source != nil && (e.Source.Size > 0 || e.Kind == schema.Bytes):
		return e.Source.Size
	}
	return -1
}
