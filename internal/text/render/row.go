package render

import (
	"cmp"
	"encoding/binary"
	"strings"

	"github.com/collecth5/collect-h5/internal/text/textformat"
	"github.com/collecth5/collect-h5/parse"
)

// A column is all that is needed to print one field of each row.
type column struct {
	span *textformat.Span
	kind parse.Kind
	size int // of a value, in bytes

	shortcut shortcut // nil if its notation has none

	// A gap is steady if it is the same in every row. It is then printed before
	// its field is spelled, which saves a copy.
	steady    bool
	steadyGap []byte
	gapWord   uint64 // its first eight bytes
	spaced    bool   // a value without a minus has a space in its place

	firstLength int // of its field in the first row
	minuses     int // how many of its fields were negative
}

func (p *Printer) planColumns(format *textformat.Format, style Style) {
	p.columns = p.columns[:0]
	for i := range format.Spans {
		span := &format.Spans[i]
		gap := &span.Gap
		alike := column{span: span, kind: p.table.Kind, size: p.table.Kind.Size()}
		switch {
		case p.plain:
			alike.steady = true
			alike.steadyGap = []byte{cmp.Or(format.Separator, ' ')}
		case gap.Left == 0 && gap.Right == 0 && gap.Both == 0:
			alike.steady = true
			alike.steadyGap = p.appendGap(nil, gap, gap.Min, lastField{})
		}
		for range span.Count {
			p.columns = append(p.columns, alike)
		}
	}
	if p.plain {
		p.columns[0].steadyGap = nil
	}
	if p.table.Kind == parse.Records {
		for i, field := range p.table.Fields {
			p.columns[i].kind = field.Kind
			p.columns[i].size = field.Size
		}
	}
	for _, i := range style.spaced {
		if 0 <= i && i < len(p.columns) {
			p.columns[i].spaced = true
			p.columns[i].steady = false
		}
	}
	p.isSimple = true
	for i := range p.columns {
		c := &p.columns[i]
		c.shortcut = p.speller.shortcutFor(c)
		var gap [8]byte
		copy(gap[:], c.steadyGap)
		c.gapWord = binary.LittleEndian.Uint64(gap[:])
		p.isSimple = p.isSimple && c.isSimple()
	}
}

func (p *Printer) addRow(row []byte) {
	comment := p.addNotes()
	p.startLine()
	text := p.text
	var last lastField
	for i := range p.columns {
		c := &p.columns[i]
		value := row[:c.size]
		row = row[c.size:]
		text = appendRepeated(text, ' ', last.blanks)

		var field []byte
		var blanks int
		if c.steady {
			text = appendShort(text, c.steadyGap)
			start := len(text)
			text, blanks = p.speller.appendField(text, value, c)
			field = text[start:]
		} else {
			p.field, blanks = p.speller.appendField(p.field[:0], value, c)
			field = p.field
			width := c.gapWidth(last.length, field, blanks)
			text = p.appendGap(text, &c.span.Gap, width, last)
			text = append(text, field...)
		}

		c.minuses += count(startsWithMinus(field))
		if p.row == 0 {
			c.firstLength = len(field)
		}
		last = lastField{exists: true, length: len(field), firstLength: c.firstLength, blanks: blanks}
	}
	p.text = p.appendRowEnd(text, last, comment)
	p.row++
}

// lastField describes the field on the left of a gap.
type lastField struct {
	exists      bool
	length      int
	firstLength int // of the same column in the first row
	blanks      int // that Fortran's G prints in place of an exponent
}

func (p *Printer) appendRowEnd(text []byte, last lastField, comment string) []byte {
	switch {
	case p.plain:
		if comment != "" && comment[0] != ' ' && comment[0] != '\t' {
			text = append(text, ' ')
		}
	case comment != "":
		text = append(text, strings.TrimRight(p.format.End.Text, " \t")...)
	default:
		end := &p.format.End
		text = appendRepeated(text, ' ', last.blanks)
		if p.hasEndGap {
			text = p.appendGap(text, end, end.Width(last.length, 0), last)
		}
	}
	return append(text, comment...)
}

// gapWidth returns the width of the gap between a field of the length before, and
// this column's field with its blanks.
func (c *column) gapWidth(before int, field []byte, blanks int) int {
	gap := &c.span.Gap
	width := gap.Width(before, len(field)+blanks)
	if c.spaced && !startsWithMinus(field) {
		return max(width, gap.Min+1)
	}
	return width
}

// appendGap appends g, filled to width with spaces. These go before and after its
// separator as they did in the first row.
func (p *Printer) appendGap(text []byte, g *textformat.Gap, width int, last lastField) []byte {
	if g.Text == "" {
		return appendRepeated(text, ' ', width)
	}
	fromSeparator := strings.TrimLeft(g.Text, " ")
	separator := strings.TrimRight(fromSeparator, " ")
	spaces := max(width-len(separator), 0)
	left := len(g.Text) - len(fromSeparator)
	right := len(fromSeparator) - len(separator)
	switch {
	case p.padding == padRight || g.Left == 0 || !last.exists:
		// The spaces on the left are as in the first row.
	case g.Right == 0:
		left = spaces - right
	case left > 0 && p.padding == padLeft:
		left += last.firstLength - last.length
	case left > 0:
		fieldWidth := g.Left - g.Min
		left += max(fieldWidth-last.length, 0) - max(fieldWidth-last.firstLength, 0)
	}
	left = min(max(left, 0), spaces)
	text = appendRepeated(text, ' ', left)
	text = append(text, separator...)
	return appendRepeated(text, ' ', spaces-left)
}

func startsWithMinus(field []byte) bool { return len(field) > 0 && field[0] == '-' }

// appendRepeated appends c n times, and nothing if n is negative.
func appendRepeated(text []byte, c byte, n int) []byte {
	for range n {
		text = append(text, c)
	}
	return text
}

// appendShort is append for a byte or two, for which a call to copy them is too slow.
func appendShort(text, short []byte) []byte {
	for _, c := range short { //nolint:staticcheck // append would make that call
		text = append(text, c)
	}
	return text
}
