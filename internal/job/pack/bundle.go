package pack

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"time"

	"github.com/collecth5/collect-h5/internal/commit"
	"github.com/collecth5/collect-h5/internal/job/report"
	"github.com/collecth5/collect-h5/tarball"
)

// errSpoiled says that an input was refused or passed over when some of it was written.
var errSpoiled = errors.New("the draft holds part of a refused input")

// create makes a new bundle, unless it would be empty.
func (p *packer) create() (commit.Receipt, error) {
	attempt := p.attempt
	if p.DryRun {
		attempt = p.estimate
	}
	for {
		// Each new attempt has fewer inputs.
		receipt, err := attempt()
		if !errors.Is(err, errSpoiled) {
			return receipt, err
		}
	}
}

// attempt writes a bundle, reads it back from storage, and publishes it.
func (p *packer) attempt() (commit.Receipt, error) {
	draft, err := p.lock.NewDraft(nil)
	if err != nil {
		return commit.Receipt{}, err
	}
	defer draft.Close()
	members, err := p.write(draft)
	if err != nil || len(members) == 0 {
		return commit.Receipt{}, err
	}
	p.Watcher.Phase("syncing", 0)
	publication := commit.Publication{Lock: p.lock, Drafts: []*commit.Draft{draft}, Audience: p.Audience}
	for _, f := range members {
		publication.Audience = publication.Audience.And(f.stamp.Audience)
	}
	receipt, err := publication.Publish(p.Publishing(), newVerifier(p, members))
	if err == nil {
		p.Files = append(p.Files, report.File{Path: p.Output, Size: draft.Size()})
	}
	return receipt, err
}

// estimate does the work of attempt, but keeps only the bundle's size.
func (p *packer) estimate() (commit.Receipt, error) {
	var size counter
	members, err := p.write(&size)
	if err == nil && len(members) > 0 {
		p.Files = append(p.Files, report.File{Path: p.Output, Size: int64(size)})
	}
	return commit.Receipt{}, err
}

// counter is a writer that only counts.
type counter int64

func (c *counter) Write(p []byte) (int, error) {
	*c += counter(len(p))
	return len(p), nil
}

// write writes the whole bundle, and returns the files that are its members.
func (p *packer) write(out io.Writer) (members []*file, err error) {
	w, err := tarball.NewWriterFor(p.Output, out, p.level, p.Jobs)
	if err != nil {
		return nil, err
	}
	err = p.eachInput("packing", func(in *input) error {
		// Files of one name are neighbours.
		if n := len(members); n > 0 && members[n-1].Name == in.Name {
			in.repeat(members[n-1])
			return nil
		}
		err := w.Add(in.member(), in)
		if in.state == refused {
			return errSpoiled
		}
		in.state = packed
		members = append(members, in.file)
		return err
	})
	if err := cmp.Or(err, w.Close()); err != nil {
		return nil, err
	}
	if p.decide() {
		return nil, errSpoiled
	}
	return members, p.review()
}

// repeat decides about an input whose name is taken by first.
func (in *input) repeat(first *file) {
	switch {
	case in.drain() != nil:
	case in.content() == first.content():
		in.state = repeated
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
