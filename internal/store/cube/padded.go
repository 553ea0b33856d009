package cube

import (
	"bytes"
	"compress/flate"
	"encoding/binary"
	"hash/adler32"
	"io"
	"math/bits"
	"sync"
)

// Strings in a dataset have a fixed length, so one long header makes each other
// value a little text and a megabyte of zeros. This file writes and reads the
// chunk of such a value in time that depends on the text alone. It is an
// ordinary zlib stream:
//
//	header | the text and a few zeros | runs of 2^k zeros, deflated once for all | end | checksum

const (
	zlibHeader = "\x78\x01"
	lastBlock  = "\x03\x00" // empty
	// zeroUnit is the shortest run of zeros that is kept ready.
	zeroUnit = 256
)

// isPadded reports whether a text of this length is mostly zeros as a value of this size.
func isPadded(length, size int) bool { return size >= 16*zeroUnit && length <= size/4 }

// zeroRuns[k] returns deflate blocks for 2^k zeros, which begin and end at a byte and refer to nothing before them.
var zeroRuns = func() (runs [bits.UintSize]func() []byte) {
	for k := range runs {
		runs[k] = sync.OnceValue(func() []byte { return new(padder).appendBlocks(nil, make([]byte, 1<<k)) })
	}
	return runs
}()

// A padder encodes and decodes such chunks. The zero value is ready.
type padder struct {
	deflater *flate.Writer
	inflater io.ReadCloser
	// The last value and its chunk, since neighbours are often equal.
	text  string
	size  int
	chunk []byte
}

// appendBlocks deflates data without ending the stream.
func (p *padder) appendBlocks(dst, data []byte) []byte {
	out := bytes.NewBuffer(dst)
	if p.deflater == nil {
		p.deflater, _ = flate.NewWriter(out, flate.BestSpeed) // The level is valid.
	} else {
		p.deflater.Reset(out)
	}
	// A buffer cannot fail.
	_, _ = p.deflater.Write(data)
	_ = p.deflater.Flush()
	return out.Bytes()
}

// encode returns the chunk for text as a value of size bytes. It is valid until the next call.
func (p *padder) encode(text string, size int) []byte {
	if text == p.text && size == p.size {
		return p.chunk
	}
	// At least one zero follows the text at once, so that decode can tell where that ends.
	zeros := (size - len(text) - 1) / zeroUnit * zeroUnit
	start := make([]byte, size-zeros)
	copy(start, text)

	chunk := p.appendBlocks(append(p.chunk[:0], zlibHeader...), start)
	for k := range bits.Len(uint(zeros)) {
		if zeros>>k&1 == 1 {
			chunk = append(chunk, zeroRuns[k]()...)
		}
	}
	chunk = append(chunk, lastBlock...)
	p.chunk = binary.BigEndian.AppendUint32(chunk, adlerWithZeros(start, zeros))
	p.text = text
	p.size = size
	return p.chunk
}

// adlerWithZeros returns the Adler-32 of data followed by zeros. Each zero
// leaves its low half as it is, and adds that to the high half.
func adlerWithZeros(data []byte, zeros int) uint32 {
	const modulus = 65521
	sum := uint64(adler32.Checksum(data))
	low, high := sum&0xffff, sum>>16
	return uint32((high+low*uint64(zeros))%modulus<<16 | low)
}

// decode returns the text in a chunk. It declines unless the chunk is byte for
// byte what encode makes of that text, which vouches for all the zeros too.
func (p *padder) decode(chunk []byte, size int) (text string, ok bool) {
	if size == p.size && bytes.Equal(chunk, p.chunk) {
		return p.text, true
	}
	stream := bytes.NewReader(bytes.TrimPrefix(chunk, []byte(zlibHeader)))
	if p.inflater == nil {
		p.inflater = flate.NewReader(stream)
	} else {
		_ = p.inflater.(flate.Resetter).Reset(stream, nil) // It only clears its state.
	}
	var start []byte
	var piece [zeroUnit]byte
	for isPadded(len(start), size) {
		n, err := p.inflater.Read(piece[:])
		part, _, ends := bytes.Cut(piece[:n], []byte{0})
		start = append(start, part...)
		if ends {
			text = string(start)
			return text, bytes.Equal(p.encode(text, size), chunk)
		}
		if err != nil {
			break
		}
	}
	return "", false
}
