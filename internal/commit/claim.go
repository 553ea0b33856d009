package commit

import (
	"cmp"
	"errors"
	"io/fs"
	"syscall"

	"github.com/collecth5/collect-h5/internal/sys/fsys"
)

// claimName publishes without overwriting. Network file systems have no rename
// that promises that, but a hard link does.
func (d *Draft) claimName() error {
	files, target := d.lock.fs, d.lock.target
	if d.takesHardLinks() {
		return d.confirm(files.Link(d.path, target))
	}
	// The lock has to do instead, so no stalled rival may have a draft left.
	if err := d.lock.removeDrafts(d.path); err != nil {
		return d.fail(err)
	}
	if _, err := fsys.Fresh(files, target); !errors.Is(err, fs.ErrNotExist) {
		return d.fail(cmp.Or(err, errCreated))
	}
	return d.confirm(files.Rename(d.path, target))
}

// takesHardLinks tries one under a temporary name. Some file systems deny them, and
// BeeGFS can be set to report success and make a symbolic link instead.
func (d *Draft) takesHardLinks() bool {
	files, target := d.lock.fs, d.lock.target
	trial := tempPath(target)
	linkErr := files.Link(d.path, trial)
	_, readErr := files.Readlink(trial)
	removeErr := removeOwn(files, target, trial)
	return linkErr == nil && errors.Is(readErr, syscall.EINVAL) && removeErr == nil
}
