package view

import (
	"path/filepath"

	"github.com/collecth5/collect-h5/internal/store/read"
	"github.com/collecth5/collect-h5/internal/sys/fsys"
)

// WithParts returns the files of the collections at paths. A part that is among the
// paths itself, as with collect*.h5, is not added a second time.
func WithParts(files fsys.FS, paths []string) ([]string, error) {
	named := map[string]bool{}
	for _, path := range paths {
		named[absolute(path)] = true
	}
	var all []string
	for _, path := range paths {
		if !read.MayHaveParts(files, path) {
			all = append(all, path)
			continue
		}
		members, err := read.Files(files, path)
		if err != nil {
			return nil, err
		}
		for _, member := range members {
			if member == path || !named[absolute(member)] {
				all = append(all, member)
			}
		}
	}
	return all, nil
}

func absolute(path string) string {
	if whole, err := filepath.Abs(path); err == nil {
		return whole
	}
	return path
}
