package sweep

import (
	"cmp"
	"slices"
)

// Tree gathers the names of a sweep's files, in any order and any number of times.
type Tree struct {
	folders map[string]*folder
	// kinds holds each kind once, so that a million files share its bytes.
	kinds map[string]string
}

type folder struct {
	name     string
	depth    int
	files    []file
	children []*folder

	isTaken  bool // it is an input itself, and does not merely lead to some
	isBundle bool

	shape
	set  *Set
	runs map[string]*Set // those that are files of this folder, once they have been found
}

type file struct{ name, kind string }

// NewTree returns a tree without files.
func NewTree() *Tree {
	return &Tree{folders: map[string]*folder{"": {}}, kinds: map[string]string{}}
}

// AddFile adds a file or a link, by its clean name.
func (t *Tree) AddFile(name string) {
	kind := Kind(name)
	if _, known := t.kinds[kind]; !known {
		t.kinds[kind] = kind
	}
	f := t.folder(FolderOf(name))
	f.files = append(f.files, file{name, t.kinds[kind]})
}

// AddFolder adds a folder that is taken as a whole. Only such a one can be a run
// without any like it, since the others may be the user's home or project.
func (t *Tree) AddFolder(name string) { t.folder(name).isTaken = true }

// AddBundle adds the folder under which a bundle's members are named. It tends
// to hold the runs of one node, so a log does not make it a run.
func (t *Tree) AddBundle(name string) { t.folder(name).isBundle = true }

func (t *Tree) folder(name string) *folder {
	f := t.folders[name]
	if f == nil {
		parent := t.folder(FolderOf(name))
		f = &folder{name: name, depth: parent.depth + 1}
		parent.children = append(parent.children, f)
		t.folders[name] = f
	}
	return f
}

// Sweep finds the runs, given which kinds of files are results. It ends the use of the tree.
func (t *Tree) Sweep(isResult func(kind string) bool) *Sweep {
	for _, f := range t.folders {
		slices.SortFunc(f.files, func(a, b file) int { return cmp.Compare(a.name, b.name) })
		f.files = slices.Compact(f.files)
	}
	top := t.folders[""]
	finder := finder{isResult: isResult, levels: map[level]*levelUse{}}
	finder.noteResults(top, nil)
	finder.anyResult = top.hasResult
	finder.mark(top)
	finder.assign(top, nil)
	return &Sweep{t, isResult}
}
