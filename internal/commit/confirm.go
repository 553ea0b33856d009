package commit

import (
	"cmp"
	"errors"
	"io"
	"io/fs"
	"syscall"

	"github.com/zeebo/xxh3"

	"github.com/collecth5/collect-h5/internal/sys/fsys"
)

var (
	errCreated  = errors.New("another program created it during this job; run again")
	errReplaced = errors.New("another program replaced it during this job; run again")
)

// confirm ends a publication, after the call that was to name the draft has returned
// callErr. That answer settles nothing: on NFS a call that reports failure may have
// worked, and elsewhere one that reports success may not have. So confirm takes the
// temporary name away, finds the verified file under the final one, and syncs it there.
func (d *Draft) confirm(callErr error) error {
	// The file stays open, since FUSE may give it another inode number once nobody has it open.
	named, info, err := d.openTarget()
	if err == nil {
		defer named.Close() //nolint:errcheck // It is only read.
	}
	isSameInode := err == nil && info.Same(d.info)
	switch {
	case isSameInode:
		return d.fail(d.settle(func(_ fsys.File, now fsys.Info) (bool, error) { return now.Same(d.info), nil }))
	case errors.Is(callErr, fs.ErrExist):
		return d.fail(errCreated)
	case callErr != nil || err != nil:
		return d.fail(cmp.Or(callErr, err))
	}

	// On sshfs each name of a file shows another inode, so the content has to tell.
	want, err := checksum(d.sealed)
	if err != nil {
		return d.fail(err)
	}
	return d.fail(d.settle(func(f fsys.File, _ fsys.Info) (bool, error) {
		got, err := checksum(f)
		return got == want, err
	}))
}

// settle removes the temporary name, asks isDraft about what the final name then leads to, and makes that durable.
func (d *Draft) settle(isDraft func(fsys.File, fsys.Info) (bool, error)) error {
	if err := d.dropName(); err != nil {
		return err
	}
	f, info, err := d.openTarget()
	if err != nil {
		return err
	}
	defer f.Close() //nolint:errcheck // It is only read.
	if is, err := isDraft(f, info); err != nil || !is {
		return cmp.Or(err, errReplaced)
	}
	// On Lustre and BeeGFS, syncing a folder does nothing. Only syncing the file reaches the server that has its name.
	if err := f.Sync(); err != nil {
		return err
	}
	return fsys.SyncDir(d.lock.fs, fsys.Dir(d.lock.target))
}

// openTarget opens what has the final name now, unless that is a symbolic link.
func (d *Draft) openTarget() (fsys.File, fsys.Info, error) {
	if err := fsys.RefreshNames(d.lock.fs, d.lock.target); err != nil {
		return nil, fsys.Info{}, err
	}
	return fsys.OpenRead(d.lock.fs, d.lock.target, syscall.O_NOFOLLOW)
}

func checksum(f fsys.File) (xxh3.Uint128, error) {
	var hash xxh3.Hasher
	_, err := io.CopyBuffer(&hash, fsys.Reader(f), make([]byte, blockSize))
	return hash.Sum128(), err
}
