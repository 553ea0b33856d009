package source

import (
	"fmt"
	"io/fs"
	"strings"

	"github.com/collecth5/collect-h5/internal/flagname"
	"github.com/collecth5/collect-h5/internal/sys/fsys"
	"github.com/collecth5/collect-h5/internal/sys/parallel"
)

// This file finds the inputs of [Query.All].

// addEverything adds what the paths name, and all that is in the folders among
// them. As with rm, only a slash at its end leads through a link to a folder.
func (f *finder) addEverything(paths []string) {
	types := make([]fs.FileMode, len(paths))
	failures := make([]error, len(paths))
	_ = parallel.Each(len(paths), f.query.InFlight, func(i int) error { // Search reports the end of ctx.
		if info, err := f.files.Lstat(paths[i]); err == nil {
			types[i] = typeOf(info)
		} else if !isAbsent(err) { // An earlier job may have collected what is absent.
			failures[i] = err
		}
		return f.ctx.Err()
	})
	if len(paths) == 1 && types[0] == fs.ModeSymlink && f.leadsToFolder(paths[0]) {
		reason := fmt.Sprintf("it is a symbolic link, which %v does not follow; write %s/ for what is in its folder", flagname.All, paths[0])
		f.problems = append(f.problems, Problem{Path: paths[0], Reason: reason})
		return
	}

	var folders []Input
	for i, path := range paths {
		if failures[i] != nil {
			f.problems = append(f.problems, Problem{Path: path, Reason: fsys.Cause(failures[i]).Error()})
			continue
		}
		in := Input{Path: path, Name: f.home.name(path)}
		if _, isBundle := CutBundleExt(path); isBundle {
			in.Form = Bundle
		}
		folders = f.sortOut(in, types[i], folders)
	}
	for len(folders) > 0 {
		folders = f.addContents(folders)
	}
}

func (f *finder) leadsToFolder(path string) bool {
	info, err := f.files.Stat(path)
	return err == nil && info.IsDir()
}

func typeOf(info fsys.Info) fs.FileMode {
	switch {
	case info.IsRegular():
		return 0
	case info.IsDir():
		return fs.ModeDir
	case info.IsLink():
		return fs.ModeSymlink
	}
	return fs.ModeIrregular
}

// sortOut adds a file or a link to the inputs, and appends a folder to folders.
func (f *finder) sortOut(in Input, fileType fs.FileMode, folders []Input) []Input {
	switch {
	case f.query.Filter.Excludes(in.Name):
	case fileType.IsDir():
		in.Path = strings.TrimRight(in.Path, "/") + "/"
		return append(folders, in)
	case fileType.IsRegular():
		f.inputs = append(f.inputs, in)
	case fileType == fs.ModeSymlink:
		in.Form = Link
		f.inputs = append(f.inputs, in)
	default:
		f.problems = append(f.problems, Problem{Path: in.Path, Reason: "it is a pipe, a socket or a device, which cannot be stored", Special: true})
	}
	return folders
}

// A listing is what is in a folder.
type listing struct {
	names []string
	types []fs.FileMode
	err   error
}

// addContents adds folders and what is in them, and returns the folders one level
// below. It lists many at once, since on a network each takes several round trips.
func (f *finder) addContents(folders []Input) (below []Input) {
	listings := make([]listing, len(folders))
	_ = parallel.Each(len(folders), f.query.InFlight, func(i int) error { // Search reports the end of ctx.
		l := &listings[i]
		l.err = f.files.List(folders[i].Path, func(name string, fileType fs.FileMode) {
			l.names = append(l.names, name)
			l.types = append(l.types, fileType)
		})
		return f.ctx.Err()
	})
	if f.ctx.Err() != nil {
		return nil
	}
	for i, folder := range folders {
		l := listings[i]
		f.addFolderItself(folder, l)
		for k, base := range l.names {
			path := strings.TrimPrefix(folder.Path+base, "./")
			below = f.sortOut(Input{Path: path, Name: f.home.name(path)}, l.types[k], below)
		}
	}
	return below
}

func (f *finder) addFolderItself(folder Input, l listing) {
	if l.err != nil && !isAbsent(l.err) {
		f.problems = append(f.problems, Problem{Path: folder.Path, Reason: "cannot list it: " + fsys.Cause(l.err).Error()})
	}
	folder.Form = Folder
	if len(l.names) == 0 {
		folder.Form = EmptyFolder
	}
	if l.err == nil {
		f.folders = append(f.folders, folder.Path)
	}
	if l.err == nil && folder.Name != "" { // "." and ".." have no name to be stored under.
		f.inputs = append(f.inputs, folder)
	}
}
