package main

import (
	. "github.com/mmcloughlin/avo/build"
	. "github.com/mmcloughlin/avo/operand"
	. "github.com/mmcloughlin/avo/reg"
)

// With AVX-512, shapes are found four at a time. Hashing a segment and comparing it
// with its shape are two loops, since in one the processor mostly waits for the hash.

// A quartet holds the registers for four segments of up to 32 bytes.
type quartet struct {
	patterns, starts, ends, places Register

	indexes VecVirtual    // 0 to 31, twice
	spreads [2]VecVirtual // give each byte of a pair the size of its segment

	sizes, tags VecVirtual       // four of 32 bits each
	pairs       [2]VecVirtual    // the patterns, and whatever follows them
	insides     [2]OpmaskVirtual // the bytes of those that belong to the segments
}

func newQuartet(patterns, starts, ends, places Register) *quartet {
	var indexes, firstPair, secondPair []uint64
	for word := range uint64(8) {
		segment := word / 4
		indexes = append(indexes, 0x0706050403020100+word%4*8*everyByte)
		firstPair = append(firstPair, 4*segment*everyByte)
		secondPair = append(secondPair, 4*(2+segment)*everyByte)
	}
	return &quartet{
		patterns: patterns, starts: starts, ends: ends, places: places,
		indexes: wideVector(constant("indexesOfTwo", indexes...)),
		spreads: [2]VecVirtual{wideVector(constant("firstPair", firstPair...)), wideVector(constant("secondPair", secondPair...))},
	}
}

// load takes the segments from i on, or jumps to the label unless more than four are left.
func (q *quartet) load(i GPVirtual, label string) {
	scratch := GP64()
	LEAQ(at(i, 4), scratch)
	CMPQ(scratch, inFrame("count"))
	JAE(LabelRef(label))

	starts := XMM()
	q.sizes, q.tags = ZMM(), XMM()
	VPMOVZXWD(indexed(q.starts, i, 2, 0), starts)
	VPMOVZXWD(indexed(q.ends, i, 2, 0), q.sizes.AsX())
	VPSUBD(starts, q.sizes.AsX(), q.sizes.AsX())
	VPADDD(indexed(q.places, i, 4, 0), q.sizes.AsX(), q.tags)
	for k := range q.pairs {
		q.pairs[k] = twoVectors(func(half int) Mem {
			MOVWLZX(indexed(q.starts, i, 2, 2*(2*k+half)), scratch.As32())
			return indexed(q.patterns, scratch, 1, 0)
		})
		limits := ZMM()
		q.insides[k] = K()
		VPERMB(q.sizes, q.spreads[k], limits)
		VPCMPGTB(q.indexes, limits, q.insides[k])
	}
}

// twoVectors loads 32 bytes from each of two places.
func twoVectors(place func(half int) Mem) VecVirtual {
	v := ZMM()
	VBROADCASTI64X4(place(0), v)
	VINSERTI64X4(U8(1), place(1), v, v)
	return v
}

func guessSlots() {
	kernel("guessSlots", "func(patterns *byte, starts, ends *uint16, places *uint32, count int, guesses *uint32)",
		"guessSlots stores the slot that findShapesWide is to try first for each of count segments,",
		"but for the last few. A guess is wrong for a segment of over 32 bytes. It needs AVX-512.")
	q := newQuartet(argument("patterns"), argument("starts"), argument("ends"), argument("places"))
	guesses, i := argument("guesses"), number(0)
	firstOfEach := wideVector(constant("firstOfEach", 4<<32, 8|12<<32, 0, 0, 0, 0, 0, 0))

	Label("four")
	q.load(i, "done")
	for k, pair := range q.pairs {
		VMOVDQU8_Z(pair, q.insides[k], pair)
	}
	Comment("This is the same hash as that of a single segment.")
	state, highs := ZMM(), ZMM()
	VSHUFI64X2(U8(0b10_00_10_00), q.pairs[1], q.pairs[0], state)
	VSHUFI64X2(U8(0b11_01_11_01), q.pairs[1], q.pairs[0], highs)
	VAESENC(highs, state, state)
	VAESENC(state, state, state)
	VAESENC(state, state, state)
	VPERMD(state, firstOfEach, state)
	VPXOR(q.tags, state.AsX(), state.AsX())
	VMOVDQU(state.AsX(), indexed(guesses, i, 4, 0))
	ADDQ(U8(4), i)
	JMP(LabelRef("four"))
	Label("done")
	leave()
}

// confirmGuesses replaces the guesses in found by shapes, for as long as all of four
// are right. Then it goes on to the label "segment". Any guess is safe, since it is checked in full.
func (s *search) confirmGuesses(q *quartet, i GPVirtual, found Register) {
	Label("four")
	q.load(i, "segment")
	tags := XMM()
	VMOVDQA(q.tags, tags)
	var faults [4]OpmaskVirtual
	for k := range faults {
		faults[k] = K()
	}
	for k, pair := range q.pairs {
		known := twoVectors(func(half int) Mem {
			entry := indexed(found, i, 4, 4*(2*k+half))
			MOVL(entry, s.shape.As32())
			ANDL(U32(slotMask), s.shape.As32())
			MOVL(indexed(s.slots, s.shape, 4, 0), s.shape.As32())
			MOVL(s.shape.As32(), entry)
			VPINSRD(U8(2*k+half), indexed(s.shapes, s.shape, 1, shapeTag), tags, tags)
			return indexed(s.shapes, s.shape, 1, shapePattern)
		})
		VPCMPB(U8(notEqual), known, pair, q.insides[k], faults[k])
	}
	const above = 6
	VPCMPD(U8(notEqual), tags, q.tags, faults[2])
	VPCMPUD(U8(above), repeated("oneVector", 32<<32|32), q.sizes.AsX(), faults[3])
	KORQ(faults[0], faults[1], faults[1])
	KORQ(faults[2], faults[3], faults[3])
	KORTESTQ(faults[1], faults[3])
	JNE(LabelRef("segment"))
	ADDQ(U8(4), i)
	JMP(LabelRef("four"))
}
