package merge

import (
	"maps"
	"path"
	"slices"
	"strconv"

	"github.com/collecth5/collect-h5/internal/job"
	"github.com/collecth5/collect-h5/internal/store"
)

// splitFiles are the files of one part that were cut into several tables, by name.
type splitFiles map[string]*splitFile

type splitFile struct {
	pieces  int // one more than the highest number
	claims  []job.Claim
	refused bool
}

// note adds an entry to its file, if it is a piece of one.
func (s splitFiles) note(e *store.Entry, c job.Claim, accepted bool) {
	if e.Source == nil || !e.Source.Piece {
		return
	}
	name := path.Dir(e.Name)
	if s[name] == nil {
		s[name] = &splitFile{}
	}
	f := s[name]
	number, _ := strconv.Atoi(path.Base(e.Name)) // A piece that somebody has renamed counts as the first.
	f.pieces = max(f.pieces, number+1)
	if accepted {
		f.claims = append(f.claims, c)
	} else {
		f.refused = true
	}
}

// mixed returns the pieces that would end up beside those of another file of
// the same name. It calls refuse for each such file that has not been refused yet.
func (s splitFiles) mixed(w *store.Writer, refuse func(name, reason string)) map[job.Claim]bool {
	mixed := map[job.Claim]bool{}
	for _, name := range slices.Sorted(maps.Keys(s)) {
		f := s[name]
		if !f.refused && w.Has(name+"/"+strconv.Itoa(f.pieces)) {
			refuse(name, "the output holds more tables from a file of this name; give this part another output")
			f.refused = true
		}
		for _, c := range f.claims {
			mixed[c] = f.refused
		}
	}
	return mixed
}
