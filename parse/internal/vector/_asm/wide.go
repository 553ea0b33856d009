package main

import (
	. "github.com/mmcloughlin/avo/build"
	. "github.com/mmcloughlin/avo/operand"
	. "github.com/mmcloughlin/avo/reg"
)

// A wideRound uses AVX-512.
type wideRound struct {
	gapBytes, mantissaBytes, standIns, zeros VecVirtual
	moreGapBytes, signs                      VecVirtual
	indexes                                  VecVirtual // 0 to 63
	bytes                                    VecVirtual
}

func (r *wideRound) loadTables(classes Register) {
	r.gapBytes = wideTable(at(classes, classGap))
	r.mantissaBytes = wideTable(at(classes, classMantissa))
	r.standIns = wideTable(at(classes, classStandIn))
	r.moreGapBytes = wideTable(at(classes, classMoreGap))
	r.signs = wideTable(at(classes, classSigns))
	r.zeros = wideTable(repeated("zeroDigits", '0'*everyByte))
	var indexes []uint64
	for i := range uint64(8) {
		indexes = append(indexes, 0x0706050403020100+8*i*everyByte)
	}
	r.indexes = wideVector(constant("indexes", indexes...))
}

func wideTable(m Mem) VecVirtual {
	v := ZMM()
	VBROADCASTI32X4(m, v)
	return v
}

func wideVector(m Mem) VecVirtual {
	v := ZMM()
	VMOVDQU64(m, v)
	return v
}

func (r *wideRound) classify(text Mem) (gap, aboveZero, nextIsMantissa GPVirtual) {
	r.bytes = wideVector(text)
	above := K()
	VPCMPGTB(r.zeros, r.bytes, above)
	return maskOfOneOf(r.gapBytes, r.bytes), fromMask(above), maskOfOneOf(r.mantissaBytes, wideVector(text.Offset(1)))
}

func (r *wideRound) moreGaps(text Mem) GPVirtual {
	found := areOneOf(r.signs, r.bytes)
	KANDQ(areOneOf(r.mantissaBytes, wideVector(text.Offset(-1))), found, found)
	KORQ(areOneOf(r.moreGapBytes, r.bytes), found, found)
	return fromMask(found)
}

// areOneOf is like isOneOf.
func areOneOf(table, bytes VecVirtual) OpmaskVirtual {
	found, equal := ZMM(), K()
	VPSHUFB(bytes, table, found)
	VPCMPEQB(bytes, found, equal)
	return equal
}

func maskOfOneOf(table, bytes VecVirtual) GPVirtual { return fromMask(areOneOf(table, bytes)) }

func fromMask(k OpmaskVirtual) GPVirtual {
	r := GP64()
	KMOVQ(k, r)
	return r
}

func toMask(r GPVirtual) OpmaskVirtual {
	k := K()
	KMOVQ(r, k)
	return k
}

func (r *wideRound) storePattern(replace GPVirtual, to Mem) {
	VPSHUFB(r.bytes, r.standIns, toMask(replace), r.bytes)
	VMOVDQU64(r.bytes, to)
}

func (r *wideRound) appendEnds(mask, offset GPVirtual, next Register) {
	indexes, ends, offsets := ZMM(), ZMM(), ZMM()
	VMOVDQA64(r.indexes, indexes) // Zen 4 would wait for the register's old value
	VPCOMPRESSB(r.indexes, toMask(mask), indexes)
	VPMOVZXBW(indexes.AsY(), ends)
	VPBROADCASTW(offset.As32(), offsets)
	VPADDW(offsets, ends, ends)
	VMOVDQU64(ends, at(next, 0))
	POPCNTQ(mask, mask)
	LEAQ(indexed(next, mask, 2, 0), next)
}
