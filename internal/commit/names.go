package commit

import (
	"crypto/rand"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"syscall"

	"github.com/collecth5/collect-h5/internal/sys/fsys"
)

const (
	lockSuffix  = "lock"
	spareSuffix = "spare"
	tempSuffix  = ".tmp"
	tempLength  = 12
)

// prefix starts the names of a target's lock and temporary files.
func prefix(target string) string {
	base := filepath.Base(target)
	return "." + base[:min(len(base), 200)] + "."
}

// LockPath returns the path of target's lock.
func LockPath(target string) string { return fsys.Beside(target, prefix(target)+lockSuffix) }

// LockTarget is the opposite of LockPath.
func LockTarget(lock string) string {
	return fsys.Beside(lock, strings.TrimSuffix(filepath.Base(lock)[1:], "."+lockSuffix))
}

// Owns reports whether name is that of target's lock, its spare name, or that of one of its temporary files.
func Owns(target, name string) bool {
	if !strings.HasPrefix(name, ".") {
		return false
	}
	return name == prefix(target)+lockSuffix || name == prefix(target)+spareSuffix || isTemp(prefix(target), name)
}

func isTemp(prefix, name string) bool {
	rest, hasPrefix := strings.CutPrefix(name, prefix)
	random, hasSuffix := strings.CutSuffix(rest, tempSuffix)
	return hasPrefix && hasSuffix && len(random) == tempLength && strings.Trim(random, "ABCDEFGHIJKLMNOPQRSTUVWXYZ234567") == ""
}

func tempPath(target string) string {
	return fsys.Beside(target, prefix(target)+rand.Text()[:tempLength]+tempSuffix)
}

// createTemp creates a temporary file that only its owner may open. If like is
// not nil, the file is striped over a Lustre's servers as that is.
func createTemp(files fsys.FS, target string, like *Published) (fsys.File, string, error) {
	path := tempPath(target)
	flag := os.O_RDWR | os.O_CREATE | os.O_EXCL
	if like != nil && fsys.CreateStriped(path, like) {
		flag = os.O_RDWR | syscall.O_NOFOLLOW
	}
	f, err := files.Open(path, flag, 0o600)
	return f, path, err
}

// removeOwn removes a name that target [Owns], which may be gone already. It
// can remove nothing else, so no source is at risk here.
func removeOwn(files fsys.FS, target, path string) error {
	if !Owns(target, filepath.Base(path)) {
		return fmt.Errorf("%s is neither a lock nor a temporary file", path)
	}
	if err := files.Remove(path); err != nil && !errors.Is(err, fs.ErrNotExist) {
		return err
	}
	return nil
}

// Scratch returns a file beside target that has no name, and so goes when it is closed.
func Scratch(files fsys.FS, target string) (fsys.File, error) {
	f, path, err := createTemp(files, target, nil)
	if err != nil {
		return nil, writeError(target, err)
	}
	if err := removeOwn(files, target, path); err != nil {
		return nil, errors.Join(writeError(target, err), f.Close())
	}
	return scratch{f, target}, nil
}

// scratch names the target in its errors, having no name of its own.
type scratch struct {
	fsys.File
	target string
}

func (s scratch) WriteAt(p []byte, off int64) (int, error) {
	n, err := s.File.WriteAt(p, off)
	return n, writeError(s.target, err)
}

// writeError names the file that the user knows, not the temporary one.
func writeError(target string, err error) error {
	if err == nil {
		return nil
	}
	return fmt.Errorf("cannot write %s: %w", target, fsys.Cause(err))
}
