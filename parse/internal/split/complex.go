package split

import (
	"bytes"
	"math"

	"github.com/collecth5/collect-h5/internal/text/textformat"
	"github.com/collecth5/collect-h5/parse/internal/literal"
)

// Imag returns the imaginary part of a field that is a value.
func (f *Field) Imag() float64 {
	switch f.Class {
	case Complex:
		return math.Float64frombits(f.Whole)
	case Missing:
		return f.Value
	}
	return 0
}

// A complexScanner reads one complex number:
//
//	(1.5,-2)  ( 1.5, -2)     Fortran, C++
//	(1.5-2j)  1.5-2j  -2j    Python, numpy
//	1.5-2i  1.5 - 2i         MATLAB, Octave, R
//	1.5 - 2im                Julia
//	1.5 - 2*I  1.5 - 2 I     Mathematica
type complexScanner struct {
	text  []byte
	at    int
	marks literal.Traits

	re, im Part
}

// A Part is a real number and its place in the text. It is empty if it was left out.
type Part struct {
	literal.Number
	Start, End int
}

// scan reads the number at the start of text, and returns its length, or 0.
func (c *complexScanner) scan(text []byte, marks literal.Traits) int {
	*c = complexScanner{text: text, marks: marks}
	enclosed := c.take("(")
	if enclosed {
		c.marks = literal.Point
		c.skipSpaces()
	}
	if !c.scanParts(enclosed) {
		return 0
	}
	if enclosed {
		c.skipSpaces()
		if !c.take(")") {
			return 0
		}
	}
	return c.at
}

func (c *complexScanner) scanParts(enclosed bool) bool {
	if !c.takeNumber(&c.re) {
		return false
	}
	if unit := c.takeUnit(); unit != "" {
		c.re, c.im = Part{}, c.re
		return unit != "i" && unit != "im" || c.im.Traits.Has(literal.Float) // "2i" is likelier a label
	}
	spaceBefore := c.skipSpaces()
	if enclosed && c.take(",") {
		c.skipSpaces()
		return c.takeNumber(&c.im)
	}
	negative := c.take("-")
	if !negative && !c.take("+") {
		return false
	}
	spaceAfter := c.skipSpaces()
	if negative && spaceBefore && !spaceAfter && !enclosed { // "1 -2j" is two columns
		return false
	}
	if c.peek("I") && !c.peek("Inf") {
		c.im = Part{literal.Number{Value: 1}, c.at, c.at}
	} else if !c.takeNumber(&c.im) {
		return false
	}
	if negative {
		c.im.Value = math.Copysign(c.im.Value, -math.Copysign(1, c.im.Value))
	}
	return c.takeUnit() != ""
}

func (c *complexScanner) peek(prefix string) bool { return HasPrefix(c.text[c.at:], prefix) }

func (c *complexScanner) take(prefix string) bool {
	found := c.peek(prefix)
	if found {
		c.at += len(prefix)
	}
	return found
}

func (c *complexScanner) skipSpaces() (skipped bool) {
	for c.take(" ") {
		skipped = true
	}
	return skipped
}

// takeUnit takes the imaginary unit, and returns its spelling.
func (c *complexScanner) takeUnit() string {
	// " I" needs a real part, or else "1.5 I" could not be a number and a letter.
	isSecondPart := c.im.End > 0
	for _, unit := range [...]string{"j", "im", "i", "*im", "*I", " I", "I"} {
		if (isSecondPart || unit != " I" && unit != "I") && c.take(unit) {
			return unit
		}
	}
	return ""
}

// takeNumber takes a number that float64 holds, NaN or an infinity.
func (c *complexScanner) takeNumber(p *Part) bool {
	rest := c.text[c.at:]
	size := p.Scan(rest, c.marks)
	if size > 0 && p.Traits.Has(literal.NoLetter) && size < len(rest) && rest[size] != ',' && rest[size] != ')' {
		size = p.Scan(rest[:bytes.LastIndexAny(rest[:size], "+-")], c.marks) // as in 2.5-101.5j
	}
	if size > 0 && (math.IsInf(p.Value, 0) || !p.Traits.FitFloat64()) {
		return false
	}
	for _, length := range [...]int{len("+infinity"), len("infinity"), len("+inf"), len("inf")} {
		if size == 0 && length <= len(rest) && p.ScanSpecial(rest[:length]) {
			size = length
		}
	}
	p.Start = c.at
	c.at += size
	p.End = c.at
	return size > 0
}

// setComplex makes f the number that c has just scanned.
func (f *Field) setComplex(c *complexScanner) {
	f.Number = literal.Number{
		Value:  c.re.Value,
		Whole:  math.Float64bits(c.im.Value),
		Traits: c.re.Traits | c.im.Traits&^literal.AnySign | literal.Float,
		Quirks: c.re.Quirks | c.im.Quirks,
		Digits: max(c.re.Digits, c.im.Digits),
	}
	f.Class = Complex
}

// mayEndComplex reports whether text, which is not empty, could be the end of a complex number.
func mayEndComplex(text []byte) bool {
	last := text[len(text)-1]
	return last == 'i' || last == 'j' || last == 'm' || last == 'I' || last == ')'
}

// IsComplex reports whether all of text is a complex number.
func IsComplex(text []byte) bool {
	var f Field
	return len(text) > 0 && mayEndComplex(text) && f.scanComplex(text, literal.Point)
}

// scanComplex completes f if all of text is a complex number.
func (f *Field) scanComplex(text []byte, marks literal.Traits) bool {
	var c complexScanner
	if c.scan(text, marks) != len(text) {
		return false
	}
	f.setComplex(&c)
	return true
}

// joinComplex makes one field of each complex number that the separator has cut up.
func (s *Splitter) joinComplex(d Dialect) {
	var c complexScanner
	kept := s.Fields[:0]
	for i := 0; i < len(s.Fields); i++ {
		f := s.Fields[i]
		if !f.Quoted && f.Class != Complex && f.Start < f.End {
			end := f.Start + int32(c.scan(s.Line[f.Start:s.Content], d.Marks))
			last := i
			for last+1 < len(s.Fields) && s.Fields[last].End < end {
				last++
			}
			if last > i && s.Fields[last].End == end {
				f.setComplex(&c)
				f.End = end
				i = last
			}
		}
		kept = append(kept, f)
	}
	s.Fields = kept
}

// ComplexParts returns the parts of a field that is a complex number. It reports
// false unless both are spelled out.
func ComplexParts(text []byte, marks literal.Traits) (re, im Part, isWhole bool) {
	var c complexScanner
	size := c.scan(text, marks)
	return c.re, c.im, size == len(text) && c.re.End > 0 && c.im.Start < c.im.End
}

// AppendComplexForm appends the textformat.Value.Complex of a whole complex number with these parts.
func AppendComplexForm(b, text []byte, re, im *Part) []byte {
	b = append(b, text[:re.Start]...)
	b = append(b, textformat.ComplexPart)
	for _, between := range text[re.End:im.Start] {
		if between == '-' {
			between = '+'
		}
		b = append(b, between)
	}
	b = append(b, textformat.ComplexPart)
	return append(b, text[im.End:]...)
}
