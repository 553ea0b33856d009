package schema

import (
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/collecth5/collect-h5/parse"
)

// formatNotes writes a line for each note: "ROW:text" if it stands before that
// row, and "ROW+text" if it ends it.
func formatNotes(notes []parse.Note) string {
	size := 0
	for _, n := range notes {
		size += len("1234:\n") + len(n.Text)
	}
	text := make([]byte, 0, size)
	for _, n := range notes {
		mark := byte(':')
		if n.Trailing {
			mark = '+'
		}
		text = append(strconv.AppendInt(text, int64(n.Row), 10), mark)
		text = append(text, n.Text...)
		text = append(text, '\n')
	}
	return string(text)
}

func parseNotes(text string) (notes []parse.Note, err error) {
	notes = slices.Grow(notes, strings.Count(text, "\n"))
	for line := range strings.Lines(text) {
		mark := strings.IndexAny(line, ":+")
		row, err := strconv.Atoi(line[:max(mark, 0)])
		if err != nil {
			return nil, fmt.Errorf("its %s hold %q", AttrNotes, line)
		}
		notes = append(notes, parse.Note{Row: row, Trailing: line[mark] == '+', Text: strings.TrimSuffix(line[mark+1:], "\n")})
	}
	return notes, nil
}
