package deflate

import "slices"

// A Writer appends the blocks of one stream to a slice. The caller chooses the
// kind of each block, and marks the last one as final.
type Writer struct {
	bitWriter
	litLen, dist   code
	plain, matched blockPlan // the two ways to write the current block
	matcher        matcher
	searched       bool // the matcher has seen this stream
}

// Reset starts a stream at the end of dst.
func (w *Writer) Reset(dst []byte) {
	w.bitWriter = bitWriter{out: dst}
	w.searched = false
}

// Finish returns the slice given to Reset with the stream appended.
func (w *Writer) Finish() []byte {
	w.align()
	out := w.out
	w.out = nil
	return out
}

func (w *Writer) startBlock(blockType uint64, final bool) {
	header := blockType << 1
	if final {
		header |= 1
	}
	w.put(header, 3)
}

// Stored writes data as it is.
func (w *Writer) Stored(data []byte, final bool) {
	for len(data) > maxStored {
		w.storedBlock(data[:maxStored], false)
		data = data[maxStored:]
	}
	w.storedBlock(data, final)
}

func (w *Writer) storedBlock(data []byte, final bool) {
	w.startBlock(storedBlock, final)
	w.align()
	size := uint64(len(data))
	complement := size ^ maxStored
	w.put(size|complement<<16, 32)
	w.out = append(w.out, data...)
}

// Repeat writes the literals in head, and then n bytes that each equal the one
// dist bytes earlier. It takes n of at least 3, and dist up to [WindowSize].
func (w *Writer) Repeat(head []byte, n, dist int, final bool) {
	w.startBlock(fixedBlock, final)
	for _, b := range head {
		w.word(fixedLitLen.words[b])
	}
	for n > 0 {
		length := min(n, maxMatch)
		if length < n && n-length < minMatch {
			length = n - minMatch // leave enough for one more match
		}
		w.match(&fixedLitLen, &fixedDist, length, dist)
		n -= length
	}
	w.word(fixedLitLen.words[endOfBlock])
}

// Run writes n times the byte b, for n above 258. It takes two bits for every
// 258 bytes, where [Writer.Repeat] takes thirteen, but starts with a longer header.
func (w *Writer) Run(b byte, n int, final bool) {
	const longestMatch = numLitLen - 1
	matches := (n - 1) / maxMatch
	rest := (n - 1) % maxMatch

	// The words of the longest match and of the distance 1 are each a single zero bit.
	plan := &w.plain
	plan.litLens = numLitLen
	plan.dists = 1
	clear(plan.lengths[:])
	plan.lengths[longestMatch] = 1
	plan.lengths[b] = 2
	plan.lengths[endOfBlock] = 2
	plan.lengths[numLitLen] = 1
	plan.planHeader()
	w.startDynamic(plan, final)

	for range 1 + rest {
		w.word(w.litLen.words[b])
	}
	for bits := 2 * matches; bits > 0; bits -= maxPut {
		w.put(0, uint64(min(bits, maxPut)))
	}
	w.word(w.litLen.words[endOfBlock])
}

// Literals writes data, which must be under 4 GiB, in a Huffman code of its
// own and without matches; or as it is, should that be shorter.
func (w *Writer) Literals(data []byte, final bool) {
	w.plain.make(data, nil)
	w.dynamic(&w.plain, data, final)
}

// Matches writes data[start:] like [Writer.Literals], or with matches if that
// is shorter. They may reach into data[:start], which must be the stream so far.
// It tries up to depth earlier places for each, and takes a match only if it
// promises to cost less than its bytes would at literalBits each.
func (w *Writer) Matches(data []byte, start, depth, literalBits int, final bool) {
	if !w.searched {
		w.searched = true
		w.matcher.reset()
	}
	matches := w.matcher.find(data, start, depth, literalBits)
	best := &w.matched
	best.make(data[start:], matches)
	// Planning a block of literals takes time, so that is done only if one might be shorter.
	bitsAsLiterals := (len(data) - start) * literalBits
	if len(matches) > 0 && best.size > bitsAsLiterals*3/4 {
		w.plain.make(data[start:], nil)
		if w.plain.size <= best.size {
			best = &w.plain
		}
	}
	w.dynamic(best, data[start:], final)
}

// startDynamic writes a block's header, and sets up its codes.
func (w *Writer) startDynamic(b *blockPlan, final bool) {
	w.startBlock(dynamicBlock, final)
	b.writeHeader(&w.bitWriter, &w.dist)
	w.litLen.init(b.lengths[:b.litLens])
	w.dist.init(b.lengths[b.litLens : b.litLens+b.dists])
}

// dynamic writes data as b plans it, or as it is should that be shorter.
func (w *Writer) dynamic(b *blockPlan, data []byte, final bool) {
	if b.size/8 >= len(data) {
		w.Stored(data, final)
		return
	}
	w.out = slices.Grow(w.out, b.size/8+16) // the fast loop does not check for room
	w.startDynamic(b, final)

	var words literalWords
	for _, symbol := range w.litLen.sorted[:w.litLen.wordCount()] {
		if word := w.litLen.words[symbol]; symbol < endOfBlock {
			words[symbol] = uint64(word.bits)<<((64-word.len)&63) | uint64(word.len)
		}
	}
	for _, m := range b.matches {
		w.literals(&words, data[:m.literals])
		w.match(&w.litLen, &w.dist, int(m.length), int(m.dist))
		data = data[int(m.literals)+int(m.length):]
	}
	w.literals(&words, data)
	w.word(w.litLen.words[endOfBlock])
}
