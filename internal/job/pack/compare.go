package pack

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"

	"github.com/collecth5/collect-h5/internal/source"
)

var (
	errMissing = errors.New("the bundle exists without it, and is never changed; pack it under another name with -o")
	errDiffers = errors.New("the bundle exists with other content under its name, and is never changed; pack it under another name with -o")
)

// compare finds out which inputs the existing bundle holds.
func (r *run) compare() error {
	if !r.DryRun {
		if err := r.old.Settle(); err != nil {
			return err
		}
	}
	members, err := r.list(r.old, 0)
	if err != nil {
		return fmt.Errorf("%s exists and cannot be read: %w; it is never overwritten, so move it away or choose another name with -o", r.Output, err)
	}
	held := make(map[string]content, len(members)) // as tar would leave them
	for _, m := range members {
		known := true
		if m.link != "" {
			m.content, known = held[source.Clean(m.link)]
		}
		if known {
			held[source.Clean(m.name)] = m.content
		}
	}

	err = r.eachInput("comparing", func(in *input) error {
		want, known := held[in.Name]
		switch {
		case !known:
			in.refuse(errMissing)
		case in.drain() != nil:
		case in.content() != want:
			in.refuse(errDiffers)
		default:
			in.fate = present
		}
		return nil
	})
	if err != nil {
		return err
	}
	for i := range r.files {
		if _, known := held[r.files[i].Name]; known && errors.Is(r.files[i].err, fs.ErrNotExist) {
			r.files[i].fate = gone
		}
	}
	return cmp.Or(r.judge(), r.old.Check())
}
