package read

import (
	"io"
	"slices"

	"github.com/zeebo/xxh3"

	"github.com/collecth5/collect-h5/internal/store/schema"
	"github.com/collecth5/collect-h5/internal/text/reprint"
	"github.com/collecth5/collect-h5/internal/value/cast"
	"github.com/collecth5/collect-h5/internal/value/element"
	"github.com/collecth5/collect-h5/parse"
)

// Text prints tables back as the source that they came from.
type Text struct {
	// Entries is one table, or the pieces of one source in order.
	Entries []*schema.Entry
	// Partial marks a piece that stands alone, because the others are not at hand.
	Partial bool
	// Read, if set, gives the values of Entries[i] in place of [Values].
	Read func(i int, emit func(rows []byte) error) error
}

func (t Text) last() *schema.Entry { return t.Entries[len(t.Entries)-1] }

func (t Text) hasBlocks() bool { return t.last().Source != nil && t.last().Source.IsBlock() }

// Write prints the text, and reports whether that gave the source's bytes.
func (t Text) Write(w io.Writer, r *reprint.Restorer) (exact bool, err error) {
	if t.hasBlocks() {
		return t.writeBlocks(w, r)
	}
	return r.Write(w, t.table(), t.Rows, t.original())
}

// Check returns nil if Write would be exact, [reprint.ErrMismatch] if not, or the error of reading.
func (t Text) Check(r *reprint.Restorer) error {
	if !t.hasBlocks() {
		return r.Check(t.table(), t.Rows, t.original())
	}
	exact, err := t.writeBlocks(io.Discard, r)
	if err == nil && !exact {
		return reprint.ErrMismatch
	}
	return err
}

// writeBlocks prints one block after the other. Unlike rows that were cut at a
// fixed height, each has a header, a format and a checksum of its own.
func (t Text) writeBlocks(w io.Writer, r *reprint.Restorer) (exact bool, err error) {
	var whole xxh3.Hasher
	w = io.MultiWriter(w, &whole)
	exact = true
	for i, e := range t.Entries {
		original := reprint.Original{Size: e.Source.Block.Size, XXH3: e.Source.Block.Sum, Difference: e.Difference}
		rows := func(emit func([]byte) error) error { return t.wideRows(i, emit) }
		isExact, err := r.Write(w, e.Table(), rows, original)
		if err != nil {
			return false, err
		}
		exact = exact && isExact
	}
	return exact && (t.Partial || whole.Sum64() == t.last().Source.Sum), nil
}

func (t Text) original() reprint.Original {
	last := t.last()
	if t.Partial || last.Source == nil {
		return reprint.Original{}
	}
	return reprint.Original{Size: last.Source.Size, XXH3: last.Source.Sum, Difference: last.Difference}
}

// model returns a piece with the type of the source's values. A merge widens
// whole numbers in each piece where that changes none, so the others may differ.
func (t Text) model() *schema.Entry {
	first := slices.IndexFunc(t.Entries, func(e *schema.Entry) bool { return e.Type.Equal(element.Int64) })
	return t.Entries[max(first, 0)]
}

// table describes all the pieces as one table.
func (t Text) table() *parse.Table {
	table := t.model().Table()
	table.Header = t.Entries[0].Header
	table.Format = t.last().Table().Format // The difference is from this one.
	table.Footer = t.last().Footer
	table.Rows = 0
	table.Notes = nil
	for _, piece := range t.Entries {
		for _, note := range piece.Notes {
			note.Row += table.Rows
			table.Notes = append(table.Notes, note)
		}
		table.Rows += piece.Rows
	}
	return table
}

// Rows gives the rows of all pieces, laid out as in parse.Table.Data.
func (t Text) Rows(emit func(rows []byte) error) error {
	isIntegral := t.model().Type.Equal(element.Int64)
	for i, e := range t.Entries {
		read := t.wideRows
		if isIntegral && e.Type.Equal(element.Float64) {
			read = t.narrowedRows
		}
		if err := read(i, emit); err != nil {
			return err
		}
	}
	return nil
}

func (t Text) storedRows(i int, emit func([]byte) error) error {
	if t.Read != nil {
		return t.Read(i, emit)
	}
	_, err := Values(t.Entries[i], emit)
	return err
}

func (t Text) wideRows(i int, emit func([]byte) error) error {
	return t.storedRows(i, widening(t.Entries[i], emit))
}

func (t Text) narrowedRows(i int, emit func([]byte) error) error {
	var narrowed []byte
	return t.storedRows(i, func(rows []byte) error {
		narrowed, _ = cast.Exact(narrowed[:0], element.Int64, element.Float64, rows) // The source's checksum will tell.
		return emit(narrowed)
	})
}
