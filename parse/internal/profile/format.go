package profile

import (
	"cmp"
	"math"

	"github.com/collecth5/collect-h5/internal/text/textformat"
	"github.com/collecth5/collect-h5/parse/internal/literal"
	"github.com/collecth5/collect-h5/parse/internal/split"
)

// MaxFormat bounds the format line, for tables of very many unlike columns.
const MaxFormat = 16 << 10

// maxWidth bounds the length to which a format pads numbers with zeros.
const maxWidth = 1<<16 - 1

// A Storage says how a table's numbers are stored.
type Storage uint8

// The storages.
const (
	AsFloats Storage = iota
	AsIntegers
	AsRecords // integers in the columns that hold nothing else
)

// Format returns the line that says how the table was printed, and what is known
// about printing the text back from it. flags are those that the
// rows cannot tell. The line for records may exceed MaxFormat, since their
// columns cannot share one notation.
func (p *Profile) Format(flags textformat.Flags, storage Storage) (line string, proof Proof) {
	f := &p.format
	*f = textformat.Format{Flags: flags | p.flags(), Spans: f.Spans[:0]}
	if p.Dialect.Separator != split.Blanks {
		f.Separator = p.Dialect.Separator
	}
	limit := MaxFormat
	if storage == AsRecords {
		limit = math.MaxInt
	}
	p.describeEachColumn(f, limit)
	p.scratch = f.Append(p.scratch[:0])
	if len(p.scratch) <= limit {
		return p.texts.String(p.scratch), p.prove(f, storage)
	}
	p.describeAllAlike(f)
	p.scratch = f.Append(p.scratch[:0])
	return p.texts.String(p.scratch), Proof{}
}

func (p *Profile) flags() (flags textformat.Flags) {
	switch cmp.Or(p.firstEnd, p.In.FirstEnd) {
	case "\r\n":
		flags |= textformat.CRLF
	case "\r":
		flags |= textformat.CR
	}
	if p.Marks == literal.Comma {
		flags |= textformat.DecimalComma
	}
	return flags
}

// describeEachColumn adds the columns to f. It gives up after more than limit spans.
func (p *Profile) describeEachColumn(f *textformat.Format, limit int) {
	var before textformat.Value
	for c := range p.Columns {
		value := p.describeColumn(c)
		f.Add(p.gap(c, &before, &value), value)
		if len(f.Spans) > limit {
			return
		}
		before = value
	}
	f.End = p.gap(len(p.Columns), &before, &textformat.Value{})
}

// gap returns the gap before column c, which lies between fields of these notations.
func (p *Profile) gap(c int, before, after *textformat.Value) textformat.Gap {
	gap := p.Layout.gap(c, &p.texts)
	if before.Verb == textformat.FortranG || after.Verb == textformat.FortranG {
		return p.Layout.paddedGap(c, gap, before, after)
	}
	return gap
}

// describeAllAlike gives all columns one notation that keeps their digits.
func (p *Profile) describeAllAlike(f *textformat.Format) {
	cols := len(p.Columns)
	all, _ := p.AllTraits()
	value := notation(all)
	value.Complex = p.complexForms[0]
	f.Spans = f.Spans[:0]
	f.Add(p.Layout.gap(0, &p.texts), value)
	if cols > 1 {
		f.Spans = append(f.Spans, textformat.Span{Count: cols - 1, Gap: p.Layout.gap(1, &p.texts), Value: value})
	}
	f.End = p.Layout.gap(cols, &p.texts)
}

func (p *Profile) describeColumn(c int) textformat.Value {
	if p.Roles[c] == split.Textual {
		return textformat.Value{Verb: textformat.String}
	}
	traits := p.Columns[c].Traits
	v := notation(traits)
	v.Complex = p.complexForms[c]
	if traits.Has(literal.Padded) && v.Complex == "" {
		v.Width = min(p.Layout.Spacings[c].least(FieldSize), maxWidth)
	}
	if v.Verb == textformat.General && p.isFortranG(c) {
		v.Verb = textformat.FortranG
		_, v.Digits = traits.Digits()
		v.Options &^= textformat.KeepZeros
	}
	for which := range v.Words {
		v.Words[which].Text, v.Words[which].Seen = p.Word(c, which)
	}
	return v
}

// isFortranG reports whether column c has Fortran's G, which prints a fixed
// count of digits and leaves blanks after the values that have no exponent.
func (p *Profile) isFortranG(c int) bool {
	t := p.Columns[c].Traits
	fewest, most := t.Digits()
	if !t.Has(literal.Fixed) || !t.Has(literal.UpperE|literal.NoLetter) || t.Has(literal.NoMark) ||
		most-fewest > 1 || most == literal.ManyDigits {
		return false
	}
	shortest := p.Layout.Spacings[c].least(FieldSize)
	next := &p.Layout.Spacings[c+1]
	padsShortValues := next.least(WithBefore)-shortest > next.least(GapSize)
	return padsShortValues || p.IsComplex(c) || p.Columns[c].hasWords() // a word may be the shortest field, and hide that
}

// notation returns the format that prints numbers with these traits.
func notation(t literal.Traits) (v textformat.Value) {
	set := func(option textformat.Options, when bool) {
		if when {
			v.Options |= option
		}
	}
	fraction, same := t.Fraction()
	fewest, most := t.Digits()
	switch {
	case t.Has(literal.Fixed) && !t.Has(literal.AnyMark|literal.AnyExponent):
		v.Verb = textformat.Integer
	case same && !t.Has(literal.AnyExponent):
		v.Verb = textformat.Fixed
		v.Digits = fraction
		set(textformat.KeepZeros, fraction == 0 && !t.Has(literal.NoMark))
	case same && !t.Has(literal.Fixed) && most <= fraction+1 && most < literal.ManyDigits,
		same && !t.Has(literal.Fixed|literal.ZeroPoint) && most == literal.ManyDigits:
		v.Verb = textformat.Exponent
		v.Digits = fraction
		set(textformat.Scale0, most > 0 && most <= fraction && t.Has(literal.ZeroPoint|literal.BarePoint))
	default:
		v.Verb = textformat.General
		if most < literal.ManyDigits {
			v.Digits = most
		}
		keepsZeros := fewest == most && most > 0 && !t.Has(literal.NoMark)
		set(textformat.KeepZeros, keepsZeros)
		if !keepsZeros && v.Digits > 0 && !t.Has(literal.AnyExponent) {
			v.Digits = max(v.Digits, 6) // prints the same, and is what siblings will have
		}
	}
	switch {
	case t.Has(literal.UpperD):
		v.Letter = 'D'
	case t.Has(literal.LowerD):
		v.Letter = 'd'
	case t.Has(literal.UpperE | literal.NoLetter):
		v.Letter = 'E'
	}
	if t.Has(literal.Exp1) {
		v.ExpDigits = 1
	} else if t.Has(literal.Exp3) && !t.Has(literal.Exp2|literal.NoLetter) {
		v.ExpDigits = 3
	}
	set(textformat.Plus, t.Has(literal.Positive) && !t.Has(literal.Unsigned))
	set(textformat.NoZero, t.Has(literal.BarePoint) && !t.Has(literal.ZeroPoint))
	set(textformat.NoZeroMinus, t.Has(literal.BarePoint) && t.Has(literal.ZeroPoint))
	set(textformat.NoLetter, t.Has(literal.NoLetter))
	set(textformat.NoExpPlus, t.Has(literal.BareExp))
	return v
}
