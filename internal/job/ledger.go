package job

import (
	"iter"
	"slices"

	"github.com/collecth5/collect-h5/internal/job/census"
	"github.com/collecth5/collect-h5/internal/job/report"
	"github.com/collecth5/collect-h5/internal/source"
	"github.com/collecth5/collect-h5/internal/store"
)

// Ledger ties each source to the tables that must be safe before it may go. It
// covers the sources since the last publication, and those that still wait.
type Ledger struct {
	// Replacing means that the same command, run again, would replace stored tables.
	Replacing bool

	job     *Job
	writer  *store.Writer
	records []Record
	claims  []Claim // of the records in turn, and then of the source that is being read
	waiting []waiter
}

// Record is a source that was read to its end.
type Record struct {
	Path  string
	Stamp source.Stamp
	Run   *source.Run // the run's folder that it is part of, or nil
	end   int32       // of its claims

	// Incomplete means that something in it was refused, so that it stays.
	Incomplete bool
	// Several means that it may hold more than one table, so that messages name the table.
	Several bool
	// Temporary means that the job has made it, so that it goes even with --keep.
	Temporary bool
	// IsCollection means that other jobs may add to it.
	IsCollection bool
}

// Claim is a table that a source needs in the output.
type Claim struct {
	Ticket store.Ticket
	// Shape is the table's place in the census, if IsTable. A file kept as bytes has none.
	Shape   census.ID
	IsTable bool
	Outcome store.Outcome
}

// waiter is a source whose tables are published, and that may go after a later publication.
type waiter struct {
	Record
	claims []Claim
}

// NewLedger returns an empty ledger for about so many sources of w.
func (j *Job) NewLedger(w *store.Writer, sources int) *Ledger {
	return &Ledger{job: j, writer: w, records: make([]Record, 0, sources), claims: make([]Claim, 0, sources)}
}

// Claim adds a table to the source that is being read.
func (l *Ledger) Claim(c Claim) { l.claims = append(l.claims, c) }

// Open returns the claims of the source that is being read.
func (l *Ledger) Open() []Claim {
	if len(l.records) == 0 {
		return l.claims
	}
	return l.claims[l.records[len(l.records)-1].end:]
}

// Withdraw takes back the tables of those open claims, from the first on, that
// unwanted names, or all of them if that is nil.
func (l *Ledger) Withdraw(first int, unwanted func(Claim) bool) error {
	if unwanted == nil {
		unwanted = func(Claim) bool { return true }
	}
	claims := l.Open()[first:]
	// In this order the writer can free their space.
	for _, c := range slices.Backward(claims) {
		if !unwanted(c) || c.Outcome == store.Repeated { // That ticket is another table's.
			continue
		}
		if err := l.writer.TakeBack(c.Ticket); err != nil {
			return err
		}
	}
	kept := slices.DeleteFunc(claims, unwanted)
	l.claims = l.claims[:len(l.claims)-len(claims)+len(kept)]
	return nil
}

// Close ends the entry for the source that is being read.
func (l *Ledger) Close(r Record) {
	r.end = int32(len(l.claims))
	l.records = append(l.records, r)
}

// TakeBackTroubled takes back all that troubled runs have added, which a restart would only contradict.
func (l *Ledger) TakeBackTroubled() error {
	var unwanted []store.Ticket
	for r, claims := range l.Records() {
		for _, c := range claims {
			if r.Run.IsTroubled() && c.Outcome != store.Repeated { // That ticket is another table's.
				unwanted = append(unwanted, c.Ticket)
			}
		}
	}
	return l.TakeBack(unwanted)
}

// TakeBack takes back tables, given in the order in which they came, but leaves their claims.
func (l *Ledger) TakeBack(tickets []store.Ticket) error {
	// In this order the writer can free their space.
	for _, ticket := range slices.Backward(tickets) {
		if err := l.writer.TakeBack(ticket); err != nil {
			return err
		}
	}
	return nil
}

// IsEmpty reports whether no source has been read since the last publication.
func (l *Ledger) IsEmpty() bool { return len(l.records) == 0 }

// HasClaims reports whether some table has been accepted since the last publication.
func (l *Ledger) HasClaims() bool { return len(l.claims) > 0 }

// Records yields the sources since the last publication, with their claims.
func (l *Ledger) Records() iter.Seq2[*Record, []Claim] {
	return func(yield func(*Record, []Claim) bool) {
		var start int32
		for i := range l.records {
			r := &l.records[i]
			if !yield(r, l.claims[start:r.end]) {
				return
			}
			start = r.end
		}
	}
}

// About returns a message about one of a source's tables.
func (l *Ledger) About(r *Record, c Claim, reason string) report.Message {
	m := report.Message{Path: r.Path, Reason: reason}
	if r.Several {
		m.Member = l.writer.Status(c.Ticket).Name
	}
	return m
}
