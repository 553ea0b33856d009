package table

import (
	"context"
	"math"
	"slices"
	"strings"

	"github.com/collecth5/collect-h5/internal/text/textformat"
	"github.com/collecth5/collect-h5/internal/view"
	"github.com/collecth5/collect-h5/parse"
)

// spellingsOf returns, by field and row, how a table's source wrote its numbers in the fields that
// other tables have text in. An id such as 1234e5 was taken for a number only for lack of
// one such as ab12cd. The result is nil if there is no such field.
func (t *Table) spellingsOf(ctx context.Context, in *input) (spellings [][]string, err error) {
	var lines [][]string
	for i, own := range in.layout.ordered {
		if own == nil || own.Kind == parse.Text || t.fields[i].Kind != parse.Text {
			continue
		}
		if spellings == nil {
			spellings = make([][]string, len(t.fields))
			if lines, err = linesOf(ctx, in); err != nil {
				return nil, err
			}
		}
		if spellings[i], err = spell(ctx, in, own, lines); err != nil {
			return nil, err
		}
	}
	return spellings, nil
}

// linesOf prints a table back, and returns the fields of each line below its header.
func linesOf(ctx context.Context, in *input) (lines [][]string, err error) {
	entry, err := in.open()
	if err != nil {
		return nil, err
	}
	format, err := textformat.Parse(entry.Table().Format, entry.Cols)
	if err != nil {
		return nil, nil // It came from no text.
	}
	var text strings.Builder
	if err := writeText(ctx, []*input{in}, &text); err != nil {
		return nil, err
	}
	for line := range strings.FieldsFuncSeq(text.String(), func(c rune) bool { return c == '\n' || c == '\r' }) {
		if format.Separator == 0 {
			lines = append(lines, strings.Fields(line))
		} else {
			lines = append(lines, strings.Split(line, string(format.Separator)))
		}
	}
	return lines, nil
}

// spell takes, for each row, the next line that has its value in the field's place. If
// there is none, the value keeps its own digits.
func spell(ctx context.Context, in *input, field *view.Field, lines [][]string) (spellings []string, err error) {
	place := slices.IndexFunc(in.layout.fields, func(f view.Field) bool { return f == *field })
	err = in.read(ctx, func(rows []byte) error {
		for row := range slices.Chunk(rows, in.layout.rowSize) {
			cell := field.Cell(row)
			spelling := string(cell.AppendNumber(nil))
			for len(lines) > 0 {
				words := lines[0]
				lines = lines[1:]
				if place >= len(words) {
					continue
				}
				word := strings.Trim(words[place], " \t\"'")
				if x := numberCell(word).Float(); x == cell.Float() || math.IsNaN(cell.Float()) && len(words) == len(in.layout.fields) && math.IsNaN(x) {
					spelling = word
					break
				}
			}
			spellings = append(spellings, spelling)
		}
		return nil
	})
	return spellings, err
}
