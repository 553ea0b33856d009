package extract

import (
	"bufio"
	"bytes"
	"context"
	"errors"
	"io"
	"slices"

	"github.com/collecth5/collect-h5/internal/compression"
	"github.com/collecth5/collect-h5/internal/view/origin"
)

// compare succeeds if what lies at path is what would be written there, so that
// running again finishes the job. linkTarget is "" unless that would be a link.
func (p *placer) compare(ctx context.Context, f *origin.File, path, linkTarget string) error {
	if linkTarget != "" {
		if target, err := p.root.Readlink(path); err != nil || target != linkTarget {
			return ErrInTheWay
		}
		return nil
	}
	if info, err := p.root.Lstat(path); err != nil || !info.Mode().IsRegular() {
		return ErrInTheWay
	}
	old, err := p.root.Open(path)
	if err != nil {
		return ErrInTheWay
	}
	defer func() { _ = old.Close() }()
	var text io.Reader = old
	if format := compressionOf(f, p.content.format); format != compression.None {
		decompressor := new(compression.Reader)
		decompressor.Reset(old, format)
		defer decompressor.Close()
		text = decompressor
	}
	c := &comparer{old: bufio.NewReaderSize(text, 64<<10)}
	if _, err := p.content.write(ctx, c, f); err != nil {
		return err
	}
	if _, err := c.old.ReadByte(); !errors.Is(err, io.EOF) {
		return ErrInTheWay
	}
	return nil
}

// A comparer fails at the first write that differs from old.
type comparer struct{ old *bufio.Reader }

func (c *comparer) Write(p []byte) (int, error) {
	for piece := range slices.Chunk(p, c.old.Size()) {
		if has, _ := c.old.Peek(len(piece)); !bytes.Equal(has, piece) {
			return 0, ErrInTheWay
		}
		_, _ = c.old.Discard(len(piece)) // Peek has shown that they are there.
	}
	return len(p), nil
}
