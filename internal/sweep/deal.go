package sweep

import (
	"strings"
)

// Lot returns a name that all files of a run have in common, given the input
// folder in which they were found. It depends on nothing else, so that shards
// agree on it whatever the others have deleted.
//
// A folder that is one of several inputs, or whose name gives values, may be a
// run, and is one lot. In any other, each folder is one, and each run of files.
func Lot(name string, isFolder bool, input string, isOneOfSeveral bool) string {
	if input != "" && (isOneOfSeveral || name == input || hasValues(input)) {
		return input
	}
	start := 0
	if input != "" {
		start = len(input) + len("/")
	}
	if slash := strings.IndexByte(name[start:], '/'); slash >= 0 {
		return name[:start+slash]
	}
	if isFolder {
		return name
	}
	return Neighbours(name)
}

// Neighbours returns a name that the files of one folder have in common if they may be one run.
func Neighbours(name string) string {
	key := runKey(name)
	if strings.HasPrefix(key, "/") {
		return folderOf(name)
	}
	return folderOf(name) + "//" + key
}
