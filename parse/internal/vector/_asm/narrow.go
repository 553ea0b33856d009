package main

import (
	. "github.com/mmcloughlin/avo/build"
	. "github.com/mmcloughlin/avo/operand"
	. "github.com/mmcloughlin/avo/reg"
)

// A narrowRound uses AVX2.
type narrowRound struct {
	gapBytes, mantissaBytes, standIns, zeros VecVirtual
	moreGapBytes, signs                      VecVirtual
	halves                                   [2]VecVirtual
}

func (r *narrowRound) loadTables(classes Register) {
	r.gapBytes = table(classes, classGap)
	r.mantissaBytes = table(classes, classMantissa)
	r.standIns = table(classes, classStandIn)
	r.moreGapBytes = table(classes, classMoreGap)
	r.signs = table(classes, classSigns)
	r.zeros = vector(repeated("zeroDigits", '0'*everyByte))
}

func table(classes Register, offset int) VecVirtual {
	v := YMM()
	VBROADCASTI128(at(classes, offset), v)
	return v
}

func (r *narrowRound) classify(text Mem) (gap, aboveZero, nextIsMantissa GPVirtual) {
	r.halves = [2]VecVirtual{vector(text), vector(text.Offset(32))}
	gap = maskOf(func(half int) VecVirtual { return isOneOf(r.gapBytes, r.halves[half]) })
	aboveZero = maskOf(func(half int) VecVirtual { return isGreater(r.halves[half], r.zeros) })
	nextIsMantissa = maskOf(func(half int) VecVirtual { return isOneOf(r.mantissaBytes, vector(text.Offset(32*half+1))) })
	return gap, aboveZero, nextIsMantissa
}

func (r *narrowRound) moreGaps(text Mem) GPVirtual {
	return maskOf(func(half int) VecVirtual {
		found := isOneOf(r.signs, r.halves[half])
		VPAND(isOneOf(r.mantissaBytes, vector(text.Offset(32*half-1))), found, found)
		VPOR(isOneOf(r.moreGapBytes, r.halves[half]), found, found)
		return found
	})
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

func (r *narrowRound) storePattern(replace GPVirtual, to Mem) {
	bits := YMM()
	VMOVQ(replace, bits.AsX())
	VPBROADCASTQ(bits.AsX(), bits)
	spreads := [2]Mem{
		constant("spreadLow", 0, everyByte, 2*everyByte, 3*everyByte),
		constant("spreadHigh", 4*everyByte, 5*everyByte, 6*everyByte, 7*everyByte),
	}
	ownBit := repeated("ownBit", 0x8040201008040201)
	for half, bytes := range r.halves {
		chosen, pattern := YMM(), YMM()
		VPSHUFB(spreads[half], bits, chosen)
		VPAND(ownBit, chosen, chosen)
		VPCMPEQB(ownBit, chosen, chosen)
		VPSHUFB(bytes, r.standIns, pattern)
		VPBLENDVB(chosen, pattern, bytes, pattern)
		VMOVDQU(pattern, to.Offset(32*half))
	}
}

func (*narrowRound) appendEnds(mask, offset GPVirtual, next Register) {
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
