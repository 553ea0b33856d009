package tarball

import (
	"bufio"
	"errors"
	"io"

	"github.com/klauspost/compress/gzip"
	"github.com/klauspost/pgzip"

	"github.com/collecth5/collect-h5/internal/deflate"
)

const (
	errChecksum = damage("its gzip checksum does not match")
	errDeflate  = damage("its compressed data is invalid")
	errHeader   = damage("a gzip header is invalid")
	errTrailing = damage("something other than gzip data follows its end")
)

// A memberInflater reads one gzip member at a time. Its errors are those of
// errors.go.
type memberInflater interface {
	// start reads a member's header from in.
	start(in *bufio.Reader) error
	// Read returns io.EOF once the checksum has held, with in at the first
	// byte after the member.
	io.Reader
	// stop ends any work in the background.
	stop()
}

func bestInflater() memberInflater {
	if deflate.Accelerated {
		return new(fastInflater)
	}
	return new(pgzipInflater)
}

// gunzip reads gzip members up to the end of in, or up to the zeros with
// which tar pads what it writes to a pipe or tape.
type gunzip struct {
	in      *bufio.Reader
	member  memberInflater
	reading bool  // inside a member
	err     error // sticky
}

func (g *gunzip) Read(p []byte) (n int, err error) {
	for n == 0 && g.err == nil && len(p) > 0 {
		if !g.reading {
			g.reading, g.err = true, g.nextMember()
		} else if n, g.err = g.member.Read(p); g.err == io.EOF {
			g.reading, g.err = false, nil
		}
	}
	return n, g.err
}

func (g *gunzip) nextMember() error {
	magic, err := g.in.Peek(len(gzipMagic))
	if len(magic) == 0 {
		return err
	}
	if string(magic) == gzipMagic[:len(magic)] {
		return g.member.start(g.in)
	}
	for {
		rest, err := g.in.Peek(g.in.Size())
		if leadingZeros(rest) < len(rest) {
			return errTrailing
		}
		if err != nil {
			return err
		}
		_, _ = g.in.Discard(len(rest)) // it is buffered
	}
}

// pgzipInflater works on every CPU.
type pgzipInflater struct{ z *pgzip.Reader }

func (p *pgzipInflater) start(in *bufio.Reader) (err error) {
	const readAheadBlocks = 3
	if p.z == nil {
		p.z, err = pgzip.NewReaderN(in, inputSize, readAheadBlocks)
	} else {
		err = p.z.Reset(in)
	}
	if err != nil {
		return gzipError(err)
	}
	// Left to itself, pgzip takes some cuts in the next header for a clean end.
	p.z.Multistream(false)
	return nil
}

func (p *pgzipInflater) Read(b []byte) (int, error) {
	n, err := p.z.Read(b)
	if err != nil && err != io.EOF {
		err = gzipError(err)
	}
	return n, err
}

func (p *pgzipInflater) stop() {
	if p.z != nil {
		_ = p.z.Close() // it only repeats an error of Read
	}
}

// gzipError translates an error met where more data was due.
func gzipError(err error) error {
	switch {
	case errors.As(err, new(inputError)):
		return err
	case err == io.EOF, err == io.ErrUnexpectedEOF:
		return errCut
	case errors.Is(err, pgzip.ErrChecksum):
		return errChecksum
	case errors.Is(err, pgzip.ErrHeader), errors.Is(err, gzip.ErrHeader):
		return errHeader
	}
	return errDeflate
}
