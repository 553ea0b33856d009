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
	Overflow       // the number is beyond the type's range
)

// Append appends the numbers in src to dst as another type. It calls lost with
// the index and value of each number that did not stay what it was. A negative
// zero that becomes the integer 0 keeps its value.
func Append(dst []byte, to, from element.Type, src []byte, lost func(i int, value float64, loss Loss)) []byte {
	for i := range len(src) / from.Size {
		n := load(from, src[i*from.Size:])
		bits, loss := n.as(to)
		if loss != None {
			lost(i, n.float, loss)
		}
		dst = appendBits(dst, bits, to.Size)
	}
	return dst
}

// Exact is Append for conversions that must change nothing, and reports whether
// it was so. Here the sign of a zero counts, which no integer can keep.
func Exact(dst []byte, to, from element.Type, src []byte) (out []byte, exact bool) {
	exact = true
	for i := range len(src) / from.Size {
		n := load(from, src[i*from.Size:])
		bits, loss := n.as(to)
		if loss != None || to.Class != element.Float && n.isNegativeZero() {
			exact = false
		}
		dst = appendBits(dst, bits, to.Size)
	}
	return dst, exact
}

// appendBits appends the lowest size bytes of bits.
func appendBits(dst []byte, bits uint64, size int) []byte {
	return binary.LittleEndian.AppendUint64(dst, bits)[:len(dst)+size]
}

// number is a value of any type. It holds an integer exactly, as a sign and a magnitude.
type number struct {
	float     float64 // the value, or the nearest to it
	integer   bool
	negative  bool
	magnitude uint64
}

// load reads the number at the start of b.
func load(t element.Type, b []byte) number {
	var word [8]byte
	copy(word[:], b[:t.Size])
	bits := binary.LittleEndian.Uint64(word[:])
	unused := 64 - 8*t.Size
	signed := int64(bits<<unused) >> unused

	switch {
	case t.Class == element.Float && t.Size == 4:
		return number{float: float64(math.Float32frombits(uint32(bits)))}
	case t.Class == element.Float:
		return number{float: math.Float64frombits(bits)}
	case t.Class == element.Int && signed < 0:
		return number{float: float64(signed), integer: true, negative: true, magnitude: -uint64(signed)}
	default:
		return number{float: float64(bits), integer: true, magnitude: bits}
	}
}

func (n number) isNegativeZero() bool { return n.float == 0 && math.Signbit(n.float) }

func (n number) as(t element.Type) (bits uint64, loss Loss) {
	if t.Class == element.Float {
		return n.asFloat(t.Size)
	}
	return n.asInteger(t)
}

func (n number) asInteger(t element.Type) (bits uint64, loss Loss) {
	if !n.integer {
		abs := math.Abs(n.float)
		switch {
		case abs != math.Trunc(abs) || math.IsInf(abs, 0):
			return 0, Fraction
		case abs >= 1<<64:
			return 0, Overflow
		case abs >= 1<<53:
			loss = Changed // the digits were rounded on their way to a float
		}
		n.negative = n.float < 0
		n.magnitude = uint64(abs)
	}

	largest := uint64(math.MaxUint64) >> (64 - 8*t.Size)
	if t.Class == element.Int {
		largest /= 2
	}
	switch {
	case !n.negative && n.magnitude <= largest:
		return n.magnitude, loss
	case n.negative && t.Class == element.Int && n.magnitude <= largest+1:
		return -n.magnitude, loss
	}
	return 0, Overflow
}

func (n number) asFloat(size int) (bits uint64, loss Loss) {
	const smallestNormalFloat32 = 0x1p-126

	kept := n.float
	bits = math.Float64bits(n.float)
	if size == 4 {
		kept = float64(float32(n.float))
		bits = uint64(math.Float32bits(float32(n.float)))
	}

	abs := math.Abs(kept)
	switch {
	case n.integer && (abs >= 1<<64 || uint64(abs) != n.magnitude):
		return bits, Changed
	case kept == n.float || math.IsNaN(kept):
		return bits, None
	case math.IsInf(kept, 0):
		return bits, Overflow
	case abs < smallestNormalFloat32:
		return bits, Underflow
	}
	return bits, Rounded
}
