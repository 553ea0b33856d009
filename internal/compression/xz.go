package compression

import (
	"bufio"
	"encoding/binary"
	"hash/crc32"
	"io"
	"strings"

	"github.com/ulikunitz/xz"
)

// xzDecoder also checks that the input ends in a stream's footer, because the
// library takes a cut between two blocks for a clean end.
type xzDecoder struct {
	streams *xz.Reader
	tail    *tail // of the input
}

func (d *xzDecoder) start(in *bufio.Reader) (err error) {
	d.streams, err = xz.NewReader(in)
	return err
}

func (d *xzDecoder) Read(p []byte) (int, error) {
	n, err := d.streams.Read(p)
	switch {
	case err == io.EOF && !isXZFooter(d.tail.last):
		err = io.ErrUnexpectedEOF
	case err != nil && strings.Contains(err.Error(), "filter"): // The library says so only of a header whose checksum holds.
		err = Unsupported("it was made with an xz filter, such as --x86 or --delta; xz -d can undo that")
	}
	return n, err
}

func (d *xzDecoder) stop() {}

// isXZFooter looks for a checksum, the six bytes that it covers, and the magic.
func isXZFooter(last []byte) bool {
	if len(last) != tailSize {
		return false
	}
	sum, fields, magic := last[:4], last[4:10], last[10:]
	return string(magic) == "YZ" && binary.LittleEndian.Uint32(sum) == crc32.ChecksumIEEE(fields)
}
