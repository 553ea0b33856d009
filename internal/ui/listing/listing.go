// Package listing prints what a collection holds: as a table, CSV, JSON or a summary.
package listing

import (
	"strconv"
	"strings"

	"github.com/collecth5/collect-h5/internal/params"
	"github.com/collecth5/collect-h5/internal/value/attr"
)

// Bytes is the Type of a file that was kept as it was, and that is no run of the sweep.
const Bytes = "bytes"

// Run is one line of a listing.
type Run struct {
	File       string // the collection
	Name       string
	Shape      []int
	Type       string
	Params     []attr.Attr
	SourceSize int64 // negative if it is not known
}

// A Printer takes runs one by one, in bounded memory, and has printed them when Close returns.
type Printer interface {
	Add(Run) error
	// Close is given the rows of --params without a result, which only JSON has a place for.
	Close(missing []params.Row) error
}

// shape writes dimensions as --expect-shape takes them.
func (r Run) shape() string {
	if len(r.Shape) == 0 {
		return "scalar"
	}
	dims := make([]string, len(r.Shape))
	for i, n := range r.Shape {
		dims[i] = strconv.Itoa(n)
	}
	return strings.Join(dims, "x")
}
