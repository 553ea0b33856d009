package collect

import (
	"iter"
	"maps"
	"slices"

	"github.com/collecth5/collect-h5/internal/flagname"
	"github.com/collecth5/collect-h5/internal/job"
	"github.com/collecth5/collect-h5/internal/job/report"
	"github.com/collecth5/collect-h5/internal/job/verdict"
	"github.com/collecth5/collect-h5/internal/source"
	"github.com/collecth5/collect-h5/internal/store/schema"
	"github.com/collecth5/collect-h5/internal/sweep"
)

// runs gathers the facts about the runs of the inputs, for the verdict.
type runs struct {
	job    *job.Job
	nameOf func(path string) string
	// found are the inputs, with those of other shards.
	found     []source.Input
	isSharded bool
	// tree gets the stored names, if there is a chance that they matter. Otherwise it is nil.
	tree *sweep.Tree

	// These are empty until the runs have been found, which most jobs never need.
	sweep *sweep.Sweep
	paths map[string]string // of the folders among the inputs, by name

	trouble map[*sweep.Set]verdict.Cause
	// held has the runs that have kept a file which could have gone otherwise.
	held map[*sweep.Set]bool
}

func newRuns(j *job.Job, found []source.Input, isSharded, needsStored bool) *runs {
	r := &runs{job: j, nameOf: source.Namer(), found: found, isSharded: isSharded, trouble: map[*sweep.Set]verdict.Cause{}, held: map[*sweep.Set]bool{}}
	if needsStored {
		r.tree = sweep.NewTree()
	}
	return r
}

// nameOfStored returns the name that the source of an entry would have as an input of this job.
func (r *runs) nameOfStored(e *schema.Entry) string {
	if e.Bundle != "" {
		return e.Path()
	}
	return r.nameOf(e.Filename)
}

// addStored adds an entry of an earlier job, so that this job sees the runs that that one saw.
func (r *runs) addStored(name string, e *schema.Entry) {
	if folder, isBundled := source.CutBundleExt(e.Bundle); isBundled {
		r.tree.AddBundle(folder)
	}
	if !e.IsFolder() && !e.IsOriginal() {
		r.tree.AddFile(name)
	}
}

// find finds the runs, once.
func (r *runs) find(isResult func(kind string) bool) {
	if r.sweep != nil {
		return
	}
	if r.tree == nil {
		r.tree = sweep.NewTree()
	}
	r.paths = map[string]string{}
	for _, in := range r.found {
		if in.IsFolder() {
			r.paths[in.Name] = in.Path
		} else if in.Form != source.Bundle {
			r.tree.AddFile(in.Name)
		}
	}
	for name := range r.paths {
		// What other shards have left of an input folder must not pass for one run.
		_, isInside := r.paths[sweep.FolderOf(name)]
		if isInside || !r.isSharded || isDealtWhole(name, r.job.Inputs) {
			r.tree.AddFolder(name)
		}
	}
	if takesWorkingDir(r.job.Inputs) && !r.isSharded {
		r.tree.AddFolder("")
	}
	r.sweep = r.tree.Sweep(isResult)
}

// setOf returns the set of a file or folder. A bundle stays or goes by itself.
func (r *runs) setOf(name string, isFolder bool) *sweep.Set {
	if isFolder {
		return r.sweep.OfFolder(name)
	}
	return r.sweep.Of(name)
}

func (r *runs) setOfInput(in source.Input) *sweep.Set {
	if in.Form == source.Bundle {
		return nil
	}
	return r.setOf(in.Name, in.IsFolder())
}

func (r *runs) setOfRecord(record *job.Record) *sweep.Set {
	if record.Stamp.IsContainer || record.Temporary {
		return nil
	}
	name := r.nameOf(record.Path)
	_, isFolder := r.paths[name]
	return r.setOf(name, isFolder)
}

// noteTrouble notes that a set must stay, and reports whether that is news.
func (r *runs) noteTrouble(set *sweep.Set, cause verdict.Cause) bool {
	if set == nil || r.trouble[set] != 0 || !verdict.Spreads(set, cause) {
		return false
	}
	r.trouble[set] = cause
	return true
}

// noteOutcome remembers the trouble that a verdict has found, for the parts that follow.
func (r *runs) noteOutcome(facts verdict.Facts, outcome verdict.Outcome) {
	for _, set := range sorted(maps.Keys(outcome.Trouble)) {
		r.noteTrouble(set, outcome.Trouble[set])
		if outcome.Trouble[set] == verdict.NotStarted {
			r.refuseNotStarted(set)
		}
	}
	for i, v := range outcome.Verdicts {
		if v == verdict.WithRun {
			r.held[facts.Sources[i].Set] = true
		}
	}
}

func (r *runs) refuseNotStarted(set *sweep.Set) {
	reason := "it has no table or few files, unlike other folders like it, so its run may be unfinished; " + flagname.AcceptShort.String() + " takes such folders"
	if !set.IsFolder {
		reason = "no table has its values, unlike other files like it, so its run may be unfinished; " + flagname.AcceptShort.String() + " takes such files"
	}
	r.job.Refuse(report.Message{Path: r.pathOf(set), Reason: reason})
}

// pathOf returns what a set is called in messages.
func (r *runs) pathOf(set *sweep.Set) string {
	if path, isInput := r.paths[set.Name]; isInput {
		return path
	}
	if set.IsFolder {
		return set.Name + "/"
	}
	return set.Name
}

// reportHeld names the runs that have stayed whole because of something in them.
func (r *runs) reportHeld() {
	for _, set := range sorted(maps.Keys(r.trouble)) {
		isWorthNaming := r.held[set] || set.IsFolder && r.job.Inputs.All
		if isWorthNaming && r.trouble[set] != verdict.Unread && !r.isInTrouble(set.Above) {
			r.job.HeldRuns = append(r.job.HeldRuns, r.pathOf(set))
		}
	}
}

func (r *runs) isInTrouble(set *sweep.Set) bool {
	return set != nil && (r.trouble[set] != 0 || r.isInTrouble(set.Above))
}

func sorted(sets iter.Seq[*sweep.Set]) []*sweep.Set {
	return slices.SortedFunc(sets, func(a, b *sweep.Set) int { return source.Compare(a.Name, b.Name) })
}
