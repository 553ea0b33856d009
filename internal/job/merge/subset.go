package merge

import (
	"cmp"

	"github.com/collecth5/collect-h5/internal/flagname"
	"github.com/collecth5/collect-h5/internal/job"
	"github.com/collecth5/collect-h5/internal/job/report"
	"github.com/collecth5/collect-h5/internal/source"
	"github.com/collecth5/collect-h5/internal/store/schema"
	"github.com/collecth5/collect-h5/internal/view"
)

// A subset is the runs that meet some conditions. The nil subset takes all.
type subset struct {
	selection  *view.Selection
	companions *view.Selection // the other files of its runs, or nil
	anyTaken   bool
}

func newSubset(where []string) (*subset, error) {
	if len(where) == 0 {
		return nil, nil
	}
	selection, err := view.Select(nil, where)
	if err != nil {
		return nil, report.Usagef("%v %w", flagname.Where, err)
	}
	return &subset{selection: selection}, nil
}

// findCompanions looks through all inputs, since the files of a run may be in several.
func (s *subset) findCompanions(j *job.Job, inputs []source.Input) (err error) {
	if s == nil {
		return nil
	}
	var paths []string
	for _, in := range inputs {
		paths = append(paths, in.Path)
	}
	collection := view.Open(j.FS, paths)
	defer collection.Close() //nolint:errcheck // It is only read.
	s.companions, err = collection.Companions(j.Stop, s.selection)
	return err
}

func (s *subset) takes(e *schema.Entry) bool {
	if s == nil {
		return true
	}
	taken := s.selection.Takes(e)
	s.anyTaken = s.anyTaken || taken
	return taken || s.companions != nil && s.companions.Takes(e)
}

// check fails if nothing was taken, since an empty file is not what anybody wants to send.
func (s *subset) check() error {
	if s == nil || s.anyTaken {
		return nil
	}
	return cmp.Or(s.selection.Err(), view.ErrNoTable)
}
