package extract

import (
	"bufio"
	"bytes"
	"cmp"
	"crypto/rand"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"
	"syscall"
	"time"

	"github.com/collecth5/collect-h5/internal/sys/fsys"
)

var errInTheWay = errors.New("something else has that name, and is left as it is; -C names another folder")

// place writes the file below root. It fails only for what would fail the other files too.
func (f *file) place(root *os.Root) (*Result, error) {
	r, err := f.create(root)
	switch {
	case err == nil:
		return &r, nil
	case f.ctx.Err() != nil:
		return nil, f.ctx.Err()
	case isReadError(err):
		return &Result{f.path, Failed, err.Error()}, nil
	case slices.ContainsFunc([]error{syscall.ENOSPC, syscall.EDQUOT, syscall.EROFS, syscall.EIO}, func(e error) bool { return errors.Is(err, e) }):
		return nil, fmt.Errorf("cannot write %s: %w", filepath.Join(root.Name(), f.path), fsys.Cause(err))
	}
	return &Result{cmp.Or(f.path, f.entries[0].Name), Refused, fsys.Cause(err).Error()}, nil
}

func (f *file) create(root *os.Root) (Result, error) {
	if f.path == "" {
		return Result{}, errors.New("no file can have that name; --stdout prints it")
	}
	target, err := f.linkTarget()
	if err != nil {
		return Result{}, err
	}
	info, err := root.Lstat(f.path)
	if err == nil {
		return f.result(Present), f.compare(root, info, target)
	} else if !errors.Is(err, fs.ErrNotExist) {
		return Result{}, err
	}
	if dir := path.Dir(f.path); dir != "." {
		if err := root.MkdirAll(dir, 0o777); err != nil {
			return Result{}, err
		}
	}
	if target != "" {
		return f.result(Exact), root.Symlink(target, f.path)
	}

	temp := path.Join(path.Dir(f.path), ".collect-h5-"+rand.Text()[:12]+".tmp")
	out, err := root.OpenFile(temp, os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o666)
	if err != nil {
		return Result{}, err
	}
	defer func() { _ = root.Remove(temp) }()
	buffered := bufio.NewWriterSize(out, 64<<10)
	outcome, err := f.write(buffered)
	if err := cmp.Or(err, buffered.Flush(), out.Close()); err != nil {
		return Result{}, err
	}
	r := f.result(outcome)
	if f.source.Link {
		r.Note = "it was a link that may lead out of the folder, and is now a file that holds the link's target"
	}
	if f.source.Modified != 0 && outcome != Exported {
		if err := root.Chtimes(temp, time.Time{}, time.Unix(0, f.source.Modified)); err != nil {
			r.Note = fmt.Sprint("cannot restore its modification time: ", fsys.Cause(err))
		}
	}
	return r, publish(root, temp, f.path)
}

// linkTarget returns the target of a symbolic link that is safe to make, or "".
// Through another link, even a single ".." could climb out.
func (f *file) linkTarget() (string, error) {
	if !f.source.Link {
		return "", nil
	}
	var b strings.Builder
	if _, err := f.write(&b); err != nil {
		return "", err
	}
	if target := b.String(); !path.IsAbs(target) && !slices.Contains(strings.Split(target, "/"), "..") {
		return target, nil
	}
	return "", nil
}

// publish gives a finished file its name. Unlike a rename, a link never replaces.
func publish(root *os.Root, temp, name string) error {
	if root.Link(temp, name) == nil {
		return nil
	}
	if _, err := root.Lstat(name); err == nil {
		return errInTheWay
	} else if !errors.Is(err, fs.ErrNotExist) {
		return err
	}
	return root.Rename(temp, name) // the file system has no hard links
}

// compare succeeds if what has the file's name is what would be written, so that running again finishes the job.
func (f *file) compare(root *os.Root, info fs.FileInfo, target string) error {
	if target != "" {
		if has, err := root.Readlink(f.path); err == nil && has == target {
			return nil
		}
	}
	if target != "" || !info.Mode().IsRegular() {
		return errInTheWay
	}
	old, err := root.Open(f.path)
	if err != nil {
		return errInTheWay
	}
	defer func() { _ = old.Close() }()
	c := &comparer{old: bufio.NewReaderSize(old, 64<<10)}
	if _, err := f.write(c); err != nil {
		return err
	}
	if _, err := c.old.ReadByte(); !errors.Is(err, io.EOF) {
		return errInTheWay
	}
	return nil
}

// A comparer fails at the first write that differs from old.
type comparer struct{ old *bufio.Reader }

func (c *comparer) Write(p []byte) (int, error) {
	for piece := range slices.Chunk(p, c.old.Size()) {
		if has, _ := c.old.Peek(len(piece)); !bytes.Equal(has, piece) {
			return 0, errInTheWay
		}
		_, _ = c.old.Discard(len(piece))
	}
	return len(p), nil
}
