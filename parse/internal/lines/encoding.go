package lines

import (
	"bytes"
	"io"
	"unicode/utf8"

	"golang.org/x/text/encoding/unicode"

	"github.com/collecth5/collect-h5/internal/text/textformat"
	"github.com/collecth5/collect-h5/parse/internal/message"
)

func (r *Reader) readByteOrderMark() {
	const utf8Mark = "\xef\xbb\xbf"
	switch {
	case bytes.HasPrefix(r.buf, []byte(utf8Mark)):
		r.Encoding = textformat.BOM
		r.Offset = len(utf8Mark)
	case bytes.HasPrefix(r.buf, []byte("\xff\xfe")):
		r.decodeUTF16(textformat.UTF16LE)
	case bytes.HasPrefix(r.buf, []byte("\xfe\xff")):
		r.decodeUTF16(textformat.UTF16BE)
	}
}

// decodeUTF16 starts again, with a source that turns the text into UTF-8.
func (r *Reader) decodeUTF16(encoding textformat.Flags) {
	var encoded io.Reader = bytes.NewReader(bytes.Clone(r.buf))
	if r.source != nil {
		encoded = io.MultiReader(encoded, r.source)
	}
	r.source = unicode.UTF16(unicode.LittleEndian, unicode.ExpectBOM).NewDecoder().Reader(encoded)
	r.Encoding = encoding
	r.buf = r.own[:0]
}

// AppendUTF8 appends text, which is Latin-1 if it is not UTF-8.
func (r *Reader) AppendUTF8(b, text []byte) []byte {
	if utf8.Valid(text) {
		return append(b, text...)
	}
	r.Encoding |= textformat.Latin1
	for _, c := range text {
		b = utf8.AppendRune(b, rune(c))
	}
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
		{"\xff\xfe\x00\x00", "UTF-32"},
	} {
		if bytes.HasPrefix(start, []byte(s.magic)) {
			return s.name
		}
	}
	return ""
}
