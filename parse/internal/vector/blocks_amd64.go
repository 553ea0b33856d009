//go:build !purego

package vector

import (
	"math"

	"golang.org/x/sys/cpu"

	"github.com/collecth5/collect-h5/internal/text/textformat"
	"github.com/collecth5/collect-h5/parse/internal/literal"
	"github.com/collecth5/collect-h5/parse/internal/profile"
)

//go:generate go run -C _asm . -out ../kernels_amd64.s -stubs ../kernels_amd64.go -pkg vector

// The vector path reads a block of rows in steps that each stay in the first
// cache: it finds the edges of the fields, gathers their digits, converts them,
// and checks that they form rows. It takes only rows of plain numbers and NaN, and
// leaves every other line to readLine, which would give the same result for all.

// Available says whether this processor can run the kernels.
var Available = cpu.X86.HasAVX2 && cpu.X86.HasBMI1 && cpu.X86.HasBMI2 && cpu.X86.HasFMA && cpu.X86.HasPOPCNT

const (
	blockFields = 600      // what a block aims at
	maxBlock    = 60 << 10 // bytes; an edge is a 16-bit offset

	// The kernels read and write this profile.Far around what they are given.
	bytesBefore, bytesAfter = 16, 32
	spareEdges, spareFields = 16, 8
)

// blocks holds the buffers of the vector path, and paces it.
type blocks struct {
	shapes *shapeTable
	edges  []uint16 // after spareEdges
	digits [][32]byte
	traits []uint64
	words  []wordAt

	rowSize int // bytes, lately
	rows    int // to try next
	pause   int // lines to leave to the plain path
	backoff int // the last pause
}

// Reset starts on another table.
func (b *Reader) Reset() { b.rowSize, b.rows, b.pause, b.backoff = 0, blockFields, 0, 0 }

// A wordAt is a value that is not finite, and its place among a block's fields.
type wordAt struct {
	index int
	value float64
}

// Read takes as many rows as the vector path can.
func (b *Reader) Read() error {
	if b.pause--; b.pause >= 0 || !Available || b.In.Offset < bytesBefore {
		return nil
	}
	total := 0
	if pattern, ok := b.rowPattern(); ok {
		b.prepareBlocks()
		for more := true; more; {
			var rows int
			rows, more = b.readBlock(&pattern)
			if err := b.Sink.Commit(rows); err != nil {
				return err
			}
			total += rows
			b.rows = min(2*rows+4, blockFields)
		}
	}
	// Where odd lines are frequent, trying again at once costs more than it gains.
	if b.pause = 0; total < 2 {
		b.backoff = min(2*b.backoff+1, 64)
		b.pause = b.backoff - 1
	} else {
		b.backoff = 0
	}
	return nil
}

func (b *Reader) prepareBlocks() {
	mark := literal.Point
	if b.Profile.Marks == literal.Comma || b.Profile.Dialect.Marks == literal.Comma {
		mark = literal.Comma
	}
	if mark == literal.Comma && !b.Profile.SureComma {
		mark = 0 // integers only, so profile.Far
	}
	if b.shapes == nil {
		b.shapes = new(shapeTable)
	}
	if b.shapes.count == 0 || b.shapes.mark != mark {
		b.shapes.reset(mark)
	}
	if b.rowSize == 0 {
		b.rowSize = len(b.Profile.Layout.First) + 2
	}
}

// readBlock converts the rows at the start of the unread text into the sink's
// room. It returns their count, and whether only the block's end stopped it.
func (b *Reader) readBlock(r *rowPattern) (rows int, more bool) {
	text := b.In.Buffer()[b.In.Offset:]
	size := max(min(b.rows, blockFields/r.cols), 2)*b.rowSize + 63
	if size = min(size, maxBlock, len(text)-bytesAfter) &^ 63; size <= 0 {
		return 0, false
	}
	if len(b.edges) < size+2*spareEdges {
		b.edges = make([]uint16, 2*(size+spareEdges))
	}
	edges := b.edges[spareEdges:]
	found := findEdges(&text[0], size, &r.gaps, &setBits, &edges[0]) / (2 * r.cols)
	if found == 0 {
		b.rowSize = min(2*b.rowSize, maxBlock)
		return 0, false
	}
	rows = b.convertFields(text, edges, found*r.cols) / r.cols

	var m margins
	for rows > 0 {
		if rows, m = r.check(text, edges[:2*r.cols*rows]); r.hasNoOthers(text[:m.size], rows) {
			break
		}
		rows /= 2
	}
	if rows > 0 {
		b.noteBlock(edges, rows, m)
		b.rowSize = m.size/rows + 1
		b.In.Skip(m.size, rows)
		b.In.End = b.Profile.RowEnd
		b.Profile.Rows += rows
	}
	return rows, rows == found
}

