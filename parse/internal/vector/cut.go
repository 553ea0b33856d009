package vector

import (
	"bytes"

	"github.com/collecth5/collect-h5/parse/internal/split"
)

// A comment ends a row of a block.
type comment struct{ row, start, end int }

// cutRows makes the patterns and the segments of size bytes. It returns how many
// rows those would be, if they are rows.
func (r *Reader) cutRows(size int) (rows int) {
	b := &r.block
	b.patterns = sized(b.patterns, size+maxSegment)
	b.bounds = sized(b.bounds, 1+size/2+spareBounds)
	fields := r.kernels.makePatterns(b, size, &r.plan.classes)
	b.comments = b.comments[:0]
	if r.plan.cutsByHand {
		return r.cutByHand(b.text[:size], b.bounds[1:1+fields])
	}

	// Each segment ends with its field, but the last of a row goes on to the end of the line.
	b.starts, b.ends = b.bounds, b.bounds[1:]
	text, bounds, parts := b.text[:size], b.bounds[:1+fields], len(r.plan.parts)
	final := r.plan.grammar.lineEnd[len(r.plan.grammar.lineEnd)-1]
	bounds[0] = 0
	for last := parts; last < len(bounds); last += parts {
		end, found := lineEndFrom(text, int(bounds[last]), final)
		if !found || last+1 < len(bounds) && int(bounds[last+1]) < end {
			break
		}
		bounds[last] = uint16(end)
		rows++
	}
	return rows
}

// lineEndFrom returns the index after the next final byte of a line from text[i] on, if one segment can reach it.
func lineEndFrom(text []byte, i int, final byte) (end int, found bool) {
	for limit := min(i+maxSegment, len(text)); i < limit; i++ {
		if text[i] == final {
			return i + 1, true
		}
	}
	return 0, false
}

// cutByHand cuts text line by line. Where a line has other fieldEnds than a row
// should, it looks for a comment, and then for the separators.
func (r *Reader) cutByHand(text []byte, fieldEnds []uint16) (rows int) {
	b, plan := &r.block, &r.plan
	lineEnd := plan.grammar.lineEnd
	b.cuts[0], b.cuts[1] = b.cuts[0][:0], b.cuts[1][:0]
	start := 0
	for ; ; rows++ {
		size := bytes.IndexByte(text[start:], lineEnd[len(lineEnd)-1]) + 1
		end := start + size
		count := 0
		for count < len(fieldEnds) && int(fieldEnds[count]) < end {
			count++
		}
		if size == 0 || !r.cutLine(start, end, fieldEnds[:count], rows) {
			break
		}
		start = end
		fieldEnds = fieldEnds[count:]
	}
	// The first start after the rows tells their size, and the kernels reach a little further.
	var spare [groupSize]uint16
	b.cuts[0] = append(b.cuts[0][:rows*len(plan.parts)], uint16(start))
	b.cuts[1] = append(b.cuts[1], spare[:]...)
	b.starts, b.ends = b.cuts[0], b.cuts[1]
	return rows
}

// cutLine adds the segments of the line between start and end, and reports whether it could.
func (r *Reader) cutLine(start, end int, fieldEnds []uint16, row int) bool {
	b, plan := &r.block, &r.plan
	if len(fieldEnds) > plan.fieldEnds {
		last := int(fieldEnds[plan.fieldEnds-1])
		if text, ok := r.commentIn(b.text[last:end]); ok {
			b.comments = append(b.comments, comment{row, last, last + len(text)})
			fieldEnds = fieldEnds[:plan.fieldEnds]
			end = last
		}
	}
	if len(fieldEnds) != plan.fieldEnds {
		return r.cutAtSeparators(start, end)
	}
	for _, part := range plan.parts[:len(plan.parts)-1] {
		next := int(fieldEnds[part.fieldEnds-1])
		b.addSegment(start, next)
		start = next
		fieldEnds = fieldEnds[part.fieldEnds:]
	}
	b.addSegment(start, end)
	return true
}

func (b *block) addSegment(start, end int) {
	b.cuts[0] = append(b.cuts[0], uint16(start))
	b.cuts[1] = append(b.cuts[1], uint16(end))
}

// commentIn returns the rest of a line without its end, if that is blanks and then a comment.
func (r *Reader) commentIn(rest []byte) (text []byte, ok bool) {
	g := &r.plan.grammar
	text, ok = bytes.CutSuffix(rest, []byte(g.lineEnd))
	blanks := 0
	for blanks < len(text) && (text[blanks] == ' ' || text[blanks] == '\t' && g.separator != '\t') {
		blanks++
	}
	isOneLine := bytes.IndexByte(text, '\r') < 0 && bytes.IndexByte(text, '\n') < 0
	return text, ok && isOneLine && blanks > 0 && r.Split.StartsComment(text[blanks:])
}

// cutAtSeparators is cutLine for a line that may have empty fields, or blanks inside a text.
func (r *Reader) cutAtSeparators(start, end int) bool {
	b, plan := &r.block, &r.plan
	separator := plan.grammar.separator
	if separator == split.Blanks || plan.hasComplex {
		return false
	}
	hasValue := false // a row without one gets a warning
	from := start     // the index after the last separator
	for k, part := range plan.parts {
		isLast := k == len(plan.parts)-1
		size := end - from
		if !isLast {
			size = bytes.IndexByte(b.text[from:end], separator)
		}
		if size < 0 || k == 0 && size == 0 { // No segment is empty.
			return false
		}
		fieldEnd := from + size
		for fieldEnd > from && plan.classes.isGap(b.text[fieldEnd-1]) {
			fieldEnd--
		}
		hasValue = hasValue || fieldEnd > from && part.content != texts
		if fieldEnd == from || isLast { // The blanks of an empty field belong to the gap before it.
			fieldEnd = from + size
		}
		b.addSegment(start, fieldEnd)
		start = fieldEnd
		from += size + 1
	}
	return hasValue
}
