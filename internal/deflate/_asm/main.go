// Command _asm generates the inner loops of package deflate, for CPUs with
// AVX2 and BMI2.
package main

import (
	. "github.com/mmcloughlin/avo/build"
	. "github.com/mmcloughlin/avo/operand"
	. "github.com/mmcloughlin/avo/reg"
)

// Where the fields of an entry lie, and sizes; see table.go and writer.go.
const (
	usedField     = 0
	writtenField  = 1
	literalsField = 2
	countField    = 4
	wordField     = 5
	baseField     = 6

	distTableBits    = 9
	literalsPerStore = 5
)

func main() {
	ConstraintExpr("!purego")
	runSteps()
	runLiterals()
	packLiterals()
	Generate()
}

// A decoder holds the registers that both decoding loops use.
//
// After a refill all 64 of bits are the stream's, though count claims only 56
// to 63. A round uses at most 50, so the next round can start its first lookup
// before it refills.
type decoder struct {
	steps, mask       Register
	in, out           Register
	bits, count, slot GPVirtual
	inLimit, outLimit Mem
}

func newDecoder() *decoder {
	d := &decoder{bits: GP64(), count: GP64(), slot: GP64(), inLimit: AllocLocal(8), outLimit: AllocLocal(8)}
	d.steps = Load(Param("steps"), GP64())
	d.mask = Load(Param("mask"), GP64())
	d.in = Load(Param("in").Base(), GP64())
	d.out = Load(Param("out").Base(), GP64())

	Comment("A round may refill twice: 7 bytes on, then 8 bytes read.")
	limit := Load(Param("in").Len(), GP64())
	LEAQ(Mem{Base: d.in, Index: limit, Scale: 1, Disp: -16}, limit)
	MOVQ(limit, d.inLimit)
	Load(Param("out").Len(), limit)
	ADDQ(d.out, limit)
	MOVQ(limit, d.outLimit)
	ADDQ(Load(Param("pos"), GP64()), d.out)

	bit := Load(Param("bit"), GP64())
	offset := GP64()
	MOVQ(bit, offset)
	SHRQ(U8(3), offset)
	ANDQ(U8(7), bit)
	SHRXQ(bit, Mem{Base: d.in, Index: offset, Scale: 1}, d.bits)
	LEAQ(Mem{Base: d.in, Index: offset, Scale: 1, Disp: 7}, d.in)
	MOVQ(U32(56), d.count)
	SUBQ(bit, d.count)
	return d
}

// startRound leaves the loop near the end of either buffer.
func (d *decoder) startRound() {
	Label("round")
	CMPQ(d.in, d.inLimit)
	JA(LabelRef("done"))
	CMPQ(d.out, d.outLimit)
	JAE(LabelRef("done"))
	d.lookUp()
	d.refill()
}

// lookUp finds the slot of the next entry.
func (d *decoder) lookUp() {
	MOVQ(d.bits, d.slot)
	ANDQ(d.mask, d.slot)
}

// refill tops bits up with whole bytes of the input.
func (d *decoder) refill() {
	t := GP64()
	SHLXQ(d.count, Mem{Base: d.in}, t)
	ORQ(t, d.bits)
	MOVQ(d.count, t)
	XORQ(U8(63), t)
	SHRQ(U8(3), t)
	ADDQ(t, d.in)
	ORQ(U8(56), d.count)
}

func (d *decoder) consume(n Register) {
	SHRXQ(n, d.bits, d.bits)
	SUBQ(n, d.count)
}

func (d *decoder) entry() Mem { return Mem{Base: d.steps, Index: d.slot, Scale: 8} }

// finish returns the positions in both buffers.
func (d *decoder) finish() {
	Label("done")
	SUBQ(Load(Param("in").Base(), GP64()), d.in)
	SHLQ(U8(3), d.in)
	SUBQ(d.count, d.in)
	Store(d.in, ReturnIndex(0))
	SUBQ(Load(Param("out").Base(), GP64()), d.out)
	Store(d.out, ReturnIndex(1))
	VZEROUPPER()
	RET()
}

// field loads one byte of an entry.
func field(entry Mem, offset int) GPVirtual {
	r := GP64()
	MOVBLZX(entry.Offset(offset), r.As32())
	return r
}

func nonzeroField(entry Mem, offset int, otherwise LabelRef) GPVirtual {
	r := field(entry, offset)
	TESTL(r.As32(), r.As32())
	JZ(otherwise)
	return r
}

// spanValue returns the base of entry plus the extra bits that end the used bits.
func spanValue(entry Mem, bits, used Register) GPVirtual {
	v, base := GP64(), GP64()
	BZHIQ(used, bits, v)
	SHRXQ(field(entry, wordField), v, v)
	MOVWLZX(entry.Offset(baseField), base.As32())
	ADDQ(base, v)
	return v
}

// source returns to less dist, unless that lies before the output.
func source(to, dist Register, start Op) GPVirtual {
	from := GP64()
	MOVQ(to, from)
	SUBQ(dist, from)
	CMPQ(from, start)
	JL(LabelRef("done"))
	return from
}

func runSteps() {
	TEXT("runSteps", NOSPLIT, "func(steps, dists *uint64, mask uint64, in []byte, bit int, out []byte, pos int) (newBit, newPos int)")
	Doc("runSteps is the fast loop of blocks with matches. It needs inputMargin bytes at bit,",
		"and may write Slack bytes beyond out.")
	Pragma("noescape")
	d := newDecoder()
	start := AllocLocal(8)
	MOVQ(Load(Param("out").Base(), GP64()), start)

	d.startRound()
	d.step(start)
	d.lookUp()
	d.step(start)
	JMP(LabelRef("round"))

	Label("exception")
	d.refill()
	d.match(start)
	d.finish()
}

