// Command _asm generates the AVX2 kernels of package vector. blocks_amd64.go
// there says how they work together, and shapes_amd64.go what a shape is.
package main

import (
	"math"

	. "github.com/mmcloughlin/avo/build"
	. "github.com/mmcloughlin/avo/operand"
	. "github.com/mmcloughlin/avo/reg"
)

func main() {
	ConstraintExpr("!purego")
	findEdges()
	gatherDigits()
	convertDigits()
	measureEdges()
	uniteTraits()
	truncate()
	Generate()
}

func kernel(name, signature string, doc ...string) {
	TEXT(name, NOSPLIT, signature)
	Doc(doc...)
	Pragma("noescape")
}

func argument(name string) Register { return Load(Param(name), GP64()) }

func at(base Register, offset int) Mem { return Mem{Base: base, Disp: offset} }

func indexed(base, index Register, scale uint8, offset int) Mem {
	return Mem{Base: base, Index: index, Scale: scale, Disp: offset}
}

// repeated declares a vector that holds word four times.
func repeated(name string, word uint64) Mem {
	m := GLOBL(name, RODATA|NOPTR)
	for i := range 4 {
		DATA(8*i, U64(word))
	}
	return m
}

func repeated32(name string, word uint32) Mem { return repeated(name, uint64(word)*(1<<32+1)) }

func repeatedFloat(name string, x float64) Mem { return repeated(name, math.Float64bits(x)) }

func vector(m Mem) VecVirtual {
	v := YMM()
	VMOVDQU(m, v)
	return v
}

func zeroVector() VecVirtual {
	v := YMM()
	VPXOR(v, v, v)
	return v
}

func zero() GPVirtual {
	r := GP64()
	XORL(r.As32(), r.As32())
	return r
}

func leave(result Register) {
	Store(result, ReturnIndex(0))
	VZEROUPPER()
	RET()
}

func findEdges() {
	kernel("findEdges", "func(text *byte, size int, gaps *[16]byte, ones *[256][8]uint16, edges *uint16) int",
		"findEdges stores the offsets at which text passes from a gap to a field or",
		"back, and returns their count. size is a positive multiple of 64, and edges",
		"has room for 8 more. A byte belongs to a gap if gaps holds it at the index",
		"of its low four bits. ones lists the set bits of each byte.")
	text, end, ones, edges := argument("text"), argument("size"), argument("ones"), argument("edges")
	ADDQ(text, end)
	gaps := YMM()
	VBROADCASTI128(at(argument("gaps"), 0), gaps)
	eight, offset := vector(repeated("eights", 0x0008000800080008)), zeroVector()
	count, carry := zero(), GP64()
	MOVQ(U32(1), carry)

	Label("block")
	masks := [2]GPVirtual{GP64(), GP64()}
	for i, mask := range masks {
		bytes, found := vector(at(text, 32*i)), YMM()
		VPSHUFB(bytes, gaps, found)
		VPCMPEQB(bytes, found, found)
		VPMOVMSKB(found, mask.As32())
	}
	inGap, changes := masks[0], masks[1]
	SHLQ(U8(32), masks[1])
	ORQ(masks[1], inGap)
	LEAQ(indexed(carry, inGap, 2, 0), changes)
	XORQ(inGap, changes)
	RORXQ(U8(63), inGap, carry)
	ANDL(U8(1), carry.As32())
	Comment("A table turns each byte of the mask into offsets, with no branch to mispredict.")
	for i := range 8 {
		entry, offsets := GP64(), XMM()
		RORXQ(U8((8*i-4)&63), changes, entry)
		ANDL(U32(0xff0), entry.As32())
		VPADDW(indexed(ones, entry, 1, 0), offset.AsX(), offsets)
		VMOVDQU(offsets, indexed(edges, count, 2, 0))
		POPCNTL(entry.As32(), entry.As32())
		ADDQ(entry, count)
		VPADDW(eight.AsX(), offset.AsX(), offset.AsX())
	}
	ADDQ(U8(64), text)
	CMPQ(text, end)
	JB(LabelRef("block"))
	leave(count)
}

// The offsets in a shape.
const (
	shapeBase    = 0
	shapeMask    = 32
	shapeShuffle = 64
	shapeTraits  = 96
	shapeLength  = 104

	slotBits = 14
)

