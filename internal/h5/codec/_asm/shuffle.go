package main

import (
	"fmt"
	"math/bits"

	. "github.com/mmcloughlin/avo/build"
	. "github.com/mmcloughlin/avo/operand"
	. "github.com/mmcloughlin/avo/reg"
)

// Each 128-bit lane transposes 16 elements on its own. Number the bytes of a
// lane through all the registers: a round of interleaving rotates that number
// left by one bit. So four rounds turn (element, plane) into (plane, element),
// and as many rounds as the plane has bits turn it back.
const (
	laneSize      = 16
	elementBits   = 4
	denseKernel   = "func(dst, src *byte, planeSize, vectors int)"
	stridedKernel = "func(dst, src *byte, planeSize, vectors, elemSize int)"
)

func interleave(v []VecVirtual, rounds int) []VecVirtual {
	for range rounds {
		var next []VecVirtual
		for i, a := range v[:len(v)/2] {
			b := v[len(v)/2+i]
			low := YMM()
			VPUNPCKLBW(b, a, low)
			VPUNPCKHBW(b, a, b)
			next = append(next, low, b)
		}
		v = next
	}
	return v
}

// eachVector runs body for every 32 elements, with their place in each of size
// planes. The parameter named planes points to the first.
func eachVector(size int, planes string, body func(at []Mem)) {
	stride := Load(Param("planeSize"), GP64())
	count := Load(Param("vectors"), GP64())
	// Each base register serves two planes.
	bases := []Register{Load(Param(planes), GP64())}
	for len(bases) < size/2 {
		next := GP64()
		LEAQ(Mem{Base: bases[len(bases)-1], Index: stride, Scale: 2}, next)
		bases = append(bases, next)
	}
	var at []Mem
	for _, base := range bases {
		at = append(at, Mem{Base: base}, Mem{Base: base, Index: stride, Scale: 1})
	}
	Label("vector")
	body(at)
	for _, base := range bases {
		ADDQ(U8(vectorSize), base)
	}
	DECQ(count)
	JNZ(LabelRef("vector"))
	VZEROUPPER()
	RET()
}

func registers(n int) []VecVirtual {
	v := make([]VecVirtual, n)
	for i := range v {
		v[i] = YMM()
	}
	return v
}

func toPlanes(elements []VecVirtual, at []Mem) {
	for p, plane := range interleave(elements, elementBits) {
		VMOVDQU(plane, at[p])
	}
}

func fromPlanes(at []Mem) []VecVirtual {
	planes := registers(len(at))
	for p, plane := range planes {
		VMOVDQU(at[p], plane)
	}
	return interleave(planes, bits.TrailingZeros(uint(len(at))))
}

func shuffle(size int) {
	name := fmt.Sprint("shuffle", size)
	kernel(name, denseKernel, fmt.Sprintf("%s shuffles 32*vectors elements of %d bytes.", name, size))
	src := Load(Param("src"), GP64())
	eachVector(size, "dst", func(at []Mem) {
		elements := registers(size)
		for i, v := range elements {
			VMOVDQU(Mem{Base: src, Disp: laneSize * i}, v.AsX())
			VINSERTI128(U8(1), Mem{Base: src, Disp: laneSize * (size + i)}, v, v)
		}
		toPlanes(elements, at)
		ADDQ(U32(vectorSize*size), src)
	})
}

func unshuffle(size int) {
	name := fmt.Sprint("unshuffle", size)
	kernel(name, denseKernel, fmt.Sprintf("%s undoes shuffle%d.", name, size))
	dst := Load(Param("dst"), GP64())
	eachVector(size, "src", func(at []Mem) {
		elements := fromPlanes(at)
		for i := 0; i < size; i += 2 {
			for lane, selector := range []U8{0x20, 0x31} {
				v := YMM()
				VPERM2I128(selector, elements[i+1], elements[i], v)
				VMOVDQU(v, Mem{Base: dst, Disp: laneSize * (lane*size + i)})
			}
		}
		ADDQ(U32(vectorSize*size), dst)
	})
}

// eachPair runs body for the 16 pairs of records that fill the low lanes of v
// and then the high ones, and moves records past them.
func eachPair(v []VecVirtual, records, size Register, body func(v VecVirtual, high bool, first, second Mem)) {
	for _, high := range []bool{false, true} {
		for _, r := range v {
			body(r, high, Mem{Base: records}, Mem{Base: records, Index: size, Scale: 1})
			LEAQ(Mem{Base: records, Index: size, Scale: 2}, records)
		}
	}
}

func shuffleField() {
	kernel("shuffleField", stridedKernel, "shuffleField is shuffle8 for eight bytes out of every elemSize.")
	src := Load(Param("src"), GP64())
	size := Load(Param("elemSize"), GP64())
	eachVector(8, "dst", func(at []Mem) {
		elements := registers(8)
		eachPair(elements, src, size, func(v VecVirtual, high bool, first, second Mem) {
			pair := v.AsX()
			if high {
				pair = XMM()
			}
			VMOVQ(first, pair)
			VMOVHPS(second, pair, pair)
			if high {
				VINSERTI128(U8(1), pair, v, v)
			}
		})
		toPlanes(elements, at)
	})
}

func unshuffleField() {
	kernel("unshuffleField", stridedKernel, "unshuffleField undoes shuffleField.")
	dst := Load(Param("dst"), GP64())
	size := Load(Param("elemSize"), GP64())
	eachVector(8, "src", func(at []Mem) {
		eachPair(fromPlanes(at), dst, size, func(v VecVirtual, high bool, first, second Mem) {
			if high {
				VEXTRACTI128(U8(1), v, v.AsX())
			}
			VMOVQ(v.AsX(), first)
			VMOVHPS(v.AsX(), second)
		})
	})
}
