package report

import (
	"cmp"
	"math"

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
	Params            []Param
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

// Param returns the parameter of a name, which it adds if need be.
func (k *Kind) Param(name string) *Param {
	for i := range k.Params {
		if k.Params[i].Name == name {
			return &k.Params[i]
		}
	}
	k.Params = append(k.Params, Param{Name: name, Min: math.Inf(1), Max: math.Inf(-1)})
	return &k.Params[len(k.Params)-1]
}

// Param describes the values that a parameter has among the tables of a kind.
type Param struct {
	Name     string
	Min, Max float64
	// HasText means that some value is no number. Then Min and Max show only
	// whether all are equal, and Text is one of them or "".
	HasText bool
	Text    string
}

// Add counts a value.
func (p *Param) Add(number float64, hasText bool, text string) {
	p.Min = min(p.Min, number)
	p.Max = max(p.Max, number)
	p.HasText = p.HasText || hasText
	p.Text = cmp.Or(text, p.Text)
}
