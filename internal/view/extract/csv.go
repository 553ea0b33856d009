package extract

import (
	"io"
	"slices"

	"github.com/collecth5/collect-h5/internal/text/render"
	"github.com/collecth5/collect-h5/internal/view"
)

// writeCSV writes the values, under a line of column names if there are any.
func writeCSV(w io.Writer, entry view.Entry, read render.Rows) error {
	fields, rowSize := entry.Fields()
	var text []byte
	addLine := func(cellOf func(*view.Field) view.Cell) {
		for i := range fields {
			text = cellOf(&fields[i]).AppendCSV(text, ',')
			text = append(text, ',')
		}
		text[len(text)-1] = '\n'
	}
	flush := func() error {
		_, err := w.Write(text)
		text = text[:0]
		return err
	}

	if slices.ContainsFunc(fields, func(f view.Field) bool { return f.Name != "" }) {
		addLine(func(f *view.Field) view.Cell { return view.TextCell(f.Name) })
	}
	err := read(func(rows []byte) error {
		for row := range slices.Chunk(rows, rowSize) {
			addLine(func(f *view.Field) view.Cell { return f.Cell(row) })
		}
		return flush()
	})
	if err != nil {
		return err
	}
	return flush()
}
