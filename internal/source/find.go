// Package source finds a run's inputs, opens them, and deletes those that are
// still what was read.
package source

import (
	"bufio"
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"syscall"

	"github.com/collecth5/collect-h5/internal/sys/fsys"
	"github.com/collecth5/collect-h5/internal/sys/parallel"
)

// DefaultInFlight is how many calls to the file system overlap. On a network
// each is a round trip, to a server that everyone shares.
const DefaultInFlight = 64

// Query says which files a run is about.
type Query struct {
	Args      []string // files, folders and globs
	FilesFrom string   // a list of more files and folders; "-" is Stdin
	Null      bool     // NULs end the entries of that list, not line ends
	Stdin     io.Reader
	Recursive bool
	// Filter applies in folders. Globs that it was given apply to named files too.
	Filter Filter
	// Bundles means that folders are searched for bundles, and Filter is for their members.
	Bundles  bool
	InFlight int
}

// Input is a file to read. Nothing says yet that it exists.
type Input struct {
	Path string // as typed
	Name string // see [Namer]
}

// Problem is an argument that led to no input.
type Problem struct {
	Path, Reason string
	// Empty means only that a glob or a folder had no file to offer, as after a finished run.
	Empty bool
}

// Find returns the inputs in natural order, each directory entry once. It makes
// no call per file unless it must tell files from folders.
func Find(ctx context.Context, files fsys.FS, q Query) ([]Input, []Problem, error) {
	f := finder{ctx: ctx, fs: files, Query: q, name: Namer()}
	var named []string
	for _, arg := range q.Args {
		named = f.expand(named, arg)
	}
	if q.FilesFrom != "" {
		var err error
		if named, err = q.readListUntil(ctx, named); err != nil {
			return nil, nil, fmt.Errorf("cannot read the list %s: %w", q.FilesFrom, fsys.Cause(err))
		}
	}

	isDir := make([]bool, len(named))
	if q.Recursive {
		_ = parallel.Each(len(named), q.InFlight, func(i int) error {
			info, err := files.Stat(named[i]) // reading it will report an error
			isDir[i] = err == nil && info.IsDir()
			return ctx.Err()
		})
	}
	f.inputs = make([]Input, 0, len(named))
	for i, path := range named {
		if isDir[i] {
			f.addFolder(path)
		} else if name := f.name(path); f.takesNamed(name) {
			f.inputs = append(f.inputs, Input{path, name})
		}
	}
	slices.SortFunc(f.inputs, func(a, b Input) int {
		if c := Compare(a.Name, b.Name); c != 0 {
			return c
		}
		return cmp.Or(cmp.Compare(len(a.Path), len(b.Path)), strings.Compare(a.Path, b.Path))
	})
	return f.distinct(), f.problems, context.Cause(ctx)
}

type finder struct {
	Query
	ctx      context.Context
	fs       fsys.FS
	name     func(string) string
	inputs   []Input
	problems []Problem
}

func (f *finder) takesNamed(name string) bool {
	if f.Bundles || len(f.Filter.Include) == 0 {
		return !f.Filter.excludes(name)
	}
	return f.Filter.Takes(name)
}

func (f *finder) takesFound(name string) bool {
	if f.Bundles {
		_, isBundle := CutBundleExt(name)
		return isBundle && !f.Filter.excludes(name)
	}
	return f.Filter.Takes(name)
}

// readListUntil does not wait for a stalled pipe once ctx has ended.
func (q Query) readListUntil(ctx context.Context, paths []string) ([]string, error) {
	var err error
	done := make(chan []string, 1)
	go func() {
		var all []string
		all, err = q.readList(paths)
		done <- all
	}()
	select {
	case all := <-done:
		return all, err
	case <-ctx.Done():
		return nil, context.Cause(ctx)
	}
}

// readList uses package os, because the list is often a pipe.
func (q Query) readList(paths []string) ([]string, error) {
	r := q.Stdin
	if q.FilesFrom != "-" {
		f, err := os.Open(q.FilesFrom)
		if err != nil {
			return nil, err
		}
		defer f.Close() //nolint:errcheck // only read
		r = f
	}
	lines := bufio.NewScanner(r)
	lines.Split(func(data []byte, atEOF bool) (int, []byte, error) {
		end := bytes.IndexByte(data, 0)
		switch {
		case end >= 0 && !q.Null:
			return 0, nil, errors.New("it holds NUL bytes; pass --null")
		case !q.Null:
			return bufio.ScanLines(data, atEOF)
		case end >= 0:
			return end + 1, data[:end], nil
		case atEOF && len(data) > 0:
			return len(data), data, nil
		}
		return 0, nil, nil
	})
	for lines.Scan() {
		if line := strings.TrimPrefix(lines.Text(), "\ufeff"); line != "" {
			paths = append(paths, line)
		}
	}
	return paths, lines.Err()
}

