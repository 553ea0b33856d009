// Package lines cuts a text into lines, whatever its encoding and its line ends.
package lines

import (
	"bytes"
	"io"
	"math"
	"slices"

	"github.com/collecth5/collect-h5/internal/text/textformat"
	"github.com/collecth5/collect-h5/parse/internal/message"
)

// The limits, in bytes.
const (
	MaxLength = 16 << 20 // of a line
	MaxKept   = 16 << 20 // of the text outside the table
)

const readSize = 256 << 10

// TooMuchText returns the refusal for a text that passes MaxKept at line.
func TooMuchText(line int) error {
	return message.Refusef(line, "more than the limit of %d MiB of text outside the table", MaxKept>>20).Final()
}

// A Position is the start of a line.
type Position struct {
	Offset int // in the reader's buffer
	Line   int // the count of lines before it, which is the number of the line last read
}

// A Reader returns the lines of a text that is all in memory, or comes from an io.Reader.
type Reader struct {
	Position
	End      string           // of the line last returned; empty if it had none
	Encoding textformat.Flags // as far as the text has shown it
	Err      error            // why Next stopped, unless the text simply ended

	FirstEnd  string // the line end of the first line
	MixedEnds bool   // a later line had another

	buf     []byte
	nextLF  int       // index of the first LF at or after Offset, or len(buf); stale if below Offset
	lfFrom  int       // where the search for that LF began
	source  io.Reader // nil when there is no more
	own     []byte    // the buffer for a source, kept from text to text
	hold    bool      // keep all that was read, so that Seek works
	limit   int64     // see Limit
	dropped int64     // bytes of the text before buf
}

// Open starts on text, or on source if that is not nil.
func (r *Reader) Open(text []byte, source io.Reader) {
	*r = Reader{buf: text, source: source, own: r.own, nextLF: -1, hold: true, limit: math.MaxInt64}
	if source != nil {
		r.buf = r.own[:0]
		r.fill()
	}
	r.decode()
}

// Close lets go of the caller's text and source.
func (r *Reader) Close() {
	r.buf = nil
	r.source = nil
}

// Seek returns to a position that was reached while the text was held.
func (r *Reader) Seek(p Position) {
	r.Position = p
	// Where lines end in CR, each new search for an LF runs through all of the text.
	if p.Offset < r.lfFrom {
		r.nextLF = -1
	}
}

// Release lets r forget the lines that it has returned. Until then it holds them all.
func (r *Reader) Release() { r.hold = false }

// A Bookmark is the state of a reader before it looked ahead.
type Bookmark struct {
	position Position
	end      string
	hold     bool
}

// Bookmark holds the text from here on, until Return.
func (r *Reader) Bookmark() Bookmark {
	b := Bookmark{r.Position, r.End, r.hold}
	r.hold = true
	return b
}

// Return undoes all reading since b was made.
func (r *Reader) Return(b Bookmark) {
	r.Seek(b.position)
	r.End = b.end
	r.hold = b.hold
}

// Size returns the number of bytes taken so far.
func (r *Reader) Size() int64 { return r.dropped + int64(r.Offset) }

// Buffer returns the part of the text that is in memory. Offset is an index of it.
func (r *Reader) Buffer() []byte { return r.buf[:min(int64(len(r.buf)), r.limit-r.dropped)] }

// Limit makes the text seem to end once Size has reached size, which is the start of a line.
func (r *Reader) Limit(size int64) { r.limit = size }

// Skip passes over so many bytes of the buffer, which hold so many whole lines.
func (r *Reader) Skip(size, lines int) {
	r.Offset += size
	r.Line += lines
}

// Above returns the nearest line that is not empty above line, which Next just returned.
func (r *Reader) Above(line []byte) []byte {
	above := bytes.TrimRight(r.buf[:r.Offset-len(r.End)-len(line)], "\r\n")
	return above[bytes.LastIndexAny(above, "\r\n")+1:]
}

// Latest returns the line that was read last.
func (r *Reader) Latest() []byte {
	text := r.buf[:max(r.Offset-len(r.End), 0)]
	return text[bytes.LastIndexAny(text, "\r\n")+1:]
}

// Next returns the next line without its end. It is valid until the next call.
// After false, Err tells whether the text simply ended.
func (r *Reader) Next() ([]byte, bool) {
	for r.Err == nil && r.Size() < r.limit {
		line, end := r.peek()
		after := r.Offset + len(line) + len(end)
		switch {
		case len(line) > MaxLength:
			r.Err = r.tooLong(line)
		case after == len(r.buf) && r.source != nil: // the line or its end may go on
			r.fill()
		case after == r.Offset:
			return nil, false
		default:
			r.Offset = after
			r.Line++
			r.noteEnd(end)
			return line, true
		}
	}
	return nil, false
}

func (r *Reader) noteEnd(end string) {
	r.End = end
	if r.FirstEnd == "" {
		r.FirstEnd = end
	} else if end != "" && end != r.FirstEnd {
		r.MixedEnds = true
	}
}

// peek returns as much of the next line and its end as the buffer holds.
func (r *Reader) peek() (line []byte, end string) {
	if r.nextLF < r.Offset {
		r.lfFrom = r.Offset
		r.nextLF = len(r.buf)
		if i := bytes.IndexByte(r.buf[r.Offset:], '\n'); i >= 0 {
			r.nextLF = r.Offset + i
		}
	}
	line = r.buf[r.Offset:r.nextLF]
	hasLF := r.nextLF < len(r.buf)
	cr := bytes.IndexByte(line, '\r')
	switch {
	case cr < 0 && hasLF:
		return line, "\n"
	case cr < 0:
		return line, ""
	case cr == len(line)-1 && hasLF:
		return line[:cr], "\r\n"
	}
	return line[:cr], "\r"
}

// tooLong refuses the next line, preferably for being binary.
func (r *Reader) tooLong(line []byte) error {
	if err := r.checkText(line[:MaxLength], r.Line+1); err != nil {
		return err
	}
	return message.Refusef(r.Line+1, "the line is longer than the limit of %d MiB", MaxLength>>20).Final()
}

// fill makes room in the buffer, and reads until it is full.
func (r *Reader) fill() {
	if !r.hold {
		unread := copy(r.buf, r.buf[r.Offset:])
		r.buf = r.buf[:unread]
		r.dropped += int64(r.Offset)
		r.Offset = 0
	}
	r.buf = slices.Grow(r.buf, max(readSize, len(r.buf)/2))
	r.own = r.buf
	r.nextLF = -1
	for len(r.buf) < cap(r.buf) && r.source != nil {
		n, err := r.source.Read(r.buf[len(r.buf):cap(r.buf)])
		r.buf = r.buf[:len(r.buf)+n]
		if err != nil {
			r.source = nil
		}
		if err != nil && err != io.EOF {
			r.Err = err
		}
	}
}

// CutLast cuts the last line off text, whose lines are joined by "\n".
func CutLast(text []byte) (rest, last []byte) {
	i := bytes.LastIndexByte(text, '\n')
	return text[:max(i, 0)], text[i+1:]
}
