package sweep

import (
	"strings"

	"github.com/collecth5/collect-h5/internal/params"
)

// Lot returns a name that all files of a run have in common, given the folder of runs
// in which they lie. It depends on nothing else, so that shards agree on it whatever
// the others have deleted. Each folder in there is one lot, and so is each run of files.
func Lot(name string, isFolder bool, top string) string {
	inside := strings.TrimPrefix(name, top+"/")
	if slash := strings.IndexByte(inside, '/'); slash >= 0 && name != top {
		return name[:len(name)-len(inside)+slash]
	}
	if isFolder {
		return name
	}
	return Neighbours(name)
}

// Neighbours returns a name that the files of one folder have in common if
// their values make them one run. For a name without values it is that name.
func Neighbours(name string) string {
	if values := params.Values(name); values != "" {
		return FolderOf(name) + "//" + values
	}
	return name
}
