package merge

import (
	"maps"
	"path"
	"slices"
	"strconv"

	"github.com/collecth5/collect-h5/internal/job"
	"github.com/collecth5/collect-h5/internal/store/schema"
	"github.com/collecth5/collect-h5/internal/view"
)

// splitFiles are the files of one part that were cut into several tables, by name.
type splitFiles map[string]*splitFile

type splitFile struct {
	// The part has the pieces from first to last. Any others are in other parts.
	first, last int
	sum         uint64 // of the file
	claims      []job.Claim
	names       []string // of the claims
	refused     bool
}

// note adds an entry to its file, if it is a piece of one.
func (s splitFiles) note(e *schema.Entry, c job.Claim, accepted bool) {
	if !view.IsPiece(e) {
		return
	}
	name := path.Dir(e.Name)
	number, _ := strconv.Atoi(path.Base(e.Name)) // A piece that somebody has renamed counts as the first.
	if s[name] == nil {
		s[name] = &splitFile{first: number, sum: e.Source.Sum}
	}
	f := s[name]
	f.first = min(f.first, number)
	f.last = max(f.last, number)
	if accepted {
		f.claims = append(f.claims, c)
		f.names = append(f.names, e.Name)
	} else {
		f.refused = true
	}
}

// mixed returns the pieces that would end up beside those of another file of
// the same name. It calls refuse for each such file that has not been refused yet,
// and adds the other pieces to held.
func (s splitFiles) mixed(held pieceSums, refuse func(name, reason string)) map[job.Claim]bool {
	mixed := map[job.Claim]bool{}
	for _, name := range slices.Sorted(maps.Keys(s)) {
		f := s[name]
		if !f.refused && (held.hasOther(name, f.first-1, f.sum) || held.hasOther(name, f.last+1, f.sum)) {
			refuse(name, "the output holds more tables from a file of this name; give this part another output")
			f.refused = true
		}
		for i, c := range f.claims {
			mixed[c] = f.refused
			if !f.refused {
				held[f.names[i]] = f.sum
			}
		}
	}
	return mixed
}

// pieceSums has, for each piece that the output holds, the checksum of its file.
type pieceSums map[string]uint64

func (p pieceSums) note(e *schema.Entry) {
	if view.IsPiece(e) {
		p[e.Name] = e.Source.Sum
	}
}

// hasOther reports whether the piece of that number is from a file with another checksum.
func (p pieceSums) hasOther(name string, number int, sum uint64) bool {
	held, has := p[name+"/"+strconv.Itoa(number)]
	return has && held != sum
}
