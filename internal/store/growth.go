package store

import (
	"github.com/zeebo/xxh3"

	"github.com/collecth5/collect-h5/internal/store/encode"
	"github.com/collecth5/collect-h5/internal/store/read"
	"github.com/collecth5/collect-h5/internal/store/schema"
	"github.com/collecth5/collect-h5/internal/text/reprint"
)

// A source has grown if further tables were appended to it: it has more of them
// than its stored version, and its text begins with the text of that. Then the
// new version takes the place of the old unasked, since nothing is lost.

func (w *Writer) mayHaveGrown(held version, t *encode.Table) bool {
	isEarlier := func(h heldEntry) bool {
		isSameSource := w.index.isFrom(h.ticket, w.arrival.source)
		return isSameSource && h.Kind == schema.Numbers && h.Source.HasFile() && h.Source.Size < t.Source.Size && h.Dataset.Readable
	}
	for i, h := range held {
		if !isEarlier(h) || h.PieceNumber() != i {
			return false
		}
	}
	return t.IsPiece()
}

// growth compares the start of a source's text with its stored version, while its tables arrive.
type growth struct {
	want      tally
	seen      tally
	oldTables int
	refusal   error // if it turns out not to have grown
	restorer  reprint.Restorer
}

// A tally is an [io.Writer] that hashes what it is given, up to a limit if it has one.
type tally struct {
	hash        xxh3.Hasher
	size, limit int64
}

func (t *tally) Write(p []byte) (int, error) {
	taken := p
	if t.limit > 0 {
		taken = p[:min(int64(len(p)), t.limit-t.size)]
	}
	t.size += int64(len(taken))
	_, _ = t.hash.Write(taken) // A hash cannot fail.
	return len(p), nil
}

func (w *Writer) startGrowth(held version, refusal error) (*growth, error) {
	g := &growth{oldTables: len(held), refusal: refusal}
	if _, err := w.textOf(held).Write(&g.want, &g.restorer); err != nil {
		return nil, err
	}
	g.seen.limit = g.want.size
	return g, nil
}

// check takes the next table of the source, and refuses it as soon as it is clear that the source has not just grown.
func (g *growth) check(t *encode.Table) error {
	if !t.More && t.PieceNumber() < g.oldTables {
		return g.refusal
	}
	e := t.Unpacked()
	if e == nil { // A dry run has to assume the best.
		g.seen = g.want
	}
	if g.seen.size < g.want.size {
		text := read.Text{Entries: []*schema.Entry{e}, Partial: true}
		if _, err := text.Write(&g.seen, &g.restorer); err != nil {
			return err
		}
	}
	isKnown := g.seen.size == g.want.size || !t.More
	if isKnown && g.seen.hash.Sum64() != g.want.hash.Sum64() {
		return g.refusal
	}
	return nil
}
