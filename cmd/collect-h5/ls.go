package main

import (
	"cmp"
	"fmt"

	"github.com/dustin/go-humanize"
	"github.com/dustin/go-humanize/english"
	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"github.com/collecth5/collect-h5/internal/job/report"
	"github.com/collecth5/collect-h5/internal/params"
	"github.com/collecth5/collect-h5/internal/store"
	"github.com/collecth5/collect-h5/internal/text/safetext"
	"github.com/collecth5/collect-h5/internal/ui/listing"
	"github.com/collecth5/collect-h5/internal/view/inspect"
	"github.com/collecth5/collect-h5/internal/view/selection"
)

const selectionHelp = `A NAME is a dataset, a group or a quoted glob. --where compares a parameter by = != < <= > >=;
L=6,8 takes either value, and several --where must all hold.`

func addWhereFlag(set *pflag.FlagSet, where *[]string) {
	set.StringArrayVar(where, "where", nil, "take only runs for which `EXPR` holds, such as L=8 or 'T>0.5'; may be repeated")
}

func newSelection(names, where []string) (*selection.Selection, error) {
	s, err := selection.New(names, where)
	if err != nil {
		return nil, report.Usagef("%w", err)
	}
	return s, nil
}

func (a *app) openSelected(path string, names, where []string) (*store.Reader, *selection.Selection, error) {
	sel, err := newSelection(names, where)
	if err != nil {
		return nil, nil, err
	}
	r, err := store.Open(a.fs, path)
	return r, sel, err
}

func needsCollection(_ *cobra.Command, args []string) error {
	if len(args) == 0 {
		return report.Usagef("no collection given")
	}
	return nil
}

// say prints a line for people on standard error.
func (a *app) say(format string, args ...any) {
	_, _ = fmt.Fprintln(a.stderr, safetext.Line(fmt.Sprintf(format, args...)))
}

func counted(n int, thing string) string {
	return humanize.Comma(int64(n)) + " " + english.PluralWord(n, thing, "")
}

type lsFlags struct {
	where              []string
	summary, csv, json bool
	sweep              inspect.Sweep
	missingOut         string
}

func (a *app) newLsCommand() *cobra.Command {
	var f lsFlags
	cmd := &cobra.Command{
		Use:   "ls [flags] FILE.h5... [NAME...]",
		Short: "List the runs in a collection",
		Example: `  collect-h5 ls collect.h5                               name, shape, type and parameters
  collect-h5 ls collect.h5 --summary                     the sweep at a glance
  collect-h5 ls collect.h5 --where L=8 --where 'T>0.5'   some of the runs
  collect-h5 ls collect.h5 --params params.list --missing-out again.list`,
		Annotations: map[string]string{"after": selectionHelp},
		Args:        needsCollection,
		RunE:        func(_ *cobra.Command, args []string) error { return a.ls(&f, args) },
	}
	set := cmd.Flags()
	set.SortFlags = false
	addWhereFlag(set, &f.where)
	set.BoolVar(&f.summary, "summary", false, "print totals: runs, shapes, each parameter's values, size saved")
	set.BoolVar(&f.csv, "csv", false, "print comma-separated values")
	set.BoolVar(&f.json, "json", false, "print one JSON object")
	set.StringArrayVar(&f.sweep.Params, "params", nil, "name the rows of the parameter list in `FILE` that have no result; may be repeated")
	set.StringSliceVar(&f.sweep.ParamNames, "param-names", nil, "call that list's columns `A,B` (default: as when collected)")
	set.StringVar(&f.sweep.Pattern, "pattern", "", "match that list's rows to file names by `TEMPLATE` (default: as when collected)")
	set.StringVar(&f.missingOut, "missing-out", "", "write the list's lines that have no result to `FILE`")
	return cmd
}

func (a *app) ls(f *lsFlags, args []string) error {
	switch {
	case f.csv && (f.json || f.summary):
		return report.Usagef("--csv goes with neither --json nor --summary")
	case len(f.sweep.Params) == 0 && (f.missingOut != "" || f.sweep.Pattern != "" || len(f.sweep.ParamNames) > 0):
		return report.Usagef("--missing-out, --param-names and --pattern need --params")
	}
	paths, names := inspect.SplitArgs(a.fs, args)
	sel, err := newSelection(names, f.where)
	if err != nil {
		return err
	}
	var unread error
	l := inspect.Lister{Selection: sel, Printer: a.newPrinter(f, paths, len(names)+len(f.where) == 0), Complain: func(err error) {
		a.complain(safetext.Line(err.Error()))
		unread = exitCode(exitFailure)
	}}
	if f.sweep.Params = params.ExpandLists(f.sweep.Params); len(f.sweep.Params) > 0 {
		if l.Tally, err = f.sweep.Tally(a.fs, paths[0]); err != nil {
			return err
		}
		if err := l.Tally.CheckTarget(f.missingOut, f.sweep.Params, nil); err != nil {
			return report.Usagef("%w", err)
		}
	}
	for _, path := range paths {
		if err := l.List(a.stop, a.fs, path); err != nil {
			return err
		}
	}
	if unread != nil && l.Listed == 0 {
		return unread
	}
	// A run that could not be read is not known to be missing.
	var missing []params.Row
	if l.Tally != nil && unread == nil {
		missing = l.Tally.Missing()
	}
	if err := cmp.Or(l.Printer.Close(missing), unread); err != nil {
		return err
	}
	if l.Tally != nil {
		a.sayMissing(missing)
	}
	if f.missingOut != "" {
		if err := inspect.Save(a.fs, f.missingOut, l.Tally.MissingList(), f.sweep.Params); err != nil {
			return err
		}
	}
	if sel.Err() == nil && l.Listed == 0 {
		a.say("No run is selected.")
	}
	return sel.Err()
}

func (a *app) newPrinter(f *lsFlags, paths []string, whole bool) listing.Printer {
	switch {
	case f.summary:
		var size int64
		for _, path := range paths {
			if info, err := a.fs.Stat(path); err == nil && whole {
				size += info.Size
			}
		}
		return listing.NewSummary(a.stdout, f.json, size)
	case f.json:
		return listing.NewJSON(a.stdout)
	case f.csv:
		return listing.NewCSV(a.stdout, len(paths) > 1)
	}
	return listing.NewTable(a.stdout, len(paths) > 1)
}

func (a *app) sayMissing(rows []params.Row) {
	if len(rows) == 0 {
		a.say("Every row of the parameter list has a result.")
		return
	}
	a.say("warning: no result for %s of the parameter list:", counted(len(rows), "row"))
	for _, row := range rows[:min(len(rows), shownNames)] {
		a.say("  %v", row)
	}
	if len(rows) > shownNames {
		a.say("  and %s (--missing-out and --json have all)", counted(len(rows)-shownNames, "other"))
	}
	if rows[0].Numbered {
		a.say(params.KeepNumbers)
	}
}

// shownNames is how many of a kind are named before the rest are only counted.
const shownNames = 20
