package codec

import "bytes"

// In a cube, every text is padded with zeros to the length of the longest. One
// long header so makes a chunk for each layer that is nearly all zeros. What is
// here lets those pass at the speed of memory.

const (
	// zeroBlock is how many bytes are tested for zeros at a time.
	zeroBlock = 1 << 10

	// A run of this many equal bytes repays a Huffman code of its own.
	longRun = 16 << 10

	// An element this long is a padded text, or else a record of very many fields.
	paddedText = 4 << 10
)

var zeros [zeroBlock]byte

// zeroRun returns how many zeros data starts with: all of it, or else whole
// blocks that leave at least one block, since a plane must not be too short.
func zeroRun(data []byte) int {
	n := 0
	for len(data)-n >= 2*zeroBlock && bytes.HasPrefix(data[n:], zeros[:]) {
		n += zeroBlock
	}
	if rest := data[n:]; len(rest) < 2*zeroBlock && bytes.Count(rest, zeros[:1]) == len(rest) {
		return len(data)
	}
	return n
}

// withoutPadding cuts whole blocks of zeros off the end of data.
func withoutPadding(data []byte) []byte {
	for bytes.HasSuffix(data, zeros[:]) {
		data = data[:len(data)-zeroBlock]
	}
	return data
}

// shuffleTexts is [shuffle] for whole elements that may end in many zeros.
func shuffleTexts(dst, raw []byte, elemSize int) {
	count := len(raw) / elemSize
	clear(dst)
	for i := range count {
		for p, b := range withoutPadding(raw[i*elemSize:][:elemSize]) {
			dst[p*count+i] = b
		}
	}
}

// unshuffleTexts undoes [shuffleTexts].
func unshuffleTexts(raw, src []byte, elemSize int) {
	count := len(raw) / elemSize
	used := withoutPadding(src)
	clear(raw)
	for i := range count {
		element := raw[i*elemSize:][:elemSize]
		for p := 0; p*count+i < len(used); p++ {
			element[p] = used[p*count+i]
		}
	}
}
