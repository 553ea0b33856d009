package cast

import (
	"bytes"
	"encoding/binary"
	"math"
	"testing"

	"github.com/collecth5/collect-h5/internal/value/element"
)

func TestConversions(t *testing.T) {
	int8Type := element.Type{Class: element.Int, Size: 1}
	for _, c := range []struct {
		from, to    element.Type
		value, want any
		loss        Loss
	}{
		{int8Type, element.Float64, int8(-128), -128.0, None},
		{element.Int32, element.Int64, int32(-1), int64(-1), None},
		{element.Int64, element.Float64, int64(math.MinInt64), -0x1p63, None},
		{element.Int64, element.Float64, int64(1<<53 + 1), nil, Changed},
		{element.Int64, element.Float64, int64(math.MaxInt64), nil, Changed},
		{element.Uint64, element.Float64, uint64(math.MaxUint64), nil, Changed},
		{element.Int64, element.Float32, int64(1<<24 + 1), nil, Changed},
		{element.Int64, element.Int32, int64(math.MinInt32), int32(math.MinInt32), None},
		{element.Int64, element.Int32, int64(math.MinInt32 - 1), nil, Overflow},
		{element.Int64, element.Uint64, int64(-1), nil, Overflow},
		{element.Uint64, element.Int64, uint64(1 << 63), nil, Overflow},
		{element.Float64, element.Int64, math.Copysign(0, -1), int64(0), None},
		{element.Float64, element.Int64, 0x1p53, nil, Changed},
		{element.Float64, element.Int64, 1e300, nil, Overflow},
		{element.Float64, element.Int32, 0.5, nil, Fraction},
		{element.Float64, element.Int32, math.NaN(), nil, Fraction},
		{element.Float64, element.Int32, math.Inf(-1), nil, Fraction},
		{element.Float64, element.Float32, 0.1, float32(0.1), Rounded},
		{element.Float64, element.Float32, math.Inf(1), float32(math.Inf(1)), None},
		{element.Float64, element.Float32, 1e39, nil, Overflow},
		{element.Float64, element.Float32, 1e-40, float32(1e-40), Underflow},
		{element.Float32, element.Float64, float32(0.1), float64(float32(0.1)), None},
	} {
		src, _ := binary.Append(nil, binary.LittleEndian, c.value)
		loss := None
		got := Append(nil, c.to, c.from, src, func(_ int, _ float64, l Loss) { loss = l })
		if loss != c.loss {
			t.Errorf("%v %v as %v: loss %d, want %d", c.from, c.value, c.to, loss, c.loss)
		}
		if c.want != nil {
			if want, _ := binary.Append(nil, binary.LittleEndian, c.want); !bytes.Equal(got, want) {
				t.Errorf("%v %v as %v is %x, want %x", c.from, c.value, c.to, got, want)
			}
		}
	}
}

func TestExactKeepsTheSignOfZero(t *testing.T) {
	negativeZero := math.Copysign(0, -1)
	for _, c := range []struct {
		from, to element.Type
		value    any
		want     bool
	}{
		{element.Float64, element.Int64, negativeZero, false},
		{element.Float32, element.Uint64, float32(negativeZero), false},
		{element.Float64, element.Float32, negativeZero, true},
		{element.Float64, element.Int64, 0.0, true},
		{element.Float64, element.Int64, 0.5, false},
	} {
		src, _ := binary.Append(nil, binary.LittleEndian, c.value)
		if _, exact := Exact(nil, c.to, c.from, src); exact != c.want {
			t.Errorf("%v %v as %v: exact is %v", c.from, c.value, c.to, exact)
		}
	}
}
