//go:build !purego

package codec

import (
	"bytes"

	"github.com/collecth5/collect-h5/internal/deflate"
)

//go:generate go run -C _asm . -out ../kernels_amd64.s -stubs ../kernels_amd64.go -pkg codec

const vectorSize = 32

// shuffleVectors shuffles the first elements, and returns how many.
func shuffleVectors(dst, raw []byte, elemSize int) int {
	return transpose(dst, raw, elemSize, shuffle4, shuffle8, shuffleWide)
}

// unshuffleVectors unshuffles the first elements, and returns how many.
func unshuffleVectors(raw, src []byte, elemSize int) int {
	return transpose(raw, src, elemSize, unshuffle4, unshuffle8, unshuffleWide)
}

// A kernel moves vectors times 32 elements between their order and that of the planes.
type kernel func(dst, src *byte, planeSize, vectors int)

// transpose picks the kernel for elemSize, and returns how many elements it has moved.
func transpose(dst, src []byte, elemSize int, by4, by8 kernel, wide func(dst, src []byte, elemSize, vectors int)) int {
	n := len(src) / elemSize
	vectors := n / vectorSize
	if !deflate.Accelerated || vectors == 0 {
		return 0
	}
	dst = dst[:len(src)]
	switch {
	case elemSize == 4:
		by4(&dst[0], &src[0], n, vectors)
	case elemSize == 8:
		by8(&dst[0], &src[0], n, vectors)
	case elemSize > 8:
		wide(dst, src, elemSize, vectors)
	default:
		return 0
	}
	return vectors * vectorSize
}

// shuffleWide takes records eight planes at a time. The last eight may overlap
// those before.
func shuffleWide(dst, raw []byte, elemSize, vectors int) {
	n := len(raw) / elemSize
	for p := 0; p < elemSize; p += 8 {
		first := min(p, elemSize-8)
		shuffleField(&dst[first*n], &raw[first], n, vectors, elemSize)
	}
}

func unshuffleWide(raw, src []byte, elemSize, vectors int) {
	n := len(raw) / elemSize
	for p := 0; p < elemSize; p += 8 {
		first := min(p, elemSize-8)
		unshuffleField(&raw[first], &src[first*n], n, vectors, elemSize)
	}
}

// adler is adler32.Checksum.
func adler(data []byte) uint32 {
	if !deflate.Accelerated {
		return adlerWords(data)
	}
	const modulus = 65521
	const longest = 5536 // whole vectors whose weighted sum fits 32 bits
	// low sums the bytes, and high sums low after each byte.
	low, high := uint64(1), uint64(0)
	for len(data) >= vectorSize {
		n := min(len(data)/vectorSize*vectorSize, longest)
		sum, weighted := adlerSums(data[:n])
		high = (high + uint64(n)*low + uint64(weighted)) % modulus
		low = (low + uint64(sum)) % modulus
		data = data[n:]
	}
	for _, c := range data {
		low += uint64(c)
		high += low
	}
	return uint32((high%modulus)<<16 | low%modulus)
}

// contains is bytes.Contains for a needle of four bytes or more. It looks from
// the end, where a repeat most likely is.
func contains(haystack, needle []byte) bool {
	untried := len(haystack) - len(needle) + 1 // the places, from the start, where it may be
	for deflate.Accelerated && untried >= vectorSize {
		place, found := lastCandidate(&haystack[0], untried, needle)
		if found && bytes.HasPrefix(haystack[place:], needle) {
			return true
		}
		untried = place
	}
	return untried > 0 && bytes.Contains(haystack[:untried+len(needle)-1], needle)
}
