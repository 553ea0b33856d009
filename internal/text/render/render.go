// Package render prints a table back as the text that it came from.
//
// What a [Printer] prints for a table and a [Style] is part of the file format,
// because the differences that collections store are relative to it. It must
// never change for a format line that has been released. golden_test.go pins it.
package render

import (
	"io"

	"github.com/collecth5/collect-h5/parse"
)

// Rows hands all rows of a table to emit, in order and in pieces of whole rows
// laid out as in parse.Table.Data. It returns an error of emit as it is.
type Rows = func(emit func(rows []byte) error) error

// Print writes the canonical printing of t, which is that of the zero Style. It
// passes over the rows once, in bounded memory.
func Print(w io.Writer, t *parse.Table, rows Rows) error {
	return new(Printer).Print(w, t, rows, Style{})
}
