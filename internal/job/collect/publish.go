package collect

import (
	"sync"

	"github.com/collecth5/collect-h5/internal/job/collect/intake"
	"github.com/collecth5/collect-h5/internal/job/verdict"
	"github.com/collecth5/collect-h5/internal/source"
	"github.com/collecth5/collect-h5/internal/sweep"
)

// publishIfFull ends the current part if it has no room for the first table of the next input.
func (c *collector) publishIfFull(next *intake.Item) error {
	if c.cfg.PartSize == 0 || c.ledger.IsEmpty() {
		return nil
	}
	pending := c.writer.Pending()
	if pending == 0 || pending+next.Table.Size() <= c.cfg.PartSize || c.isAmidRun(c.inputs[next.Input]) {
		return nil
	}
	if err := c.publish(false); err != nil {
		return err
	}
	c.job.Watcher.Phase("reading", len(c.inputs))
	c.job.Watcher.Advance(c.finished, 0)
	return nil
}

// isAmidRun reports whether the next input is part of the same run as the last. A part
// does not end there, so that it is still possible to take back all of that run.
func (c *collector) isAmidRun(next source.Input) bool {
	if !c.cfg.Inputs.All {
		return false
	}
	c.takeStock(false)
	set := c.runs.setOfInput(next)
	return set != nil && set.IsRun && set == c.runs.setOfInput(c.inputs[c.finished-1])
}

// publish publishes the tables that the ledger covers, and then deletes their sources.
func (c *collector) publish(last bool) error {
	j := c.job
	c.takeStock(last)
	if err := c.refuseUnfinished(); err != nil {
		return err
	}
	if err := c.refuseDamaged(c.isPartial()); err != nil {
		return err
	}
	if last {
		c.ledger.Recall()
	}
	facts := c.facts(last)
	outcome := verdict.Decide(facts)
	c.runs.noteOutcome(facts, outcome)
	if err := c.ledger.Withhold(outcome.Verdicts); err != nil {
		return err
	}
	if err := c.review(last); err != nil {
		return err
	}

	drafts, err := c.writer.Finish(j.Publishing(), "collected")
	if err != nil {
		return err
	}
	receipt, err := c.ledger.Publish(drafts)
	if err != nil {
		return err
	}
	j.Kinds = c.overview.list()
	if c.recheck(facts, outcome.Verdicts) {
		outcome = verdict.Decide(facts)
		c.runs.noteOutcome(facts, outcome)
	}
	return c.ledger.Delete(receipt, outcome.Verdicts)
}

// review reports on the tables that are about to be published. It fails if they must not be.
func (c *collector) review(last bool) error {
	j := c.job
	c.lists.countHeld(c.writer)
	if last && !j.Stopped { // After a stop, runs that were merely not reached would be called missing.
		if err := c.lists.reportMissing(j, c.cfg.MissingOut); err != nil {
			return err
		}
	}
	if !c.ledger.HasClaims() && len(j.Refused) > 0 { // A job that stores nothing does not even write the root's attributes.
		c.writer.LeaveRoots()
	}
	j.TextSaving = c.trial.saving()
	c.overview.add(c.ledger, c.writer, &c.lengths.shapes.Census)
	return j.CheckStrict()
}

// facts returns all that the verdict needs to know about the ledger's sources.
func (c *collector) facts(last bool) verdict.Facts {
	f := c.ledger.Facts()
	f.WholeRuns = c.cfg.Inputs.All
	f.AcceptShort = c.cfg.AcceptShort
	f.MoreToCome = !last
	unread := c.inputs[c.finished:]
	refused := sync.OnceValue(c.refusedByKind)
	for i := range f.Sources {
		s := &f.Sources[i]
		record, claims := c.ledger.At(i)
		s.HasUsualLength = s.Signs == 1 && c.lengths.isUsual(record, claims, refused()[sweep.Kind(record.Path)])
		if s.State == verdict.Faulty && record.Stamp.HidesWriters() && c.isUnmarked(claims) {
			s.State = verdict.Open // The mark stands in for seeing the writer, and so speaks for the run's other files too.
		}
		s.IsAwaited = len(unread) > 0 && !f.WholeRuns && !f.Keep && c.awaited.leadTo(c.job, unread, record.Stamp.ID)
	}
	if f.WholeRuns || len(c.occupants) > 0 || c.runs.sweep != nil || f.ShowsLife() {
		c.addRuns(&f, unread)
	}
	return f
}

// addRuns adds the facts about runs. unread are the inputs that follow.
func (c *collector) addRuns(f *verdict.Facts, unread []source.Input) {
	c.findRuns()
	r := c.runs
	if !f.MoreToCome && f.WholeRuns {
		for _, in := range unread {
			r.noteTrouble(r.setOfInput(in), verdict.Unread)
		}
		for _, in := range c.elsewhere {
			if set := r.setOfInput(in); set != nil {
				f.Elsewhere = append(f.Elsewhere, set)
			}
		}
	}
	f.Trouble = r.trouble
	f.Links = map[int][]*sweep.Set{}
	for i := range f.Sources {
		record, _ := c.ledger.At(i)
		f.Sources[i].Set = r.setOfRecord(record)
		if sets := c.links.setsThatLeadTo(record.Path, f.Sources[i].Set, r); sets != nil {
			f.Links[i] = sets
		}
	}
}

// findRuns finds the runs, once, with the trouble in them that no source shows.
func (c *collector) findRuns() {
	r := c.runs
	if r.sweep != nil {
		return
	}
	r.find(c.isResult)
	r.noteOccupants(c.occupants)
	if !c.cfg.Inputs.All {
		return
	}
	for _, p := range c.problems {
		if !p.Special { // It may be a folder that could not be read.
			r.noteTrouble(r.setOf(sweep.FolderOf(r.nameOf(p.Path)), true), verdict.HasFault)
		}
	}
	for _, in := range c.busyAhead {
		r.noteTrouble(r.setOfInput(in), verdict.HasFault)
	}
	if r.isSharded && !c.kinds.anyTable && !c.cfg.AcceptShort {
		c.holdFoldersOfShard()
	}
}

// holdFoldersOfShard is for a shard without any table. The other shards may have
// deleted all that would show whether its runs have started.
func (c *collector) holdFoldersOfShard() {
	r := c.runs
	for _, in := range c.inputs {
		set := r.setOfInput(in)
		isInDealtFolder := set != nil && set.IsFolder && !in.IsFolder() && (set.IsRun || r.paths[sweep.FolderOf(set.Name)] != "")
		if isInDealtFolder && r.noteTrouble(set, verdict.NotStarted) {
			r.refuseNotStarted(set)
		}
	}
}

// isResult reports whether the files of a kind are results. A job that takes only tables has no others.
func (c *collector) isResult(kind string) bool {
	return !c.cfg.Inputs.All || c.kinds.isResult(kind)
}
