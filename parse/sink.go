package parse

import (
	"encoding/binary"
	"math"
	"slices"

	"github.com/collecth5/collect-h5/parse/internal/message"
	"github.com/collecth5/collect-h5/parse/internal/outline"
	"github.com/collecth5/collect-h5/parse/internal/profile"
	"github.com/collecth5/collect-h5/parse/internal/split"
	"github.com/collecth5/collect-h5/parse/internal/vector"
)

// emitSize is how much a pass gathers before it passes rows on.
const emitSize = 256 << 10

// A destination says what becomes of the rows of one pass.
//
// A first pass does not know the table's type yet. It stores every value as
// float64, which is already the answer for most tables, or nearly so.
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

	counts   outline.CountWatch
	watching bool
}

func (s *sink) reset(to destination, p *profile.Profile) {
	s.destination = to
	s.profile = p
	s.data = s.data[:0]
	s.watching = false
}

// watchCounts looks for count lines among the rows of a first pass, which start at line.
func (s *sink) watchCounts(line int) {
	s.watching = s.want == nil
	s.counts.Reset(len(s.profile.Columns), line)
}

// countHint returns what that has shown, after the last row.
func (s *sink) countHint() outline.CountHint {
	if _, hasText := s.profile.AllTraits(); !s.watching || hasText || s.profile.ComplexColumns() > 0 {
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
	room := s.grow(8 * len(row.Fields))
	for i := range row.Fields {
		binary.LittleEndian.PutUint64(room[8*i:], math.Float64bits(row.Fields[i].Value))
	}
	return s.add(len(room))
}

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

// takesFloats reports whether s can take rows from the vector path, which makes only floats.
func (s *sink) takesFloats() bool {
	return s.want == nil || s.want.Kind == Float64 || s.want.Kind == Int64
}

// Room implements vector.Sink.
func (s *sink) Room(count int) []float64 { return view[float64](s.grow(8 * count)) }

// Commit implements vector.Sink.
func (s *sink) Commit(rows int) error {
	count := rows * len(s.profile.Columns)
	if s.want == nil {
		return s.add(8 * count)
	}
	all, _ := s.profile.AllTraits()
	if s.profile.Rows > s.want.Rows || !s.want.Kind.holds(all) {
		return changed(s.profile.In.Line)
	}
	if s.want.Kind == Int64 {
		vector.ToIntegers(s.Room(count))
	}
	return s.add(8 * count)
}

// convert turns the floats that a first pass kept into the type of t. It reports
// false where they cannot tell the values, so that the text must be read again.
func (s *sink) convert(t *Table) bool {
	all, _ := s.profile.AllTraits()
	if _, digits := all.Digits(); t.Kind == Int64 && digits <= 15 {
		vector.ToIntegers(view[float64](s.data))
		return true
	}
	return t.Kind == Float64
}
