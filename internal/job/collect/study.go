package collect

import (
	"errors"
	"slices"

	"github.com/collecth5/collect-h5/internal/job"
	"github.com/collecth5/collect-h5/internal/job/collect/intake"
	"github.com/collecth5/collect-h5/internal/job/report"
	"github.com/collecth5/collect-h5/internal/params"
	"github.com/collecth5/collect-h5/internal/source"
	"github.com/collecth5/collect-h5/internal/store"
)

// study holds the rules of --all: it tells damaged results from other files, and
// keeps a run's folder whole if anything is wrong in it. A nil *study is for any other job.
type study struct {
	job         *job.Job
	writer      *store.Writer
	ledger      *job.Ledger
	reading     intake.Config
	nameOf      func(path string) string
	acceptShort bool

	runs    *runs
	latest  *run // that of the last input
	borrows borrowings

	kinds    map[string]kindCount
	hasTable bool
	// fruitful has the kinds of those folders that have a table in them, and
	// latestFolder spares most tables the work of finding out.
	fruitful     map[string]bool
	latestFolder string
	// counted means that the inputs which are not read yet have been counted too.
	counted  bool
	suspects map[store.Ticket]suspect
	// passedOver has the files that are too young or open, and so are not counted yet, by their kind.
	passedOver map[string][]source.Input
}

func newStudy(j *job.Job, cfg *Config, found source.Found) *study {
	if !cfg.Inputs.All {
		return nil
	}
	s := &study{
		job: j, nameOf: source.Namer(), acceptShort: cfg.AcceptShort, runs: newRuns(found.Inputs),
		kinds: map[string]kindCount{}, fruitful: map[string]bool{}, suspects: map[store.Ticket]suspect{},
		passedOver: map[string][]source.Input{},
	}
	s.borrows = findBorrowings(j, found.Inputs, s.runs)
	for _, p := range found.Problems {
		if r := s.runs.of(s.nameOf(p.Path)); r != nil && !p.Special { // It may be a folder that could not be read.
			r.Hold()
		}
	}
	return s
}

func (s *study) begin(w *store.Writer, ledger *job.Ledger, reading intake.Config) {
	if s != nil {
		s.writer = w
		s.ledger = ledger
		s.reading = reading
	}
}

// finish notes that an input has been read, or why not, and returns its run.
func (s *study) finish(in source.Input, failure error) *source.Run {
	if s == nil || errors.Is(failure, job.ErrStopped) {
		return nil
	}
	s.notePassedOver(in, failure)
	r := s.runs.of(in.Name)
	s.latest = r
	if r == nil {
		return nil
	}
	r.addUnread(-1)
	if failure != nil && !errors.Is(failure, intake.ErrOurs) {
		r.Hold()
	}
	return &r.Run
}

// isAmidRun reports whether the next input is part of the same run as the last. A part
// does not end there, so that it is still possible to take back all of that run.
func (s *study) isAmidRun(next source.Input) bool {
	return s != nil && s.latest != nil && s.latest == s.runs.of(next.Name)
}

// judge takes back the damaged files that the ledger covers, and then all of the runs that must stay.
func (s *study) judge(partial, last bool) error {
	if s == nil {
		return nil
	}
	if err := s.refuseDamaged(partial); err != nil {
		return err
	}
	s.holdRuns()
	if err := s.ledger.TakeBackTroubled(); err != nil || !last {
		return err
	}
	return s.dropBareFolders()
}

// holdRuns holds each run in which something was refused. It also holds those that
// have files but no table, while others of their kind have one: such a run may be
// waiting in the queue, and need its input deck.
func (s *study) holdRuns() {
	for record := range s.ledger.Records() {
		if record.Incomplete {
			record.Run.Hold()
		}
	}
	for record := range s.ledger.Records() {
		if record.Run == nil || record.Run.IsTroubled() || s.acceptShort {
			continue
		}
		r := s.runs.of(s.nameOf(record.Path))
		if !r.hasTable && r.hasFiles && r.allUnread == 0 && s.fruitful[params.Kind(r.name)] {
			r.Hold()
			s.job.Refuse(report.Message{Path: r.Path, Reason: barren})
		}
	}
}

const barren = "it has no table, unlike other folders like it, so its run may be unfinished; --accept-short takes such folders"

// dropBareFolders takes back the folders if all else had to stay, so that no collection is made for them alone.
func (s *study) dropBareFolders() error {
	if len(s.job.Refused) == 0 && s.job.Young == 0 || s.job.Stored() {
		return nil
	}
	var folders []store.Ticket
	for r, claims := range s.ledger.Records() {
		if !r.Stamp.IsFolder() && slices.ContainsFunc(claims, func(c job.Claim) bool { return s.writer.Status(c.Ticket).Held }) {
			return nil
		}
		for _, c := range claims {
			if s.writer.Status(c.Ticket).New {
				folders = append(folders, c.Ticket)
			}
		}
	}
	return s.ledger.TakeBack(folders)
}

// hold keeps a source for the sake of a run: for good, or until that has been judged.
func (s *study) hold(record *job.Record, last bool) job.Hold {
	if s == nil {
		return job.NoHold
	}
	name := s.nameOf(record.Path)
	if r := s.runs.of(name); r != nil && r.isUndecided() || record.Stamp.IsFolder() && !last {
		return job.Later
	}
	return s.borrows.hold(name)
}

// reportHeldRuns names the runs that have stayed because of something in them.
func (s *study) reportHeldRuns() {
	if s == nil {
		return
	}
	for _, r := range s.runs.list {
		if r.IsTroubled() && !r.Parent.IsTroubled() {
			s.job.HeldRuns = append(s.job.HeldRuns, r.Path)
		}
	}
}
