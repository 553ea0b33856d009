package vector

import (
	"math"
	"math/bits"

	"github.com/collecth5/collect-h5/parse/internal/literal"
	"github.com/collecth5/collect-h5/parse/internal/profile"
)

// A block is some rows on their way through the kernels.
type block struct {
	framed   []byte   // the text, with bytesBefore and bytesAfter
	text     []byte   // from the first row on
	patterns []byte   // of that text
	bounds   []uint16 // cell i lies between bounds i and i+1
	shapes   []uint32 // of each cell, as offsets in the catalog

	scrutiny []float64 // for each cell, the factor of its filled tolerance; empty if out of date
	doubts   []uint32  // for each group of cells, a bit for each that convertLong doubts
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
	whole := r.cutRows(size, cols)
	if whole == 0 {
		r.pace.noteNoRow()
		return 0, false
	}
	rows = r.findShapes(whole*cols) / cols
	size = int(b.bounds[rows*cols])
	r.pace.noteBlock(rows, size)
	if rows == 0 {
		return 0, false
	}
	hasLong := r.summarize(rows)
	r.convert(rows*cols, hasLong)
	r.In.Skip(size, rows)
	r.Profile.Rows += rows
	r.In.End = r.Profile.RowEnd
	return rows, rows == whole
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
// rows of cols cells those would be, if they are rows.
func (r *Reader) cutRows(size, cols int) (rows int) {
	b := &r.block
	b.patterns = sized(b.patterns, size+maxCell)
	b.bounds = sized(b.bounds, 1+size/2+spareBounds)
	fields := r.kernels.makePatterns(b, size, &r.plan.classes)

	// The last cell of a row goes on to the end of the line.
	patterns, bounds := b.patterns[:size], b.bounds[:1+fields]
	bounds[0] = 0
	for last := cols; last < len(bounds); last += cols {
		end := int(bounds[last])
		for limit := min(end+maxCell, size-1); patterns[end] != '\n'; end++ {
			if end == limit {
				return rows
			}
		}
		bounds[last] = uint16(end + 1)
		rows++
	}
	return rows
}

// findShapes finds the shapes of up to count cells, and returns how many it could.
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

// pattern returns that of cell i.
func (b *block) pattern(i int) []byte { return b.patterns[b.bounds[i]:b.bounds[i+1]] }

// summarize adds the shapes of so many rows to the summaries, and their unions to
// the profile. It reports whether any of them is long.
func (r *Reader) summarize(rows int) (hasLong bool) {
	p := r.Profile
	r.kernels.summarize(&r.block, r.catalog, rows, r.summaries, r.fresh)
	r.fresh = false
	for c := range p.Columns {
		u := &r.summaries[c].union
		column := &p.Columns[c]
		if u.quirks.Has(literal.TrailingZero &^ column.Quirks) {
			r.block.scrutiny = r.block.scrutiny[:0]
		}
		column.Traits |= u.traits
		column.Quirks |= u.quirks
		p.Marks |= u.traits & literal.AnyMark
		hasLong = hasLong || u.isLong || p.Scrutiny(c) != profile.NoOthers
		u.isLong = false
	}
	return hasLong
}

// convert stores the values of count cells in the sink's room.
func (r *Reader) convert(count int, hasLong bool) {
	b := &r.block
	groups := (count + groupSize - 1) / groupSize
	clear(b.bounds[1+count : 1+groups*groupSize])
	clear(b.shapes[count : groups*groupSize])
	values := r.Sink.Room(groups * groupSize)
	if !hasLong {
		r.kernels.convertShort(b, r.catalog, values)
		return
	}
	if len(b.scrutiny) == 0 {
		for c := range r.Profile.Columns {
			b.scrutiny = append(b.scrutiny, scrutinyFactors[r.Profile.Scrutiny(c)])
		}
	}
	b.scrutiny = repeatRows(b.scrutiny, len(values))
	b.doubts = sized(b.doubts, groups)
	r.kernels.convertLong(b, r.catalog, values)
	r.settleDoubts(values[:count])
}

// scrutinyFactors turn the filled tolerance of a shape into the distance from
// its value beyond which the profile wants to see a number.
var scrutinyFactors = [...]float64{
	profile.NoOthers:   math.Inf(1),
	profile.NotOwn16:   1e-16,
	profile.NotOwn17:   1e-17,
	profile.AllNumbers: -1,
}

// settleDoubts reads the cells that convertLong doubts as the plain path does.
func (r *Reader) settleDoubts(values []float64) {
	for group, doubts := range r.block.doubts {
		for ; doubts != 0; doubts &= doubts - 1 {
			i := group*groupSize + bits.TrailingZeros32(doubts)
			if i >= len(values) || !r.settle(i, values) {
				continue
			}
			for rest := i + 1; rest < len(values); rest++ {
				r.settle(rest, values)
			}
			return
		}
	}
}

// settle sets the value of cell i, and shows its number to the profile. It
// reports whether that has made the profile want numbers that are not in doubt.
func (r *Reader) settle(i int, values []float64) (wantsMore bool) {
	b, p := &r.block, r.Profile
	s := r.catalog.shapeAt(b.shapes[i])
	if s.isWord {
		values[i] = s.divisor
		return false
	}
	field := b.text[b.bounds[i]:][s.fieldStart:s.fieldEnd]
	var n literal.Number
	n.Scan(field, literal.AnyMark)
	values[i] = n.Value

	row, c := i/len(p.Columns), i%len(p.Columns)
	before := p.Scrutiny(c)
	p.CheckDigits(c, &n, field, r.In.Line+1+row)
	after := p.Scrutiny(c)
	if after != before {
		b.scrutiny = b.scrutiny[:0]
	}
	return after > before
}
