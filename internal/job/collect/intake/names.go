package intake

import (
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

func (c *cutter) findParams(it *Item) error {
	t, path := &it.Table, c.text.path
	// A later piece has a header of its own, which outranks the first's.
	first, own := c.table.Header, ""
	if c.place != nil {
		first, own = c.place.header, c.table.Header
	} else if c.done > 0 {
		own = commentsAbove(t.Notes)
	}
	ofFile, warnings, err := c.Rules.For(path, first)
	if err != nil {
		return err
	}
	if c.pieceNumber() == 0 {
		t.Params = ofFile
		for _, reason := range warnings {
			it.Warnings = append(it.Warnings, parse.Warning{Reason: reason})
		}
		return nil
	}
	t.Params, _, err = c.Rules.For(path, own)
	for _, a := range ofFile {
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
