package intake

import (
	"context"
	"errors"
	"slices"
	"time"

	"github.com/collecth5/collect-h5/internal/compression"
	"github.com/collecth5/collect-h5/internal/flagname"
	"github.com/collecth5/collect-h5/internal/job/convert"
	"github.com/collecth5/collect-h5/internal/source"
	"github.com/collecth5/collect-h5/internal/store/encode"
	"github.com/collecth5/collect-h5/internal/store/schema"
	"github.com/collecth5/collect-h5/internal/sys/fsys"
	"github.com/collecth5/collect-h5/internal/text/reprint"
	"github.com/collecth5/collect-h5/parse"
)

const (
	// maxWhole is the largest text that is parsed in one piece. A larger one is read twice.
	maxWhole = 4 << 20
	// spare is room after a text that lets the parser's vector loads run to its end.
	spare = 64
)

// reader is one goroutine that reads inputs. There may be many, so each holds little memory.
type reader struct {
	*intake
	ctx   context.Context
	queue *queue
	crew  *crew
	lane  lane
	small []byte
	// hasParsed means that the parser has taken the latest text, whatever became of its tables.
	hasParsed bool
	// countsLines means that the length of the input may have to show whether it is finished.
	countsLines bool

	fetchStart time.Time // zero once the input has been fetched
	lastFetch  time.Duration
	worker     *worker // nil until the input needs a CPU
}

// worker holds the large buffers for one input. There are about as many as CPUs.
type worker struct {
	parser       parse.Parser
	converter    convert.Converter
	recorder     reprint.Recorder
	packer       encode.Packer
	decompressor compression.Reader

	raw, text, values []byte
}

// hire gives the reader a worker, unless it has one.
func (r *reader) hire() *worker {
	if r.worker == nil {
		r.endFetch()
		r.worker = r.queue.hire(r.lane.input)
		r.worker.parser.Options = r.Parse
		r.worker.packer.Packing = r.Packing
	}
	return r.worker
}

// endFetch tells the crew, once for each input, how long it took until that needed a CPU.
func (r *reader) endFetch() {
	if !r.fetchStart.IsZero() {
		// A single slow one says little: the reader may have been interrupted.
		took := time.Since(r.fetchStart)
		r.crew.noteFetch(min(took, r.lastFetch))
		r.lastFetch = took
		r.fetchStart = time.Time{}
	}
}

func (r *reader) releaseWorker() {
	if r.worker != nil {
		r.queue.release(r.worker)
		r.worker = nil
	}
}

var errGrowing = refusal("it changed while it was being read; %v passes over files that are still being written", flagname.MinAge)

// readInput adds the items of one input to the lane. An error spoils them all.
func (r *reader) readInput(in source.Input) (source.Stamp, error) {
	if err := r.ctx.Err(); err != nil {
		return source.Stamp{}, err
	}
	if in.Form == source.Link || in.IsFolder() {
		return r.readNode(in)
	}
	f, err := source.Open(r.FS, in.Path)
	if err != nil {
		return source.Stamp{}, err
	}
	defer f.Close()         //nolint:errcheck // It is only read.
	defer r.releaseWorker() // Closing may have to wait for a server.
	if r.Own[f.Stamp.ID] {
		return f.Stamp, ErrOurs
	}
	if in.Path != r.Spool && f.IsYounger(r.MinAge) {
		return f.Stamp, ErrYoung
	}
	if err := f.CheckWriters(); err != nil && !r.IgnoresWriters {
		return f.Stamp, err
	}
	stamp := f.Stamp
	r.countsLines = stamp.HidesWriters()
	if in.Form == source.Bundle {
		stamp.Sum, err = r.readBundle(in, f)
	} else {
		stamp.Sum, err = r.readFile(in, f)
	}
	return stamp, err
}

// readFile reads an input that is one text, and returns its checksum.
func (r *reader) readFile(in source.Input, f source.File) (sum uint64, err error) {
	c, err := r.load(f)
	if err != nil {
		return 0, err
	}
	o := origin{path: in.Name, filename: in.Path, modified: f.Stamp.Modified}
	if in.Path == r.Spool {
		o.filename = in.Name
	}
	if r.Query.All && in.Path != r.Spool {
		o.mode = f.Info.Mode
		if f.Info.Links > 1 {
			o.inode = schema.Mix(f.Info.Dev, f.Info.Ino)
		}
		if _, format := compression.CutExt(in.Name); o.inode != 0 || format != compression.None {
			o.filename = in.Name // A hard link is told, and an original is found, by that.
		}
		err = r.readAnything(o, &c, r.Query.MayBeTable(in.Name))
		return c.sum, err
	}
	err = r.readText(o, &c)
	switch {
	case !isRefusal(err):
		return c.sum, err
	case c.isBundle():
		return 0, refusal("it is a bundle, not a table; pass %v", flagname.FromTars)
	case c.startsWith("\x89HDF"):
		return 0, refusal("it is an HDF5 file, not a table; collect-h5 merge joins collections")
	case in.Path == r.Spool && c.startsWith("\x1f\x8b"):
		return 0, refusal("it is gzipped; pipe it through zcat")
	}
	return 0, err
}

// load returns the content of a file, in memory unless it is large.
func (r *reader) load(f source.File) (content, error) {
	size := f.Info.Size
	if size > maxWhole {
		return content{file: f.File, size: size}, nil
	}
	buffer := &r.small
	if size > smallFile {
		buffer = &r.hire().raw
	}
	*buffer = slices.Grow((*buffer)[:0], int(size)+spare)
	whole, err := fsys.ReadWhole(f.File, f.Info, *buffer)
	if errors.Is(err, fsys.ErrLonger) || err == nil && int64(len(whole)) != size {
		return content{}, errGrowing
	}
	return inMemory(whole), err
}
