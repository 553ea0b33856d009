package deflate

import (
	"encoding/binary"
	"errors"
	"io"
)

// ErrCorrupt reports data that is not DEFLATE.
var ErrCorrupt = errors.New("invalid compressed data")

// Slack is the room that [Decoder.Inflate] needs at the end of its output, so
// that it can finish a match, in whole vectors, without looking at the limit.
const Slack = 384

// A phase is where in a block the decoder stands.
type phase int

const (
	atHeader phase = iota
	inStored
	inCoded
)

// A Decoder inflates one stream, from buffers that the caller manages. The
// zero value is ready for use. It accepts exactly the streams that zlib does.
type Decoder struct {
	phase  phase
	final  bool // the current block is the last
	skip   int  // bits of the next input byte that are already used
	stored int  // bytes left in a stored block
	block  *codedBlock

	dynamic codedBlock
	builder tableBuilder
}

// Reset makes d ready for another stream.
func (d *Decoder) Reset() {
	d.phase = atHeader
	d.final = false
	d.skip = 0
}

// Inflate decodes from in to out[pos:], where out[:pos] ends with the stream's
// earlier output: all of it, or at least the last [WindowSize] bytes. It
// returns where the output now ends, how many bytes of in it is done with, and
// why it stopped:
//
//   - nil: no more than [Slack] bytes of out are free.
//   - [io.ErrUnexpectedEOF]: it has decoded all it can, and needs in[used:]
//     with more after it. It never leaves as much as a kilobyte unused.
//   - [io.EOF]: the stream ended with in[used-1].
//   - [ErrCorrupt].
//
// Bytes of out beyond end are overwritten with garbage.
func (d *Decoder) Inflate(out []byte, pos int, in []byte) (end, used int, err error) {
	r := bitReader{in: in, pos: d.skip}
	for err == nil && pos < len(out)-Slack {
		switch {
		case d.phase == inCoded:
			pos, err = d.inflateCoded(out, pos, &r)
		case d.phase == inStored:
			pos, err = d.copyStored(out, pos, &r)
		case d.final:
			r.align()
			err = io.EOF
		default:
			err = d.readHeader(&r)
		}
	}
	d.skip = r.pos % 8
	return pos, r.pos / 8, err
}

func (d *Decoder) copyStored(out []byte, pos int, r *bitReader) (int, error) {
	rest := r.in[r.pos/8:]
	n := copy(out[pos:], rest[:min(len(rest), d.stored)])
	r.pos += 8 * n
	d.stored -= n
	if d.stored == 0 {
		d.phase = atHeader
	} else if n == len(rest) {
		return pos + n, io.ErrUnexpectedEOF
	}
	return pos + n, nil
}

// inflateCoded lets the fast loop run, and decodes with care each symbol that
// it declines: long words, the last few of a buffer, and anything invalid.
func (d *Decoder) inflateCoded(out []byte, pos int, r *bitReader) (int, error) {
	for {
		r.pos, pos = d.block.tables.decodeFast(r.in, r.pos, out, pos)
		if pos >= len(out)-Slack {
			return pos, nil
		}
		start := r.pos
		symbol := r.symbol(&d.block.litLen)
		var length, dist int
		if firstLength <= symbol && symbol < numLitLen {
			length = r.value(lengthSpans[symbol-firstLength])
			dist = r.distance(&d.block.dist)
		}
		switch {
		case r.overrun():
			r.pos = start
			return pos, io.ErrUnexpectedEOF
		case symbol < endOfBlock:
			out[pos] = byte(symbol)
			pos++
		case symbol == endOfBlock:
			d.phase = atHeader
			return pos, nil
		case dist == 0 || dist > pos:
			return pos, ErrCorrupt
		default:
			copyMatch(out, pos, length, dist)
			pos += length
		}
	}
}

// copyMatch copies in rounds, because a match may overlap what it writes.
func copyMatch(out []byte, pos, length, dist int) {
	from := pos - dist
	end := pos + length
	for pos < end {
		pos += copy(out[pos:end], out[from:pos])
	}
}

// A bitReader reads zeros beyond the end of its input. So whatever it has
// read, valid or not, means nothing until overrun has said no.
type bitReader struct {
	in  []byte
	pos int // in bits
}

func (r *bitReader) overrun() bool { return r.pos > 8*len(r.in) }

func (r *bitReader) align() { r.pos = (r.pos + 7) &^ 7 }

// peek returns at least the next 57 bits.
func (r *bitReader) peek() uint64 {
	i := r.pos >> 3
	if i+8 <= len(r.in) {
		return binary.LittleEndian.Uint64(r.in[i:]) >> (r.pos & 7)
	}
	var tail [8]byte
	copy(tail[:], r.in[min(i, len(r.in)):])
	return binary.LittleEndian.Uint64(tail[:]) >> (r.pos & 7)
}

func (r *bitReader) take(n uint8) int {
	v := r.peek() & (1<<n - 1)
	r.pos += int(n)
	return int(v)
}

// value reads the extra bits of a span.
func (r *bitReader) value(s span) int { return int(s.base) + r.take(s.extra) }

// distance returns 0 for a symbol that stands for none.
func (r *bitReader) distance(c *code) int {
	symbol := r.symbol(c)
	if symbol >= numDist {
		return 0
	}
	return r.value(distSpans[symbol])
}

func (r *bitReader) symbol(c *code) int {
	symbol, n := c.decode(r.peek())
	r.pos += n
	return symbol
}
