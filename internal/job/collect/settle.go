package collect

import (
	"fmt"
	"maps"
	"slices"

	"github.com/collecth5/collect-h5/internal/job/report"
	"github.com/collecth5/collect-h5/internal/source"
	"github.com/collecth5/collect-h5/internal/store"
	"github.com/collecth5/collect-h5/internal/sys/fsys"
)

// settle publishes what the ledger covers, and then deletes its sources. This
// is the only place where collect deletes.
func (r *run) settle(last bool) error {
	if err := r.judgeShapes(last); err != nil {
		return err
	}
	if err := r.countMissing(last); err != nil {
		return err
	}
	if r.Strict {
		r.Stopped = r.Stopped || r.Stop.Err() != nil
		if n := len(r.Refused) + len(r.Warnings) + len(r.Missing); n > 0 || r.Stopped {
			return fmt.Errorf("--strict allows no refusal, warning or missing run, and there are %d; nothing was published or deleted", n)
		}
	}
	if len(r.claims) == 0 && len(r.Refused) > 0 { // not even --attr is written
		r.Left += len(r.records)
		r.records = r.records[:0]
		return r.Delete(r.ctx, r.FS, r.spareTargets(nil, last), r.Inputs.InFlight)
	}
	until := r.ctx
	if r.Strict {
		until = r.Stop
	}
	published, err := r.w.Commit(until, "collected")
	if err != nil {
		r.Stopped = r.Stopped || r.Strict && until.Err() != nil
		return err
	}
	r.Files = append(r.Files, published...)

	unread := r.unreadNames(last)
	var safe []source.Stored
	if !r.Keep {
		safe = slices.Grow(safe, len(r.records))
	}
	for i := range r.records {
		rec := &r.records[i]
		path := r.inputs[rec.input].Path
		collected := r.Collected
		held := r.count(path, r.claimsOf(i))
		if r.Collected > collected {
			r.Bytes += rec.stamp.Size
		}
		switch {
		case !held || !rec.complete:
			r.Left++
		case len(r.claimsOf(i)) == 0 && !r.w.Exists() && len(r.Files) == 0: // an empty bundle, and no output to show for it
			r.Left++
			r.Refuse(report.Message{Path: path, Reason: "it holds no table"})
		case r.DryRun || r.Keep && path != r.spool:
			r.Kept++
		case len(unread) > 0 && unread[r.nameKey(r.inputs[rec.input])]:
			r.Left++
			r.Refuse(report.Message{Path: path, Reason: store.MayBeReplaced})
		default:
			safe = append(safe, source.Stored{Path: path, Stamp: &rec.stamp})
		}
	}
	err = r.Delete(r.ctx, r.FS, r.spareTargets(safe, last), r.Inputs.InFlight)
	r.records, r.claims, r.runs = r.records[:0], r.claims[:0], nil
	return err
}

// unreadNames returns the keys of the inputs that may yet replace a table of this part.
func (r *run) unreadNames(last bool) map[string]bool {
	keys := map[string]bool{}
	anyName := r.Inputs.Bundles && r.options.Flat // and waiting for all would defeat --part-size
	if r.Replace && (last || !anyName) {
		for _, in := range slices.Concat(r.young, r.inputs[r.finished:]) {
			keys[r.nameKey(in)] = true
		}
	}
	return keys
}

// nameKey is the same for inputs whose tables may have the same names.
func (r *run) nameKey(in source.Input) string {
	if !r.Inputs.Bundles {
		return r.plainName(in.Name)
	} else if r.options.Flat {
		return ""
	}
	folder, _ := source.CutBundleExt(in.Name)
	return folder
}

