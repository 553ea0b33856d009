package pack

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"path/filepath"
	"strings"
	"time"

	"github.com/zeebo/xxh3"

	"github.com/collecth5/collect-h5/internal/job/report"
	"github.com/collecth5/collect-h5/internal/sys/fsys"
	"github.com/collecth5/collect-h5/tarball"
)

// errSpoiled says that an input was refused when part of it was written.
var errSpoiled = errors.New("the draft holds part of a refused input")

// create makes a new bundle, unless it would be empty.
func (r *run) create() error {
	attempt := r.attempt
	if r.DryRun {
		attempt = r.estimate
	}
	for {
		// Each new attempt has one input fewer.
		if err := attempt(); !errors.Is(err, errSpoiled) {
			return err
		}
	}
}

// attempt writes a bundle, reads it back from storage, and publishes it.
func (r *run) attempt() error {
	draft, err := r.lock.NewDraft(nil)
	if err != nil {
		return err
	}
	defer draft.Close()
	want, err := r.write(draft)
	if err != nil || len(want) == 0 {
		return err
	}
	r.Watcher.Phase("syncing", 0)
	sealed, size, err := draft.Seal()
	if err != nil {
		return err
	}
	if err := r.verify(sealed, want); err != nil {
		return fmt.Errorf("cannot write %s: verification failed: %w", r.Output, err)
	}
	if err := r.checkStrict(); err != nil {
		return err
	}
	if err := draft.Publish(); err != nil {
		return err
	}
	r.Files = append(r.Files, report.File{Path: r.Output, Size: size})
	return nil
}

// estimate does the work of attempt, but keeps only the bundle's size.
func (r *run) estimate() error {
	var size counter
	want, err := r.write(&size)
	if err == nil && len(want) > 0 {
		r.Files = append(r.Files, report.File{Path: r.Output, Size: int64(size)})
	}
	return err
}

type counter int64

func (c *counter) Write(p []byte) (int, error) {
	*c += counter(len(p))
	return len(p), nil
}

// write writes the whole bundle, and returns the files that are its members.
func (r *run) write(out io.Writer) (members []*file, err error) {
	w := tarball.NewWriter(out)
	if !strings.EqualFold(filepath.Ext(r.Output), ".tar") {
		if w, err = tarball.NewGzipWriter(out, r.Level, r.Jobs); err != nil {
			return nil, err
		}
	}
	err = r.eachInput("packing", func(in *input) error {
		// Files of one name are neighbours.
		if n := len(members); n > 0 && members[n-1].Name == in.Name {
			in.repeat(members[n-1])
			return nil
		}
		if err := w.Add(in.member(), in); in.fate == refused {
			return errSpoiled
		} else if err != nil {
			return err
		}
		in.fate, members = packed, append(members, in.file)
		return nil
	})
	if err := cmp.Or(err, w.Close()); err != nil {
		return nil, err
	}
	return members, r.judge()
}

// repeat settles an input whose name is taken by first.
func (in *input) repeat(first *file) {
	switch {
	case in.drain() != nil:
	case in.content() == first.content():
		in.fate = repeated
	default:
		in.refuse(fmt.Errorf("its name in the bundle would be that of %s, which differs", first.Path))
	}
}

func (in *input) member() *tarball.Member {
	return &tarball.Member{
		Name: in.Name, Size: in.stamp.Size, ModTime: time.Unix(0, in.stamp.Modified),
		Mode: fs.FileMode(in.info.Mode).Perm(), UID: int(in.info.UID), GID: int(in.info.GID),
	}
}

func (r *run) verify(bundle io.ReaderAt, want []*file) error {
	members, err := r.list(bundle, len(want))
	if err != nil {
		return err
	}
	if len(members) != len(want) {
		return fmt.Errorf("it has %d members instead of %d", len(members), len(want))
	}
	for i, f := range want {
		if members[i] != (member{name: f.Name, content: f.content()}) {
			return fmt.Errorf("its copy of %s differs", f.Path)
		}
	}
	return nil
}

// A member is a file in a bundle, or a hard link to one.
type member struct {
	name, link string
	content
}

// list reads a whole bundle, which should have total members; 0 if unknown.
func (r *run) list(bundle io.ReaderAt, total int) ([]member, error) {
	r.Watcher.Phase("verifying", total)
	t, err := tarball.NewReader(interruptible{r.ctx, fsys.Reader(bundle)})
	if err != nil {
		return nil, fsys.Cause(err)
	}
	defer t.Close() //nolint:errcheck // only read
	var members []member
	var hash xxh3.Hasher
	buf := make([]byte, 64<<10)
	for {
		m, err := t.Next()
		if err == io.EOF {
			return members, nil
		} else if err != nil {
			return nil, fsys.Cause(err)
		}
		if m.Kind != tarball.File && m.Kind != tarball.HardLink {
			continue
		}
		hash.Reset()
		size, err := io.CopyBuffer(&hash, t, buf)
		if err != nil {
			return nil, fsys.Cause(err)
		}
		members = append(members, member{m.Name, m.Link, content{size, hash.Sum64()}})
		r.Watcher.Advance(1, size)
	}
}

type interruptible struct {
	ctx context.Context
	r   io.Reader
}

func (i interruptible) Read(p []byte) (int, error) {
	if err := context.Cause(i.ctx); err != nil {
		return 0, err
	}
	return i.r.Read(p)
}
