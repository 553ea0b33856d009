// Package cube is the stack layout: the tree transposed. Tables are the layers
// of one dataset, and each of their attributes becomes a variable, which is a
// 1-D dataset over layers.
//
// [Builder] and [Reader] implement the interfaces of package h5, and show each
// layer as a dataset of its own, so that their callers see a tree.
package cube

import (
	"math"
	"slices"
	"strings"

	"github.com/collecth5/collect-h5/internal/h5/libhdf5"
	"github.com/collecth5/collect-h5/internal/store/schema"
	"github.com/collecth5/collect-h5/internal/value/attr"
)

const (
	dataName = "data"
	runName  = "run"
	// nameVariable holds the name that each layer would have in a tree.
	nameVariable = "source_name"
	// filenameVariable holds the path of each layer's source.
	filenameVariable = "filename"
	// columnsVariable holds lists of text, joined by line ends.
	columnsVariable = "columns"
	// attrVariables, on /run, tells our variables from datasets that others add.
	attrVariables = "variables"
)

// dimensions name the empty datasets from which netCDF takes the names of the cube's dimensions.
var dimensions = []string{runName, "row", "column"}

// IsDimension reports whether name is one of the datasets that name the cube's dimensions.
func IsDimension(name string) bool { return slices.Contains(dimensions, name) }

// CanHold reports whether a parameter can become a variable.
func CanHold(a attr.Attr) bool {
	switch a.Value.(type) {
	case []string, attr.Opaque:
		return false
	}
	reserved := []string{".", dataName, nameVariable, columnsVariable, schema.FilesGroup}
	return !slices.Contains(reserved, a.Name) && !IsDimension(a.Name) && !strings.Contains(a.Name, "/")
}

// IsBlank reports whether a variable cannot tell value from the absence of one: it is NaN or empty.
func IsBlank(value any) bool {
	switch v := value.(type) {
	case int64:
		return false
	case float64:
		return math.IsNaN(v)
	}
	return schema.CubeText(value) == ""
}

// UsersAttrs returns those attributes of one of the cube's own datasets that somebody else added.
func UsersAttrs(name string, attrs []attr.Attr) []attr.Attr {
	return slices.DeleteFunc(slices.Clone(attrs), func(a attr.Attr) bool {
		return a.Name == libhdf5.AttrScales ||
			name == runName && a.Name == attrVariables ||
			IsDimension(name) && slices.Contains(libhdf5.ScaleAttrs, a.Name)
	})
}
