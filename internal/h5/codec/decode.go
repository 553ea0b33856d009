package codec

import (
	"encoding/binary"
	"errors"
	"fmt"
	"io"

	"github.com/collecth5/collect-h5/internal/deflate"
)

var (
	errHeader   = errors.New("the chunk does not start with a zlib header")
	errCorrupt  = errors.New("the chunk's compressed data is invalid")
	errCut      = errors.New("the chunk is cut short")
	errTrailing = errors.New("the chunk has bytes after its end")
	errChecksum = errors.New("the chunk's checksum does not match")
)

// A Decoder reads chunks. The zero value is ready for use. A Decoder is not
// safe for concurrent use.
type Decoder struct {
	shuffled []byte
	inflater *deflate.Decoder
}

// Decode fills dst with the elements, of elemSize bytes each, that chunk holds;
// an elemSize of 1 suits a chunk that was not shuffled. It fails, and leaves
// dst alone, unless chunk is exactly one sound zlib stream of len(dst) bytes.
func (d *Decoder) Decode(dst, chunk []byte, elemSize int) error {
	if len(chunk) < len(zlibHeader) {
		return errCut
	}
	if !validHeader(chunk[0], chunk[1]) {
		return errHeader
	}
	// Asking for one byte more shows a chunk that is too long.
	data, rest, err := d.inflate(chunk[len(zlibHeader):], len(dst)+1)
	switch {
	case len(data) > len(dst):
		return fmt.Errorf("the chunk holds more than the %d bytes expected", len(dst))
	case err == io.ErrUnexpectedEOF, err == io.EOF && len(rest) < adlerSize:
		return errCut
	case err != io.EOF:
		return errCorrupt
	case len(data) < len(dst):
		return fmt.Errorf("the chunk holds %d bytes instead of %d", len(data), len(dst))
	case binary.BigEndian.Uint32(rest) != adler(data):
		return errChecksum
	case len(rest) > adlerSize:
		return errTrailing
	}
	unshuffle(dst, data, elemSize)
	return nil
}

func validHeader(method, flags byte) bool {
	const (
		deflateMethod    = 8
		largestWindow    = 7
		presetDictionary = 0x20
	)
	checkBitsHold := (int(method)<<8|int(flags))%31 == 0
	return method&0xf == deflateMethod && method>>4 <= largestWindow && flags&presetDictionary == 0 && checkBitsHold
}

// inflate inflates until it has limit bytes, or a few more, or meets an error, which is
// io.EOF at the end of the stream. rest is what follows that end.
func (d *Decoder) inflate(stream []byte, limit int) (data, rest []byte, err error) {
	d.shuffled = resized(d.shuffled, limit+deflate.Slack)
	if d.inflater == nil {
		d.inflater = new(deflate.Decoder)
	}
	d.inflater.Reset()
	end, used, err := d.inflater.Inflate(d.shuffled, 0, stream)
	return d.shuffled[:end], stream[used:], err
}
