package merge

import (
	"maps"
	"path"
	"slices"
	"strconv"

	"github.com/collecth5/collect-h5/internal/job/report"
	"github.com/collecth5/collect-h5/internal/store"
)

// splitFiles are the files of one part that --split-rows cut, by name.
type splitFiles map[string]*splitFile

type splitFile struct {
	pieces  int // one more than the highest number
	claims  []claim
	refused bool
}

func (s splitFiles) note(e *store.Entry, c claim, accepted bool) {
	if e.Source == nil || !e.Source.Piece {
		return
	}
	name := path.Dir(e.Name)
	if s[name] == nil {
		s[name] = &splitFile{}
	}
	f := s[name]
	number, _ := strconv.Atoi(path.Base(e.Name))
	if f.pieces = max(f.pieces, number+1); accepted {
		f.claims = append(f.claims, c)
	} else {
		f.refused = true
	}
}

// takeBackMixed withdraws the pieces that would end up beside those of another file of the same name.
func (r *run) takeBackMixed(p *part, files splitFiles) error {
	withdrawn := map[claim]bool{}
	for _, name := range slices.Sorted(maps.Keys(files)) {
		f := files[name]
		if !f.refused {
			if !r.w.Has(name + "/" + strconv.Itoa(f.pieces)) {
				continue
			}
			r.leave(p, report.Message{Path: p.path, Member: name, Reason: "the output holds more tables from a file of this name; give this part another output"})
		}
		for _, c := range f.claims {
			if withdrawn[c] = true; c.outcome == report.Repeated { // the ticket is another table's
				continue
			}
			if err := r.w.TakeBack(c.ticket); err != nil {
				return err
			}
		}
	}
	p.claims = slices.DeleteFunc(p.claims, func(c claim) bool { return withdrawn[c] })
	return nil
}
