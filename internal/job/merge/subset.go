package merge

import (
	"cmp"

	"github.com/collecth5/collect-h5/internal/job/report"
	"github.com/collecth5/collect-h5/internal/store/schema"
	"github.com/collecth5/collect-h5/internal/view"
)

// A subset is the runs that --where takes. The nil subset takes all.
type subset struct {
	selection *view.Selection
	anyTaken  bool
}

func newSubset(where []string) (*subset, error) {
	if len(where) == 0 {
		return nil, nil
	}
	selection, err := view.Select(nil, where)
	if err != nil {
		return nil, report.Usagef("--where %w", err)
	}
	return &subset{selection: selection}, nil
}

func (s *subset) takes(e *schema.Entry) bool {
	if s == nil {
		return true
	}
	taken := s.selection.Takes(e)
	s.anyTaken = s.anyTaken || taken
	return taken
}

// check fails if nothing was taken, since an empty file is not what anybody wants to send.
func (s *subset) check() error {
	if s == nil || s.anyTaken {
		return nil
	}
	return cmp.Or(s.selection.Err(), view.ErrNoTable)
}
