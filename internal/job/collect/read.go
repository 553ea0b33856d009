package collect

import (
	"bytes"
	"context"
	"errors"
	"io"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/klauspost/compress/gzip"
	"github.com/zeebo/xxh3"
	"golang.org/x/sync/semaphore"

	"github.com/collecth5/collect-h5/internal/source"
	"github.com/collecth5/collect-h5/internal/store"
	"github.com/collecth5/collect-h5/internal/sys/fsys"
	"github.com/collecth5/collect-h5/parse"
	"github.com/collecth5/collect-h5/tarball"
)

const (
	// maxWhole is the largest text that is parsed in one piece. A larger one is read twice.
	maxWhole = 4 << 20
	// spare is room after a text that lets the parser's vector loads run to its end.
	spare = 64
)

// reader is what the goroutines that read inputs share.
type reader struct {
	*run
	// surveying means that tables are only measured, not encoded.
	surveying bool
	// texts bounds the text in memory while many files are in flight; nil if few are.
	texts *semaphore.Weighted
}

// limits returns how far reading may run ahead of writing.
func (r *reader) limits() limits {
	l := limits{readers: r.Inputs.InFlight, window: max(r.Inputs.InFlight, 48) + 16, weight: int64(min(24+8*r.Jobs, 96)) << 20}
	if r.Inputs.Bundles || r.SplitRows > 0 { // long streams, which need CPUs and not round trips
		l.readers = min(r.Jobs, r.Inputs.InFlight, 16)
	} else {
		r.texts = semaphore.NewWeighted(int64(min(1+r.Jobs, 32)) * maxWhole)
	}
	return l
}

// worker holds the buffers for one input.
type worker struct {
	*reader
	ctx context.Context
	lane

	parser    parse.Parser
	packer    store.Packer
	raw, text []byte
	values    []byte
}

var workers = sync.Pool{New: func() any { return new(worker) }}

func (r *reader) read(ctx context.Context, i int, put func(*item)) {
	w := workers.Get().(*worker)
	w.reader, w.ctx, w.lane = r, ctx, lane{put: put}
	w.parser.Options, w.packer.Level, w.packer.Scratch = r.plan.parse, r.Level, nil
	if !r.DryRun {
		w.packer.Scratch = r.scratch
	}
	var end ending
	end.err = w.readInput(r.inputs[i], &end.stamp)
	if end.err != nil && ctx.Err() != nil {
		end.err = errStopped
	}
	out := w.lane
	w.reader, w.ctx, w.lane = nil, nil, lane{}
	workers.Put(w)
	out.finish(end)
}

func (w *worker) readInput(in source.Input, stamp *source.Stamp) error {
	if err := w.ctx.Err(); err != nil {
		return err
	}
	f, opened, err := source.Open(w.FS, in.Path)
	if err != nil {
		return err
	}
	defer f.Close() //nolint:errcheck // only read
	switch *stamp = opened; {
	case w.own[stamp.ID]:
		return errOurs
	case w.MinAge > 0 && in.Path != w.spool && time.Since(time.Unix(0, stamp.Modified)) < w.MinAge:
		return errYoung
	case w.Inputs.Bundles:
		return w.readBundle(in, f, stamp)
	}

	o := origin{path: in.Name, filename: in.Path, modified: stamp.Modified}
	if in.Path == w.spool {
		o.filename = in.Name
	}
	if w.texts != nil {
		weight := min(stamp.Size, maxWhole)
		if o.gzipped() {
			weight = maxWhole
		}
		if err := w.texts.Acquire(w.ctx, weight); err != nil {
			return err
		}
		defer w.texts.Release(weight)
	}
	c := content{at: f, size: stamp.Size}
	if c.size <= maxWhole {
		// Asking for a byte more shows a file that is growing.
		w.raw = slices.Grow(w.raw[:0], int(c.size)+spare)
		n, err := f.ReadAt(w.raw[:c.size+1], 0)
		if err != nil && !errors.Is(err, io.EOF) {
			return err
		} else if int64(n) != c.size {
			return errGrowing
		}
		c = inMemory(w.raw[:n])
	}
	err = w.readText(o, &c)
	if isRefusal(err) && c.isBundle() {
		return errBundle
	} else if isRefusal(err) && c.startsWith("\x89HDF") {
		return errCollection
	} else if isRefusal(err) && in.Path == w.spool && c.startsWith("\x1f\x8b") {
		return refusal(0, "it is gzipped; pipe it through zcat")
	}
	stamp.Sum = c.sum
	return err
}

var (
	errGrowing    = refusal(0, "it changed while it was being read; --min-age passes over files that are still being written")
	errCollection = refusal(0, "it is an HDF5 file, not a table; collect-h5 merge joins collections")
	errBundle     = refusal(0, "it is a tar bundle, not a table; pass --from-tars")
)

