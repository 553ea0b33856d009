package collect

import (
	"errors"
	"io/fs"

	"github.com/collecth5/collect-h5/internal/h5/libhdf5"
	"github.com/collecth5/collect-h5/internal/job/report"
	"github.com/collecth5/collect-h5/internal/source"
	"github.com/collecth5/collect-h5/internal/store"
	"github.com/collecth5/collect-h5/internal/sys/fsys"
	"github.com/collecth5/collect-h5/internal/value/attr"
)

// ledger ties each input to the tables that must be safe before it may go. It
// covers the inputs since the last commit.
type ledger struct {
	records  []record
	claims   []claim
	runs     map[store.Ticket]tallied // only if missing runs are asked for
	targets  map[fsys.ID]bool         // see spareTargets
	spared   []source.Stored
	young    []source.Input
	finished int // inputs, in the whole run

	// What is said about an input waits for its ending: in a damaged bundle,
	// complaints about members would mislead.
	open              bool
	refusals, remarks []report.Message
	split             splitMember
}

// splitMember is the member of a bundle whose pieces are arriving. They are
// stored all or not at all, or those of two files could be mixed.
type splitMember struct {
	name    string
	start   int // of its claims
	refused bool
}

// record is an input that was read to its end.
type record struct {
	stamp    source.Stamp
	input    int32
	claims   int32 // the end of its part of ledger.claims
	complete bool  // nothing in it was refused
}

type claim struct {
	ticket  store.Ticket
	outcome report.Outcome
}

type tallied struct {
	path   string
	params []attr.Attr
}

// claimsOf returns the claims of the ith record, or of the input after the last.
func (l *ledger) claimsOf(i int) []claim {
	start, end := 0, len(l.claims)
	if i > 0 {
		start = int(l.records[i-1].claims)
	}
	if i < len(l.records) {
		end = int(l.records[i].claims)
	}
	return l.claims[start:end]
}

// consume writes a batch, and commits a part wherever one is full. That is
// only ever between inputs, since a bundle is provisional until its end.
func (r *run) consume(batch []*item) error {
	for len(batch) > 0 {
		err := libhdf5.Do(func() error {
			for ; len(batch) > 0 && !r.partIsFull(batch[0]); batch = batch[1:] {
				if err := r.enter(batch[0]); err != nil {
					return err
				}
			}
			return nil
		})
		if err == nil && len(batch) > 0 {
			err = r.settle(false)
			r.Watcher.Phase("reading", len(r.inputs))
			r.Watcher.Advance(r.finished, 0)
		}
		if err != nil {
			return err
		}
	}
	return nil
}

func (r *run) partIsFull(next *item) bool {
	if r.PartSize == 0 || r.open || len(r.records) == 0 {
		return false
	}
	pending := r.w.Pending()
	return pending > 0 && pending+next.table.Size() > r.PartSize
}

func (r *run) enter(it *item) error {
	path := r.inputs[it.input].Path
	if !r.open || it.hasTable && it.piece == 0 || it.member != r.split.name {
		r.split = splitMember{name: it.member, start: len(r.claims)}
	} else if r.split.refused && it.hasTable {
		it.hasTable, it.beyond = false, ""
	}
	r.open = true
	if it.beyond != "" && r.w.Has(it.beyond) {
		it.hasTable, it.refusal = false, refusal(0, "the output holds more tables from a file of this name (%q); give this one another name or output", it.beyond)
	}
	if it.hasTable && (it.end == nil || it.end.err == nil) {
		ticket, outcome, err := r.w.Add(r.ctx, &it.table)
		if refused, ok := errors.AsType[*store.Refusal](err); ok {
			it.refusal = refused
		} else if err != nil {
			return err
		} else {
			r.claims = append(r.claims, claim{ticket, outcome})
			r.noteRun(ticket, &it.table)
			for _, w := range it.warnings {
				r.remarks = append(r.remarks, report.Message{Path: path, Member: it.member, Line: w.Line, Reason: w.Reason})
			}
		}
	}
	if it.refusal != nil {
		r.refusals = append(r.refusals, message(path, it.member, it.refusal))
		if r.split.refused = r.SplitRows > 0; r.split.refused {
			if err := r.takeBack(r.split.start); err != nil {
				return err
			}
		}
	}
	if it.end == nil {
		r.Watcher.Advance(0, it.progress)
		return nil
	}
	r.Watcher.Advance(1, it.progress)
	return r.close(it.input, it.end)
}

func (r *run) noteRun(ticket store.Ticket, t *store.Table) {
	if r.tally == nil || t.Kind != store.Numbers {
		return
	}
	if r.runs == nil {
		r.runs = map[store.Ticket]tallied{}
	}
	r.runs[ticket] = tallied{source.Clean(t.Filename), t.Params}
}

// close ends the entry for an input.
func (r *run) close(input int, end *ending) error {
	refusals, remarks := r.refusals, r.remarks
	r.open, r.refusals, r.remarks = false, nil, nil
	if end.err != nil {
		return r.spoiled(r.inputs[input], end.err)
	}
	if r.SplitRows > 0 && !r.Inputs.Bundles && len(refusals) > 0 {
		return r.spoiled(r.inputs[input], refusal(0, "%s", refusals[0].Reason))
	}
	r.finished++
	r.records = append(r.records, record{end.stamp, int32(input), int32(len(r.claims)), len(refusals) == 0})
	for _, m := range refusals {
		r.Refuse(m)
	}
	for _, m := range remarks {
		r.Warn(m)
	}
	return nil
}

// takeBack withdraws the claims from start on.
func (r *run) takeBack(start int) error {
	provisional := r.claims[start:]
	r.claims = r.claims[:start]
	for _, c := range provisional {
		if c.outcome == report.Repeated { // the ticket is another table's
			continue
		}
		if err := r.w.TakeBack(c.ticket); err != nil {
			return err
		}
	}
	return nil
}

// spoiled takes back the tables of an input that was not read to a good end.
func (r *run) spoiled(in source.Input, cause error) error {
	if err := r.takeBack(len(r.claims) - len(r.claimsOf(len(r.records)))); err != nil {
		return err
	}
	switch {
	case isFatal(cause) || errors.Is(cause, errStopped):
		return cause
	case errors.Is(cause, errYoung):
		r.Young, r.young = r.Young+1, append(r.young, in)
		r.Watcher.Detail("%s: passed over, as it was modified less than %v ago", in.Path, r.MinAge)
	case errors.Is(cause, errOurs):
		r.Watcher.Detail("%s: passed over, as it is %v", in.Path, cause)
	case errors.Is(cause, fs.ErrNotExist) && r.wasStored(in):
		r.Gone++
	case in.Path == r.spool && r.emptySpool:
		r.Refuse(report.Message{Path: "standard input", Reason: "it is empty"})
	default:
		if !errors.Is(cause, fs.ErrNotExist) {
			r.Left++
		}
		r.Refuse(message(in.Path, "", cause))
	}
	r.finished++
	return nil
}

func (r *run) wasStored(in source.Input) bool {
	return r.known.has(in.Name) || r.known.has(source.Clean(in.Path)) || r.w.Has(r.plainName(in.Name))
}
