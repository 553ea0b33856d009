package codec

import (
	"encoding/binary"
	"hash/adler32"
)

// Where there is no assembly, these take eight bytes at a time in ordinary registers.

const wordSize = 8

// shuffleWords shuffles the first elements, and returns how many.
func shuffleWords(dst, raw []byte, elemSize int) int {
	count := len(raw) / elemSize
	for p := 0; p < elemSize && elemSize >= wordSize; p += wordSize {
		first := min(p, elemSize-wordSize) // The last eight planes may overlap those before.
		transposeSquares(dst[first*count:], count, wordSize, raw[first:], elemSize, wordSize*elemSize, count/wordSize)
	}
	return wholeSquares(count, elemSize)
}

// unshuffleWords unshuffles the first elements, and returns how many.
func unshuffleWords(raw, src []byte, elemSize int) int {
	count := len(raw) / elemSize
	for p := 0; p < elemSize && elemSize >= wordSize; p += wordSize {
		first := min(p, elemSize-wordSize)
		transposeSquares(raw[first:], elemSize, wordSize*elemSize, src[first*count:], count, wordSize, count/wordSize)
	}
	return wholeSquares(count, elemSize)
}

func wholeSquares(count, elemSize int) int {
	if elemSize < wordSize {
		return 0
	}
	return count / wordSize * wordSize
}

// transposeSquares transposes so many squares of 8×8 bytes. On each side, a row of
// a square starts a stride after the one before, and a square a step after the one before.
func transposeSquares(dst []byte, dstStride, dstStep int, src []byte, srcStride, srcStep, squares int) {
	for i := range squares {
		at := i * srcStep
		load := func(row int) uint64 {
			return binary.LittleEndian.Uint64(src[at+row*srcStride : at+row*srcStride+wordSize])
		}
		a, b, c, d, e, f, g, h := load(0), load(1), load(2), load(3), load(4), load(5), load(6), load(7)
		const bytes, pairs, halves = 0x00ff00ff00ff00ff, 0x0000ffff0000ffff, 0x00000000ffffffff
		a, b = exchange(a, b, 8, bytes)
		c, d = exchange(c, d, 8, bytes)
		e, f = exchange(e, f, 8, bytes)
		g, h = exchange(g, h, 8, bytes)
		a, c = exchange(a, c, 16, pairs)
		b, d = exchange(b, d, 16, pairs)
		e, g = exchange(e, g, 16, pairs)
		f, h = exchange(f, h, 16, pairs)
		a, e = exchange(a, e, 32, halves)
		b, f = exchange(b, f, 32, halves)
		c, g = exchange(c, g, 32, halves)
		d, h = exchange(d, h, 32, halves)
		at = i * dstStep
		store := func(row int, word uint64) {
			binary.LittleEndian.PutUint64(dst[at+row*dstStride:at+row*dstStride+wordSize], word)
		}
		store(0, a)
		store(1, b)
		store(2, c)
		store(3, d)
		store(4, e)
		store(5, f)
		store(6, g)
		store(7, h)
	}
}

// exchange swaps the bits of b that mask names with those of a that lie shift higher.
func exchange(a, b uint64, shift uint, mask uint64) (newA, newB uint64) {
	different := (a>>shift ^ b) & mask
	return a ^ different<<shift, b ^ different
}

// adlerWords is adler32.Checksum.
func adlerWords(data []byte) uint32 {
	const (
		modulus    = 65521
		stretch    = 8 * wordSize // The sums of so many bytes fit into the lanes of 16 bits.
		evenBytes  = 0x00ff00ff00ff00ff
		everyLane  = 0x0001000100010001
		laneWeight = 0x0007000500030001 // of the odd bytes of a word, the first in the top lane; an even one weighs 1 more
	)
	if len(data) < stretch {
		return adler32.Checksum(data)
	}
	// low sums the bytes, and high sums low after each byte.
	low, high := uint64(1), uint64(0)
	for done := 1; len(data) >= stretch; data, done = data[stretch:], done+1 {
		var all, even, earlier uint64
		add := func(text []byte) {
			word := binary.LittleEndian.Uint64(text)
			earlier += all
			even += word & evenBytes
			all += word&evenBytes + word>>8&evenBytes
		}
		block := (*[stretch]byte)(data)
		add(block[0:])
		add(block[8:])
		add(block[16:])
		add(block[24:])
		add(block[32:])
		add(block[40:])
		add(block[48:])
		add(block[56:])
		// A product with these constants has a sum of the lanes in its top lane.
		withinWords := all*laneWeight>>48 + even*everyLane>>48
		high += stretch*low + wordSize*(earlier*everyLane>>48) + withinWords
		low += all * everyLane >> 48
		if done%(1<<10) == 0 {
			low %= modulus
			high %= modulus
		}
	}
	for _, c := range data {
		low += uint64(c)
		high += low
	}
	return uint32((high%modulus)<<16 | low%modulus)
}
