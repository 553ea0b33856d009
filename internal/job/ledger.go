package job

import (
	"iter"
	"slices"

	"github.com/collecth5/collect-h5/internal/job/census"
	"github.com/collecth5/collect-h5/internal/job/report"
	"github.com/collecth5/collect-h5/internal/job/verdict"
	"github.com/collecth5/collect-h5/internal/source"
	"github.com/collecth5/collect-h5/internal/store"
)

// Ledger ties each source to the tables that must be safe before it may go. It
// covers the sources since the last publication, and those that still wait.
type Ledger struct {
	job    *Job
	writer *store.Writer
	rivals *verdict.Rivals // nil unless the job replaces

	records []Record
	claims  []Claim // of the records in turn, and then of the source that is being read
	waiting []waiter
}

// Record is a source that the job has tried to read.
type Record struct {
	Path  string
	Stamp source.Stamp
	end   int32 // of its claims

	State verdict.State
	// Several means that it may hold any number of tables, so that messages name the table.
	Several bool
	// Temporary means that the job has made it.
	Temporary bool
	// IsCollection means that other jobs may add to it.
	IsCollection bool

	isCounted bool // in the report, by an earlier publication
}

// Claim is a table that a source needs in the output.
type Claim struct {
	Ticket store.Ticket
	// Shape is the table's place in the census, if IsTable. A file kept as bytes has none.
	Shape   census.ID
	IsTable bool
	Outcome store.Outcome
}

// waiter is a source whose tables are published, and whose verdict comes with the last part.
type waiter struct {
	Record
	claims []Claim
}

// NewLedger returns an empty ledger for about so many sources of w. rivals is nil
// unless the same command, run again, would replace stored tables.
func (j *Job) NewLedger(w *store.Writer, sources int, rivals *verdict.Rivals) *Ledger {
	return &Ledger{job: j, writer: w, rivals: rivals, records: make([]Record, 0, sources), claims: make([]Claim, 0, sources)}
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

// Withdraw takes back the tables of the open claims, from the first on.
func (l *Ledger) Withdraw(first int) error {
	claims := l.Open()[first:]
	l.claims = l.claims[:len(l.claims)-len(claims)]
	// In this order the writer can free their space.
	for _, c := range slices.Backward(claims) {
		if c.Outcome == store.Repeated { // That ticket is another table's.
			continue
		}
		if err := l.writer.TakeBack(c.Ticket); err != nil {
			return err
		}
	}
	return nil
}

// Close ends the entry for the source that is being read.
func (l *Ledger) Close(r Record) {
	r.end = int32(len(l.claims))
	l.records = append(l.records, r)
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
		for i := range l.records {
			if !yield(l.At(i)) {
				return
			}
		}
	}
}

// At returns one of those by its place.
func (l *Ledger) At(i int) (*Record, []Claim) {
	var start int32
	if i > 0 {
		start = l.records[i-1].end
	}
	return &l.records[i], l.claims[start:l.records[i].end]
}

// About returns a message about one of a source's tables.
func (l *Ledger) About(r *Record, c Claim, reason string) report.Message {
	m := report.Message{Path: r.Path, Reason: reason}
	if r.Several {
		m.Member = l.writer.Status(c.Ticket).Name
	}
	return m
}

// Recall puts the sources that wait among the records, for the last publication.
func (l *Ledger) Recall() {
	for _, w := range l.waiting {
		l.claims = append(l.claims, w.claims...)
		l.Close(w.Record)
	}
	l.waiting = nil
}
