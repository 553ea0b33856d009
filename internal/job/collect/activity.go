package collect

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"path"
	"slices"
	"strings"
	"sync"

	"github.com/collecth5/collect-h5/internal/job/report"
	"github.com/collecth5/collect-h5/internal/job/verdict"
	"github.com/collecth5/collect-h5/internal/source"
	"github.com/collecth5/collect-h5/internal/sweep"
	"github.com/collecth5/collect-h5/internal/sys/fsys"
	"github.com/collecth5/collect-h5/internal/sys/parallel"
	"github.com/collecth5/collect-h5/internal/sys/procs"
)

// This file finds the runs that show life although none of their files is open. A
// program that appends with >> has its file closed most of the time.

// An occupant is a process that works in a folder of the inputs, or below it.
type occupant struct {
	procs.Process
	folder  string // its name
	isBelow bool
}

// findOccupants looks for other processes in the folders of the inputs.
func findOccupants(inputs []source.Input, q source.Query) (occupants []occupant) {
	folders := foldersOf(inputs)
	if takesWorkingDir(q) {
		folders[""] = "."
	}
	if len(folders) == 0 {
		return nil
	}
	others := sync.OnceValue(procs.Others)
	words := map[string]bool{}
	for _, dir := range procs.WorkingDirs() {
		for word := range strings.SplitSeq(dir, "/") {
			words[word] = true
		}
	}
	// Following links takes several calls, so most folders are ruled out by their names, unless they are links.
	names := slices.Sorted(maps.Keys(folders))
	mayBeOccupied := make([]bool, len(names))
	_ = parallel.Each(len(names), q.InFlight, func(i int) error { // Nothing here fails.
		mayBeOccupied[i] = names[i] == "" || words[path.Base(names[i])] || isLink(folders[names[i]])
		return nil
	})
	for i, name := range names {
		if !mayBeOccupied[i] {
			continue
		}
		location := source.RealPath(folders[name])
		for _, p := range others() {
			if p.Dir == location || q.All && strings.HasPrefix(p.Dir, location+"/") {
				occupants = append(occupants, occupant{p, name, p.Dir != location})
			}
		}
	}
	return occupants
}

func isLink(folder string) bool {
	_, err := os.Readlink(strings.TrimRight(folder, "/"))
	return err == nil
}

// foldersOf returns the paths of the folders that the inputs are or lie in, by name.
func foldersOf(inputs []source.Input) map[string]string {
	folders := map[string]string{}
	for _, in := range inputs {
		name, typed := in.Name, in.Path
		if !in.IsFolder() {
			name, typed = sweep.FolderOf(name), fsys.Dir(typed)
		}
		for name != "" && folders[name] == "" && in.Form != source.Bundle {
			folders[name] = typed
			name, typed = sweep.FolderOf(name), fsys.Dir(strings.TrimRight(typed, "/"))
		}
	}
	return folders
}

// noteOccupants keeps the runs in whose folders those processes work, and reports whether that is news.
func (r *runs) noteOccupants(occupants []occupant) (isNews bool) {
	for _, o := range occupants {
		if folder := r.sweep.OfFolder(o.folder); o.isBelow && (folder == nil || !folder.IsRun) {
			continue
		}
		isNews = r.noteInUse(o.folder, fmt.Sprintf("%v works in its folder", o.Process)) || isNews
	}
	return isNews
}

// noteInUse keeps the runs of a folder, unless that holds a sweep, and reports whether that is news.
func (r *runs) noteInUse(folder, sign string) (isNews bool) {
	for _, set := range sorted(slices.Values(r.sweep.WorkingIn(folder))) {
		if r.noteTrouble(set, verdict.InUse) {
			isNews = true
			r.job.Busy++
			r.job.Refuse(report.Message{Path: r.pathOf(set), Reason: "its run may be going, since " + sign})
		}
	}
	return isNews
}

