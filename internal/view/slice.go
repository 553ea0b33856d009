package view

import (
	"context"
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

// Read passes the rows that s picks to emit, in blocks that are valid during the
// call. It reads all of the table, since the checksum is of the whole.
func (s Slice) Read(ctx context.Context, run Run, rowSize int, emit func(*Block) error) error {
	left := s.Of(run.Rows) // to be passed on
	end := 0               // of the rows that were read
	return run.ReadTable(ctx, func(rows []byte) error {
		start := end
		end += len(rows) / rowSize
		count := min(spanOf(left.First, end, left.Step).Count, left.Count)
		if count == 0 {
			return nil
		}
		block := Block{
			Span:   Span{left.First, count, left.Step},
			data:   rows[(left.First-start)*rowSize:],
			stride: min(left.Step, run.Rows) * rowSize,
		}
		left.First = left.Row(count)
		left.Count -= count
		return emit(&block)
	})
}
