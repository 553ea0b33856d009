package codec

// shuffle puts byte p of element i of raw at place i of plane p of dst, which
// is as long. As in HDF5, bytes that make no whole element stay at the end.
func shuffle(dst, raw []byte, elemSize int) {
	n := len(raw) / elemSize
	for first := shuffleVectors(dst, raw, elemSize); first < n; first += tile {
		elements := raw[first*elemSize : min(first+tile, n)*elemSize]
		for p := range elemSize {
			plane := dst[p*n+first : p*n+min(first+tile, n)]
			for i := range plane {
				plane[i] = elements[i*elemSize+p]
			}
		}
	}
	copy(dst[n*elemSize:], raw[n*elemSize:])
}

// unshuffle undoes shuffle.
func unshuffle(raw, src []byte, elemSize int) {
	if elemSize <= 1 {
		copy(raw, src)
		return
	}
	n := len(raw) / elemSize
	for first := unshuffleVectors(raw, src, elemSize); first < n; first += tile {
		elements := raw[first*elemSize : min(first+tile, n)*elemSize]
		for p := range elemSize {
			for i, b := range src[p*n+first : p*n+min(first+tile, n)] {
				elements[i*elemSize+p] = b
			}
		}
	}
	copy(raw[n*elemSize:], src[n*elemSize:])
}

// tile is how many elements are moved at a time, so that they stay in cache.
const tile = 128
