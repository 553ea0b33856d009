package verdict

import (
	"path"
	"strings"
)

// Rivals knows which names the inputs that have not been read and named could
// take. It keeps a job that replaces from costing a table when it is run again.
type Rivals struct {
	flat, grouped bool
	// reach counts those inputs by their key. Each could take any name that has
	// the key at its start, or with groups anywhere. The key "" is in every name.
	reach map[string]int
}

// NewRivals returns no rivals yet, for a collection whose names may lack their folders or have groups.
func NewRivals(flat, grouped bool) *Rivals {
	return &Rivals{flat: flat, grouped: grouped, reach: map[string]int{}}
}

// CountFile adds n, which may be negative, to the files that have a clean name.
func (r *Rivals) CountFile(name string, n int) {
	if r.flat || r.grouped {
		name = path.Base(name)
	}
	r.reach[name] += n
}

// CountFolder is CountFile for a folder or a bundle, in which anything may be. The folder "" is the top.
func (r *Rivals) CountFolder(name string, n int) {
	if r.flat || name == "" {
		r.reach[""] += n
		return
	}
	r.CountFile(name, n)
}

// CouldTake reports whether the name of a table is within the reach of a rival.
func (r *Rivals) CouldTake(name string) bool {
	if r.reach[""] > 0 {
		return true
	}
	end := 0
	for part := range strings.SplitSeq(name, "/") {
		end += len(part)
		key := name[:end]
		if r.flat || r.grouped {
			key = part
		}
		if r.reach[key] > 0 {
			return true
		}
		end += len("/")
	}
	return false
}
