package schema

import (
	"cmp"
	"math"
	"reflect"
	"slices"
	"strconv"
	"strings"

	"github.com/collecth5/collect-h5/internal/params"
	"github.com/collecth5/collect-h5/internal/value/attr"
	"github.com/collecth5/collect-h5/internal/value/element"
)

// This file has all that the values of a collection have to say about its layout.

// The layouts.
const (
	Tree  = "tree"
	Stack = "stack"
)

// IsLayout reports whether name is one of those.
func IsLayout(name string) bool { return name == Tree || name == Stack }

// IsCube reports whether the tables are the layers of a cube.
func (o Options) IsCube() bool { return o.Layout == Stack }

// OptionsOrDefault returns the recorded options, or for another program's file those of a plain tree.
func (r Root) OptionsOrDefault() Options { return *cmp.Or(r.Options, &Options{Layout: Tree}) }

// Layout returns Tree or Stack.
func (r Root) Layout() string { return r.OptionsOrDefault().Layout }

// TreeName returns the name that a parameter of the file would have in a tree.
func (r Root) TreeName(param string) string {
	if r.Layout() == Stack {
		return params.TreeName(param)
	}
	return param
}

// InCube reports whether the entry was read from a layer of a cube.
func (e *Entry) InCube() bool { return e.Dataset != nil && e.Dataset.Layer > 0 }

// TreeParams returns a copy of the entry's parameters, under the names that they would have in a tree.
func (e *Entry) TreeParams() []attr.Attr {
	all := slices.Clone(e.Params)
	for i := 0; i < len(all) && e.InCube(); i++ {
		all[i].Name = params.TreeName(all[i].Name)
	}
	return all
}

// IsSameValue reports whether two values of a parameter of e would be stored alike. It
// tells 1 from 1.0, except in a cube, which decides the types of its values itself.
func (e *Entry) IsSameValue(a, b any) bool {
	if uncopyable := any(attr.Opaque{}); a == uncopyable { // It is not even equal to itself.
		return b == uncopyable
	}
	return attr.Equal(a, b) && (e.InCube() || reflect.TypeOf(a) == reflect.TypeOf(b))
}

// Cube is the type and shape that all layers of a cube have.
type Cube struct {
	Type       element.Type
	Rows, Cols int
}

// CubeText is what a value becomes in a cube's variable of strings. It is the same for an
// integer whether or not that was a float in between.
func CubeText(value any) string {
	switch v := value.(type) {
	case string:
		return v
	case []string:
		return strings.Join(v, "\n")
	case int64:
		return strconv.FormatInt(v, 10)
	case float64:
		if v == math.Trunc(v) && math.Abs(v) < 1<<63 {
			return strconv.FormatInt(int64(v), 10)
		}
	}
	return attr.Format(value)
}
