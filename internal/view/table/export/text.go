package export

import (
	"io"

	"github.com/collecth5/collect-h5/internal/view"
	"github.com/collecth5/collect-h5/internal/view/table"
)

const textBufferSize = 256 << 10

// A textWriter writes a line of names, and then lines of separated values.
type textWriter struct {
	w         io.Writer
	separator byte
	keys      []byte // how the current lines start
	text      []byte // not written yet
}

func newTextWriter(w io.Writer, columns []table.Column, separator byte) *textWriter {
	t := &textWriter{w: w, separator: separator}
	names := make([]view.Cell, len(columns))
	for i, c := range columns {
		names[i] = view.TextCell(c.Name)
	}
	t.addLine(names)
	return t
}

func (t *textWriter) Start(keys []view.Cell) error {
	t.keys = t.appendCells(t.keys[:0], keys)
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
	t.text = t.appendCells(t.text, values)
	t.text[len(t.text)-1] = '\n'
}

// appendCells puts a separator after each.
func (t *textWriter) appendCells(b []byte, cells []view.Cell) []byte {
	for _, cell := range cells {
		b = cell.AppendCSV(b, t.separator)
		b = append(b, t.separator)
	}
	return b
}

func (t *textWriter) flush() error {
	_, err := t.w.Write(t.text)
	t.text = t.text[:0]
	return err
}
