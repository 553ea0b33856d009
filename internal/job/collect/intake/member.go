package intake

import (
	"errors"
	"io"
	"path"
	"slices"
	"strings"

	"github.com/collecth5/collect-h5/internal/source"
	"github.com/collecth5/collect-h5/internal/store"
	"github.com/collecth5/collect-h5/internal/value/element"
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
	isTable := b.Query.Filter.Takes(source.Clean(m.Name))
	switch {
	case hasAppleName(m) && isAppleMetadata(c):
		return nil
	case !isTable && b.StoreOther:
		return b.storeBytes(o, c, false)
	case !isTable:
		b.leave(m, noTable)
		return nil
	}
	written := c.sum
	err := b.readText(o, c)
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

// storeBytes adds an item that keeps c as it is. For a link, c is its target.
func (r *reader) storeBytes(o origin, c *content, isLink bool) error {
	it := newItem(o)
	t := &it.Table
	t.Entry = store.Entry{
		Name: store.FilesGroup + "/" + o.path, Kind: store.Bytes, Type: element.Byte, Rows: int(c.size), Cols: 1,
		Filename: o.filename, Bundle: o.bundle,
	}
	t.SetSource(store.Source{Size: c.size, Modified: o.modified, Sum: c.sum, Link: isLink, Unchecked: o.salvaged})
	packer := &r.hire().packer
	packer.Start(t)
	_, err := io.Copy(packer, c.reader())
	if err == nil {
		err = packer.Finish()
	}
	if err == nil && t.Source.Values != c.sum {
		err = errScratch
	}
	it.HasTable = err == nil
	it.Progress = c.size
	r.lane.add(it)
	return asFatal(err)
}
