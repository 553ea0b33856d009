package view

import (
	"encoding/binary"
	"errors"
	"math"
	"strconv"
	"strings"
)

// A Slice picks rows of a table as in Python. The zero value picks all.
type Slice struct {
	start, stop int
	hasStop     bool
	step        int // 0 stands for 1
}

// ParseSlice reads START:STOP or START:STOP:STEP, any of whose numbers may be left out.
func ParseSlice(text string) (Slice, error) {
	parts := strings.Split(text, ":")
	if len(parts) < 2 || len(parts) > 3 {
		return Slice{}, errSlice
	}
	s := Slice{hasStop: parts[1] != "", step: 1}
	numbers := [...]*int{&s.start, &s.stop, &s.step}
	for i, part := range parts {
		if part == "" {
			continue
		}
		n, err := strconv.Atoi(part)
		if err != nil || n < -math.MaxInt/2 || n > math.MaxInt/2 {
			return Slice{}, errSlice
		}
		*numbers[i] = n
	}
	if s.step < 1 {
		return Slice{}, errors.New("the step must be 1 or more")
	}
	return s, nil
}

var errSlice = errors.New("want a slice as in Python, such as 200: or :50 or -1: or ::10")

// ParseIndex reads a slice, or one index, which picks a single item.
func ParseIndex(text string) (Slice, error) {
	if strings.Contains(text, ":") {
		return ParseSlice(text)
	}
	s, err := ParseSlice(text + ":")
	if err != nil || text == "" {
		return Slice{}, errors.New("want an index or a slice as in Python, such as -1 for the last or : for all")
	}
	s.stop = s.start + 1
	s.hasStop = s.start != -1
	return s, nil
}

// FromEnd reports whether the slice's start is counted from the end of each table.
func (s Slice) FromEnd() bool { return s.start < 0 }

// A Span is some evenly spaced rows, which count from 0.
type Span struct{ First, Count, Step int }

// spanOf returns the rows from first up to, but without, end.
func spanOf(first, end, step int) Span {
	return Span{First: first, Count: max(end-first+step-1, 0) / step, Step: step}
}

// Row returns the number of the span's i-th row.
func (s Span) Row(i int) int { return s.First + i*s.Step }

// Has reports whether a row is in the span.
func (s Span) Has(row int) bool {
	return row >= s.First && row < s.Row(s.Count) && (row-s.First)%s.Step == 0
}

// Of returns the rows that s picks from a table that has so many.
func (s Slice) Of(rows int) Span {
	place := func(index int) int {
		if index < 0 {
			index += rows
		}
		return min(max(index, 0), rows)
	}
	first, end := place(s.start), rows
	if s.hasStop {
		end = place(s.stop)
	}
	return spanOf(first, end, max(s.step, 1))
}

// A Block holds the rows of a Span in memory.
type Block struct {
	Span
	data   []byte // from the first of them
	stride int    // bytes from one of them to the next
}

// At returns the block's i-th row, with whatever follows it.
func (b *Block) At(i int) []byte { return b.data[i*b.stride:] }

// Stride returns the bytes from one of the block's rows to the next.
func (b *Block) Stride() int { return b.stride }

// Floats fills values with a field of numbers, one for each of the block's rows.
func (b *Block) Floats(f *Field, values []float64) {
	data, kind, stride := b.data[f.Offset:], f.Kind, b.stride
	for i := range values {
		values[i] = toFloat(kind, binary.LittleEndian.Uint64(data[i*stride:]))
	}
}

// Part returns the block's rows from the from-th up to, but without, the to-th.
func (b *Block) Part(from, to int) *Block {
	return &Block{Span{b.Row(from), to - from, b.Step}, b.At(from), b.stride}
}

// Cutter returns a function that is to be given all rows of a table that has so many, in
// pieces. It passes those that s picks to emit, in blocks that are valid during the call.
func (s Slice) Cutter(tableRows, rowSize int, emit func(*Block) error) func(rows []byte) error {
	left := s.Of(tableRows) // to be passed on
	end := 0                // of the rows that were given
	return func(rows []byte) error {
		start := end
		end += len(rows) / rowSize
		count := min(spanOf(left.First, end, left.Step).Count, left.Count)
		if count == 0 {
			return nil
		}
		block := Block{
			Span:   Span{left.First, count, left.Step},
			data:   rows[(left.First-start)*rowSize:],
			stride: min(left.Step, tableRows) * rowSize,
		}
		left.First = left.Row(count)
		left.Count -= count
		return emit(&block)
	}
}
