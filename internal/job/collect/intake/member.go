package intake

import (
	"errors"
	"io"
	"path"
	"slices"
	"strings"

	"github.com/collecth5/collect-h5/internal/source"
	"github.com/collecth5/collect-h5/tarball"
)

var errScratch = errors.New("a scratch file beside the output did not read back as it was written")

// load reads the content of a member to its end, and stores it under each of the names.
func (b *bundle) load(size int64, from io.Reader, names ...*tarball.Member) error {
	if size <= maxWhole {
		w := b.worker
		w.raw = slices.Grow(w.raw[:0], int(size)+spare)[:size]
		if _, err := io.ReadFull(from, w.raw); err != nil {
			return err
		}
		return b.storeAll(inMemory(w.raw), names)
	}

	scratch, err := b.Scratch()
	if err != nil {
		return fatal{err}
	}
	defer scratch.Close() //nolint:errcheck // It has no name, so this is its end.
	through := &tallier{ctx: b.ctx, from: from}
	_, err = io.CopyBuffer(io.NewOffsetWriter(scratch, 0), through, make([]byte, 1<<20))
	if through.err != nil {
		return through.err
	}
	if err != nil {
		return fatal{err}
	}
	return b.storeAll(content{file: scratch, size: size, sum: through.hash.Sum64()}, names)
}

func (b *bundle) storeAll(c content, names []*tarball.Member) error {
	for _, m := range names {
		if err := b.store(m, &c); err != nil {
			return err
		}
	}
	return b.ctx.Err()
}

// store fails only for what spoils the whole bundle.
func (b *bundle) store(m *tarball.Member, c *content) error {
	o := b.origin(m)
	isTable := b.Query.MayBeTable(source.Clean(m.Name)) && !b.renamed[m]
	written := c.sum
	var err error
	switch {
	case b.Query.All:
		err = b.readAnything(o, c, isTable)
	case hasAppleName(m) && isAppleMetadata(c):
	case isTable:
		err = b.readText(o, c)
	case b.StoreOther:
		err = b.storeBytes(b.otherFile(o), c)
	default:
		b.leave(m, noTable)
	}
	if c.sum != written {
		return fatal{errScratch}
	}
	if isRefusal(err) {
		b.lane.refuse(o, err)
		return nil
	}
	return err
}

// hasAppleName reports whether m is named like the metadata that macOS adds for each file.
func hasAppleName(m *tarball.Member) bool {
	return strings.HasPrefix(path.Base(source.Clean(m.Name)), "._")
}

// isAppleMetadata tells that, which is dropped, from a file with an unlucky name.
func isAppleMetadata(c *content) bool {
	const appleDouble = "\x00\x05\x16\x07"
	return c.size == 0 || c.startsWith(appleDouble)
}
