package schema

import (
	"fmt"
	"strconv"
	"strings"

	"github.com/collecth5/collect-h5/parse"
)

// formatNotes writes a line for each note: "ROW:text" if it stands before that
// row, and "ROW+text" if it ends it.
func formatNotes(notes []parse.Note) string {
	var text strings.Builder
	for _, n := range notes {
		mark := ":"
		if n.Trailing {
			mark = "+"
		}
		text.WriteString(strconv.Itoa(n.Row) + mark + n.Text + "\n")
	}
	return text.String()
}

func parseNotes(text string) (notes []parse.Note, err error) {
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
