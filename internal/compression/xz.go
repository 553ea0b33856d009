package compression

import (
	"bufio"
	"bytes"
	"encoding/binary"
	"hash/crc32"
	"io"

	"github.com/ulikunitz/xz"
)

// xzDecoder also checks that the input ends in a stream's footer, because the
// library takes a cut between two blocks for a clean end.
type xzDecoder struct {
	streams *xz.Reader
	tail    xzTail
}

func (d *xzDecoder) start(in *bufio.Reader) (err error) {
	// The library reads byte by byte, so a buffer spares the tail as many calls.
	d.streams, err = xz.NewReader(bufio.NewReader(io.TeeReader(in, &d.tail)))
	return err
}

func (d *xzDecoder) Read(p []byte) (int, error) {
	n, err := d.streams.Read(p)
	if err == io.EOF && !d.tail.isFooter() {
		err = io.ErrUnexpectedEOF
	}
	return n, err
}

func (d *xzDecoder) stop() {}

const xzFooterSize = 12

// xzTail keeps the last bytes that it is given, but for the zeros that may pad a stream.
type xzTail struct {
	last  []byte
	zeros int // that came after last
}

func (t *xzTail) Write(p []byte) (int, error) {
	data := bytes.TrimRight(p, "\x00")
	if len(data) > 0 {
		t.keep(make([]byte, min(t.zeros, xzFooterSize)))
		t.keep(data)
		t.zeros = 0
	}
	t.zeros += len(p) - len(data)
	return len(p), nil
}

func (t *xzTail) keep(data []byte) {
	t.last = append(t.last, lastBytes(data, xzFooterSize)...)
	t.last = lastBytes(t.last, xzFooterSize)
}

func lastBytes(data []byte, n int) []byte { return data[max(len(data)-n, 0):] }

// isFooter looks for a checksum, the six bytes that it covers, and the magic.
func (t *xzTail) isFooter() bool {
	if len(t.last) != xzFooterSize {
		return false
	}
	sum, fields, magic := t.last[:4], t.last[4:10], t.last[10:]
	return string(magic) == "YZ" && binary.LittleEndian.Uint32(sum) == crc32.ChecksumIEEE(fields)
}
