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
	"syscall"

	"github.com/collecth5/collect-h5/internal/job"
	"github.com/collecth5/collect-h5/internal/job/collect/intake"
	"github.com/collecth5/collect-h5/internal/job/report"
	"github.com/collecth5/collect-h5/internal/store"
)

// Run collects the inputs and fills rep, whose Watcher must be set. If ctx ends
// it stops at once, with every table in its source or in the output.
func Run(ctx context.Context, cfg Config, rep *report.Report) error {
	if err := cfg.validate(); err != nil {
		return err
	}
	err := job.Run(ctx, cfg.Settings, rep, func(j *job.Job) error { return collect(j, &cfg) })
	if errors.Is(err, syscall.ENOSPC) || errors.Is(err, syscall.EDQUOT) || errors.Is(err, syscall.EFBIG) {
		return fmt.Errorf("%w; --part-size (such as 500M) writes smaller files, and frees the sources of each before the next", err)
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

	c, reading, err := prepare(j, cfg, collection, stdin)
	if err != nil {
		return err
	}
	j.Watcher.Phase("reading", len(c.inputs))
	err = intake.Read(j.Stop, reading, c.inputs, c.enter)
	if errors.Is(err, job.ErrStopped) && j.Abort.Err() == nil {
		j.Stopped = true
		j.Unread = len(c.inputs) - c.finished
	} else if err != nil {
		return err
	}
	defer c.study.reportHeldRuns()
	return c.publish(true)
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
func prepare(j *job.Job, cfg *Config, collection *store.Collection, stdin spool) (*collector, intake.Config, error) {
	var none intake.Config
	options, err := joinOptions(cfg, collection)
	if err != nil {
		return nil, none, err
	}
	list, err := loadSweep(j, cfg, collection, options)
	if err != nil {
		return nil, none, err
	}
	reading := intake.Config{
		FS: j.FS, Jobs: j.Jobs, Query: j.Inputs, Spool: stdin.path, Scratch: collection.Scratch,
		MinAge: cfg.MinAge, StoreOther: cfg.StoreOther || cfg.Inputs.All, Salvage: cfg.Salvage, SplitRows: cfg.SplitRows, Finished: cfg.Finished,
		Parse: cfg.Parse, Options: options, Rules: list.rules, ExpectShape: cfg.ExpectShape,
	}
	reading.Parse.AcceptShort = cfg.AcceptShort
	found, err := findInputs(j, cfg, collection, &reading)
	if err != nil {
		return nil, none, err
	}
	if reading.Own, err = ownFiles(j, cfg, list.paths()); err != nil {
		return nil, none, err
	}

	study := newStudy(j, cfg, found)
	lengths := newLengths(j, cfg, study)
	earlier, err := scanEarlier(j, collection, len(found.Inputs), list, lengths)
	if err != nil {
		return nil, none, err
	}
	if stdin.path != "" {
		found.Inputs = append(found.Inputs, stdin.input(earlier))
	}
	reading.PlainKinds = study.findPlainKinds(reading, found.Inputs)
	first := decideTypes(j.Stop, &reading, found.Inputs, earlier, lengths.needsEvidence(options))
	plan := store.Plan{Options: reading.Options, Attrs: cfg.Attrs, Lists: list.lists, Protects: protector(found.Scope)}
	writer, err := earlier.Begin(plan)
	if err != nil {
		return nil, none, report.Usagef("%s", job.Explain(err))
	}
	reading.Packing = writer.Packing()
	j.Rounding = job.Rounding(options)

	ledger := j.NewLedger(writer, len(found.Inputs))
	ledger.Replacing = cfg.Replace
	lengths.begin(writer, ledger, reading, first)
	study.begin(writer, ledger, reading)
	c := &collector{
		job: j, cfg: cfg, inputs: found.Inputs, stdin: stdin, earlier: earlier, plainName: reading.PlainName,
		writer: writer, ledger: ledger, sweep: list, lengths: lengths, study: study, rivals: newRivals(cfg.Replace, &reading, found),
	}
	return c, reading, nil
}
