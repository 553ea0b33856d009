// Package commit replaces a file so that a crash, a full disk or a rival
// process leaves either the old version or the new, whole.
//
// A writer takes the file's [Lock], fills a [Draft] beside it, and hands that
// to [Publication.Publish] with its verifier, in return for a [Receipt]. Nothing
// here rests on flock, which is local to a node or absent on most cluster file
// systems. A lock can be broken wrongly without harm, because of this order:
//
//   - a writer creates its draft and only then confirms that it has the lock;
//   - whoever takes the lock removes all drafts before opening the file.
//
// So a writer that lost the lock either published before its successor looked,
// or has no draft left to publish.
package commit

import (
	"context"
	"errors"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"sync"
	"time"

	"github.com/collecth5/collect-h5/internal/sys/fsys"
)

// ErrLockLost reports that another process took this one for dead.
var ErrLockLost = errors.New("another job took over its lock while this one was stalled; run again")

// Lock is the right to replace one file.
type Lock struct {
	fs     fsys.FS
	target string // with symbolic links followed
	holder holder
	usual  fsys.Info // of the lock file, which shows what rights a new file gets in its folder
	stop   func()
}

// Acquire locks target, and clears what dead holders left. While a live one has
// the lock it waits, after calling waiting once with a description of it.
func Acquire(ctx context.Context, files fsys.FS, target string, waiting func(holder string)) (*Lock, error) {
	l, err := AcquireNew(ctx, files, target, waiting)
	if err != nil {
		return nil, err
	}
	if err := l.removeDrafts(""); err != nil {
		l.Release()
		return nil, writeError(target, err)
	}
	return l, nil
}

// AcquireNew is Acquire for a file that will only be created, never replaced or
// deleted. A rival's draft can do that no harm, so it saves listing the folder,
// which for each of a thousand parts would take longer than writing them.
func AcquireNew(ctx context.Context, files fsys.FS, target string, waiting func(holder string)) (*Lock, error) {
	resolved, err := fsys.Resolve(files, target)
	if err != nil {
		return nil, writeError(target, err)
	}
	l := &Lock{fs: files, target: resolved, holder: self(), stop: func() {}}
	liveTokens.Store(l.holder.Token, true)
	if err := l.take(ctx, waiting); err != nil {
		l.Release()
		return nil, writeError(target, err)
	}
	return l, nil
}

// Target returns the path of the locked file, with symbolic links followed.
func (l *Lock) Target() string { return l.target }

func (l *Lock) take(ctx context.Context, waiting func(string)) error {
	var rival watch
	for pause := 5 * time.Millisecond; ; pause = min(2*pause, time.Second) {
		f, err := l.fs.Open(l.path(), os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o666)
		if err == nil {
			return l.hold(f)
		}
		if !errors.Is(err, fs.ErrExist) {
			return err
		}

		err = rival.look(l)
		switch {
		case errors.Is(err, fs.ErrNotExist): // It has just been released.
		case err != nil:
			return err
		case rival.dead():
			if err := removeOwn(l.fs, l.target, l.path()); err != nil {
				return err
			}
			continue
		case waiting != nil && rival.holder.Token != "":
			waiting(rival.holder.String())
			waiting = nil
		}
		select {
		case <-ctx.Done():
			return context.Cause(ctx)
		case <-time.After(pause):
		}
	}
}

// hold signs a new lock file and keeps its heart beating. The beats go through
// the open file, so that they cannot touch the lock of a successor.
func (l *Lock) hold(f fsys.File) error {
	beat := func(n int) error {
		if _, err := f.WriteAt(l.holder.record(n), 0); err != nil {
			return err
		}
		return f.Sync() // Other hosts see nothing that is still in this one's cache.
	}
	_, err := f.WriteAt(l.holder.record(0), 0)
	if err == nil {
		l.usual, err = f.Stat()
	}
	if err != nil {
		return errors.Join(err, f.Close(), removeOwn(l.fs, l.target, l.path()))
	}
	done := make(chan struct{})
	var beating sync.WaitGroup
	beating.Go(func() {
		for n := 1; ; n++ {
			select {
			case <-done:
				return
			case <-time.After(heartbeat()):
				_ = beat(n) // A missed beat at worst loses the lock, which is safe.
			}
		}
	})
	l.stop = sync.OnceFunc(func() {
		close(done)
		beating.Wait()
		_ = f.Close()
	})
	return nil
}

// read returns the contents of the lock file.
func (l *Lock) read() ([]byte, fsys.Info, error) {
	if err := fsys.RefreshNames(l.fs, l.path()); err != nil {
		return nil, fsys.Info{}, err
	}
	f, info, err := fsys.OpenRead(l.fs, l.path(), 0)
	if err != nil {
		return nil, info, err
	}
	text, err := io.ReadAll(io.NewSectionReader(f, 0, 4096))
	return text, info, errors.Join(err, f.Close())
}

// Check confirms that the lock is still this process's.
func (l *Lock) Check() error {
	text, _, err := l.read()
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return writeError(l.target, err)
	}
	if parseHolder(text).Token != l.holder.Token {
		return writeError(l.target, ErrLockLost)
	}
	return nil
}

// Release gives the lock up. If that fails, the next job clears it.
func (l *Lock) Release() {
	l.stop()
	if l.Check() == nil {
		_ = removeOwn(l.fs, l.target, l.path())
	}
	liveTokens.Delete(l.holder.Token)
}

func (l *Lock) path() string { return LockPath(l.target) }

// removeDrafts removes the temporary files of earlier holders, all but the one at
// keep, and clears a spare name that they have left.
func (l *Lock) removeDrafts(keep string) error {
	var left []string
	hasSpare := false
	prefix := prefix(l.target)
	err := l.fs.List(fsys.Dir(l.target), func(name string, _ fs.FileMode) {
		if isTemp(prefix, name) && name != filepath.Base(keep) {
			left = append(left, fsys.Beside(l.target, name))
		}
		if name == prefix+spareSuffix {
			hasSpare = true
		}
	})
	if err != nil || len(left) == 0 && !hasSpare {
		return err
	}
	// After a stall they could be those of a successor.
	if err := l.Check(); err != nil {
		return errors.Unwrap(err)
	}
	for _, path := range left {
		if err := removeOwn(l.fs, l.target, path); err != nil {
			return err
		}
	}
	if hasSpare {
		return l.clearSpare()
	}
	return nil
}
