package store

import (
	"context"
	"errors"
	"slices"

	"github.com/collecth5/collect-h5/internal/job/report"
	"github.com/collecth5/collect-h5/internal/value/attr"
	"github.com/collecth5/collect-h5/internal/value/cast"
	"github.com/collecth5/collect-h5/internal/value/element"
)

// IsRun reports whether the entry stands for a source file, as opposed to a
// dataset that somebody added. [Writer.Copy] takes runs, and [Writer.Carry] the rest.
func (e *Entry) IsRun() bool { return e.Kind != Other && e.Filename != "" }

// InCube reports whether the entry is a layer of a cube, which [Writer.Carry] cannot take.
func (e *Entry) InCube() bool { return e.run > 0 }

// Copy is Add for a run of another collection. Its chunks are copied as they
// are, unless the layout of this one needs others.
func (w *Writer) Copy(ctx context.Context, r *Reader, e *Entry, p *Packer) (Ticket, report.Outcome, error) {
	c, err := r.reopen(e)
	defer c.close()
	if err != nil {
		return 0, 0, r.fail(e.Name, err)
	}
	t := &Table{Entry: *e}
	defer t.Reset()
	t.SetSource(Source{})
	if e.Source != nil {
		t.SetSource(*e.Source)
	}
	if e.run > 0 {
		t.Shape = nil
	}
	// A shard may have happened to see only whole numbers.
	widen := w.options.Integers == "float64" && r.Options != nil && r.Options.Integers == "int64" && e.Type.Equal(element.Int64)
	if w.cube != nil && e.Kind == Numbers && e.Type.IsNumber() {
		t.Type = w.cube.Type
	} else if widen && r.fitsFloat64(e) {
		t.Type = element.Float64
	}
	switch {
	case slices.ContainsFunc(e.Params, isUncopyable):
		return 0, 0, refuse("it has an attribute that refers to other objects")
	case !c.layout.Readable || e.Rows*e.Cols == 0 && e.Kind != Bytes:
		return 0, 0, refuse("it is empty, or its values are in another file or need a plug-in")
	case c.direct() && t.Type.Equal(e.Type):
		t.from = c
	default:
		if err := w.repack(r, c, t, p); err != nil {
			return 0, 0, err
		}
	}
	return w.Add(ctx, t)
}

func (r *Reader) fitsFloat64(e *Entry) bool {
	var buf []byte
	return r.Read(e, func(rows []byte) error {
		var exact bool
		if buf, exact = cast.Exact(buf[:0], element.Float64, e.Type, rows); !exact {
			return errors.ErrUnsupported
		}
		return nil
	}) == nil
}

func (w *Writer) repack(r *Reader, c *cell, t *Table, p *Packer) error {
	p.Start(t)
	var buf []byte
	err := r.Read(c.Entry, func(rows []byte) error {
		if !t.Type.Equal(c.Type) {
			var exact bool
			if buf, exact = cast.Exact(buf[:0], t.Type, c.Type, rows); !exact {
				return refuse("the cube's type, %v, would change its values; use --layout tree", t.Type)
			}
			rows = buf
		}
		_, err := p.Write(rows)
		return err
	})
	if err != nil {
		return err
	}
	return p.Finish()
}

func isUncopyable(a attr.Attr) bool { return a.Value == any(attr.Opaque{}) }
