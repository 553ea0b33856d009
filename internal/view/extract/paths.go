package extract

import (
	"cmp"
	"fmt"
	"path"
	"strings"

	"github.com/zeebo/xxh3"

	"github.com/collecth5/collect-h5/internal/view/origin"
)

// A placement is a file and the path that it is to get.
type placement struct {
	file *origin.File
	path string
	// wanted is the path that it had to leave to another file of the collection, or "".
	wanted string
}

// pathBook gives each file a path of its own. Two entries may want the same, as
// x.dat and x.dat.gz do, and both their sources are gone. It maps each path that
// is taken to what it holds, both by hash, since there may be millions.
type pathBook map[uint64]uint64

// aFolder is what a folder holds.
const aFolder = 0

// assign finds a place for f. Given the files in stored order, it always finds the same.
func (b pathBook) assign(f *origin.File, wanted string) placement {
	if wanted == "" {
		return placement{file: f}
	}
	folders, base := path.Split(wanted)
	found := ""
	for folder := range strings.FieldsFuncSeq(folders, func(r rune) bool { return r == '/' }) {
		found = b.take(found+folder, aFolder) + "/"
	}
	// Equal files share a path. What another program stored has no checksum.
	found = b.take(found+base, cmp.Or(f.Source().Sum, xxh3.HashString(f.Name)))
	if found == wanted {
		return placement{file: f, path: found}
	}
	return placement{file: f, path: found, wanted: wanted}
}

// take returns name, or if something else has that, name with a number as cp --backup gives it.
func (b pathBook) take(name string, content uint64) string {
	candidate := name
	for number := 1; ; number++ {
		key := xxh3.HashString(candidate)
		if has, isTaken := b[key]; !isTaken || has == content {
			b[key] = content
			return candidate
		}
		candidate = fmt.Sprintf("%s.~%d~", name, number)
	}
}
