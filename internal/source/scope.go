package source

import (
	"path"
	"slices"
	"strings"
	"sync"

	"github.com/zeebo/xxh3"

	"github.com/collecth5/collect-h5/internal/glob"
)

// Scope knows which files a query would take, also of those that do not exist.
// It is safe for concurrent use.
type Scope struct {
	query *Query
	home  workingDir

	// paths holds a hash for the location of each argument and each entry of the
	// list, which may be millions. It is sorted at the first question.
	paths  []uint64
	sorted sync.Once
	// globs holds the patterns by the location of the folder that they start in.
	globs map[string][]glob.Path
}

func newScope(q *Query, home workingDir) *Scope {
	return &Scope{query: q, home: home, globs: map[string][]glob.Path{}}
}

func (s *Scope) addPath(typed string) {
	s.paths = append(s.paths, xxh3.HashString(s.home.locate(typed)))
}

func (s *Scope) addGlob(pattern string) {
	dir, below := glob.Split(pattern)
	dir = s.home.locate(dir)
	clean := path.Clean(below)
	if strings.HasSuffix(below, "/") {
		clean += "/" // it finds only folders
	}
	s.globs[dir] = append(s.globs[dir], glob.NewPath(clean))
}

// Covers reports whether the query would take a file at the given path if there
// were one. It goes by names alone and makes no call to the file system, so
// ./a and $PWD/a are one path, but a path through a symbolic link is another.
func (s *Scope) Covers(typed string) bool {
	s.sorted.Do(func() { slices.Sort(s.paths) })
	location := s.home.locate(typed)
	name := s.home.name(typed)
	if s.names(location) && s.query.takesNamed(name) {
		return true
	}
	return s.query.isRecursive() && s.query.takesInFolder(name) && s.walksTo(location)
}

// CoversName is Covers for a file of which only the name is known. Outside the
// working directory, that has lost the slash or the ".." at its start.
func (s *Scope) CoversName(name string) bool {
	if s.Covers("/" + name) {
		return true
	}
	for range 1 + strings.Count(s.home.locate("."), "/") {
		if s.Covers(name) {
			return true
		}
		name = "../" + name
	}
	return false
}

// IsSame reports whether two paths are spellings of one, by the rules of Covers.
func (s *Scope) IsSame(a, b string) bool { return s.home.locate(a) == s.home.locate(b) }

// names reports whether an argument, a glob or the list stands for this very location.
func (s *Scope) names(location string) bool {
	_, typed := slices.BinarySearch(s.paths, xxh3.HashString(location))
	return typed || s.globFinds(location)
}

func (s *Scope) globFinds(location string) bool {
	if len(s.globs) == 0 {
		return false
	}
	for dir := location; dir != root; {
		dir, _ = cutLast(dir)
		below := location[len(dir)+len("/"):]
		if slices.ContainsFunc(s.globs[dir], func(p glob.Path) bool { return p.WouldFind(below) }) {
			return true
		}
	}
	return false
}

// walksTo reports whether a folder above location is named, with nothing hidden in between.
func (s *Scope) walksTo(location string) bool {
	for location != root {
		dir, base := cutLast(location)
		if isHidden(base) && !s.query.takesEverything() {
			return false
		}
		if s.names(dir) || s.globFinds(dir+"/") {
			return true
		}
		location = dir
	}
	return false
}

// cutLast splits a location other than the root at its last slash.
func cutLast(location string) (dir, base string) {
	slash := strings.LastIndexByte(location, '/')
	return location[:slash], location[slash+1:]
}