// expand appends what an argument stands for. A file's real name outranks a glob.
func (f *finder) expand(paths []string, arg string) []string {
	if !hasWildcard(arg) {
		return append(paths, arg)
	}
	if _, err := f.fs.Stat(arg); err == nil {
		return append(paths, arg)
	} else if !isAbsent(err) {
		f.problems = append(f.problems, Problem{Path: arg, Reason: fsys.Cause(err).Error()})
		return paths
	}
	found, problems := len(paths), len(f.problems)
	fixed := strings.LastIndexByte(arg[:strings.IndexAny(arg, "*?[")], '/') + 1
	paths = f.glob(paths, arg[:fixed], arg[fixed:])
	if len(paths) == found && len(f.problems) == problems {
		f.problems = append(f.problems, Problem{arg, "no file matches this pattern", true})
	}
	return paths
}

// glob appends the matches of pattern below dir, which is empty or ends in a slash.
func (f *finder) glob(paths []string, dir, pattern string) []string {
	first, rest, deeper := strings.Cut(pattern, "/")
	switch {
	case pattern == "":
		return append(paths, dir)
	case deeper && !hasWildcard(first):
		return f.glob(paths, dir+first+"/", rest)
	case deeper && first == "**":
		paths = f.glob(paths, dir, rest)
	}
	f.list(dir, func(name string, kind fs.FileMode) {
		switch {
		case name[0] == '.' && first[0] != '.' || !match(first, name):
		case !deeper:
			paths = append(paths, dir+name)
		case first == "**":
			if kind.IsDir() {
				paths = f.glob(paths, dir+name+"/", pattern)
			}
		case !kind.IsRegular():
			paths = f.glob(paths, dir+name+"/", rest)
		}
	})
	return paths
}

func (f *finder) addFolder(dir string) {
	found, problems := len(f.inputs), len(f.problems)
	f.walk(strings.TrimRight(dir, "/") + "/")
	if len(f.inputs) > found || len(f.problems) > problems {
		return
	}
	reason := "no *.dat file in this folder; --include chooses others"
	if f.Bundles {
		reason = "no bundle in this folder"
	} else if len(f.Filter.Include) > 0 {
		reason = "no file in this folder matches --include"
	}
	f.problems = append(f.problems, Problem{dir, reason, true})
}

// walk follows no links to folders, and like a glob it passes over hidden
// entries: .snapshot folders hold old copies of everything.
func (f *finder) walk(dir string) {
	f.list(dir, func(base string, kind fs.FileMode) {
		path := strings.TrimPrefix(dir+base, "./")
		switch name := f.name(path); {
		case base[0] == '.':
		case kind.IsDir():
			if !f.Filter.excludes(name) {
				f.walk(path + "/")
			}
		case f.takesFound(name):
			f.inputs = append(f.inputs, Input{path, name})
		}
	})
}

func (f *finder) list(dir string, visit func(string, fs.FileMode)) {
	if f.ctx.Err() != nil {
		return
	}
	if err := f.fs.List(cmp.Or(dir, "."), visit); err != nil && !isAbsent(err) {
		f.problems = append(f.problems, Problem{Path: cmp.Or(dir, "."), Reason: "cannot list it: " + fsys.Cause(err).Error()})
	}
}

func isAbsent(err error) bool {
	return errors.Is(err, fs.ErrNotExist) || errors.Is(err, syscall.ENOTDIR)
}

// distinct drops inputs that are another spelling of an earlier one.
func (f *finder) distinct() []Input {
	inputs := slices.CompactFunc(f.inputs, func(a, b Input) bool { return a.Path == b.Path })
	index := map[string]int{}
	var dirs []string
	for _, in := range inputs {
		dir := fsys.Dir(in.Path)
		if _, known := index[dir]; !known {
			index[dir], dirs = len(dirs), append(dirs, dir)
		}
	}
	if len(dirs) < 2 {
		return inputs
	}

	ids := make([]fsys.ID, len(dirs))
	_ = parallel.Each(len(dirs), f.InFlight, func(i int) error {
		if info, err := f.fs.Stat(dirs[i]); err == nil {
			ids[i] = info.ID
		}
		return f.ctx.Err()
	})
	spellings := map[fsys.ID]int{}
	for _, id := range ids {
		spellings[id]++
	}
	type entry struct {
		dir  fsys.ID
		base string
	}
	seen := map[entry]bool{}
	return slices.DeleteFunc(inputs, func(in Input) bool {
		e := entry{ids[index[fsys.Dir(in.Path)]], filepath.Base(in.Path)}
		if e.dir == (fsys.ID{}) || spellings[e.dir] == 1 {
			return false
		}
		again := seen[e]
		seen[e] = true
		return again
	})
}
