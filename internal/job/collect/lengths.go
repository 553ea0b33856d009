package collect

import (
	"cmp"
	"slices"
	"strings"

	"github.com/collecth5/collect-h5/internal/job"
	"github.com/collecth5/collect-h5/internal/job/census"
	"github.com/collecth5/collect-h5/internal/job/collect/intake"
	"github.com/collecth5/collect-h5/internal/job/report"
	"github.com/collecth5/collect-h5/internal/job/verdict"
	"github.com/collecth5/collect-h5/internal/store"
	"github.com/collecth5/collect-h5/internal/store/schema"
	"github.com/collecth5/collect-h5/internal/sweep"
)

// lengths compares the lengths of files with those of their kind.
type lengths struct {
	rules  census.Rules
	parts  bool
	shapes *job.Shapes
	norms  *census.Norms
	// isComplete means that shapes has counted all inputs, also those that are not read yet.
	isComplete bool
	// noted is the number of tables so far, and notedForNorms what that was when norms was made.
	noted, notedForNorms int

	footers []footerWarning // those that wait for the norms

	// The length of a file that is kept as bytes or cut by rows is no table's shape. It
	// matters only where writers cannot be seen, and has a census of its own, by path.
	sources     census.Census
	sourceIDs   map[string]census.ID
	sourceNorms *census.Norms
}

// A footerWarning is given unless most files of the table's kind have the same footer.
type footerWarning struct {
	report.Message
	table census.ID
}

func newLengths(cfg *Config) *lengths {
	rules := census.Rules{Mark: cfg.Finished, AcceptShort: cfg.AcceptShort, AnyShape: cfg.ExpectShape.Rows > 0 && cfg.ExpectShape.Cols > 0}
	return &lengths{rules: rules, parts: cfg.PartSize > 0, shapes: job.NewShapes(cfg.Replace), sourceIDs: map[string]census.ID{}}
}

// needsEvidence reports whether tables may have to be refused before all have been read.
func (l *lengths) needsEvidence() bool {
	byLength := !l.rules.AcceptShort && !l.rules.AnyShape
	return l.parts && (byLength || l.rules.Mark != "")
}

func (l *lengths) countStored(e *schema.Entry, ticket store.Ticket) {
	if e.Kind != schema.Numbers {
		return
	}
	t := job.CensusOf(e)
	t.Marked = l.rules.Mark != "" && strings.Contains(e.Footer, l.rules.Mark)
	l.shapes.CountStored(t, e, ticket)
}

func (l *lengths) note(it *intake.Item) census.ID {
	l.noted++
	return l.shapes.Note(it.Census, it.Table.Params)
}

// noteLength adds an item to the length of its input, unless the table's shape shows that.
func (in *openInput) noteLength(it *intake.Item) {
	t := &it.Table
	if t.IsOriginal() || t.Kind == schema.Numbers && (!t.Source.Piece || t.Source.IsBlock()) {
		return
	}
	in.length += cmp.Or(it.Lines, t.Rows, 1)
	in.params = slices.Clone(t.Params)
}

// noteSource counts an input that has a length of its own.
func (l *lengths) noteSource(in *openInput) {
	if in.length == 0 {
		return
	}
	id := l.sources.Note(census.Table{Kind: sweep.Kind(in.Name), Shape: schema.Shape{Rows: in.length, Cols: 1}}, in.params)
	l.sources.Count(id)
	l.sourceIDs[in.Path] = id
	l.sourceNorms = nil
}

// isUsual reports whether a source is as long as the finished ones of its kind, of which so many were refused.
func (l *lengths) isUsual(r *job.Record, claims []job.Claim, refused int) bool {
	id, hasOwn := l.sourceIDs[r.Path]
	if !hasOwn {
		return len(claims) > 0 && l.norms.HasUsualLength(claims[len(claims)-1].Shape, refused)
	}
	if l.sourceNorms == nil {
		l.sourceNorms = l.sources.Norms(census.Rules{})
	}
	return l.sourceNorms.HasUsualLength(id, refused)
}

// refusedByKind counts the ledger's sources of which nothing was taken, and which so have no length.
func (c *collector) refusedByKind() map[string]int {
	counts := map[string]int{}
	for r, claims := range c.ledger.Records() {
		if r.State != verdict.Stored && len(claims) == 0 {
			counts[sweep.Kind(r.Path)]++
		}
	}
	return counts
}

// isUnmarked reports whether a source lacks the text by which the user knows a finished run.
func (c *collector) isUnmarked(claims []job.Claim) bool {
	return slices.ContainsFunc(claims, func(claim job.Claim) bool { return c.finding(claim).Result == census.Unmarked })
}

// takeStock brings the norms and the kinds up to date, as far as that is worth its cost.
func (c *collector) takeStock(last bool) {
	l := c.lengths
	if l.isComplete {
		return
	}
	l.shapes.CountNew(c.ledger)
	// While all tables are alike there is nothing to compare. Once they differ, it takes all of them to tell.
	if !last && (c.cfg.Inputs.All || l.needsEvidence() && !l.areAllLike(c.first)) {
		c.countAhead()
		l.isComplete = true
	}
	if last || l.isComplete || l.norms == nil || l.noted >= 2*l.notedForNorms {
		l.rules.Partial = c.isPartial()
		l.norms = l.shapes.Norms(l.rules)
		l.notedForNorms = l.noted
	}
	if c.cfg.Inputs.All {
		c.kinds.countBusy(c.job, c.reading)
		c.kinds.complete()
		c.findRuns()
	}
}

// isPartial reports whether a signal may have cut the counting off.
func (c *collector) isPartial() bool {
	return c.job.Stop.Err() != nil && c.finished < len(c.inputs)
}

func (l *lengths) areAllLike(first *sample) bool {
	t, uniform := l.shapes.Uniform()
	return uniform && first.areAllLike(t) && (t.Marked || l.rules.Mark == "")
}

// countAhead counts the files and the tables of the inputs that have not been read yet.
func (c *collector) countAhead() {
	j, unread := c.job, c.inputs[c.finished:]
	j.Watcher.Phase("measuring", len(unread))
	var ofInput []census.ID
	// Whatever is wrong with an input is reported when it is read in earnest.
	_ = intake.Survey(j.Stop, c.reading, unread, false, func(it *intake.Item) error {
		if c.cfg.Inputs.All {
			c.kinds.count(it, c.writer)
		}
		if it.HasTable {
			if id := c.lengths.note(it); !c.writer.Has(it.Table.Name) {
				ofInput = append(ofInput, id)
			}
		}
		if it.End == nil {
			return nil
		}
		if isBusy(it.End.Err) {
			c.kinds.noteBusy(unread[it.Input])
			c.busyAhead = append(c.busyAhead, unread[it.Input])
		}
		if it.End.Err == nil {
			for _, id := range ofInput {
				c.lengths.shapes.Count(id)
			}
		}
		ofInput = ofInput[:0]
		j.Watcher.Advance(1, 0)
		return j.Stop.Err()
	})
}
