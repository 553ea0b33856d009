package render

import (
	"cmp"
	"encoding/binary"
	"math"
	"strings"

	"github.com/collecth5/collect-h5/internal/text/textformat"
	"github.com/collecth5/collect-h5/parse"
)

// appendComplex appends a complex value of column c.
func (s *speller) appendComplex(b, value []byte, c *column) []byte {
	const mark = string(textformat.ComplexPart)
	form := cmp.Or(c.span.Value.Complex, textformat.PlainComplex)
	if s.plain {
		form = textformat.PlainComplex
	}
	before, rest, _ := strings.Cut(form, mark)
	between, after, _ := strings.Cut(rest, mark)
	part := column{span: c.span, kind: parse.Float64}

	b = append(b, before...)
	b, _ = s.appendField(b, value[:8], &part)

	// A plus in the form stands for the sign of the imaginary part.
	imaginary := [8]byte(value[8:])
	x := math.Float64frombits(binary.LittleEndian.Uint64(imaginary[:]))
	hasSign := strings.Contains(between, "+")
	for i := range len(between) {
		if between[i] == '+' && math.Signbit(x) {
			b = append(b, '-')
			binary.LittleEndian.PutUint64(imaginary[:], math.Float64bits(math.Abs(x)))
		} else {
			b = append(b, between[i])
		}
	}
	start := len(b)
	b, _ = s.appendField(b, imaginary[:], &part)
	if hasSign && len(b) > start && b[start] == '+' {
		b = append(b[:start], b[start+1:]...)
	}
	return append(b, after...)
}
