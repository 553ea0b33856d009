package main

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"slices"

	"github.com/google/renameio/v2"

	"github.com/collecth5/collect-h5/internal/job/report"
	"github.com/collecth5/collect-h5/internal/sys/fsys"
)

// This file writes results other than collections: figures, tables and lists.

// checkReplaceable keeps a slip of the hand from making a result, such as a figure,
// replace a collection or one of the inputs.
func (a *app) checkReplaceable(path string, inputs []string) error {
	info, err := a.fs.Stat(path)
	if err != nil || !info.IsRegular() {
		return nil
	}
	isSameFile := func(input string) bool {
		other, err := a.fs.Stat(input)
		return err == nil && other.ID == info.ID
	}
	if a.isHDF5(path) || slices.ContainsFunc(inputs, isSameFile) {
		return report.Usagef("%s is a collection or an input, and is not overwritten", path)
	}
	return nil
}

// save writes a result that a later command may replace.
func (a *app) save(path string, content []byte, inputs []string) error {
	if err := a.checkReplaceable(path, inputs); err != nil {
		return err
	}
	if err := fsys.WriteAside(path, content); err != nil {
		return fmt.Errorf("cannot write %s: %w", path, fsys.Cause(err))
	}
	return nil
}

// saveWhole replaces the file at path only once write has succeeded, since half a
// CSV file looks like a whole one.
func saveWhole(path string, write func(io.Writer) error) error {
	save := replaceFile
	if info, err := os.Lstat(path); err == nil && !info.Mode().IsRegular() {
		save = writeThrough
	}
	err := save(path, write)
	if _, fromSystem := errors.AsType[*fs.PathError](err); fromSystem {
		return fmt.Errorf("cannot write %s: %w", path, fsys.Cause(err))
	}
	return err
}

func replaceFile(path string, write func(io.Writer) error) error {
	f, err := renameio.NewPendingFile(path,
		renameio.WithTempDir(filepath.Dir(path)), renameio.WithPermissions(0o666), renameio.WithExistingPermissions())
	if err != nil {
		return err
	}
	defer func() { _ = f.Cleanup() }()
	if err := write(f); err != nil {
		return err
	}
	return f.CloseAtomicallyReplace()
}

// writeThrough is for a pipe, a device or a link, which must stay what it is.
func writeThrough(path string, write func(io.Writer) error) error {
	f, err := os.OpenFile(path, os.O_WRONLY|os.O_CREATE|os.O_TRUNC, 0o666)
	if err != nil {
		return err
	}
	return cmp.Or(write(f), f.Close())
}
