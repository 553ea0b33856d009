package glob

import (
	"io/fs"
	"strings"
)

// Path is a pattern for a path, with one [Name] for each of its parts.
type Path []Name

// NewPath prepares a pattern whose parts are separated by slashes.
func NewPath(pattern string) Path {
	var p Path
	for part := range strings.SplitSeq(pattern, "/") {
		p = append(p, NewName(part))
	}
	return p
}

// Split divides a pattern into the folder before its first wildcard, which is
// empty or ends in a slash, and the pattern for what lies below that folder.
func Split(pattern string) (dir, below string) {
	fixed := pattern
	if i := strings.IndexAny(pattern, wildcards); i >= 0 {
		fixed = pattern[:i]
	}
	end := strings.LastIndexByte(fixed, '/') + 1
	return pattern[:end], pattern[end:]
}

// Valid reports whether the pattern is well formed.
func (p Path) Valid() bool {
	for _, part := range p {
		if !part.Valid() {
			return false
		}
	}
	return true
}

// MatchesEnd reports whether the pattern matches as many parts at the end of
// path as it has itself. So ** means no more than * here.
func (p Path) MatchesEnd(path string) bool {
	for i := len(p) - 1; i >= 0; i-- {
		slash := strings.LastIndexByte(path, '/')
		if !p[i].Matches(path[slash+1:]) {
			return false
		}
		if slash < 0 {
			return i == 0
		}
		path = path[:slash]
	}
	return true
}

// A Lister calls visit for each entry of dir, which is empty or ends in a slash.
type Lister func(dir string, visit func(name string, kind fs.FileMode))

// Expand calls found for each path below dir that matches, as a shell would: a
// wildcard does not find hidden names, and **/ stands for any number of
// folders, though not for links to them. dir is empty or ends in a slash.
func (p Path) Expand(dir string, list Lister, found func(path string)) {
	first, rest := p[0], p[1:]
	switch {
	case len(rest) == 0 && first.typed == "":
		found(dir) // the pattern ended in a slash
	case len(rest) == 0:
		list(dir, func(name string, _ fs.FileMode) {
			if first.finds(name) {
				found(dir + name)
			}
		})
	case first.spansFolders():
		rest.Expand(dir, list, found)
		list(dir, func(name string, kind fs.FileMode) {
			if kind.IsDir() && !isHidden(name) {
				p.Expand(dir+name+"/", list, found)
			}
		})
	case HasWildcard(first.typed):
		list(dir, func(name string, kind fs.FileMode) {
			if !kind.IsRegular() && first.finds(name) {
				rest.Expand(dir+name+"/", list, found)
			}
		})
	default:
		rest.Expand(dir+first.typed+"/", list, found)
	}
}

// WouldFind reports whether [Path.Expand] would find path if it existed. Both
// must start from the same folder, and be clean but for a slash after a folder.
func (p Path) WouldFind(path string) bool {
	first, rest := p[0], p[1:]
	name, below, isFolder := strings.Cut(path, "/")
	switch {
	case len(rest) == 0 && name == "":
		return first.typed == "" // both end in a slash
	case len(rest) == 0:
		return !isFolder && first.finds(name)
	case first.spansFolders():
		return rest.WouldFind(path) || isFolder && !isHidden(name) && p.WouldFind(below)
	case HasWildcard(first.typed):
		return isFolder && first.finds(name) && rest.WouldFind(below)
	default:
		return isFolder && first.typed == name && rest.WouldFind(below)
	}
}

func (n Name) spansFolders() bool { return n.typed == "**" }
