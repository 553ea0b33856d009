package merge

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/collecth5/collect-h5/internal/commit"
	"github.com/collecth5/collect-h5/internal/flagname"
	"github.com/collecth5/collect-h5/internal/job"
	"github.com/collecth5/collect-h5/internal/job/parameters"
	"github.com/collecth5/collect-h5/internal/job/report"
	"github.com/collecth5/collect-h5/internal/job/verdict"
	"github.com/collecth5/collect-h5/internal/params"
	"github.com/collecth5/collect-h5/internal/source"
	"github.com/collecth5/collect-h5/internal/store"
	"github.com/collecth5/collect-h5/internal/store/read"
	"github.com/collecth5/collect-h5/internal/store/rescue"
	"github.com/collecth5/collect-h5/internal/store/rewrite"
	"github.com/collecth5/collect-h5/internal/store/schema"
	"github.com/collecth5/collect-h5/internal/store/verify"
	"github.com/collecth5/collect-h5/internal/sys/fsys"
	"github.com/collecth5/collect-h5/internal/value/attr"
)

// part is an input whose tables have been copied.
type part struct {
	info   fsys.Info // of the version that was read
	root   schema.Root
	tables *rewrite.Copied // nil if it is damaged
}

// openPart is an input that is being read.
type openPart struct {
	*read.Reader
	file *commit.Published
}

var (
	errAbsent  = errors.New("no such file (a shard without inputs writes none)")
	errChanged = errors.New("it changed after it was read; run again")
)

// open returns a part that needs closing even with an error. If only its contents are at fault, it has a file.
func open(files fsys.FS, path string) (p *openPart, err error) {
	p = new(openPart)
	if p.file, err = commit.Open(files, path); p.file == nil {
		return p, cmp.Or(err, errAbsent)
	}
	p.Reader, err = read.NewReader(p.file, p.file.Info.Size, path)
	return p, err
}

// close cannot fail in a way that matters, since the part was only read.
func (p *openPart) close() {
	p.closeReader()
	if p.file != nil {
		_ = p.file.Close()
	}
}

func (p *openPart) closeReader() {
	if p.Reader != nil {
		_ = p.Close()
	}
}

// copyPart copies the first of the parts that are still to do. It fails only for what ends the job.
func (m *merger) copyPart(rest []source.Input) error {
	j, path := m.job, rest[0].Path
	stamp, stampErr := m.stamp(path)
	if stampErr == nil && m.isOutput(stamp) {
		j.Watcher.Detail("%s: passed over, as it is the output", path)
		return nil
	}
	p, err := open(j.FS, path)
	defer p.close()
	switch {
	case err != nil && !read.IsDamaged(err):
		return m.refusePart(path, err)
	case stampErr != nil:
		return m.refusePart(path, fsys.Cause(stampErr))
	case stamp.ID != p.file.Info.ID:
		return m.refusePart(path, errChanged)
	case err == nil:
		err = m.admit(p.Reader)
	}
	var found *rescue.File
	damage := err
	if read.IsDamaged(damage) {
		found, err = m.searchPart(p, path, damage)
	}
	if err != nil {
		return m.refusePart(path, err)
	}

	if m.writer == nil {
		if err := m.begin(p.Reader, rest); err != nil {
			return err
		}
	}
	if p.Options != nil {
		j.Rounding = cmp.Or(j.Rounding, job.Rounding(*p.Options))
	}
	m.isLate = m.earlierInput != "" && !m.wasMerged(path)
	var tables *rewrite.Copied
	complete := false
	if found == nil {
		tables, complete, err = m.copyTables(p.Reader)
	} else {
		err = m.copyFound(found, damage)
	}
	record := job.Record{Path: path, Stamp: stamp, Several: true, IsCollection: true}
	record.Stamp.IsContainer = true
	if !complete {
		record.State = verdict.Faulty
	}
	m.ledger.Close(record)
	m.parts = append(m.parts, part{p.file.Info, p.Root, tables})
	return err
}

// isOutput also knows an empty output, which the collection counts as none.
func (m *merger) isOutput(stamp source.Stamp) bool {
	if stamp.Size > 0 {
		return m.stored.Is(stamp.ID)
	}
	output, err := m.job.FS.Stat(m.job.Output)
	return err == nil && output.ID == stamp.ID
}

// stamp notes what a part is before any of it is read, so that no later change can go unseen.
func (m *merger) stamp(path string) (source.Stamp, error) {
	f, err := source.Open(m.job.FS, path)
	if err != nil {
		return source.Stamp{}, err
	}
	defer f.Close() //nolint:errcheck // It is only read.
	stamp := f.Stamp
	if !m.job.Keep && !m.job.DryRun && !m.stored.Is(stamp.ID) {
		stamp.Sum, err = f.Sum()
	}
	return stamp, err
}

