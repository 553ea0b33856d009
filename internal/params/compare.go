package params

import (
	"cmp"
	"math"
	"math/big"

	"github.com/collecth5/collect-h5/internal/value/attr"
)

// Compare orders values: numbers by size, exactly even across types, and then texts.
func Compare(a, b any) int {
	switch {
	case !IsNumber(a) && !IsNumber(b):
		return cmp.Compare(attr.Format(a), attr.Format(b))
	case !IsNumber(a):
		return 1
	case !IsNumber(b):
		return -1
	}
	if order := cmp.Compare(Float(a), Float(b)); order != 0 {
		return order
	}
	if a == b || math.IsNaN(Float(a)) {
		return 0
	}
	// Different integers may be nearest to the same float64.
	return exact(a).Cmp(exact(b))
}

// IsNumber reports whether v is an int64 or a float64.
func IsNumber(v any) bool {
	switch v.(type) {
	case int64, float64:
		return true
	}
	return false
}

// Float returns the float64 nearest to v, or NaN if v is no number.
func Float(v any) float64 {
	switch v := v.(type) {
	case int64:
		return float64(v)
	case float64:
		return v
	}
	return math.NaN()
}

func exact(number any) *big.Float {
	if n, ok := number.(int64); ok {
		return new(big.Float).SetInt64(n)
	}
	return big.NewFloat(Float(number))
}
