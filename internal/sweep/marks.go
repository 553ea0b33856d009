package sweep

import (
	"path"
	"slices"
	"strings"

	"github.com/collecth5/collect-h5/internal/params"
)

// This file describes the shape of the tree, from the bottom up. A kind marks a
// folder if exactly one file of it lies below, as one out.dat does in each run.

// shape is what the files below a folder say about it.
type shape struct {
	hasFile, hasResult bool
	// repeatsResult means that some kind of result comes more than once below it.
	repeatsResult bool
	hasOtherFile  bool // one that is no result

	isMarked bool
	// isRepeated means that it is marked, and a sibling has the same kind or a name like its own.
	isRepeated bool
	// isRepeatedByResult means that a kind of result marks it, which a sibling has too.
	isRepeatedByResult bool
	// holdsRepeated means that a repeated folder with a result lies below it.
	holdsRepeated bool

	notStarted, holdsNotStarted bool
	// hasOnlyInputs means that it has results, but that those look like tables among its input.
	hasOnlyInputs bool
	hasRunFolder  bool
}

// A level stands for the folders at one depth whose names are of one kind.
type level struct {
	depth int
	kind  string
}

type levelUse struct {
	hasResult bool
	parent    *folder // of the first
	isInMany  bool    // they have more than one parent
}

func levelOf(f *folder) level { return level{f.depth, params.Kind(f.name)} }

// finder finds the runs of one tree.
type finder struct {
	isResult  func(kind string) bool
	levels    map[level]*levelUse
	anyResult bool
}

// noteResults finds out which folders and levels have results.
func (x *finder) noteResults(f, parent *folder) {
	for _, file := range f.files {
		isResult := x.isResult(file.kind)
		f.hasFile = true
		f.hasResult = f.hasResult || isResult
		f.hasOtherFile = f.hasOtherFile || !isResult
	}
	for _, child := range f.children {
		x.noteResults(child, f)
		f.hasFile = f.hasFile || child.hasFile
		f.hasResult = f.hasResult || child.hasResult
		f.hasOtherFile = f.hasOtherFile || child.hasOtherFile
	}
	key := levelOf(f)
	use := x.levels[key]
	if use == nil {
		use = &levelUse{parent: parent}
		x.levels[key] = use
	}
	use.hasResult = use.hasResult || f.hasResult
	use.isInMany = use.isInMany || use.parent != parent
}

// isFixture reports whether folders like f recur and never have a result, as
// input/ does in each run. Nobody is waiting for one there.
func (x *finder) isFixture(f *folder) bool {
	use := x.levels[levelOf(f)]
	return use.isInMany && !use.hasResult
}

// counts has the number of files of each kind. Beyond two it may be any.
type counts map[string]int

// mark completes the shape of the folders below f, and counts the files there.
func (x *finder) mark(f *folder) counts {
	below := make([]counts, len(f.children))
	for i, child := range f.children {
		below[i] = x.mark(child)
	}
	all := counts{}
	for _, kinds := range below {
		for kind, n := range kinds {
			all[kind] += n
		}
	}
	x.findNotStarted(f, below)
	// What those will write counts, or their parent would pass for one run.
	if slices.ContainsFunc(f.children, func(child *folder) bool { return child.notStarted }) {
		for kind := range all {
			all[kind]++
		}
	}
	x.findRepeated(f, below, all)
	x.findOnlyInputs(f, below)

	x.countOwn(f, all)
	for kind, n := range all {
		f.isMarked = f.isMarked || n == 1
		f.repeatsResult = f.repeatsResult || n > 1 && x.isResult(kind)
	}
	return all
}

