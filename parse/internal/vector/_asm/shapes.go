package main

import (
	"fmt"
	"math"

	. "github.com/mmcloughlin/avo/build"
	. "github.com/mmcloughlin/avo/operand"
	. "github.com/mmcloughlin/avo/reg"
)

const slotMask = 1<<14 - 1

// A search holds the registers of findShapes.
type search struct {
	patterns, slots, shapes Register
	prefixes                Register // the address after 32 bytes that have all bits set
	start, slot, shape, tag GPVirtual
	minusSize               GPVirtual
}

// findShapes generates a kernel that, if isWide, expects found to hold what guessSlots has stored.
func findShapes(name string, isWide bool) {
	kernel(name,
		"func(patterns *byte, starts, ends *uint16, places *uint32, count int, slots *uint32, shapes *byte, found *uint32) (done, freeSlot int)",
		name+" stores the offset in shapes of the shape of each of count > 0 segments.",
		"Segment i lies between its start and its end. It stops at the first segment whose shape is",
		"missing, and then returns the slot for that shape, unless the segment is too long.",
		"It reads 64 bytes from the start of a segment.")
	starts, ends, places, found := argument("starts"), argument("ends"), argument("places"), argument("found")
	s := search{
		patterns: argument("patterns"), slots: argument("slots"), shapes: argument("shapes"), prefixes: GP64(),
		start: GP64(), slot: number(0), shape: GP64(), tag: GP64(), minusSize: GP64(),
	}
	const all = math.MaxUint64
	LEAQ(constant("prefixes", all, all, all, all, 0, 0, 0, 0).Offset(32), s.prefixes)
	i := number(0)

	if isWide {
		s.confirmGuesses(newQuartet(s.patterns, starts, ends, places), i, found)
	}
	Label("segment")
	end := GP64()
	MOVWLZX(indexed(starts, i, 2, 0), s.start.As32())
	MOVWLZX(indexed(ends, i, 2, 0), end.As32())
	MOVQ(s.start, s.minusSize)
	SUBQ(end, s.minusSize)
	MOVL(indexed(places, i, 4, 0), s.tag.As32())
	SUBL(s.minusSize.As32(), s.tag.As32())
	CMPQ(s.minusSize, I8(-32))
	JB(LabelRef("long"))
	s.lookUp(1)
	Label("found")
	MOVL(s.shape.As32(), indexed(found, i, 4, 0))
	INCQ(i)
	if isWide {
		TESTQ(U32(3), i)
		JE(LabelRef("nextFour"))
	}
	CMPQ(i, inFrame("count"))
	JB(LabelRef("segment"))
	if isWide {
		Label("nextFour")
		CMPQ(i, inFrame("count"))
		JB(LabelRef("four"))
	}
	Label("done")
	leave(i, s.slot)

	Label("long")
	CMPQ(s.minusSize, I8(-64))
	JB(LabelRef("done"))
	s.lookUp(2)
	JMP(LabelRef("found"))
	s.tryNextSlot(1)
	s.tryNextSlot(2)
}

// lookUp finds the shape of a segment that fills so many vectors.
func (s *search) lookUp(vectors int) {
	var segment []VecVirtual
	for k := range vectors {
		segment = append(segment, vector(indexed(s.patterns, s.start, 1, 32*k)))
	}
	last := segment[vectors-1]
	VPAND(indexed(s.prefixes, s.minusSize, 1, 32*(vectors-1)), last, last)
	VMOVD(hash(segment), s.slot.As32())
	Comment("The tag keeps apart the same pattern in different places.")
	XORL(s.tag.As32(), s.slot.As32())

	Label(fmt.Sprint("probe", vectors))
	ANDL(U32(slotMask), s.slot.As32())
	MOVL(indexed(s.slots, s.slot, 4, 0), s.shape.As32())
	other := LabelRef(fmt.Sprint("other", vectors))
	CMPL(s.tag.As32(), indexed(s.shapes, s.shape, 1, shapeTag))
	JNE(other)
	for k, part := range segment {
		difference := YMM()
		VPXOR(indexed(s.shapes, s.shape, 1, shapePattern+32*k), part, difference)
		VPTEST(difference, difference)
		JNE(other)
	}
}

// tryNextSlot goes on after a slot that holds another shape, or none.
func (s *search) tryNextSlot(vectors int) {
	Label(fmt.Sprint("other", vectors))
	TESTL(s.shape.As32(), s.shape.As32())
	JE(LabelRef("done"))
	INCL(s.slot.As32())
	JMP(LabelRef(fmt.Sprint("probe", vectors)))
}

// hash mixes the bytes of segment. Two rounds of AES let each byte reach every other.
func hash(segment []VecVirtual) VecVirtual {
	state := XMM()
	for k, part := range segment {
		high := XMM()
		VEXTRACTI128(U8(1), part, high)
		if k == 0 {
			VAESENC(high, part.AsX(), state)
			continue
		}
		VAESENC(part.AsX(), state, state)
		VAESENC(high, state, state)
	}
	VAESENC(state, state, state)
	VAESENC(state, state, state)
	return state
}

// The offsets in a summary, and its size.
const (
	summaryUnion = 0
	summaryGap   = 32
	summarySize  = 64
)

func summarize() {
	kernel("summarize", "func(shapes *byte, found *uint32, rows, cols int, summaries *uint64)",
		"summarize adds the shapes of rows > 0 rows to the summaries of their columns, and",
		"to one more for the gap at the end of the line.")
	shapes, bottom, size := argument("shapes"), argument("found"), argument("rows")
	cols, summary := argument("cols"), argument("summaries")
	stride := copyOf(cols)
	SHLQ(U8(2), stride)
	Comment("The offset of a row counts up to zero, from the top to below the last row.")
	IMULQ(stride, size)
	ADDQ(size, bottom)
	NEGQ(size)

	column := func(label string, hasSegment, hasSegmentBefore bool) {
		union, widest := vector(at(summary, summaryUnion)), vector(at(summary, summaryGap))
		row := copyOf(size)
		Label(label)
		shape, gap := GP64(), YMM()
		if hasSegment {
			MOVL(indexed(bottom, row, 1, 0), shape.As32())
			VPOR(indexed(shapes, shape, 1, shapeUnion), union, union)
			VMOVDQU(indexed(shapes, shape, 1, shapeGap), gap)
		}
		if hasSegmentBefore {
			MOVL(indexed(bottom, row, 1, -4), shape.As32())
			if share := indexed(shapes, shape, 1, shapeNextGap); hasSegment {
				VPADDB(share, gap, gap)
			} else {
				VMOVDQU(share, gap)
			}
		}
		VPMAXSB(gap, widest, widest)
		ADDQ(stride, row)
		JNE(LabelRef(label))
		VMOVDQU(union, at(summary, summaryUnion))
		VMOVDQU(widest, at(summary, summaryGap))
		ADDQ(U8(summarySize), summary)
		ADDQ(U8(4), bottom)
	}

	column("first", true, false)
	Label("column")
	DECQ(cols)
	JE(LabelRef("lineEnd"))
	column("later", true, true)
	JMP(LabelRef("column"))
	Label("lineEnd")
	column("last", false, true)
	leave()
}
