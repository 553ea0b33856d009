package intake

import (
	"slices"
	"strconv"
	"strings"

	"github.com/collecth5/collect-h5/internal/params"
	"github.com/collecth5/collect-h5/internal/value/attr"
	"github.com/collecth5/collect-h5/parse"
)

// name gives the next table its parameters and its place.
func (c *cutter) name(it *Item) error {
	t, path := &it.Table, c.text.path
	if err := c.findParams(it); err != nil {
		return refusal("%v", err)
	}

	t.Name = c.PlainName(path)
	if keys := c.Options.GroupBy; len(keys) > 0 {
		group, err := params.Group(t.Params, keys)
		if err != nil {
			return refusal("%v", err)
		}
		// A file that extract has written is in its group's folder already.
		t.Name = group + "/" + strings.TrimPrefix(t.Name, group+"/")
	}
	if t.Source.Piece {
		it.Piece = c.pieceNumber()
		if c.isLastPiece() && !it.Census.Inner {
			it.NextPiece = t.Name + "/" + strconv.Itoa(it.Piece+1)
		}
		t.Name += "/" + strconv.Itoa(it.Piece)
	}
	return nil
}

func (c *cutter) findParams(it *Item) (err error) {
	t, path := &it.Table, c.text.path
	if c.pieceNumber() == 0 {
		var warnings []string
		t.Params, warnings, err = c.Rules.For(path, c.table.Header)
		for _, reason := range warnings {
			it.Warnings = append(it.Warnings, parse.Warning{Reason: reason})
		}
		if t.Source.Piece {
			c.text.params = slices.Clone(t.Params)
		}
		return err
	}

	// A later piece has a header of its own, which outranks the first's.
	own := c.table.Header
	if c.place == nil {
		own = commentsAbove(t.Notes)
	}
	t.Params, _, err = c.Rules.For(path, own)
	for _, a := range c.text.params {
		if attr.Get(t.Params, a.Name) == nil {
			t.Params = append(t.Params, a)
		}
	}
	return err
}

func commentsAbove(notes []parse.Note) string {
	var lines []string
	for _, n := range notes {
		if n.Row == 0 && !n.Trailing {
			lines = append(lines, n.Text)
		}
	}
	return strings.Join(lines, "\n")
}
