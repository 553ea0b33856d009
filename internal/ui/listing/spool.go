package listing

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"os"
)

// A spool holds lines until their columns are known: in memory, and beyond a
// limit in a temporary file.
type spool struct {
	limit int
	tail  bytes.Buffer
	file  *os.File
}

func (s *spool) add(line []byte) error {
	s.tail.Write(line)
	if s.tail.Len() < s.limit {
		return nil
	}
	if err := s.spill(); err != nil {
		return fmt.Errorf("a listing this long needs room in $TMPDIR (--json needs none): %w", err)
	}
	return nil
}

// spill moves the tail to the file, which has no name.
func (s *spool) spill() error {
	if s.file == nil {
		file, err := os.CreateTemp("", "collect-h5-ls-")
		if err != nil {
			return err
		}
		s.file = file
		if err := os.Remove(file.Name()); err != nil {
			return err
		}
	}
	_, err := s.tail.WriteTo(s.file)
	return err
}

// drain gives read all that was added, and releases it.
func (s *spool) drain(read func(io.Reader) error) error {
	if s.file == nil {
		return read(&s.tail)
	}
	err := read(io.MultiReader(io.NewSectionReader(s.file, 0, 1<<62), &s.tail))
	return errors.Join(err, s.file.Close())
}