// refusePart reports a part of which nothing is taken.
func (m *merger) refusePart(path string, cause error) error {
	j := m.job
	isAbsent := errors.Is(cause, errAbsent)
	if j.Abort.Err() != nil {
		return context.Cause(j.Abort)
	}
	if isAbsent && m.wasMerged(path) {
		j.Gone++
		return nil
	}
	if !isAbsent {
		j.Left++
	}
	m.rivals.CountFolder("", 1)
	j.Refuse(report.Message{Path: path, Reason: aboutIt(cause, path)})
	return nil
}

// admit checks a part before any of it is copied, so that a damaged one does not stop the others.
func (m *merger) admit(r *read.Reader) error {
	// Options that are damaged differ for that reason.
	if err := m.checkOptions(r); err != nil && !r.OptionsChanged {
		return err
	}
	var damage error
	var changed []report.Message
	err := verify.File(m.job.Abort, r, m.job.Jobs, m.cfg.Thorough, func(v verify.Result) {
		if v.Err != nil && damage == nil {
			damage = r.Fail(v.Name, v.Err)
		}
		if v.Warning != "" && !v.IsEdited {
			changed = append(changed, report.Message{Path: r.Path, Member: v.Name, Reason: v.Warning})
		}
	})
	if err := cmp.Or(err, damage); err != nil {
		return err
	}
	// What has changed may be damage, so the copy of it must not become the only one.
	for _, message := range changed {
		message.Reason += "; it is copied as it stands, and the input stays"
		m.job.Refuse(message)
		m.damaged[collectionOf(r.Path)] = true
	}
	return nil
}

func (m *merger) checkOptions(r *read.Reader) error {
	if d := m.differences(r); len(d) > 0 {
		return fmt.Errorf("it was made %s, and %s %s", d[0].Is, m.job.Output, d[0].Was)
	}
	return nil
}

// copyTables copies the tables of a part, and reports whether all were taken.
func (m *merger) copyTables(r *read.Reader) (tables *rewrite.Copied, complete bool, err error) {
	rules, err := params.NewRules(m.options.Pattern, nil)
	if err != nil {
		return nil, false, err
	}
	r.TeachNames(rules)
	complete = true
	refuse := func(e *schema.Entry, refusal error) {
		name, reason := e.Name, m.explain(refusal)
		complete = false
		m.rivals.CountFile(strings.TrimPrefix(name, schema.FilesGroup+"/"), 1)
		m.job.Refuse(report.Message{Path: r.Path, Member: name, Reason: reason})
	}
	takes := func(e *schema.Entry) bool {
		if e.Source == nil {
			e.Params = rules.Complete(e.Name, e.Params)
		}
		if r.Searched && e.ParamsChanged() { // Of any other file, admit has said so.
			m.job.Warn(report.Message{Path: r.Path, Member: e.Name, Reason: verify.ParamsChanged})
		}
		return m.subset.takes(e)
	}
	// A table from a damaged input may have lost parameters, so after one no copy passes for a mere rereading.
	countsAll := len(parameters.ByHand(r.History).Set) > 0 || len(m.damaged) > 0
	isEdited := func(tables []*schema.Entry) bool { return countsAll || hasOwnParams(tables, rules) }
	tables, err = m.writer.CopyTables(m.job.Abort, r, store.Merge{IsEdited: isEdited, Takes: takes, Added: m.claim, Refused: refuse})
	return tables, complete, err
}

// hasOwnParams reports whether the tables of a source have a parameter that neither its path nor a
// header gives. That may come from a list or from another program, and be known nowhere else.
func hasOwnParams(tables []*schema.Entry, rules *params.Rules) bool {
	for _, e := range tables {
		path := parameters.PathOf(e)
		own := e.TreeParams()
		for _, header := range []string{e.Header, tables[0].Header} {
			if len(own) > 0 {
				given, _, _ := rules.For(path, header) // A path that does not fit gives none.
				own = slices.DeleteFunc(own, func(p attr.Attr) bool { return attr.Equal(p.Value, attr.Get(given, p.Name)) })
			}
		}
		if len(own) > 0 {
			return true
		}
	}
	return false
}

func (m *merger) explain(refusal error) string {
	if store.RemedyFor(refusal) != store.ReplaceAlone {
		return job.Explain(refusal)
	}
	return fmt.Sprintf("%s holds another table of this name, perhaps from an earlier input of this command, such as %s; %v drops that only for a command that names this part alone, and another output keeps both",
		m.job.Output, m.earlierInput, flagname.Replace)
}

// claim notes that the part needs the tables of one source in the output.
func (m *merger) claim(copies []store.Copy) {
	for _, c := range copies {
		claim := job.Claim{Ticket: c.Ticket, Outcome: c.Outcome, IsTable: c.Entry.Kind == schema.Numbers}
		if claim.IsTable {
			claim.Shape = m.shapes.Note(job.CensusOf(c.Entry), c.Entry.Params)
		}
		m.ledger.Claim(claim)
		m.noteParameters(c.Entry)
	}
}