// findNotStarted finds the children of f that have no result, but a name or a
// file like that of a sibling which has.
func (x *finder) findNotStarted(f *folder, below []counts) {
	names := map[string]bool{}
	files := map[string]bool{}
	allHaveValues := true
	for i, child := range f.children {
		if !child.hasResult {
			continue
		}
		allHaveValues = allHaveValues && HasValues(child.name)
		names[params.Kind(child.name)] = true
		for kind := range below[i] {
			files[kind] = true
		}
	}
	for i, child := range f.children {
		if child.hasFile && !child.hasResult && !child.isBundle && !x.isFixture(child) {
			shared := countAmong(below[i], files)
			// Beside T1 and T2, one job.sh among several other files does not make a run of scripts/.
			isUnlike := allHaveValues && !HasValues(child.name) && 2*shared < len(below[i])
			child.notStarted = names[params.Kind(child.name)] || shared > 0 && !isUnlike
		}
		f.holdsNotStarted = f.holdsNotStarted || child.notStarted || child.holdsNotStarted
	}
}

// findOnlyInputs finds the children of f that have no other results than the fullest
// of them, and lack at least half of its kinds, with a result that several have.
func (x *finder) findOnlyInputs(f *folder, below []counts) {
	if len(below) == 0 {
		return
	}
	fullest := slices.MaxFunc(below, func(a, b counts) int { return len(a) - len(b) })
	holders := counts{}
	for _, kinds := range below {
		for kind := range kinds {
			holders[kind]++
		}
	}
	var outputs []string
	for kind := range fullest {
		if holders[kind] > 1 && x.isResult(kind) {
			outputs = append(outputs, kind)
		}
	}
	for i, child := range f.children {
		kinds := below[i]
		if !child.hasResult || child.isBundle || 2*len(kinds) > len(fullest) || len(fullest)-len(kinds) < 2 {
			continue
		}
		child.hasOnlyInputs = slices.ContainsFunc(outputs, func(kind string) bool { return kinds[kind] == 0 })
		for kind := range kinds {
			if x.isResult(kind) && fullest[kind] == 0 {
				child.hasOnlyInputs = false
			}
		}
	}
}

// countAmong returns how many of the kinds are among the others.
func countAmong(kinds counts, others map[string]bool) (n int) {
	for kind := range kinds {
		if others[kind] {
			n++
		}
	}
	return n
}

// findRepeated finds the children of f that some kind marks, and whose siblings
// have that kind too or a name like theirs. all counts the files of all children.
func (x *finder) findRepeated(f *folder, below []counts, all counts) {
	names := counts{}
	for _, child := range f.children {
		names[params.Kind(child.name)]++
	}
	for i, child := range f.children {
		hasNamesake := names[params.Kind(child.name)] > 1
		for kind, n := range below[i] {
			if n > 1 || all[kind] == 1 && !hasNamesake {
				continue
			}
			isResult := x.isResult(kind)
			child.isRepeated = child.isRepeated || isResult || !child.isBundle
			child.isRepeatedByResult = child.isRepeatedByResult || isResult && all[kind] > 1
		}
		f.holdsRepeated = f.holdsRepeated || child.holdsRepeated || child.isRepeated && child.hasResult
	}
}

// countOwn adds the files that lie right in f. One that has the values of one
// of several results, as ck_3.bin beside out_3.dat, cannot mark the folder.
func (x *finder) countOwn(f *folder, all counts) {
	own := counts{}
	for _, file := range f.files {
		own[file.kind]++
		all[file.kind]++
	}
	single := map[string][]string{} // the kinds that come once, by their values
	for _, file := range f.files {
		if own[file.kind] == 1 && strings.Contains(file.kind, "#") {
			values := runKey(file.name)
			single[values] = append(single[values], file.kind)
		}
	}
	for _, file := range f.files {
		if len(single) == 0 || own[file.kind] == 1 || !x.isResult(file.kind) {
			continue
		}
		for _, kind := range single[runKey(file.name)] {
			all[kind]++
		}
	}
}

// HasValues reports whether a folder's own name gives values. A point in it starts no extension.
func HasValues(name string) bool { return params.Values(path.Base(name)+".dat") != "" }
