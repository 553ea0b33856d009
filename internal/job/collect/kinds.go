package collect

import (
	"errors"
	"fmt"

	"github.com/collecth5/collect-h5/internal/compression"
	"github.com/collecth5/collect-h5/internal/flagname"
	"github.com/collecth5/collect-h5/internal/job"
	"github.com/collecth5/collect-h5/internal/job/collect/intake"
	"github.com/collecth5/collect-h5/internal/job/report"
	"github.com/collecth5/collect-h5/internal/job/verdict"
	"github.com/collecth5/collect-h5/internal/source"
	"github.com/collecth5/collect-h5/internal/store"
	"github.com/collecth5/collect-h5/internal/store/schema"
	"github.com/collecth5/collect-h5/internal/sweep"
	"github.com/collecth5/collect-h5/parse"
)

// kinds counts the files of each kind by whether they read as tables. That tells a
// damaged result from a log or a deck, in a job that takes those too.
type kinds struct {
	filter   source.Filter
	counts   map[string]verdict.Kind
	anyTable bool
	// lacksResult means that all files have been counted, and no kind is a result by itself.
	lacksResult bool
	// isComplete means that the inputs which are not read yet have been counted too.
	isComplete bool

	// others are the files since the last publication that are no tables.
	others map[store.Ticket]otherFile
	// busy has the files that are too young or open, and so are not counted yet, by their kind.
	busy map[string][]source.Input
}

type otherFile struct {
	kind                string
	why                 report.Message
	isDamaged, isMisfit bool
	isBlank             bool
}

func otherFileOf(it *intake.Item) otherFile {
	return otherFile{isDamaged: isDamage(it.Path, it.NoTable), isMisfit: it.Misfit, isBlank: it.Blank}
}

func newKinds(filter source.Filter) *kinds {
	return &kinds{filter: filter, counts: map[string]verdict.Kind{}, others: map[store.Ticket]otherFile{}, busy: map[string][]source.Input{}}
}

// of returns what is known of a kind.
func (k *kinds) of(kind string) verdict.Kind {
	count := k.counts[kind]
	count.IsNamedLikeTable = k.filter.Takes(kind)
	if k.lacksResult {
		return count.WithBlankAsDamaged()
	}
	return count
}

// complete ends the counting.
func (k *kinds) complete() {
	k.isComplete = true
	for kind := range k.counts {
		if k.of(kind).IsResult() {
			return
		}
	}
	k.lacksResult = true
}

// isResult reports whether the files of a kind are results. If no table fits, a flag is wrong, and not the runs.
func (k *kinds) isResult(kind string) bool {
	count := k.of(kind)
	return count.IsResult() || !k.anyTable && count.Misfits > 0
}

// countStored counts an entry of an earlier job, so that what is left over gets the verdict that it got then.
func (k *kinds) countStored(name string, e *schema.Entry) {
	if e.Source == nil || e.Source.Link || e.Source.Folder || e.IsOriginal() || e.PieceNumber() != 0 {
		return
	}
	k.add(name, e.Kind == schema.Numbers, otherFile{})
}

// count counts the file that an item begins, unless the collection has it.
func (k *kinds) count(it *intake.Item, w *store.Writer) {
	isTable := it.HasTable && it.Table.Kind == schema.Numbers && it.Piece == 0
	if !k.isComplete && (isTable || it.NoTable != nil) && !w.Has(it.Table.Name) {
		k.add(it.Path, isTable, otherFileOf(it))
	}
}

func (k *kinds) add(name string, isTable bool, other otherFile) {
	kind := sweep.Kind(name)
	count := k.counts[kind]
	switch {
	case isTable:
		count.Tables++
		k.anyTable = true
	case other.isDamaged:
		count.Damaged++
	case other.isBlank:
		count.Blank++
		count.Others++
	case other.isMisfit:
		count.Misfits++
		count.Others++
	default:
		count.Others++
	}
	k.counts[kind] = count
}

