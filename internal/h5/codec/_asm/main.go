// Command _asm generates the AVX2 kernels of package codec.
package main

import (
	. "github.com/mmcloughlin/avo/build"
	. "github.com/mmcloughlin/avo/operand"
	. "github.com/mmcloughlin/avo/reg"
)

const vectorSize = 32

func main() {
	ConstraintExpr("!purego")
	for _, size := range []int{4, 8} {
		shuffle(size)
		unshuffle(size)
	}
	shuffleField()
	unshuffleField()
	adlerSums()
	lastCandidate()
	Generate()
}

func kernel(name, signature string, doc ...string) {
	TEXT(name, NOSPLIT, signature)
	Doc(doc...)
	Pragma("noescape")
}

func zero() VecVirtual {
	v := YMM()
	VPXOR(v, v, v)
	return v
}

func adlerSums() {
	weights := GLOBL("adlerWeights", RODATA|NOPTR)
	for i := range vectorSize {
		DATA(i, U8(vectorSize-i))
	}
	kernel("adlerSums", "func(data []byte) (sum, weighted uint32)",
		"adlerSums returns the sum of data[i] and that of (len(data)-i)*data[i], for one",
		"whole vector or more.")
	data := Load(Param("data").Base(), GP64())
	end := Load(Param("data").Len(), GP64())
	ADDQ(data, end)
	none, sum, earlier, within := zero(), zero(), zero(), zero()
	weight, ones := YMM(), YMM()
	VMOVDQU(weights, weight)
	VPCMPEQW(ones, ones, ones)
	VPSRLW(U8(15), ones, ones)

	Label("vector")
	v, t := YMM(), YMM()
	VMOVDQU(Mem{Base: data}, v)
	VPADDD(sum, earlier, earlier)
	VPSADBW(none, v, t)
	VPADDD(t, sum, sum)
	VPMADDUBSW(weight, v, v)
	VPMADDWD(ones, v, v)
	VPADDD(v, within, within)
	ADDQ(U8(vectorSize), data)
	CMPQ(data, end)
	JB(LabelRef("vector"))

	Comment("Each byte counts 32 times more for every vector after its own.")
	VPSLLD(U8(5), earlier, earlier)
	VPADDD(earlier, within, within)
	for i, lanes := range []VecVirtual{sum, within} {
		x := XMM()
		total := GP32()
		VEXTRACTI128(U8(1), lanes, x)
		VPADDD(lanes.AsX(), x, x)
		VPHADDD(x, x, x)
		VPHADDD(x, x, x)
		VMOVD(x, total)
		Store(total, ReturnIndex(i))
	}
	VZEROUPPER()
	RET()
}

func lastCandidate() {
	kernel("lastCandidate", "func(haystack *byte, places int, needle []byte) (place int, found bool)",
		"lastCandidate finds the last of the first places of haystack where four bytes",
		"spread over needle match. Failing that, it returns how many places, fewer than",
		"a vector, it has not tried.")
	haystack := Load(Param("haystack"), GP64())
	place := Load(Param("places"), GP64())
	needle := Load(Param("needle").Base(), GP64())
	last := Load(Param("needle").Len(), GP64())
	first, third, twoThirds := GP64(), GP64(), GP64()
	XORQ(first, first)
	DECQ(last)
	IMUL3Q(U8(86), last, third) // 86/256 is a third
	SHRQ(U8(8), third)
	MOVQ(last, twoThirds)
	SUBQ(third, twoThirds)
	offsets := []Register{first, last, third, twoThirds}
	want := make([]VecVirtual, len(offsets))
	for i, offset := range offsets {
		want[i] = YMM()
		VPBROADCASTB(Mem{Base: needle, Index: offset, Scale: 1}, want[i])
		ADDQ(haystack, offset)
	}
	all := YMM()
	mask := GP64()
	compare := func(i int, result VecVirtual) {
		VPCMPEQB(Mem{Base: offsets[i], Index: place, Scale: 1}, want[i], result)
	}

	Label("vector")
	SUBQ(U8(vectorSize), place)
	JL(LabelRef("none"))
	compare(0, all)
	for i := 1; i < len(offsets); i++ {
		equal := YMM()
		compare(i, equal)
		VPAND(equal, all, all)
	}
	VPMOVMSKB(all, mask.As32())
	TESTL(mask.As32(), mask.As32())
	JZ(LabelRef("vector"))

	result := func(add Op, found uint8) {
		ADDQ(add, place)
		Store(place, ReturnIndex(0))
		MOVB(U8(found), mask.As8())
		Store(mask.As8(), ReturnIndex(1))
		VZEROUPPER()
		RET()
	}
	BSRL(mask.As32(), mask.As32())
	result(mask, 1)
	Label("none")
	result(U8(vectorSize), 0)
}
