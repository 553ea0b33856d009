package extract

import (
	"bytes"

	"golang.org/x/sys/unix"
)

// holeSize is the least that is worth a hole. It is a multiple of the usual sizes of a block.
const holeSize = 4096

var zeros [holeSize]byte

// sparseWriter leaves a hole in a file for each block of zeros, so that a sparse file takes no more room than it did.
type sparseWriter struct {
	file *tempFile
	size int64 // so far, with the holes
	end  int64 // of the last bytes that were written
}

func (s *sparseWriter) Write(p []byte) (int, error) {
	for rest := p; len(rest) > 0; {
		isHole := s.startsWithHole(rest, 0)
		n := min(len(rest), holeSize-int(s.size%holeSize))
		for n < len(rest) && s.startsWithHole(rest, n) == isHole {
			n = min(len(rest), n+holeSize)
		}
		if !isHole {
			if err := s.writeData(rest[:n]); err != nil {
				return len(p) - len(rest), err
			}
		}
		s.size += int64(n)
		rest = rest[n:]
	}
	return len(p), nil
}

// startsWithHole reports whether p has only zeros from its place at to the end of that block.
func (s *sparseWriter) startsWithHole(p []byte, at int) bool {
	n := min(len(p)-at, holeSize-int((s.size+int64(at))%holeSize))
	return bytes.Equal(p[at:at+n], zeros[:n])
}

func (s *sparseWriter) writeData(p []byte) error {
	if s.end < s.size {
		if _, err := unix.Seek(s.file.fd, s.size, unix.SEEK_SET); err != nil {
			return err
		}
	}
	s.end = s.size + int64(len(p))
	_, err := s.file.Write(p)
	return err
}

// finish gives a file that ends in a hole its size.
func (s *sparseWriter) finish() error {
	if s.end == s.size {
		return nil
	}
	return retry(func() error { return unix.Ftruncate(s.file.fd, s.size) })
}
