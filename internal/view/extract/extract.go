// Package extract gives a collection's files back: as the text that they were,
// or as CSV or NumPy files.
package extract

import (
	"bufio"
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"slices"

	"github.com/collecth5/collect-h5/internal/store"
	"github.com/collecth5/collect-h5/internal/sys/fsys"
	"github.com/collecth5/collect-h5/internal/sys/parallel"
	"github.com/collecth5/collect-h5/internal/view/selection"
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
	Exact     Outcome = iota // byte for byte, by the source's checksum
	Reprinted                // the stored values and text, in another number format
	Exported                 // as CSV or NPY
	Present                  // the same bytes were there already
	Skipped                  // a dataset that is no table
	Refused                  // something is in the way
	Failed                   // the collection is damaged, or cannot be read
)

// Result is about one file.
type Result struct {
	Path    string // from the folder
	Outcome Outcome
	Note    string // what else the user should know; for the last three outcomes, the cause
}

// Extractor writes out the selected entries of a collection. Its methods call
// Report for each file, in order, and fail only when going on is pointless.
type Extractor struct {
	Reader    *store.Reader
	Selection *selection.Selection
	Format    string
	Report    func(Result)
}

// ToFolder writes files below dir, which it creates, on up to jobs CPUs. It
// replaces nothing, and no name or symbolic link leads it out of dir.
func (x *Extractor) ToFolder(ctx context.Context, dir string, jobs int) (err error) {
	var root *os.Root
	var batch []*file
	flush := func() (err error) {
		if root == nil && len(batch) > 0 {
			if err = os.MkdirAll(dir, 0o777); err == nil {
				root, err = os.OpenRoot(dir)
			}
			if err != nil {
				return fmt.Errorf("cannot write to %s: %w", dir, fsys.Cause(err))
			}
		}
		results := make([]*Result, len(batch))
		err = parallel.Each(len(batch), jobs, func(i int) (err error) {
			results[i], err = batch[i].place(root)
			return err
		})
		for _, r := range results {
			if r != nil {
				x.Report(*r)
			}
		}
		batch = batch[:0]
		return err
	}
	err = x.files(ctx, func(f *file) error {
		if batch = append(batch, f); len(batch) < 64*jobs {
			return nil
		}
		return flush()
	})
	if err == nil {
		err = flush()
	}
	if root != nil {
		err = cmp.Or(err, root.Close())
	}
	return err
}

// ToStream writes one file after the other, texts with two blank lines between
// them, which make each a gnuplot index. Files that were kept as bytes are
// written only if withBytes is set. Damage ends the stream.
func (x *Extractor) ToStream(ctx context.Context, w io.Writer, withBytes bool) error {
	out := &lineEnd{w: bufio.NewWriterSize(w, 64<<10)}
	err := x.files(ctx, func(f *file) error {
		if f.entries[0].Kind == store.Bytes && !withBytes {
			return nil
		}
		if out.used && x.Format != NPY {
			if err := out.separate(); err != nil {
				return err
			}
		}
		outcome, err := f.write(out)
		if err == nil {
			x.Report(f.result(outcome))
		}
		return err
	})
	return cmp.Or(err, out.w.Flush())
}

// lineEnd knows whether what went through it ended a line.
type lineEnd struct {
	w           *bufio.Writer
	used, ended bool
}

func (l *lineEnd) Write(p []byte) (int, error) {
	if len(p) > 0 {
		l.used, l.ended = true, p[len(p)-1] == '\n'
	}
	return l.w.Write(p)
}

func (l *lineEnd) separate() error {
	gap := "\n\n\n"
	if l.ended {
		gap = "\n\n"
	}
	_, err := io.WriteString(l, gap)
	return err
}

// files calls visit for each file to write, and reports the entries that give none.
func (x *Extractor) files(ctx context.Context, visit func(*file) error) error {
	var pieces []*store.Entry
	flush := func() error {
		defer func() { pieces = nil }()
		if f := x.joined(ctx, pieces); f != nil {
			return visit(f)
		}
		for piece := range slices.Chunk(pieces, 1) {
			if err := visit(x.newFile(ctx, piece)); err != nil {
				return err
			}
		}
		return nil
	}
	err := x.Selection.Walk(x.Reader, func(e *store.Entry, err error) error {
		if err == nil {
			err = x.Reader.CheckText(e)
		}
		switch {
		case err != nil:
			x.Report(Result{e.Name, Failed, err.Error()})
			return ctx.Err()
		case e.Kind == store.Other || e.Kind == store.Numbers && e.Cols == 0:
			x.Report(Result{e.Name, Skipped, "it is no table"})
			return ctx.Err()
		case len(pieces) > 0 && !samePieces(pieces[0], e):
			err = flush()
		}
		if err == nil && x.Format == Text && isPiece(e) {
			pieces = append(pieces, e)
		} else if err == nil {
			err = visit(x.newFile(ctx, []*store.Entry{e}))
		}
		return cmp.Or(err, ctx.Err())
	})
	if err != nil {
		return err
	}
	return flush()
}

// A readError is the collection's fault, and ends only the file at hand.
type readError struct{ error }

func isReadError(err error) bool {
	_, is := errors.AsType[readError](err)
	return is
}
