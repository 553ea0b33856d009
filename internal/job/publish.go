package job

import (
	"slices"

	"github.com/collecth5/collect-h5/internal/commit"
	"github.com/collecth5/collect-h5/internal/job/report"
	"github.com/collecth5/collect-h5/internal/store"
)

// Hold is a job's own reason to keep a source whose tables are all stored.
type Hold uint8

// The holds.
const (
	NoHold Hold = iota
	// Later means that it has to wait for a later publication.
	Later
	// Rivalled means that another input may have a table of the same name, so
	// that running the same command again could cost this source's table.
	Rivalled
	// Needed means that a run which stays may need it for a restart.
	Needed
)

const (
	mayBeReplaced = "stored, but not deleted: another input may have a table of the same name, which --replace would put in its place next time"
	orphaned      = "not stored after all: it gave way to a copy that was then refused; run again without that copy"
)

// fate is what is to become of a source.
type fate uint8

const (
	goes     fate = iota
	kept          // the user said so
	left          // something in it was refused, and that has been said
	waits         // for a later publication
	rivalled      // see Rivalled
	withheld      // it stays with a run, or is a folder that cannot become empty
	unneeded      // it has no table, and there is no output to show for it
)

// Publish verifies and publishes the drafts, and reports what they hold. The
// receipt is for the sources that may go. hold is asked about each of those.
func (l *Ledger) Publish(drafts *store.Drafts, hold func(*Record, []Claim) Hold) (commit.Receipt, error) {
	j := l.job
	hasOutput := l.writer.Exists() || len(j.Files) > 0 || !drafts.IsEmpty()
	waiting := l.waiting
	fates := make([]fate, 0, len(waiting)+len(l.records))
	each := func(visit func(r *Record, claims []Claim, place int)) {
		for i := range waiting {
			visit(&waiting[i].Record, waiting[i].claims, i)
		}
		place := len(waiting)
		for r, claims := range l.Records() {
			visit(r, claims, place)
			place++
		}
	}
	each(func(r *Record, claims []Claim, _ int) { fates = append(fates, l.decide(r, claims, hasOutput, hold)) })

	each(func(r *Record, _ []Claim, place int) {
		if fates[place] == left || fates[place] == rivalled {
			r.Run.Hold()
		}
	})
	going := 0
	each(func(r *Record, _ []Claim, place int) {
		if fates[place] == goes && r.Run.IsHeld() {
			fates[place] = withheld
		}
		if fates[place] == goes {
			going++
		}
	})

	receipt, written, err := drafts.Publish(j.Publishing(), func() []commit.Source {
		sources := make([]commit.Source, 0, going)
		each(func(r *Record, claims []Claim, place int) {
			if fates[place] == goes {
				sources = append(sources, commit.Source{Path: r.Path, Stamp: &r.Stamp, Safe: l.areVerified(claims), IsCollection: r.IsCollection, Run: r.Run})
			}
		})
		return sources
	})
	for _, f := range written {
		j.Files = append(j.Files, report.File(f))
	}
	if err != nil {
		return commit.Receipt{}, err
	}

	for r, claims := range l.Records() {
		l.count(r, claims)
	}
	l.waiting = nil
	each(func(r *Record, claims []Claim, place int) { l.tell(r, claims, fates[place]) })
	// The receipt points into the old records.
	l.records = nil
	l.claims = nil
	return receipt, nil
}

// decide says what is to become of a source if the publication succeeds.
func (l *Ledger) decide(r *Record, claims []Claim, hasOutput bool, hold func(*Record, []Claim) Hold) fate {
	if r.Run.IsHeld() && !r.Incomplete {
		return withheld
	}
	contested := false
	for _, c := range claims {
		status := l.writer.Status(c.Ticket)
		if !status.Held && r.Stamp.IsFolder() {
			return withheld
		}
		if !status.Held {
			return left
		}
		contested = contested || status.Contested && l.Replacing
	}
	keep := l.job.Keep && !r.Temporary
	switch {
	case r.Incomplete:
		return left
	case !hasOutput:
		return unneeded
	case contested && !keep:
		return rivalled
	case keep || l.job.DryRun:
		return kept
	}
	switch hold(r, claims) {
	case Later:
		return waits
	case Rivalled:
		return rivalled
	case Needed:
		return withheld
	default:
		return goes
	}
}

func (l *Ledger) areVerified(claims []Claim) bool {
	return !slices.ContainsFunc(claims, func(c Claim) bool { return !l.writer.Status(c.Ticket).Verified })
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
			j.Refuse(l.About(r, c, orphaned))
		}
	}
	if j.Collected > before {
		j.Bytes += r.Stamp.Size
	}
}

// tell reports a source that does not go now.
func (l *Ledger) tell(r *Record, claims []Claim, f fate) {
	switch f {
	case goes, withheld:
	case kept:
		if !r.Stamp.IsFolder() {
			l.job.Kept++
		}
	case left:
		l.job.Left++
	case waits:
		l.waiting = append(l.waiting, waiter{*r, slices.Clone(claims)})
	case rivalled:
		m := report.Message{Path: r.Path, Reason: mayBeReplaced}
		if i := slices.IndexFunc(claims, func(c Claim) bool { return l.writer.Status(c.Ticket).Contested }); i >= 0 {
			m = l.About(r, claims[i], mayBeReplaced)
		}
		l.job.Left++
		l.job.Refuse(m)
	case unneeded:
		l.job.Leave(r.Path, "it holds no table")
	}
}
