//go:build !purego

package vector

import (
	"math"
	"math/bits"

	"github.com/collecth5/collect-h5/parse/internal/literal"
	"github.com/collecth5/collect-h5/parse/internal/profile"
)

// The kernels work in whole rounds and groups, and so reach beyond what they are given.
const (
	roundSize   = 64 // bytes
	groupSize   = 4  // cells
	bytesBefore = 16
)

// A block is some rows on their way through the kernels.
type block struct {
	text     []byte   // from bytesBefore before the first row on
	patterns []byte   // of the text, from the first row on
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
	whole := b.cutRows(size, cols, &r.plan.classes)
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
	if offset >= bytesBefore && offset+size < len(text) {
		b.text = text[offset-bytesBefore:]
		return size
	}
	b.padded = sized(b.padded, bytesBefore+size+1)
	copied := copy(b.padded[bytesBefore:], text[offset:])
	clear(b.padded[bytesBefore+copied:])
	b.text = b.padded
	return size
}

// cutRows makes the patterns and the bounds of size bytes. It returns how many
// rows of cols cells those would be, if they are rows.
func (b *block) cutRows(size, cols int, classes *byteClasses) (rows int) {
	b.patterns = sized(b.patterns, size+maxCell)
	b.bounds = sized(b.bounds, 1+size/2+groupSize)
	fields := makePatterns(&b.text[bytesBefore], size, &classes.gap[0], &b.patterns[0], &b.bounds[1])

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
	tags := r.plan.tags
	for {
		found, slot := findShapes(&b.patterns[0], &b.bounds[done], &tags[done], count-done, &c.slots[0], c.start(), &b.shapes[done])
		done += found
		if done == count || !c.learn(b.patterns[b.bounds[done]:b.bounds[done+1]], tags[done], slot) {
			return done
		}
	}
}

// summarize adds the shapes of so many rows to the summaries, and their unions to
// the profile. It reports whether any of them is long.
func (r *Reader) summarize(rows int) (hasLong bool) {
	p := r.Profile
	summarize(r.catalog.start(), &r.block.shapes[0], rows, len(p.Columns), (*uint64)(&r.summaries[0].union.traits))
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
	b, shapes := &r.block, r.catalog.start()
	groups := (count + groupSize - 1) / groupSize
	clear(b.bounds[1+count : 1+groups*groupSize])
	clear(b.shapes[count : groups*groupSize])
	values := r.Sink.Room(groups * groupSize)
	if !hasLong {
		convertShort(&b.text[0], &b.bounds[1], shapes, &b.shapes[0], count, &values[0])
		return
	}
	if len(b.scrutiny) == 0 {
		for c := range r.Profile.Columns {
			b.scrutiny = append(b.scrutiny, scrutinyFactors[r.Profile.Scrutiny(c)])
		}
	}
	b.scrutiny = repeatRows(b.scrutiny, len(values))
	b.doubts = sized(b.doubts, groups)
	convertLong(&b.text[0], &b.bounds[1], shapes, &b.shapes[0], count, &values[0], &b.scrutiny[0], &b.doubts[0])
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
	field := b.text[bytesBefore+int(b.bounds[i]):][s.fieldStart:s.fieldEnd]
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
