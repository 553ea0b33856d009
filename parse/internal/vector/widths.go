package vector

import "bytes"

// fieldBreak is put between fields of fixed widths, which may touch. No row that is taken has one of its own.
const fieldBreak = 0x01

// separateFields is like block.setText for rows of fixed widths. The block's text is a copy with a fieldBreak between the fields.
func (r *Reader) separateFields(size int) int {
	b, g := &r.block, &r.plan.grammar
	rest := r.In.Buffer()[r.In.Offset:]
	b.padded = sized(b.padded, bytesBefore)
	for len(b.padded) < bytesBefore+size {
		end := bytes.IndexByte(rest[:min(len(rest), maxBlockSize)], g.lineEnd[len(g.lineEnd)-1]) + 1
		longer, ok := appendSeparated(b.padded, rest[:end], r.Split.Options.Widths, len(r.Profile.Columns))
		if !ok || len(longer) > bytesBefore+maxBlockSize {
			break
		}
		b.padded = longer
		rest = rest[end:]
	}
	size = len(b.padded) - bytesBefore
	rounded := roundUp(size, roundSize)
	b.padded = append(b.padded, make([]byte, rounded-size+bytesAfter)...)
	b.framed = b.padded
	b.text = b.framed[bytesBefore:]
	return rounded
}

// appendSeparated appends a line and its end, and reports whether it reaches into
// the last of cols fields, and no further. The last of the widths is repeated.
func appendSeparated(text, line []byte, widths []int, cols int) (_ []byte, ok bool) {
	for c := range cols - 1 {
		width := widths[min(c, len(widths)-1)]
		if len(line) <= width {
			return text, false
		}
		text = append(text, line[:width]...)
		text = append(text, fieldBreak)
		line = line[width:]
	}
	size := len(line)
	for size > 0 && line[size-1] <= ' ' {
		size--
	}
	return append(text, line...), size > 0 && size <= widths[min(cols, len(widths))-1]
}
