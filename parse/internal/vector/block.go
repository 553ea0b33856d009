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
	bounds   []uint16 // segment i lies between bounds i and i+1
	shapes   []uint32 // of each segment, as offsets in the catalog

	scrutiny []float64 // for each segment, the factor of its filled tolerance; empty if out of date
	doubts   []uint32  // for each group of segments, a bit for each that convertLong doubts
	padded   []byte    // a copy of the text, where the kernels would reach outside it
}

// readBlock converts the rows at the start of the unread text into the sink's
// room. It returns their count, and whether only the block's end stopped it.
func (r *Reader) readBlock() (rows int, more bool) {
	b, cols := &r.block, len(r.Profile.Columns)
	size := b.setText(r.In.Buffer(), r.In.Offset, r.pace.blockSize(len(r.Profile.Layout.First)))
	if size == 0 {
		return 0, false
	}
	candidates := r.cutRows(size, cols)
	if candidates == 0 {
		r.pace.noteNoRow()
		return 0, false
	}
	rows = r.findShapes(candidates*cols) / cols
	size = int(b.bounds[rows*cols])
	r.pace.noteBlock(rows, size)
	if rows == 0 {
		return 0, false
	}
	needsLong := r.summarize(rows)
	r.convert(rows*cols, needsLong)
	r.In.Skip(size, rows)
	r.Profile.Rows += rows
	r.In.End = r.Profile.RowEnd
	return rows, rows == candidates
}

// setText starts on about size bytes of text from offset on, and returns their
// count, which is a multiple of roundSize.
func (b *block) setText(text []byte, offset, size int) int {
	size = min(size, len(text)-offset)
	size = (size + roundSize - 1) / roundSize * roundSize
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

// cutRows makes the patterns and the bounds of size bytes. It returns how many
// rows of cols segments those would be, if they are rows.
func (r *Reader) cutRows(size, cols int) (rows int) {
	b := &r.block
	b.patterns = sized(b.patterns, size+maxSegment)
	b.bounds = sized(b.bounds, 1+size/2+spareBounds)
	fields := r.kernels.makePatterns(b, size, &r.plan.classes)

	// The last segment of a row goes on to the end of the line.
	patterns, bounds := b.patterns[:size], b.bounds[:1+fields]
	bounds[0] = 0
	for last := cols; last < len(bounds); last += cols {
		end, found := lineEndFrom(patterns, int(bounds[last]))
		if !found {
			break
		}
		bounds[last] = uint16(end)
		rows++
	}
	return rows
}

// lineEndFrom returns the index after the next LF from text[i] on, if one segment can reach it.
func lineEndFrom(text []byte, i int) (end int, found bool) {
	for limit := min(i+maxSegment, len(text)); i < limit; i++ {
		if text[i] == '\n' {
			return i + 1, true
		}
	}
	return 0, false
}

// findShapes finds the shapes of up to count segments, and returns how many it could.
func (r *Reader) findShapes(count int) (done int) {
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
func (b *block) pattern(i int) []byte { return b.patterns[b.bounds[i]:b.bounds[i+1]] }

// summarize adds the shapes of so many rows to the summaries, and their unions to
// the profile. It reports whether the rows need convertLong.
func (r *Reader) summarize(rows int) (needsLong bool) {
	p := r.Profile
	r.kernels.summarize(&r.block, r.catalog, rows, r.summaries)
	for c := range p.Columns {
		u := &r.summaries[c].union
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
	groups := (count + groupSize - 1) / groupSize
	// Segments that have no shape fill up the last group.
	clear(b.bounds[1+count : 1+groups*groupSize])
	clear(b.shapes[count : groups*groupSize])
	values := r.Sink.Room(groups * groupSize)
	if needsLong {
		r.convertLong(values, count)
	} else {
		r.kernels.convertShort(b, r.catalog, values)
	}
}
