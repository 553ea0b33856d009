package pack

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"io"
	"slices"

	"github.com/zeebo/xxh3"

	"github.com/collecth5/collect-h5/internal/source"
	"github.com/collecth5/collect-h5/internal/sys/fsys"
	"github.com/collecth5/collect-h5/internal/sys/parallel"
)

// A file up to this size is read ahead, whole. A larger one is streamed.
const smallFile = 1 << 20

// content identifies the bytes of a file or a member.
type content struct {
	size int64
	sum  uint64
}

// An input is an open file. Reading it to its end completes its stamp, and a
// failure to do so refuses it.
type input struct {
	*file
	ctx    context.Context
	opened fsys.File // nil once closed
	info   fsys.Info
	rest   io.Reader
	buf    []byte
	hash   xxh3.Hasher
	read   int64
}

// eachInput calls use, in order, for each file that opens, is old enough, and
// is not one of the job's own. Files that are settled stay so.
func (p *packer) eachInput(phase string, use func(*input) error) error {
	for i := range p.files {
		if !p.files[i].isSettled() {
			p.files[i].state = unread
		}
	}
	inputs := make([]input, min(max(p.Inputs.InFlight, 1), source.DefaultInFlight))
	closeAll := func() {
		for i := range inputs {
			inputs[i].close()
		}
	}
	defer closeAll()
	p.Watcher.Phase(phase, len(p.files))
	for batch := range slices.Chunk(p.files, len(inputs)) {
		_ = parallel.Each(len(batch), len(batch), func(i int) error { // It never fails.
			p.open(&inputs[i], &batch[i])
			return nil
		})
		for i := range batch {
			if p.Stop.Err() != nil {
				return context.Cause(p.Abort)
			}
			if batch[i].state == unread {
				if err := cmp.Or(use(&inputs[i]), context.Cause(p.Abort)); err != nil {
					return err
				}
			}
			p.Watcher.Advance(1, batch[i].stamp.Size)
		}
		closeAll()
	}
	return nil
}

// open makes in the input for f, unless it decides f's state.
func (p *packer) open(in *input, f *file) {
	if f.isSettled() {
		return
	}
	*in = input{file: f, ctx: p.Abort, buf: in.buf}
	opened, err := source.Open(p.FS, f.Path)
	if err != nil {
		f.refuse(err)
		return
	}
	in.opened = opened.File
	in.info = opened.Info
	writerErr := opened.CheckWriters()
	f.stamp = opened.Stamp
	f.length = int(f.stamp.Size)
	switch {
	case p.own[f.stamp.ID]:
		f.state = ours
	case opened.IsYounger(p.minAge):
		f.state = young
	case writerErr != nil:
		f.refuse(writerErr)
	case f.stamp.Size > smallFile:
		in.rest = fsys.Reader(in.opened)
	default:
		in.readAhead()
	}
}

// readAhead reads a small file into memory.
func (in *input) readAhead() {
	in.buf = slices.Grow(in.buf[:0], int(in.info.Size)+1)
	whole, err := fsys.ReadWhole(in.opened, in.info, in.buf)
	if errors.Is(err, fsys.ErrLonger) || err == nil && int64(len(whole)) != in.info.Size {
		err = source.ErrChanged
	}
	if err != nil {
		in.refuse(err)
	}
	in.rest = bytes.NewReader(whole)
	if in.stamp.HidesWriters() && bytes.IndexByte(whole, 0) < 0 {
		in.length = bytes.Count(whole, []byte("\n"))
	}
}

// changedOr blames a wrong size on a writer, unless reading failed.
func changedOr(err error) error {
	if err == nil || err == io.EOF {
		return source.ErrChanged
	}
	return err
}

func (in *input) Read(p []byte) (int, error) {
	if err := context.Cause(in.ctx); err != nil {
		return 0, err
	}
	n, err := in.rest.Read(p)
	_, _ = in.hash.Write(p[:n]) // It cannot fail.
	in.read += int64(n)
	switch {
	case err == io.EOF && in.read == in.stamp.Size:
		in.stamp.Sum = in.hash.Sum64()
	case err != nil || in.read > in.stamp.Size:
		in.refuse(changedOr(err))
		return 0, in.err
	}
	return n, err
}

// drain reads the input only for its stamp.
func (in *input) drain() error {
	_, err := io.Copy(io.Discard, in)
	return err
}

func (in *input) close() {
	if in.opened != nil {
		_ = in.opened.Close() // It was only read.
		in.opened = nil
	}
}

func (f *file) content() content { return content{f.stamp.Size, f.stamp.Sum} }

// isSettled reports whether an earlier attempt has found that the file stays out of the bundle.
func (f *file) isSettled() bool { return f.state == refused || f.state == passedOver }
