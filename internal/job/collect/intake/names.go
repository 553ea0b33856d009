package intake

import (
	"strconv"
	"strings"

	"github.com/collecth5/collect-h5/internal/job/convert"
	"github.com/collecth5/collect-h5/internal/params"
	"github.com/collecth5/collect-h5/internal/store"
	"github.com/collecth5/collect-h5/internal/value/attr"
	"github.com/collecth5/collect-h5/parse"
)

// name gives the next table its parameters and its place.
func (c *cutter) name(it *Item) error {
	t, path := &it.Table, c.text.path
	if err := c.findParams(it); err != nil {
		return refusal("%v", err)
	}
	t.Guesses = c.Rules.Guess(path, t.Params)

	t.Name = c.PlainName(path)
	if keys := c.Options.GroupBy; len(keys) > 0 {
		group, err := params.Group(t.Params, keys)
		if err != nil {
			return refusal("%v", err)
		}
		// A file that extract has written is in its group's folder already.
		t.Name = group + "/" + strings.TrimPrefix(t.Name, group+"/")
	}
	if c.SplitRows > 0 {
		it.Piece = c.done / c.height
		if c.isLastPiece() {
			it.NextPiece = t.Name + "/" + strconv.Itoa(it.Piece+1)
		}
		t.Name += "/" + strconv.Itoa(it.Piece)
	}
	if c.Options.Layout == store.Stack {
		convert.NameForCube(t.Params)
		convert.NameForCube(t.Guesses)
	}
	return nil
}

func (c *cutter) findParams(it *Item) error {
	t, path := &it.Table, c.text.path
	ofFile, warnings, err := c.Rules.For(path, c.table.Header)
	if err != nil {
		return err
	}
	if c.done == 0 {
		t.Params = ofFile
		for _, reason := range warnings {
			it.Warnings = append(it.Warnings, parse.Warning{Reason: reason})
		}
		return nil
	}
	// The comments just above a later piece are its own header, and outrank the first's.
	t.Params, _, err = c.Rules.For(path, commentsAbove(t.Notes))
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