func gatherDigits() {
	kernel("gatherDigits",
		"func(text *byte, edges *uint16, count int, multiplier uint64, slots *uint16, shapes *byte, digits *[32]byte, traits *uint64) int",
		"gatherDigits checks each of count > 0 fields against the shape that its hash",
		"names, and stores its digits, in pairs, and the shape's traits. It returns the",
		"count of fields before the first that does not match. It reads text from 16",
		"bytes before a field's end to 32 after its start.")
	text, edges, count, multiplier := argument("text"), argument("edges"), argument("count"), argument("multiplier")
	slots, shapes, digits, traits := argument("slots"), argument("shapes"), argument("digits"), argument("traits")
	nines, tens := vector(repeated("nines", 0x0909090909090909)), vector(repeated("tens", 0x010a010a010a010a))
	i := zero()

	Label("field")
	start, length, shape := GP64(), GP64(), GP64()
	MOVWLZX(indexed(edges, i, 4, 0), start.As32())
	MOVWLZX(indexed(edges, i, 4, 2), length.As32())
	head, field, wrong := vector(indexed(text, start, 1, 0)), YMM(), YMM()
	VINSERTI128(U8(1), indexed(text, length, 1, -16), head, field)
	SUBL(start.As32(), length.As32())
	Comment("Of the characters of a number, only the digits have bit 4 set.")
	VPSLLW(U8(3), head, head)
	VPMOVMSKB(head, shape.As32())
	BZHIQ(length, shape, shape)
	BTSQ(length, shape)
	IMULQ(multiplier, shape)
	SHRQ(U8(64-slotBits), shape)
	MOVWLZX(indexed(slots, shape, 2, 0), shape.As32())
	ADDQ(shapes, shape)
	CMPQ(length, at(shape, shapeLength))
	JNE(LabelRef("done"))

	VPSUBB(at(shape, shapeBase), field, field)
	VPAND(at(shape, shapeMask), field, wrong)
	VPSHUFB(at(shape, shapeShuffle), field, field)
	VPSUBUSB(nines, field, head)
	VPOR(head, wrong, wrong)
	VPTEST(wrong, wrong)
	JNE(LabelRef("done"))
	VPMADDUBSW(tens, field, field)
	VMOVDQU(field, at(digits, 0))
	MOVQ(at(shape, shapeTraits), shape)
	MOVQ(shape, indexed(traits, i, 8, 0))
	ADDQ(U8(32), digits)
	INCQ(i)
	CMPQ(i, count)
	JB(LabelRef("field"))
	Label("done")
	leave(i)
}

// The offsets of the vectors in traitMasks.
const (
	maskScale = 32 * iota
	maskDigits
	maskNegative
	maskPositive
	maskLeadingZero
	maskZeroPoint
)

