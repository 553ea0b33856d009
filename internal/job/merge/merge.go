// Package merge joins collections, by the rules that collect has for files.
package merge

import (
	"cmp"
	"context"
	"time"

	"github.com/collecth5/collect-h5/internal/commit"
	"github.com/collecth5/collect-h5/internal/flagname"
	"github.com/collecth5/collect-h5/internal/h5/codec"
	"github.com/collecth5/collect-h5/internal/job"
	"github.com/collecth5/collect-h5/internal/job/census"
	"github.com/collecth5/collect-h5/internal/job/edit"
	"github.com/collecth5/collect-h5/internal/job/report"
	"github.com/collecth5/collect-h5/internal/job/verdict"
	"github.com/collecth5/collect-h5/internal/source"
	"github.com/collecth5/collect-h5/internal/store"
	"github.com/collecth5/collect-h5/internal/store/schema"
)

// Config describes a job. Most fields are the flags of the same names. Stop
// ends the copying after the current part.
type Config struct {
	job.Settings
	Replace, Thorough bool
	Layout            string
	// Where, if set, takes only some runs, and keeps the inputs.
	Where []string
}

// merger copies parts into the output.
type merger struct {
	job    *job.Job
	cfg    *Config
	stored *store.Stored
	merged map[string]bool // the parts that earlier jobs took, as schema.PathFrom gives them
	shapes *job.Shapes
	naming naming
	subset *subset // nil if all runs are taken

	// These are decided by the output, or else by the first sound part.
	options *schema.Options
	// These are nil until there is a sound part.
	writer   *store.Writer
	ledger   *job.Ledger
	verdicts []verdict.Verdict // for the ledger's records, once they are published

	parts []part // in the order of the ledger's records
	// damaged has the collections of which some file is damaged, or may be.
	damaged map[string]bool
	// rivals has the names of refused tables. A part that was not read might have any.
	rivals *verdict.Rivals

	// earlierInput is a part that an earlier job merged and that this command would take too, or "".
	earlierInput string
	// isLate means that the current part is new beside such a one, whose tables it must not replace.
	isLate bool
}

// Run merges the inputs and fills rep, whose Watcher must be set. If ctx ends it stops at once.
func Run(ctx context.Context, cfg Config, rep *report.Report) error {
	if cfg.Layout != "" && !schema.IsLayout(cfg.Layout) {
		return report.Usagef("%v is tree or stack, not %q", flagname.Layout, cfg.Layout)
	}
	subset, err := newSubset(cfg.Where)
	if err != nil {
		return err
	}
	cfg.Keep = cfg.Keep || subset != nil
	return job.Run(ctx, cfg.Settings, rep, func(j *job.Job) error {
		m := &merger{job: j, cfg: &cfg, subset: subset, merged: map[string]bool{}, damaged: map[string]bool{}, shapes: job.NewShapes(cfg.Replace), rivals: verdict.NewRivals(false, false)}
		receipt, err := m.merge()
		if err != nil {
			return err
		}
		if m.ledger != nil {
			err = m.ledger.Delete(receipt, m.verdicts)
		}
		if err != nil {
			return err
		}
		m.clearLocks()
		if m.needsSettling() {
			edit.Settle(j, m.storeConfig())
		}
		return nil
	})
}

func (m *merger) storeConfig() store.Config {
	cfg := m.job.StoreConfig()
	cfg.IgnoreParts = true // They may be the inputs.
	cfg.Replace = m.cfg.Replace
	cfg.Thorough = m.cfg.Thorough
	cfg.Level = codec.DefaultLevel
	return cfg
}

// merge does all that needs the output's lock.
func (m *merger) merge() (commit.Receipt, error) {
	j := m.job
	collection, err := store.Lock(j.Stop, m.storeConfig())
	if err != nil {
		return commit.Receipt{}, err
	}
	defer collection.Close()

	inputs, err := m.prepare(collection)
	if err != nil {
		return commit.Receipt{}, err
	}
	if err := m.subset.findCompanions(j, inputs); err != nil {
		return commit.Receipt{}, err
	}
	if err := m.copyParts(inputs); err != nil {
		return commit.Receipt{}, err
	}
	if m.writer == nil {
		return commit.Receipt{}, j.CheckStrict()
	}
	return m.publish()
}