// spareTargets holds back, until the last part, the sources that a symbolic
// link among the later inputs leads to.
func (r *run) spareTargets(safe []source.Stored, last bool) []source.Stored {
	if last && !r.Stopped {
		return append(safe, r.spared...)
	}
	if r.targets == nil && len(safe) > 0 && !r.Stopped { // after a signal there is no time to look
		r.targets = source.LinkTargets(r.ctx, r.FS, r.inputs[r.finished:], r.Inputs.InFlight)
	}
	return slices.DeleteFunc(safe, func(s source.Stored) bool {
		if stamp := *s.Stamp; r.targets[stamp.ID] {
			r.spared = append(r.spared, source.Stored{Path: s.Path, Stamp: &stamp})
		}
		return r.targets[s.Stamp.ID]
	})
}

// count adds an input's tables to the report, and says whether it may go.
func (r *run) count(path string, claims []claim) (held bool) {
	held = true
	for _, c := range claims {
		name, _ := r.w.Describe(c.ticket)
		if r.w.Holds(c.ticket) {
			r.Count(path, name, c.outcome)
		} else {
			held = false
		}
		if reason := r.w.Objection(c.ticket); reason != "" && (!r.Keep || !r.w.Holds(c.ticket)) {
			held = false
			r.Refuse(r.about(path, name, reason))
		}
	}
	return held
}

// about makes a message about the table called name, from the input at path.
func (r *run) about(path, name, reason string) report.Message {
	if !r.Inputs.Bundles && r.SplitRows == 0 {
		name = ""
	}
	return report.Message{Path: path, Member: name, Reason: reason}
}

// judgeShapes takes back the tables that look unfinished, and warns of other odd ones.
func (r *run) judgeShapes(last bool) error {
	census := maps.Clone(r.w.Shapes())
	for _, s := range r.first.shapes {
		if !last && s.input >= r.finished {
			census[s.shape]++
		}
	}
	usual, count, total := store.Usual(census)
	if 2*count <= total || r.ExpectShape.Rows > 0 && r.ExpectShape.Cols > 0 {
		return nil
	}
	// After a stop the count is incomplete, and the next run can judge better.
	certain := total >= 10 && 10*count >= 9*total || r.Stopped
	isShort := func(s store.Shape) bool {
		return certain && !r.AcceptShort && s.Cols == usual.Cols && s.Rows < usual.Rows
	}

	var short []report.Message
	for i, rec := range r.records {
		for _, c := range r.claimsOf(i) {
			name, shape := r.w.Describe(c.ticket)
			if shape == usual || shape.Rows == 0 || !r.w.IsNew(c.ticket) && r.w.Holds(c.ticket) {
				continue
			}
			m := r.about(r.inputs[rec.input].Path, name, "")
			if isShort(shape) {
				m.Line = shape.Rows
				short = append(short, m)
				if err := r.w.TakeBack(c.ticket); err != nil {
					return err
				}
			} else if r.w.Holds(c.ticket) {
				m.Reason = store.OddShape(shape, usual, count, total)
				r.Warn(m)
			}
		}
	}
	files := fmt.Sprintf("%d files are", len(short))
	if len(short) == 1 {
		files = "1 file is"
	}
	for _, m := range short {
		m.Line, m.Reason = 0, fmt.Sprintf("only %d rows, so its run may be unfinished: %s shorter than the other %d, which are %v; --accept-short takes such files",
			m.Line, files, count, usual)
		r.Refuse(m)
	}
	return nil
}

// countMissing finds the rows of the parameter list that have no result. After
// a stop it would name runs that were merely not reached.
func (r *run) countMissing(last bool) error {
	if r.tally == nil {
		return nil
	}
	for ticket, run := range r.runs {
		if r.w.Holds(ticket) {
			r.tally.Add(run.path, run.params)
		}
	}
	if !last || r.Stopped {
		return nil
	}
	r.Missing = r.tally.Missing()
	if r.MissingOut == "" || r.DryRun {
		return nil
	}
	return r.writeMissing()
}

func (r *run) writeMissing() error {
	if err := fsys.WriteAside(r.MissingOut, r.tally.MissingList()); err != nil {
		return fmt.Errorf("cannot write %s: %w", r.MissingOut, fsys.Cause(err))
	}
	r.MissingList = r.MissingOut
	return nil
}
