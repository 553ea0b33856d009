package vector

import (
	"github.com/collecth5/collect-h5/parse/internal/literal"
	"github.com/collecth5/collect-h5/parse/internal/profile"
)

// A block is some rows on their way through the kernels.
type block struct {
	framed   []byte   // the text, with bytesBefore and bytesAfter
	text     []byte   // from the first row on
	patterns []byte   // of that text
	bounds   []uint16 // after a first entry, where the kernel has found fields to end

	starts, ends []uint16    // of each segment; they lie in bounds or in cuts
	cuts         [2][]uint16 // the starts and ends that were found by hand
	comments     []comment
	shapes       []uint32 // of each segment, as offsets in the catalog

	scrutiny []float64 // for each segment, the factor of its filled tolerance; empty if out of date
	doubts   []uint32  // for each group of segments, a bit for each that convertLong doubts
	padded   []byte    // a copy of the text, where the kernels would reach outside it
}

// readBlock converts the rows at the start of the unread text into the sink's
// room. It returns their count, and whether only the block's end stopped it.
func (r *Reader) readBlock() (rows int, more bool) {
	size := r.pace.blockSize(len(r.Profile.Layout.First))
	if r.plan.grammar.separator == fieldBreak {
		size = r.separateFields(size)
	} else {
		size = r.block.setText(r.In.Buffer(), r.In.Offset, size)
	}
	if size == 0 {
		return 0, false
	}
	candidates := r.cutRows(size)
	if candidates == 0 {
		r.pace.noteNoRow()
		return 0, false
	}
	parts := len(r.plan.parts)
	rows = r.findShapes(r.checkFields(candidates)*parts) / parts
	if rows > 0 && r.mayEndInCRLF(rows) {
		rows--
	}
	r.pace.noteBlock(rows, int(r.block.starts[rows*parts]))
	if rows == 0 {
		return 0, false
	}
	needsLong := r.summarize(rows)
	r.convert(rows*parts, needsLong)
	r.storeTexts(rows)
	return rows, rows == candidates
}

// sizeOf returns how many bytes of the unread text so many rows of the block take.
func (r *Reader) sizeOf(rows int) int {
	parts := len(r.plan.parts)
	size := int(r.block.starts[rows*parts])
	if r.plan.grammar.separator == fieldBreak {
		size -= rows * (parts - 1)
	}
	return size
}

// mayEndInCRLF reports whether the last of so many rows was taken to end in CR, but may have an LF after that.
func (r *Reader) mayEndInCRLF(rows int) bool {
	rest := r.In.Buffer()[r.In.Offset+r.sizeOf(rows):]
	return r.plan.grammar.lineEnd == "\r" && (len(rest) == 0 || rest[0] == '\n')
}

func roundUp(n, step int) int { return (n + step - 1) / step * step }

// setText starts on about size bytes of text from offset on, and returns their
// count, which is a multiple of roundSize.
func (b *block) setText(text []byte, offset, size int) int {
	size = roundUp(min(size, len(text)-offset), roundSize)
	if offset >= bytesBefore && offset+size+bytesAfter <= len(text) {
		b.framed = text[offset-bytesBefore:]
	} else {
		b.padded = sized(b.padded, bytesBefore+size+bytesAfter)
		copied := copy(b.padded[bytesBefore:], text[offset:])
		clear(b.padded[bytesBefore+copied:])
		b.framed = b.padded
	}
	b.text = b.framed[bytesBefore:]
	return size
}

// findShapes finds the shapes of up to count segments, and returns how many it could.
func (r *Reader) findShapes(count int) (done int) {
	if count == 0 {
		return 0
	}
	b, c := &r.block, r.catalog
	b.shapes = sized(b.shapes, count+groupSize)
	r.plan.tags = repeatRows(r.plan.tags, count)
	tags := r.plan.tags[:count]
	for {
		var slot int
		done, slot = r.kernels.findShapes(b, c, tags, done)
		if done == count || !c.learn(b.pattern(done), tags[done], slot) {
			return done
		}
	}
}

// pattern returns that of segment i.
func (b *block) pattern(i int) []byte { return b.patterns[b.starts[i]:b.ends[i]] }

// field returns that of segment i, which has the shape s.
func (b *block) field(i int, s *shape) []byte { return b.text[b.starts[i]:][s.fieldStart:s.fieldEnd] }

// summarize adds the shapes of so many rows to the summaries, and their unions to
// the profile. It reports whether the rows need convertLong.
func (r *Reader) summarize(rows int) (needsLong bool) {
	p := r.Profile
	r.kernels.summarize(&r.block, r.catalog, rows, r.summaries)
	if r.plan.hasComplex {
		r.measureRows(rows)
	}
	for k, part := range r.plan.parts {
		c, u := part.column, &r.summaries[k].union
		column := &p.Columns[c]
		before := p.Scrutiny(c)
		column.Traits |= u.traits
		column.Quirks |= u.quirks
		p.Marks |= u.traits & literal.AnyMark
		after := p.Scrutiny(c)
		if after != before {
			r.block.forgetScrutiny()
		}
		if u.isLong || after != profile.NoOthers {
			needsLong = true
		}
		u.isLong = false
	}
	return needsLong
}

// convert stores the values of count segments in the sink's room.
func (r *Reader) convert(count int, needsLong bool) {
	b := &r.block
	rounded := roundUp(count, groupSize)
	// Segments that have no shape fill up the last group.
	clear(b.ends[count:rounded])
	clear(b.shapes[count:rounded])
	values := r.Sink.Room(rounded)
	if needsLong {
		r.convertLong(values, count)
	} else {
		r.kernels.convertShort(b, r.catalog, values)
	}
}
