package parameters

import (
	"cmp"
	"context"
	"io/fs"
	"maps"
	"path"
	"slices"
	"strings"

	"github.com/collecth5/collect-h5/internal/flagname"
	"github.com/collecth5/collect-h5/internal/glob"
	"github.com/collecth5/collect-h5/internal/job/report"
	"github.com/collecth5/collect-h5/internal/params"
	"github.com/collecth5/collect-h5/internal/source"
	"github.com/collecth5/collect-h5/internal/sys/parallel"
)

// This file looks on disk for the configurations that the user has named.

// Folders is the folders that hold some files, and those above them. Each is empty or ends in a slash.
type Folders map[string]bool

// Add adds the folders on a path.
func (f Folders) Add(file string) {
	for dir := folderOf(file); !f[dir]; dir = folderOf(strings.TrimSuffix(dir, "/")) {
		f[dir] = true
	}
}

func folderOf(file string) string { return file[:strings.LastIndexByte(file, '/')+1] }

// AreServedBy reports whether a configuration at a clean path could serve a file in one of the folders.
func (f Folders) AreServedBy(config string) bool { return f[params.FolderServedBy(config)] }

// Search adds the files that the globs match from any of the folders, which are
// spelled as they are opened. A glob without a slash also looks into hidden folders.
func (c *Configs) Search(folders Folders) error {
	dirs := slices.Sorted(maps.Keys(folders))
	matches := make([][]string, len(dirs))
	err := parallel.Each(len(dirs), max(c.job.Inputs.InFlight, 1), func(i int) error {
		for _, text := range c.globs {
			matches[i] = append(matches[i], c.expand(dirs[i], text)...)
		}
		return context.Cause(c.job.Stop)
	})
	nameOf := source.Namer()
	for _, match := range slices.Concat(matches...) {
		if name := nameOf(match); !c.StoredWins || c.candidates[name] == nil {
			c.AddFile(name, match)
		}
	}
	return err
}

func (c *Configs) expand(dir, text string) (files []string) {
	if path.IsAbs(text) && dir != "" {
		return nil
	}
	list := func(dir string, visit func(string, fs.FileMode)) {
		_ = c.job.FS.List(cmp.Or(dir, "."), visit) // A folder that cannot be listed has no match.
	}
	note := func(match string) {
		if info, err := c.job.FS.Stat(match); err == nil && info.IsRegular() {
			files = append(files, match)
		}
	}
	fixed, below := glob.Split(text)
	glob.NewPath(below).Expand(dir+fixed, list, note)
	if !strings.Contains(text, "/") {
		glob.NewPath(".*/"+text).Expand(dir, list, note)
	}
	return files
}

// WarnOfUnused warns about each of the globs that matches no candidate.
func (c *Configs) WarnOfUnused(globs params.ConfigGlobs) {
	names := slices.Collect(maps.Keys(c.candidates))
	for _, text := range globs {
		finder := params.ConfigGlobs{text}.Finder()
		matches := func(name string) bool {
			_, isNamed := finder.Named(name)
			return isNamed
		}
		if !slices.ContainsFunc(names, matches) {
			c.job.Warn(report.Message{Path: flagname.Config.With(text), Reason: "no file matches this, beside the runs or above them"})
		}
	}
}
