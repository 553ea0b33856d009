package tarball

import (
	"bytes"
	"io"
	"strconv"

	"github.com/collecth5/collect-h5/internal/compression"
)

// blockSize is the unit of a tar archive.
const blockSize = 512

const lz4Magic = "\x04\x22\x4d\x18"

// Sniff reports whether head, the first bytes of a file, start a bundle. It
// needs 4 kB, or the whole file if that is shorter; but for bzip2 and zstd, which
// decode whole blocks, it needs 1 MB.
//
// A file that starts with zeros does not count, though an empty plain archive
// looks like that: far more often it is what a crash left of something else.
func Sniff(head []byte) bool {
	format := compressionOf(head)
	if format == compression.None {
		return isHeader(head) || IsZip(head)
	}
	var content compression.Reader
	content.Reset(bytes.NewReader(head), format)
	defer content.Close()
	block := make([]byte, blockSize)
	_, err := io.ReadFull(&content, block)
	return err == nil && (isHeader(block) || allZeros(block))
}

// IsZip reports whether head, the first 512 bytes of a file, start a zip
// archive, which only [NewReaderAt] reads.
func IsZip(head []byte) bool {
	return bytes.HasPrefix(head[zipStart(head):], []byte(zipHeaderMagic)) && !isHeader(head)
}

// compressionOf lets a tar header outrank a magic, which a member's name may spell.
func compressionOf(head []byte) compression.Format {
	if isHeader(head) {
		return compression.None
	}
	return compression.Detect(head)
}

// isHeader reports whether b starts with a tar header. It goes by the
// checksum, as old archives and volume labels have no magic string.
func isHeader(b []byte) bool {
	const sumStart, sumEnd = 148, 156
	// Every header has NUL bytes, and text that passes by chance has none.
	if len(b) < blockSize || bytes.IndexByte(b[:blockSize], 0) < 0 {
		return false
	}
	want, err := strconv.ParseInt(string(bytes.Trim(b[sumStart:sumEnd], " \x00")), 8, 64)
	if err != nil {
		return false
	}
	// The sum counts its own field as blanks, and old programs took bytes for signed.
	var unsigned, signed int64
	for i, c := range b[:blockSize] {
		if sumStart <= i && i < sumEnd {
			c = ' '
		}
		unsigned += int64(c)
		signed += int64(int8(c))
	}
	return want == unsigned || want == signed
}

func allZeros(b []byte) bool { return len(bytes.TrimLeft(b, "\x00")) == 0 }
