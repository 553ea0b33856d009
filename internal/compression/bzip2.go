package compression

import (
	"bufio"
	"compress/bzip2"
	"encoding/binary"
	"io"
)

// errNoBzip2Stream is what the library makes of two bytes after a sound stream that start no other.
const errNoBzip2Stream = bzip2.StructuralError("bad magic value in continuation file")

type bzip2Decoder struct {
	in      *bufio.Reader
	tail    *tail // of in
	streams io.Reader
}

func (d *bzip2Decoder) start(in *bufio.Reader) error {
	d.in = in
	d.streams = bzip2.NewReader(in)
	return nil
}

func (d *bzip2Decoder) Read(p []byte) (int, error) {
	n, err := d.streams.Read(p)
	switch {
	case err == errNoBzip2Stream && d.tail.isPadding(d.in, len("BZ")):
		return n, io.EOF
	case err == io.ErrUnexpectedEOF && isBzip2EndAndOneZero(d.tail.withZeros()):
		return n, io.EOF
	}
	return n, err
}

// isBzip2EndAndOneZero knows the padding that the library takes for a cut magic. A
// stream ends in a mark of 48 bits, a checksum of 32, and up to 7 bits that fill a byte.
func isBzip2EndAndOneZero(last []byte) bool {
	const mark, markMask = 0x177245385090, 1<<48 - 1
	if len(last) != tailSize || last[tailSize-1] != 0 {
		return false
	}
	bits := binary.BigEndian.Uint64(last)
	for filling := range 8 {
		if bits>>(8+filling)&markMask == mark {
			return true
		}
	}
	return false
}

func (d *bzip2Decoder) stop() {}
