package parse

import (
	"encoding/binary"
	"math"

	"github.com/collecth5/collect-h5/parse/internal/literal"
	"github.com/collecth5/collect-h5/parse/internal/profile"
	"github.com/collecth5/collect-h5/parse/internal/split"
	"github.com/collecth5/collect-h5/parse/internal/vector"
)

// A cell holds one value before its table's type is known. For a number it is a
// float64, which is already the answer for most tables. A complex number takes two.
// For a text it says where that lies in cellStore.texts: its start, above its size.
const (
	cellSize     = 8
	textSizeBits = 24
)

// A cellStore holds what does not fit into the cells of some rows.
type cellStore struct {
	texts  []byte
	wholes []wholeCell
	slots  []slot

	// The layout of the first row, and whether a later one had another.
	textColumns, count int
	changedLayout      bool
}

// A wholeCell is an integer that has too many digits to be safe in a float64.
type wholeCell struct {
	index int
	value uint64
}

func (c *cellStore) reset() { *c = cellStore{texts: c.texts[:0], wholes: c.wholes[:0], slots: c.slots} }

// forget drops what belongs to the rows so far.
func (c *cellStore) forget() {
	c.texts = c.texts[:0]
	c.wholes = c.wholes[:0]
}

// addText returns the cell for text.
func (c *cellStore) addText(text []byte) uint64 {
	start := len(c.texts)
	if len(text) <= 8 && cap(text) >= 8 { // One word is quicker than a copy of any length.
		c.texts = binary.LittleEndian.AppendUint64(c.texts, binary.LittleEndian.Uint64(text[:8]))[:start+len(text)]
	} else {
		c.texts = append(c.texts, text...)
	}
	return c.textFrom(start)
}

func (c *cellStore) textFrom(start int) uint64 {
	return uint64(start<<textSizeBits | (len(c.texts) - start))
}

func (c *cellStore) addWhole(index int, value uint64) {
	c.wholes = append(c.wholes, wholeCell{index, value})
}

// putRow fills room, which starts at this index, from the line just split and
// added to p. It reports whether the row holds only real numbers.
func (c *cellStore) putRow(room []uint64, index int, row *split.Splitter, p *profile.Profile) (isPlain bool) {
	k, textColumns := 0, 0
	for i := range row.Fields {
		f := &row.Fields[i]
		room[k] = math.Float64bits(f.Value)
		switch {
		case p.Roles[i] == split.Textual:
			start := len(c.texts)
			c.texts = p.AppendText(c.texts, row, f)
			room[k] = c.textFrom(start)
			textColumns++
		case p.IsComplex(i):
			k++
			room[k] = math.Float64bits(f.Imag())
		case f.Digits > literal.SafeDigits && !f.Traits.Has(literal.Float):
			c.addWhole(index+k, f.Whole)
		}
		k++
	}
	if c.count == 0 {
		c.count = k
		c.textColumns = textColumns
	}
	c.changedLayout = c.changedLayout || k != c.count || textColumns != c.textColumns
	return k == len(row.Fields) && textColumns == 0
}

// convert makes so many rows of t from their cells, which it changes. Unless t
// has a column of text, data may be the same slice as from.
func (c *cellStore) convert(data, from []byte, t *Table, rows int) {
	if t.Kind == Records {
		c.convertRecords(data, view[uint64](from), t, rows)
		return
	}
	from = from[:len(data)]
	if t.Kind == Int64 || t.Kind == Uint64 {
		vector.ToIntegers(view[float64](from))
		for _, whole := range c.wholes {
			binary.LittleEndian.PutUint64(from[whole.index*cellSize:], whole.value)
		}
	}
	if &data[0] != &from[0] {
		copy(data, from)
	}
}

// convertRecords goes column by column, so that no value needs a decision.
func (c *cellStore) convertRecords(data []byte, from []uint64, t *Table, rows int) {
	c.slots = c.slots[:0]
	rowSize := 0
	for _, f := range t.Fields {
		c.slots = append(c.slots, slot{f.Kind, rowSize, f.Size})
		if f.Kind == Complex128 {
			c.slots = append(c.slots, slot{f.Kind, rowSize + cellSize, f.Size})
		}
		rowSize += f.Size
	}
	count := len(c.slots)
	for k, to := range c.slots {
		column := strided{data[to.offset:], from[k : rows*count], rowSize, count}
		switch to.kind {
		case Text:
			column.putTexts(c.texts, to.size)
		case Int64, Uint64:
			column.putIntegers()
		default:
			column.putFloats()
		}
	}
	for _, whole := range c.wholes {
		if to := c.slots[whole.index%count]; to.kind == Int64 || to.kind == Uint64 {
			binary.LittleEndian.PutUint64(data[whole.index/count*rowSize+to.offset:], whole.value)
		}
	}
}

// A slot is where one cell of each row goes in a record.
type slot struct {
	kind         Kind
	offset, size int
}

// A strided is one column of some records, and its cells.
type strided struct {
	data                 []byte
	cells                []uint64
	rowSize, cellsPerRow int
}

func (s strided) putFloats() {
	for i, at := 0, 0; i < len(s.cells); i, at = i+s.cellsPerRow, at+s.rowSize {
		binary.LittleEndian.PutUint64(s.data[at:at+8], s.cells[i])
	}
}

func (s strided) putIntegers() {
	for i, at := 0, 0; i < len(s.cells); i, at = i+s.cellsPerRow, at+s.rowSize {
		binary.LittleEndian.PutUint64(s.data[at:at+8], uint64(int64(math.Float64frombits(s.cells[i]))))
	}
}

func (s strided) putTexts(texts []byte, size int) {
	for i, at := 0, 0; i < len(s.cells); i, at = i+s.cellsPerRow, at+s.rowSize {
		start, length := s.cells[i]>>textSizeBits, s.cells[i]&(1<<textSizeBits-1)
		if size > 8 || at+8 > len(s.data) || int(start)+8 > cap(texts) {
			clear(s.data[at+copy(s.data[at:], texts[start:start+length]) : at+size])
			continue
		}
		// A short text takes one word, whose other bytes stay as they are.
		text := literal.WordAt(texts[:cap(texts)], int(start)) & (1<<(8*length) - 1)
		others := literal.WordAt(s.data, at) &^ (1<<(8*uint(size)) - 1)
		binary.LittleEndian.PutUint64(s.data[at:], uint64(text|others))
	}
}