func convertDigits() {
	kernel("convertDigits",
		"func(digits *[32]byte, traits *uint64, count int, masks *[6][4]uint64, powers *float64, margin float64, values *float64) int",
		"convertDigits turns what gatherDigits stored into values, four at a time, and",
		"completes their traits. It returns the index of the first value that it cannot",
		"round with certainty, or at least count. The last group must be filled up with",
		"zeros. It overwrites digits. powers points at the pair for 1e-22.")
	digits, traits, count := argument("digits"), argument("traits"), argument("count")
	masks, powers, values := argument("masks"), argument("powers"), argument("values")
	margin := YMM()
	Load(Param("margin"), margin.AsX())
	VBROADCASTSD(margin.AsX(), margin)
	hundreds, myriads := vector(repeated32("hundreds", 1<<16|100)), vector(repeated32("myriads", 1<<16|10000))
	minus, e8, zeros := vector(repeated32("minus", 2e7)), vector(repeatedFloat("e8", 1e8)), zeroVector()
	const highs, lows, indexes, signBits = 0, 32, 64, 96 // what the first loop leaves in place of the digits
	i, first := zero(), GP64()
	MOVQ(digits, first)

	Comment("Two short loops overlap more fields than one long one.")
	Label("four")
	Comment("Each field becomes four numbers of 8 digits: a, b, exponent and c.")
	var fields [4]VecVirtual
	for k := range fields {
		fields[k] = YMM()
		VPMADDWD(at(digits, 32*k), hundreds, fields[k])
	}
	for k := 0; k < 4; k += 2 {
		VPACKUSDW(fields[k+1], fields[k], fields[k])
		VPMADDWD(myriads, fields[k], fields[k])
	}
	ae, bc := YMM(), YMM()
	VSHUFPS(U8(0x88), fields[2], fields[0], ae)
	VSHUFPS(U8(0xdd), fields[2], fields[0], bc)

	Comment("A minus sign has become a leading digit 2.")
	positive, signs := YMM(), YMM()
	VPCMPGTD(ae, minus, positive)
	VPANDN(minus, positive, signs)
	VPSUBD(signs, ae, ae)
	exponent, index := YMM(), YMM()
	VPXOR(positive, ae, exponent)
	VPSUBD(exponent, positive, exponent)
	VEXTRACTI128(U8(1), exponent, exponent.AsX())
	VPMOVSXDQ(exponent.AsX(), exponent)
	VPMOVSXDQ(positive.AsX(), positive)
	t := vector(indexed(traits, i, 8, 0))
	VPAND(at(masks, maskScale), t, index)
	VPADDQ(exponent, index, index)
	VPSLLQ(U8(4), index, index)
	VMOVDQU(index, at(digits, indexes))

	Comment("The 22 digits, exactly, as high + low.")
	a, b, c, high, low := YMM(), YMM(), YMM(), YMM(), YMM()
	VCVTDQ2PD(ae.AsX(), a)
	VCVTDQ2PD(bc.AsX(), b)
	VEXTRACTI128(U8(1), bc, c.AsX())
	VCVTDQ2PD(c.AsX(), c)
	VFMADD213PD(b, e8, a)
	VMOVAPD(c, high)
	VFMADD231PD(a, e8, high)
	VMOVAPD(high, low)
	VFMSUB231PD(a, e8, low)
	VADDPD(c, low, low)

	completeTraits(t, ae, positive, high, zeros, masks)
	VMOVDQU(t, indexed(traits, i, 8, 0))
	VMOVDQU(high, at(digits, highs))
	VMOVDQU(low, at(digits, lows))
	VPANDN(repeated("signBits", 1<<63), positive, positive)
	VMOVDQU(positive, at(digits, signBits))
	ADDQ(U32(128), digits)
	ADDQ(U8(4), i)
	CMPQ(i, count)
	JB(LabelRef("four"))

	MOVQ(first, digits)
	XORL(i.As32(), i.As32())
	Label("round")
	value, other := multiply(vector(at(digits, highs)), vector(at(digits, lows)), margin, powers, at(digits, indexes))
	certain := GP64()
	VCMPPD(U8(0), value, other, other)
	VMOVMSKPD(other, certain.As32())
	VPOR(at(digits, signBits), value, value)
	VMOVDQU(value, indexed(values, i, 8, 0))
	XORL(U8(15), certain.As32())
	JNE(LabelRef("uncertain"))
	ADDQ(U32(128), digits)
	ADDQ(U8(4), i)
	CMPQ(i, count)
	JB(LabelRef("round"))
	leave(i)

	Label("uncertain")
	TZCNTL(certain.As32(), certain.As32())
	ADDQ(certain, i)
	leave(i)
}

// completeTraits takes from t, the traits of a shape, those that the values do not have.
func completeTraits(t, a, positive, high, zeros VecVirtual, masks Register) {
	Comment("Leading zeros are not significant, and zero has no significant digit.")
	isZero, leading, below := YMM(), YMM(), XMM()
	VPCMPEQQ(zeros, high, isZero)
	VPCMPGTD(repeated32("nine", 9), a.AsX(), leading.AsX())
	for _, limit := range []struct {
		name  string
		value uint32
	}{{"twoNines", 99}, {"threeNines", 999}, {"fourNines", 9999}, {"fiveNines", 99999}} {
		VPCMPGTD(repeated32(limit.name, limit.value), a.AsX(), below)
		VPADDD(below, leading.AsX(), leading.AsX())
	}
	VPADDD(repeated32("five", 5), leading.AsX(), leading.AsX())
	VPMOVZXDQ(leading.AsX(), leading)
	significant, drop, some := YMM(), YMM(), YMM()
	VPAND(at(masks, maskDigits), t, significant)
	VPXOR(significant, t, t)
	VPSRLVQ(leading, significant, significant)
	VPANDN(significant, isZero, significant)
	VPOR(significant, t, t)

	VPCMPEQQ(zeros, leading, drop)
	VPAND(at(masks, maskLeadingZero), drop, drop)
	VPAND(at(masks, maskZeroPoint), isZero, some)
	VPOR(some, drop, drop)
	VPAND(at(masks, maskNegative), positive, some)
	VPOR(some, drop, drop)
	VPANDN(at(masks, maskPositive), positive, some)
	VPOR(some, drop, drop)
	VPANDN(t, drop, t)
}

