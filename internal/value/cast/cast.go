// Package cast converts little-endian numbers between types, and says what
// each conversion did to the value.
package cast

import (
	"encoding/binary"
	"math"

	"github.com/collecth5/collect-h5/internal/value/element"
)

// Loss is what a conversion did to a value.
type Loss uint8

// The losses.
const (
	None      Loss = iota
	Rounded        // a float lost digits
	Underflow      // a float came too close to zero to keep its digits
	Changed        // an integer became another
	Fraction       // a fraction, NaN or infinity was to be an integer
	Overflow
)

// Append appends the numbers in src to dst as another type. It calls lost with
// the index and value of each number that did not stay what it was.
func Append(dst []byte, to, from element.Type, src []byte, lost func(i int, value float64, loss Loss)) []byte {
	for i := 0; len(src) > 0; i, src = i+1, src[from.Size:] {
		n := load(from, src)
		bits, loss := n.as(to)
		if loss != None {
			lost(i, n.float, loss)
		}
		dst = binary.LittleEndian.AppendUint64(dst, bits)[:len(dst)+to.Size]
	}
	return dst
}

// Exact is Append for conversions that must change nothing, and reports whether it was so.
func Exact(dst []byte, to, from element.Type, src []byte) (out []byte, exact bool) {
	exact = true
	out = Append(dst, to, from, src, func(int, float64, Loss) { exact = false })
	return out, exact
}

// number holds any integer exactly, as a sign and a magnitude.
type number struct {
	float     float64
	integer   bool
	negative  bool
	magnitude uint64
}

func load(t element.Type, b []byte) number {
	var word [8]byte
	copy(word[:], b[:t.Size])
	bits, spare := binary.LittleEndian.Uint64(word[:]), 64-8*t.Size
	switch v := int64(bits<<spare) >> spare; {
	case t.Class == element.Float && t.Size == 4:
		return number{float: float64(math.Float32frombits(uint32(bits)))}
	case t.Class == element.Float:
		return number{float: math.Float64frombits(bits)}
	case t.Class == element.Int && v < 0:
		return number{float64(v), true, true, -uint64(v)}
	default:
		return number{float64(bits), true, false, bits}
	}
}

func (n number) as(t element.Type) (bits uint64, loss Loss) {
	if t.Class == element.Float {
		return n.asFloat(t.Size)
	}
	if abs := math.Abs(n.float); !n.integer {
		if abs != math.Trunc(abs) || math.IsInf(abs, 0) {
			return 0, Fraction
		} else if abs >= 1<<64 {
			return 0, Overflow
		} else if abs >= 1<<53 {
			loss = Changed // the digits were rounded on their way to a float
		}
		n.negative, n.magnitude = n.float < 0, uint64(abs)
	}
	limit := uint64(math.MaxUint64) >> (64 - 8*t.Size)
	if t.Class == element.Int {
		limit /= 2
	}
	switch {
	case !n.negative && n.magnitude <= limit:
		return n.magnitude, loss
	case n.negative && t.Class == element.Int && n.magnitude-1 <= limit:
		return -n.magnitude, loss
	}
	return 0, Overflow
}

func (n number) asFloat(size int) (bits uint64, loss Loss) {
	kept, bits := n.float, math.Float64bits(n.float)
	if size == 4 {
		kept, bits = float64(float32(n.float)), uint64(math.Float32bits(float32(n.float)))
	}
	switch abs := math.Abs(kept); {
	case n.integer && (abs >= 1<<64 || uint64(abs) != n.magnitude):
		loss = Changed
	case kept == n.float || math.IsNaN(kept):
	case math.IsInf(kept, 0):
		loss = Overflow
	case abs < 0x1p-126:
		loss = Underflow
	default:
		loss = Rounded
	}
	return bits, loss
}
