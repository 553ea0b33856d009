package source

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"slices"
	"strings"
	"syscall"

	"github.com/collecth5/collect-h5/internal/glob"
	"github.com/collecth5/collect-h5/internal/sys/fsys"
	"github.com/collecth5/collect-h5/internal/sys/parallel"
)

// Found is the answer to a [Query].
type Found struct {
	Inputs    []Input  // in natural order, each directory entry once
	Folders   []string // the paths of those that were searched as a whole, and had something in them to take
	Problems  []Problem
	Unmatched Unmatched
	Scope     *Scope
}

// Search looks for the inputs. It makes no call per file unless it must tell
// files from folders.
func Search(ctx context.Context, files fsys.FS, q Query) (Found, error) {
	home := findWorkingDir()
	f := finder{query: &q, ctx: ctx, files: files, home: home, scope: newScope(&q, home)}

	var named []string
	for _, arg := range q.Args {
		f.scope.addPath(arg)
		named = f.appendMeaning(named, arg)
	}
	if q.FilesFrom != "" {
		listed, err := q.readList(ctx)
		if err != nil {
			return Found{}, fmt.Errorf("cannot read the list %s: %w", q.FilesFrom, fsys.Cause(err))
		}
		for _, path := range listed {
			f.scope.addPath(path)
		}
		named = append(named, listed...)
	}
	if q.takesEverything() {
		f.addEverything(named)
	} else {
		f.addNamed(named)
	}

	slices.SortFunc(f.inputs, compareInputs)
	inputs := distinct(ctx, files, f.inputs, q.InFlight)
	packPaths(inputs)
	return Found{Inputs: inputs, Folders: f.folders, Problems: f.problems, Unmatched: f.unmatched, Scope: f.scope}, context.Cause(ctx)
}

// Find is [Search] for those who need no [Scope].
func Find(ctx context.Context, files fsys.FS, q Query) ([]Input, []Problem, error) {
	found, err := Search(ctx, files, q)
	return found.Inputs, found.Problems, err
}

// packPaths moves the paths into one string, in the order in which they will be
// used. A million separate ones keep the garbage collector waiting for memory.
func packPaths(inputs []Input) {
	paths := make([]string, len(inputs))
	for i, in := range inputs {
		paths[i] = in.Path
	}
	packed := strings.Join(paths, "")
	for i := range inputs {
		in := &inputs[i]
		in.Path = packed[:len(in.Path)]
		packed = packed[len(in.Path):]
		if strings.HasSuffix(in.Path, in.Name) {
			in.Name = in.Path[len(in.Path)-len(in.Name):]
		}
	}
}

// compareInputs orders by name, and among spellings of one name puts the shortest first.
func compareInputs(a, b Input) int {
	if c := Compare(a.Name, b.Name); c != 0 {
		return c
	}
	return cmp.Or(cmp.Compare(len(a.Path), len(b.Path)), strings.Compare(a.Path, b.Path))
}

// A finder gathers the inputs of one query.
type finder struct {
	query *Query
	ctx   context.Context
	files fsys.FS
	home  workingDir

	scope     *Scope
	inputs    []Input
	folders   []string
	problems  []Problem
	unmatched Unmatched
}

// appendMeaning appends the paths that an argument stands for. A file's real name outranks a glob.
func (f *finder) appendMeaning(paths []string, arg string) []string {
	if !glob.HasWildcard(arg) {
		return append(paths, arg)
	}
	_, err := f.files.Stat(arg)
	if err == nil {
		return append(paths, arg)
	}
	if !isAbsent(err) {
		f.problems = append(f.problems, Problem{Path: arg, Reason: fsys.Cause(err).Error()})
		return paths
	}

	f.scope.addGlob(arg)
	pathsBefore := len(paths)
	problemsBefore := len(f.problems)
	dir, below := glob.Split(arg)
	glob.NewPath(below).Expand(dir, f.list, func(path string) { paths = append(paths, path) })
	if len(paths) == pathsBefore && len(f.problems) == problemsBefore {
		f.addUnmatched(arg, "no file matches this pattern").addGlob(arg)
	}
	return paths
}

// addNamed adds the given files, and with Recursive what is in the given folders.
func (f *finder) addNamed(paths []string) {
	isDir := make([]bool, len(paths))
	if f.query.isRecursive() {
		_ = parallel.Each(len(paths), f.query.InFlight, func(i int) error {
			info, err := f.files.Stat(paths[i]) // reading it will report an error
			isDir[i] = err == nil && info.IsDir()
			return f.ctx.Err()
		})
	}
	f.inputs = make([]Input, 0, len(paths))
	for i, path := range paths {
		if isDir[i] {
			f.addFolder(path)
			continue
		}
		if name := f.home.name(path); f.query.takesNamed(name) {
			f.inputs = append(f.inputs, Input{Path: path, Name: name, Form: f.query.formOfFiles()})
		}
	}
}

func (f *finder) addFolder(dir string) {
	inputsBefore := len(f.inputs)
	problemsBefore := len(f.problems)
	f.walk(strings.TrimRight(dir, "/") + "/")
	if len(f.inputs) == inputsBefore && len(f.problems) == problemsBefore {
		f.addUnmatched(dir, f.query.whyNoneInFolder()).addPath(dir)
	}
}

// walk follows no links to folders, and like a glob it passes over hidden
// entries: .snapshot folders hold old copies of everything.
func (f *finder) walk(dir string) {
	inputsBefore := len(f.inputs)
	f.list(dir, func(base string, kind fs.FileMode) {
		if isHidden(base) {
			return
		}
		path := strings.TrimPrefix(dir+base, "./")
		name := f.home.name(path)
		if kind.IsDir() {
			if !f.query.Filter.Excludes(name) {
				f.walk(path + "/")
			}
		} else if f.query.takesInFolder(name) {
			f.inputs = append(f.inputs, Input{Path: path, Name: name, Form: f.query.formOfFiles()})
		}
	})
	if len(f.inputs) > inputsBefore {
		f.folders = append(f.folders, dir)
	}
}

// list is a [glob.Lister]. It visits what may be a folder only after it has
// closed dir, so that a walk of any depth has one folder open at a time.
func (f *finder) list(dir string, visit func(name string, kind fs.FileMode)) {
	if f.ctx.Err() != nil {
		return
	}
	type entry struct {
		name string
		kind fs.FileMode
	}
	var later []entry
	dir = cmp.Or(dir, ".")
	err := f.files.List(dir, func(name string, kind fs.FileMode) {
		if kind.IsRegular() {
			visit(name, kind)
		} else {
			later = append(later, entry{name, kind})
		}
	})
	if err != nil && !isAbsent(err) {
		f.problems = append(f.problems, Problem{Path: dir, Reason: "cannot list it: " + fsys.Cause(err).Error()})
	}
	for _, e := range later {
		visit(e.name, e.kind)
	}
}

func isHidden(base string) bool { return strings.HasPrefix(base, ".") }

func isAbsent(err error) bool {
	return errors.Is(err, fs.ErrNotExist) || errors.Is(err, syscall.ENOTDIR)
}
