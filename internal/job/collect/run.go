// Package collect is the main job: it turns text tables into a collection, and
// then deletes them.
//
//	find → read → parse → encode → write → sync → verify → publish → delete
//	       ──── package intake ───  in order
package collect

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"syscall"

	"github.com/collecth5/collect-h5/internal/flagname"
	"github.com/collecth5/collect-h5/internal/job"
	"github.com/collecth5/collect-h5/internal/job/collect/intake"
	"github.com/collecth5/collect-h5/internal/job/edit"
	"github.com/collecth5/collect-h5/internal/job/parameters"
	"github.com/collecth5/collect-h5/internal/job/report"
	"github.com/collecth5/collect-h5/internal/job/verdict"
	"github.com/collecth5/collect-h5/internal/source"
	"github.com/collecth5/collect-h5/internal/store"
	"github.com/collecth5/collect-h5/internal/store/schema"
)

// Run collects the inputs and fills rep, whose Watcher must be set. If ctx ends
// it stops at once, with every table in its source or in the output.
func Run(ctx context.Context, cfg Config, rep *report.Report) error {
	if err := cfg.validate(); err != nil {
		return err
	}
	err := job.Run(ctx, cfg.Settings, rep, func(j *job.Job) error { return collect(j, &cfg) })
	if errors.Is(err, syscall.ENOSPC) || errors.Is(err, syscall.EDQUOT) || errors.Is(err, syscall.EFBIG) {
		return fmt.Errorf("%w; %v (such as 500M) writes smaller files, and frees the sources of each before the next", err, flagname.PartSize)
	}
	return err
}

func collect(j *job.Job, cfg *Config) error {
	stdin, err := takeStdin(j)
	defer stdin.leave(j)
	if err != nil {
		return err
	}
	collection, err := store.Lock(j.Stop, storeConfig(j, cfg))
	if err != nil {
		return err
	}
	defer collection.Close()

	c, err := prepare(j, cfg, collection, stdin)
	if err != nil {
		return err
	}
	j.Watcher.Phase("reading", len(c.inputs))
	err = intake.Read(j.Stop, c.reading, c.inputs, c.enter)
	if errors.Is(err, job.ErrStopped) && j.Abort.Err() == nil {
		j.Stopped = true
		j.Unread = len(c.inputs) - c.finished
	} else if err != nil {
		return err
	}
	defer c.runs.reportHeld()
	if err := c.publish(true); err != nil {
		return err
	}
	hand := parameters.ByHand(collection.History())
	needsSettling := j.Stored() && c.naming.needsSettling(hand)
	if j.Collected > 0 || needsSettling {
		j.Unclear = c.naming.review.Unclear(hand)
	}
	if needsSettling {
		collection.Close()
		edit.Settle(j, storeConfig(j, cfg))
	}
	return nil
}

func storeConfig(j *job.Job, cfg *Config) store.Config {
	s := j.StoreConfig()
	s.NewParts = cfg.PartSize > 0
	s.Replace = cfg.Replace
	s.Thorough = cfg.Thorough
	s.Level = cfg.Level
	return s
}

// prepare finds the inputs, learns what is stored, and decides how to store the rest.
func prepare(j *job.Job, cfg *Config, collection *store.Collection, stdin spool) (*collector, error) {
	options, err := joinOptions(cfg, collection)
	if err != nil {
		return nil, err
	}
	list, err := loadLists(j, cfg, collection, options)
	if err != nil {
		return nil, err
	}
	reading := intake.Config{
		FS: j.FS, Jobs: j.Jobs, Query: j.Inputs, Spool: stdin.path, Scratch: collection.Scratch,
		MinAge: cfg.MinAge, StoreOther: cfg.StoreOther || cfg.Inputs.All, Salvage: cfg.Salvage, SplitRows: cfg.SplitRows, Finished: cfg.Finished,
		Parse: cfg.Parse, Options: options, Rules: list.rules, ExpectShape: cfg.ExpectShape,
	}
	reading.Parse.AcceptShort = cfg.AcceptShort
	reading.Parse.NamedNumbers = !cfg.Inputs.All // Among all files of a run, such lines are as often its input.
	found, err := findInputs(j, cfg, collection, stdin)
	if err != nil {
		return nil, err
	}
	if reading.Own, err = ownFiles(j, cfg, list.paths()); err != nil {
		return nil, err
	}
	inputs, elsewhere := cfg.Shard.split(found.Inputs, j.Inputs, reading.PlainName)
	if cfg.Inputs.All && cfg.PartSize > 0 {
		inputs = groupRuns(inputs)
	}

	occupants := findOccupants(inputs, j.Inputs)
	runs := newRuns(j, found.Inputs, cfg.Shard.Of > 0, cfg.Inputs.All || len(occupants) > 0)
	kinds := newKinds(j.Inputs.Filter)
	naming := newNaming(j, list.rules, options.Config, inputs)
	lengths := newLengths(cfg)
	earlier, err := scanEarlier(j, collection, len(inputs), func(e *schema.Entry, ticket store.Ticket) {
		lengths.countStored(e, ticket)
		list.countStored(e)
		naming.noteStored(e)
		noteStored(found.Unmatched, e)
		if runs.tree != nil && e.HasSource() {
			name := runs.nameOfStored(e)
			runs.addStored(name, e)
			kinds.countStored(name, e)
		}
	})
	if err != nil {
		return nil, err
	}
	j.ReportUnmatched(found.Unmatched, "collect")
	if stdin.path != "" {
		inputs = append(slices.Clip(inputs), stdin.input(earlier))
	}
	if inputs, err = naming.learn(cfg, &reading, inputs, elsewhere); err != nil {
		return nil, err
	}

	first := decideTypes(j.Stop, &reading, inputs, earlier, lengths.needsEvidence())
	plan := store.Plan{Options: reading.Options, Attrs: cfg.Attrs, Lists: list.batches, Protects: protector(found.Scope)}
	if j.Inputs.Bundles && collection.Exists() {
		plan.Expected = job.GuessTables(j.FS, inputs)
	}
	writer, err := earlier.Begin(plan)
	if err != nil {
		return nil, report.Usagef("%s", job.Explain(err))
	}
	reading.Packing = writer.Packing()
	j.Rounding = job.Rounding(options)

	var rivals *verdict.Rivals
	if cfg.Replace {
		rivals = newRivals(options, inputs, found.Problems)
	}
	return &collector{
		job: j, cfg: cfg, reading: reading, stdin: stdin, earlier: earlier, ownsName: collection.Owns,
		inputs: inputs, elsewhere: elsewhere, problems: found.Problems, first: first,
		writer: writer, ledger: j.NewLedger(writer, len(inputs), rivals), rivals: rivals,
		lists: list, naming: naming, lengths: lengths, kinds: kinds, runs: runs, occupants: occupants, links: findLinks(j, found.Inputs),
	}, nil
}

// noteStored shows the source of an entry to the patterns that have matched nothing.
func noteStored(unmatched source.Unmatched, e *schema.Entry) {
	if e.Bundle != "" {
		unmatched.NoteStoredName(e.Bundle)
	} else if e.HasSource() {
		unmatched.NoteStored(e.Filename)
	}
}
