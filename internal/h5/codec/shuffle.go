package codec

// tile is how many elements are moved at a time, so that they stay in cache.
const tile = 128

// shuffle puts byte p of element i of raw at place i of plane p of dst, which
// is as long. As in HDF5, bytes that make no whole element stay at the end.
func shuffle(dst, raw []byte, elemSize int) {
	count := len(raw) / elemSize
	whole := count * elemSize
	copy(dst[whole:], raw[whole:])
	if areFewTexts(count, elemSize) {
		shuffleTexts(dst[:whole], raw[:whole], elemSize)
		return
	}

	done := shuffleVectors(dst, raw, elemSize)
	if done == 0 {
		done = shuffleWords(dst, raw, elemSize)
	}
	for first := done; first < count; first += tile {
		end := min(first+tile, count)
		elements := raw[first*elemSize : end*elemSize]
		for p := range elemSize {
			plane := dst[p*count+first : p*count+end]
			for i := range plane {
				plane[i] = elements[i*elemSize+p]
			}
		}
	}
}

// unshuffle undoes shuffle.
func unshuffle(raw, src []byte, elemSize int) {
	if !needsShuffle(len(raw), elemSize) {
		copy(raw, src)
		return
	}
	count := len(raw) / elemSize
	whole := count * elemSize
	copy(raw[whole:], src[whole:])
	if areFewTexts(count, elemSize) {
		unshuffleTexts(raw[:whole], src[:whole], elemSize)
		return
	}

	done := unshuffleVectors(raw, src, elemSize)
	if done == 0 {
		done = unshuffleWords(raw, src, elemSize)
	}
	for first := done; first < count; first += tile {
		end := min(first+tile, count)
		elements := raw[first*elemSize : end*elemSize]
		for p := range elemSize {
			plane := src[p*count+first : p*count+end]
			for i, b := range plane {
				elements[i*elemSize+p] = b
			}
		}
	}
}

// needsShuffle reports whether a shuffle moves anything, which takes two elements of two bytes.
func needsShuffle(size, elemSize int) bool { return elemSize > 1 && size/elemSize > 1 }

// areFewTexts reports whether the planes are too short for the loops that go plane by plane.
func areFewTexts(count, elemSize int) bool { return elemSize >= paddedText && count < 32 }
