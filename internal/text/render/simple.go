package render

import (
	"encoding/binary"
	"slices"
)

// Most tables have only numbers with a shortcut, and short gaps that are steady or
// hold nothing but spaces. Their rows take a loop of their own, and
// Printer.addRow is its plain twin.

// mostPadding is more than any gap in that loop has.
const mostPadding = 48

// isSimple reports whether c can be printed in that loop.
func (c *column) isSimple() bool {
	gap := &c.span.Gap
	if c.steady {
		return c.shortcut != nil && len(c.steadyGap) <= wordDigits
	}
	return c.shortcut != nil && gap.Text == "" && gap.Width(0, 0) < mostPadding
}

// addSimpleRow is addRow for a later row without a note. It reports false, and
// adds nothing, if a shortcut declines.
func (p *Printer) addSimpleRow(row []byte) bool {
	before := len(p.text)
	p.startLine()
	end := len(p.text)
	text := slices.Grow(p.text, len(p.columns)*(mostPadding+len(room{})))
	text = text[:cap(text)]
	length := 0
	for i := range p.columns {
		c := &p.columns[i]
		value := binary.LittleEndian.Uint64(row[8*i:])
		if c.steady {
			binary.LittleEndian.PutUint64(text[end:], c.gapWord)
			end += len(c.steadyGap)
			length = c.shortcut((*room)(text[end:]), value, &c.span.Value)
		} else {
			lengthBefore, gap := length, &c.span.Gap
			length = c.shortcut(&p.room, value, &c.span.Value)
			*(*[mostPadding]byte)(text[end:]) = allSpaces
			end += max(gap.Width(lengthBefore, length), gap.Min+count(c.spaced)&^int(value>>63))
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
	if p.hasEndGap {
		p.text = p.appendRowEnd(p.text, lastField{exists: true, length: length, firstLength: p.columns[len(p.columns)-1].firstLength}, "")
	}
	p.row++
	return true
}

var allSpaces = [mostPadding]byte(appendRepeated(nil, ' ', mostPadding))
