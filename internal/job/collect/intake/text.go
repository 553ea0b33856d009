package intake

import (
	"bytes"
	"errors"
	"io"
	"slices"

	"github.com/zeebo/xxh3"

	"github.com/collecth5/collect-h5/internal/compression"
	"github.com/collecth5/collect-h5/internal/store/schema"
	"github.com/collecth5/collect-h5/internal/value/attr"
	"github.com/collecth5/collect-h5/parse"
)

// origin is where a text came from.
type origin struct {
	path     string // clean; it gives the name and the parameters
	filename string // as typed, or as in the bundle
	bundle   string
	modified int64
	mode     uint32 // as in stat(2), if it is to be recorded
	inode    uint64 // see [schema.Source.Inode]
	// salvaged marks a member of a bundle that is known to be cut short.
	salvaged bool
}

func (o origin) member() string {
	if o.bundle == "" {
		return ""
	}
	return o.filename
}

// text is the content of a file or member as the parser is to see it: decompressed.
type text struct {
	origin
	content     *content
	compression compression.Format
	whole       []byte // if isWhole
	isWhole     bool
	tally       // known once it has been parsed

	params []attr.Attr // of its first table, if it has several
}

func (t *text) source() schema.Source {
	return schema.Source{Size: t.size, Sum: t.sum, Modified: t.modified, Mode: t.mode, Inode: t.inode, Gunzipped: t.compression != compression.None, Unchecked: t.salvaged}
}

// readText adds the tables of one file or member to the lane.
func (r *reader) readText(o origin, c *content) error {
	if !r.Query.All && isDocument(o.path, c) {
		return errDocument
	}
	w := r.hire()
	t, err := r.openText(o, c)
	if err != nil {
		return err
	}
	if t.isWhole {
		blocks, err := r.parseWhole(&t)
		if err != nil {
			return err
		}
		return r.cutBlocks(&t, blocks, func(emit func(int, []byte) error) error {
			for i, b := range blocks {
				if err := emit(i, b.Data); err != nil {
					return err
				}
			}
			return nil
		})
	}

	blocks, err := r.scan(&t)
	if err != nil {
		return err
	}
	return r.cutBlocks(&t, blocks, func(emit func(int, []byte) error) error {
		return r.passAgain(&t, &w.decompressor, func(in io.Reader) error { return w.parser.RowsAll(in, blocks, emit) })
	})
}

// scan finds the tables of a text that is too large to hold, and takes its tally.
func (r *reader) scan(t *text) ([]parse.Block, error) {
	w := r.worker
	var last *stream
	blocks, err := w.parser.ScanAll(func() (io.Reader, error) {
		if last != nil {
			last.close()
		}
		last = r.openStream(t, &w.decompressor)
		return last.plain, nil
	})
	if last == nil {
		return nil, err
	}
	t.tally, err = last.finish(err)
	return blocks, err
}

// openText finds out whether c is compressed, and brings its text into memory if that is small.
func (r *reader) openText(o origin, c *content) (text, error) {
	t := text{origin: o, content: c, whole: c.whole, isWhole: c.isInMemory(), tally: tally{c.size, c.sum}}
	if _, named := compression.CutExt(o.path); named == compression.None {
		return t, nil
	}
	head, err := c.head(compression.HeadSize)
	t.compression = compression.Detect(head)
	if err != nil || t.compression == compression.None || !c.isInMemory() {
		return t, err
	}

	w := r.worker
	w.decompressor.Reset(c.reader(), t.compression)
	defer w.decompressor.Close()
	buffer := bytes.NewBuffer(w.text[:0])
	if _, err := buffer.ReadFrom(io.LimitReader(&w.decompressor, maxWhole+1)); err != nil {
		return t, t.compressionError(err)
	}
	w.text = slices.Grow(buffer.Bytes(), spare)
	t.whole = w.text
	t.isWhole = len(t.whole) <= maxWhole
	t.tally = tally{int64(len(t.whole)), xxh3.Hash(t.whole)}
	return t, nil
}

func (t *text) compressionError(err error) error {
	if errors.Is(err, compression.ErrCut) {
		cut := refusal("the %v file is cut short", t.compression)
		cut.Damaged = true
		return cut
	}
	if _, is := errors.AsType[compression.Unsupported](err); is {
		return refusal("the %v file is unsupported: %v", t.compression, err)
	}
	return refusal("the %v file is damaged: %v", t.compression, err)
}

// A stream is one reading of a text from its start.
type stream struct {
	text         *text
	raw, plain   *tallier            // before and after decompression
	decompressor *compression.Reader // nil if none is open
}

func (r *reader) openStream(t *text, decompressor *compression.Reader) *stream {
	raw := &tallier{ctx: r.ctx, from: t.content.reader()}
	s := &stream{text: t, raw: raw, plain: raw}
	if t.compression != compression.None {
		decompressor.Reset(raw, t.compression)
		s.decompressor = decompressor
		s.plain = &tallier{ctx: r.ctx, from: decompressor}
	}
	return s
}

func (s *stream) close() {
	if s.decompressor != nil {
		s.decompressor.Close()
	}
}

// finish reads the text to its end and returns its tally, unless its use has ended with err.
func (s *stream) finish(err error) (tally, error) {
	t, raw, plain := s.text, s.raw, s.plain
	var seen tally
	if err == nil {
		seen, err = plain.drain()
	}
	s.close()
	switch {
	case raw.err != nil:
		return tally{}, raw.err
	case plain.err != nil:
		return tally{}, t.compressionError(plain.err)
	case err != nil:
		return tally{}, err
	}
	all, err := raw.drain()
	if err != nil {
		return tally{}, err
	}
	if all.size != t.content.size {
		return tally{}, errGrowing
	}
	t.content.sum = all.sum
	return seen, nil
}

// passAgain gives a text to use as a stream. It must be as it was when it was scanned.
func (r *reader) passAgain(t *text, decompressor *compression.Reader, use func(io.Reader) error) error {
	s := r.openStream(t, decompressor)
	seen, err := s.finish(use(s.plain))
	if err == nil && seen != t.tally {
		return errGrowing
	}
	return err
}
