package main

import (
	"fmt"
	"path/filepath"
	"strings"

	"github.com/dustin/go-humanize"
	"github.com/dustin/go-humanize/english"
	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"github.com/collecth5/collect-h5/internal/job/report"
	"github.com/collecth5/collect-h5/internal/store/read"
	"github.com/collecth5/collect-h5/internal/sys/fsys"
	"github.com/collecth5/collect-h5/internal/sys/sched"
	"github.com/collecth5/collect-h5/internal/text/safetext"
	"github.com/collecth5/collect-h5/internal/view"
)

// This file holds what the commands that look into a collection have in common.

const selectionHelp = `A NAME is a dataset, a group or a quoted glob. --where compares a parameter, rows or columns
by = != < <= > >=; L=6,8 takes either value, column=E the tables with that column, and several must all hold.`

func addWhereFlag(set *pflag.FlagSet, where *[]string) {
	set.StringArrayVar(where, "where", nil, "take only runs for which `EXPR` holds, such as L=8 or 'T>0.5'; may be repeated")
}

// addJobsFlag adds -j, and returns a function that gives its value.
func addJobsFlag(set *pflag.FlagSet) func() int {
	var jobs int
	set.VarP(positive(&jobs), "jobs", "j", "use `N` CPUs (default: those that this job was given)")
	return func() int {
		if jobs == 0 {
			jobs, _ = sched.CPUs()
		}
		return jobs
	}
}

func needsCollection(_ *cobra.Command, args []string) error {
	if len(args) == 0 {
		return report.Usagef("no collection given")
	}
	return nil
}

// splitArgs tells the collections among the arguments from the names of datasets.
// The first is one, and so is any that is named or begins like an HDF5 file.
func (a *app) splitArgs(args []string) (collections, names []string) {
	for i, arg := range args {
		if i == 0 || a.looksLikeCollection(arg) {
			collections = append(collections, arg)
		} else {
			names = append(names, arg)
		}
	}
	return collections, names
}

func (a *app) looksLikeCollection(arg string) bool {
	extension := strings.ToLower(filepath.Ext(arg))
	return extension == ".h5" || extension == ".hdf5" || a.isHDF5(arg)
}

func (a *app) isHDF5(path string) bool {
	f, _, err := fsys.OpenRead(a.fs, path, 0)
	if err != nil {
		return false
	}
	defer func() { _ = f.Close() }()
	var start [8]byte
	_, err = f.ReadAt(start[:], 0)
	return err == nil && string(start[:]) == "\x89HDF\r\n\x1a\n"
}

// openSelected returns the collections at paths, with their parts, as one, and the selection from it.
func (a *app) openSelected(paths, names, where []string) (*view.Collection, *view.Selection, error) {
	selection, err := view.Select(names, where)
	if err != nil {
		return nil, nil, report.Usagef("--where %w", err)
	}
	members, err := read.LikelyMembers(a.fs, paths)
	if err != nil {
		return nil, nil, err
	}
	if len(members.Missing) > 0 {
		a.say("warning: %s", members.Missing)
	}
	collection := view.Open(a.fs, members.Paths)
	collection.OnLoss(a.warnOfLoss)
	return collection, selection, nil
}

// say prints a line for people on standard error.
func (a *app) say(format string, args ...any) {
	_, _ = fmt.Fprintln(a.stderr, safetext.Line(fmt.Sprintf(format, args...)))
}

// shownNames is how many of a sort are named before the rest are only counted.
const shownNames = 20

func counted(n int, thing string) string {
	return humanize.Comma(int64(n)) + " " + english.PluralWord(n, thing, "")
}
