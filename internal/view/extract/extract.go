// Package extract gives a collection's files back: as the text that they were,
// or as CSV or NumPy files.
package extract

import (
	"context"
	"errors"
	"fmt"

	"github.com/collecth5/collect-h5/internal/store/schema"
	"github.com/collecth5/collect-h5/internal/view"
	"github.com/collecth5/collect-h5/internal/view/origin"
)

// The formats.
const (
	Text = "text"
	CSV  = "csv"
	NPY  = "npy"
)

// Outcome says what became of one file.
type Outcome uint8

// The outcomes.
const (
	Exact        Outcome = iota // byte for byte, by the source's checksum
	Recompressed                // the text inside a compressed file is exact
	Reprinted                   // the stored values and text, in another number format
	Diminished                  // as Reprinted, since damage has taken its header or another text
	Misprinted                  // as Reprinted, although the collection says that it can be Exact
	Exported                    // as CSV or NPY
	Present                     // the same bytes were there already
	Folder                      // a folder is there, with its mode and time if it is new
	Skipped                     // a dataset that is no table
	Refused                     // something is in the way
	Failed                      // the collection is damaged, or cannot be read
)

// Result is about one file.
type Result struct {
	Path    string // from the folder
	Outcome Outcome
	Note    string // what else the user should know about a file that was written
	Cause   error  // of the last three outcomes
}

// The causes that a user can do something about.
var (
	ErrInTheWay = errors.New("something else has that name, and is left as it is")
	ErrNoName   = errors.New("no file can have that name")
)

var errNoTable = errors.New("it is no table")

// An Extractor writes out the selected entries of a collection. Its methods call
// Report for each file, in order, and fail only when going on is pointless.
type Extractor struct {
	Collection *view.Collection
	Selection  *view.Selection
	Format     string
	Report     func(Result)
}

// eachOfWholeRuns is eachFile for the selection, and then for the other files of its runs.
func (x *Extractor) eachOfWholeRuns(ctx context.Context, visit func(*origin.File) error) error {
	if err := x.eachFile(ctx, x.Selection, visit); err != nil || x.Format != Text {
		return err
	}
	rest, err := x.Collection.Companions(ctx, x.Selection)
	if rest == nil {
		return err
	}
	return x.eachFile(ctx, rest, visit)
}

// eachFile calls visit for each file to write, and reports the entries that give none.
func (x *Extractor) eachFile(ctx context.Context, s *view.Selection, visit func(*origin.File) error) error {
	joiner := origin.Joiner{Visit: visit}
	err := x.Collection.Walk(ctx, s, func(entry view.Entry, err error) error {
		if err == nil {
			err = entry.CheckText()
		}
		// A search gives new checksums to a run of a cube whose chunks match their own.
		if err == nil && entry.HasLostChecksums() && entry.Source == nil {
			err = fmt.Errorf("%s is damaged: %s: its checksums are lost", entry.File(), entry.Name)
		}
		switch {
		case err != nil:
			x.Report(Result{Path: entry.Name, Outcome: Failed, Cause: err})
			return nil
		case entry.Kind == schema.Other || entry.Kind == schema.Numbers && entry.Cols == 0:
			x.Report(Result{Path: entry.Name, Outcome: Skipped, Cause: errNoTable})
			return nil
		case x.Format != Text:
			return visit(origin.Single(entry))
		}
		return joiner.Add(ctx, entry)
	})
	if err != nil {
		return err
	}
	return joiner.Flush(ctx)
}
