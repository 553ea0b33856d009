package collect

import (
	"bytes"
	"errors"
	"io"
	"path"
	"slices"
	"strings"

	"github.com/collecth5/collect-h5/internal/source"
	"github.com/collecth5/collect-h5/internal/store"
	"github.com/collecth5/collect-h5/internal/sys/fsys"
	"github.com/collecth5/collect-h5/internal/value/element"
	"github.com/collecth5/collect-h5/tarball"
)

// bundle reads the members of one input.
type bundle struct {
	*worker
	file     fsys.File
	name     string // of the input
	folder   string // that its members go under
	salvaged bool

	// A hard link has no content of its own, so its target is read again.
	latest map[string]int            // the position of the file that each name stands for
	links  map[int][]*tarball.Member // by that position
}

// zeroBlock ends a tar archive, so a file of zeros would pass for a sound one.
var zeroBlock = strings.Repeat("\x00", 512)

// readBundle returns nil only if the bundle is sound or has been salvaged.
// Until then the writer treats its tables as provisional.
func (w *worker) readBundle(in source.Input, f fsys.File, stamp *source.Stamp) error {
	b := &bundle{worker: w, file: f, name: in.Name, latest: map[string]int{}, links: map[int][]*tarball.Member{}}
	b.folder, _ = source.CutBundleExt(in.Name)
	if (&content{at: f}).startsWith(zeroBlock) {
		return refusal(0, "it starts with zeros: it is an empty archive, or what a crash or an unfinished copy left")
	}
	var cut error
	if w.Salvage && !w.surveying { // each table must be marked when it is written
		if _, cut = b.pass(func(int, *tarball.Member, io.Reader) error { return nil }); !errors.Is(cut, tarball.ErrTruncated) {
			cut = nil
		}
		b.salvaged = cut != nil
	}

	first, err := b.pass(b.member)
	if len(b.links) > 0 && (err == nil || b.salvaged && errors.Is(err, tarball.ErrTruncated)) {
		var second tally
		if second, err = b.pass(b.linksTo); err == nil && second != first {
			err = errGrowing
		}
	}
	switch stamp.Sum = first.sum; {
	case b.salvaged && (err == nil || errors.Is(err, tarball.ErrTruncated)):
		w.refuse("", refusal(0, "%v; its complete members are stored and marked as unchecked, until a good copy replaces them", cut))
		return nil
	case errors.Is(err, tarball.ErrTruncated):
		return refusal(0, "%v; nothing is taken from it without --salvage", err)
	case errors.Is(err, tarball.ErrCorrupt):
		return refusal(0, "%v; nothing is taken from it", err)
	case err == nil && first.size != stamp.Size:
		return errGrowing
	}
	return err
}

// pass shows each member to visit, and returns the tally of the whole file.
func (b *bundle) pass(visit func(position int, m *tarball.Member, content io.Reader) error) (tally, error) {
	raw := &tee{ctx: b.ctx, r: fsys.Reader(b.file)}
	members, err := tarball.NewReader(raw)
	if err != nil {
		return tally{}, err
	}
	for position := 0; err == nil; position++ {
		var m *tarball.Member
		if m, err = members.Next(); err == nil {
			err = visit(position, m, members)
		}
	}
	if closeErr := members.Close(); err != io.EOF || closeErr != nil { //nolint:errorlint // only the bare value means a sound end
		return tally{}, errors.Join(err, closeErr)
	}
	return raw.drain()
}

func (b *bundle) member(position int, m *tarball.Member, content io.Reader) error {
	name := source.Clean(m.Name)
	target, linked := b.latest[source.Clean(m.Link)]
	linked = linked && m.Kind == tarball.HardLink
	switch delete(b.latest, name); {
	case m.Kind == tarball.File:
		b.latest[name] = position
	case linked:
		b.latest[name] = target
	}

	switch {
	case m.Kind == tarball.Dir:
	case b.surveying && (m.Kind != tarball.File || !b.Inputs.Filter.Takes(name)):
	case m.Kind == tarball.Other || name == "":
		b.refuse(m.Name, refusal(0, "this member is a device, a pipe or has no name, and cannot be stored, so the bundle stays"))
	case m.Kind != tarball.File && !linked && !b.StoreOther:
		b.leave(m, "is a "+m.Kind.String())
	case !b.Inputs.Filter.Takes(name) && !b.StoreOther && !hasAppleName(m): // or its content decides
		b.leave(m, noTable)
	case linked:
		b.links[target] = append(b.links[target], m)
	case m.Kind != tarball.File:
		c := inMemory([]byte(m.Link))
		return b.storeBytes(b.origin(m), &c, true)
	default:
		return b.load(m.Size, content, m)
	}
	return nil
}

