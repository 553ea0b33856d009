//go:build !purego

package codec

import (
	"bytes"
	"hash/adler32"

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

type kernel func(dst, src *byte, planeSize, vectors int)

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

func adler(data []byte) uint32 {
	if !deflate.Accelerated {
		return adler32.Checksum(data)
	}
	const modulus = 65521
	const longest = 5536 // whole vectors whose weighted sum fits 32 bits
	a, b := uint64(1), uint64(0)
	for len(data) >= vectorSize {
		n := min(len(data)&^(vectorSize-1), longest)
		sum, weighted := adlerSums(data[:n])
		a, b = (a+uint64(sum))%modulus, (b+uint64(n)*a+uint64(weighted))%modulus
		data = data[n:]
	}
	for _, c := range data {
		a += uint64(c)
		b += a
	}
	return uint32(b%modulus<<16 | a%modulus)
}

// contains is bytes.Contains for a needle of four bytes or more. It looks from
// the end, where a repeat most likely is.
func contains(haystack, needle []byte) bool {
	places := len(haystack) - len(needle) + 1
	for deflate.Accelerated && places >= vectorSize {
		var found bool
		if places, found = lastCandidate(&haystack[0], places, needle); !found {
			break
		}
		if bytes.HasPrefix(haystack[places:], needle) {
			return true
		}
	}
	return places > 0 && bytes.Contains(haystack[:places+len(needle)-1], needle)
}