// multiply returns both ends of an interval around (high + low) × the powers at indexes.
func multiply(high, low, margin VecVirtual, powers Register, indexes Mem) (upper, lower VecVirtual) {
	Comment("The product in twice the precision, as in convert.")
	pairs := [2]VecVirtual{YMM(), YMM()}
	for k := range 4 {
		index := GP64()
		MOVQ(indexes.Offset(8*k), index)
		if k < 2 {
			VMOVDQU(indexed(powers, index, 1, 0), pairs[k].AsX())
		} else {
			VINSERTI128(U8(1), indexed(powers, index, 1, 0), pairs[k-2], pairs[k-2])
		}
	}
	powerHigh, powerLow, product := YMM(), YMM(), YMM()
	VUNPCKLPD(pairs[1], pairs[0], powerHigh)
	VUNPCKHPD(pairs[1], pairs[0], powerLow)
	VMULPD(high, powerHigh, product)
	upper, lower = YMM(), YMM()
	VMOVAPD(product, upper)
	VFMSUB231PD(high, powerHigh, upper)
	VFMADD231PD(high, powerLow, upper)
	VFMADD231PD(low, powerHigh, upper)
	VMOVAPD(upper, lower)
	VFMADD231PD(product, margin, upper)
	VFNMADD231PD(product, margin, lower)
	VADDPD(product, upper, upper)
	VADDPD(product, lower, lower)
	return upper, lower
}

func measureEdges() {
	kernel("measureEdges", "func(edges *uint16, stride int, rows int, spreads *[4][16]uint16)",
		"measureEdges looks at 16 edges in each of rows > 0 rows, stride bytes apart.",
		"It stores their least distances to the three edges before, and the greatest",
		"distance to the one before.")
	edges, stride, rows := argument("edges"), argument("stride"), argument("rows")
	spreads := [4]VecVirtual{YMM(), YMM(), YMM(), zeroVector()}
	for _, least := range spreads[:3] {
		VPCMPEQW(spreads[3], spreads[3], least)
	}
	Label("row")
	here, distance := vector(at(edges, 0)), YMM()
	for back := 3; back > 0; back-- {
		VPSUBW(at(edges, -2*back), here, distance)
		VPMINUW(distance, spreads[back-1], spreads[back-1])
	}
	VPMAXUW(distance, spreads[3], spreads[3])
	endRows(edges, stride, rows, "spreads", spreads[:])
}

func uniteTraits() {
	kernel("uniteTraits", "func(traits *uint64, stride int, rows int, unions *[8]uint64)",
		"uniteTraits stores the unions of 8 traits over rows > 0 rows, stride bytes apart.")
	traits, stride, rows := argument("traits"), argument("stride"), argument("rows")
	unions := [2]VecVirtual{zeroVector(), zeroVector()}
	Label("row")
	for i, v := range unions {
		VPOR(at(traits, 32*i), v, v)
	}
	endRows(traits, stride, rows, "unions", unions[:])
}

// endRows closes a loop over rows, and stores its results through the named argument.
func endRows(row, stride, rows Register, name string, results []VecVirtual) {
	ADDQ(stride, row)
	DECQ(rows)
	JNE(LabelRef("row"))
	out := argument(name)
	for i, v := range results {
		VMOVDQU(v, at(out, 32*i))
	}
	VZEROUPPER()
	RET()
}

func truncate() {
	kernel("truncate", "func(values *float64, count int)",
		"truncate turns count floats, a positive multiple of 4, into int64.",
		"They are integers of at most 51 bits.")
	values, count := argument("values"), argument("count")
	Comment("In a sum with this number, an integer is the low bits of the mantissa.")
	offset, v := vector(repeatedFloat("offset", 0x1.8p52)), YMM()
	Label("four")
	VADDPD(at(values, 0), offset, v)
	VPSUBQ(offset, v, v)
	VMOVDQU(v, at(values, 0))
	ADDQ(U8(32), values)
	SUBQ(U8(4), count)
	JG(LabelRef("four"))
	VZEROUPPER()
	RET()
}
