// Command _asm generates the AVX2 kernels of package vector, whose comment says
// how they work together.
package main

import (
	"math"

	. "github.com/mmcloughlin/avo/build"
	. "github.com/mmcloughlin/avo/operand"
	. "github.com/mmcloughlin/avo/reg"
)

// The offsets in a shape. A test in package vector compares them with its struct.
const (
	shapePattern    = 0
	shapeLowDigits  = 64
	shapeTail       = 80
	shapeTag        = 84
	shapeDivisor    = 88
	shapeUnion      = 96
	shapeGap        = 128
	shapeNextGap    = 160
	shapePower      = 192
	shapeTolerances = 208
	shapeHighDigits = 224
)

func main() {
	ConstraintExpr("!purego")
	makePatterns("makePatternsNarrow", "AVX2", new(narrowRound))
	makePatterns("makePatternsWide", "AVX-512", new(wideRound))
	findShapes("findShapesNarrow", false)
	guessSlots()
	findShapes("findShapesWide", true)
	summarize()
	convertShort()
	convertLong()
	truncate()
	Generate()
}

func kernel(name, signature string, doc ...string) {
	TEXT(name, NOSPLIT, signature)
	Doc(doc...)
	Pragma("noescape")
}

func argument(name string) Register { return Load(Param(name), GP64()) }

// inFrame returns an argument where it lies, which takes no register.
func inFrame(name string) Mem {
	resolved, err := Param(name).Resolve()
	if err != nil {
		panic(err)
	}
	return resolved.Addr
}

// skipUnless jumps to label if the argument of this name is false.
func skipUnless(name, label string) {
	TESTB(U8(1), inFrame(name))
	JE(LabelRef(label))
}

// leave returns results.
func leave(results ...Register) {
	for i, result := range results {
		Store(result, ReturnIndex(i))
	}
	VZEROUPPER()
	RET()
}

func at(base Register, offset int) Mem { return Mem{Base: base, Disp: offset} }

func indexed(base, index Register, scale uint8, offset int) Mem {
	return Mem{Base: base, Index: index, Scale: scale, Disp: offset}
}

var constants = map[string]Mem{}

// constant declares a vector of these words, unless it has been declared.
func constant(name string, words ...uint64) Mem {
	if _, declared := constants[name]; !declared {
		constants[name] = GLOBL(name, RODATA|NOPTR)
		for i, word := range words {
			DATA(8*i, U64(word))
		}
	}
	return constants[name]
}

func repeated(name string, word uint64) Mem { return constant(name, word, word, word, word) }

func repeatedFloat(name string, x float64) Mem { return repeated(name, math.Float64bits(x)) }

// everyByte times a byte is a word that holds it eight times.
const everyByte = 0x0101010101010101

func vector(m Mem) VecVirtual {
	v := YMM()
	VMOVDQU(m, v)
	return v
}

// twoHalves loads 16 bytes from each of two places.
func twoHalves(low, high Mem) VecVirtual {
	v := YMM()
	VBROADCASTI128(low, v)
	VINSERTI128(U8(1), high, v, v)
	return v
}

// number returns a register that holds n.
func number(n uint32) GPVirtual {
	r := GP64()
	MOVL(U32(n), r.As32())
	return r
}

func copyOf(from Register) GPVirtual {
	r := GP64()
	MOVQ(from, r)
	return r
}
