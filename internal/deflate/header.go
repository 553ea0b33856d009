package deflate

import (
	"io"
	"sync"
)

// A codedBlock is what it takes to decode a block of Huffman codes.
type codedBlock struct {
	litLen, dist code
	tables       tables
}

var sharedFixedBlock = sync.OnceValue(func() *codedBlock {
	b := &codedBlock{litLen: fixedLitLen, dist: fixedDist}
	new(tableBuilder).build(b, maxTableBits)
	return b
})

// readHeader reads the whole header of a block, or none of it.
func (d *Decoder) readHeader(r *bitReader) error {
	start := r.pos
	final := r.take(1) == 1
	blockType := r.take(2)
	valid := false
	switch blockType {
	case storedBlock:
		r.align()
		d.stored = r.take(16)
		complement := r.take(16)
		valid = d.stored^complement == maxStored
	case fixedBlock:
		valid = true
	case dynamicBlock:
		valid = d.dynamic.readCodes(r)
	}
	if r.overrun() {
		r.pos = start
		return io.ErrUnexpectedEOF
	}
	if !valid {
		return ErrCorrupt
	}

	d.final = final
	switch blockType {
	case storedBlock:
		d.phase = inStored
	case fixedBlock:
		d.phase = inCoded
		d.block = sharedFixedBlock()
	case dynamicBlock:
		d.phase = inCoded
		d.block = &d.dynamic
		bytesLeft := len(r.in) - r.pos/8
		d.builder.build(d.block, tableBitsFor(&d.block.litLen, bytesLeft))
	}
	return nil
}

// readCodes reads the two codes of a dynamic block, and reports whether they
// are valid.
func (b *codedBlock) readCodes(r *bitReader) bool {
	litLens := firstLength + r.take(5)
	dists := 1 + r.take(5)
	headerCodes := minHeaderCodes + r.take(4)
	if litLens > numLitLen || dists > numDist {
		return false
	}

	var headerLengths [numHeaderCodes]uint8
	for _, symbol := range headerOrder[:headerCodes] {
		headerLengths[symbol] = uint8(r.take(headerFieldBits))
	}
	header := &b.dist // free until the lengths are read
	if !header.init(headerLengths[:]) {
		return false
	}

	var all [numLitLen + numDist]uint8
	lengths := all[:litLens+dists]
	if !readLengths(r, header, lengths) {
		return false
	}
	headerHasGaps := header.wordCount() <= 1
	if headerHasGaps || lengths[endOfBlock] == 0 {
		return false
	}
	return b.litLen.init(lengths[:litLens]) && b.dist.init(lengths[litLens:])
}

// readLengths fills lengths, which must be zero, and reports whether they were valid.
func readLengths(r *bitReader, header *code, lengths []uint8) bool {
	for i := 0; i < len(lengths); {
		symbol := r.symbol(header)
		if symbol < repeatLast {
			lengths[i] = uint8(symbol)
			i++
			continue
		}
		if symbol == noSymbol {
			return false
		}
		end := i + r.value(runSpans[symbol])
		if end > len(lengths) || symbol == repeatLast && i == 0 {
			return false
		}
		if symbol == repeatLast {
			for k := i; k < end; k++ {
				lengths[k] = lengths[i-1]
			}
		}
		i = end
	}
	return true
}
