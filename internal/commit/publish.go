package commit

import (
	"cmp"
	"context"
	"errors"
	"io/fs"
	"syscall"

	"github.com/collecth5/collect-h5/internal/sys/fsys"
)

// A Publication is all the files that must be sound before some sources may go.
type Publication struct {
	Lock   *Lock // of the output as a whole
	Drafts []*Draft
	// Consulted are the files in which sources were found stored already, and
	// that have no draft. They must have been made durable before they were read.
	Consulted []*Published
}

// Publish syncs each draft and has v verify it. If all pass, and ctx has not
// ended, it gives them their names. This is the only way to publish a draft.
func (p Publication) Publish(ctx context.Context, v Verifier) (Receipt, error) {
	for _, d := range p.Drafts {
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
	}
	return receiptFrom(v), nil
}

// verify seals the draft and has it judged, and compares what it copied from the old version.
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
	files, target := d.lock.fs, d.lock.target
	if err := d.lock.Check(); err != nil {
		return err
	}
	if d.old == nil {
		if err := d.claimName(); err != nil {
			return err
		}
		return d.fail(fsys.SyncDir(files, fsys.Dir(target)))
	}
	if err := d.replaceOld(); err != nil {
		return err
	}
	d.path = ""
	return d.fail(fsys.SyncDir(files, fsys.Dir(target)))
}

// claimName publishes without overwriting. Network file systems have no rename
// that promises that, but a link does.
func (d *Draft) claimName() error {
	files, target := d.lock.fs, d.lock.target
	err := files.Link(d.path, target)
	if err == nil {
		// This needs no confirming, and could not get it on sshfs, where each name shows another inode.
		return nil
	}
	noHardLinks := errors.Is(err, syscall.EPERM) || errors.Is(err, errors.ErrUnsupported) || errors.Is(err, syscall.EXDEV)
	if !noHardLinks {
		return d.confirm(err)
	}
	// The lock has to do instead, so no stalled rival may have a draft left.
	if err := d.lock.removeDrafts(d.path); err != nil {
		return d.fail(err)
	}
	if _, err := fsys.Fresh(files, target); !errors.Is(err, fs.ErrNotExist) {
		return d.confirm(cmp.Or(err, fs.ErrExist))
	}
	return d.confirm(files.Rename(d.path, target))
}

// confirm asks the file system whether the target is the draft, after a call
// that returned err: on NFS a call that reports failure may have worked.
func (d *Draft) confirm(err error) error {
	now, statErr := fsys.Fresh(d.lock.fs, d.lock.target)
	switch {
	case statErr == nil && now.Same(d.info):
		return nil
	case errors.Is(err, fs.ErrExist):
		return d.fail(errors.New("another program created it during this job; run again"))
	}
	return d.fail(cmp.Or(err, statErr, errors.New("another program replaced it during this job; run again")))
}
