package params

import (
	"strings"
	"unicode"

	"github.com/collecth5/collect-h5/internal/compression"
	"github.com/collecth5/collect-h5/internal/source"
)

// This file cuts a path into the names that the grammar reads.

// splitPath returns a path's folders, with the slash after them, and its base name.
func splitPath(path string) (dir, base string) {
	start := strings.LastIndexByte(path, '/') + 1
	return path[:start], path[start:]
}

// stem returns a file's name without its extensions.
func stem(name string) string {
	name = trimCompression(name)
	for isOutermost := true; ; isOutermost = false {
		dot := strings.LastIndexByte(name, '.')
		if dot <= 0 || !isExtension(name, dot, isOutermost) {
			return name
		}
		name = name[:dot]
		if endsInAssignedText(name) {
			return name // A further point may belong to the text, as in model=a.b.
		}
	}
}

func trimCompression(name string) string {
	plain, _ := compression.CutExt(name)
	return plain
}

// isExtension reports whether the point at name[dot] starts an extension. That of
// T0.5 and B0.1T belongs to a number, and that of sim.L8.dat comes before a value.
func isExtension(name string, dot int, isOutermost bool) bool {
	ext := name[dot+1:]
	switch {
	case ext == "" || strings.ContainsFunc(ext, func(c rune) bool { return !isLetterOrDigit(c) }):
		return false
	case isDigit(ext[0]):
		return !isDigit(name[dot-1]) && !isNumber(name[dot:])
	}
	return isOutermost || !startsUpper(ext) || !hasDigit(ext)
}

func endsInAssignedText(name string) bool {
	if !hasAssignmentMark(name) {
		return false
	}
	mark := strings.LastIndexAny(name, assignmentMarks)
	if strings.Contains(name[mark:], "_") {
		return false
	}
	end := numberEnd(name, mark+1)
	return end == mark+1 || end < len(name) && name[end] != '.'
}

// appendFolders appends the names of the folders in dir, the outermost first. A
// bundle counts as a folder. A value with slashes, as in data=sets/a,lr=0.1, makes
// several folders, which are one name again.
func appendFolders(names []pathName, dir string) []pathName {
	level := 0
	for dir != "" {
		end := strings.IndexByte(dir, '/')
		for more := restOfValue(dir, end); more > 0; more = restOfValue(dir, end) {
			end += more
		}
		name, _ := source.CutBundleExt(dir[:end])
		names = append(names, pathName{name, true, level})
		if isNumber(name) {
			level++
		}
		dir = dir[end+1:]
	}
	return names
}

// restOfValue returns how much of dir after the slash at end belongs to the name
// before it: up to a folder that starts with the end of a value, a comma and a key,
// or with the end of a key, as in lr=1,model/opt=adam.
func restOfValue(dir string, end int) int {
	mark := strings.LastIndexByte(dir[:end], '=')
	next := strings.IndexByte(dir[end:], '=')
	if mark < 0 || next < 0 || isNumber(dir[mark+1:end]) {
		return 0
	}
	_, beforeMark := splitPath(dir[:end+next])
	_, lastWord, hasComma := strings.Cut(dir[mark:end], ",")
	isKeyCut := hasComma && isIdentifier(strings.TrimLeft(lastWord, "+")) && len(beforeMark) == next-1
	if !strings.Contains(beforeMark, ",") && !isKeyCut {
		return 0
	}
	return next + strings.IndexByte(dir[end+next:], '/')
}

func isLetterOrDigit(c rune) bool { return unicode.IsLetter(c) || unicode.IsDigit(c) }
func isNoLetter(c rune) bool      { return !unicode.IsLetter(c) }
func isWord(s string) bool        { return s != "" && !strings.ContainsFunc(s, isNoLetter) }
func startsUpper(s string) bool   { return s != "" && 'A' <= s[0] && s[0] <= 'Z' }

func hasDigit(s string) bool {
	for i := range len(s) {
		if isDigit(s[i]) {
			return true
		}
	}
	return false
}

// cutLetters splits s after the letters that it starts with.
func cutLetters(s string) (letters, rest string) {
	if i := strings.IndexFunc(s, isNoLetter); i >= 0 {
		return s[:i], s[i:]
	}
	return s, ""
}