// convertFields converts up to count fields, and returns how many it could.
func (b *Reader) convertFields(text []byte, edges []uint16, count int) int {
	t := b.shapes
	if len(b.traits) < count+spareFields {
		b.digits, b.traits = make([][32]byte, 2*count+spareFields), make([]uint64, 2*count+spareFields)
	}
	b.words = b.words[:0]
	done := 0
	for learned := -1; done < count; {
		done += gatherDigits(&text[0], &edges[2*done], count-done, t.multiplier, &t.slots[0], t.start(), &b.digits[done], &b.traits[done])
		if done == count || done == learned {
			break
		}
		if field := text[edges[2*done]:edges[2*done+1]]; t.learn(field) {
			learned = done
		} else if value, ok := b.knownWord(field, done%len(b.Profile.Columns)); ok {
			b.words = append(b.words, wordAt{done, value})
			b.digits[done], b.traits[done] = [32]byte{}, uint64(literal.Float)
			done++
		} else {
			break
		}
	}
	if done == 0 {
		return 0
	}
	clear(b.digits[done:][:3])
	clear(b.traits[done:][:3])
	values := b.Sink.Room(done + spareFields)
	done = min(done, convertDigits(&b.digits[0], &b.traits[0], done, &traitMasks, &literal.Powers()[literal.PowerBias-shapeDigits].High, literal.Margin, &values[0]))
	for _, w := range b.words {
		values[w.index] = w.value
	}
	return done
}

// knownWord returns the NaN or infinity that text spells, if the plain path has
// already met that spelling in column c.
func (b *Reader) knownWord(text []byte, c int) (float64, bool) {
	for which := range wordValues {
		word, seen := b.Profile.Word(c, which)
		if seen && word == string(text) && isPlainWord(text) && !b.Split.MayStartComment(text[0]) {
			return wordValues[which], true
		}
	}
	return 0, false
}

// isPlainWord reports whether text reads the same with and without quotes.
func isPlainWord(text []byte) bool {
	for _, c := range text {
		if c != '-' && c != '+' && (c|0x20 < 'a' || c|0x20 > 'z') {
			return false
		}
	}
	return true
}

var wordValues = [...]float64{
	textformat.NaN: math.Float64frombits(literal.NaNBits), textformat.NegNaN: math.Float64frombits(1<<63 | literal.NaNBits),
	textformat.Inf: math.Inf(1), textformat.NegInf: math.Inf(-1),
}

// noteBlock adds the traits and the layout of a block's rows to the table's.
func (b *Reader) noteBlock(edges []uint16, rows int, m margins) {
	cols, all := len(b.Profile.Columns), b.Profile.Layout.Edges
	var unions [8]uint64
	var s [4][16]uint16
	for first := 0; first < cols; first += len(unions) {
		uniteTraits(&b.traits[first], 8*cols, rows, &unions)
		measureEdges(&edges[2*first], 4*cols, rows, &s)
		if first == 0 { // these distances reached into the row before
			s[0][0], s[1][0], s[1][1], s[2][1] = uint16(m.toStart), uint16(m.toStart), uint16(m.toEnd), uint16(m.toEnd)
		}
		for c := range min(len(unions), cols-first) {
			b.Profile.Columns[first+c].Traits |= literal.Traits(unions[c]) &^ literal.Scale
			b.Profile.Marks |= literal.Traits(unions[c]) & literal.AnyMark
			for e := 2 * c; e < 2*c+2; e++ {
				edge := &all[2*first+e]
				edge.Add(int32(s[0][e]), int32(s[1][e]), int32(s[2][e]))
				edge.Most = max(edge.Most, s[3][e])
			}
		}
	}
	all[2*cols].Add(int32(m.fromLast), int32(m.fromStart), profile.Far)
}

// toIntegers does the work of ToIntegers on the start of values, and returns its length.
func toIntegers(values []float64) int {
	count := len(values) &^ 3
	if count == 0 || !Available {
		return 0
	}
	truncate(&values[0], count)
	return count
}

// setBits lists the set bits of each byte.
var setBits = func() (table [256][8]uint16) {
	for b := range table {
		n := 0
		for bit := range uint16(8) {
			if b>>bit&1 != 0 {
				table[b][n], n = bit, n+1
			}
		}
	}
	return table
}()

// traitMasks are in the order that the generator in _asm expects.
var traitMasks = func() (masks [6][4]uint64) {
	for i, t := range [...]literal.Traits{literal.Scale, literal.AnyDigits, literal.Negative, literal.Positive, literal.Padded | literal.ZeroPoint, literal.ZeroPoint} {
		masks[i] = [4]uint64{uint64(t), uint64(t), uint64(t), uint64(t)}
	}
	return masks
}()
