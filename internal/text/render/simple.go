package render

import (
	"encoding/binary"
	"slices"
)

// Most tables have only numbers with a shortcut, and short gaps that are steady or
// align their field to the right. Their rows take a loop of their own, and
// Printer.addRow is its plain twin.

// mostPadding is the widest field, with its gap, that this loop aligns.
const mostPadding = 32

// isSimple reports whether c can be printed in that loop.
func (c *column) isSimple() bool {
	gap := &c.span.Gap
	alignsRight := gap.Text == "" && gap.Left == 0 && gap.Both == 0 && max(gap.Min, gap.Right) <= mostPadding
	return c.shortcut != nil && !c.spaced && (c.steady && len(c.steadyGap) <= wordDigits || !c.steady && alignsRight)
}

// addSimpleRow is addRow for a later row without a note. It reports false, and
// adds nothing, if a shortcut declines.
func (p *Printer) addSimpleRow(row []byte) bool {
	before := len(p.text)
	p.startLine()
	end := len(p.text)
	text := slices.Grow(p.text, len(p.columns)*(mostPadding+len(room{})))
	text = text[:cap(text)]
	for i := range p.columns {
		c := &p.columns[i]
		value := binary.LittleEndian.Uint64(row[8*i:])
		var length int
		if c.steady {
			binary.LittleEndian.PutUint64(text[end:], c.gapWord)
			end += len(c.steadyGap)
			length = c.shortcut((*room)(text[end:]), value, &c.span.Value)
		} else {
			length = c.shortcut(&p.room, value, &c.span.Value)
			*(*[mostPadding]byte)(text[end:]) = allSpaces
			end += max(c.span.Gap.Min, c.span.Gap.Right-length)
			*(*room)(text[end:]) = p.room
		}
		if length == 0 {
			p.text = text[:before]
			return false
		}
		end += length
		c.minuses += int(value >> 63)
	}
	p.text = text[:end]
	p.row++
	return true
}

var allSpaces = [mostPadding]byte(appendRepeated(nil, ' ', mostPadding))
