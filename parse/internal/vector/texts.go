package vector

import (
	"bytes"
	"encoding/binary"

	"github.com/collecth5/collect-h5/parse/internal/literal"
)

// textStandIn is what a pattern has for each byte of a text. It cannot be a separator.
const textStandIn = 0x7f

// checkFields looks at those fields of so many rows whose pattern does not tell
// enough. It returns the count of rows above the first that needs the plain path.
func (r *Reader) checkFields(rows int) int {
	b, plan := &r.block, &r.plan
	for _, k := range plan.checked {
		part := &plan.parts[k]
		for row := range rows {
			start, end := b.fieldIn(row*len(plan.parts)+k, &plan.classes)
			if part.content == texts && r.isPlainText(start, end, part.column) {
				fill(b.patterns[start:], end-start, textStandIn)
			} else if part.content == texts || !surelyFitsInt64(b.text[start:end]) {
				rows = row
				break
			}
		}
	}
	return rows
}

// A shortText is one of less than eight bytes that was found to be plain.
type shortText struct {
	word   literal.Word // its bytes, and then a 1
	column int
}

// isPlainText reports whether the text between start and end is. Most columns have a few
// short words over and over, so the plan remembers those.
func (r *Reader) isPlainText(start, end, column int) bool {
	text := r.block.text
	if end-start >= 8 {
		return r.Split.IsPlainText(text[start:end], column, r.Profile.Dialect)
	}
	after := literal.Word(1) << (8 * uint(end-start) & 63)
	short := shortText{literal.WordAt(text, start)&(after-1) | after, column}
	known := &r.plan.plainTexts[mix(short.word, literal.Word(column))%literal.Word(len(r.plan.plainTexts))]
	if *known != short && r.Split.IsPlainText(text[start:end], column, r.Profile.Dialect) {
		*known = short
	}
	return *known == short
}

// fieldIn returns where segment i starts and ends without its gaps.
func (b *block) fieldIn(i int, classes *byteClasses) (start, end int) {
	text := b.text
	start, end = int(b.starts[i]), int(b.ends[i])
	for start < end && classes.isGap(text[start]) {
		start++
	}
	for start < end && classes.isGap(text[end-1]) {
		end--
	}
	return start, end
}

// fill sets the first count bytes of room to c. It needs room for eight more.
func fill(room []byte, count int, c byte) {
	filled := literal.Word(c) * literal.EveryByte
	for ; count >= 8; count -= 8 {
		binary.LittleEndian.PutUint64(room, uint64(filled))
		room = room[8:]
	}
	kept := ^literal.Word(0) << (8 * uint(count))
	binary.LittleEndian.PutUint64(room, uint64(literal.WordAt(room, 0)&kept|filled&^kept))
}

// surelyFitsInt64 reports whether field, if it is an integer, is below 9×10¹⁸ in size.
func surelyFitsInt64(field []byte) bool {
	const mostDigits = 19
	digits := bytes.TrimPrefix(field, []byte("-"))
	return len(digits) < mostDigits || len(digits) == mostDigits && digits[0] != '9'
}

// storeTexts gives the texts of so many rows to the sink, and their size to the profile.
func (r *Reader) storeTexts(rows int) {
	b, plan := &r.block, &r.plan
	for _, k := range plan.checked {
		if plan.parts[k].content != texts {
			continue
		}
		column := &r.Profile.Columns[plan.parts[k].column]
		for i := k; i < rows*len(plan.parts); i += len(plan.parts) {
			text := b.field(i, r.catalog.shapeAt(b.shapes[i]))
			column.TextSize = max(column.TextSize, int32(len(text)))
			r.Sink.SetText(i, text)
		}
	}
}
