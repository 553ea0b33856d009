package job

import (
	"runtime/debug"
	"slices"
	"strings"

	"github.com/collecth5/collect-h5/internal/commit"
	"github.com/collecth5/collect-h5/internal/flagname"
	"github.com/collecth5/collect-h5/internal/job/report"
	"github.com/collecth5/collect-h5/internal/job/verdict"
	"github.com/collecth5/collect-h5/internal/store"
	"github.com/collecth5/collect-h5/internal/store/schema"
	"github.com/collecth5/collect-h5/internal/sys/fsys"
)

// This file gives the verdict its facts, and carries it out. The steps are Facts,
// Withhold, Publish and Delete, and verdicts are in the order of the records.

// Facts returns what the job and the ledger know. A job with runs adds the rest.
func (l *Ledger) Facts() verdict.Facts {
	j := l.job
	f := verdict.Facts{Keep: j.Keep || j.DryRun, HasOutput: l.writer.Exists() || len(j.Files) > 0, Sources: make([]verdict.Source, 0, len(l.records))}
	for r, claims := range l.Records() {
		f.Sources = append(f.Sources, l.factsOf(r, claims))
	}
	return f
}

func (l *Ledger) factsOf(r *Record, claims []Claim) verdict.Source {
	s := verdict.Source{State: r.State, IsFolder: r.Stamp.IsFolder(), IsEmpty: true, IsTemporary: r.Temporary && !l.job.DryRun}
	// A bundle or a collection shows by its end that it is whole.
	if r.State == verdict.Stored && !r.Stamp.IsContainer && !r.Temporary {
		s.Signs = l.job.Signs.Count(r.Path, &r.Stamp)
	}
	for _, c := range claims {
		status := l.writer.Status(c.Ticket)
		if !status.Held {
			s.State = verdict.Faulty
			continue
		}
		s.IsEmpty = false
		if l.rivals != nil {
			s.IsContested = s.IsContested || status.Contested
			s.MayBeContested = s.MayBeContested || l.rivals.CouldTake(strings.TrimPrefix(status.Name, schema.FilesGroup+"/"))
		}
	}
	return s
}

// Withhold takes back what the verdicts keep out of the output, and reports the
// sources that may still be written to.
func (l *Ledger) Withhold(verdicts []verdict.Verdict) error {
	var unwanted []store.Ticket
	repeated := map[store.Ticket]bool{} // by a source that is to be stored
	for i := range l.records {
		r, claims := l.At(i)
		l.job.PassOver(r.Path, &r.Stamp, verdicts[i])
		for _, c := range claims {
			switch takesBack, repeats := verdicts[i].TakesBack(), c.Outcome == store.Repeated; {
			case takesBack && !repeats:
				unwanted = append(unwanted, c.Ticket)
			case repeats && !takesBack:
				repeated[c.Ticket] = true
			}
		}
	}
	return l.TakeBack(slices.DeleteFunc(unwanted, func(t store.Ticket) bool { return repeated[t] }))
}

// Publish verifies and publishes the drafts, and reports what they hold.
func (l *Ledger) Publish(drafts *store.Drafts) (commit.Receipt, error) {
	j := l.job
	drafts.Audience = l.audience()
	// Writing the index of so many names leaves much garbage, and libhdf5 cannot reuse that to verify them.
	const manySources = 100_000
	if len(l.records) >= manySources {
		debug.FreeOSMemory()
	}
	receipt, written, err := drafts.Publish(j.Publishing())
	for _, f := range written {
		j.Files = append(j.Files, report.File(f))
	}
	if err != nil {
		return commit.Receipt{}, err
	}
	for r, claims := range l.Records() {
		if !r.isCounted {
			l.count(r, claims)
		}
		r.isCounted = true
	}
	return receipt, nil
}

// audience returns who may read all that the drafts gain.
func (l *Ledger) audience() fsys.Audience {
	all := l.job.Audience
	isAdded := func(c Claim) bool { return c.Outcome != store.Present && l.writer.Status(c.Ticket).Held }
	for r, claims := range l.Records() {
		// A collection brings its history and attributes even without a new table.
		if !r.isCounted && (r.IsCollection || slices.ContainsFunc(claims, isAdded)) {
			all = all.And(r.Stamp.Audience)
		}
	}
	return all
}

// count adds a source's tables to the report.
func (l *Ledger) count(r *Record, claims []Claim) {
	j := l.job
	before := j.Collected
	for _, c := range claims {
		status := l.writer.Status(c.Ticket)
		if status.Held {
			j.Count(r.Path, status.Name, c.Outcome)
		}
		if status.Orphaned {
			j.Refuse(l.About(r, c, "not stored after all: it gave way to a copy that was then refused; run again without that copy"))
		}
	}
	if j.Collected > before {
		j.Bytes += r.Stamp.Size
	}
}

// Delete deletes the sources that go, reports the others, and empties the ledger.
func (l *Ledger) Delete(receipt commit.Receipt, verdicts []verdict.Verdict) error {
	going := make([]Source, 0, len(l.records))
	keys := make([]commit.Key, 0, len(l.claims))
	for i := range l.records {
		r, claims := l.At(i)
		if verdicts[i] != verdict.Goes {
			l.leave(r, claims, verdicts[i])
			continue
		}
		first := len(keys)
		for _, c := range claims {
			keys = append(keys, c.Ticket.Key())
		}
		going = append(going, Source{Path: r.Path, Stamp: &r.Stamp, Needs: keys[first:], IsCollection: r.IsCollection})
	}
	l.records = nil
	l.claims = nil
	return l.job.Delete(receipt, going)
}

// leave reports a source that does not go now, unless that has been done.
func (l *Ledger) leave(r *Record, claims []Claim, v verdict.Verdict) {
	j := l.job
	switch {
	case v == verdict.Waits:
		l.waiting = append(l.waiting, waiter{*r, slices.Clone(claims)})
	case v == verdict.Refused:
		j.Left++
	case r.Stamp.IsFolder():
	case v == verdict.Kept:
		j.Kept++
	case v == verdict.Shared:
		j.Shared++
	case v == verdict.NothingStored:
		j.Leave(r.Path, "it holds no table")
	case v == verdict.Rivalled:
		reason := "stored, but not deleted: another input may have a table of the same name, which " + flagname.Replace.String() + " would put in its place next time"
		m := report.Message{Path: r.Path, Reason: reason}
		if i := slices.IndexFunc(claims, func(c Claim) bool { return l.writer.Status(c.Ticket).Contested }); i >= 0 {
			m = l.About(r, claims[i], reason)
		}
		j.Left++
		j.Refuse(m)
	}
}
