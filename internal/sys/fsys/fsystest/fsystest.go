// Package fsystest wraps the real file system so that a test can watch, slow
// or fail any call.
package fsystest

import (
	"io/fs"

	"github.com/collecth5/collect-h5/internal/sys/fsys"
)

// Hook is a file system that is called, from any goroutine, before each real
// call. If it returns an error the call fails with it instead. The operations
// are open, stat, readlink, list, link, rename, delete, read, write, truncate,
// sync and close. For link and rename, path is the new name.
type Hook func(op, path string) error

var disk fsys.OS

// before makes the real call unless the hook fails it.
func (h Hook) before(op, path string, call func() error) error {
	if err := h(op, path); err != nil {
		return &fs.PathError{Op: op, Path: path, Err: err}
	}
	return call()
}

// ask is [Hook.before] for a call that has a result.
func ask[T any](h Hook, op, path string, call func() (T, error)) (T, error) {
	if err := h(op, path); err != nil {
		var none T
		return none, &fs.PathError{Op: op, Path: path, Err: err}
	}
	return call()
}

// Open implements [fsys.FS].
func (h Hook) Open(path string, flag int, perm fs.FileMode) (fsys.File, error) {
	f, err := ask(h, "open", path, func() (fsys.File, error) { return disk.Open(path, flag, perm) })
	if err != nil {
		return nil, err
	}
	return file{f, h, path}, nil
}

// Stat implements [fsys.FS].
func (h Hook) Stat(path string) (fsys.Info, error) {
	return ask(h, "stat", path, func() (fsys.Info, error) { return disk.Stat(path) })
}

// Lstat implements [fsys.FS].
func (h Hook) Lstat(path string) (fsys.Info, error) {
	return ask(h, "stat", path, func() (fsys.Info, error) { return disk.Lstat(path) })
}

// Readlink implements [fsys.FS].
func (h Hook) Readlink(path string) (string, error) {
	return ask(h, "readlink", path, func() (string, error) { return disk.Readlink(path) })
}

// List implements [fsys.FS].
func (h Hook) List(dir string, visit func(string, fs.FileMode)) error {
	return h.before("list", dir, func() error { return disk.List(dir, visit) })
}

// Link implements [fsys.FS].
func (h Hook) Link(from, to string) error {
	return h.before("link", to, func() error { return disk.Link(from, to) })
}

// Rename implements [fsys.FS].
func (h Hook) Rename(from, to string) error {
	return h.before("rename", to, func() error { return disk.Rename(from, to) })
}

// Remove implements [fsys.FS].
func (h Hook) Remove(path string) error {
	return h.before("delete", path, func() error { return disk.Remove(path) })
}

// RemoveFolder implements [fsys.FS].
func (h Hook) RemoveFolder(path string) error {
	return h.before("delete", path, func() error { return disk.RemoveFolder(path) })
}

type file struct {
	fsys.File
	hook Hook
	path string
}

func (f file) ReadAt(p []byte, off int64) (int, error) {
	return ask(f.hook, "read", f.path, func() (int, error) { return f.File.ReadAt(p, off) })
}

func (f file) WriteAt(p []byte, off int64) (int, error) {
	return ask(f.hook, "write", f.path, func() (int, error) { return f.File.WriteAt(p, off) })
}

func (f file) Stat() (fsys.Info, error) { return ask(f.hook, "stat", f.path, f.File.Stat) }
func (f file) Sync() error              { return f.hook.before("sync", f.path, f.File.Sync) }

func (f file) Truncate(size int64) error {
	return f.hook.before("truncate", f.path, func() error { return f.File.Truncate(size) })
}

// Close closes the real file even when it fails, as close(2) does.
func (f file) Close() error {
	err := f.File.Close()
	return f.hook.before("close", f.path, func() error { return err })
}
