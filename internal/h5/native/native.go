// Package native writes and reads HDF5 files without libhdf5.
//
// A [Builder] writes a new tree, using only structures that libhdf5 would
// write. [Open] reads those, and what libhdf5 makes of them, and passes
// everything else to another reader. [Search] finds what is left of a damaged
// file. Package format has the structures themselves; this one puts them
// together. The files called write_* and read_* share nothing but that package,
// so the reader takes no word of the writer's. docs/native.md has the whole picture.
package native

import (
	"slices"

	"github.com/collecth5/collect-h5/internal/value/attr"
)

// repeatedName returns a name that more than one of the attributes has, if there is one.
func repeatedName(attrs []attr.Attr) (name string, found bool) {
	const few = 16
	if len(attrs) <= few {
		for i, a := range attrs {
			if slices.ContainsFunc(attrs[:i], func(b attr.Attr) bool { return a.Name == b.Name }) {
				return a.Name, true
			}
		}
		return "", false
	}
	seen := make(map[string]bool, len(attrs))
	for _, a := range attrs {
		if seen[a.Name] {
			return a.Name, true
		}
		seen[a.Name] = true
	}
	return "", false
}

// extent is a run of bytes in a file.
type extent struct {
	address uint64
	size    uint32
}

// opaquePrefix is what H5Tencode puts before a datatype message: the type of
// the message, and the version of this encoding.
const opaquePrefix = "\x03\x00"