// isDamage reports whether a file shows by itself that it is a table which breaks off. A few
// lines of numbers, the last without its end, are as likely an input deck, unless the name says otherwise.
func isDamage(name string, whyNot error) bool {
	const deckLines = 4
	refusal, is := errors.AsType[*parse.Error](whyNot)
	_, format := compression.CutExt(name)
	return is && refusal.Damaged && (refusal.Line > deckLines || format != compression.None || source.Filter{}.Takes(name))
}

// noteOther remembers why the bytes of a ticket are no table.
func (k *kinds) noteOther(ticket store.Ticket, it *intake.Item, why report.Message) {
	file := otherFileOf(it)
	file.kind = sweep.Kind(it.Path)
	file.why = why
	k.others[ticket] = file
}

// isBusy reports whether the reason for not reading an input is that its run may be at work on it.
func isBusy(cause error) bool {
	return errors.Is(cause, intake.ErrYoung) || errors.Is(cause, source.ErrOpen)
}

// noteBusy remembers such an input.
func (k *kinds) noteBusy(in source.Input) {
	if !k.isComplete && in.Form == source.Plain {
		kind := sweep.Kind(in.Name)
		k.busy[kind] = append(k.busy[kind], in)
	}
}

// countBusy counts the tables among the busy files, in those kinds that this could show
// to be results. Early in a sweep, the only runs at rest may be those that crashed.
func (k *kinds) countBusy(j *job.Job, reading intake.Config) {
	var doubtful []source.Input
	for kind, busy := range k.busy {
		count := k.counts[kind]
		if !count.IsResult() && count.Tables+len(busy) >= count.Others {
			doubtful = append(doubtful, busy...)
		}
	}
	clear(k.busy)
	reading.MinAge = 0
	reading.IgnoresWriters = true
	reading.Parse.AcceptShort = true
	// A file that cannot be read has no say.
	_ = intake.Survey(j.Stop, reading, doubtful, false, func(it *intake.Item) error {
		if it.HasTable && it.Piece == 0 {
			k.add(it.Path, true, otherFile{})
		}
		return j.Stop.Err()
	})
}

// refuseDamaged takes back the other files that should have been tables.
// isPartial means that a signal has cut the counting off.
func (c *collector) refuseDamaged(isPartial bool) error {
	k := c.kinds
	var damaged []store.Ticket
	for r, claims := range c.ledger.Records() {
		for _, claim := range claims {
			file, isOther := k.others[claim.Ticket]
			if !isOther || !c.writer.Status(claim.Ticket).New {
				continue
			}
			facts := verdict.OtherFile{Kind: k.of(file.kind), IsDamaged: file.isDamaged, IsMisfit: file.isMisfit, AnyTable: k.anyTable, CountIsPartial: isPartial}
			switch v := facts.Verdict(); v {
			case verdict.AsBytes:
			case verdict.MisfitAsBytes:
				c.job.Warn(file.explain(v, facts.Kind))
			default:
				c.job.Refuse(file.explain(v, facts.Kind))
				r.State = verdict.Faulty
				damaged = append(damaged, claim.Ticket)
			}
		}
	}
	clear(k.others)
	return c.ledger.TakeBack(damaged)
}

func (f otherFile) explain(v verdict.FileVerdict, kind verdict.Kind) report.Message {
	m := f.why
	switch v {
	case verdict.MisfitAsBytes:
		m.Reason = "kept as bytes: " + m.Reason
	case verdict.Damaged:
		m.Reason += fmt.Sprintf("; it counts as damaged; if it is no result, %v names the files that are", flagname.Include)
	case verdict.UnlikeItsKind:
		m.Reason += fmt.Sprintf("; it counts as damaged, since %d of %d files like %s are tables", kind.Tables, kind.Total(), f.kind)
	case verdict.Undecided:
		m.Reason += "; the job was stopped before it could tell whether that is damage"
	}
	return m
}
