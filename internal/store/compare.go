package store

import (
	"context"
	"errors"
	"fmt"
	"path"
	"slices"

	"github.com/zeebo/xxh3"

	"github.com/collecth5/collect-h5/internal/h5/libhdf5"
	"github.com/collecth5/collect-h5/internal/job/report"
	"github.com/collecth5/collect-h5/internal/value/attr"
	"github.com/collecth5/collect-h5/internal/value/cast"
)

// addAgain decides about a table whose name an earlier run has stored.
func (w *Writer) addAgain(ctx context.Context, t *Table, earlier Ticket) (Ticket, report.Outcome, error) {
	s := w.slots[earlier]
	v := w.volumes[s.volume]
	r, err := w.reader(v)
	if err != nil {
		return 0, 0, err
	}
	if !v.settled && !w.cfg.DryRun {
		if err := v.old.Settle(); err != nil {
			return 0, 0, err
		}
		v.settled = true
	}
	var old *cell
	var m match
	err = libhdf5.Do(func() (err error) {
		old, err = r.open(s.name, int(s.run))
		defer old.close()
		if err == nil {
			m, err = w.compare(old, t)
		}
		return err
	})

	// Only a good copy of the same run replaces a salvaged table unasked, and it inherits what was added to that.
	salvaged := old.Source != nil && old.Source.Unchecked && (old.isCopyOf(&t.Entry) || err == nil && m.difference == "")
	if salvaged && !t.Source.Unchecked {
		for _, a := range old.Params {
			if attr.Get(t.Params, a.Name) == nil && !isUncopyable(a) {
				t.Params = append(slices.Clip(t.Params), a)
			}
		}
	}
	mayReplace := (w.cfg.Replace || salvaged) && !t.Source.Unchecked && (s.run > 0) == (w.options.Layout == Stack && t.Kind == Numbers)
	switch {
	case err != nil && (!mayReplace || !isDamage(err)):
		if isDamage(err) {
			err = fmt.Errorf("%w; --replace mends that from its source", err)
		}
		return 0, 0, r.fail(s.name, err)
	case mayReplace && (err != nil || m.difference != "" || salvaged):
		ticket, err := w.put(ctx, t, v, replacing, earlier)
		return ticket, report.Replaced, err
	case m.difference != "" && t.Source.Unchecked:
		return 0, 0, refuse("%s holds %q with %s, which a salvaged table never replaces", v.path, t.Name, m.difference)
	case m.difference != "" && old.origin() != t.origin() && old.Filename != "":
		return 0, 0, refuse("%s already holds %q, from %q, with %s; --replace drops that for this one, and another output keeps both",
			v.path, t.Name, old.origin(), m.difference)
	case m.difference != "":
		return 0, 0, refuse("%s already holds %q with %s; --replace stores this one instead", v.path, t.Name, m.difference)
	}
	ticket, err := w.accept(ctx, t, old, m, earlier)
	return ticket, report.Present, err
}

// isCopyOf is stricter than equal origins: day1/n.tgz and day2/n.tgz are not copies.
func (e *Entry) isCopyOf(other *Entry) bool {
	return e.origin() == other.origin() && (path.Dir(e.Bundle) == path.Dir(other.Bundle) || e.Source.Modified == other.Source.Modified)
}

// match is how a stored entry compares with a new table.
type match struct {
	difference string      // "" if none
	lacks      []attr.Attr // of the table's attributes
	shared     bool        // the dataset has other names too
	values     uint64      // the checksum of the stored values, as read
}

