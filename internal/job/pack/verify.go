package pack

import (
	"context"
	"fmt"
	"io"
	"strconv"

	"github.com/zeebo/xxh3"

	"github.com/collecth5/collect-h5/internal/commit"
	"github.com/collecth5/collect-h5/internal/sys/fsys"
	"github.com/collecth5/collect-h5/tarball"
)

// verifier is the [commit.Verifier] of a bundle.
type verifier struct {
	*packer
	want  []*file // the members of a new bundle
	found map[commit.Key]bool
}

func newVerifier(p *packer, want []*file) verifier {
	return verifier{packer: p, want: want, found: map[commit.Key]bool{}}
}

// keyOf stands for a name with its content. A source gets its key from what was read
// in its place, and a member from what was read in the bundle.
func keyOf(name string, c content) commit.Key {
	return commit.Key(xxh3.HashStringSeed(strconv.FormatInt(c.size, 10)+" "+name, c.sum))
}

// noteFound notes the files that have been read from the bundle.
func (v verifier) noteFound(files map[string]content) {
	for name, c := range files {
		v.found[keyOf(name, c)] = true
	}
}

func (v verifier) Found(key commit.Key) bool { return v.found[key] }

func (v verifier) Verify(ctx context.Context, _ *commit.Draft, bundle fsys.File, _ int64) error {
	if err := v.compareMembers(ctx, bundle); err != nil {
		return fmt.Errorf("cannot write %s: verification failed: %w", v.Output, err)
	}
	return nil
}

func (v verifier) compareMembers(ctx context.Context, bundle io.ReaderAt) error {
	members, err := v.list(ctx, bundle, len(v.want))
	if err != nil {
		return err
	}
	if len(members) != len(v.want) {
		return fmt.Errorf("it has %d members instead of %d", len(members), len(v.want))
	}
	for i, f := range v.want {
		if members[i] != (member{name: f.Name, content: f.content()}) {
			return fmt.Errorf("its copy of %s differs", f.Path)
		}
	}
	v.noteFound(filesOf(members))
	return nil
}

// A member is a file in a bundle, or a hard link to one.
type member struct {
	name, link string
	content
}

// list reads a whole bundle, which should have total members; 0 if that is unknown.
func (p *packer) list(ctx context.Context, bundle io.ReaderAt, total int) ([]member, error) {
	p.Watcher.Phase("verifying", total)
	archive, err := tarball.NewReader(interruptible{ctx, fsys.Reader(bundle)})
	if err != nil {
		return nil, fsys.Cause(err)
	}
	defer archive.Close() //nolint:errcheck // It is only read.
	var members []member
	var hash xxh3.Hasher
	buf := make([]byte, 64<<10)
	for {
		m, err := archive.Next()
		if err == io.EOF { //nolint:errorlint // Only the bare value means a sound end.
			return members, nil
		}
		if err != nil {
			return nil, fsys.Cause(err)
		}
		if m.Kind != tarball.File && m.Kind != tarball.HardLink {
			continue
		}
		hash.Reset()
		size, err := io.CopyBuffer(&hash, archive, buf)
		if err != nil {
			return nil, fsys.Cause(err)
		}
		members = append(members, member{m.Name, m.Link, content{size, hash.Sum64()}})
		p.Watcher.Advance(1, size)
	}
}

// interruptible is a reader that fails once ctx has ended.
type interruptible struct {
	ctx  context.Context
	from io.Reader
}

func (i interruptible) Read(p []byte) (int, error) {
	if err := context.Cause(i.ctx); err != nil {
		return 0, err
	}
	return i.from.Read(p)
}
