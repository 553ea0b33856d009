package store

import (
	"cmp"
	"context"
	"io"
	"slices"
	"strings"

	"github.com/collecth5/collect-h5/internal/h5"
	"github.com/collecth5/collect-h5/internal/value/cast"
	"github.com/collecth5/collect-h5/internal/value/element"
)

// TakesAsTable reports whether an entry of r is one for [Writer.Copy], and not
// for [Drafts.Carry]. That is every table, with one exception that no listing
// shows: what a user has added to a tree of ours reaches another tree just as it is.
func (w *Writer) TakesAsTable(r *Reader, e *Entry) bool {
	if e.HasSource() || e.InCube() {
		return true
	}
	isTable := e.Kind == Numbers && e.Rows*e.Cols > 0
	if r.cube != nil { // Beside the layers of a cube, only FilesGroup counts.
		return isTable && strings.HasPrefix(e.Name, FilesGroup+"/") && w.plan.Options.Layout == Stack
	}
	return isTable && (r.Options == nil || w.plan.Options.Layout == Stack)
}

// Copy is Add for an entry of another collection. Its chunks are copied as they
// are, unless this one needs others; p is for those.
func (w *Writer) Copy(ctx context.Context, r *Reader, e *Entry, p *Packer) (Ticket, Outcome, error) {
	t, err := w.tableFrom(r, e, p)
	defer t.Reset()
	if err != nil {
		return 0, 0, err
	}
	return w.Add(ctx, t)
}

// tableFrom readies an entry of r for Add. The table needs a Reset even after an error.
func (w *Writer) tableFrom(r *Reader, e *Entry, p *Packer) (*Table, error) {
	t := &Table{Entry: *e}
	switch {
	case slices.ContainsFunc(e.Params, isUncopyable):
		return t, h5.Refusef("it has an attribute that refers to other objects")
	case !e.dataset.Readable || e.Rows*e.Cols == 0 && e.Kind != Bytes:
		return t, h5.Refusef("it is empty, or its values are in another file or need a plug-in")
	}
	t.dataset = nil
	t.Type = w.typeFor(r, e)
	t.Filename = cmp.Or(e.Filename, e.Name)
	t.SetSource(*cmp.Or(e.Source, &Source{}))
	if r.Options != nil && r.Options.LosesDigits() && e.Kind == Numbers { // The first release did not mark each table.
		t.Source.Rounded = true
	}
	if e.InCube() {
		t.Shape = nil
	}

	filtersFit := !e.dataset.Unshuffled || w.plan.Options.Layout == Tree
	if e.hasOurChunks() && filtersFit && t.Type.Equal(e.Type) {
		t.contents.Chunks = e.dataset.Values
		t.contents.Unshuffled = e.dataset.Unshuffled
		t.complete(w.plan.Options)
		return t, nil
	}
	return t, repack(r, e, t, p)
}

// typeFor returns the type that an entry of r is to have in this collection.
func (w *Writer) typeFor(r *Reader, e *Entry) element.Type {
	if w.cube != nil && e.Kind == Numbers && e.Type.IsNumber() {
		return w.cube.Type
	}
	// A shard may have happened to see only whole numbers.
	widens := w.plan.Options.Integers == "float64" && r.Options != nil && r.Options.Integers == "int64"
	if widens && e.Type.Equal(element.Int64) && readAs(r, e, element.Float64, io.Discard) == nil {
		return element.Float64
	}
	return e.Type
}

func repack(r *Reader, e *Entry, t *Table, p *Packer) error {
	p.Start(t)
	if err := readAs(r, e, t.Type, p); err != nil {
		return err
	}
	return p.Finish()
}

// readAs writes the values of e to w as another type, and refuses to change any.
func readAs(r *Reader, e *Entry, as element.Type, w io.Writer) error {
	var converted []byte
	return r.Read(e, func(rows []byte) error {
		if !as.Equal(e.Type) {
			var exact bool
			converted, exact = cast.Exact(converted[:0], as, e.Type, rows)
			if !exact {
				return withRemedy(UseTree, h5.Refusef("the cube's type, %v, would change its values", as))
			}
			rows = converted
		}
		_, err := w.Write(rows)
		return err
	})
}
