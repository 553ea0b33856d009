package pack

import (
	"errors"
	"fmt"
	"io/fs"

	"github.com/collecth5/collect-h5/internal/commit"
	"github.com/collecth5/collect-h5/internal/source"
)

var (
	errMissing = errors.New("the bundle exists without it, and is never changed; pack it under another name with -o")
	errDiffers = errors.New("the bundle exists with other content under its name, and is never changed; pack it under another name with -o")
)

// compare finds out which inputs the existing bundle holds.
func (p *packer) compare(old *commit.Published) (commit.Receipt, error) {
	if !p.DryRun {
		if err := old.MakeDurable(); err != nil {
			return commit.Receipt{}, err
		}
	}
	members, err := p.list(p.Abort, old, 0)
	if err != nil {
		return commit.Receipt{}, fmt.Errorf("%s exists and cannot be read: %w; it is never overwritten, so move it away or choose another name with -o", p.Output, err)
	}
	held := filesOf(members)
	if err := p.compareInputs(held); err != nil {
		return commit.Receipt{}, err
	}
	p.decide()
	if err := p.review(); err != nil || p.DryRun {
		return commit.Receipt{}, err
	}
	publication := commit.Publication{Lock: p.lock, Consulted: []*commit.Published{old}}
	v := newVerifier(p, nil)
	v.noteFound(held)
	return publication.Publish(p.Publishing(), v)
}

// filesOf returns the files that tar would leave, by name.
func filesOf(members []member) map[string]content {
	held := make(map[string]content, len(members))
	for _, m := range members {
		known := true
		if m.link != "" {
			m.content, known = held[source.Clean(m.link)]
		}
		if known {
			held[source.Clean(m.name)] = m.content
		}
	}
	return held
}

func (p *packer) compareInputs(held map[string]content) error {
	err := p.eachInput("comparing", func(in *input) error {
		want, known := held[in.Name]
		switch {
		case !known:
			in.refuse(errMissing)
		case in.drain() != nil:
		case in.content() != want:
			in.refuse(errDiffers)
		default:
			in.state = present
		}
		return nil
	})
	if err != nil {
		return err
	}
	for name := range held {
		p.unmatched.NoteStoredName(name)
	}
	for i := range p.files {
		if _, known := held[p.files[i].Name]; known && errors.Is(p.files[i].err, fs.ErrNotExist) {
			p.files[i].state = gone
		}
	}
	return nil
}
