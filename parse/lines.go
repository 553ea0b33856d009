package parse

import (
	"bytes"
	"fmt"
	"io"
	"slices"
	"unicode/utf8"

	"golang.org/x/text/encoding/unicode"

	"github.com/collecth5/collect-h5/internal/text/textformat"
)

// lines cuts a text into lines. The text is all in memory, or comes from a reader.
type lines struct {
	buf []byte
	position
	end      string           // of the line last returned; empty if it had none
	encoding textformat.Flags // what the byte order mark said
	err      error

	nextLF  int       // index of the first LF at or after pos, or len(buf); stale if below pos
	r       io.Reader // nil when there is no more
	own     []byte    // the buffer for readers
	hold    bool      // keep all that was read, so that seek works
	dropped int64     // bytes of the text before buf
}

// A position is the start of a line.
type position struct {
	pos  int // in buf
	line int // the count of lines before it
}

const readSize = 256 << 10

// open starts on text, or on r if that is not nil.
func (l *lines) open(text []byte, r io.Reader) {
	*l = lines{buf: text, r: r, own: l.own, nextLF: -1, hold: true}
	if r != nil {
		l.buf = l.own[:0]
		l.fill()
	}
	switch {
	case bytes.HasPrefix(l.buf, []byte("\xef\xbb\xbf")):
		l.encoding, l.pos = textformat.BOM, 3
	case bytes.HasPrefix(l.buf, []byte("\xff\xfe")):
		l.decode(textformat.UTF16LE)
	case bytes.HasPrefix(l.buf, []byte("\xfe\xff")):
		l.decode(textformat.UTF16BE)
	}
}

func (l *lines) decode(encoding textformat.Flags) {
	var r io.Reader = bytes.NewReader(bytes.Clone(l.buf))
	if l.r != nil {
		r = io.MultiReader(r, l.r)
	}
	l.r = unicode.UTF16(unicode.LittleEndian, unicode.ExpectBOM).NewDecoder().Reader(r)
	l.encoding, l.buf = encoding, l.own[:0]
}

// close lets go of the caller's text and reader.
func (l *lines) close() { l.buf, l.r = nil, nil }

func (l *lines) seek(p position) { l.position, l.nextLF = p, -1 }

// size returns the number of bytes taken so far.
func (l *lines) size() int64 { return l.dropped + int64(l.pos) }

// next returns the next line without its end. It is valid until the next call.
// After false, err tells whether the text simply ended.
func (l *lines) next() ([]byte, bool) {
	for l.err == nil {
		if l.nextLF < l.pos {
			l.nextLF = len(l.buf)
			if i := bytes.IndexByte(l.buf[l.pos:], '\n'); i >= 0 {
				l.nextLF = l.pos + i
			}
		}
		line, end := l.buf[l.pos:l.nextLF], "\n"
		if i := bytes.IndexByte(line, '\r'); i >= 0 {
			if line, end = line[:i], "\r"; l.pos+i+1 == l.nextLF && l.nextLF < len(l.buf) {
				end = "\r\n"
			}
		} else if l.nextLF == len(l.buf) {
			end = ""
		}
		after := l.pos + len(line) + len(end)
		switch {
		case len(line) > maxLine:
			if l.err = l.checkText(line[:maxLine], l.line+1); l.err == nil {
				l.err = &Error{l.line + 1, fmt.Sprintf("the line is longer than the limit of %d MiB", maxLine>>20)}
			}
		case after == len(l.buf) && l.r != nil:
			l.fill()
		case after == l.pos:
			return nil, false
		default:
			l.pos, l.line, l.end = after, l.line+1, end
			return line, true
		}
	}
	return nil, false
}

// fill reads until the buffer is full, having made room in it.
func (l *lines) fill() {
	if !l.hold {
		l.dropped += int64(l.pos)
		l.buf, l.pos = l.buf[:copy(l.buf, l.buf[l.pos:])], 0
	}
	l.buf = slices.Grow(l.buf, max(readSize, len(l.buf)/2))
	l.own, l.nextLF = l.buf, -1
	for len(l.buf) < cap(l.buf) && l.r != nil {
		n, err := l.r.Read(l.buf[len(l.buf):cap(l.buf)])
		l.buf = l.buf[:len(l.buf)+n]
		if err != nil {
			if l.r = nil; err != io.EOF {
				l.err = err
			}
		}
	}
}

// checkText refuses a line that no program would print as text.
func (l *lines) checkText(line []byte, number int) error {
	const allowed = 1<<'\a' | 1<<'\b' | 1<<'\t' | 1<<'\v' | 1<<'\f' | 1<<0x1a | 1<<0x1b
	for _, c := range line {
		if c >= ' ' || allowed>>c&uint32(1) != 0 {
			continue
		}
		if name := signature(l.buf); name != "" && l.dropped == 0 {
			return &Error{number, "not a text file, but " + name}
		}
		if bytes.IndexByte(line, 0) >= 0 {
			return &Error{number, "NUL bytes: a binary file, a file damaged by a crash, or UTF-16 without a byte order mark"}
		}
		return &Error{number, fmt.Sprintf("control character %q: a binary or damaged file", string(rune(c)))}
	}
	if l.encoding&(textformat.UTF16LE|textformat.UTF16BE) != 0 && bytes.ContainsRune(line, utf8.RuneError) {
		return &Error{number, "the UTF-16 text is damaged or cut short"}
	}
	return nil
}

// signature names the binary format that a file starts like.
func signature(start []byte) string {
	for _, s := range []struct{ magic, name string }{
		{"\x1f\x8b", "binary gzip data"},
		{"\x89HDF", "a binary HDF5 file"},
		{"\x93NUMPY", "a binary NumPy array"},
		{"PK\x03\x04", "a binary zip archive or spreadsheet"},
		{"\xff\xfe\x00\x00", "UTF-32"},
	} {
		if bytes.HasPrefix(start, []byte(s.magic)) {
			return s.name
		}
	}
	return ""
}

// appendUTF8 appends text, which is Latin-1 if it is not UTF-8.
func (l *lines) appendUTF8(b, text []byte) []byte {
	if utf8.Valid(text) {
		return append(b, text...)
	}
	l.encoding |= textformat.Latin1
	for _, c := range text {
		b = utf8.AppendRune(b, rune(c))
	}
	return b
}
