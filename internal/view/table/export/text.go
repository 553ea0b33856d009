package export

import (
	"io"

	"github.com/collecth5/collect-h5/internal/view"
	"github.com/collecth5/collect-h5/internal/view/table"
	"github.com/collecth5/collect-h5/parse"
)

const textBufferSize = 256 << 10

// A textWriter writes a line of names, and then lines of separated values.
type textWriter struct {
	w         io.Writer
	columns   []table.Column
	separator byte
	keys      []byte // how the current lines start
	text      []byte // not written yet
}

func newTextWriter(w io.Writer, columns []table.Column, separator byte) *textWriter {
	t := &textWriter{w: w, columns: columns, separator: separator}
	names := make([]view.Cell, len(columns))
	for i, c := range columns {
		names[i] = view.TextCell(c.Name)
	}
	t.addLine(names)
	return t
}

func (t *textWriter) Start(keys []view.Cell) error {
	t.keys = t.appendCells(t.keys[:0], keys, t.columns)
	return nil
}

func (t *textWriter) Line(values []view.Cell) error {
	t.addLine(values)
	if len(t.text) < textBufferSize {
		return nil
	}
	return t.flush()
}

func (t *textWriter) Close() error { return t.flush() }

func (t *textWriter) addLine(values []view.Cell) {
	t.text = append(t.text, t.keys...)
	t.text = t.appendCells(t.text, values, t.columns[len(t.columns)-len(values):])
	t.text[len(t.text)-1] = '\n'
}

// appendCells puts a separator after each cell. A whole number among floats gets a
// point, since readers guess a column's type from its first lines.
func (t *textWriter) appendCells(b []byte, cells []view.Cell, columns []table.Column) []byte {
	for i, cell := range cells {
		start := len(b)
		b = cell.AppendCSV(b, t.separator)
		if columns[i].Kind == parse.Float64 && cell.Kind != parse.Text && looksWhole(b[start:]) {
			b = append(b, ".0"...)
		}
		b = append(b, t.separator)
	}
	return b
}

func looksWhole(number []byte) bool {
	for _, c := range number {
		if c != '-' && (c < '0' || c > '9') {
			return false
		}
	}
	return len(number) > 0
}

func (t *textWriter) flush() error {
	_, err := t.w.Write(t.text)
	t.text = t.text[:0]
	return err
}
