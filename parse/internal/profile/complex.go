package profile

import (
	"github.com/collecth5/collect-h5/parse/internal/split"
)

// addComplex records field i, which is a complex number in a column of numbers.
// The column's traits are those of both parts, and its form that of the first
// number which has both.
func (p *Profile) addComplex(s *split.Splitter, i int) {
	p.Disprove()
	c := &p.Columns[i]
	if c.hasWholeForm {
		return
	}
	p.scratch, c.hasWholeForm = split.AppendComplexForm(p.scratch[:0], s.Text(&s.Fields[i]), p.Dialect.Marks)
	if p.complexForms == nil {
		p.complexForms = map[int]string{}
	}
	p.complexForms[i] = p.texts.String(p.scratch)
}

// IsComplex reports whether column c has a complex number.
func (p *Profile) IsComplex(c int) bool { return p.complexForms[c] != "" }

// ComplexColumns returns how many columns have one.
func (p *Profile) ComplexColumns() int { return len(p.complexForms) }
