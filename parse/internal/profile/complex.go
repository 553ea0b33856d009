package profile

import (
	"bytes"

	"github.com/collecth5/collect-h5/internal/text/textformat"
	"github.com/collecth5/collect-h5/parse/internal/literal"
	"github.com/collecth5/collect-h5/parse/internal/split"
)

// addComplex records field i, which is a complex number in a column of numbers.
// The column's traits are those of both parts, and its form that of the first
// number which has both.
func (p *Profile) addComplex(s *split.Splitter, i int) {
	c, text := &p.Columns[i], s.Text(&s.Fields[i])
	re, im, isWhole := split.ComplexParts(text, p.Dialect.Marks)
	if !isWhole {
		p.Disprove()
		if !c.isComplex {
			p.setComplexForm(i, textformat.PlainComplex)
		}
		return
	}
	p.scratch = split.AppendComplexForm(p.scratch[:0], text, &re, &im)
	if !c.hasWholeForm {
		c.hasWholeForm = true
		p.setComplexForm(i, p.texts.String(p.scratch))
	}
	hasTwoSigns := bytes.IndexByte(p.scratch, '+') >= 0 && !im.Traits.Has(literal.Unsigned)
	if string(p.scratch) != p.complexForms[i] || hasTwoSigns {
		p.Disprove()
	}
	for _, part := range [...]*split.Part{&re, &im} {
		if part.Size == 0 { // NaN or an infinity
			p.Disprove()
		} else {
			p.CheckDigits(i, &part.Number, text[part.Start:part.End], p.In.Line)
		}
	}
}

func (p *Profile) setComplexForm(c int, form string) {
	if p.Rows > 0 { // The rows above will be printed in this form too.
		p.Disprove()
	}
	if p.complexForms == nil {
		p.complexForms = map[int]string{}
	}
	p.complexForms[c] = form
	p.Columns[c].isComplex = true
	p.Changes++
}

// IsComplex reports whether column c has a complex number.
func (p *Profile) IsComplex(c int) bool { return p.Columns[c].isComplex }

// ComplexColumns returns how many columns have one.
func (p *Profile) ComplexColumns() int { return len(p.complexForms) }

// ComplexForm returns the textformat.Value.Complex of column c, and whether it comes from a number with both parts.
func (p *Profile) ComplexForm(c int) (form string, isWhole bool) {
	return p.complexForms[c], p.Columns[c].hasWholeForm
}
