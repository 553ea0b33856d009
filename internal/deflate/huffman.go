package deflate

import "slices"

// codeLengths sets the word lengths, none above limit, of a Huffman code for
// symbols that occur counts times. It returns the bits that they then take.
// lengths must be zero on entry. A lone symbol gets a word of one bit.
func codeLengths(lengths []uint8, counts []uint32, limit int) (size int) {
	var space [numLitLen]leaf
	leaves := sortedLeaves(&space, counts)
	perLength := countDepths(leaves, limit)
	makeRoom(perLength[:limit+1])

	// The rarest symbols get the longest words.
	for n := limit; n > 0; n-- {
		for _, l := range leaves[:perLength[n]] {
			lengths[l.symbol()] = uint8(n)
			size += n * int(l.count())
		}
		leaves = leaves[perLength[n]:]
	}
	return size
}

// A leaf is a symbol with its count, packed so that leaves sort by count.
type leaf uint64

func newLeaf(symbol int, count uint32) leaf { return leaf(count)<<16 | leaf(symbol) }
func (l leaf) symbol() uint16               { return uint16(l) }
func (l leaf) count() uint64                { return uint64(l >> 16) }

// countDepths builds Huffman's tree over the sorted leaves, and returns how many
// lie at each depth. Those below limit count as lying at it.
func countDepths(leaves []leaf, limit int) (perDepth [maxCodeBits + 1]int) {
	if len(leaves) <= 1 {
		perDepth[1] = len(leaves)
		return perDepth
	}

	// Inner nodes are made in order of weight, so the lightest node left is at
	// the front of either the leaves or the inner nodes.
	var weight [numLitLen]uint64
	var parent, leafChildren [numLitLen]uint16
	nextLeaf, nextInner := 0, 0
	for node := range len(leaves) - 1 {
		for range 2 {
			noInnerLeft := nextInner == node
			if nextLeaf < len(leaves) && (noInnerLeft || leaves[nextLeaf].count() <= weight[nextInner]) {
				weight[node] += leaves[nextLeaf].count()
				leafChildren[node]++
				nextLeaf++
			} else {
				weight[node] += weight[nextInner]
				parent[nextInner] = uint16(node)
				nextInner++
			}
		}
	}

	var depth [numLitLen]uint16
	root := len(leaves) - 2
	for node := root; node >= 0; node-- {
		if node != root {
			depth[node] = depth[parent[node]] + 1
		}
		perDepth[min(int(depth[node])+1, limit)] += int(leafChildren[node])
	}
	return perDepth
}

// sortedLeaves returns the symbols that occur, rarest first, in space. Most counts
// are small, and those are sorted by counting, which has no branch to mispredict.
func sortedLeaves(space *[numLitLen]leaf, counts []uint32) []leaf {
	const (
		large = 127 // counts from here on share one bucket
		few   = 12  // so few leaves do not repay the buckets
	)
	var unsorted [numLitLen + 1]leaf
	n := 0
	for symbol, count := range counts {
		unsorted[n] = newLeaf(symbol, count)
		n += int(min(count, 1)) // the next overwrites one that does not occur
	}
	leaves := space[:n]
	if n <= few {
		copy(leaves, unsorted[:n])
		slices.Sort(leaves)
		return leaves
	}

	var nextSlot [large + 2]uint16
	for _, l := range unsorted[:n] {
		nextSlot[min(l.count(), large)+1]++
	}
	for count := range large {
		nextSlot[count+1] += nextSlot[count]
	}
	firstLarge := nextSlot[large]
	for _, l := range unsorted[:n] {
		slot := &nextSlot[min(l.count(), large)]
		leaves[*slot] = l
		*slot++
	}
	slices.Sort(leaves[firstLarge:])
	return leaves
}

// makeRoom mends a code whose longest words were cut to the last length of
// perLength, and which so has more words than fit. Each round frees one place
// by giving a word of that length a shorter one as its sibling.
func makeRoom(perLength []int) {
	limit := len(perLength) - 1
	excess := -1 << limit
	for n, count := range perLength {
		excess += count << (limit - n)
	}
	for ; excess > 0; excess-- {
		n := limit - 1
		for perLength[n] == 0 {
			n--
		}
		perLength[n]--
		perLength[n+1] += 2
		perLength[limit]--
	}
}
