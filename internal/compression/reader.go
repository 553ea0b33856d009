package compression

import (
	"bufio"
	"errors"
	"io"
	"io/fs"
)

// ErrCut reports compressed data that ends where more was due.
var ErrCut = errors.New("unexpected end")

// Damage says, in a user's words, what is wrong with compressed data.
type Damage string

func (d Damage) Error() string { return string(d) }

// Unsupported says, in a user's words, what compressed data needs that cannot be read here.
type Unsupported string

func (u Unsupported) Error() string { return string(u) }

// inputSize is how much compressed data is read at a time.
const inputSize = 256 << 10

// A Reader decompresses a file, which may hold several streams one after the
// other. The zero value is ready for [Reader.Reset], and keeps its buffers
// from one file to the next.
type Reader struct {
	source   source
	buffered *bufio.Reader // reads source
	format   Format
	decoder  decoder
	err      error // what all further reads return

	gzip gzipDecoder
	zstd zstdDecoder
}

// A decoder reads one format. It ends with [io.EOF] if the input was sound, and
// with [io.ErrUnexpectedEOF] if it was cut. Any other error means damage.
type decoder interface {
	start(in *bufio.Reader) error
	io.Reader
	// stop ends any work in the background.
	stop()
}

// Reset starts on in, which holds data of a format other than [None]. The
// caller must close the Reader before it closes in.
func (r *Reader) Reset(in io.Reader, format Format) {
	r.Close()
	if r.buffered == nil {
		r.buffered = bufio.NewReaderSize(nil, inputSize)
	}
	r.source = source{in: in}
	r.buffered.Reset(&r.source)
	r.format = format
	r.decoder = r.decoderFor(format)
	r.err = nil
	if err := r.decoder.start(r.buffered); err != nil {
		r.err = r.explain(noCleanEnd(err))
	}
}

func (r *Reader) decoderFor(format Format) decoder {
	switch format {
	case Gzip:
		return &r.gzip
	case Bzip2:
		return &bzip2Decoder{tail: &r.source.tail}
	case XZ:
		return &xzDecoder{tail: &r.source.tail}
	case Zstd:
		r.zstd.tail = &r.source.tail
		return &r.zstd
	}
	panic("compression: no decoder for " + format.String())
}

// Read returns [io.EOF] once all of the input was read and every checksum has
// held. Any other error is [ErrCut], a [Damage], an [Unsupported], or that of the input as it was.
// After an error, every call returns that error.
func (r *Reader) Read(p []byte) (int, error) {
	if r.err != nil {
		return 0, r.err
	}
	n, err := r.decoder.Read(p)
	if err != nil {
		r.err = r.explain(err)
	}
	return n, r.err
}

// Close stops reading ahead. It says nothing about the data: only [Reader.Read] does.
func (r *Reader) Close() {
	if r.decoder != nil {
		r.decoder.stop()
		r.decoder = nil
	}
	r.err = fs.ErrClosed
}

// explain turns a decoder's error into one of those that [Reader.Read] promises.
func (r *Reader) explain(err error) error {
	if r.source.failure != nil {
		return r.source.failure
	}
	_, isDamage := errors.AsType[Damage](err)
	_, isUnsupported := errors.AsType[Unsupported](err)
	if isDamage || isUnsupported || err == io.EOF {
		return err
	}
	if errors.Is(err, io.ErrUnexpectedEOF) {
		return ErrCut
	}
	return Damage("its " + r.format.String() + " data is invalid, or does not match its checksum")
}

// noCleanEnd is for an error that was met where more data was due.
func noCleanEnd(err error) error {
	if err == io.EOF {
		return io.ErrUnexpectedEOF
	}
	return err
}

// source remembers a failure to read, which a decoder may report as damage or not at all.
type source struct {
	in      io.Reader
	failure error
	tail    tail
}

func (s *source) Read(p []byte) (int, error) {
	if s.failure != nil {
		return 0, s.failure
	}
	n, err := s.in.Read(p)
	_, _ = s.tail.Write(p[:n])
	if err != io.EOF {
		s.failure = err
	}
	return n, err
}
