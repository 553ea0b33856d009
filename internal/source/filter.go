package source

import (
	"fmt"
	"path"
	"slices"
	"strings"
	"sync"

	"github.com/collecth5/collect-h5/internal/glob"
)

// Filter chooses among the files in a folder or a bundle. A glob is matched
// against as many parts at the end of a path as it has itself.
type Filter struct {
	Include []string // if empty, *.dat in any letter case
	Exclude []string // also matches the folders on the way
}

// Validate reports a malformed glob.
func (f Filter) Validate() error {
	for _, pattern := range slices.Concat(f.Include, f.Exclude) {
		if !glob.NewPath(pattern).Valid() {
			return fmt.Errorf("%q is not a valid glob", pattern)
		}
	}
	return nil
}

// Takes reports whether the file with the given [Clean] name is chosen.
func (f Filter) Takes(name string) bool { return f.includes(name) && !f.Excludes(name) }

func (f Filter) includes(name string) bool {
	if len(f.Include) == 0 {
		return strings.EqualFold(path.Ext(name), ".dat")
	}
	return anyMatchesEnd(f.Include, name)
}

// Excludes reports whether name, or a folder on the way to it, is excluded.
func (f Filter) Excludes(name string) bool {
	if len(f.Exclude) == 0 {
		return false
	}
	for name != "" {
		if anyMatchesEnd(f.Exclude, name) {
			return true
		}
		name = name[:max(strings.LastIndexByte(name, '/'), 0)]
	}
	return false
}

func anyMatchesEnd(patterns []string, name string) bool {
	return slices.ContainsFunc(patterns, func(pattern string) bool { return prepare(pattern).MatchesEnd(name) })
}

// prepared holds a glob.Path for each pattern, since a Filter is a plain value
// that flags fill in, and is asked about every file.
var prepared sync.Map

func prepare(pattern string) glob.Path {
	if p, known := prepared.Load(pattern); known {
		return p.(glob.Path)
	}
	p := glob.NewPath(Clean(pattern))
	prepared.Store(pattern, p)
	return p
}

var bundleExts = []string{".tar.gz", ".tgz", ".tar", ".tar.xz", ".txz", ".tar.bz2", ".tbz2", ".tbz", ".tar.zst", ".tzst", ".zip"}

// CutBundleExt returns a bundle's name without its extension, and whether it has one of a bundle.
func CutBundleExt(name string) (string, bool) {
	for _, ext := range bundleExts {
		if n := len(name) - len(ext); n > 0 && name[n-1] != '/' && strings.EqualFold(name[n:], ext) {
			return name[:n], true
		}
	}
	return name, false
}