// recheck looks once more at the runs that are to go, before any of their files
// does. It corrects the facts, and reports whether there was anything to correct.
func (c *collector) recheck(facts verdict.Facts, verdicts []verdict.Verdict) bool {
	going := map[*sweep.Set]int{}
	for i, s := range facts.Sources {
		if verdicts[i] == verdict.Goes && s.Set != nil && !s.IsFolder {
			going[s.Set]++
		}
	}
	if len(going) == 0 || !facts.WholeRuns {
		return false
	}
	hasChanged := c.findChanged(facts, verdicts, going)
	hasNewcomers := c.findNewcomers(going)
	isOccupied := !facts.MoreToCome && c.runs.noteOccupants(findOccupants(c.inputs, c.job.Inputs))
	return hasChanged || hasNewcomers || isOccupied
}

// findChanged refuses the sources that have changed since they were read. One
// that is alone in its set is left to the check that precedes each deletion.
func (c *collector) findChanged(facts verdict.Facts, verdicts []verdict.Verdict, going map[*sweep.Set]int) (found bool) {
	j := c.job
	objections := make([]error, len(verdicts))
	_ = parallel.Each(len(verdicts), j.Inputs.InFlight, func(i int) error { // Deleting notices an abort by itself.
		if s := facts.Sources[i]; verdicts[i] == verdict.Goes && going[s.Set] > 1 && !s.IsFolder {
			record, _ := c.ledger.At(i)
			objections[i] = record.Stamp.Glance(j.FS, record.Path)
		}
		return j.Abort.Err()
	})
	for i, objection := range objections {
		if objection != nil && !errors.Is(objection, fs.ErrNotExist) {
			record, _ := c.ledger.At(i)
			j.Refuse(report.Message{Path: record.Path, Reason: "stored, but not deleted: " + fsys.Cause(objection).Error()})
			facts.Sources[i].State = verdict.Faulty
			found = true
		}
	}
	return found
}

// findNewcomers lists the folders of the runs that are to go once more, and keeps those in which something has appeared.
func (c *collector) findNewcomers(going map[*sweep.Set]int) (found bool) {
	j := c.job
	if c.listed == nil {
		c.listed = newListed(c.runs, c.problems)
	}
	var folders []string
	for set := range going {
		folders = append(folders, c.listed.folders[set]...)
	}
	slices.Sort(folders)
	folders = slices.Compact(folders)

	newcomers := make([]string, len(folders))
	_ = parallel.Each(len(folders), j.Inputs.InFlight, func(i int) error { // Deleting notices an abort by itself.
		// A folder that cannot be listed cannot be emptied either.
		_ = j.FS.List(cmp.Or(c.runs.paths[folders[i]], "."), func(base string, _ fs.FileMode) {
			name := path.Join(folders[i], base)
			if !c.listed.names[name] && !j.Inputs.Filter.Excludes(name) && !c.isOwnName(base) {
				newcomers[i] = max(newcomers[i], name)
			}
		})
		return j.Abort.Err()
	})
	for i, name := range newcomers {
		if name != "" {
			found = c.runs.noteInUse(folders[i], name+" has appeared meanwhile") || found
		}
	}
	return found
}

// listed is what the search for inputs has seen.
type listed struct {
	names map[string]bool
	// folders has the names of those in which the program of a run would put its files.
	folders map[*sweep.Set][]string
}

func newListed(r *runs, problems []source.Problem) *listed {
	l := &listed{names: make(map[string]bool, len(r.found)), folders: map[*sweep.Set][]string{}}
	for _, in := range r.found {
		l.names[in.Name] = true
	}
	for _, p := range problems {
		l.names[r.nameOf(p.Path)] = true
	}
	folders := slices.Collect(maps.Keys(r.paths))
	if takesWorkingDir(r.job.Inputs) {
		folders = append(folders, "")
	}
	for _, name := range folders {
		for _, set := range r.sweep.WorkingIn(name) {
			l.folders[set] = append(l.folders[set], name)
		}
	}
	return l
}

// takesWorkingDir reports whether all that is in the working directory is an input.
func takesWorkingDir(q source.Query) bool {
	return q.All && slices.ContainsFunc(q.Args, func(typed string) bool { return path.Clean(typed) == "." })
}
