package store

import (
	"context"
	"errors"
	"slices"

	"github.com/collecth5/collect-h5/internal/store/encode"
	"github.com/collecth5/collect-h5/internal/store/read"
	"github.com/collecth5/collect-h5/internal/store/rewrite"
	"github.com/collecth5/collect-h5/internal/store/schema"
	"github.com/collecth5/collect-h5/internal/text/reprint"
	"github.com/collecth5/collect-h5/internal/value/attr"
)

// A finding is how a stored version compares with a source, as far as its first table shows.
type finding struct {
	clash
	// difference is what the stored one has instead, such as "other values", or "".
	difference string
	// givesBack has the entries that give the source's bytes back, or is nil.
	givesBack version
}

// examine reads the stored values back, since their checksums are no evidence that they are still there.
func (w *Writer) examine(ctx context.Context, t *encode.Table, held version) (f finding, err error) {
	a := &w.arrival
	twin := w.twinAmong(held, t)
	intact := false
	if len(twin) > 0 {
		if intact, err = w.isIntact(ctx, twin); err != nil {
			return f, err
		}
	}
	if entries := twin.entries(); intact && schema.AreWhole(entries) && (schema.ArePromised(entries) || areBothRounded(twin[0].Entry, t)) {
		alike := readsAlike(twin[0].Entry, t)
		printsBack, err := w.printsBack(twin, alike)
		switch {
		case err != nil:
			return f, err
		case !printsBack:
			w.printsAll = true // The new tables may make the same mistake.
			f.holderFallsShort = !a.isPartial
			f.difference = "a text that does not come back"
			return f, nil
		}
		if f.difference = twin.differenceFrom(a.edited); f.difference != "" {
			return f, nil
		}
		f.givesBack = twin
		f.same = true
		f.readsOtherwise = !a.isPartial && (!alike || len(twin) < len(held))
		return f, nil
	}

	if f.difference, err = w.compareFirst(t, held, len(twin) > 0); err != nil {
		return f, err
	}
	f.same = f.difference == ""
	// Only the first table was compared, and a later one may have been changed.
	f.readsOtherwise = !a.isPartial && t.More && len(twin) > 0 && (!intact || len(twin) < len(held))
	if !f.same && !a.isPartial && !slices.ContainsFunc(held, hasUncopyableAttr) {
		f.holderFallsShort = intact && len(twin) == len(held) && !a.isEdited() && (!t.Source.Rounded || twin[0].Source.Rounded)
		if w.mayHaveGrown(held, t) { // What a user has changed in it would not be in the new version.
			if f.mayHaveGrown, err = w.isIntact(ctx, held); !f.mayHaveGrown {
				f.difference = "values or texts that have been changed since"
			}
		}
	}
	return f, err
}

// differenceFrom returns what v has in place of some parameter of these tables, or "".
func (v version) differenceFrom(tables []*schema.Entry) string {
	for _, e := range tables {
		h := v.at(e)
		if h == nil || h.Name != e.Name {
			return "other tables"
		}
		stored := h.TreeParams()
		// A hard link shares its attributes with another name, and salvaged ones are never mixed in.
		cannotGain := h.IsFurtherName() || e.Source != nil && e.Source.Unchecked
		for _, p := range e.TreeParams() {
			if has := attr.Get(stored, p.Name); has == nil && cannotGain || has != nil && !sameValue(has, p.Value) {
				return "another " + p.Name
			}
		}
	}
	return ""
}

// twinAmong returns the entries that came from the very file of t. Some
// collections hold both its tables and its bytes; those of its own kind come first.
func (w *Writer) twinAmong(held version, t *encode.Table) (twin version) {
	var others version
	for _, h := range held {
		s := h.Source
		isSameFile := s.HasFile() && t.Source.HasFile() && s.SameFile(t.Source) && s.Link == t.Source.Link && s.Folder == t.Source.Folder
		isSameFile = isSameFile || s.HasFile() && h.Kind == schema.Bytes && t.Source.Gunzipped && s.Sum == t.CompressedSum
		switch {
		case !isSameFile || s.Garbled || !w.index.isFrom(h.ticket, w.arrival.source):
		case h.Kind == t.Kind:
			twin = append(twin, h)
		default:
			others = append(others, h)
		}
	}
	if twin == nil {
		return others
	}
	return twin
}

