package collect

import (
	"github.com/collecth5/collect-h5/internal/job"
	"github.com/collecth5/collect-h5/internal/job/collect/intake"
	"github.com/collecth5/collect-h5/internal/source"
	"github.com/collecth5/collect-h5/internal/sys/fsys"
)

// publishIfFull ends the current part if it has no room for the first table of the next input.
func (c *collector) publishIfFull(next *intake.Item) error {
	if c.cfg.PartSize == 0 || c.ledger.IsEmpty() || c.study.isAmidRun(c.inputs[next.Input]) {
		return nil
	}
	pending := c.writer.Pending()
	if pending == 0 || pending+next.Table.Size() <= c.cfg.PartSize {
		return nil
	}
	if err := c.publish(false); err != nil {
		return err
	}
	c.job.Watcher.Phase("reading", len(c.inputs))
	c.job.Watcher.Advance(c.finished, 0)
	return nil
}

// publish publishes the tables that the ledger covers, and then deletes their sources.
func (c *collector) publish(last bool) error {
	j := c.job
	if err := c.lengths.judge(c.inputs[c.finished:], last); err != nil {
		return err
	}
	if err := c.study.judge(c.lengths.isPartial(c.inputs[c.finished:]), last); err != nil {
		return err
	}
	c.sweep.countHeld(c.writer)
	if last && !j.Stopped { // After a stop, runs that were merely not reached would be called missing.
		if err := c.sweep.reportMissing(j, c.cfg.MissingOut); err != nil {
			return err
		}
	}
	if err := j.CheckStrict(); err != nil {
		return err
	}
	if !c.ledger.HasClaims() && len(j.Refused) > 0 { // A job that stores nothing does not even write --attr.
		c.writer.LeaveRoots()
	}
	j.TextSaving = c.trial.saving()

	c.kinds.add(c.ledger, c.writer, &c.lengths.shapes.Census)

	drafts, err := c.writer.Finish(j.Publishing(), "collected")
	if err != nil {
		return err
	}
	receipt, err := c.ledger.Publish(drafts, func(r *job.Record, claims []job.Claim) job.Hold { return c.hold(r, claims, last) })
	if err != nil {
		return err
	}
	j.Kinds = c.kinds.list()
	return j.Delete(receipt)
}

// hold keeps a source that another input may still need, or whose table another may take the place of.
func (c *collector) hold(r *job.Record, claims []job.Claim, last bool) job.Hold {
	if hold := c.study.hold(r, last); hold != job.NoHold {
		return hold
	}
	if c.rivals.threaten(c.writer, claims) {
		if last {
			return job.Rivalled
		}
		return job.Later
	}
	if unread := c.inputs[c.finished:]; len(unread) > 0 && c.study == nil && c.links.leadTo(c.job, unread, r.Stamp.ID) {
		return job.Later
	}
	return job.NoHold
}

// linkTargets knows which files the symbolic links among the later inputs lead to.
type linkTargets struct{ files map[fsys.ID]bool }

func (l *linkTargets) leadTo(j *job.Job, unread []source.Input, id fsys.ID) bool {
	if l.files == nil && !j.Stopped { // After a signal there is no time to look.
		l.files = source.LinkTargets(j.Abort, j.FS, unread, j.Inputs.InFlight)
	}
	return l.files[id]
}

// textTrial adds up what --precision text would save on the tables that were tried.
type textTrial struct{ size, saved int64 }

func (t *textTrial) add(it *intake.Item) {
	if it.Tried {
		t.size += it.Table.Size()
		t.saved += it.TextSaving
	}
}

func (t *textTrial) saving() float64 { return float64(t.saved) / float64(max(t.size, 1)) }
