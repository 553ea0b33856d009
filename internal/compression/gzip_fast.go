package compression

import (
	"bufio"
	"encoding/binary"
	"errors"
	"hash/crc32"
	"io"

	"github.com/klauspost/compress/gzip"

	"github.com/collecth5/collect-h5/internal/deflate"
)

// outputSize is how much is inflated at a time. With the input it fits the
// second-level cache, where the checksum and the caller then find it.
const outputSize = 128 << 10

// fastInflater is the twin of pgzipInflater for CPUs on which package deflate
// is accelerated. It works on the caller's goroutine.
type fastInflater struct {
	in      *bufio.Reader
	header  gzip.Reader // only its parser of headers is used
	decoder deflate.Decoder

	// out starts with earlier output, which matches may refer to.
	out       [deflate.WindowSize + outputSize + deflate.Slack]byte
	read, end int   // out[read:end] is yet to be delivered
	err       error // what follows out[:end]

	seen trailer // of the output so far
}

// A trailer ends a gzip member.
type trailer struct{ crc, size uint32 }

func (f *fastInflater) start(in *bufio.Reader) error {
	f.in = in
	f.read, f.end = 0, 0
	f.err = nil
	f.seen = trailer{}
	f.decoder.Reset()
	if err := f.header.Reset(in); err != nil {
		return gzipError(err)
	}
	return nil
}

func (f *fastInflater) Read(p []byte) (int, error) {
	for f.read == f.end {
		if f.err != nil {
			return 0, f.err
		}
		f.err = f.inflate()
	}
	n := copy(p, f.out[f.read:f.end])
	f.read += n
	return n, nil
}

func (f *fastInflater) stop() {}

// inflate puts more output into out, all of which must have been delivered.
func (f *fastInflater) inflate() error {
	const enoughInput = 1 << 10 // for the decoder to get on
	if f.end >= len(f.out)-deflate.Slack {
		f.end = copy(f.out[:], f.out[f.end-deflate.WindowSize:f.end])
		f.read = f.end
	}
	_, inputErr := f.in.Peek(enoughInput)
	in, _ := f.in.Peek(f.in.Buffered())
	end, used, err := f.decoder.Inflate(f.out[:], f.end, in)
	_, _ = f.in.Discard(used) // it is buffered
	f.seen.crc = crc32.Update(f.seen.crc, crc32.IEEETable, f.out[f.end:end])
	f.seen.size += uint32(end - f.end)
	f.end = end

	switch {
	case err == io.EOF:
		return f.checkTrailer()
	case errors.Is(err, deflate.ErrCorrupt):
		return errDeflate
	case err == io.ErrUnexpectedEOF && inputErr != nil:
		return gzipError(inputErr)
	}
	return nil
}

func (f *fastInflater) checkTrailer() error {
	var raw [8]byte
	if _, err := io.ReadFull(f.in, raw[:]); err != nil {
		return gzipError(err)
	}
	stated := trailer{crc: binary.LittleEndian.Uint32(raw[:4]), size: binary.LittleEndian.Uint32(raw[4:])}
	if stated != f.seen {
		return errChecksum
	}
	return io.EOF
}
