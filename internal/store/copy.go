package store

import (
	"cmp"
	"context"
	"io"
	"slices"
	"strings"

	"github.com/collecth5/collect-h5/internal/h5"
	"github.com/collecth5/collect-h5/internal/store/read"
	"github.com/collecth5/collect-h5/internal/store/schema"
	"github.com/collecth5/collect-h5/internal/value/cast"
	"github.com/collecth5/collect-h5/internal/value/element"
)

// TakesAsTable reports whether an entry of r is one for [Writer.Copy], and not
// for [Drafts.Carry]. That is every table, with one exception that no listing
// shows: what a user has added to a tree of ours reaches another tree just as it is.
func (w *Writer) TakesAsTable(r *read.Reader, e *schema.Entry) bool {
	if e.HasSource() || e.InCube() {
		return true
	}
	isTable := e.Kind == schema.Numbers && e.Rows*e.Cols > 0
	if r.Layers != nil { // Beside the layers of a cube, only FilesGroup counts.
		return isTable && strings.HasPrefix(e.Name, schema.FilesGroup+"/") && w.plan.Options.Layout == schema.Stack
	}
	return isTable && (r.Options == nil || w.plan.Options.Layout == schema.Stack)
}

// Copy is Add for an entry of another collection. Its chunks are copied as they
// are, unless this one needs others; p is for those.
func (w *Writer) Copy(ctx context.Context, r *read.Reader, e *schema.Entry, p *Packer) (Ticket, Outcome, error) {
	t, err := w.tableFrom(r, e, p)
	defer t.Reset()
	if err != nil {
		return 0, 0, err
	}
	return w.Add(ctx, t)
}

// tableFrom readies an entry of r for Add. The table needs a Reset even after an error.
func (w *Writer) tableFrom(r *read.Reader, e *schema.Entry, p *Packer) (*Table, error) {
	t := &Table{Entry: *e}
	switch {
	case slices.ContainsFunc(e.Params, isUncopyable):
		return t, h5.Refusef("it has an attribute that refers to other objects")
	case !e.Dataset.Readable || e.Rows*e.Cols == 0 && e.Kind != schema.Bytes:
		return t, h5.Refusef("it is empty, or its values are in another file or need a plug-in")
	}
	t.Dataset = nil
	t.Type = w.typeFor(r, e)
	t.Filename = cmp.Or(e.Filename, e.Name)
	t.SetSource(*cmp.Or(e.Source, &schema.Source{}))
	if r.Options != nil && r.Options.LosesDigits() && e.Kind == schema.Numbers { // The first release did not mark each table.
		t.Source.Rounded = true
	}
	if e.InCube() {
		t.Shape = nil
	}

	filtersFit := !e.Dataset.Unshuffled || w.plan.Options.Layout == schema.Tree
	if e.HasOurChunks() && filtersFit && t.Type.Equal(e.Type) {
		t.contents.Chunks = e.Dataset.Values
		t.contents.Unshuffled = e.Dataset.Unshuffled
		t.complete(w.plan.Options)
		return t, nil
	}
	return t, repack(r, e, t, p)
}

// typeFor returns the type that an entry of r is to have in this collection.
func (w *Writer) typeFor(r *read.Reader, e *schema.Entry) element.Type {
	if w.cube != nil && e.Kind == schema.Numbers && e.Type.IsNumber() {
		return w.cube.Type
	}
	// A shard may have happened to see only whole numbers.
	widens := w.plan.Options.Integers == "float64" && r.Options != nil && r.Options.Integers == "int64"
	if widens && e.Type.Equal(element.Int64) && readAs(r, e, element.Float64, io.Discard) == nil {
		return element.Float64
	}
	return e.Type
}

func repack(r *read.Reader, e *schema.Entry, t *Table, p *Packer) error {
	p.Start(t)
	if err := readAs(r, e, t.Type, p); err != nil {
		return err
	}
	return p.Finish()
}

// readAs writes the values of e to w as another type, and refuses to change any.
func readAs(r *read.Reader, e *schema.Entry, as element.Type, w io.Writer) error {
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
