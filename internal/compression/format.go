// Package compression reads the compressed forms in which tables and bundles
// come. Its reader ends with [io.EOF] only if the whole input was sound, which
// the libraries behind it do not all promise.
package compression

import (
	"bytes"
	"strings"
)

// Format is a kind of compression. The zero value is none.
type Format uint8

// The formats.
const (
	None Format = iota
	Gzip
	Bzip2
	XZ
	Zstd
)

const gzipMagic = "\x1f\x8b"

var formats = [...]struct {
	name, ext string
	magics    []string
}{
	None:  {name: "none"},
	Gzip:  {"gzip", ".gz", []string{gzipMagic}},
	Bzip2: {"bzip2", ".bz2", []string{"BZh"}},
	XZ:    {"xz", ".xz", []string{"\xfd7zXZ\x00"}},
	Zstd:  {"zstd", ".zst", []string{"\x28\xb5\x2f\xfd", "\x50\x2a\x4d\x18"}}, // pzstd writes the second
}

// String returns the name of the program that writes the format.
func (f Format) String() string { return formats[f].name }

// HeadSize is how many bytes [Detect] looks at.
const HeadSize = 6

// Detect tells the format of a file by its first bytes.
func Detect(head []byte) Format {
	for f := Gzip; f <= Zstd; f++ {
		for _, magic := range formats[f].magics {
			if bytes.HasPrefix(head, []byte(magic)) {
				return f
			}
		}
	}
	return None
}

// CutExt returns a name without the extension of a format, in any letter case, and that format.
func CutExt(name string) (string, Format) {
	dot := strings.LastIndexByte(name, '.')
	for f := Gzip; f <= Zstd && dot > 0; f++ {
		if strings.EqualFold(name[dot:], formats[f].ext) {
			return name[:dot], f
		}
	}
	return name, None
}
