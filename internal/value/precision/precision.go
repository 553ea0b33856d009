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

	"github.com/collecth5/collect-h5/internal/text/textformat"
	"github.com/collecth5/collect-h5/parse"
)

// minDigits keeps Text from turning 0.1 into 0.125, which prints alike under %.1f.
const minDigits = 6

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
	least := leastDigits(format)
	eachColumn(t, format, rows, func(v *textformat.Value) rule {
		r := printedDigits(v)
		r.digits = max(r.digits, least)
		return r
	})
}

// leastDigits returns the significant digits that every column keeps. %g drops
// trailing zeros, so a column of short values hides its precision. The table's
// other columns are the best witness of it.
func leastDigits(format *textformat.Format) int {
	least := minDigits
	for i := range format.Spans {
		v := &format.Spans[i].Value
		if v.Verb == textformat.General && v.Options&textformat.KeepZeros == 0 {
			least = max(least, v.Digits)
		}
	}
	return least
}

// printedDigits returns the rule that keeps just what v prints.
func printedDigits(v *textformat.Value) rule {
	switch {
	case v.Verb == textformat.Fixed:
		return rule{place: -v.Digits}
	case v.Verb == textformat.Exponent && v.Options&textformat.Scale0 == 0:
		return rule{digits: v.Digits + 1, place: noPlace} // one digit stands before the point
	case v.Digits == 0:
		return rule{digits: allDigits, place: noPlace} // there were too many to count
	}
	return rule{digits: v.Digits, place: noPlace}
}

// Digits rounds the floats of rows, which are whole rows of t, to the bits
// that n significant digits need. n is at least 1. Whole numbers below 2⁵³
// stay, since numpy.savetxt prints a count of steps as a float.
func Digits(t *parse.Table, rows []byte, n int) {
	format, err := textformat.Parse(t.Format, t.Cols)
	if err != nil {
		format = &textformat.Format{Spans: []textformat.Span{{Count: t.Cols}}}
	}
	r := rule{digits: max(n, 1), place: noPlace, keepsWholeNumbers: true}
	eachColumn(t, format, rows, func(*textformat.Value) rule { return r })
}

// eachColumn rounds each column of floats by the rule for its format.
func eachColumn(t *parse.Table, format *textformat.Format, rows []byte, ruleFor func(*textformat.Value) rule) {
	if t.Integral {
		return
	}
	column := 0
	offset := 0 // of that column in a row
	for i := range format.Spans {
		span := &format.Spans[i]
		r := ruleFor(&span.Value)
		for range span.Count {
			field := fieldOf(t, column)
			hasFloats := field.Kind == parse.Float64 || field.Kind == parse.Complex128
			for part := 0; hasFloats && span.Value.Verb != textformat.Integer && part < field.Size; part += floatSize {
				r.roundColumn(rows, offset+part, t.RowSize())
			}
			column++
			offset += field.Size
		}
	}
}

func fieldOf(t *parse.Table, column int) parse.Field {
	if t.Kind == parse.Records {
		return t.Fields[column]
	}
	return parse.Field{Kind: t.Kind, Size: t.Kind.Size()}
}

const floatSize = 8

func (r rule) roundColumn(rows []byte, offset, rowSize int) {
	tens := powersOfTen()
	for at := offset; at+floatSize <= len(rows); at += rowSize {
		value := binary.LittleEndian.Uint64(rows[at:])
		binary.LittleEndian.PutUint64(rows[at:], r.round(value, tens))
	}
}
