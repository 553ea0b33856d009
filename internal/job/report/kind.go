package report

import (
	"github.com/collecth5/collect-h5/internal/params"
	"github.com/collecth5/collect-h5/internal/store/schema"
)

// Kind describes the collected files whose names are alike but for their numbers.
type Kind struct {
	Name  string // such as output_#_#.dat
	Count int    // of tables, or of other files
	// IsTable is false for files that are kept as bytes, which have only a name and a count.
	IsTable bool
	// Smallest and Largest have the fewest and the most rows and columns.
	Smallest, Largest schema.Shape
	Params            params.Summaries
}

// FurtherKinds is the Name that stands for all kinds beyond a limit.
const FurtherKinds = "*"

// AddTable counts a table of the given shape.
func (k *Kind) AddTable(shape schema.Shape) {
	if k.Count == 0 {
		k.Smallest = shape
	}
	k.Count++
	k.Smallest = schema.Shape{Rows: min(k.Smallest.Rows, shape.Rows), Cols: min(k.Smallest.Cols, shape.Cols)}
	k.Largest = schema.Shape{Rows: max(k.Largest.Rows, shape.Rows), Cols: max(k.Largest.Cols, shape.Cols)}
}
