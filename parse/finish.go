package parse

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/collecth5/collect-h5/internal/text/textformat"
)

// describe fills in t, but for Data, after a first pass.
func (p *Parser) describe(t *Table) error {
	p.findNames()
	*t = Table{Rows: p.rows, Cols: len(p.columns), Header: p.texts.intern(p.header), Columns: orNil(p.names)}
	p.chooseType(t)
	if err := p.checkRecords(t); err != nil {
		return err
	}

	var flags textformat.Flags
	inside := len(p.notes)
	for inside > 0 && p.notes[inside-1].Row == p.rows {
		inside--
	}
	p.scratch = p.scratch[:0]
	for i, note := range p.notes[inside:] {
		if i > 0 {
			p.scratch = append(p.scratch, '\n')
		}
		p.scratch = append(p.scratch, note.Text...)
	}
	t.Footer, t.Notes = p.texts.intern(p.scratch), orNil(p.notes[:inside])
	if t.Header == "" && p.headerLines > 0 {
		flags |= textformat.EmptyHeader
	}
	if t.Footer == "" && inside < len(p.notes) {
		flags |= textformat.EmptyFooter
	}
	t.Format = p.describeFormat(flags, t.Kind == Records)

	p.doubtTop()
	if p.marks == tComma && !p.sureComma && p.Decimal == 0 {
		p.warn(warnGrouped, p.firstLine, nil)
	}
	if p.in.end == "" {
		p.warn(warnUnterminated, p.in.line, nil)
	}
	slices.SortStableFunc(p.warnings, func(a, b Warning) int { return cmp.Compare(a.Line, b.Line) })
	t.Warnings = orNil(p.warnings)
	return nil
}

func orNil[T any](s []T) []T {
	if len(s) == 0 {
		return nil
	}
	return s[:len(s):len(s)]
}

// allTraits returns the union over the columns of numbers.
func (p *Parser) allTraits() (all traits, text bool) {
	for i := range p.columns {
		if c := &p.columns[i]; c.role == textual {
			text = true
		} else {
			all |= c.traits
		}
	}
	return all, text
}

// chooseType picks the type that changes no value: one for the whole table if
// there is one, or else one per column.
func (p *Parser) chooseType(t *Table) {
	all, text := p.allTraits()
	t.Integral = !text && !all.has(tFloat)
	if !text && p.Float && all.fit(Float64) {
		return
	}
	if t.Kind = firstFit(all); !text && t.Kind != Records {
		return
	}
	if p.taken == nil {
		p.taken = map[string]bool{}
	}
	clear(p.taken)
	p.fields = p.fields[:0]
	for i := range p.columns {
		c := &p.columns[i]
		f := Field{p.fieldName(i, p.taken), firstFit(c.traits), 8}
		if c.role == textual {
			f.Kind, f.Size = Text, int(max(c.size, 1))
		}
		p.fields = append(p.fields, f)
	}
	t.Kind, t.Fields = Records, orNil(p.fields)
}

func firstFit(t traits) Kind {
	for _, kind := range [...]Kind{Int64, Uint64, Float64} {
		if t.fit(kind) {
			return kind
		}
	}
	return Records
}

// checkRecords refuses prose that happens to hold a number, and records that
// one long text would blow up.
func (p *Parser) checkRecords(t *Table) error {
	words := 0
	for _, f := range t.Fields {
		if f.Kind == Text {
			words++
		}
	}
	if words == 0 {
		return nil
	}
	numbers, named, separated := t.Cols-words, len(t.Columns) > 0, p.dialect.separator != blanks
	sure := t.Rows > 2 || p.SkipRows > 0 || p.Delimiter != "" || len(p.Widths) > 0 ||
		(t.Rows == 2 || named) && (separated || numbers > words) ||
		t.Rows == 2 && numbers == words && (named || t.Fields[0].Kind != Text)
	if !sure {
		return &Error{p.firstLine, fmt.Sprintf(
			"%s is not a row of numbers, and too little like it follows to make a table with a text column; if it is one, name its separator with --delimiter",
			quote(p.layout.first))}
	}
	if words > numbers && !named && !separated {
		p.warn(warnProse, p.firstLine, nil)
	}
	if int64(t.Rows)*int64(t.RowSize()) > maxKept+maxGrowth*p.in.size() {
		return &Error{p.firstLine, fmt.Sprintf("padded to its longest text, the table would be more than %d times as large as the file", maxGrowth)}
	}
	return nil
}

// An interner makes strings, and returns the same one for text that it has
// seen lately: sibling files share most of what is not numbers.
type interner struct {
	strings map[string]string
	size    int
}

func (n *interner) intern(text []byte) string {
	const capacity = 1 << 20
	if s, ok := n.strings[string(text)]; ok || len(text) == 0 {
		return s
	}
	s := string(text)
	if len(s) > capacity/4 {
		return s
	}
	if n.size += len(s) + 64; n.strings == nil || n.size > capacity {
		n.strings, n.size = map[string]string{}, len(s)
	}
	n.strings[s] = s
	return s
}
