package compression

import (
	"bufio"
	"bytes"
	"io"
)

// A tape, a pipe or a block device pads compressed data with zeros, which are no damage.

// skipZeros reads the rest of in, and returns how long it was. It reports false if that is not all zeros.
func skipZeros(in *bufio.Reader) (n int, ok bool) {
	for {
		rest, err := in.Peek(in.Size())
		if len(bytes.TrimLeft(rest, "\x00")) > 0 {
			return 0, false
		}
		n += len(rest)
		if err != nil {
			return n, err == io.EOF
		}
		_, _ = in.Discard(len(rest)) // It is buffered.
	}
}

// tailSize is enough for the end of an xz or bzip2 stream.
const tailSize = 12

// A tail keeps the last bytes that it is given, and counts the zeros at their end apart.
type tail struct {
	last  []byte
	zeros int // that came after last
}

func (t *tail) Write(p []byte) (int, error) {
	data := bytes.TrimRight(p, "\x00")
	if len(data) > 0 {
		t.last = lastBytes(append(t.withZeros(), lastBytes(data)...))
		t.zeros = 0
	}
	t.zeros += len(p) - len(data)
	return len(p), nil
}

// withZeros returns the very last bytes.
func (t *tail) withZeros() []byte {
	return lastBytes(append(t.last, make([]byte, min(t.zeros, tailSize))...))
}

func lastBytes(data []byte) []byte { return data[max(len(data)-tailSize, 0):] }

// isPadding is for a decoder that has read so many bytes of in after a sound
// stream, and found them to be no magic. t must be given all that in reads.
func (t *tail) isPadding(in *bufio.Reader, magicSize int) bool {
	rest, ok := skipZeros(in)
	return ok && t.zeros >= magicSize+rest
}
