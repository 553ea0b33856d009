package params

import (
	"context"
	"fmt"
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

// ReadLists reads the files of a list. It uses package os, because one may be a pipe.
func ReadLists(paths []string) (files []ListFile, err error) {
	for _, path := range paths {
		text, err := os.ReadFile(path)
		if err != nil {
			return nil, fmt.Errorf("cannot read the parameter list %s: %w", path, fsys.Cause(err))
		}
		files = append(files, ListFile{path, text})
	}
	return files, nil
}

// StrayList returns an input that seems to be a further file of the list, or "".
// The shell makes one of `--params params.0*`, and it would pass for a table.
func (r *Rules) StrayList(files []ListFile, names, inputs []string) string {
	for _, input := range inputs {
		if slices.ContainsFunc(files, func(f ListFile) bool { return f.Path == input }) ||
			!slices.ContainsFunc(files, func(f ListFile) bool { return namedAlike(f.Path, input) }) {
			continue
		}
		// The shell puts such files side by side, so the first will tell.
		info, err := os.Stat(input)
		if f, _ := r.read(source.Clean(input), nil); f.rows != nil || err != nil || !info.Mode().IsRegular() || info.Size() > maxStray {
			return ""
		}
		more, err := ReadLists([]string{input})
		if err == nil {
			_, err = LoadList(slices.Concat(files, more), names)
		}
		if err != nil {
			return ""
		}
		return input
	}
	return ""
}

const maxStray = 64 << 20

// namedAlike reports whether one glob is likely to have given both paths.
func namedAlike(list, input string) bool {
	isResult := func(path string) bool { return strings.EqualFold(filepath.Ext(path), ".dat") }
	dir, name := filepath.Split(list)
	stem := strings.TrimSuffix(name, filepath.Ext(name))
	return isResult(list) == isResult(input) && strings.HasPrefix(input, dir+stem[:(len(stem)+1)/2])
}
