package lines

import (
	"bytes"
	"io"
	"unicode/utf8"

	"golang.org/x/net/html/charset"
	"golang.org/x/text/encoding/charmap"
	"golang.org/x/text/transform"

	"github.com/collecth5/collect-h5/internal/text/textformat"
	"github.com/collecth5/collect-h5/parse/internal/message"
)

var encodingFlags = map[string]textformat.Flags{"utf-8": textformat.BOM, "utf-16le": textformat.UTF16LE, "utf-16be": textformat.UTF16BE}

// decode makes r read UTF-8 if the text declares an encoding, and passes over the declaration.
func (r *Reader) decode() {
	const byteOrderMark = "\ufeff"
	if len(r.buf) == 0 || r.buf[0] < utf8.RuneSelf {
		return // The call below allocates.
	}
	encoding, name, isDeclared := charset.DetermineEncoding(r.buf[:min(len(r.buf), len(byteOrderMark))], "")
	if !isDeclared {
		return
	}
	r.Encoding = encodingFlags[name]
	if r.Encoding != textformat.BOM {
		var encoded io.Reader = bytes.NewReader(bytes.Clone(r.buf))
		if r.source != nil {
			encoded = io.MultiReader(encoded, r.source)
		}
		r.source = encoding.NewDecoder().Reader(encoded)
		r.buf = r.own[:0]
		r.fill()
	}
	r.Offset = min(len(byteOrderMark), len(r.buf))
}

// AppendUTF8 appends text, which is Latin-1 if it is not UTF-8.
func (r *Reader) AppendUTF8(b, text []byte) []byte {
	if utf8.Valid(text) {
		return append(b, text...)
	}
	r.Encoding |= textformat.Latin1
	b, _, _ = transform.Append(charmap.ISO8859_1.NewDecoder(), b, text) // Every byte is a character.
	return b
}

// CheckText refuses the line last read if no program would print text, which is a part of it.
func (r *Reader) CheckText(text []byte) error { return r.checkText(text, r.Line) }

func (r *Reader) checkText(text []byte, line int) error {
	const allowed uint32 = 1<<'\a' | 1<<'\b' | 1<<'\t' | 1<<'\v' | 1<<'\f' | 1<<0x1a | 1<<0x1b
	for _, c := range text {
		if c >= ' ' || allowed>>c&1 != 0 {
			continue
		}
		if name := signature(r.buf); name != "" && r.dropped == 0 {
			return message.Refuse(line, "not a text file, but "+name).Final()
		}
		if bytes.IndexByte(text, 0) >= 0 {
			return message.Refuse(line, "NUL bytes: a binary file, a file damaged by a crash, or UTF-16 without a byte order mark").Final()
		}
		return message.Refusef(line, "control character %q: a binary or damaged file", string(rune(c))).Final()
	}
	if r.Encoding&(textformat.UTF16LE|textformat.UTF16BE) != 0 && bytes.ContainsRune(text, utf8.RuneError) {
		return message.Refuse(line, "the UTF-16 text is damaged or cut short").Final()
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
	} {
		if bytes.HasPrefix(start, []byte(s.magic)) {
			return s.name
		}
	}
	return ""
}
