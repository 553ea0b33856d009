// Package sweep finds the runs of a sweep from the shape of its tree of files. It
// does no input or output, and treats sources and stored entries alike.
//
// A run is a folder with all below it, or the files of one folder whose names give
// the same values. The runs below a folder share whatever else is in it. Where the
// shape leaves a doubt, the run is the larger one, so that more stays together.
// docs/runs.md shows the layouts.
package sweep

import (
	"cmp"
	"maps"
	"path"
	"slices"
	"strings"

	"github.com/collecth5/collect-h5/internal/params"
)

// A Set is files that stay or go together: a run, or what the runs below a folder share.
type Set struct {
	// Name is that of the folder. For a run that has none, it is that of a file.
	Name string
	// Above is what is shared in the next folder above, or nil.
	Above *Set

	IsRun, IsFolder bool
	// IsRepeated means that the folder is one of several like it. What happens
	// to its own files may then be the doing of any run in it.
	IsRepeated bool
	// IsAside means that the run has no result and is not like those that have, so
	// that it may as well hold their checkpoints or logs.
	IsAside bool
	// NotStarted means that the run, or a folder in it, has the files of its
	// neighbours but for their results.
	NotStarted bool
}

// Sweep knows the set of each file. It is for one goroutine at a time.
type Sweep struct {
	tree     *Tree
	isResult func(kind string) bool
}

// Of returns the set of the file with a clean name, or nil.
func (s *Sweep) Of(name string) *Set {
	f := s.tree.folders[FolderOf(name)]
	if f == nil {
		return nil
	}
	if runs := s.runsIn(f); len(runs) > 0 {
		return cmp.Or(runs[runKey(name)], f.set)
	}
	return f.set
}

// OfFolder returns the run that a folder is or lies in, or else what is shared there, or nil.
func (s *Sweep) OfFolder(name string) *Set {
	if s.tree.folders[name] == nil {
		return nil
	}
	return s.tree.folders[name].set
}

// WorkingIn returns the runs of a program whose working directory is the given
// folder. There are none if the folder holds a sweep, since it could be any of those.
func (s *Sweep) WorkingIn(name string) []*Set {
	if s.tree.folders[name] == nil {
		return nil
	}
	f := s.tree.folders[name]
	if f.set.IsRun {
		return []*Set{f.set}
	}
	if !f.isTaken || f.repeatsResult || f.holdsRepeated {
		return nil
	}
	// Its tables are all unlike, so one program may well be writing them all.
	return s.appendRunsBelow(nil, f)
}

func (s *Sweep) appendRunsBelow(runs []*Set, f *folder) []*Set {
	if f.set.IsRun {
		return append(runs, f.set)
	}
	runs = slices.AppendSeq(runs, maps.Values(s.runsIn(f)))
	for _, child := range f.children {
		runs = s.appendRunsBelow(runs, child)
	}
	return runs
}

// IsAbove reports whether a file that runs share lies right in their folder, as
// an input deck does, and not in another folder beside them.
func (set *Set) IsAbove(name string) bool {
	return !set.IsRun && FolderOf(name) == set.Name
}

// Kind returns the name that a file shares with its likes in other runs. A file
// that is called after its folder, as water/water.out is, has # in the place of that.
func Kind(name string) string {
	folder := path.Base(FolderOf(name))
	rest, isNamedAfter := strings.CutPrefix(path.Base(name), folder+".")
	if isNamedAfter {
		return "#." + params.Kind(rest)
	}
	return params.Kind(name)
}

// runKey is the same for those files of a folder that make one run. A name without values joins no other.
func runKey(name string) string {
	if values := params.Values(name); values != "" {
		return values
	}
	return "/" + path.Base(name)
}

// FolderOf returns the name of the folder that holds a name. That of the top is "".
func FolderOf(name string) string { return name[:max(strings.LastIndexByte(name, '/'), 0)] }
