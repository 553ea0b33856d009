package collect

import (
	"fmt"
	"slices"
	"strings"

	"github.com/collecth5/collect-h5/internal/job"
	"github.com/collecth5/collect-h5/internal/job/census"
	"github.com/collecth5/collect-h5/internal/job/collect/intake"
	"github.com/collecth5/collect-h5/internal/job/report"
	"github.com/collecth5/collect-h5/internal/source"
	"github.com/collecth5/collect-h5/internal/store"
	"github.com/collecth5/collect-h5/internal/store/schema"
)

// lengths takes back the tables that look unfinished, and warns of other odd ones.
type lengths struct {
	job    *job.Job
	rules  census.Rules
	parts  bool
	shapes *job.Shapes
	study  *study

	writer  *store.Writer
	ledger  *job.Ledger
	reading intake.Config
	first   *sample

	footers []footerWarning // those that wait for the norms

	norms *census.Norms
	// complete means that norms has counted all inputs, also those that are not read yet.
	complete bool
	// noted is the number of tables so far, and notedForNorms what that was when norms was made.
	noted, notedForNorms int
}

// A footerWarning is given unless most files of the table's kind have the same footer.
type footerWarning struct {
	report.Message
	table census.ID
}

func newLengths(j *job.Job, cfg *Config, study *study) *lengths {
	rules := census.Rules{Mark: cfg.Finished, AcceptShort: cfg.AcceptShort, AnyShape: cfg.ExpectShape.Rows > 0 && cfg.ExpectShape.Cols > 0}
	return &lengths{job: j, rules: rules, parts: cfg.PartSize > 0, shapes: job.NewShapes(cfg.Replace), study: study}
}

// needsEvidence reports whether tables may have to be refused before all have been read.
func (l *lengths) needsEvidence(o schema.Options) bool {
	byLength := o.Layout == schema.Tree && !l.rules.AcceptShort && !l.rules.AnyShape
	return l.parts && (byLength || l.rules.Mark != "")
}

func (l *lengths) countStored(e *schema.Entry, ticket store.Ticket) {
	t := job.CensusOf(e)
	t.Marked = l.rules.Mark != "" && strings.Contains(e.Footer, l.rules.Mark)
	l.shapes.CountStored(t, e, ticket)
}

// begin ends the counting of stored tables. first are the first of the new ones.
func (l *lengths) begin(w *store.Writer, ledger *job.Ledger, reading intake.Config, first *sample) {
	l.writer = w
	l.ledger = ledger
	l.reading = reading
	l.first = first
}

func (l *lengths) note(it *intake.Item) census.ID {
	l.noted++
	return l.shapes.Note(it.Census, it.Table.Params, it.Table.Guesses)
}

// takeStock brings the norms up to date, as far as that is worth its cost.
func (l *lengths) takeStock(unread []source.Input, last bool) {
	if l.complete {
		return
	}
	l.shapes.CountNew(l.ledger)
	// While all tables are alike there is nothing to judge. Once they differ, it takes all of them to tell.
	if !last && (l.study != nil || l.needsEvidence(l.reading.Options) && !l.areAllAlike()) {
		l.countAhead(unread)
		l.study.endCounting()
		l.complete = true
	}
	if last || l.complete || l.norms == nil || l.noted >= 2*l.notedForNorms {
		l.rules.Partial = l.isPartial(unread)
		l.norms = l.shapes.Norms(l.rules)
		l.notedForNorms = l.noted
	}
}

// isPartial reports whether a signal may have cut the counting off.
func (l *lengths) isPartial(unread []source.Input) bool {
	return l.job.Stop.Err() != nil && len(unread) > 0
}

func (l *lengths) areAllAlike() bool {
	t, uniform := l.shapes.Uniform()
	return uniform && l.first.areAllLike(t) && (t.Marked || l.rules.Mark == "")
}

