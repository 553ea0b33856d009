package intake

import (
	"bytes"
	"context"
	"errors"
	"io"

	"github.com/zeebo/xxh3"

	"github.com/collecth5/collect-h5/internal/sys/fsys"
	"github.com/collecth5/collect-h5/tarball"
)

// content is the bytes of a file or a member, which can be read more than once.
type content struct {
	whole []byte      // if they are in memory
	file  io.ReaderAt // if not
	size  int64
	sum   uint64 // known once they have been read
}

func inMemory(b []byte) content { return content{whole: b, size: int64(len(b)), sum: xxh3.Hash(b)} }

func (c *content) isInMemory() bool { return c.file == nil }

func (c *content) reader() io.Reader {
	if c.isInMemory() {
		return bytes.NewReader(c.whole)
	}
	return fsys.Reader(c.file)
}

// head returns the first n bytes, or all if there are fewer.
func (c *content) head(n int64) ([]byte, error) { return io.ReadAll(io.LimitReader(c.reader(), n)) }

func (c *content) startsWith(magic string) bool {
	head, _ := c.head(int64(len(magic))) // What cannot be read does not match.
	return string(head) == magic
}

func (c *content) isBundle() bool {
	head, _ := c.head(64 << 10) // What cannot be read does not match.
	return tarball.Sniff(head)
}

// tally is the size and checksum of some bytes.
type tally struct {
	size int64
	sum  uint64
}

// tallier reads through to another reader until ctx ends, and keeps a tally.
type tallier struct {
	ctx  context.Context
	from io.Reader
	hash xxh3.Hasher
	size int64
	err  error // the first failure
}

func (t *tallier) Read(p []byte) (int, error) {
	if t.err == nil {
		t.err = t.ctx.Err()
	}
	if t.err != nil {
		return 0, t.err
	}
	n, err := t.from.Read(p)
	_, _ = t.hash.Write(p[:n]) // It cannot fail.
	t.size += int64(n)
	if !errors.Is(err, io.EOF) {
		t.err = err
	}
	return n, err
}

// drain reads what is left, so that the tally covers everything.
func (t *tallier) drain() (tally, error) {
	_, err := io.Copy(io.Discard, t)
	return tally{t.size, t.hash.Sum64()}, err
}
