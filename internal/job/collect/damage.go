package collect

import (
	"errors"
	"fmt"
	"path"

	"github.com/collecth5/collect-h5/internal/job/collect/intake"
	"github.com/collecth5/collect-h5/internal/job/report"
	"github.com/collecth5/collect-h5/internal/params"
	"github.com/collecth5/collect-h5/internal/source"
	"github.com/collecth5/collect-h5/internal/store"
	"github.com/collecth5/collect-h5/internal/store/schema"
)

// This file tells a damaged result from an other file, by the rest of its kind.

// kindCount counts the files of a kind by whether they read as tables.
type kindCount struct{ tables, others int }

// enoughOthers is how many files show that a kind is no table, if not all could be counted.
const enoughOthers = 3

// objection says why a file of this kind that is no table must stay, or returns ""
// if it is an other file. partial means that a signal has cut the counting off.
func (k kindCount) objection(kind string, partial bool) string {
	switch {
	case k.tables > k.others:
		return fmt.Sprintf("it counts as damaged, since %d of %d files like %s are tables", k.tables, k.tables+k.others, kind)
	case partial && (k.tables > 0 || k.others < enoughOthers):
		return "the job was stopped before it could tell whether that is damage"
	}
	return ""
}

// A suspect is a file that did not read as a table.
type suspect struct {
	kind   string
	why    report.Message
	misfit bool
}

// countStored counts an entry of an earlier job, so that what is left over is judged as it was then.
func (s *study) countStored(e *schema.Entry) {
	if s == nil || e.Source == nil || e.Source.Link || e.Source.Folder || e.Source.Piece && path.Base(e.Name) != "0" {
		return
	}
	name := e.Path()
	if e.Bundle == "" {
		name = s.nameOf(e.Filename)
	}
	s.countFile(name, e.Kind == schema.Numbers)
}

// count counts the file that an item begins, unless the collection has it.
func (s *study) count(it *intake.Item) {
	isTable := it.HasTable && it.Table.Kind == schema.Numbers && it.Piece == 0
	if s != nil && !s.counted && (isTable || it.NoTable != nil) && !s.writer.Has(it.Table.Name) {
		s.countFile(it.Path, isTable)
	}
}

func (s *study) countFile(name string, isTable bool) {
	kind := params.Kind(name)
	count := s.kinds[kind]
	if isTable {
		count.tables++
		s.hasTable = true
		s.noteTableIn(folderOf(name))
	} else {
		count.others++
	}
	s.kinds[kind] = count
}

func (s *study) noteTableIn(folder string) {
	if folder == s.latestFolder {
		return
	}
	s.latestFolder = folder
	for ; folder != ""; folder = folderOf(folder) {
		s.fruitful[params.Kind(folder)] = true
		if r := s.runs.byFolder[folder]; r != nil {
			r.hasTable = true
		}
	}
}

func (s *study) endCounting() {
	if s != nil {
		s.counted = true
	}
}

// suspect notes why the bytes of a ticket are no table.
func (s *study) suspect(ticket store.Ticket, it *intake.Item, why report.Message) {
	s.suspects[ticket] = suspect{params.Kind(it.Path), why, it.Misfit}
}

// refuseDamaged takes back the suspects that should have been tables.
func (s *study) refuseDamaged(partial bool) error {
	var damaged []store.Ticket
	for r, claims := range s.ledger.Records() {
		for _, c := range claims {
			file, isSuspect := s.suspects[c.Ticket]
			if !isSuspect || !s.writer.Status(c.Ticket).New {
				continue
			}
			if s.refuses(file, partial) {
				r.Incomplete = true
				damaged = append(damaged, c.Ticket)
			}
		}
	}
	clear(s.suspects)
	return s.ledger.TakeBack(damaged)
}

// refuses reports whether a suspect must stay, and tells the user what there is to know.
func (s *study) refuses(file suspect, partial bool) bool {
	s.countPassedOver(file.kind)
	objection := s.kinds[file.kind].objection(file.kind, partial)
	switch {
	case file.misfit && (objection != "" || !s.hasTable): // If nothing fits, a flag is wrong.
		s.job.Refuse(file.why)
	case objection != "":
		file.why.Reason += "; " + objection
		s.job.Refuse(file.why)
	case file.misfit:
		file.why.Reason = "kept as bytes: " + file.why.Reason
		s.job.Warn(file.why)
		return false
	default:
		return false
	}
	return true
}

// notePassedOver remembers an input whose reading has ended as given, if its run may be at work on it.
func (s *study) notePassedOver(in source.Input, failure error) {
	isBusy := errors.Is(failure, intake.ErrYoung) || errors.Is(failure, source.ErrOpen)
	if s != nil && !s.counted && isBusy && in.Form == source.Plain {
		kind := params.Kind(in.Name)
		s.passedOver[kind] = append(s.passedOver[kind], in)
	}
}

// countPassedOver counts the tables among the busy files of a kind, if they could change
// the verdict. Early in a sweep, the only runs that are at rest may be those that crashed.
func (s *study) countPassedOver(kind string) {
	busy := s.passedOver[kind]
	count := s.kinds[kind]
	if count.tables > count.others || count.tables+len(busy) <= count.others {
		return
	}
	delete(s.passedOver, kind)
	// A file that cannot be read has no say.
	_ = intake.Survey(s.job.Stop, lenient(s.reading), busy, false, func(it *intake.Item) error {
		if it.HasTable && it.Piece == 0 {
			s.countFile(it.Path, true)
		}
		return s.job.Stop.Err()
	})
}
