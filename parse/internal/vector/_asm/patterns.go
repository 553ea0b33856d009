package main

import (
	. "github.com/mmcloughlin/avo/build"
	. "github.com/mmcloughlin/avo/operand"
	. "github.com/mmcloughlin/avo/reg"
)

// A round is the vector code for 64 bytes of text. Its masks have a bit for each.
type round interface {
	// loadTables comes before the first round.
	loadTables(classes Register)

	// classify returns which bytes belong to a gap, which are above '0', and which
	// stand before a byte of a mantissa.
	classify(text Mem) (gap, aboveZero, nextIsMantissa GPVirtual)

	// moreGaps returns which bytes belong to a gap by the tables that are seldom
	// needed. A sign that ends a field passes for such a byte.
	moreGaps(text Mem) GPVirtual

	// storePattern stores the bytes, with stand-ins for those that replace names.
	storePattern(replace GPVirtual, to Mem)

	// appendEnds appends offset plus the index of each bit of mask to the list that
	// ends at next. It may write over 32 more.
	appendEnds(mask, offset GPVirtual, next Register)
}

// The offsets in byteClasses.
const (
	classGap      = 0
	classMantissa = 16
	classStandIn  = 32
	classMoreGap  = 48
	classSigns    = 64
)

func makePatterns(name, instructions string, r round) {
	kernel(name, "func(text *byte, size int, classes, patterns *byte, ends *uint16, hasMore bool) int",
		name+" stores the pattern of a text that starts with a line, and the",
		"offsets at which its fields end. It returns the count of those. size is a",
		"positive multiple of 64. It reads one byte more on both sides, and may store 32 more ends.",
		"It needs "+instructions+".")
	text, patterns, ends, classes := argument("text"), argument("patterns"), argument("ends"), argument("classes")
	r.loadTables(classes)

	Comment("What one round hands to the next. A line starts as if after a gap.")
	lastWasGap, inLeadingZeros, inExponent := number(1), number(1), number(0)
	firstIsMantissa := GP64()
	VPMOVMSKB(isOneOf(table(classes, classMantissa), vector(at(text, 0))), firstIsMantissa.As32())
	ANDL(U8(1), firstIsMantissa.As32())
	offset := number(0)

	Label("round")
	PREFETCHT0(indexed(text, offset, 1, 2048))
	gap, nonzero, nextIsMantissa := r.classify(indexed(text, offset, 1, 0))
	skipUnless("hasMore", "classified")
	ORQ(r.moreGaps(indexed(text, offset, 1, 0)), gap)
	Label("classified")
	ANDNQ(nonzero, gap, nonzero)
	mantissa := shiftOn(nextIsMantissa, firstIsMantissa)

	Comment("The zeros that matter are those from a gap on, and one that ends a mantissa.")
	replace := copyOf(nonzero)
	fillUpTo(replace, gap, inLeadingZeros)
	ANDNQ(nextIsMantissa, replace, replace)
	ORQ(nonzero, replace)
	ANDQ(mantissa, replace)

	Comment("An exponent starts with a byte that is no part of a mantissa, nor the first of its field.")
	afterGap := shiftOn(gap, lastWasGap)
	exponentStart := mantissa
	ORQ(afterGap, exponentStart)
	ORQ(gap, exponentStart)
	NOTQ(exponentStart)
	fieldEnds := afterGap
	ANDNQ(gap, afterGap, fieldEnds)
	exponent := gap
	fillUpTo(exponent, exponentStart, inExponent)
	ANDNQ(replace, exponent, replace)

	r.storePattern(replace, indexed(patterns, offset, 1, 0))
	r.appendEnds(fieldEnds, offset, ends)
	ADDQ(U8(64), offset)
	CMPQ(offset, argument("size"))
	JB(LabelRef("round"))
	SUBQ(argument("ends"), ends)
	SHRQ(U8(1), ends)
	leave(ends)
}

// shiftOn returns mask with each bit moved on to the next byte. carry holds the
// bit that passes from round to round.
func shiftOn(mask, carry GPVirtual) GPVirtual {
	shifted := GP64()
	LEAQ(indexed(carry, mask, 2, 0), shifted)
	MOVQ(mask, carry)
	SHRQ(U8(63), carry)
	return shifted
}

// fillUpTo sets the bits of stops that lie between one of starts and the next
// stop, by a subtraction whose borrow runs that far. The bits at the starts and
// the stops themselves mean nothing afterwards.
func fillUpTo(stops, starts, borrow GPVirtual) {
	NEGQ(borrow)
	SBBQ(starts, stops)
	SBBQ(borrow, borrow)
}