// content is the bytes of a file or a member, which can be read more than once.
type content struct {
	whole []byte      // if they are in memory
	at    io.ReaderAt // if not
	size  int64
	sum   uint64 // known once they have been read
}

func inMemory(b []byte) content { return content{whole: b, size: int64(len(b)), sum: xxh3.Hash(b)} }

func (c *content) reader() io.Reader {
	if c.at == nil {
		return bytes.NewReader(c.whole)
	}
	return fsys.Reader(c.at)
}

func (c *content) startsWith(magic string) bool {
	head, _ := io.ReadAll(io.LimitReader(c.reader(), int64(len(magic))))
	return string(head) == magic
}

func (c *content) isBundle() bool {
	head, _ := io.ReadAll(io.LimitReader(c.reader(), 64<<10))
	return tarball.Sniff(head)
}

func (o origin) gzipped() bool {
	return len(o.path) > 3 && strings.EqualFold(o.path[len(o.path)-3:], ".gz")
}

// readText adds the tables of one text to the lane.
func (w *worker) readText(o origin, c *content) error {
	var magic [2]byte
	if o.gzipped() {
		if _, err := io.ReadFull(c.reader(), magic[:]); err != nil && c.size >= 2 {
			return err
		}
	}
	o.source = store.Source{Modified: o.modified, Gunzipped: magic == [2]byte{0x1f, 0x8b}}
	text, whole := c.whole, c.at == nil
	o.source.Size, o.source.Sum, o.progress = c.size, c.sum, c.size
	if whole && o.source.Gunzipped {
		var err error
		if text, err = w.gunzip(c); err != nil {
			return err
		}
		whole, o.source.Size, o.source.Sum = len(text) <= maxWhole, int64(len(text)), xxh3.Hash(text)
	}
	if whole {
		t, err := w.parser.Parse(text)
		if err != nil {
			return err
		}
		return w.build(o, t, func(emit func([]byte) error) error { return emit(t.Data) })
	}

	var t *parse.Table
	first, err := w.pass(c, o.source.Gunzipped, func(r io.Reader) (err error) {
		t, err = w.parser.Scan(r)
		return err
	})
	if err != nil {
		return err
	}
	o.source.Size, o.source.Sum = first.size, first.sum
	return w.build(o, t, func(emit func([]byte) error) error {
		second, err := w.pass(c, o.source.Gunzipped, func(r io.Reader) error { return w.parser.Rows(r, t, emit) })
		if err == nil && second != first {
			return errGrowing
		}
		return err
	})
}

// gunzip returns the text in c, or more than maxWhole bytes of it.
func (w *worker) gunzip(c *content) ([]byte, error) {
	z, err := gzip.NewReader(c.reader())
	if err != nil {
		return nil, gzipError(err)
	}
	buf := bytes.NewBuffer(w.text[:0])
	if _, err := buf.ReadFrom(io.LimitReader(z, maxWhole+1)); err != nil {
		return nil, gzipError(err)
	}
	w.text = slices.Grow(buf.Bytes(), spare)
	return w.text, nil
}

func gzipError(err error) error {
	if errors.Is(err, io.ErrUnexpectedEOF) || errors.Is(err, io.EOF) {
		return refusal(0, "the gzip file is cut short")
	}
	return refusal(0, "the gzip file is damaged: %v", err)
}

// tally is the size and checksum of the bytes that went by.
type tally struct {
	size int64
	sum  uint64
}

// tee reads through to r until ctx ends, and keeps a tally.
type tee struct {
	ctx  context.Context
	r    io.Reader
	hash xxh3.Hasher
	size int64
	err  error // the first failure of r
}

func (t *tee) Read(p []byte) (int, error) {
	if t.err == nil {
		t.err = t.ctx.Err()
	}
	if t.err != nil {
		return 0, t.err
	}
	n, err := t.r.Read(p)
	_, _ = t.hash.Write(p[:n])
	t.size += int64(n)
	if !errors.Is(err, io.EOF) {
		t.err = err
	}
	return n, err
}

// drain reads what is left, so that the tally covers everything.
func (t *tee) drain() (tally, error) {
	_, err := io.Copy(io.Discard, t)
	return tally{t.size, t.hash.Sum64()}, err
}

// pass gives the text in c to use, from start to end, and returns its tally.
func (w *worker) pass(c *content, gzipped bool, use func(io.Reader) error) (text tally, err error) {
	raw := &tee{ctx: w.ctx, r: c.reader()}
	plain := raw
	if gzipped {
		plain = &tee{ctx: w.ctx}
		plain.r, plain.err = gzip.NewReader(raw)
	}
	if err = use(plain); err == nil {
		text, err = plain.drain()
	}
	switch {
	case raw.err != nil:
		return text, raw.err
	case plain.err != nil:
		return text, gzipError(plain.err)
	case err != nil:
		return text, err
	}
	all, err := raw.drain()
	if c.sum = all.sum; err == nil && all.size != c.size {
		err = errGrowing
	}
	return text, err
}
