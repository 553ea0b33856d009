package collect

import (
	"errors"
	"path"
	"slices"
	"strconv"
	"strings"

	"github.com/collecth5/collect-h5/internal/params"
	"github.com/collecth5/collect-h5/internal/store"
	"github.com/collecth5/collect-h5/internal/value/attr"
	"github.com/collecth5/collect-h5/internal/value/precision"
	"github.com/collecth5/collect-h5/parse"
)

// origin is where a text came from.
type origin struct {
	path     string // clean; gives the name and the parameters
	filename string // as typed, or as in the bundle
	bundle   string
	modified int64
	source   store.Source
	progress int64
	// salvaged marks a member of a bundle that is known to be cut short.
	salvaged bool
}

func (o origin) member() string {
	if o.bundle == "" {
		return ""
	}
	return o.filename
}

// rowSource passes all rows of a table to emit, which may change them.
type rowSource func(emit func(rows []byte) error) error

// build adds an item for t to the lane, or with --split-rows one for each piece.
func (w *worker) build(o origin, t *parse.Table, rows rowSource) error {
	height := t.Rows
	if w.SplitRows > 0 {
		if height = w.SplitRows; t.Rows%height != 0 {
			return refusal(0, "its %d rows are no multiple of --split-rows %d: %d are left over", t.Rows, height, t.Rows%height)
		}
	}
	if err := w.plan.admits(store.Shape{Rows: height, Cols: t.Cols}); err != nil {
		return err
	}
	if w.surveying {
		for range min(t.Rows/height, store.FirstTables) {
			it := newItem("")
			it.hasTable, it.integral, it.table.Rows, it.table.Cols = true, t.Integral, height, t.Cols
			w.add(it)
		}
		return nil
	}

	b := builder{worker: w, origin: o, text: t, height: height}
	var err error
	if b.converter, err = w.plan.converter(t); err != nil {
		return err
	}
	if err = rows(b.write); err == nil && b.done != t.Rows {
		err = errGrowing
	}
	if b.current != nil {
		b.current.free()
	}
	return err
}

// builder cuts the rows of one text into tables of equal height.
type builder struct {
	*worker
	origin    origin
	text      *parse.Table
	converter converter
	height    int
	done      int // rows
	notes     int // that earlier pieces took
	current   *item
}

func (b *builder) write(rows []byte) (err error) {
	size := b.text.RowSize()
	for len(rows) > 0 && err == nil {
		if b.current == nil {
			if err := b.start(); err != nil {
				return err
			}
		}
		n := min(len(rows)/size, b.height-b.done%b.height)
		if err = b.pack(rows[:n*size]); err != nil {
			return err
		}
		if rows, b.done = rows[n*size:], b.done+n; b.done%b.height == 0 {
			err = b.finish()
		}
	}
	return err
}

// start describes the next table.
func (b *builder) start() error {
	o, t := b.origin, b.text
	it := newItem(o.member())
	b.current = it
	e := &it.table
	e.Entry = store.Entry{
		Type: b.converter.to, Rows: b.height, Cols: t.Cols,
		Filename: o.filename, Bundle: o.bundle, Columns: slices.Clone(t.Columns),
	}
	o.source.Format, o.source.Piece, o.source.Unchecked = t.Format, b.SplitRows > 0, o.salvaged
	e.SetSource(o.source)
	if b.done == 0 {
		e.Header, it.warnings, it.progress = t.Header, slices.Clone(t.Warnings), o.progress
	}
	last := b.done+b.height == t.Rows
	if last {
		e.Footer = t.Footer
	}
	for ; b.notes < len(t.Notes) && (last || t.Notes[b.notes].Row < b.done+b.height); b.notes++ {
		note := t.Notes[b.notes]
		note.Row -= b.done
		e.Notes = append(e.Notes, note)
	}
	b.packer.Start(e)
	return b.name(it)
}

// name gives a table its parameters and its place.
func (b *builder) name(it *item) (err error) {
	e := &it.table
	var warnings []string
	if e.Params, warnings, err = b.rules.For(b.origin.path, b.text.Header); err == nil && b.done > 0 {
		// The comments just above a later piece are its own header, and outrank the first's.
		var above []string
		for _, n := range e.Notes {
			if n.Row == 0 && !n.Trailing {
				above = append(above, n.Text)
			}
		}
		first := e.Params
		e.Params, _, err = b.rules.For(b.origin.path, strings.Join(above, "\n"))
		for _, a := range first {
			if attr.Get(e.Params, a.Name) == nil {
				e.Params = append(e.Params, a)
			}
		}
		warnings = nil
	}
	if err != nil {
		return refusal(0, "%v", err)
	}
	for _, reason := range warnings {
		it.warnings = append(it.warnings, parse.Warning{Reason: reason})
	}

	e.Name = b.plainName(b.origin.path)
	if keys := b.options.GroupBy; len(keys) > 0 {
		group, err := params.Group(e.Params, keys)
		if err != nil {
			return refusal(0, "%v", err)
		}
		e.Name = group + "/" + strings.TrimPrefix(e.Name, group+"/") // as extract leaves it
	}
	if b.SplitRows > 0 {
		if it.piece = b.done / b.height; b.done+b.height == b.text.Rows {
			it.beyond = e.Name + "/" + strconv.Itoa(it.piece+1)
		}
		e.Name += "/" + strconv.Itoa(it.piece)
	}
	return nil
}

// plainName is the name of an input's dataset, before --group-by and --split-rows.
func (r *run) plainName(clean string) string {
	if r.options.Flat {
		return path.Base(clean)
	}
	return clean
}

func (b *builder) pack(rows []byte) error {
	if b.options.Precision == textPrecision {
		precision.Text(b.text, rows)
	} else if b.plan.digits > 0 {
		precision.Digits(b.text, rows, b.plan.digits)
	}
	values, err := b.converter.convert(&b.values, rows, b.done)
	if err != nil {
		return err
	}
	_, err = b.packer.Write(values)
	return asFatal(err)
}

func (b *builder) finish() error {
	it := b.current
	if b.done == b.text.Rows {
		warnings, err := b.converter.finish()
		if err != nil {
			return err
		}
		it.warnings = append(it.warnings, warnings...)
	}
	if err := b.packer.Finish(); err != nil {
		return asFatal(err)
	}
	it.hasTable, b.current = true, nil
	b.add(it)
	return b.ctx.Err()
}

func asFatal(err error) error {
	if err == nil {
		return nil
	}
	return fatal{err}
}

func isFatal(err error) bool {
	_, is := errors.AsType[fatal](err)
	return is
}
