package collect

import (
	"errors"
	"fmt"
	"io/fs"
	"path"

	"github.com/collecth5/collect-h5/internal/h5"
	"github.com/collecth5/collect-h5/internal/job"
	"github.com/collecth5/collect-h5/internal/job/collect/intake"
	"github.com/collecth5/collect-h5/internal/job/report"
	"github.com/collecth5/collect-h5/internal/job/verdict"
	"github.com/collecth5/collect-h5/internal/source"
	"github.com/collecth5/collect-h5/internal/store"
	"github.com/collecth5/collect-h5/internal/store/schema"
	"github.com/collecth5/collect-h5/internal/sys/fsys"
	"github.com/collecth5/collect-h5/internal/value/attr"
	"github.com/collecth5/collect-h5/parse"
)

// collector takes the items of all inputs in order, gives their tables to the
// writer, and keeps the ledger.
type collector struct {
	job     *job.Job
	cfg     *Config
	reading intake.Config
	stdin   spool
	earlier *earlier
	// ownsName reports whether a base name is that of one of the collection's files.
	ownsName func(base string) bool

	inputs    []source.Input
	elsewhere []source.Input // those of other shards
	problems  []source.Problem
	first     *sample

	writer *store.Writer
	ledger *job.Ledger

	// These gather facts for the verdict.
	lengths   *lengths
	kinds     *kinds
	runs      *runs
	rivals    *verdict.Rivals // nil unless the job replaces
	occupants []occupant      // when the job began
	busyAhead []source.Input  // those that could not be read when they were counted ahead
	links     links
	awaited   linkTargets
	listed    *listed // nil until it is needed

	// These gather what the report says.
	lists    *lists
	naming   *naming
	overview overview
	trial    textTrial

	finished int // inputs
	open     *openInput
}

// openInput is the input whose items are arriving. What there is to say about it
// waits for its ending: in a damaged bundle, complaints about members would mislead.
type openInput struct {
	source.Input
	refusals, warnings []report.Message
	footers            []footerWarning
	// refusedPaths are those of its members that were refused.
	refusedPaths []string
	// length is that of an input that is not one table or file of blocks: the rows of its pieces, or its lines.
	length int
	params []attr.Attr
	// The pieces of one file are stored all or not at all, or those of two files could be mixed.
	file struct {
		path    string
		first   int // of its claims
		refused bool
		isOpen  bool // more of its pieces are to come
		// These are the numbers of messages before it.
		refusals, warnings, footers int
	}
}

// enter takes the next item.
func (c *collector) enter(it *intake.Item) error {
	if c.open == nil {
		// A part ends only between inputs, since a bundle is provisional until its end.
		if err := c.publishIfFull(it); err != nil {
			return err
		}
		c.open = &openInput{Input: c.inputs[it.Input]}
	}
	if it.End == nil || it.End.Err == nil {
		if err := c.take(it); err != nil {
			return err
		}
	}
	if it.End == nil {
		c.job.Watcher.Advance(0, it.Progress)
		return nil
	}
	c.job.Watcher.Advance(1, it.Progress)
	return c.close(it.End)
}

// take adds an item's table, or notes why there is none.
func (c *collector) take(it *intake.Item) error {
	if it.Retracts != intake.Nothing {
		return c.retract(it.Retracts)
	}
	file := &c.open.file
	if it.Path != file.path || it.HasTable && it.Piece == 0 && !it.Table.IsOriginal() {
		file.path = it.Path
		file.first = len(c.ledger.Open())
		file.refused = false
		file.refusals = len(c.open.refusals)
		file.warnings = len(c.open.warnings)
		file.footers = len(c.open.footers)
		file.isOpen = false
	}
	if it.HasTable {
		file.isOpen = it.Table.Source.Piece && it.NextPiece == ""
	}
	refusal := it.Refusal
	if it.HasTable && !file.refused {
		refusal = c.add(it)
		if _, isRefusal := errors.AsType[*h5.Refusal](refusal); refusal != nil && !isRefusal {
			return refusal
		}
	}
	if refusal == nil {
		return nil
	}
	c.open.refusals = append(c.open.refusals, message(c.open.Path, it.Member, refusal))
	c.open.refusedPaths = append(c.open.refusedPaths, it.Path)
	if it.Refusal != nil && c.cfg.SplitRows == 0 && !file.isOpen { // It has no pieces, and an earlier member of its name stands.
		return nil
	}
	file.refused = true
	return c.ledger.Withdraw(file.first)
}

// retract takes back what the open input has given, and what was to be said about that.
func (c *collector) retract(extent intake.Extent) error {
	in := c.open
	if extent == intake.WholeInput {
		*in = openInput{Input: in.Input}
	}
	in.refusals = in.refusals[:in.file.refusals]
	in.warnings = in.warnings[:in.file.warnings]
	in.footers = in.footers[:in.file.footers]
	return c.ledger.Withdraw(in.file.first)
}

