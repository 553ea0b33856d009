package compression

import (
	"bufio"
	"errors"
	"io"

	"github.com/klauspost/compress/gzip"
	"github.com/klauspost/pgzip"

	"github.com/collecth5/collect-h5/internal/deflate"
)

const (
	errChecksum = Damage("its gzip checksum does not match")
	errDeflate  = Damage("its compressed data is invalid")
	errHeader   = Damage("a gzip header is invalid")
	errTrailing = Damage("something other than gzip data follows its end")
)

// gzipDecoder reads gzip members up to the end of its input, or up to the zeros
// with which a tape, a pipe or a block device pads them.
type gzipDecoder struct {
	in *bufio.Reader
	// member reads one member, and then leaves in at the first byte after it.
	member decoder
}

func (g *gzipDecoder) start(in *bufio.Reader) error {
	g.in = in
	if g.member == nil && deflate.Accelerated {
		g.member = new(fastInflater)
	} else if g.member == nil {
		g.member = new(pgzipInflater)
	}
	return g.member.start(in)
}

func (g *gzipDecoder) Read(p []byte) (n int, err error) {
	for n == 0 && err == nil && len(p) > 0 {
		n, err = g.member.Read(p)
		if err == io.EOF {
			err = g.nextMember()
		}
	}
	return n, err
}

// nextMember returns [io.EOF] if there is none.
func (g *gzipDecoder) nextMember() error {
	magic, err := g.in.Peek(len(gzipMagic))
	if len(magic) == 0 {
		return err
	}
	if string(magic) == gzipMagic[:len(magic)] {
		return g.member.start(g.in)
	}
	if _, ok := skipZeros(g.in); !ok {
		return errTrailing
	}
	return io.EOF
}

func (g *gzipDecoder) stop() { g.member.stop() }

// pgzipInflater reads one gzip member, on every CPU.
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
		p.z = nil
	}
}

// gzipError translates an error that was met where more data was due.
func gzipError(err error) error {
	switch {
	case err == io.EOF, err == io.ErrUnexpectedEOF:
		return io.ErrUnexpectedEOF
	case errors.Is(err, pgzip.ErrChecksum):
		return errChecksum
	case errors.Is(err, pgzip.ErrHeader), errors.Is(err, gzip.ErrHeader):
		return errHeader
	}
	return errDeflate
}
