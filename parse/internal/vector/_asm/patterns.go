package main

import (
	. "github.com/mmcloughlin/avo/build"
	. "github.com/mmcloughlin/avo/operand"
	. "github.com/mmcloughlin/avo/reg"
)

// makePatterns works on 64 bytes at a time, with one bit for each in a mask.
func makePatterns() {
	kernel("makePatterns", "func(text *byte, size int, classes *byte, patterns *byte, ends *uint16) int",
		"makePatterns stores the pattern of a text that starts with a line, and the",
		"offsets at which its fields end. It returns the count of those. size is a",
		"positive multiple of 64. It reads one byte more, and may store 4 more ends.")
	text, patterns, ends := argument("text"), argument("patterns"), argument("ends")
	classes := argument("classes")
	gapBytes, mantissaBytes, standIns := YMM(), YMM(), YMM()
	for i, table := range []VecVirtual{gapBytes, mantissaBytes, standIns} {
		VBROADCASTI128(at(classes, 16*i), table)
	}
	zeros := vector(repeated("zeroDigits", '0'*everyByte))

	Comment("What one round hands to the next. A line starts as if after a gap.")
	lastWasGap, inLeadingZeros, inExponent := number(1), number(1), number(0)
	firstIsMantissa := GP64()
	first := vector(at(text, 0))
	VPMOVMSKB(isOneOf(mantissaBytes, first), firstIsMantissa.As32())
	ANDL(U8(1), firstIsMantissa.As32())
	offset := number(0)

	Label("round")
	halves := [2]VecVirtual{vector(indexed(text, offset, 1, 0)), vector(indexed(text, offset, 1, 32))}
	gap := maskOf(func(half int) VecVirtual { return isOneOf(gapBytes, halves[half]) })
	nonzero := maskOf(func(half int) VecVirtual { return isGreater(halves[half], zeros) })
	nextIsMantissa := maskOf(func(half int) VecVirtual {
		return isOneOf(mantissaBytes, vector(indexed(text, offset, 1, 32*half+1)))
	})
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

	storePattern(halves, replace, standIns, indexed(patterns, offset, 1, 0))
	storeSetBits(fieldEnds, offset, ends)
	ADDQ(U8(64), offset)
	CMPQ(offset, argument("size"))
	JB(LabelRef("round"))
	SUBQ(argument("ends"), ends)
	SHRQ(U8(1), ends)
	leave(ends)
}

// isOneOf marks the bytes that table holds at the index of their low four bits.
func isOneOf(table, bytes VecVirtual) VecVirtual {
	found := YMM()
	VPSHUFB(bytes, table, found)
	VPCMPEQB(bytes, found, found)
	return found
}

func isGreater(bytes, limit VecVirtual) VecVirtual {
	greater := YMM()
	VPCMPGTB(limit, bytes, greater)
	return greater
}

// maskOf returns a bit for each byte of two vectors.
func maskOf(test func(half int) VecVirtual) GPVirtual {
	low, high := GP64(), GP64()
	VPMOVMSKB(test(0), low.As32())
	VPMOVMSKB(test(1), high.As32())
	SHLQ(U8(32), high)
	ORQ(high, low)
	return low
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

// storePattern stores halves, with stand-ins for the bytes that replace names.
func storePattern(halves [2]VecVirtual, replace GPVirtual, standIns VecVirtual, to Mem) {
	bits := YMM()
	VMOVQ(replace, bits.AsX())
	VPBROADCASTQ(bits.AsX(), bits)
	spreads := [2]Mem{
		constant("spreadLow", 0, everyByte, 2*everyByte, 3*everyByte),
		constant("spreadHigh", 4*everyByte, 5*everyByte, 6*everyByte, 7*everyByte),
	}
	ownBit := repeated("ownBit", 0x8040201008040201)
	for half, bytes := range halves {
		chosen, pattern := YMM(), YMM()
		VPSHUFB(spreads[half], bits, chosen)
		VPAND(ownBit, chosen, chosen)
		VPCMPEQB(ownBit, chosen, chosen)
		VPSHUFB(bytes, standIns, pattern)
		VPBLENDVB(chosen, pattern, bytes, pattern)
		VMOVDQU(pattern, to.Offset(32*half))
	}
}

// storeSetBits appends offset plus the index of each bit of mask to the list at next.
func storeSetBits(mask, offset GPVirtual, next Register) {
	Comment("Storing four at a time, needed or not, leaves few branches to mispredict.")
	to, count := copyOf(next), GP64()
	POPCNTQ(mask, count)
	LEAQ(indexed(next, count, 2, 0), next)
	Label("fourBits")
	for k := range 4 {
		index := GP64()
		TZCNTQ(mask, index)
		BLSRQ(mask, mask)
		ADDQ(offset, index)
		MOVW(index.As16(), at(to, 2*k))
	}
	ADDQ(U8(8), to)
	CMPQ(to, next)
	JB(LabelRef("fourBits"))
}
