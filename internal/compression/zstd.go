package compression

import (
	"bufio"
	"errors"
	"io"

	"github.com/klauspost/compress/zstd"
)

// zstdDecoder works on the caller's goroutine.
type zstdDecoder struct {
	in     *bufio.Reader
	tail   *tail // of in
	frames *zstd.Decoder
}

func (d *zstdDecoder) start(in *bufio.Reader) (err error) {
	if _, err := in.Peek(1); err != nil {
		return err // the library would take an empty file for a sound one
	}
	d.in = in
	if d.frames == nil {
		d.frames, err = zstd.NewReader(in, zstd.WithDecoderConcurrency(1))
		return err
	}
	return d.frames.Reset(in)
}

func (d *zstdDecoder) Read(p []byte) (int, error) {
	n, err := d.frames.Read(p)
	const magicSize = 4
	if errors.Is(err, zstd.ErrMagicMismatch) && d.tail.isPadding(d.in, magicSize) {
		return n, io.EOF
	}
	if errors.Is(err, zstd.ErrWindowSizeExceeded) || errors.Is(err, zstd.ErrDecoderSizeExceeded) {
		err = Damage("its zstd data is invalid, or was made with a --long above 29")
	}
	return n, err
}

func (d *zstdDecoder) stop() {}
