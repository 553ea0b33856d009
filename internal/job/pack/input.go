package pack

import (
	"bytes"
	"cmp"
	"context"
	"io"
	"slices"
	"time"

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
// is not one of the run's own. Files that are refused already stay so.
func (r *run) eachInput(phase string, use func(*input) error) error {
	for i := range r.files {
		if r.files[i].fate != refused {
			r.files[i].fate = unread
		}
	}
	inputs := make([]input, min(max(r.Inputs.InFlight, 1), source.DefaultInFlight))
	closeAll := func() {
		for i := range inputs {
			inputs[i].close()
		}
	}
	defer closeAll()
	r.Watcher.Phase(phase, len(r.files))
	for batch := range slices.Chunk(r.files, len(inputs)) {
		_ = parallel.Each(len(batch), len(batch), func(i int) error {
			r.open(&inputs[i], &batch[i])
			return nil
		})
		for i := range batch {
			if r.Stop.Err() != nil {
				return context.Cause(r.ctx)
			}
			if batch[i].fate == unread {
				if err := cmp.Or(use(&inputs[i]), context.Cause(r.ctx)); err != nil {
					return err
				}
			}
			r.Watcher.Advance(1, batch[i].stamp.Size)
		}
		closeAll()
	}
	return nil
}

func (r *run) open(in *input, f *file) {
	if f.fate == refused {
		return
	}
	in.file, in.ctx, in.read = f, r.ctx, 0
	in.hash.Reset()
	var err error
	if in.opened, f.stamp, err = source.Open(r.FS, f.Path); err == nil {
		in.info, err = in.opened.Stat()
	}
	switch {
	case err != nil:
		f.refuse(err)
	case r.own[f.stamp.ID]:
		f.fate = ours
	case r.MinAge > 0 && time.Since(time.Unix(0, f.stamp.Modified)) < r.MinAge:
		f.fate = young
	case f.stamp.Size > smallFile:
		in.rest = fsys.Reader(in.opened)
	default:
		room := int(f.stamp.Size) + 1 // to notice growth
		in.buf = slices.Grow(in.buf[:0], room)[:room]
		if n, err := in.opened.ReadAt(in.buf, 0); err != io.EOF || n != room-1 {
			f.refuse(changedOr(err))
		}
		in.rest = bytes.NewReader(in.buf[:room-1])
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
	_, _ = in.hash.Write(p[:n]) // it cannot fail
	switch in.read += int64(n); {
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
		_ = in.opened.Close() // only read
		in.opened = nil
	}
}

func (f *file) content() content { return content{f.stamp.Size, f.stamp.Sum} }
