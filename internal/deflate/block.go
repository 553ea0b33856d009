package deflate

// A blockPlan is a dynamic block before it is written: its codes and its size.
// Its words are kept so short that the decoder's tables hold them all.
type blockPlan struct {
	matches        []match
	lengths        [numLitLen + numDist]uint8 // of litLens words, then of dists
	litLens, dists int                        // how many symbols of each code the header lists
	size           int                        // in bits

	header        []headerItem
	headerLengths [numHeaderCodes]uint8
}

// A headerItem is a word length, or a run symbol with the length of its run.
type headerItem struct{ symbol, run uint8 }

// make plans the block that holds data with the given matches.
func (b *blockPlan) make(data []byte, matches []match) {
	var litLens [numLitLen]uint32
	var dists [numDist]uint32
	b.matches = matches
	b.litLens = firstLength
	b.dists = 1
	b.size = 0
	if len(matches) == 0 {
		dists[0] = 1 // readers differ on a block without any distance code
	}
	for _, m := range matches {
		for _, c := range data[:m.literals] {
			litLens[c]++
		}
		data = data[int(m.literals)+int(m.length):]
		l, d := lengthSpan(int(m.length)), distSpan(int(m.dist))
		litLens[firstLength+l]++
		dists[d]++
		b.litLens = max(b.litLens, firstLength+l+1)
		b.dists = max(b.dists, d+1)
		b.size += int(lengthSpans[l].extra + distSpans[d].extra)
	}
	countBytes((*[256]uint32)(litLens[:]), data)
	litLens[endOfBlock] = 1

	clear(b.lengths[:])
	b.size += codeLengths(b.lengths[:], litLens[:b.litLens], maxTableBits)
	b.size += codeLengths(b.lengths[b.litLens:], dists[:b.dists], distTableBits)
	b.planHeader()
}

// countBytes adds to counts. It uses several tables, so that equal neighbours
// do not wait for each other.
func countBytes(counts *[256]uint32, data []byte) {
	const repaysTables = 512
	if len(data) < repaysTables {
		for _, b := range data {
			counts[b]++
		}
		return
	}
	var c [4][256]uint32
	for ; len(data) >= 8; data = data[8:] {
		c[0][data[0]]++
		c[1][data[1]]++
		c[2][data[2]]++
		c[3][data[3]]++
		c[0][data[4]]++
		c[1][data[5]]++
		c[2][data[6]]++
		c[3][data[7]]++
	}
	for _, b := range data {
		c[0][b]++
	}
	for b := range counts {
		counts[b] += c[0][b] + c[1][b] + c[2][b] + c[3][b]
	}
}

// planHeader encodes b.lengths, and adds the header to b.size.
func (b *blockPlan) planHeader() {
	const longestRun = 138
	const fixedFields = 3 + 5 + 5 + 4 // the block's type and three counts
	var counts [numHeaderCodes]uint32
	b.size += fixedFields + numHeaderCodes*headerFieldBits
	b.header = b.header[:0]
	for lengths := b.lengths[:b.litLens+b.dists]; len(lengths) > 0; {
		zeros := 0
		for zeros < min(len(lengths), longestRun) && lengths[zeros] == 0 {
			zeros++
		}
		item := headerItem{symbol: lengths[0]}
		if zeros >= int(runSpans[repeatZeroLong].base) {
			item = headerItem{repeatZeroLong, uint8(zeros)}
		} else if zeros >= int(runSpans[repeatZero].base) {
			item = headerItem{repeatZero, uint8(zeros)}
		}
		b.header = append(b.header, item)
		counts[item.symbol]++
		b.size += int(runSpans[item.symbol].extra)
		lengths = lengths[max(item.run, 1):]
	}
	clear(b.headerLengths[:])
	b.size += codeLengths(b.headerLengths[:], counts[:], maxHeaderBits)
}

func (b *blockPlan) writeHeader(w *bitWriter, scratch *code) {
	w.put(uint64(b.litLens-firstLength), 5)
	w.put(uint64(b.dists-1), 5)
	w.put(numHeaderCodes-minHeaderCodes, 4)
	for _, s := range headerOrder {
		w.put(uint64(b.headerLengths[s]), headerFieldBits)
	}
	scratch.init(b.headerLengths[:])
	for _, item := range b.header {
		w.put(withExtra(scratch.words[item.symbol], runSpans[item.symbol], int(item.run)))
	}
}
