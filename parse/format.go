package parse

import "github.com/collecth5/collect-h5/internal/text/textformat"

// maxFormat bounds Table.Format, for tables of very many unlike columns.
const maxFormat = 16 << 10

// describeFormat returns Table.Format.
func (p *Parser) describeFormat(flags textformat.Flags, records bool) string {
	f := &p.format
	*f = textformat.Format{Flags: flags | p.in.encoding, Cells: f.Cells[:0]}
	switch p.lineEnd {
	case "\r\n":
		f.Flags |= textformat.CRLF
	case "\r":
		f.Flags |= textformat.CR
	}
	if p.in.end == "" {
		f.Flags |= textformat.Unterminated
	}
	if p.marks == tComma {
		f.Flags |= textformat.DecimalComma
	}
	if p.dialect.separator != blanks {
		f.Separator = p.dialect.separator
	}
	tooLong := false
	var before textformat.Value
	for c := 0; c <= len(p.columns) && !tooLong; c++ {
		gap, value := p.layout.gap(c, &p.texts), textformat.Value{}
		if c < len(p.columns) {
			value = p.describeColumn(c)
		}
		if before.Verb == textformat.FortranG || value.Verb == textformat.FortranG {
			gap = p.layout.paddedGap(c, gap, &before, &value)
		}
		if before = value; c < len(p.columns) {
			f.Add(gap, value)
		} else {
			f.End = gap
		}
		tooLong = len(f.Cells) > maxFormat && !records
	}
	if p.scratch = f.Append(p.scratch[:0]); len(p.scratch) > maxFormat && !records {
		var all traits
		for i := range p.columns {
			all |= p.columns[i].traits
		}
		value := notation(all)
		f.Cells, f.End = f.Cells[:0], p.layout.gap(len(p.columns), &p.texts)
		f.Add(p.layout.gap(0, &p.texts), value)
		if len(p.columns) > 1 {
			f.Cells = append(f.Cells, textformat.Cell{Count: len(p.columns) - 1, Gap: p.layout.gap(1, &p.texts), Value: value})
		}
		p.scratch = f.Append(p.scratch[:0])
	}
	return p.texts.intern(p.scratch)
}

func (p *Parser) describeColumn(i int) textformat.Value {
	c, edges := &p.columns[i], p.layout.edges
	if c.role == textual {
		return textformat.Value{Verb: textformat.String}
	}
	v := notation(c.traits)
	shortest := int(edges[2*i+1].least[0])
	if c.traits.has(tPadded) {
		v.Width = shortest
	}
	// Fortran's G leaves blanks after its short values, those without an exponent.
	fewest, most := c.traits.digits()
	next := edges[2*i+2].least
	if v.Verb == textformat.General && c.traits.has(tFixed) && c.traits.has(tUpperE|tNoLetter) && !c.traits.has(tNoMark) &&
		most-fewest <= 1 && most < manyDigits && (int(next[1])-shortest > int(next[0]) || c.words != [4]uint8{}) {
		v.Verb, v.Digits, v.Options = textformat.FortranG, most, v.Options&^textformat.KeepZeros
	}
	for which, index := range c.words {
		if index > 0 {
			v.Words[which] = textformat.Word{Text: p.words[index-1], Seen: true}
		}
	}
	return v
}

// notation returns the format that prints numbers with these traits.
func notation(t traits) (v textformat.Value) {
	set := func(option textformat.Options, when bool) {
		if when {
			v.Options |= option
		}
	}
	fraction, same := t.fraction()
	fewest, most := t.digits()
	switch {
	case t.has(tFixed) && !t.has(tMark|tExponent):
		v.Verb = textformat.Integer
	case same && !t.has(tExponent):
		v.Verb, v.Digits = textformat.Fixed, fraction
		set(textformat.KeepZeros, fraction == 0 && !t.has(tNoMark))
	case same && !t.has(tFixed) && most <= fraction+1 && most < manyDigits, same && !t.has(tFixed|tZeroPoint) && most == manyDigits:
		v.Verb, v.Digits = textformat.Exponent, fraction
		set(textformat.Scale0, most > 0 && most <= fraction && t.has(tZeroPoint|tBarePoint))
	default:
		v.Verb, v.Digits = textformat.General, most%manyDigits
		keepsZeros := fewest == most && most > 0 && !t.has(tNoMark)
		set(textformat.KeepZeros, keepsZeros)
		if !keepsZeros && v.Digits > 0 && !t.has(tExponent) {
			v.Digits = max(v.Digits, 6) // prints the same, and is what siblings will have
		}
	}
	switch {
	case t.has(tUpperD):
		v.Letter = 'D'
	case t.has(tLowerD):
		v.Letter = 'd'
	case t.has(tUpperE | tNoLetter):
		v.Letter = 'E'
	}
	if t.has(tExp1) {
		v.ExpDigits = 1
	} else if t.has(tExp3) && !t.has(tExp2|tNoLetter) {
		v.ExpDigits = 3
	}
	set(textformat.Plus, t.has(tPositive) && !t.has(tUnsigned))
	set(textformat.NoZero, t.has(tBarePoint) && !t.has(tZeroPoint))
	set(textformat.NoZeroMinus, t.has(tBarePoint) && t.has(tZeroPoint))
	set(textformat.NoLetter, t.has(tNoLetter))
	set(textformat.NoExpPlus, t.has(tBareExp))
	return v
}
