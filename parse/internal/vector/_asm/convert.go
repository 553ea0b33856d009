package main

import (
	"math"

	. "github.com/mmcloughlin/avo/build"
	. "github.com/mmcloughlin/avo/operand"
	. "github.com/mmcloughlin/avo/reg"
)

// fourSegments holds the registers of a loop that converts four segments at a time.
type fourSegments struct {
	text, ends, shapes, found Register
	i                         GPVirtual    // the index of the first
	offsets                   [4]GPVirtual // of their shapes
	digitEnds                 [4]GPVirtual // where their mantissas end in the text

	// Loads are what limits the loop, so these constants stay in registers.
	zeroDigits, tens, hundreds, myriads, e8, twoTo52 VecVirtual
}

// startLoop loads the arguments and constants that both conversions have, and starts the loop.
func startLoop() *fourSegments {
	f := &fourSegments{
		text: argument("text"), ends: argument("ends"), shapes: argument("shapes"), found: argument("found"), i: number(0),

		zeroDigits: vector(repeated("zeroDigits", '0'*everyByte)),
		tens:       vector(repeated("tens", 0x010a010a010a010a)),
		hundreds:   vector(repeated("hundreds", 0x0001006400010064)),
		myriads:    vector(repeated("myriads", 0x0001271000012710)),
		e8:         vector(repeated("e8", 1e8)),
		twoTo52:    vector(repeatedFloat("twoTo52", 0x1p52)),
	}
	Label("four")
	for k := range f.offsets {
		f.offsets[k] = GP64()
		MOVL(indexed(f.found, f.i, 4, 4*k), f.offsets[k].As32())
		f.digitEnds[k] = GP64()
		MOVWLZX(indexed(f.ends, f.i, 2, 2*k), f.digitEnds[k].As32())
		SUBL(f.inShape(k, shapeTail), f.digitEnds[k].As32())
	}
	return f
}

// endLoop stores the four values, and goes on with the next.
func (f *fourSegments) endLoop(values VecVirtual) {
	VMOVDQU(values, indexed(argument("values"), f.i, 8, 0))
	ADDQ(U8(4), f.i)
	CMPQ(f.i, argument("count"))
	JB(LabelRef("four"))
}

// inShape returns a field of the shape of segment k.
func (f *fourSegments) inShape(k, field int) Mem { return indexed(f.shapes, f.offsets[k], 1, field) }

// digits returns, as floats, the integers that a digitGroup of each shape picks
// from the 16 bytes that end so many before its mantissa does.
func (f *fourSegments) digits(shuffleField, before int) VecVirtual {
	window := func(k int) Mem { return indexed(f.text, f.digitEnds[k], 1, -before-16) }
	var pairs [2]VecVirtual
	for k := range pairs {
		v := twoHalves(window(k), window(k+2))
		VPSUBB(f.zeroDigits, v, v)
		VPSHUFB(twoHalves(f.inShape(k, shuffleField), f.inShape(k+2, shuffleField)), v, v)
		VPMADDUBSW(f.tens, v, v)
		VPMADDWD(f.hundreds, v, v)
		pairs[k] = v
	}
	Comment("Groups of four digits become groups of eight, and then one number.")
	eights, whole := YMM(), YMM()
	VPACKUSDW(pairs[1], pairs[0], eights)
	VPMADDWD(f.myriads, eights, eights)
	VPMULUDQ(f.e8, eights, whole)
	VPSRLQ(U8(32), eights, eights)
	VPADDQ(eights, whole, whole)
	VPOR(f.twoTo52, whole, whole)
	VSUBPD(f.twoTo52, whole, whole)
	return whole
}

// pairOfFloats returns the float at field in each shape, and the one after it.
func (f *fourSegments) pairOfFloats(field int) (first, second VecVirtual) {
	even := twoHalves(f.inShape(0, field), f.inShape(2, field))
	odd := twoHalves(f.inShape(1, field), f.inShape(3, field))
	first, second = YMM(), YMM()
	VUNPCKLPD(odd, even, first)
	VUNPCKHPD(odd, even, second)
	return first, second
}

func convertShort() {
	kernel("convertShort", "func(text *byte, ends *uint16, shapes *byte, found *uint32, count int, values *float64)",
		"convertShort stores the values of count > 0 segments, of which none is long. It",
		"works in groups of four. It reads from 32 bytes before text.")
	f := startLoop()
	values := f.digits(shapeLowDigits, 0)
	even := twoHalves(f.inShape(0, shapeDivisor), f.inShape(2, shapeDivisor))
	odd := twoHalves(f.inShape(1, shapeDivisor), f.inShape(3, shapeDivisor))
	VUNPCKLPD(odd, even, even)
	VDIVPD(even, values, values)
	f.endLoop(values)
	leave()
}

