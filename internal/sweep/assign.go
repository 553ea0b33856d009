package sweep

import (
	"path"
	"slices"
	"strconv"
	"strings"
)

// This file gives each file its set, from the top down, so that the outermost run wins.

// assign gives f and the folders below their sets. around is that of its parent.
func (x *finder) assign(f *folder, around *Set) {
	isAside := x.anyResult && !f.hasResult && !f.notStarted
	switch {
	case around != nil && around.IsRun:
		f.set = around
	case f.depth > 0 && f.isRun():
		f.set = &Set{Name: f.name, Above: around, IsRun: true, IsFolder: true, IsAside: isAside}
		f.set.NotStarted = f.notStarted || f.holdsNotStarted || f.hasOnlyInputs
		f.hasRunFolder = !isAside
	case isAside:
		f.set = around
	default:
		f.set = &Set{Name: f.name, Above: around, IsFolder: true, IsRepeated: f.isRepeated}
	}
	for _, child := range f.children {
		x.assign(child, f.set)
		f.hasRunFolder = f.hasRunFolder || child.hasRunFolder
	}
	if f.set == around || f.set.IsRun {
		f.files = nil
	}
}

// isRun reports whether a folder that lies in no run is one.
func (f *folder) isRun() bool {
	switch {
	case f.notStarted, f.isRepeatedByResult, f.hasTimeSteps():
		return true
	case f.holdsRepeated:
		return false
	case f.isRepeated:
		return true
	}
	// Nothing is like it, so it takes more than a mark to show that it is no mere heap of files.
	looksLikeRun := HasValues(f.name) || f.hasResult && f.hasOtherFile && !f.repeatsResult
	return f.isTaken && f.isMarked && looksLikeRun
}

// hasTimeSteps reports whether the numbered folders below f are moments of one run,
// as 0.5/U and post/forces/0.5/force.dat are. The runs of a sweep lie side by side.
func (f *folder) hasTimeSteps() bool {
	const depthOfResults = 3
	return slices.ContainsFunc(f.children, (*folder).isNumbered) && f.hasNumberedResults(depthOfResults)
}

// hasNumberedResults reports whether unnumbered folders lead to a numbered one with a result, at least so far down.
func (f *folder) hasNumberedResults(depth int) bool {
	return slices.ContainsFunc(f.children, func(child *folder) bool {
		if child.isNumbered() {
			return child.hasResult && depth <= 1
		}
		return !HasValues(child.name) && child.hasNumberedResults(depth-1)
	})
}

// isNumbered reports whether a folder's name is a number and nothing else.
func (f *folder) isNumbered() bool {
	_, err := strconv.ParseFloat(path.Base(f.name), 64)
	return err == nil
}

// runsIn returns the runs among the files that lie right in f, by runKey. It finds
// them only when asked, since most jobs of a million files never need them.
func (s *Sweep) runsIn(f *folder) map[string]*Set {
	if len(f.files) == 0 {
		return f.runs
	}
	f.runs = map[string]*Set{}
	keys := make([]string, len(f.files))
	for i, file := range f.files {
		keys[i] = runKey(file.name)
		isShared := f.hasRunFolder && strings.HasPrefix(keys[i], "/")
		if s.isResult(file.kind) && !isShared && f.runs[keys[i]] == nil {
			f.runs[keys[i]] = &Set{Name: file.name, Above: f.set, IsRun: true}
		}
	}

	started := len(f.runs)
	inRuns := counts{}
	for i, file := range f.files {
		if f.runs[keys[i]] != nil {
			inRuns[file.kind]++
		}
	}
	for i, file := range f.files {
		if f.runs[keys[i]] == nil && 2*inRuns[file.kind] > started {
			f.runs[keys[i]] = &Set{Name: file.name, Above: f.set, IsRun: true, NotStarted: true}
		}
	}
	f.files = nil
	return f.runs
}
