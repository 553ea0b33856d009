// Package listing prints what a collection holds: as a table, CSV, JSON or a summary.
package listing

import (
	"strconv"

	"github.com/collecth5/collect-h5/internal/params"
	"github.com/collecth5/collect-h5/internal/view/list"
)

// bufferSize is how much a Printer gathers before it writes.
const bufferSize = 64 << 10

// A Printer takes entries one by one, in bounded memory, and has printed them when Close returns.
type Printer interface {
	Add(list.Line) error
	// Close is given the rows of --params without a result, which only JSON has a place for.
	Close(missing []params.Row) error
}

// shapeText writes dimensions as --expect-shape takes them.
func shapeText(shape []int) string {
	if len(shape) == 0 {
		return "scalar"
	}
	text := make([]byte, 0, 32)
	for _, n := range shape {
		text = strconv.AppendInt(text, int64(n), 10)
		text = append(text, 'x')
	}
	return string(text[:len(text)-1])
}