func convertLong() {
	kernel("convertLong",
		"func(text *byte, ends *uint16, shapes *byte, found *uint32, count int, values, scrutiny *float64, doubts *uint32, shortest bool)",
		"convertLong is like convertShort, for any segments. For each group it stores a mask",
		"of the segments in doubt, whose value is not surely right or lies too far from the",
		"number that they spell. With shortest, so are those that may need fewer digits.")
	f := startLoop()
	Comment("All the digits, exactly, as high + low.")
	last, first := f.digits(shapeLowDigits, 0), f.digits(shapeHighDigits, 15)
	e15 := repeatedFloat("e15", 1e15)
	high, low := copyOfVector(last), YMM()
	VFMADD231PD(e15, first, high)
	VMOVAPD(high, low)
	VFMSUB231PD(e15, first, low)
	VADDPD(last, low, low)

	Comment("The product in twice the precision, as in literal.convert.")
	powerHigh, powerLow := f.pairOfFloats(shapePower)
	product := YMM()
	VMULPD(high, powerHigh, product)
	rest := copyOfVector(product)
	VFMSUB231PD(high, powerHigh, rest)
	VFMADD231PD(high, powerLow, rest)
	VFMADD231PD(low, powerHigh, rest)
	margin := repeatedFloat("margin", 0x1p-95)
	value, other := copyOfVector(rest), copyOfVector(rest)
	VFMADD231PD(margin, product, value)
	VFNMADD231PD(margin, product, other)
	VADDPD(product, value, value)
	VADDPD(product, other, other)

	doubt, excess, distance := YMM(), YMM(), YMM()
	VCMPPD(U8(notEqual), value, other, doubt)
	VSUBPD(value, product, excess)
	VADDPD(rest, excess, excess)
	VANDPD(allButSign(), excess, distance)
	tolerance, scaled := f.pairOfFloats(shapeTolerances)

	skipUnless("shortest", "checked")
	shorter, isLong := mayBeShorter(value, last, powerHigh, excess), YMM()
	VCMPPD(U8(less), repeatedFloat("infinity", math.Inf(1)), tolerance, isLong)
	VANDPD(isLong, shorter, shorter)
	VORPD(shorter, doubt, doubt)
	Label("checked")

	VMULPD(indexed(argument("scrutiny"), f.i, 8, 0), scaled, scaled)
	VMINPD(scaled, tolerance, tolerance)
	VCMPPD(U8(greater), tolerance, distance, distance)
	VORPD(distance, doubt, doubt)
	mask := GP32()
	VMOVMSKPD(doubt, mask)
	MOVL(mask, indexed(argument("doubts"), f.i, 1, 0))

	Comment("The power has the sign, which a sum of zeros loses.")
	VANDPD(repeated("sign", 1<<63), powerHigh, powerHigh)
	VORPD(powerHigh, value, value)
	f.endLoop(value)
	leave()
}

// The predicates of VCMPPD.
const (
	less        = 1
	lessOrEqual = 2
	notEqual    = 4
	greater     = 14
)

func allButSign() Mem { return repeated("allButSign", math.MaxInt64) }

// mayBeShorter is literal.MayBeShorter, for a literal that ends in these digits.
func mayBeShorter(value, digits, unit, excess VecVirtual) VecVirtual {
	Comment("The last digit is what is left after the tens are taken away.")
	const roundDown = 9
	ten, below := repeatedFloat("ten", 10), YMM()
	VADDPD(repeatedFloat("half", 0.5), digits, below)
	VMULPD(repeatedFloat("tenth", 0.1), below, below)
	VROUNDPD(U8(roundDown), below, below)
	VFNMADD132PD(ten, digits, below)

	VFMSUB213PD(excess, unit, below)
	VANDPD(allButSign(), below, below)
	above, reach := YMM(), YMM()
	VANDPD(allButSign(), unit, above)
	VFMSUB132PD(ten, below, above)
	VMINPD(above, below, below)
	VANDPD(repeatedFloat("infinity", math.Inf(1)), value, reach)
	VMULPD(repeatedFloat("halfStep", 0x1p-53*(1+1e-6)), reach, reach)
	VCMPPD(U8(lessOrEqual), reach, below, below)
	return below
}

func copyOfVector(from VecVirtual) VecVirtual {
	v := YMM()
	VMOVAPD(from, v)
	return v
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
	leave()
}