// add gives an item's table to the writer.
func (c *collector) add(it *intake.Item) error {
	t := &it.Table
	t.More = t.Source.Piece && it.NextPiece == ""
	if c.cfg.Inputs.All {
		c.kinds.count(it, c.writer)
	}
	ticket, outcome, err := c.writer.Add(c.job.Abort, t)
	if err != nil {
		return err
	}
	claim := job.Claim{Ticket: ticket, Outcome: outcome, IsTable: t.Kind == schema.Numbers}
	if claim.IsTable {
		claim.Shape = c.lengths.note(it)
		c.lists.expect(ticket, t)
	}
	if it.NoTable != nil {
		c.kinds.noteOther(ticket, it, message(c.open.Path, it.Member, it.NoTable))
	}
	c.ledger.Claim(claim)
	c.naming.noteNew(it, outcome)
	c.open.noteLength(it)
	c.trial.add(it)

	in := c.open
	for _, w := range it.Warnings {
		in.warnings = append(in.warnings, report.Message{Path: in.Path, Member: it.Member, Line: w.Line, Reason: w.Reason})
	}
	if w := it.FooterWarning; w.Reason != "" {
		in.footers = append(in.footers, footerWarning{report.Message{Path: in.Path, Member: it.Member, Line: w.Line, Reason: w.Reason}, claim.Shape})
	}
	if it.Inexact == nil {
		return nil
	}
	m := report.Message{Path: in.Path, Member: it.Member}
	if c.job.Keep && in.Path != c.stdin.path {
		m.Reason = fmt.Sprintf("extract cannot give it back byte for byte: %v", fsys.Cause(it.Inexact))
		in.warnings = append(in.warnings, m)
	} else {
		m.Reason = fmt.Sprintf("stored, but not deleted, because extract could not give it back byte for byte: %v", fsys.Cause(it.Inexact))
		in.refusals = append(in.refusals, m)
	}
	return nil
}

// close ends the ledger's entry for the open input.
func (c *collector) close(end *intake.Ending) error {
	in := c.open
	c.open = nil
	if end.Err != nil {
		return c.spoil(in.Input, end.Err)
	}
	c.finished++
	c.resolveRival(in.Input, in.refusedPaths)
	record := job.Record{Path: in.Path, Stamp: end.Stamp, Temporary: in.Path == c.stdin.path}
	record.Stamp.IsContainer = in.Form == source.Bundle
	record.Several = in.Form == source.Bundle || len(c.ledger.Open()) > 1 || c.cfg.SplitRows > 0
	if len(in.refusals) > 0 {
		record.State = verdict.Faulty
	}
	c.ledger.Close(record)
	if end.Stamp.HidesWriters() && in.Form == source.Plain {
		c.lengths.noteSource(in)
	}
	for _, m := range in.refusals {
		c.job.Refuse(m)
	}
	if in.file.refused && in.Form != source.Bundle { // The tables that the warnings were about are gone.
		return nil
	}
	for _, m := range in.warnings {
		c.job.Warn(m)
	}
	c.lengths.footers = append(c.lengths.footers, in.footers...)
	return nil
}

// spoil takes back the tables of an input that was not read to a good end.
func (c *collector) spoil(in source.Input, cause error) error {
	if err := c.ledger.Withdraw(0); err != nil {
		return err
	}
	j := c.job
	isAbsent := errors.Is(cause, fs.ErrNotExist)
	switch {
	case intake.IsFatal(cause) || errors.Is(cause, job.ErrStopped):
		return cause
	case errors.Is(cause, intake.ErrYoung):
		j.Young++
		c.noteUnread(in, verdict.TooYoung)
		j.Watcher.Detail("%s: passed over, as it was modified less than %v ago", in.Path, c.cfg.MinAge)
	case errors.Is(cause, intake.ErrOurs):
		c.resolveRival(in, nil)
		j.Watcher.Detail("%s: passed over, as it is %v", in.Path, cause)
	case isAbsent && (c.earlier.hasSource(in.Name) || c.earlier.hasSource(source.Clean(in.Path))):
		c.resolveRival(in, nil)
		j.Gone++
	case isAbsent && c.earlier.Has(c.reading.PlainName(in.Name)): // It was stored under another path, or is still to come.
		j.Gone++
	case isAbsent:
		j.Refuse(message(in.Path, "", cause))
	case in.Path == c.stdin.path && c.stdin.isEmpty:
		j.Refuse(report.Message{Path: "standard input", Reason: "it is empty"})
	case errors.Is(cause, source.ErrOpen):
		c.noteUnread(in, verdict.Open)
		j.Refuse(message(in.Path, "", cause))
	default:
		c.noteUnread(in, verdict.Faulty)
		j.Refuse(message(in.Path, "", cause))
	}
	c.finished++
	return nil
}

// noteUnread enters an input that is there but has given nothing, since it may keep its run.
func (c *collector) noteUnread(in source.Input, state verdict.State) {
	record := job.Record{Path: in.Path, State: state}
	record.Stamp.IsContainer = in.Form == source.Bundle
	c.ledger.Close(record)
	if c.cfg.Inputs.All && state != verdict.Faulty {
		c.kinds.noteBusy(in)
	}
}

// isOwnName reports whether a base name is that of a file which this job writes.
func (c *collector) isOwnName(base string) bool {
	return c.ownsName(base) || base == path.Base(c.stdin.path) || base == path.Base(c.cfg.MissingOut)
}

func message(path, member string, err error) report.Message {
	if e, ok := errors.AsType[*parse.Error](err); ok {
		return report.Message{Path: path, Member: member, Line: e.Line, Reason: e.Reason}
	}
	if _, ok := errors.AsType[*h5.Refusal](err); ok {
		return report.Message{Path: path, Member: member, Reason: job.Explain(err)}
	}
	return report.Message{Path: path, Member: member, Reason: fsys.Cause(err).Error()}
}
