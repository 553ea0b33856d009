// Package precision rounds floats to fewer bits, so that they compress better.
// They stay float64: their mantissas merely end in zeros.
//
// Both functions replace a value by the one with the fewest bits that lies less
// than half a unit of the last kept digit from it. With n significant digits
// kept, the relative error is therefore below 5×10⁻ⁿ.
//
// Left as they are: NaN, the infinities, zero, columns that the text printed as
// integers, magnitudes below 10⁻²⁹⁰, and values of which 16 digits or more are
// to be kept.
package precision

import (
	"encoding/binary"
	"math"
	"strconv"
	"sync"

	"github.com/collecth5/collect-h5/internal/text/textformat"
	"github.com/collecth5/collect-h5/parse"
)

const (
	// minDigits keeps Text from turning 0.1 into 0.125, which prints alike under %.1f.
	minDigits = 6
	allDigits = 16

	minExponent, maxExponent = -290, 308
)

// Text rounds the floats of rows, which are whole rows of t, so that each still
// prints the same digits in the source's format. It keeps at least six
// significant digits, so the relative error is below 5×10⁻⁶, and the absolute
// error below half a unit of the last printed digit. It does nothing if
// t.Format does not tell the digits.
func Text(t *parse.Table, rows []byte) {
	format, err := textformat.Parse(t.Format, t.Cols)
	if err != nil {
		return
	}
	// %g drops trailing zeros, so a column of short values hides its precision.
	// The table's other columns are the best witness of it.
	least := minDigits
	for i := range format.Cells {
		if v := &format.Cells[i].Value; v.Verb == textformat.General && v.Options&textformat.KeepZeros == 0 {
			least = max(least, v.Digits)
		}
	}
	eachColumn(t, format, rows, func(v *textformat.Value) rule {
		r := rule{digits: v.Digits, place: maxExponent}
		switch {
		case v.Verb == textformat.Fixed:
			r.digits, r.place = 0, -v.Digits
		case v.Verb == textformat.Exponent && v.Options&textformat.Scale0 == 0:
			r.digits++
		case v.Digits == 0:
			r.digits = allDigits
		}
		r.digits = max(r.digits, least)
		return r
	})
}

// Digits rounds the floats of rows, which are whole rows of t, to the bits
// that n significant digits need. n is at least 1. Whole numbers below 2⁵³
// stay, since numpy.savetxt prints a count of steps as a float.
func Digits(t *parse.Table, rows []byte, n int) {
	format, err := textformat.Parse(t.Format, t.Cols)
	if err != nil {
		format = &textformat.Format{Cells: []textformat.Cell{{Count: t.Cols}}}
	}
	eachColumn(t, format, rows, func(*textformat.Value) rule { return rule{digits: max(n, 1), place: maxExponent, spareWhole: true} })
}

// eachColumn rounds each column of floats by the rule for its format.
func eachColumn(t *parse.Table, format *textformat.Format, rows []byte, ruleFor func(*textformat.Value) rule) {
	if t.Integral {
		return
	}
	size, powers := t.RowSize(), powersOfTen()
	col, offset := 0, 0
	for i := range format.Cells {
		cell := &format.Cells[i]
		r := ruleFor(&cell.Value)
		for range cell.Count {
			field := parse.Field{Kind: t.Kind, Size: 8}
			if t.Kind == parse.Records {
				field = t.Fields[col]
			}
			if field.Kind == parse.Float64 && cell.Value.Verb != textformat.Integer {
				for at := offset; at+8 <= len(rows); at += size {
					binary.LittleEndian.PutUint64(rows[at:], r.round(binary.LittleEndian.Uint64(rows[at:]), powers))
				}
			}
			col, offset = col+1, offset+field.Size
		}
	}
}

// A rule keeps so many significant digits, and all down to the place 10^place.
type rule struct {
	digits, place int
	spareWhole    bool
}

const signBit = 1 << 63

func (r rule) round(word uint64, powers *powers) uint64 {
	bits := word &^ signBit
	x := math.Float64frombits(bits)
	if !(x >= powers.at(minExponent) && x <= math.MaxFloat64) || r.spareWhole && x < 1<<53 && x == math.Trunc(x) {
		return word
	}
	binaryExponent := int(bits>>52) - 1023
	exponent := binaryExponent * 78913 >> 18 // × log10(2), rounded down
	if x >= powers.at(exponent+1) {
		exponent++
	}
	place := min(r.place, exponent-r.digits+1)
	if exponent-place+1 >= allDigits {
		return word
	}
	// The margin covers the distance from x to the decimal that it stands for,
	// and the rounding of these few operations.
	unit, margin := powers.at(place), x*0x1p-51
	above := unit/2 - margin
	below, middle := above, bits
	if x == powers.at(exponent) { // the digits below a power of ten are finer
		below = unit/20 - margin
		middle = math.Float64bits(x + (above-below)/2)
	}
	// The interval holds at most one multiple of the power of two above its
	// width. If not that, then the nearest multiple of a smaller one.
	for drop := min(int(math.Float64bits(unit)>>52)-1023+1-binaryExponent+52, 52); drop > 0; drop-- {
		rounded := (middle + 1<<(drop-1)) >> drop << drop
		if change := math.Float64frombits(rounded) - x; -below < change && change < above {
			return word&signBit | rounded
		}
	}
	return word
}

// powers holds the float64 nearest to each power of ten, which math.Pow10 does not promise.
type powers [maxExponent + 1 - minExponent + allDigits + 1]float64

func (p *powers) at(exponent int) float64 { return p[exponent-minExponent+allDigits] }

var powersOfTen = sync.OnceValue(func() *powers {
	p := new(powers)
	for i := range p {
		p[i], _ = strconv.ParseFloat("1e"+strconv.Itoa(i+minExponent-allDigits), 64) // the last is +Inf
	}
	return p
})