// step writes the literals and the match of one entry.
func (d *decoder) step(start Mem) {
	Comment("One step.")
	used := field(d.entry(), usedField)
	written := nonzeroField(d.entry(), writtenField, "exception")
	dist := spanValue(d.entry(), d.bits, used)
	to := field(d.entry(), countField)
	ADDQ(d.out, to)
	from := source(to, dist, start)
	d.consume(used)

	literals := GP32()
	match := XMM()
	MOVL(d.entry().Offset(literalsField), literals)
	MOVW(literals.As16(), Mem{Base: d.out})
	VMOVDQU(Mem{Base: from}, match)
	VMOVDQU(match, Mem{Base: to})
	ADDQ(written, d.out)
}

// match copies a match of any length and distance.
func (d *decoder) match(start Mem) {
	used := nonzeroField(d.entry(), usedField, "done")
	length := spanValue(d.entry(), d.bits, used)
	rest := GP64()
	SHRXQ(used, d.bits, rest)
	MOVQ(rest, d.slot)
	ANDQ(U32(1<<distTableBits-1), d.slot)
	SHLQ(U8(3), d.slot)
	ADDQ(Load(Param("dists"), GP64()), d.slot)
	distUsed := nonzeroField(Mem{Base: d.slot}, usedField, "done")
	ADDQ(distUsed, used)
	dist := spanValue(Mem{Base: d.slot}, rest, distUsed)
	from := source(d.out, dist, start)
	d.consume(used)

	to := GP64()
	v := YMM()
	MOVQ(d.out, to)
	ADDQ(length, d.out)
	CMPQ(dist, U8(32))
	JB(LabelRef("near"))
	Label("far")
	VMOVDQU(Mem{Base: from}, v)
	VMOVDQU(v, Mem{Base: to})
	ADDQ(U8(32), from)
	ADDQ(U8(32), to)
	CMPQ(to, d.out)
	JB(LabelRef("far"))
	JMP(LabelRef("round"))

	Comment("The match repeats its first dist bytes: load them once.")
	Label("near")
	VMOVDQU(Mem{Base: from}, v)
	CMPQ(dist, U8(1))
	JNE(LabelRef("repeat"))
	VPBROADCASTB(v.AsX(), v)
	MOVQ(U32(32), dist)
	Label("repeat")
	VMOVDQU(v, Mem{Base: to})
	ADDQ(dist, to)
	CMPQ(to, d.out)
	JB(LabelRef("repeat"))
	JMP(LabelRef("round"))
}

func runLiterals() {
	TEXT("runLiterals", NOSPLIT, "func(steps *uint64, mask uint64, in []byte, bit int, out []byte, pos int) (newBit, newPos int)")
	Doc("runLiterals is runSteps for blocks without matches.")
	Pragma("noescape")
	d := newDecoder()
	d.startRound()
	for i := range 4 {
		if i > 0 {
			d.lookUp()
		}
		used := nonzeroField(d.entry(), usedField, "done")
		d.consume(used)
		literals := GP64()
		RORXQ(U8(8*literalsField), d.entry(), literals)
		MOVQ(literals, Mem{Base: d.out})
		ADDQ(field(d.entry(), writtenField), d.out)
	}
	JMP(LabelRef("round"))
	d.finish()
}

func packLiterals() {
	TEXT("packLiterals", NOSPLIT, "func(out []byte, words *uint64, data []byte, bits, n uint64) (written int, newBits, newN uint64)")
	Doc("packLiterals is bitWriter.literalsGo for a positive multiple of literalsPerStore bytes.")
	Pragma("noescape")
	out := Load(Param("out").Base(), GP64())
	words := Load(Param("words"), GP64())
	data := Load(Param("data").Base(), GP64())
	end := Load(Param("data").Len(), GP64())
	bits := Load(Param("bits"), GP64())
	n := Load(Param("n"), GP64())
	ADDQ(data, end)

	Label("group")
	top, sum := GP64(), GP64()
	for i := range literalsPerStore {
		word := field(Mem{Base: data}, i)
		MOVQ(Mem{Base: words, Index: word, Scale: 8}, word)
		if i == 0 {
			MOVQ(word, top)
			MOVQ(word, sum)
			continue
		}
		SHRXQ(word, top, top)
		ORQ(word, top)
		ADDQ(word, sum)
	}
	t := GP64()
	MOVQ(sum, t)
	NEGQ(t)
	SHRXQ(t, top, top)
	SHLXQ(n, top, top)
	ORQ(top, bits)
	MOVQ(bits, Mem{Base: out})
	ADDQ(sum, n)
	MOVQ(n, t)
	ANDQ(U8(56), t)
	SHRXQ(t, bits, bits)
	SHRQ(U8(3), t)
	ADDQ(t, out)
	ANDQ(U8(7), n)
	ADDQ(U8(literalsPerStore), data)
	CMPQ(data, end)
	JB(LabelRef("group"))

	SUBQ(Load(Param("out").Base(), GP64()), out)
	Store(out, ReturnIndex(0))
	Store(bits, ReturnIndex(1))
	Store(n, ReturnIndex(2))
	RET()
}
