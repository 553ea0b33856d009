package parse

import (
	"encoding/binary"
	"math"
	"slices"

	"github.com/collecth5/collect-h5/parse/internal/message"
	"github.com/collecth5/collect-h5/parse/internal/outline"
	"github.com/collecth5/collect-h5/parse/internal/profile"
	"github.com/collecth5/collect-h5/parse/internal/split"
)

// emitSize is how much a pass gathers before it passes rows on.
const emitSize = 256 << 10

// A destination says what becomes of the rows of one pass.
//
// A first pass does not know the table's type yet, and stores cells. A second pass is
// needed only for a text that is not in memory, or if the rows change their layout.
type destination struct {
	want *Table                  // the type of a second pass; nil in a first
	keep bool                    // the rows stay in the sink
	emit func(rows []byte) error // otherwise takes them; nil to drop them
}

// A sink stores the values of rows.
type sink struct {
	destination
	profile *profile.Profile // counts each row before it is stored
	data    []byte
	scratch []byte

	cells cellStore // in a first pass those of data; in a second, those of room
	room  []byte    // for the vector path in a second pass

	counts   outline.CountWatch
	watching bool
}

func (s *sink) reset(to destination, p *profile.Profile) {
	s.destination = to
	s.profile = p
	s.data = s.data[:0]
	s.cells.reset()
	s.watching = false
}

// watchCounts looks for count lines among the rows of a first pass, which start at line.
func (s *sink) watchCounts(line int) {
	s.watching = s.want == nil
	s.counts.Reset(len(s.profile.Columns), line)
}

// countHint returns what that has shown, after the last row.
func (s *sink) countHint() outline.CountHint {
	if !s.watching {
		return outline.CountHint{}
	}
	s.counts.See(view[float64](s.data))
	return s.counts.Hint(s.profile.Columns)
}

// grow makes room for n more bytes, and returns that room.
func (s *sink) grow(n int) []byte {
	// Allocations of 16 bytes or more are aligned to 8.
	s.data = slices.Grow(s.data, max(n, 16))
	return s.data[len(s.data):][:n]
}

// add keeps n bytes that were written into the room.
func (s *sink) add(n int) error {
	s.data = s.data[:len(s.data)+n]
	if len(s.data) < emitSize {
		return nil
	}
	return s.flush()
}

func (s *sink) flush() error {
	if s.keep || len(s.data) == 0 {
		return nil
	}
	if s.watching {
		s.counts.See(view[float64](s.data))
	}
	rows := s.data
	s.data = s.data[:0]
	s.cells.forget()
	if s.emit == nil {
		return nil
	}
	return s.emit(rows)
}

// changed refuses a text that does not fit what the first pass found.
func changed(line int) error { return message.Refuse(line, "the text changed while it was read") }

// storeRow stores the line just split.
func (s *sink) storeRow(row *split.Splitter) error {
	if s.want != nil {
		return s.storeTypedRow(row)
	}
	room := s.grow(s.cellsPerRow() * cellSize)
	if isPlain := s.cells.putRow(view[uint64](room), len(s.data)/cellSize, row, s.profile); !isPlain {
		s.watching = false
	}
	return s.add(len(room))
}

func (s *sink) cellsPerRow() int { return len(s.profile.Columns) + s.profile.ComplexColumns() }

func (s *sink) storeTypedRow(row *split.Splitter) error {
	line := s.profile.In.Line
	if len(row.Fields) != s.want.Cols || s.profile.Rows > s.want.Rows {
		return changed(line)
	}
	size := s.want.RowSize()
	room := s.grow(size)
	for i := range row.Fields {
		f, to := &row.Fields[i], s.want.field(i)
		switch {
		case to.Kind == Text:
			s.scratch = s.profile.AppendText(s.scratch[:0], row, f)
			if len(s.scratch) > to.Size || s.profile.Roles[i] == split.Numeric {
				return changed(line)
			}
			n := copy(room, s.scratch)
			clear(room[n:to.Size])
		case !f.Class.IsValue() || !to.Kind.holds(f.Traits):
			return changed(line)
		case to.Kind == Complex128:
			binary.LittleEndian.PutUint64(room, math.Float64bits(f.Value))
			binary.LittleEndian.PutUint64(room[8:], math.Float64bits(f.Imag()))
		case f.Class == split.Complex:
			return changed(line)
		case to.Kind == Float64:
			binary.LittleEndian.PutUint64(room, math.Float64bits(f.Value))
		default:
			binary.LittleEndian.PutUint64(room, f.Whole)
		}
		room = room[to.Size:]
	}
	return s.add(size)
}

// takesCells reports whether the cells that the vector path would make fit the type that is wanted.
func (s *sink) takesCells() bool {
	if s.want == nil {
		return true
	}
	for c, role := range s.profile.Roles {
		kind := s.want.field(min(c, s.want.Cols-1)).Kind
		if (kind == Text) != (role == split.Textual) || (kind == Complex128) != s.profile.IsComplex(c) {
			return false
		}
	}
	return len(s.profile.Roles) == s.want.Cols
}

// Room implements vector.Sink.
func (s *sink) Room(count int) []float64 {
	if s.want == nil {
		return view[float64](s.grow(count * cellSize))
	}
	s.cells.forget()
	s.room = resized(s.room, count*cellSize)
	return view[float64](s.room)
}

// SetText implements vector.Sink.
func (s *sink) SetText(i int, text []byte) {
	room := s.room
	if s.want == nil {
		room = s.data[len(s.data):cap(s.data)]
	}
	binary.LittleEndian.PutUint64(room[i*cellSize:], s.cells.addText(text))
}

// SetWhole implements vector.Sink.
func (s *sink) SetWhole(i int, whole uint64) {
	if s.want == nil {
		i += len(s.data) / cellSize
	}
	s.cells.addWhole(i, whole)
}

// Commit implements vector.Sink.
func (s *sink) Commit(rows int) error {
	size := rows * s.cellsPerRow() * cellSize
	if s.want == nil {
		return s.add(size)
	}
	if !s.fitsWanted() {
		return changed(s.profile.In.Line)
	}
	size = rows * s.want.RowSize()
	s.cells.convert(s.grow(size), s.room, s.want, rows)
	return s.add(size)
}

// fitsWanted reports whether the type that a first pass has found holds all rows so far.
func (s *sink) fitsWanted() bool {
	for c := range s.profile.Columns {
		column, to := &s.profile.Columns[c], s.want.field(c)
		if to.Kind == Text && int(column.TextSize) > to.Size || to.Kind != Text && !to.Kind.holds(column.Traits) {
			return false
		}
	}
	return s.profile.Rows <= s.want.Rows
}

// convert turns the cells that a first pass kept into the type of t. It reports
// false where they cannot tell the values, so that the text must be read again.
func (s *sink) convert(t *Table) bool {
	switch {
	case s.cells.changedLayout:
		return false
	case s.cells.textColumns == 0:
		s.cells.convert(s.data, s.data, t, t.Rows)
	default:
		s.room = resized(s.room, t.Rows*t.RowSize())
		s.cells.convert(s.room, s.data, t, t.Rows)
		s.data, s.room = s.room, s.data
	}
	return true
}

// resized returns size bytes of any value, in the room of b if that is enough.
func resized(b []byte, size int) []byte {
	return slices.Grow(b[:0], max(size, 16))[:size] // as in grow
}
