package commit

import (
	"cmp"
	"context"
	"fmt"

	"github.com/collecth5/collect-h5/internal/sys/fsys"
)

// A Publication is all the files that must be sound before some sources may go.
type Publication struct {
	Lock   *Lock // of the output as a whole
	Drafts []*Draft
	// Consulted are the files in which sources were found stored already, and
	// that have no draft. They must have been made durable before they were read.
	Consulted []*Published
	// Audience is who could read all that went into the drafts. Nobody else may read those.
	Audience fsys.Audience
	// Narrowed, unless it is nil, is told of each old file that fewer people may read from now on.
	Narrowed func(Narrowing)
}

// A Narrowing is a change of a file's mode for the sake of what was added to it.
type Narrowing struct {
	Path     string
	From, To uint32
}

func (n Narrowing) String() string {
	return fmt.Sprintf("%s now holds private files, so its mode went from %03o to %03o", n.Path, n.From, n.To)
}

// Publish syncs each draft and has v verify it. If all pass, and ctx has not
// ended, it gives them their names. This is the only way to publish a draft.
func (p Publication) Publish(ctx context.Context, v Verifier) (Receipt, error) {
	for _, d := range p.Drafts {
		if err := d.grant(p.Audience); err != nil {
			return Receipt{}, err
		}
		if err := d.verify(ctx, v); err != nil {
			return Receipt{}, err
		}
	}
	for _, file := range p.Consulted {
		if err := file.Check(); err != nil {
			return Receipt{}, err
		}
	}
	if err := p.Lock.Check(); err != nil {
		return Receipt{}, err
	}
	for _, d := range p.Drafts {
		if err := context.Cause(ctx); err != nil {
			return Receipt{}, err
		}
		if err := d.publish(); err != nil {
			return Receipt{}, err
		}
		if d.narrowing != nil && p.Narrowed != nil {
			p.Narrowed(*d.narrowing)
		}
	}
	return Receipt{v}, nil
}

// verify seals the draft and has it read back, and compares what it copied from the old version.
func (d *Draft) verify(ctx context.Context, v Verifier) error {
	if err := d.seal(); err != nil {
		return err
	}
	file, done := reread(d.lock.fs, d.path, d.sealed, d.info)
	defer done()
	if !d.isCopy {
		return v.Verify(ctx, d, file, d.info.Size)
	}
	check := &copyCheck{File: file, old: d.old, left: untouched(d.old.Info.Size, d.touched)}
	err := v.Verify(ctx, d, check, d.info.Size)
	if err != nil && ctx.Err() != nil {
		return err
	}
	// A bad copy also explains why the verifier objects, so it is what the user hears of.
	if differs := check.finish(); differs != nil {
		return cmp.Or(d.old.Check(), d.fail(differs))
	}
	return err
}

// publish gives the sealed draft the target's name, durably.
func (d *Draft) publish() error {
	if err := d.lock.Check(); err != nil {
		return err
	}
	if d.old == nil {
		return d.claimName()
	}
	return d.replaceOld()
}
