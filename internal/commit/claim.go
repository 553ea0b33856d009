package commit

import (
	"cmp"
	"errors"
	"io/fs"

	"github.com/collecth5/collect-h5/internal/sys/fsys"
)

// claimName publishes without overwriting. Network file systems have no rename
// that promises that, but a hard link does.
func (d *Draft) claimName() error {
	files, target := d.lock.fs, d.lock.target
	if hasHardLinks(files, target) {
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

// hasHardLinks tries whether a link beside target outlives the name that it was made
// from. Some file systems deny links, and BeeGFS can be set to report success and
// make a symbolic one instead. What cannot be removed here is left to the next job.
func hasHardLinks(files fsys.FS, target string) bool {
	f, first, err := createTemp(files, target, nil)
	if err != nil {
		return false
	}
	second := tempPath(target)
	defer removeOwn(files, target, second) //nolint:errcheck // See above.
	if errors.Join(f.Close(), files.Link(first, second), removeOwn(files, target, first)) != nil {
		return false
	}
	f, _, err = fsys.OpenRead(files, second, 0)
	return err == nil && f.Close() == nil
}