// compare reads the stored values back. Its checksum is no evidence that they are still there.
func (w *Writer) compare(old *cell, t *Table) (m match, err error) {
	if err := old.loadLayout(); err != nil {
		return m, err
	}
	// Another program's 1-D dataset does not say whether it was a row or a column.
	sameShape := old.Rows == t.Rows && old.Cols == t.Cols ||
		old.Source == nil && len(old.Shape) == 1 && t.Rows == 1 && old.Rows == t.Cols && old.Cols == 1
	convert := !old.Type.Equal(t.Type)
	switch {
	case old.Kind != t.Kind || !old.layout.Readable:
		return match{difference: "other contents"}, nil
	case !sameShape:
		return match{difference: fmt.Sprintf("another shape (%v)", Shape{old.Rows, old.Cols})}, nil
	case convert && (!old.Type.IsNumber() || !t.Type.IsNumber()):
		return match{difference: "other columns"}, nil
	}

	u, exact := &w.unpacker, true
	var converted xxh3.Hasher
	u.hash.Reset()
	err = u.read(old, func(rows []byte) error {
		_, _ = u.hash.Write(rows)
		if convert && exact {
			w.buf, exact = cast.Exact(w.buf[:0], t.Type, old.Type, rows)
			_, _ = converted.Write(w.buf)
		}
		return nil
	})
	m.values = u.hash.Sum64()
	switch {
	case err != nil:
		return m, err
	case convert && (!exact || converted.Sum64() != t.Source.Values):
		m.difference = fmt.Sprintf("other values (stored as %v)", old.Type)
	case !convert && m.values != t.Source.Values:
		m.difference = "other values"
	default:
		m.lacks, m.difference = compareAttrs(old, t)
	}
	if len(m.lacks) > 0 && t.Source.Unchecked { // nothing unchecked is mixed into a good entry
		m.difference = "fewer attributes"
	}
	if old.run > 0 || len(m.lacks) == 0 && old.Source != nil {
		return m, nil
	}
	id, err := old.dataset.Identify(".")
	if m.shared = id.Names > 1; m.shared && len(m.lacks) > 0 {
		m.difference = "fewer attributes, which cannot be added while it has a second name"
	}
	return m, err
}

// maxOldColumns is how many names fit in an attribute of the oldest format. The header has them too.
const maxOldColumns = 4000

func compareAttrs(old *cell, t *Table) (lacks []attr.Attr, difference string) {
	for _, a := range t.content(nil) {
		switch has := attr.Get(old.stored, a.Name); {
		case has == nil && a.Name == attrColumns && old.Source == nil && len(t.Columns) > maxOldColumns:
		case has == nil:
			lacks = append(lacks, a)
		case attr.Equal(has, a.Value):
		case plainText(has) != plainText(a.Value) || isOpaque(has):
			return nil, fmt.Sprintf("another %s", a.Name)
		}
	}
	if old.Filename == "" && attr.Get(old.stored, attrFilename) == nil {
		lacks = appendText(lacks, attrFilename, t.Filename)
	}
	return lacks, ""
}

func isOpaque(v any) bool {
	_, is := v.(attr.Opaque)
	return is
}

// accept notes that the stored entry will do for t, once it has what it lacks.
func (w *Writer) accept(ctx context.Context, t *Table, old *cell, m match, earlier Ticket) (Ticket, error) {
	s := w.slots[earlier]
	v := w.volumes[s.volume]
	attrs, err := old.amendment(t, m)
	if err == nil && len(attrs) > 0 {
		err = w.edit(ctx, v)
	}
	if err == nil && len(attrs) > 0 && s.run > 0 && v.cube != nil {
		err = v.cube.hasRoomFor(attrs)
	}
	if err != nil {
		return 0, err
	}
	for _, a := range attrs {
		old.stored = setAttr(old.stored, a)
	}
	s.state, s.previous = matched, earlier
	s.digest, s.values, s.content = old.digest(), m.values, t.contentSum()
	ticket := w.enter(s)
	w.noteSalvaged(ticket, t)
	if v.vouched = true; len(attrs) > 0 {
		if v.amendments == nil {
			v.amendments = map[Ticket][]attr.Attr{}
		}
		v.amendments[ticket] = attrs
	}
	return ticket, nil
}

// amendment returns the attributes to set. The bookkeeping follows the source
// that the text around the table is now from.
func (c *cell) amendment(t *Table, m match) ([]attr.Attr, error) {
	if t.Source.Unchecked || m.shared {
		return nil, nil
	}
	next := Entry{Name: c.Name}
	if err := next.describe(libhdf5.Contents{Type: c.Type, Shape: c.Shape}, slices.Concat(c.stored, m.lacks)); err != nil {
		return nil, errors.Join(errAttrs, err)
	}
	if s := c.Source; s != nil && s.Values == m.values && s.Text == next.textSum() {
		return m.lacks, nil
	}
	source := *t.Source
	source.Values, source.Text = m.values, next.textSum()
	next.Source, next.Rows, next.Cols = &source, t.Rows, t.Cols
	return append(m.lacks, attr.Attr{Name: attrInfo, Value: next.info()}), nil
}
