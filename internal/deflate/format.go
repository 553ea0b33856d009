// Package deflate holds the parts of DEFLATE (RFC 1951) that general libraries
// do too slowly for tables of numbers: a decoder whose tables are made for
// many short symbols, and a writer that lets its caller choose, block by
// block, how much work is done.
//
// Both have github.com/klauspost/compress/flate as their plain twin.
package deflate

import "math/bits"

// WindowSize is how far back a match can reach.
const WindowSize = 32 << 10

// Block types.
const (
	storedBlock = iota
	fixedBlock
	dynamicBlock
)

const (
	minMatch    = 3
	maxMatch    = 258
	maxCodeBits = 15
	maxStored   = 1<<16 - 1

	endOfBlock  = 256 // literals lie below it, and match lengths above
	firstLength = endOfBlock + 1
	numLitLen   = 286
	numDist     = 30
)

// A dynamic block's header gives its code lengths in a code of their own.
// Beside the lengths 0 to 15, that has three symbols for runs.
const (
	repeatLast      = 16
	repeatZero      = 17
	repeatZeroLong  = 18
	numHeaderCodes  = 19
	maxHeaderBits   = 7
	minHeaderCodes  = 4
	headerFieldBits = 3
)

var (
	headerOrder = [numHeaderCodes]uint8{16, 17, 18, 0, 8, 7, 9, 6, 10, 5, 11, 4, 12, 3, 13, 2, 14, 1, 15}
	runSpans    = [numHeaderCodes]span{repeatLast: {3, 2}, repeatZero: {3, 3}, repeatZeroLong: {11, 7}}
)

// A span is what a symbol stands for: base plus the next extra bits.
type span struct {
	base  uint16
	extra uint8
}

// lengthSpans is indexed by symbol less firstLength, and distSpans by symbol.
var lengthSpans, distSpans = func() (lengths [numLitLen - firstLength]span, dists [numDist]span) {
	fill := func(spans []span, base uint16, perExtraBit int) {
		for i := range spans {
			spans[i] = span{base, uint8(max(i/perExtraBit-1, 0))}
			base += 1 << spans[i].extra
		}
	}
	fill(lengths[:], minMatch, 4)
	lengths[len(lengths)-1] = span{base: maxMatch}
	fill(dists[:], 1, 2)
	return lengths, dists
}()

// lengthSpan returns the index of the span that holds length.
func lengthSpan(length int) int {
	if length == maxMatch {
		return len(lengthSpans) - 1
	}
	// Four spans have each number of extra bits.
	extra := bits.Len(uint(length-minMatch)|4) - 3
	return 4*extra + (length-minMatch)>>extra
}

// distSpan returns the index of the span that holds dist.
func distSpan(dist int) int {
	// Two spans have each number of extra bits.
	extra := bits.Len(uint(dist-1)|2) - 2
	return 2*extra + (dist-1)>>extra
}

// The codes of fixed blocks. Each has two symbols that must not occur.
var fixedLitLen, fixedDist = func() (litLen, dist code) {
	var lengths [numLitLen + 2]uint8
	for s := range lengths {
		switch {
		case 144 <= s && s < 256:
			lengths[s] = 9
		case 256 <= s && s < 280:
			lengths[s] = 7
		default:
			lengths[s] = 8
		}
	}
	litLen.init(lengths[:])
	for s := range numDist + 2 {
		lengths[s] = 5
	}
	dist.init(lengths[:numDist+2])
	return litLen, dist
}()

// A word is a Huffman code word in stream order: its first bit is the lowest.
type word struct {
	bits uint16
	len  uint8
}

// A code is a canonical Huffman code.
type code struct {
	words  [numLitLen + 2]word     // by symbol; unused symbols have length 0
	sorted [numLitLen + 2]uint16   // the used symbols, shortest word first
	start  [maxCodeBits + 2]uint16 // sorted[start[n]:start[n+1]] have n bits
}

// init makes the code that has the given word lengths, and reports whether
// there is one. Like zlib, it lets a code have gaps only if it has no word, or
// a single one of one bit.
func (c *code) init(lengths []uint8) bool {
	var count [maxCodeBits + 1]uint16 // of the words of each length
	for _, n := range lengths {
		if n != 0 {
			count[n&maxCodeBits]++
		}
	}

	var nextWord, nextSlot [maxCodeBits + 1]uint16
	free := 1 // the words of the current length that nothing has taken
	for n := 1; n <= maxCodeBits; n++ {
		free = 2*free - int(count[n])
		if free < 0 {
			return false
		}
		nextWord[n] = 2 * (nextWord[n-1] + count[n-1])
		nextSlot[n] = c.start[n]
		c.start[n+1] = c.start[n] + count[n]
	}

	clear(c.words[:])
	for symbol, length := range lengths {
		if n := length & maxCodeBits; n != 0 {
			c.words[symbol] = word{bits.Reverse16(nextWord[n]) >> (16 - n), n}
			c.sorted[nextSlot[n]] = uint16(symbol)
			nextWord[n]++
			nextSlot[n]++
		}
	}
	used := c.wordCount()
	return free == 0 || used == 0 || used == 1 && count[1] == 1
}

func (c *code) wordCount() int { return int(c.start[maxCodeBits+1]) }

// symbols returns the symbols whose words have n bits.
func (c *code) symbols(n int) []uint16 {
	return c.sorted[c.start[n]:c.start[n+1]]
}

// noSymbol is what decode returns for bits that fall into a gap of the code.
const noSymbol = 1 << 15

// decode returns the symbol whose word starts stream, and the word's length.
// It goes bit by bit, and needs no table.
func (c *code) decode(stream uint64) (symbol, n int) {
	rank := 0 // of the bits so far, among those of their length that no shorter word starts
	for n = 1; n <= maxCodeBits; n++ {
		rank = 2*rank + int(stream&1)
		stream >>= 1
		first := int(c.start[n])
		count := int(c.start[n+1]) - first
		if rank < count {
			return int(c.sorted[first+rank]), n
		}
		rank -= count
	}
	return noSymbol, 1 // a code with gaps has only words of one bit
}