const noTable = "is not among the tables (--include, --exclude)"

func (b *bundle) leave(m *tarball.Member, why string) {
	b.refuse(m.Name, refusal(0, "this member %s, so the bundle stays; --store-other keeps it as bytes", why))
}

func (b *bundle) linksTo(position int, m *tarball.Member, content io.Reader) error {
	if links := b.links[position]; len(links) > 0 {
		return b.load(m.Size, content, links...)
	}
	return nil
}

func (b *bundle) origin(m *tarball.Member) origin {
	return origin{
		path: source.Clean(b.folder + "/" + source.Clean(m.Name)), filename: m.Name, bundle: b.name,
		modified: m.ModTime.UnixNano(), salvaged: b.salvaged,
	}
}

// load reads one content to its end, and stores it under each of the names.
func (b *bundle) load(size int64, r io.Reader, names ...*tarball.Member) error {
	var c content
	if size <= maxWhole {
		b.raw = slices.Grow(b.raw[:0], int(size)+spare)[:size]
		if _, err := io.ReadFull(r, b.raw); err != nil {
			return err
		}
		c = inMemory(b.raw)
	} else {
		spool, err := b.scratch()
		if err != nil {
			return fatal{err}
		}
		defer spool.Close() //nolint:errcheck // scratch
		through := &tee{ctx: b.ctx, r: r}
		if _, err := io.CopyBuffer(io.NewOffsetWriter(spool, 0), through, make([]byte, 1<<20)); through.err != nil {
			return through.err
		} else if err != nil {
			return fatal{err}
		}
		c = content{at: spool, size: size, sum: through.hash.Sum64()}
	}
	for _, m := range names {
		if err := b.store(m, &c); err != nil {
			return err
		}
	}
	return b.ctx.Err()
}

// store fails only for what spoils the whole bundle.
func (b *bundle) store(m *tarball.Member, c *content) error {
	o, sum := b.origin(m), c.sum
	switch table := b.Inputs.Filter.Takes(source.Clean(m.Name)); {
	case hasAppleName(m) && b.isMetadata(c):
		return nil
	case !table && b.StoreOther:
		return b.storeBytes(o, c, false)
	case !table:
		b.leave(m, noTable)
		return nil
	}
	err := b.readText(o, c)
	if c.sum != sum {
		return fatal{errSpool}
	} else if isRefusal(err) {
		b.refuse(m.Name, err)
		return nil
	}
	return err
}

// hasAppleName reports whether m is named like the metadata that macOS adds for each file.
func hasAppleName(m *tarball.Member) bool {
	return strings.HasPrefix(path.Base(source.Clean(m.Name)), "._")
}

// isMetadata tells that, which is dropped, from a file with an unlucky name.
func (b *bundle) isMetadata(c *content) bool {
	const appleDouble = "\x00\x05\x16\x07"
	return c.size == 0 || c.startsWith(appleDouble) || !b.StoreOther && c.at == nil && !bytes.ContainsAny(c.whole, "0123456789")
}

var errSpool = errors.New("a scratch file beside the output did not read back as it was written")

func (b *bundle) storeBytes(o origin, c *content, link bool) error {
	it := newItem(o.filename)
	t := &it.table
	t.Entry = store.Entry{
		Name: store.FilesGroup + "/" + o.path, Kind: store.Bytes, Type: element.Byte, Rows: int(c.size), Cols: 1,
		Filename: o.filename, Bundle: o.bundle,
	}
	t.SetSource(store.Source{Size: c.size, Modified: o.modified, Sum: c.sum, Link: link, Unchecked: o.salvaged})
	b.packer.Start(t)
	_, err := io.Copy(&b.packer, c.reader())
	if err == nil {
		err = b.packer.Finish()
	}
	if err == nil && t.Source.Values != c.sum {
		err = errSpool
	}
	it.hasTable, it.progress = err == nil, c.size
	b.add(it)
	return asFatal(err)
}
