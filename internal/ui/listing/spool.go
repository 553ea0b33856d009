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
	var err error
	if s.file == nil {
		if s.file, err = os.CreateTemp("", "collect-h5-ls-"); err == nil {
			err = os.Remove(s.file.Name())
		}
	}
	if err == nil {
		_, err = s.tail.WriteTo(s.file)
	}
	if err != nil {
		return fmt.Errorf("a listing this long needs room in $TMPDIR (--json needs none): %w", err)
	}
	return nil
}

// drain gives read all that was added, and releases it.
func (s *spool) drain(read func(io.Reader) error) error {
	if s.file == nil {
		return read(&s.tail)
	}
	err := read(io.MultiReader(io.NewSectionReader(s.file, 0, 1<<62), &s.tail))
	return errors.Join(err, s.file.Close())
}
