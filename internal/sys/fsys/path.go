package fsys

import (
	"errors"
	"io/fs"
	"path/filepath"
	"syscall"
)

// Resolve follows path while it is a symbolic link. The result need not exist.
func Resolve(fsys FS, path string) (string, error) {
	const maxLinks = 40 // as in Linux
	for range maxLinks {
		target, err := fsys.Readlink(path)
		isNoLink := errors.Is(err, syscall.EINVAL) || errors.Is(err, fs.ErrNotExist)
		if isNoLink {
			return path, nil
		}
		if err != nil {
			return "", err
		}
		if !filepath.IsAbs(target) {
			target = Beside(path, target)
		}
		path = target
	}
	return "", &fs.PathError{Op: "open", Path: path, Err: syscall.ELOOP}
}

// Beside returns the path of name in the folder that holds path. Unlike
// filepath.Join it leaves ".." alone, which may follow a symbolic link.
func Beside(path, name string) string {
	dir, _ := filepath.Split(path)
	return dir + name
}

// Dir returns the folder that holds path, with the care of [Beside].
func Dir(path string) string {
	if dir := Beside(path, ""); dir != "" {
		return dir
	}
	return "."
}
