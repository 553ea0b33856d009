package deflate

// Numbers deflate to a random mix of short literals and short matches. A
// decoder that branches on which comes next guesses wrong all the time, and
// that is where its time goes. So here one table entry describes a whole step,
// "these literals, then this match", of which either part may be empty, and
// the fast loop takes every step in the same way.

// An entry says what the next bits of the stream stand for. _asm/main.go knows
// the same layout, from the lowest byte up:
//
//	0    bits that the step uses, with the extra bits of its distance
//	1    bytes that the step writes
//	2-3  the literals
//	4    how many literals there are
//	5    bits that the step uses before those extra bits
//	6-7  the distance, less the value of the extra bits
//
// In a block without matches, bytes 2 to 7 are all literals.
//
// An entry that writes no bytes is an exception. It holds a span in bytes 0 and
// 5 to 7: in the table of steps that of a match's length, and in the table of
// distances that of its distance. The zero entry leaves the symbol to Go.
type entry = uint64

// Adding one of these to an entry adds one to a field.
const (
	usedBit    entry = 1 << 0
	writtenOne entry = 1 << 8
	literalsAt       = 16 // the bit where the literals start
	literalOne entry = 1 << 32
	wordBit    entry = 1 << 40
	baseOne    entry = 1 << 48

	// A step without a match copies all the same, to no effect. Its source
	// should be long written, or the load would wait for the stores.
	idleCopy = 128 * baseOne
)

const (
	minTableBits  = 8
	maxTableBits  = 11
	distTableBits = 9

	stepLiterals      = 2
	matchlessLiterals = 6
	stepMatch         = 16 // one vector
)

func spanEntry(w word, s span) entry {
	return entry(w.len)*(usedBit+wordBit) + entry(s.extra)*usedBit + entry(s.base)*baseOne
}

// tables drive the fast loop. They are indexed by the next bits of the stream.
type tables struct {
	steps     [1 << maxTableBits]entry
	dists     [1 << distTableBits]entry
	mask      uint64 // of the part of steps that is in use
	matchless bool
}

// tableBitsFor weighs the time to build a table against the time that it
// saves, for a block of at most size bytes.
func tableBitsFor(litLen *code, size int) int {
	tableBits := minTableBits
	for tableBits < maxTableBits && 1<<tableBits < size {
		if matchless(litLen) && rarelyLonger(litLen, tableBits) {
			break
		}
		tableBits++
	}
	return tableBits
}

// rarelyLonger reports whether at most one symbol in 256 has a word of more
// than n bits. A word of k bits occurs about once in 2^k symbols.
func rarelyLonger(c *code, n int) bool {
	const allSymbols = 1 << maxCodeBits
	longer := 0
	for k := n + 1; k <= maxCodeBits; k++ {
		longer += len(c.symbols(k)) * (allSymbols >> k)
	}
	return longer <= allSymbols/256
}

// matchless reports whether no length has a word.
func matchless(litLen *code) bool {
	type lengthWords [numLitLen + 2 - firstLength]word
	return lengthWords(litLen.words[firstLength:]) == lengthWords{}
}

// A phrase is a sequence of words, with what they add to an entry.
type phrase struct {
	entry entry
	bits  uint32
}

// A tableBuilder holds lists of phrases, each indexed by length in bits.
type tableBuilder struct {
	literals [maxTableBits + 1][]phrase // one literal
	matches  [maxTableBits + 1][]phrase // a length and a distance's word
	open     [maxTableBits + 1][]phrase // literals that more can follow
}

