package view

import (
	"github.com/collecth5/collect-h5/internal/store/read"
	"github.com/collecth5/collect-h5/internal/sys/fsys"
)

// WithParts returns the paths of [read.AllMembers].
func WithParts(files fsys.FS, paths []string) ([]string, error) {
	members, err := read.AllMembers(files, paths)
	return members.Paths, err
}
