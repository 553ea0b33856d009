package parse

import (
	"slices"

	"github.com/collecth5/collect-h5/internal/flagname"
	"github.com/collecth5/collect-h5/internal/text/textformat"
	"github.com/collecth5/collect-h5/parse/internal/lines"
	"github.com/collecth5/collect-h5/parse/internal/literal"
	"github.com/collecth5/collect-h5/parse/internal/message"
	"github.com/collecth5/collect-h5/parse/internal/names"
	"github.com/collecth5/collect-h5/parse/internal/profile"
	"github.com/collecth5/collect-h5/parse/internal/split"
)

// maxGrowth is how many times as large as their text records may be.
const maxGrowth = 32

// A describer turns what a first pass has gathered into a Table.
type describer struct {
	namer         names.FieldNamer
	fields        []Field
	warnings      []Warning
	footerWarning Warning  // the one of them that only says that there is a footer
	crashWarning  Warning  // the one that says that it holds a crash message
	shared        []string // the names of the last block
}

// describe fills in t, but for Data.
func (d *describer) describe(t *Table, p *pass, o *Options) error {
	*t = Table{Rows: p.profile.Rows, Cols: len(p.profile.Columns)}
	t.Columns = orNil(p.names.Find(p.kept.header, names.Table{
		Cols:      t.Cols,
		Separator: p.profile.Dialect.Separator,
		RowNames:  p.profile.Layout.FirstQuoted || p.profile.Roles[0] == split.Textual,
	}))
	if t.Columns == nil && p.sharesNames && len(d.shared) == t.Cols {
		t.Columns = d.shared
	} else if p.isOutlined {
		d.shared = slices.Clone(t.Columns)
	}
	d.chooseType(t, &p.profile, o.Float)
	if err := checkRecords(t, p, o); err != nil {
		return err
	}

	flags := p.kept.describe(t) | p.in.Encoding
	if p.in.End == "" {
		flags |= textformat.Unterminated
	}
	format, proof := p.profile.Format(flags, t.Kind.storage())
	t.Format = format
	t.Reprints = proof.Canonical
	t.Style = proof.Style

	doubts := doubter{options: o, split: &p.split, profile: &p.profile, names: &p.names, kept: &p.kept, warnings: &p.warnings}
	doubts.isOutlined = p.isOutlined
	doubts.doubtTop(t, p.firstLine)
	if p.endsText {
		doubts.doubtFooter(t.Footer, p.in.Line)
	}
	if p.headerIsLatin1 {
		doubts.doubtEncoding(t.Columns, p.firstLine-1)
	}
	if p.profile.ZerosMayMatter() {
		p.warnings.Add(message.LeadingZeros, p.firstLine, nil)
	}
	if p.hint.Striking && doubts.startsWithIntegerIn(p.hint.Column()) {
		p.warnings.Add(message.HeadingAsRow, p.firstLine, p.profile.Layout.First)
	}
	if p.in.End == "" {
		p.warnings.Add(message.Unterminated, p.in.Line, nil)
	}
	p.warnings.CountHeader(p.firstLine)
	d.warnings = d.warnings[:0]
	d.footerWarning = Warning{}
	d.crashWarning = Warning{}
	for _, w := range p.warnings.Sorted() {
		d.warnings = append(d.warnings, Warning{w.Line, w.Reason})
		switch w.Doubt {
		case message.Footer:
			d.footerWarning = Warning{w.Line, w.Reason}
		case message.CrashFooter:
			d.crashWarning = Warning{w.Line, w.Reason}
		}
	}
	t.Warnings = orNil(d.warnings)
	return nil
}

// orNil returns nil for an empty s, and otherwise s without room to append to.
func orNil[T any](s []T) []T {
	if len(s) == 0 {
		return nil
	}
	return s[:len(s):len(s)]
}

// chooseType picks the type that changes no value: one for the whole table if
// there is one, or else one per column.
func (d *describer) chooseType(t *Table, p *profile.Profile, preferFloat bool) {
	all, hasText := p.AllTraits()
	t.Integral = !hasText && !all.Has(literal.Float)
	switch {
	case p.ComplexColumns() == t.Cols:
		t.Kind = Complex128
	case hasText, p.ComplexColumns() > 0:
		t.Kind = Records
	case preferFloat && all.FitFloat64():
		t.Kind = Float64
	default:
		t.Kind = firstFit(all)
	}
	if t.Kind != Records {
		return
	}
	d.namer.Reset()
	d.fields = d.fields[:0]
	for i, c := range p.Columns {
		f := Field{Name: d.namer.Name(i, t.Columns), Kind: firstFit(c.Traits), Size: 8}
		if p.Roles[i] == split.Textual {
			f.Kind = Text
			f.Size = int(max(c.TextSize, 1))
		} else if p.IsComplex(i) {
			f.Kind = Complex128
			f.Size = f.Kind.Size()
		}
		d.fields = append(d.fields, f)
	}
	t.Fields = orNil(d.fields)
}

// firstFit returns the type for numbers with these traits, or Records if none holds them all.
func firstFit(t literal.Traits) Kind {
	for _, kind := range [...]Kind{Int64, Uint64, Float64} {
		if kind.holds(t) {
			return kind
		}
	}
	return Records
}

// checkRecords refuses prose that happens to hold a number, and records that
// one long text would blow up.
func checkRecords(t *Table, p *pass, o *Options) error {
	words := 0
	for _, f := range t.Fields {
		if f.Kind == Text {
			words++
		}
	}
	if words == 0 {
		return nil
	}
	numbers := t.Cols - words
	named := len(t.Columns) > 0
	separated := p.profile.Dialect.Separator != split.Blanks
	switch {
	case t.Rows > 2, p.isOutlined:
	case o.SkipRows > 0 || o.Delimiter != "" || len(o.Widths) > 0 || len(o.TextColumns) > 0: // the user has looked at it
	case (t.Rows == 2 || named) && (separated || numbers > words):
	case t.Rows == 2 && numbers == words && (named || t.Fields[0].Kind != Text):
	default:
		return message.Refusef(p.firstLine,
			"%s is not a row of numbers, and too little like it follows to make a table with a text column",
			message.Quote(p.profile.Layout.First)).With(message.NewRemedy("if it is one, use %s", flagname.Delimiter, separatorName(p.profile.Dialect.Separator)))
	}
	if words > numbers && !named && !separated {
		p.warnings.Add(message.Prose, p.firstLine, nil)
	}
	if int64(t.Rows)*int64(t.RowSize()) > lines.MaxKept+maxGrowth*p.in.Size() {
		return message.Refusef(p.firstLine, "padded to its longest text, the table would be more than %d times as large as the file", maxGrowth)
	}
	return nil
}

// separatorName returns what Options.Delimiter calls a separator.
func separatorName(separator byte) string {
	switch separator {
	case split.Blanks:
		return "space"
	case '\t':
		return "tab"
	}
	return string(rune(separator))
}