// isIntact reports whether the entries still match their checksums, and notes those of their values.
func (w *Writer) isIntact(ctx context.Context, v version) (bool, error) {
	for i, h := range v {
		if !h.Dataset.Readable || h.Kind == schema.Other {
			return false, nil
		}
		values, err := w.readStored(h, func([]byte) error { return context.Cause(ctx) })
		if err != nil || values != h.Source.Values || h.CheckText() != nil {
			return false, err
		}
		v[i].values = values
	}
	return true, nil
}

// readStored is [read.Values] for an entry of a stored version.
func (w *Writer) readStored(h heldEntry, emit func([]byte) error) (sum uint64, err error) {
	r, e, err := w.reopen(h)
	if err != nil {
		return 0, err
	}
	sum, err = read.Values(e, emit)
	return sum, r.Fail(e.Name, err)
}

// reopen returns a stored entry as the reader of its file knows it. That may have been closed since, for other parts.
func (w *Writer) reopen(h heldEntry) (*read.Reader, *schema.Entry, error) {
	r, err := w.consult(w.fileOf(h.ticket))
	if err != nil || len(w.collection.files) <= mostOpenFiles {
		return r, h.Entry, err
	}
	e, err := read.Lookup(r.Datasets, h.Name, h.Dataset.Layer)
	return r, e, r.Fail(h.Name, err)
}

// textOf returns what prints a stored version.
func (w *Writer) textOf(v version) read.Text {
	return read.Text{Entries: v.entries(), Read: func(i int, emit func([]byte) error) error {
		_, err := w.readStored(v[i], emit)
		return err
	}}
}

// printsBack checks the promise of a stored version. If the new tables are like it, a sample will do.
func (w *Writer) printsBack(v version, alike bool) (bool, error) {
	last := v[len(v)-1].Entry
	if last.Kind == schema.Bytes || last.Source.Rounded || alike && !w.sampler.takes(last) {
		return true, nil
	}
	err := checkText(w.textOf(v))
	if errors.Is(err, reprint.ErrMismatch) {
		return false, nil
	}
	return err == nil, err
}

func areBothRounded(old *schema.Entry, t *encode.Table) bool {
	return old.Source.Rounded && t.Source.Rounded
}

// readsAlike reports whether t says nothing else about its source than the entry that was stored from the same bytes.
func readsAlike(old *schema.Entry, t *encode.Table) bool {
	sameTable := old.Name == t.Name && old.Rows == t.Rows && old.Cols == t.Cols && old.Source.Values == t.Source.Values
	sameTexts := old.Header == t.Header && old.Footer == t.Footer && slices.Equal(old.Columns, t.Columns)
	return sameTable && sameTexts && conflictingParam(old, t) == ""
}

// compareFirst returns what a stored version has in place of the first table of a source, or "".
func (w *Writer) compareFirst(t *encode.Table, held version, isTwin bool) (difference string, err error) {
	first := held[0]
	place := slices.IndexFunc(held, func(h heldEntry) bool { return h.Name == t.Name })
	switch {
	case place < 0 && isTwin && w.arrival.isPartial && first.IsPiece():
		return "", nil // The two have different pieces of one file.
	case first.Kind == schema.Bytes && t.Kind != schema.Bytes:
		return "other bytes, which were no table", nil
	case place < 0 && t.Kind == schema.Bytes:
		return "other contents, which were a table", nil
	case place < 0 || held[place].IsPiece() != t.IsPiece() || held[place].InCube() != t.IsLayer():
		return "other tables", nil
	}
	found, err := w.compareStored(held[place], t)
	if found.difference == "" && t.IsPiece() && !held[place].Source.SameFile(t.Source) {
		return "other tables", err
	}
	return found.difference, err
}

func (w *Writer) compareStored(h heldEntry, t *encode.Table) (comparison, error) {
	r, old, err := w.reopen(h)
	if err != nil {
		return comparison{}, err
	}
	isSameFile := old.Source.HasFile() && old.Source.SameFile(t.Source) && w.mayBeSameFile(h.ticket, t)
	found, err := compare(old, t, isSameFile)
	return found, r.Fail(old.Name, err)
}

func hasUncopyableAttr(h heldEntry) bool { return slices.ContainsFunc(h.Params, rewrite.IsUncopyable) }
