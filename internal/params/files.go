package params

import (
	"context"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/collecth5/collect-h5/internal/source"
	"github.com/collecth5/collect-h5/internal/sys/fsys"
)

// ListFile is one file of a sweep's parameter list.
type ListFile struct {
	Path string
	Text []byte
}

// ExpandLists replaces each glob among the values of --params by its files, in natural order.
func ExpandLists(values []string) (paths []string) {
	for _, value := range values {
		paths = append(paths, expand(value)...)
	}
	return paths
}

// expand returns value itself if it is a file's real name, or matches none.
func expand(value string) []string {
	// A folder that cannot be listed shows when the list is read.
	inputs, _, _ := source.Find(context.Background(), fsys.OS{}, source.Query{Args: []string{value}})
	if len(inputs) == 0 {
		return []string{value}
	}
	var paths []string
	for _, in := range inputs {
		if in.Path == value {
			return []string{value}
		}
		paths = append(paths, filepath.Clean(in.Path))
	}
	return paths
}

// ReadLists reads the files of a list, but not much more than a list may have.
func ReadLists(paths []string) (files []ListFile, err error) {
	room := int64(maxListBytes)
	for _, path := range paths {
		text, err := readUpTo(path, room+1)
		if err != nil {
			return nil, fmt.Errorf("cannot read the parameter list %s: %w", path, fsys.Cause(err))
		}
		files = append(files, ListFile{path, text})
		if room -= int64(len(text)); room < 0 {
			break
		}
	}
	return files, CheckSize(files)
}

// readUpTo uses package os, because the file may be a pipe.
func readUpTo(path string, size int64) ([]byte, error) {
	f, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	defer f.Close() //nolint:errcheck // It is only read.
	return io.ReadAll(io.LimitReader(f, size))
}

// StrayList returns an input that seems to be a further file of the list, or "".
// The shell makes one of `--params params.0*`, and it would pass for a table.
func (r *Rules) StrayList(files []ListFile, names, inputs []string) string {
	for _, input := range inputs {
		isList := slices.ContainsFunc(files, func(f ListFile) bool { return f.Path == input })
		resemblesList := slices.ContainsFunc(files, func(f ListFile) bool { return namedAlike(f.Path, input) })
		if isList || !resemblesList {
			continue
		}
		// The shell puts such files side by side, so the first will tell.
		if !r.namesRow(input) && continuesList(input, files, names) {
			return input
		}
		break
	}
	return ""
}

// namesRow reports whether path is named like the result of one of the list's rows.
func (r *Rules) namesRow(path string) bool {
	return r.hasRow(source.Clean(path), nil)
}

// continuesList reports whether the file at path reads as more rows of the list.
func continuesList(path string, files []ListFile, names []string) bool {
	info, err := os.Stat(path)
	if err != nil || !info.Mode().IsRegular() || info.Size() > maxListBytes {
		return false
	}
	more, err := ReadLists([]string{path})
	if err != nil {
		return false
	}
	_, err = LoadList(slices.Concat(files, more), names)
	return err == nil
}

// namedAlike reports whether one glob is likely to have given both paths.
func namedAlike(list, input string) bool {
	isResult := func(path string) bool { return strings.EqualFold(filepath.Ext(path), ".dat") }
	dir, name := filepath.Split(list)
	stem := strings.TrimSuffix(name, filepath.Ext(name))
	firstHalf := stem[:(len(stem)+1)/2]
	return isResult(list) == isResult(input) && strings.HasPrefix(input, dir+firstHalf)
}
