package schema

import (
	"math"
	"strconv"
	"strings"

	"github.com/collecth5/collect-h5/internal/value/attr"
	"github.com/collecth5/collect-h5/internal/value/element"
)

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