// build fills b.tables from b's codes.
//
// The table grows by one bit at a time. Doubling it repeats every shorter
// phrase; then the phrases of exactly the new length replace those of their
// own beginnings. So each phrase is written just once.
func (tb *tableBuilder) build(b *codedBlock, tableBits int) {
	t := &b.tables
	t.mask = 1<<tableBits - 1
	t.matchless = matchless(&b.litLen)
	for n := range tb.open {
		tb.literals[n] = tb.literals[n][:0]
		tb.matches[n] = tb.matches[n][:0]
		tb.open[n] = tb.open[n][:0]
	}
	if !t.matchless {
		tb.listMatches(b, tableBits)
		t.fillDists(&b.dist)
	}

	tb.open[0] = append(tb.open[0], phrase{})
	t.steps[0] = 0
	for n := 1; n <= tableBits; n++ {
		double(t.steps[:], n)
		tb.addWords(t, &b.litLen, n)
		for head := range n {
			tb.addLiterals(t, head, n-head, n < tableBits)
			tb.addMatches(t, head, n-head)
		}
	}
}

// double turns a table for n-1 bits into one for n bits.
func double(table []entry, n int) {
	half := 1 << (n - 1)
	copy(table[half:], table[:half])
}

// addWords lists the literals of n bits, and enters the lengths of n bits as exceptions.
func (tb *tableBuilder) addWords(t *tables, litLen *code, n int) {
	for _, symbol := range litLen.symbols(n) {
		w := litLen.words[symbol]
		switch {
		case symbol < endOfBlock:
			tb.literals[n] = append(tb.literals[n], phrase{entry(symbol), uint32(w.bits)})
		case firstLength <= symbol && symbol < numLitLen:
			t.steps[w.bits] = spanEntry(w, lengthSpans[symbol-firstLength])
		}
	}
}

// addLiterals enters each open phrase of head bits followed by each literal of
// tail bits. If there is room for more, the results are open in their turn.
func (tb *tableBuilder) addLiterals(t *tables, head, tail int, room bool) {
	perLiteral := entry(tail)*usedBit + writtenOne
	mostLiterals := uint8(matchlessLiterals)
	var noMatch entry
	if !t.matchless {
		perLiteral += entry(tail)*wordBit + literalOne
		mostLiterals = stepLiterals
		noMatch = idleCopy
	}

	open := tb.open[head+tail]
	for _, literal := range tb.literals[tail] {
		bits := literal.bits << head
		for _, p := range tb.open[head] {
			count := uint8(p.entry / writtenOne)
			if count == mostLiterals {
				continue
			}
			p.entry += perLiteral + literal.entry<<((literalsAt+8*count)&63)
			p.bits |= bits
			t.steps[p.bits%(1<<maxTableBits)] = p.entry + noMatch
			if room {
				open = append(open, p)
			}
		}
	}
	tb.open[head+tail] = open
}

// addMatches enters each open phrase of head bits followed by each match of tail bits.
func (tb *tableBuilder) addMatches(t *tables, head, tail int) {
	for _, m := range tb.matches[tail] {
		for _, p := range tb.open[head] {
			bits := p.bits | m.bits<<head
			t.steps[bits%(1<<maxTableBits)] = p.entry + m.entry
		}
	}
}

// listMatches lists the matches that a step can hold: short in bits, and
// copied by one vector that does not overlap what it writes.
func (tb *tableBuilder) listMatches(b *codedBlock, tableBits int) {
	for length := minMatch; length <= stepMatch; length++ {
		i := lengthSpan(length)
		lengthWord := b.litLen.words[firstLength+i]
		if lengthWord.len == 0 {
			continue
		}
		headBits, head := withExtra(lengthWord, lengthSpans[i], length)
		for d, dist := range distSpans {
			distWord := b.dist.words[d]
			n := int(head) + int(distWord.len)
			if distWord.len == 0 || n > tableBits || int(dist.base) < length {
				continue
			}
			tb.matches[n] = append(tb.matches[n], phrase{
				entry: spanEntry(word{len: uint8(n)}, dist) + entry(length)*writtenOne,
				bits:  uint32(headBits) | uint32(distWord.bits)<<head,
			})
		}
	}
}

func (t *tables) fillDists(dist *code) {
	t.dists[0] = 0
	for n := 1; n <= distTableBits; n++ {
		double(t.dists[:], n)
		for _, s := range dist.symbols(n) {
			if s < numDist {
				t.dists[dist.words[s].bits] = spanEntry(dist.words[s], distSpans[s])
			}
		}
	}
}