// prepare learns what the output holds, and returns the inputs.
func (m *merger) prepare(collection *store.Collection) ([]source.Input, error) {
	j := m.job
	m.options = collection.Recorded()
	m.naming.history = collection.History()
	if collection.Exists() {
		layout := collection.Layout()
		if cmp.Or(m.cfg.Layout, layout) != layout {
			return nil, report.Usagef("%s has the %s layout, so %s cannot add to it", j.Output, layout, flagname.Layout.With(m.cfg.Layout))
		}
		m.cfg.Layout = layout
	}
	for _, path := range collection.Merged() {
		m.merged[path] = true
		m.merged[collectionOf(path)] = true // It may have had nothing but parts.
	}
	found, err := j.Search()
	if err != nil {
		return nil, err
	}
	for _, path := range schema.PathsBeside(j.Output, collection.Merged()) {
		if m.cfg.Replace && m.earlierInput == "" && found.Scope.Covers(path) {
			m.earlierInput = path
		}
		if m.subset == nil {
			found.Unmatched.NoteStored(path)
		}
	}
	j.ReportUnmatched(found.Unmatched, "merge")
	m.rivals.CountFolder("", len(j.Refused))
	m.stored, err = collection.Scan(j.Stop, 0, func(e *schema.Entry, ticket store.Ticket) {
		m.noteParameters(e)
		if e.Kind == schema.Numbers {
			m.shapes.CountStored(job.CensusOf(e), e, ticket)
		}
	})
	if err != nil {
		return nil, err
	}
	return m.withParts(found.Inputs)
}

func (m *merger) copyParts(inputs []source.Input) error {
	j := m.job
	j.Watcher.Phase("copying", len(inputs))
	for i := range inputs {
		if j.Stop.Err() != nil {
			j.Stopped = true
			j.Unread = len(inputs) - i
			m.rivals.CountFolder("", 1)
			break
		}
		if err := m.copyPart(inputs[i:]); err != nil {
			return err
		}
		j.Watcher.Advance(1, 0)
	}
	return context.Cause(j.Abort)
}

// publish completes the output, once all tables are in their places.
func (m *merger) publish() (commit.Receipt, error) {
	j := m.job
	if err := m.subset.check(); err != nil && !j.Stopped {
		return commit.Receipt{}, err
	}
	m.review()
	m.keepDamaged()
	used := m.copyRoots()
	drafts, err := m.writer.Finish(j.Publishing(), "merged")
	if err != nil {
		return commit.Receipt{}, err
	}
	for _, part := range used {
		if err := m.copyRest(drafts, part); err != nil {
			return commit.Receipt{}, err
		}
	}
	if err := j.CheckStrict(); err != nil {
		return commit.Receipt{}, err
	}
	facts := m.ledger.Facts()
	facts.HasOutput = facts.HasOutput || !drafts.IsEmpty()
	m.verdicts = verdict.Decide(facts).Verdicts
	return m.ledger.Publish(drafts)
}

// review reports the tables that have given way to others, and the odd shapes
// that a shard could not tell if it had too few tables.
func (m *merger) review() {
	m.shapes.CountNew(m.ledger)
	norms := m.shapes.Norms(census.Rules{AcceptShort: true})
	for r, claims := range m.ledger.Records() {
		for _, c := range claims {
			status := m.writer.Status(c.Ticket)
			if !status.Held && !status.Orphaned {
				m.job.Refuse(m.ledger.About(r, c, "it was salvaged, and another part has a good copy; delete this part if that will do"))
				r.State = verdict.Faulty
			}
			if !status.New || !c.IsTable {
				continue
			}
			if f := norms.Compare(c.Shape); f.Result == census.Odd {
				m.job.Warn(m.ledger.About(r, c, f.Oddness()))
			}
		}
	}
}

func (m *merger) wasMerged(path string) bool { return m.merged[schema.PathFrom(m.job.Output, path)] }

// clearLocks removes the locks of parts that a killed job had just deleted.
func (m *merger) clearLocks() {
	j := m.job
	if j.DryRun {
		return
	}
	var globs []string
	for _, arg := range j.Inputs.Args {
		globs = append(globs, commit.LockPath(arg))
	}
	locks, _ := source.Search(j.Stop, j.FS, source.Query{Args: globs}) // At worst they stay.
	for _, in := range locks.Inputs {
		path := commit.LockTarget(in.Path)
		if !m.wasMerged(path) {
			continue
		}
		if _, err := j.FS.Stat(in.Path); err != nil {
			continue
		}
		patience, cancel := context.WithTimeout(j.Stop, 5*time.Second)
		if lock, err := commit.Acquire(patience, j.FS, path, nil); err == nil {
			lock.Release()
		}
		cancel()
	}
}
