package collect

import (
	"strings"

	"github.com/collecth5/collect-h5/internal/params"
	"github.com/collecth5/collect-h5/internal/source"
)

// runs knows which inputs are part of which run's folder: one that the job takes,
// and whose own name gives parameters. It does no input or output.
type runs struct {
	list []*run // outer ones first
	// byFolder has the innermost run for each folder that is in one, by its name.
	byFolder map[string]*run
}

type run struct {
	source.Run
	name   string
	parent *run

	// These count the inputs that are not read yet: those that are part of it, and those of the runs inside too.
	ownUnread, allUnread int
	hasFiles             bool // that are part of it
	hasTable             bool // anywhere inside, here or in the collection
}

// newRuns takes sorted inputs, among which a folder comes before what is in it.
func newRuns(inputs []source.Input) *runs {
	rs := &runs{byFolder: map[string]*run{}}
	for _, in := range inputs {
		r := rs.of(in.Name)
		if in.IsFolder() && params.FolderHasParams(in.Name) && (r == nil || r.name != in.Name) {
			r = rs.add(in, r)
		}
		if r == nil {
			continue
		}
		if in.IsFolder() {
			rs.byFolder[in.Name] = r
		} else {
			r.hasFiles = true
		}
		r.addUnread(1)
	}
	return rs
}

func (rs *runs) add(folder source.Input, parent *run) *run {
	r := &run{Run: source.Run{Path: folder.Path}, name: folder.Name, parent: parent}
	if parent != nil {
		r.Parent = &parent.Run
	}
	rs.list = append(rs.list, r)
	return r
}

// of returns the run that the file or folder of a name is part of, or nil.
func (rs *runs) of(name string) *run {
	if r := rs.byFolder[name]; r != nil {
		return r
	}
	return rs.byFolder[folderOf(name)]
}

// outermost returns a name that all inputs share which may have to stay together.
func (rs *runs) outermost(in source.Input) string {
	name := in.Name
	for r := rs.of(name); r != nil; r = r.parent {
		name = r.name
	}
	return name
}

// folderOf returns the name of the folder that holds a name, or "".
func folderOf(name string) string { return name[:max(strings.LastIndexByte(name, '/'), 0)] }

func (r *run) addUnread(n int) {
	r.ownUnread += n
	for ; r != nil; r = r.parent {
		r.allUnread += n
	}
}

// isUndecided reports whether an input that is not read yet could still hold r.
func (r *run) isUndecided() bool {
	for above := r.parent; above != nil; above = above.parent {
		if above.ownUnread > 0 {
			return true
		}
	}
	return r.allUnread > 0
}