// countAhead counts the tables of the inputs that have not been read yet.
func (l *lengths) countAhead(unread []source.Input) {
	j := l.job
	j.Watcher.Phase("measuring", len(unread))
	var ofInput []census.ID
	// Whatever is wrong with an input is reported when it is read in earnest.
	_ = intake.Survey(j.Stop, l.reading, unread, false, func(it *intake.Item) error {
		l.study.count(it)
		if it.HasTable {
			if id := l.note(it); !l.writer.Has(it.Table.Name) {
				ofInput = append(ofInput, id)
			}
		}
		if it.End == nil {
			return nil
		}
		l.study.notePassedOver(unread[it.Input], it.End.Err)
		if it.End.Err == nil {
			for _, id := range ofInput {
				l.shapes.Count(id)
			}
		}
		ofInput = ofInput[:0]
		j.Watcher.Advance(1, 0)
		return j.Stop.Err()
	})
}

// unfinished is a table that is taken back.
type unfinished struct {
	report.Message
	census.Finding
}

// judge judges the tables that the ledger covers. unread are the inputs that follow.
func (l *lengths) judge(unread []source.Input, last bool) error {
	l.takeStock(unread, last)
	for _, w := range l.footers {
		if !l.norms.HasUsualFooter(w.table) {
			l.job.Warn(w.Message)
		}
	}
	l.footers = nil

	var refused []unfinished
	for r, claims := range l.ledger.Records() {
		var tickets []store.Ticket
		for i, c := range claims {
			f := l.finding(c)
			switch f.Verdict {
			case census.Usual:
			case census.Odd:
				l.job.Warn(l.ledger.About(r, c, f.Oddness()))
			case census.Short, census.Unmarked:
				refused = append(refused, unfinished{l.ledger.About(r, c, ""), f})
				tickets = append(tickets, l.innerTickets(claims[:i])...)
				tickets = append(tickets, c.Ticket)
				r.Incomplete = true
			}
		}
		for _, ticket := range tickets {
			if err := l.writer.TakeBack(ticket); err != nil {
				return err
			}
		}
	}
	l.report(refused)
	return nil
}

// innerTickets returns those of the blocks that the claim after these stands for.
func (l *lengths) innerTickets(before []job.Claim) (tickets []store.Ticket) {
	for _, c := range slices.Backward(before) {
		if !c.IsTable || !l.shapes.Table(c.Shape).Inner {
			break
		}
		tickets = append(tickets, c.Ticket)
	}
	return tickets
}

// finding judges the table of a claim. By its length, one that is stored already has been judged before.
func (l *lengths) finding(c job.Claim) census.Finding {
	if !c.IsTable {
		if l.rules.Mark != "" && !l.norms.AnyMarked() {
			return census.Finding{Verdict: census.Unmarked}
		}
		return census.Finding{}
	}
	status := l.writer.Status(c.Ticket)
	f := l.norms.Judge(c.Shape)
	isStored := status.Held && !status.New
	if isStored && f.Verdict != census.Unmarked || !status.Held && f.Verdict == census.Odd {
		return census.Finding{}
	}
	return f
}

func (l *lengths) report(refused []unfinished) {
	shorter := map[schema.Shape]int{} // by the shape that they fall short of
	for _, u := range refused {
		shorter[u.Norm]++
	}
	for _, u := range refused {
		switch {
		case u.Verdict == census.Short:
			u.Reason = fmt.Sprintf("only %d rows, so its run may be unfinished: %s shorter than the other %d, which are %v; --accept-short takes such files",
				u.Shape.Rows, filesAre(shorter[u.Norm]), u.Count, u.Norm)
		case l.norms.AnyMarked():
			u.Reason = fmt.Sprintf("its footer lacks %q, so its run is unfinished (--finished)", l.rules.Mark)
		default:
			u.Reason = fmt.Sprintf("no table has %q in its footer, so no run is finished (--finished)", l.rules.Mark)
		}
		l.job.Refuse(u.Message)
	}
}

func filesAre(n int) string {
	if n == 1 {
		return "1 file is"
	}
	return fmt.Sprintf("%d files are", n)
}
